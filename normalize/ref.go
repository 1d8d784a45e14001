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
	"github.com/agentsmode/agents-mode/internal/stack"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// LoadAt is [agentsmode.Load] with the project's files as they are at the tip of a git ref.
// In origins they are named as git does, such as "main:.agents-mode.yaml". The home
// folder's files are read from the disk. It never writes.
//
// If nothing names a host and the ref has the file of only one, that is the config's host. It is an
// error if a policy file that has come or gone since the ref gives the project another root.
func LoadAt(ctx context.Context, ref string, opts agentsmode.Options) (*agentsmode.Config, error) {
	atRef := opts
	atRef.NoFiles = true // the files in the working tree say nothing of the host
	s, err := open(atRef)
	if err != nil {
		return nil, err
	}
	stored, err := policyFilesAt(ctx, git.Repo{Dir: s.At.Project, Env: opts.Env}, ref)
	if err != nil {
		return nil, err
	}
	if err := checkRoot(ctx, ref, s.At.Project, len(stored) > 0, opts); err != nil {
		return nil, err
	}
	sole := layout.SoleHost(projectFiles, func(name string) bool { return stored[name] != nil })
	if sole != "" && s.At.HostChoice == string(agentsmode.HostDefault) {
		s.At.Host, s.At.HostChoice = sole, string(agentsmode.HostFromFile)
	}
	for _, f := range projectFiles(s.At.Host) {
		s.AddGiven(stack.Given{Rank: f.Rank, Path: git.ShortName(ref) + ":" + f.Path, Data: stored[f.Path]})
	}
	if opts.NoFiles {
		return merge(s, nil)
	}
	return merge(s, stack.Read(layout.Files(s.At.Host, "", s.At.Home)...))
}

// projectFiles returns a host's files by git's paths from the project.
func projectFiles(host string) []layout.File {
	files := layout.Files(host, ".", "")
	for i := range files {
		files[i].Path = filepath.ToSlash(files[i].Path)
	}
	return files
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
	return ctx.Err()
}

// policyFilesAt returns every host's files at a ref, by their path from the project.
func policyFilesAt(ctx context.Context, repo git.Repo, ref string) (map[string][]byte, error) {
	var names []string
	for _, host := range contract.HostNames() {
		for _, f := range projectFiles(host) {
			names = append(names, f.Path)
		}
	}
	slices.Sort(names)
	return repo.FilesAt(ctx, ref, slices.Compact(names), yamlsrc.MaxBytes)
}
