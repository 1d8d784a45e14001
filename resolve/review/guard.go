package review

import (
	"context"
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// guard holds a push to the rules of one project.
type guard struct {
	dir string
	// check has the rules, and no change yet. It is nil if the working tree lacks the project's folder.
	check *review
}

// guardsOf returns one for each project of the repository that has required paths, at a base or in the working tree.
func guardsOf(ctx context.Context, opts agentsmode.Options, own *agentsmode.Config, to remote, base string) ([]guard, error) {
	at, err := to.repo.Locate(ctx, "")
	if err != nil {
		return nil, err
	}
	top := to.repo
	top.Dir = filepath.Join(layout.RealPath(top.Dir), at.Up)
	isTheRemotes := base != ""
	if !isTheRemotes {
		base, err = change.UsualBase(ctx, top, "HEAD")
	}
	if err != nil {
		return nil, err
	}
	dirs, err := projectsWithRules(ctx, top, base)
	if err != nil {
		return nil, err
	}
	dirs = append(dirs, top.Dir, layout.RealPath(own.Location().Project))
	slices.Sort(dirs)

	var guards []guard
	for _, dir := range slices.Compact(dirs) {
		opts.Project = dir
		g, err := newGuard(ctx, opts, base, isTheRemotes)
		switch {
		case errors.Is(err, diag.CodeBadRequest) && dir != top.Dir: // the branch has made this folder a project
		case err != nil:
			return nil, err
		case g.check == nil || requiresPaths(g.check.cfg):
			guards = append(guards, g)
		}
	}
	return guards, nil
}

func newGuard(ctx context.Context, opts agentsmode.Options, base string, isTheRemotes bool) (guard, error) {
	g := guard{dir: opts.Project}
	if !layout.Exists(g.dir) {
		return g, nil
	}
	cfg, err := agentsmode.Load(opts)
	if err != nil {
		return g, err
	}
	r := &review{mode: modeCheck, baseRef: base, opts: Options{OnlyRequired: true}}
	r.opts.Dispatch.Provider.Env = opts.Env
	repo := git.Repo{Dir: g.dir, Env: opts.Env}
	r.rules, err = readRules(ctx, cfg, repo, base, r.opts)
	if err != nil {
		return g, err
	}
	r.terms = r.readTerms()
	r.team, err = findTeam(ctx, repo)
	if err != nil {
		return g, err
	}
	if isTheRemotes {
		r.team.signers = r.signersAt(base)
	}
	r.subject, err = change.At(ctx, change.Spec{Repo: repo})
	g.check = r
	return g, err
}

// projectsWithRules returns the folders below the top whose policy at a base has required paths.
func projectsWithRules(ctx context.Context, top git.Repo, base string) ([]string, error) {
	if base == "" {
		return nil, nil
	}
	listed, err := top.Run(ctx, "ls-tree", "-r", "-z", "--name-only", base)
	if err != nil {
		return nil, err
	}
	projects := map[string]string{}
	for _, name := range git.Fields(listed) {
		if path.Base(name) != contract.FileName && path.Base(name) != contract.LegacyFileName {
			continue
		}
		spot, isLayer := layout.Identify(filepath.Join(top.Dir, name), "")
		if isLayer && spot.Project != top.Dir && layout.Within(top.Dir, spot.Project) {
			projects[name] = spot.Project
		}
	}
	if len(projects) == 0 {
		return nil, nil
	}
	files, err := top.Files(ctx, base, slices.Collect(maps.Keys(projects)), 16*yamlsrc.MaxBytes)
	var dirs []string
	for name, data := range files {
		// One that does not load may be a test's fixture.
		cfg, err := agentsmode.New(agentsmode.HostClaude, agentsmode.Layer{Rank: agentsmode.RankSharedProject, Path: name, Data: data})
		if err == nil && requiresPaths(cfg) {
			dirs = append(dirs, projects[name])
		}
	}
	return dirs, err
}

func requiresPaths(cfg *agentsmode.Config) bool {
	return slices.ContainsFunc(policy.Of(cfg).Section(contract.KeyRequirements), func(e *policy.Entry) bool { return len(e.List()) > 0 })
}

// judge returns nil if the delivery may go.
func (g guard) judge(ctx context.Context, d delivery) (*Denial, error) {
	if g.check == nil {
		return nil, g.checkUntouched(ctx, d)
	}
	s := newSearch(ctx, g.check, d)
	isCovered := s.isUpstreams(ctx) || s.covers(ctx, d.commit)
	if isCovered || s.err != nil {
		return nil, s.err
	}
	denial := s.denial(ctx)
	return &denial, s.err
}

// checkUntouched returns an error unless the delivery leaves a project alone whose folder is not here.
func (g guard) checkUntouched(ctx context.Context, d delivery) error {
	starts, err := d.starts(ctx, d.commit)
	if err != nil {
		return err
	}
	for _, start := range starts {
		changed, err := d.repo.Run(ctx, "diff-tree", "-r", "--name-only", start, d.commit, "--", g.dir)
		if err != nil || changed == "" {
			return err
		}
	}
	return diag.Errorf(diag.CodeNotFound, "%s changes a project with required paths whose folder is not here", d.source).At(g.dir, 0).
		WithRemedy("run `" + phrase.Command("mkdir", "-p", g.dir) + "`, and try again")
}
