package git

import (
	"context"
	"strings"
)

// Upstream is what people call the remote that theirs is a fork of.
const Upstream = "upstream"

// Where a repository keeps its refs.
const (
	Branches = "refs/heads/"
	Tags     = "refs/tags/"
	tracking = "refs/remotes/"
)

// Remote is what is known of another repository.
type Remote struct {
	// Name is a URL, if no remote is set up for it.
	Name string
	// Tips gives the object of each branch and tag, by its full name there. We may lack that object.
	Tips map[string]string
	// Default is the full name of its default branch, or "".
	Default string
}

// Tracking returns the ref here that follows a branch there.
func (m Remote) Tracking(branch string) string {
	return tracking + m.Name + "/" + strings.TrimPrefix(branch, Branches)
}

// settleDefault takes the usual names where HEAD leads nowhere.
func (m *Remote) settleDefault() {
	for _, name := range []string{m.Default, Branches + "main", Branches + "master"} {
		if m.Tips[name] != "" {
			m.Default = name
			return
		}
	}
	m.Default = ""
}

// Remotes returns what the last fetches have told of each remote, by its name.
// With onlyDefaults, their other branches are left out, which may be many.
func (r Repo) Remotes(ctx context.Context, onlyDefaults bool) (map[string]Remote, error) {
	patterns := []string{tracking}
	if onlyDefaults {
		patterns = []string{tracking + "*/HEAD", tracking + "*/main", tracking + "*/master"}
	}
	out, err := r.Run(ctx, append([]string{"for-each-ref", "--format=%(objectname) %(refname) %(symref)"}, patterns...)...)
	remotes := map[string]Remote{}
	for line := range strings.Lines(out) {
		words := append(strings.Fields(line), "")
		object, ref, target := words[0], words[1], words[2]
		name, branch, _ := strings.Cut(strings.TrimPrefix(ref, tracking), "/")
		m, isKnown := remotes[name]
		if !isKnown {
			m = Remote{Name: name, Tips: map[string]string{}}
		}
		if branch == "HEAD" {
			followed, isSymbolic := strings.CutPrefix(target, m.Tracking(""))
			if isSymbolic {
				branch = followed
			}
			m.Default = Branches + branch
		}
		m.Tips[Branches+branch] = object
		m.settleDefault()
		remotes[name] = m
	}
	return remotes, err
}

// Ask returns what a remote has now. It fetches the tip of the default branch if we lack that, and moves no ref.
func (r Repo) Ask(ctx context.Context, name, url string) (Remote, error) {
	out, err := r.Run(ctx, "ls-remote", "--symref", "--", url, "HEAD", Branches+"*", Tags+"*")
	if err != nil {
		return Remote{}, err
	}
	m := Remote{Name: name, Tips: map[string]string{}}
	for line := range strings.Lines(out) {
		value, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		target, isSymbolic := strings.CutPrefix(value, "ref: ")
		switch {
		case isSymbolic && ref == "HEAD":
			m.Default = target
		case !isSymbolic && (strings.HasPrefix(ref, Branches) || strings.HasPrefix(ref, Tags)):
			m.Tips[strings.TrimSuffix(ref, "^{}")] = value // a tag's commit follows the tag
		}
	}
	m.settleDefault()
	if m.Default == "" {
		return m, nil
	}
	here, err := r.Resolve(ctx, m.Tips[m.Default]+"^{commit}")
	if err != nil || here != "" {
		return m, err
	}
	return m, r.Fetch(ctx, url, m.Default)
}

// Fetch moves no ref but those that the refspec names, and prunes those that a pattern no longer matches.
func (r Repo) Fetch(ctx context.Context, remote, refspec string) error {
	_, err := r.WithConfig("fetch.pruneTags=false").Run(ctx, "fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", "--refmap=",
		"--recurse-submodules=no", "--no-auto-gc", "--", remote, refspec)
	return err
}

// MergeBase returns "" if a commit has none with the merge of some others.
func (r Repo) MergeBase(ctx context.Context, commit string, others ...string) (string, error) {
	base, err := r.Unreplaced().Run(ctx, append([]string{"merge-base", commit}, others...)...)
	if ExitCode(err) == 1 {
		return "", nil
	}
	return base, err
}

// MergeBaseOf is [Repo.MergeBase] for a ref as it was typed.
func (r Repo) MergeBaseOf(ctx context.Context, ref string, others ...string) (string, error) {
	if r.Dir != "" && !strings.HasPrefix(ref, "-") {
		base, err := r.MergeBase(ctx, ref+"^{commit}", others...)
		if err == nil {
			return base, nil
		}
	}
	commit, err := r.Commit(ctx, ref) // this way says what is wrong with a ref
	if err != nil {
		return "", err
	}
	return r.MergeBase(ctx, commit, others...)
}

// Lines returns the lines that a command prints.
func (r Repo) Lines(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.Run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' }), err
}

// EmptyTree returns the hash of a tree with no file.
func (r Repo) EmptyTree(ctx context.Context) (string, error) {
	return r.Run(ctx, "hash-object", "-t", "tree", "--stdin")
}

// IsShallow reports whether the clone lacks the start of its history.
func (r Repo) IsShallow(ctx context.Context) (bool, error) {
	answer, err := r.Run(ctx, "rev-parse", "--is-shallow-repository")
	return answer == "true", err
}
