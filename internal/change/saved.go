package change

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/internal/git"
)

const (
	// SavedRefs is where snapshots are kept. Each is named by its time.
	SavedRefs = "refs/agentsmode-saved/"
	// SavedSubject is the message of a commit there that holds uncommitted work.
	SavedSubject = "Uncommitted work, saved before an agent's turn"

	stash = "refs/stash"

	savedFor, savedTime = 30 * 24 * time.Hour, "20060102-150405"
)

// Saved is a snapshot that a ref keeps.
type Saved struct {
	Snapshot
	// Ref names HEAD as it was or, if there was uncommitted work, a commit of that on top of it. It is "" if there was nothing.
	Ref string
	// Index is the commit of what was staged, or "" if that was just what HEAD or the working tree had.
	Index string
	// Stashes lists the commits of the stash, the newest first.
	Stashes []string
}

// Save keeps a snapshot that was just taken, and drops those that are old. Outside a repository it can keep nothing.
func (f *Folder) Save(ctx context.Context, s Snapshot) (Saved, error) {
	saved := Saved{Snapshot: s}
	if !f.IsRepository {
		return saved, nil
	}
	staged, err := f.stagedTree(ctx, s)
	if err != nil {
		return saved, err
	}
	commit, parents := s.Head, strings.Fields(s.Head)
	if staged != "" && staged != s.HeadTree && staged != s.Whole {
		saved.Index, err = f.commit(ctx, staged, parents)
		parents = append(parents, saved.Index)
	}
	if err == nil && (s.Whole != s.HeadTree || saved.Index != "") {
		commit, err = f.commit(ctx, s.Whole, parents)
	}
	if err != nil {
		return saved, err
	}
	refs, err := f.Repo.Lines(ctx, "for-each-ref", "--format=%(refname)", SavedRefs, stash)
	if slices.Contains(refs, stash) {
		saved.Stashes, err = f.Stashes(ctx)
	}
	if err != nil {
		return saved, err
	}
	now := time.Now().UTC()
	saved.Ref = SavedRefs + now.Format(savedTime) + "-" + strings.ToLower(rand.Text()[:4])
	var updates strings.Builder
	fmt.Fprintln(&updates, "create", saved.Ref, commit)
	for _, ref := range refs {
		if ref != stash && ref < SavedRefs+now.Add(-savedFor).Format(savedTime) {
			fmt.Fprintln(&updates, "delete", ref)
		}
	}
	_, err = f.Repo.Pipe(ctx, updates.String(), "update-ref", "--stdin")
	return saved, err
}

// stagedTree returns "" if nothing is staged.
func (f *Folder) stagedTree(ctx context.Context, s Snapshot) (string, error) {
	if !s.hasStaged {
		return "", nil
	}
	w, err := f.workspace()
	if err != nil {
		return "", err
	}
	defer w.close()
	tree, _ := w.git.Run(ctx, "write-tree") // it fails while conflicts are open, and the commits then have both sides
	return tree, nil
}

// Stashes lists the commits of the stash, the newest first.
func (f *Folder) Stashes(ctx context.Context) ([]string, error) {
	return f.Repo.Lines(ctx, "rev-list", "--ignore-missing", "--walk-reflogs", stash, "--")
}

func (f *Folder) commit(ctx context.Context, tree string, parents []string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", SavedSubject, tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	nameless := f.Repo.WithEnv("GIT_AUTHOR_NAME=agentsmode", "GIT_AUTHOR_EMAIL=", "GIT_COMMITTER_NAME=agentsmode", "GIT_COMMITTER_EMAIL=")
	return nameless.Run(ctx, args...)
}

// SavedIn returns a ref whose uncommitted work is in the history of a commit, or "".
func SavedIn(ctx context.Context, repo git.Repo, commit string) (string, error) {
	lines, err := repo.Lines(ctx, "for-each-ref", "--format=%(refname) %(subject)", "--merged="+commit, SavedRefs)
	for _, line := range lines {
		ref, subject, _ := strings.Cut(line, " ")
		if subject == SavedSubject {
			return ref, nil
		}
	}
	return "", err
}
