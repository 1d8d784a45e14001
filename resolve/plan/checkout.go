package plan

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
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

// unwatched returns the edited files that git was told to assume unchanged, or to skip.
func (c checkout) unwatched(ctx context.Context) ([]string, error) {
	index, err := c.tree.Index(ctx)
	var edited []string
	for _, e := range index {
		isWatched := !e.Skipped && !e.Assumed && e.Stage == "0"
		if isWatched || !layout.Exists(c.inWorker(e.Path)) {
			continue
		}
		id, err := c.tree.Run(ctx, "hash-object", "--", e.Path)
		if err != nil || id != e.ID {
			edited = append(edited, e.Path)
		}
	}
	return edited, err
}

// uncommitted returns the files that git would commit, but for those that we put there.
func (c checkout) uncommitted(ctx context.Context) ([]string, error) {
	files, err := c.tree.Status(ctx)
	return pick(files, func(name, code string) bool { return code != git.Ignored && !c.isOurs(name) }), err
}

// head returns the worker's commit, and refuses a worker that is off its branch.
func (c checkout) head(ctx context.Context) (string, error) {
	commit, ref, err := c.tree.Head(ctx)
	if err == nil && ref != branchRef(c.slug) {
		err = diag.Errorf(diag.CodeUnsafe, "the worker is off its branch").At(c.tree.Dir, 0).
			WithRemedy("run `git switch " + branchName(c.slug) + "` there, and merge any commits that you made off it")
	}
	return commit, err
}
