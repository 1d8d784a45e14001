package hook

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// facts is what git says, before a send, of where it would go. The hook asks no remote, since the user has not allowed the command yet.
type facts struct {
	repo    git.Repo
	remotes map[string]git.Remote
	branch  string // the full name of the one that is checked out, or ""
}

func (s send) readFacts(ctx context.Context, env []string) (facts, error) {
	f := facts{repo: git.Repo{Dir: s.dir, Env: env}}
	for _, setting := range s.settings {
		if isKnown(setting) {
			f.repo = f.repo.WithConfig(setting)
		}
	}
	f.branch = f.fullName(ctx, "HEAD")
	var err error
	f.remotes, err = f.repo.Remotes(ctx, false)
	return f, err
}

// setting returns "" for one that is not set.
func (f facts) setting(ctx context.Context, args ...string) string {
	value, _ := f.repo.Run(ctx, append([]string{"config"}, args...)...)
	return value
}

// fullName returns the ref that a name stands for, or "".
func (f facts) fullName(ctx context.Context, name string) string {
	ref, _ := f.repo.Run(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name)
	if !strings.HasPrefix(ref, "refs/") {
		return ""
	}
	return ref
}

// remoteOf returns the name of the remote that was typed, or else of the one to which git pushes a branch.
func (f facts) remoteOf(ctx context.Context, typed, branch string) string {
	names, _ := f.repo.Lines(ctx, "remote")
	if typed != "" {
		hasURL := func(name string) bool { return f.setting(ctx, "remote."+name+".url") == typed }
		i := slices.IndexFunc(names, func(name string) bool { return name == typed || hasURL(name) })
		if i < 0 {
			return typed
		}
		return names[i]
	}
	section := "branch." + git.ShortName(branch)
	for _, key := range []string{section + ".pushRemote", "remote.pushDefault", section + ".remote"} {
		name := f.setting(ctx, key)
		if name != "" {
			return name
		}
	}
	if len(names) == 1 {
		return names[0]
	}
	return "origin"
}

// pullRequest proposes the remote's copy of a branch, unless the command pushes it first or the remote has none.
func (f facts) pullRequest(ctx context.Context, s send) review.Push {
	source := s.refspecs[0]
	branch := cmp.Or(f.fullName(ctx, source), git.Branches+source)
	own := f.remotes[f.remoteOf(ctx, "", branch)]
	if !s.followsPush && own.Tips[branch] != "" && own.Tips[branch] != f.commit(ctx, source) {
		source = own.Tracking(branch)
	}
	push := review.Push{IsPullRequest: true, Refs: []review.PushedRef{{Source: source}}}
	base := s.base
	if base == "" {
		base = f.setting(ctx, "branch."+git.ShortName(branch)+".gh-merge-base")
	}
	if base != "" {
		push.Refs[0].Destination = git.Branches + f.withoutRemote(base)
	}
	// This is the order in which gh takes a remote for the base.
	for _, name := range []string{git.Upstream, "github", "origin", own.Name} {
		remote := f.remotes[name]
		if remote.Tips[cmp.Or(push.Refs[0].Destination, remote.Default)] != "" {
			push.Remote = name
			return push
		}
	}
	push.Remote = f.remoteOf(ctx, "", branch)
	return push
}

func (f facts) withoutRemote(name string) string {
	remote, branch, _ := strings.Cut(name, "/")
	if f.remotes[remote].Tips[git.Branches+branch] != "" {
		return branch
	}
	return name
}

func (f facts) commit(ctx context.Context, name string) string {
	commit, _ := f.repo.Commit(ctx, name) // the check reports a name that is none
	return commit
}

func (f facts) push(ctx context.Context, s send) (review.Push, error) {
	if s.kind == kindPullRequest {
		return f.pullRequest(ctx, s), nil
	}
	push := review.Push{Remote: f.remoteOf(ctx, s.remote, f.branch)}
	refspecs := s.refspecs
	if len(refspecs) == 0 {
		refspecs = f.configured(ctx, push.Remote)
	}
	for _, spec := range parseRefspecs(refspecs) {
		if !strings.Contains(spec.source, "*") {
			push.Refs = append(push.Refs, review.PushedRef{Source: spec.source, Destination: f.destinationOf(ctx, spec)})
			continue
		}
		refs, err := f.unsent(ctx, f.remotes[push.Remote], spec)
		if err != nil {
			return push, err
		}
		push.Refs = append(push.Refs, refs...)
	}
	return push, nil
}

// configured returns the refspecs of a push that names none.
func (f facts) configured(ctx context.Context, remote string) []string {
	refspecs := strings.Fields(f.setting(ctx, "--get-all", "remote."+remote+".push"))
	switch {
	case f.setting(ctx, "--bool", "remote."+remote+".mirror") == "true":
		return []string{allRefs}
	case len(refspecs) > 0:
		return refspecs
	case f.setting(ctx, "push.default") == "matching":
		return []string{allBranches}
	default:
		return []string{"HEAD"}
	}
}

// destinationOf returns the full name that a refspec writes to.
func (f facts) destinationOf(ctx context.Context, spec refspec) string {
	source := f.fullName(ctx, spec.source)
	switch {
	case strings.HasPrefix(spec.destination, "refs/"):
		return spec.destination
	case spec.destination != "" && strings.HasPrefix(source, git.Tags):
		return git.Tags + spec.destination
	case spec.destination != "":
		return git.Branches + strings.TrimPrefix(spec.destination, "heads/")
	}
	merged := f.setting(ctx, "branch."+git.ShortName(source)+".merge")
	if merged != "" && slices.Contains([]string{"upstream", "tracking"}, f.setting(ctx, "push.default")) {
		return merged
	}
	return cmp.Or(source, git.Branches+spec.source)
}

// unsent returns the refs that match a pattern, less the branches that the remote has
// as they are. Which tags it has is not known here, so it is taken to have those in its branches.
func (f facts) unsent(ctx context.Context, remote git.Remote, spec refspec) ([]review.PushedRef, error) {
	const format = "--format=%(refname) %(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end)"
	before, after, _ := strings.Cut(spec.source, "*")
	matches, err := f.repo.Lines(ctx, "for-each-ref", format, "--end-of-options", before+"**"+after, before+"**/*"+after)
	if err != nil {
		return nil, err
	}
	onlyHere, err := f.repo.Run(ctx, "rev-list", "--tags", "--not", "--glob="+remote.Tracking("*"))
	var refs []review.PushedRef
	for _, line := range matches {
		source, commit, _ := strings.Cut(line, " ")
		star := strings.TrimSuffix(strings.TrimPrefix(source, before), after)
		destination := strings.Replace(cmp.Or(spec.destination, spec.source), "*", star, 1)
		isThere := remote.Tips[destination] == commit || strings.HasPrefix(source, git.Tags) && !strings.Contains(onlyHere, commit)
		if !isThere && !strings.HasPrefix(source, remote.Tracking("")) {
			refs = append(refs, review.PushedRef{Source: source, Destination: destination})
		}
	}
	return refs, err
}
