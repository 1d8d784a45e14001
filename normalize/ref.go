package normalize

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// LoadAt is [agentsmode.Load] with the project's files as they are at the tip of a git ref.
// In origins they are named as git does, such as "main:.agents-mode.yaml". The home
// folder's files are read from the disk. It never writes.
//
// If nothing names a host and the ref has the file of only one, that is the config's host. It is an
// error if a policy file that has come or gone since the ref gives the project another root.
func LoadAt(ctx context.Context, ref string, opts agentsmode.Options) (*agentsmode.Config, error) {
	readsHome := !opts.NoFiles
	opts.NoFiles = true
	at, err := agentsmode.Locate(opts)
	if err != nil {
		return nil, err
	}
	stored, err := policyFilesAt(ctx, git.Repo{Dir: at.Project, Env: opts.Env}, ref)
	if err != nil {
		return nil, err
	}
	if err := checkRoot(ctx, ref, at.Project, len(stored) > 0, opts); err != nil {
		return nil, err
	}
	if hosts := hostsIn(stored, at.Project); at.HostChoice == agentsmode.HostDefault && len(hosts) == 1 && hosts[0] != at.Host {
		opts.Host, at.Host = hosts[0], hosts[0]
	}
	opts.Layers = slices.Clone(opts.Layers)
	for _, f := range layout.Files(string(at.Host), at.Project, at.Home) {
		layer := agentsmode.Layer{Rank: agentsmode.Rank(f.Rank), Path: f.Path}
		if contract.InProject(f.Rank) {
			name := fromProject(at.Project, f)
			layer.Path, layer.Data = git.ShortName(ref)+":"+name, stored[name]
		} else if readsHome {
			layer.Data, _, err = textfile.Read(f.Path, yamlsrc.MaxBytes)
			if err != nil && !textfile.Missing(err) {
				return nil, err
			}
		}
		opts.Layers = append(opts.Layers, layer)
	}
	return agentsmode.Load(opts)
}

// checkRoot refuses a project whose root the working tree has moved. The ref's rules would be missed without a word.
func checkRoot(ctx context.Context, ref, project string, hadPolicy bool, opts agentsmode.Options) error {
	hasPolicy := func(dir string) bool { return layout.HasPolicy(dir, contract.HostNames()) }
	var suspects []string
	start, _ := filepath.Abs(opts.Dir) // the project was found from there
	for dir := start; opts.Project == "" && len(dir) > len(project); dir = filepath.Dir(dir) {
		if !hasPolicy(dir) {
			suspects = append(suspects, dir)
		}
	}
	isNew := !hadPolicy && hasPolicy(project)
	for dir := project; isNew && !layout.Exists(filepath.Join(dir, ".git")) && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		suspects = append(suspects, dir)
	}
	for _, dir := range suspects {
		// Above the top of the repository there is nothing to find.
		if stored, _ := policyFilesAt(ctx, git.Repo{Dir: dir, Env: opts.Env}, ref); len(stored) > 0 {
			return diag.Errorf(diag.CodeBadRequest, "a policy file that has come or gone since %s moves the project's root", git.ShortName(ref)).
				At(project, 0).WithRemedy("name the root that it had there: --project " + dir)
		}
	}
	return nil
}

// policyFilesAt returns every host's files at a ref, by their path from the project.
func policyFilesAt(ctx context.Context, repo git.Repo, ref string) (map[string][]byte, error) {
	commit, err := repo.Commit(ctx, ref)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, host := range contract.HostNames() {
		for _, f := range layout.Files(host, repo.Dir, "") {
			names = append(names, fromProject(repo.Dir, f))
		}
	}
	slices.Sort(names)
	return repo.Unreplaced().Files(ctx, commit, slices.Compact(names), yamlsrc.MaxBytes)
}

// hostsIn returns the hosts that have a file of their own among stored.
func hostsIn(stored map[string][]byte, project string) []agentsmode.Host {
	return slices.DeleteFunc(agentsmode.Hosts(), func(host agentsmode.Host) bool {
		return !slices.ContainsFunc(layout.Files(string(host), project, ""), func(f layout.File) bool {
			return contract.PerHost(f.Rank) && stored[fromProject(project, f)] != nil
		})
	})
}

func fromProject(project string, f layout.File) string {
	name, _ := filepath.Rel(project, f.Path) // it lies in the project
	return filepath.ToSlash(name)
}
