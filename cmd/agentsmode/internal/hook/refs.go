package hook

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// git returns what a command that only reads has printed.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s failed in %s: %w", args[0], dir, err)
	}
	return strings.TrimSuffix(string(out), "\n"), nil
}

// fullName returns the ref that a name stands for, or "".
func fullName(ctx context.Context, dir, name string) string {
	ref, _ := git(ctx, dir, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", name)
	return ref
}

// either returns the first name if that is a ref, and else the second.
func either(ctx context.Context, dir, first, second string) string {
	if fullName(ctx, dir, first) != "" {
		return first
	}
	return second
}

// heads returns the refs that s sends.
func (s send) heads(ctx context.Context) ([]string, error) {
	if s.isPullRequest {
		return []string{either(ctx, s.dir, s.refspecs[0], "origin/"+s.refspecs[0])}, nil
	}
	refspecs := s.refspecs
	if len(refspecs) == 0 {
		refspecs = s.configured(ctx)
	}
	var heads []string
	for _, source := range sourcesOf(refspecs) {
		pattern := strings.Replace(source, "*", "**", 1) // in a refspec, a star spans slashes
		if pattern == source {
			pattern = fullName(ctx, s.dir, source)
		}
		if !strings.HasPrefix(pattern, "refs/tags/") && !strings.Contains(source, "*") {
			heads = append(heads, source)
			continue
		}
		refs, err := s.unsent(ctx, pattern)
		if err != nil {
			return nil, err
		}
		heads = append(heads, refs...)
	}
	return heads, nil
}

// configured returns the refspecs of a push that names none.
func (s send) configured(ctx context.Context) []string {
	setting := func(args ...string) string {
		var overrides []string
		for _, setting := range s.settings {
			if isKnown(setting) {
				overrides = append(overrides, "-c", setting)
			}
		}
		value, _ := git(ctx, s.dir, slices.Concat(overrides, []string{"config"}, args)...) // it fails if nothing is set
		return value
	}
	remote := "remote." + cmp.Or(s.remote, "origin")
	refspecs := strings.Fields(setting("--get-all", remote+".push"))
	switch {
	case setting("--bool", remote+".mirror") == "true":
		return []string{allBranches, allTags}
	case len(refspecs) > 0:
		return refspecs
	case setting("push.default") == "matching":
		return []string{allBranches}
	default:
		return []string{"HEAD"}
	}
}

// unsent returns the refs that match a pattern, less each branch that the remote
// has as it is, and each tag whose commit is on a branch of some remote.
func (s send) unsent(ctx context.Context, pattern string) ([]string, error) {
	const format = "--format=%(refname) %(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end)"
	remote := "refs/remotes/" + cmp.Or(s.remote, "origin") + "/"
	matches, errMatches := git(ctx, s.dir, "for-each-ref", format, "--end-of-options", pattern, pattern+"/*")
	there, errThere := git(ctx, s.dir, "for-each-ref", format, remote)
	onlyHere, errHere := git(ctx, s.dir, "rev-list", "--tags", "--not", "--remotes")
	var refs []string
	for line := range strings.Lines(matches) {
		ref, commit, _ := strings.Cut(strings.TrimSpace(line), " ")
		isUnsent := strings.Contains(onlyHere, commit)
		if !strings.HasPrefix(ref, "refs/tags/") {
			isUnsent = !strings.Contains(there, remote+strings.TrimPrefix(ref, "refs/heads/")+" "+commit)
		}
		if isUnsent {
			refs = append(refs, ref)
		}
	}
	return refs, cmp.Or(errMatches, errThere, errHere)
}
