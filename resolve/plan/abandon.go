package plan

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/phrase"
)

// AbandonOptions say what may go with a worker.
type AbandonOptions struct {
	Prune bool // delete its ignored files too
}

// Abandoned is what is left of a worker.
type Abandoned struct {
	Slug   string `json:"slug"`
	Branch string `json:"branch"`
	Path   string `json:"path"` // where the worktree was
	// Saved holds the paths of the copies of its plan and progress, if those had changes that the branch lacks.
	Saved []string `json:"saved"`
}

// Abandon removes a worker's worktree, and keeps its branch. No tick comes back to main, since the work has not.
// It refuses while the worktree has uncommitted work, or a runner.
func (q *Queue) Abandon(ctx context.Context, slug string, opts AbandonOptions) (Abandoned, error) {
	j, err := q.begin(ctx, slug, ".", time.Second)
	if err != nil {
		return Abandoned{}, err
	}
	defer j.unlock()
	j.checkout, err = q.presentWorker(ctx, slug)
	if err != nil {
		return Abandoned{}, err
	}
	unlock, err := lockRunner(ctx, j.tree.Dir, time.Second)
	if err != nil {
		return Abandoned{}, err
	}
	defer unlock()
	files, err := j.refuseLoss(ctx, opts)
	if err != nil {
		return Abandoned{}, err
	}
	result := Abandoned{Slug: slug, Branch: branchName(slug), Path: j.tree.Dir, Saved: []string{}}
	for _, name := range []string{planFile(slug), progressFile(slug)} {
		data, there, err := readIfThere(j.inWorker(name))
		if there && files[name] != "" && !slices.Equal(data, j.Seed) {
			saved := filepath.Join(filepath.Dir(j.recordPath()), "abandoned", time.Now().UTC().Format("20060102-150405-")+path.Base(name))
			result.Saved, err = append(result.Saved, saved), write(saved, data)
		}
		if err != nil {
			return Abandoned{}, err
		}
	}
	if err := j.main.Change(ctx, "worktree", "remove", "--force", j.tree.Dir); err != nil {
		return Abandoned{}, err
	}
	_ = os.Remove(filepath.Dir(j.workerDir(slug))) // only if it is empty
	return result, nil
}

// refuseLoss returns the worker's inventory, unless something of a person's would go with its worktree.
func (j *job) refuseLoss(ctx context.Context, opts AbandonOptions) (map[string]string, error) {
	_, errHead := j.head(ctx)
	files, errFiles := j.inventory(ctx)
	hidden, errHidden := j.unwatched(ctx, files)
	unseen, errUnseen := unlisted(ctx, j.tree, files, ".")
	if err := cmp.Or(errHead, errFiles, errHidden, errUnseen); err != nil {
		return nil, err
	}
	work := pick(files, func(name, code string) bool { return code != git.Ignored && !j.isOurs(name) })
	if work = slices.Concat(work, hidden, unseen, ignoredRepositories(ctx, j.tree, files)); len(work) > 0 {
		return nil, diag.Errorf(diag.CodeUnsafe, "the worker has uncommitted work: %s", phrase.Few(work)).At(j.tree.Dir, 0).
			WithRemedy("commit it there, or move it away")
	}
	if ignored := pick(files, func(name, code string) bool { return code == git.Ignored && !j.isOurs(name) }); len(ignored) > 0 && !opts.Prune {
		return nil, diag.Errorf(diag.CodeUnsafe, "the worker holds ignored files: %s", phrase.Few(ignored)).At(j.tree.Dir, 0).
			WithRemedy("move what you need, and give --prune")
	}
	return files, nil
}
