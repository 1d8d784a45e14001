package plan

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/git"
)

// checkout is a worker's worktree.
type checkout struct {
	slug string
	tree git.Repo
}

func (c checkout) inWorker(name string) string { return filepath.Join(c.tree.Dir, name) }

// isOurs reports whether a file of a worker is one that we put there.
func (c checkout) isOurs(name string) bool {
	return name == markerFile || name == planFile(c.slug) || name == progressFile(c.slug)
}

func isLoose(code string) bool { return code == git.Untracked || code == git.Ignored }

// inventory returns git's status of the worker, with an ignored .harness listed file by file.
func (c checkout) inventory(ctx context.Context) (map[string]string, error) {
	files, err := c.tree.Status(ctx)
	if err != nil || files[harness+"/"] != git.Ignored {
		return files, err
	}
	delete(files, harness+"/")
	return files, fs.WalkDir(os.DirFS(c.tree.Dir), harness, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = git.Ignored
		}
		return err
	})
}

// unwatched returns the edited files that an inventory lacks, since git was told to assume them unchanged or to skip them.
func (c checkout) unwatched(ctx context.Context, inventory map[string]string) ([]string, error) {
	head, err := c.tree.Commit(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	edits, err := change.Spec{Repo: c.tree, Base: head}.List(ctx)
	var hidden []string
	for _, f := range edits.Files {
		if f.Before != "" && f.After != "" && inventory[f.Path] == "" {
			hidden = append(hidden, f.Path)
		}
	}
	return hidden, err
}

// head returns the worker's commit, and refuses a worker that is off its branch.
func (c checkout) head(ctx context.Context) (string, error) {
	commit, ref, err := c.tree.Head(ctx)
	if err == nil && ref != branchRef(c.slug) {
		err = c.offItsBranch()
	}
	return commit, err
}

func (c checkout) offItsBranch() error {
	if ownGitDir(c.tree.Dir) == "" {
		return diag.Errorf(diag.CodeUnsafe, "the worker's link to the repository is gone or replaced").At(c.tree.Dir, 0).
			WithRemedy("delete any .git there, and run `git worktree repair` in the main checkout")
	}
	return diag.Errorf(diag.CodeUnsafe, "the worker is off its branch").At(c.tree.Dir, 0).
		WithRemedy("run `git switch " + branchName(c.slug) + "` there, and merge any commits that you made off it")
}
