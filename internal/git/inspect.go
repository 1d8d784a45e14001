package git

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// Fields splits the output of a command that was run with -z.
func Fields(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// Require returns an error if git is older than version 2.minor.
func (r Repo) Require(ctx context.Context, minor int) error {
	out, err := r.Run(ctx, "version")
	var x, y int
	if n, _ := fmt.Sscanf(out, "git version %d.%d", &x, &y); n == 2 && (x < 2 || x == 2 && y < minor) {
		return diag.Errorf(diag.CodeFailed, "%s is too old", out).WithRemedy(fmt.Sprintf("install git 2.%d or later", minor))
	}
	return err
}

// Resolve returns the object that a revision names, or "" if there is none.
func (r Repo) Resolve(ctx context.Context, revision string) (string, error) {
	out, err := r.Run(ctx, "rev-parse", "--verify", "--quiet", revision)
	if ExitCode(err) == 1 {
		return "", nil
	}
	return out, err
}

// Contains reports whether a commit is in the history of a revision.
func (r Repo) Contains(ctx context.Context, revision, commit string) (bool, error) {
	_, err := r.Run(ctx, "merge-base", "--is-ancestor", commit, revision)
	if ExitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// Head returns the commit that is checked out, and its branch's full name, or "" if it is detached.
func (r Repo) Head(ctx context.Context) (commit, ref string, err error) {
	out, err := r.Run(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")
	if lines := strings.Split(out, "\n"); err == nil && len(lines) > 1 {
		if commit = lines[0]; lines[1] != "HEAD" {
			ref = lines[1]
		}
	}
	return commit, ref, err
}

// Location says where a repo's folder lies, and where git keeps its state.
type Location struct {
	Prefix         string // the folder from the top: "", or a path that ends in a slash
	Up             string // the top from the folder
	Index, Objects string // absolute paths
	CommonDir      string // an absolute path, which is the same in all the worktrees
	Ref            string // the full name of the revision: "HEAD" if that is detached, and "" for a hash or none
	IsBare         bool
}

// Locate also names the ref that a revision stands for, unless that is "".
func (r Repo) Locate(ctx context.Context, revision string) (Location, error) {
	// Git echoes a flag that it does not know. That parts the answers, which may hold newlines.
	const next = "--next-answer"
	args := []string{
		"rev-parse", "--show-prefix", next, "--show-cdup", next,
		"--path-format=absolute", "--git-path", "index", next, "--git-path", "objects", next,
		"--git-common-dir", next, "--is-bare-repository", next,
	}
	if revision != "" {
		args = append(args, "--symbolic-full-name", "--revs-only", revision)
	}
	out, err := r.Pipe(ctx, "", args...)
	if err != nil {
		return Location{}, err
	}
	var at Location
	var bare string
	for _, answer := range []*string{&at.Prefix, &at.Up, &at.Index, &at.Objects, &at.CommonDir, &bare, &at.Ref} {
		*answer, out, _ = strings.Cut(out, next+"\n")
		*answer = strings.TrimSuffix(*answer, "\n")
	}
	at.IsBare = bare == "true"
	return at, nil
}

// Worktree is one checkout of a repository.
type Worktree struct {
	Path, Head string
	Ref        string // "" if it is detached
	Unfinished bool   // git was stopped while it made this one
}

// Worktrees lists the checkouts that git knows, even those whose folder is gone.
func (r Repo) Worktrees(ctx context.Context) ([]Worktree, error) {
	out, err := r.Run(ctx, "worktree", "list", "--porcelain", "-z")
	if err != nil {
		return nil, err
	}
	var all []Worktree
	for _, field := range Fields(out) {
		switch key, value, _ := strings.Cut(field, " "); key {
		case "worktree":
			all = append(all, Worktree{Path: filepath.Clean(value)})
		case "HEAD":
			all[len(all)-1].Head = value
		case "branch":
			all[len(all)-1].Ref = value
		case "locked":
			all[len(all)-1].Unfinished = value == "initializing"
		}
	}
	return all, nil
}

// The codes of [Repo.Status] for files that are not tracked.
const (
	Untracked = "??"
	Ignored   = "!!"
)

// Status maps each path that differs from HEAD to git's two-letter code,
// whatever the user's settings hide. An ignored folder is one entry, which ends in a slash.
func (r Repo) Status(ctx context.Context) (map[string]string, error) {
	out, err := r.Run(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames", "--ignore-submodules=none")
	if err != nil {
		return nil, err
	}
	codes := map[string]string{}
	for _, field := range Fields(out) {
		if path := field[3:]; codes[path] == "" { // a staged removal is listed again as untracked
			codes[path] = field[:2]
		}
	}
	return codes, nil
}

// Rename is a file's move in one commit. Its paths are from the top of the repository.
type Rename struct{ From, To string }

// RenamedSince returns the renames in the commits from base to HEAD, oldest first.
func (r Repo) RenamedSince(ctx context.Context, base string) ([]Rename, error) {
	commits, err := r.Pipe(ctx, "", "rev-list", "--reverse", "--topo-order", "HEAD", "^"+base, "--")
	if err != nil {
		return nil, err
	}
	out, err := r.Pipe(ctx, commits, "diff-tree", "--stdin", "--no-commit-id", "-r", "-z", "--name-status", "--find-renames", "--diff-filter=R")
	var renames []Rename
	for fields := Fields(out); len(fields) >= 3; fields = fields[3:] {
		renames = append(renames, Rename{From: fields[1], To: fields[2]})
	}
	return renames, err
}

// Commit turns a ref, as it was typed, into a commit's hash.
func (r Repo) Commit(ctx context.Context, ref string) (string, error) {
	if r.Dir == "" {
		return "", diag.Errorf(diag.CodeBadRequest, "there is no project to look for a ref in").
			WithRemedy("run it in a git repository, or name the project")
	}
	unknown := diag.Errorf(diag.CodeNotFound, "%q is no commit of this repository", ref).At(r.Dir, 0).
		WithRemedy("check the name, or fetch it; in CI a branch is often origin/NAME, and needs the whole history")
	ref = strings.TrimSpace(ref)
	if strings.HasPrefix(ref, "-") || strings.HasPrefix(ref, "^") {
		return "", unknown
	}
	hash, err := r.Unreplaced().Resolve(ctx, ref+"^{commit}")
	if err == nil && hash == "" {
		return "", unknown
	}
	return hash, err
}

// Unreplaced sees the objects that a push would send, and no replacements or grafts.
func (r Repo) Unreplaced() Repo {
	return r.WithEnv("GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE=").WithConfig("core.useReplaceRefs=false")
}

// ShortName returns a branch's name as people type it.
func ShortName(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/heads/"), "refs/remotes/")
}
