package review

import (
	"cmp"
	"context"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
)

// subject names the change under review.
type subject struct {
	spec change.Spec
	// base is as the user would type it. baseRef is where the rules come from, also for one commit, and may be empty.
	base, baseRef string
	branch        string // its full name; empty if the change is on none
	isOwnBase     bool
	folder        string // of the project, from the top of the repository
}

// usualBases are tried in this order.
var usualBases = []string{
	"refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master", "refs/heads/main", "refs/heads/master",
}

func findSubject(ctx context.Context, repo git.Repo, opts Options) (s subject, err error) {
	if repo.Dir == "" {
		return s, fault.BadRequest("there is no project to review", "run it in a git repository, or name the project")
	}
	s.baseRef = strings.TrimSpace(opts.Base)
	if s.baseRef == "" {
		s.baseRef, err = findBase(ctx, repo)
	}
	switch {
	case err != nil:
	case opts.Commit != "":
		s.spec, err = change.Of(ctx, repo, opts.Commit)
	case s.baseRef == "":
		err = diag.Errorf(diag.CodeNotFound, "there is no origin/HEAD, main or master to take for the base").At(repo.Dir, 0).
			WithRemedy("name one with --base; in CI, fetch the whole history first")
	case opts.Head != "":
		s.spec, err = change.Between(ctx, repo, s.baseRef, opts.Head)
	default:
		s.spec, err = change.Since(ctx, repo, s.baseRef)
	}
	if err != nil {
		return s, err
	}
	// For a ref that is no branch, such as a hash, git prints nothing.
	out, err := repo.Run(ctx, "rev-parse", "--symbolic-full-name", strings.TrimSpace(cmp.Or(opts.Head, "HEAD")), "--show-prefix")
	if strings.HasPrefix(out, "refs/") || out == "HEAD" || strings.HasPrefix(out, "HEAD\n") {
		s.branch, out, _ = strings.Cut(out, "\n")
	}
	s.folder = strings.TrimSuffix(out, "/")
	if opts.Commit != "" || !strings.HasPrefix(s.branch, "refs/heads/") {
		s.branch = ""
	}
	if opts.Commit == "" {
		s.base = git.ShortName(s.baseRef)
		s.isOwnBase = s.branch == "refs/heads/"+s.base
	}
	return s, err
}

// findBase returns the full name of the first usual base that is there, or "". A tag of the same name cannot pose as it.
func findBase(ctx context.Context, repo git.Repo) (string, error) {
	out, err := repo.Run(ctx, append([]string{"for-each-ref", "--format=%(refname) %(symref)"}, usualBases...)...)
	targets := map[string]string{}
	for line := range strings.Lines(out) {
		name, target, _ := strings.Cut(strings.TrimSpace(line), " ")
		targets[name] = cmp.Or(target, name)
	}
	for _, name := range usualBases {
		if targets[name] != "" {
			return targets[name], nil
		}
	}
	return "", err
}
