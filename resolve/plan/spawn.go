package plan

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/phrase"
)

// maxWorkers is how many workers a project may have at once.
const maxWorkers = 10

// Worker is a checkout that is bound to one plan.
type Worker struct {
	Slug   string `json:"slug"`
	Branch string `json:"branch"`
	Path   string `json:"path"`
	Base   string `json:"base"` // the commit that it starts from
}

// Spawn gives an active plan the branch worker/SLUG and a worktree at
// REPO.worktrees/SLUG, which starts from main's last commit and holds the plan
// as it is now. A failure is undone, unless that would delete somebody's files.
func (q *Queue) Spawn(ctx context.Context, slug string) (Worker, error) {
	j, err := q.begin(ctx, slug, "refs", patience) // not the lock of integrations, which take minutes
	if err != nil {
		return Worker{}, err
	}
	defer j.unlock()
	workers, err := q.workers(ctx)
	if err != nil {
		return Worker{}, err
	}
	w := workers[slug]
	if j.Spawning == "" || w.tip == "" {
		if err := j.admit(ctx, workers); err != nil {
			return Worker{}, err
		}
	}
	spawned := Worker{Slug: slug, Branch: branchName(slug), Path: j.tree.Dir, Base: j.Spawning}
	ctx = context.WithoutCancel(ctx)
	if err := j.checkOut(ctx, w); err != nil {
		return Worker{}, j.undoSpawn(ctx, err)
	}
	if err := j.bind(ctx); err != nil {
		return Worker{}, j.undoSpawn(ctx, err)
	}
	j.Spawning = ""
	return spawned, j.save()
}

// admit checks all that can be known beforehand, and records that a spawn has begun.
func (j *job) admit(ctx context.Context, workers map[string]worker) error {
	_, seed, err := load(j.main.Dir, j.slug)
	if err != nil {
		return err
	}
	running := 0
	for _, w := range workers {
		if w.present() {
			running++
		}
	}
	switch w, branch := workers[j.slug], branchName(j.slug); {
	case w.present():
		return diag.Errorf(diag.CodeExists, "the plan has a worker already").At(w.Path, 0).WithRemedy("work there, or run `agentsmode worker integrate " + j.slug + "`")
	case w.tip != "":
		return diag.Errorf(diag.CodeExists, "the branch %s is taken", branch).At(j.main.Dir, 0).
			WithRemedy("to go on with it, " + j.reattach() + "; to start afresh, rename it with `git branch -m`")
	case layout.Exists(j.tree.Dir):
		return diag.Errorf(diag.CodeExists, "something is in the worker's place").At(j.tree.Dir, 0).WithRemedy("move it away")
	case running >= maxWorkers:
		return diag.Errorf(diag.CodeLimit, "there are %d workers, which is the limit", running).At(filepath.Dir(j.tree.Dir), 0).WithRemedy("integrate one first")
	}
	base, err := j.main.Resolve(ctx, "HEAD")
	if base == "" {
		return cmp.Or(err, error(diag.Errorf(diag.CodeNotFound, "there is no commit to start from").At(j.main.Dir, 0).WithRemedy("make a first commit")))
	}
	j.record = record{Seed: seed, Spawning: base}
	return j.save()
}

// checkOut makes whichever of the branch and the worktree is missing.
func (j *job) checkOut(ctx context.Context, w worker) error {
	if w.tip == "" {
		if err := j.main.Change(ctx, "branch", "--no-track", "--create-reflog", branchName(j.slug), j.Spawning); err != nil {
			return err
		}
	}
	if !w.present() {
		return j.main.Change(ctx, "worktree", "add", "--quiet", j.tree.Dir, branchName(j.slug))
	}
	if w.Unfinished {
		if err := j.tree.Change(ctx, "read-tree", "HEAD"); err != nil {
			return err
		}
		// It writes only the files that are missing, and exits with 1 if there were others.
		if err := j.tree.Change(ctx, "checkout-index", "--all", "--quiet", "--index"); err != nil && git.ExitCode(err) != 1 {
			return err
		}
		return j.main.Change(ctx, "worktree", "unlock", j.tree.Dir)
	}
	return nil
}

// bind gives the worker its plan and its marker.
func (j *job) bind(ctx context.Context) error {
	for _, name := range []string{planFile(j.slug), markerFile} {
		if !layout.Within(j.tree.Dir, layout.RealPath(j.inWorker(name))) {
			return diag.Errorf(diag.CodeUnsafe, "a committed link would lead the worker's %s out of its worktree", name).At(j.path(harness), 0).
				WithRemedy("commit real files, or have git ignore the link")
		}
	}
	files, err := j.inventory(ctx)
	if err != nil {
		return err
	}
	// After a kill, somebody may have begun to work here.
	if head, _, err := j.tree.Head(ctx); err != nil {
		return err
	} else if head == j.Spawning && files[planFile(j.slug)] == "" {
		if err := write(j.inWorker(planFile(j.slug)), j.Seed); err != nil {
			return err
		}
	}
	excludePath := filepath.Join(j.gitDir, "info", "exclude")
	exclude, _, err := readIfThere(excludePath)
	if err != nil {
		return err
	}
	if rule := []byte("\n/" + markerFile + "\n"); !bytes.Contains(exclude, rule) {
		if err := write(excludePath, slices.Concat(exclude, rule)); err != nil {
			return err
		}
	}
	if err = j.mark(ctx); err != nil {
		_ = write(excludePath, exclude) // a rule too many does no harm
	}
	return err
}

func (j *job) mark(ctx context.Context) error {
	if !layout.Exists(j.inWorker(markerFile)) {
		if err := write(j.inWorker(markerFile), []byte(j.slug+"\n")); err != nil {
			return err
		}
	}
	seen, err := j.tree.Run(ctx, "ls-files", "--cached", "--others", "--exclude-standard", "--", markerFile)
	if seen != "" {
		return diag.Errorf(diag.CodeUnsafe, "git would see the worker's marker").At(j.path(markerFile), 0).
			WithRemedy("stop tracking this file, and drop any rule in .gitignore that lets it in")
	}
	return err
}

// undoSpawn removes what a failed spawn made, and returns the failure.
func (j *job) undoSpawn(ctx context.Context, failure error) error {
	if err := j.unspawn(ctx); err != nil {
		return append(diag.From(failure), diag.Warningf(diag.CodeUnsafe, "the unfinished worker stays: %s", gitSaid(err)).At(j.tree.Dir, 0).
			WithRemedy("spawn it again to finish it"))
	}
	return failure
}

func (j *job) unspawn(ctx context.Context) error {
	workers, err := j.workers(ctx)
	if err != nil {
		return err
	}
	w := workers[j.slug]
	if w.tip != "" && w.tip != j.Spawning || w.present() && (w.Path != j.tree.Dir || w.Head != j.Spawning) {
		return diag.Errorf(diag.CodeUnsafe, "its branch is in use")
	}
	if w.present() {
		files, err := j.inventory(ctx)
		if err != nil {
			return err
		}
		plan := planFile(j.slug)
		copied, _, _ := readIfThere(j.inWorker(plan))
		if others := pick(files, func(name, _ string) bool { return name != markerFile && (name != plan || !bytes.Equal(copied, j.Seed)) }); len(others) > 0 {
			return diag.Errorf(diag.CodeUnsafe, "it holds %s", phrase.Few(others))
		}
		for name, code := range files {
			if isLoose(code) {
				_ = os.Remove(j.inWorker(name)) // if it stays, git says so below
			} else {
				_ = j.tree.Change(ctx, "restore", "--", name)
			}
		}
		if err := j.main.Change(ctx, "worktree", "remove", j.tree.Dir); err != nil {
			return err
		}
	}
	return j.forget(ctx, w.tip)
}
