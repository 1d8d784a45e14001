// Package audit finds what changed in a project between two moments.
//
// It watches the whole repository around a folder, ignored files and git's own
// state included, or the folder alone where there is no repository. It is not a
// sandbox: it sees nothing beyond that, and it prevents and reverts nothing.
package audit

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// Change says what happened to a path.
type Change string

// The changes. A rename is a deletion and a creation.
const (
	ChangeCreated  Change = "created"
	ChangeModified Change = "modified"
	ChangeDeleted  Change = "deleted"
	// ChangeLinked is an allowed path that leads to a place which is not allowed,
	// through a symbolic or a hard link.
	ChangeLinked Change = "linked"
)

// Violation is a change that was not allowed.
type Violation struct {
	// Path is slash-separated and starts from the root, so it may begin with "../".
	// A ref goes by the path of its loose file, even when it is packed.
	Path   string
	Change Change
}

// Snapshot is a project as it was. It is safe for concurrent use.
type Snapshot struct {
	root  string // absolute, with no links in it
	top   string // the top of the work tree, or else root
	tree  *tree
	repos []*repoState
	// others are the repository's other work trees, which are not ours to watch.
	others []string
}

// Take records the project around root. Git runs with env, or if that is nil,
// with this process's environment.
func Take(ctx context.Context, root string, env []string) (*Snapshot, error) {
	s, err := TakeFiles(ctx, root)
	if err != nil {
		return nil, err
	}
	for _, r := range reposOf(s.tree.dotGits) {
		state, err := r.record(ctx, slices.Clone(env))
		if err != nil {
			return nil, incomplete(err)
		}
		s.repos = append(s.repos, state)
	}
	return s, nil
}

// TakeFiles is [Take] without git's own state. It starts no process.
func TakeFiles(ctx context.Context, root string) (*Snapshot, error) {
	root, err := realFolder(root)
	if err != nil {
		return nil, incomplete(err)
	}
	s := &Snapshot{root: root, top: root}
	if top, own, ok := enclosingRepo(root); ok {
		s.top, s.others = top, own.otherWorkTrees()
	}
	if s.tree, err = scan(ctx, s.top, s.others); err != nil {
		return nil, incomplete(err)
	}
	if err := s.tree.hashDoubtful(ctx); err != nil {
		return nil, incomplete(err)
	}
	return s, nil
}

// Violations looks again, and returns the changes that are not allowed, sorted by path.
//
// Allowed holds paths or globs from the root, as [glob.Exact] reads them. None can allow git's own
// state or a path outside the root. Exempt holds absolute folders, or existing
// files, that the caller itself writes to. An error means that the audit could not be completed.
func (s *Snapshot) Violations(ctx context.Context, allowed []string, exempt ...string) ([]Violation, error) {
	scope, err := s.newScope(allowed, exempt)
	if err != nil {
		return nil, err
	}
	now, err := scan(ctx, s.top, slices.Concat(s.others, scope.exempt))
	if err != nil {
		return nil, incomplete(err)
	}
	changes, err := s.tree.changesTo(ctx, now, scope.exempt)
	if err != nil {
		return nil, incomplete(err)
	}
	found := scope.judge(changes, s.tree, now)
	for _, state := range s.repos {
		if withinAny(state.private, scope.exempt) {
			continue
		}
		if err := state.addChanges(ctx, found, scope.exempt); err != nil {
			return nil, incomplete(err)
		}
	}
	violations := make([]Violation, 0, len(found))
	for path, change := range found {
		violations = append(violations, Violation{relative(s.root, path), change})
	}
	slices.SortFunc(violations, func(a, b Violation) int { return cmp.Compare(a.Path, b.Path) })
	return violations, nil
}

// incomplete gives a file system error its place and remedy.
func incomplete(err error) error {
	failed := new(fs.PathError)
	if !errors.As(err, &failed) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return diag.Errorf(diag.CodeUnreadable, "cannot complete the write audit: %v", failed.Err).
		At(failed.Path, 0).WithRemedy("check that it exists and that you can read it")
}

func realFolder(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil {
		return "", err
	} else if !info.IsDir() {
		return "", diag.Errorf(diag.CodeBadRequest, "the root of a write audit must be a folder").
			At(path, 0).WithRemedy("name the project's folder")
	}
	return filepath.EvalSymlinks(path)
}

const separator = string(filepath.Separator)

// within reports whether path is dir or lies below it. Both are clean.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(dir, separator))
	return ok && (rest == "" || strings.HasPrefix(rest, separator))
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(path, dir) })
}

func relative(root, path string) string {
	if rel, err := filepath.Rel(root, path); err == nil { // fails across Windows drives
		path = rel
	}
	return filepath.ToSlash(path)
}
