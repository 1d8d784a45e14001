package plan

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/phrase"
)

// IntegrateOptions say what a merge must pass, and what may go with the worker.
type IntegrateOptions struct {
	Gate   Gate // with no Argv, scripts/check-all.sh
	NoGate bool // merge unchecked
	Prune  bool // delete the worker's ignored files too
	// Config, if set, is the policy by which to warn of a required review that the merge lacks.
	Config *agentsmode.Config
}

// Outcome says how an integration ended. Only [OutcomeMerged] changes main.
type Outcome string

// The outcomes.
const (
	OutcomeMerged     Outcome = "merged"
	OutcomeConflict   Outcome = "conflict"
	OutcomeGateFailed Outcome = "gate-failed" // also by running out of time
	OutcomeBlocked    Outcome = "blocked"     // a checkout changed meanwhile, or a file would be overwritten
)

// Integration is what came of [Queue.Integrate].
type Integration struct {
	Slug      string      `json:"slug"`
	Path      string      `json:"path"` // of the worktree
	Outcome   Outcome     `json:"outcome"`
	Commit    string      `json:"commit"` // of main, once merged
	Conflicts []string    `json:"conflicts"`
	Gate      *GateResult `json:"gate"`    // nil if none ran
	Removed   bool        `json:"removed"` // the worktree and the branch are gone
	Kept      []string    `json:"kept"`    // the files for whose sake a merged worker stays
	Detail    string      `json:"detail"`  // why it is not merged, or not removed
	Remedy    string      `json:"remedy"`
	// Warnings says if the merge changes a file that the gate names or lacks a required review, or the plan has open tasks.
	// They have no bearing on the outcome.
	Warnings diag.List `json:"warnings"`
}

// Integrate merges a worker into the branch of the main checkout.
//
// The gate runs on the merge in the worker's worktree, and main then moves by a
// fast-forward that overwrites nothing. The plan's ticks and the progress come
// back, and the worker is removed if it holds nothing else. For a worker that is
// merged already, only those last steps are taken.
//
// A conflict or a red gate is an [Outcome]. The error is for a refusal or a
// failure, and is [diag.CodeLocked] while another integration runs.
func (q *Queue) Integrate(ctx context.Context, slug string, opts IntegrateOptions) (Integration, error) {
	if opts.NoGate && len(opts.Gate.Argv) > 0 {
		return Integration{}, gateAndNone()
	}
	j, err := q.begin(ctx, slug, ".", time.Second)
	if errors.Is(err, diag.CodeLocked) {
		err = diag.Errorf(diag.CodeLocked, "another integration is running").At(q.main.Dir, 0).WithRemedy("try again when it has finished")
	}
	if err != nil {
		return Integration{}, err
	}
	defer j.unlock()
	result := Integration{Slug: slug, Conflicts: []string{}, Kept: []string{}, Warnings: diag.List{}}
	in := &integration{job: j, opts: opts, result: result}
	if err := in.run(ctx); err != nil {
		return Integration{}, err
	}
	in.warnOfOpenTasks()
	return in.result, nil
}

type integration struct {
	*job
	opts   IntegrateOptions
	result Integration
}

func (in *integration) stop(outcome Outcome, reason, remedy string) {
	in.result.Outcome, in.result.Detail, in.result.Remedy = outcome, reason, remedy
}

func (in *integration) run(ctx context.Context) error {
	workers, err := in.workers(ctx)
	if err != nil {
		return err
	}
	w := workers[in.slug]
	in.tree.Dir = cmp.Or(w.Path, in.tree.Dir)
	in.result.Path = in.tree.Dir
	unlock, err := lockRunner(ctx, in.tree.Dir, time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	in.warnOfCutOffRun()
	if in.Merge != nil {
		if landed, err := in.resume(ctx, w); err != nil {
			return err
		} else if landed {
			if err := in.warnOfGateChanges(ctx, in.Merge); err != nil {
				return err
			}
			return in.finish(ctx)
		}
	}
	m, merged, err := in.examine(ctx, w)
	if err != nil {
		return err
	}
	if merged {
		m.Commit, in.Merge = m.Base, m
		if err := in.save(); err != nil {
			return err
		}
		return in.finish(ctx)
	}
	if err := in.attempt(ctx, m); err != nil || in.result.Outcome != "" {
		return err
	}
	return in.finish(ctx)
}

// resume reports whether an interrupted integration got into main, and otherwise undoes it.
func (in *integration) resume(ctx context.Context, w worker) (landed bool, err error) {
	// Git may have collected a merge that nothing refers to.
	commit, err := in.main.Resolve(ctx, in.Merge.Commit+"^{commit}")
	if commit != "" {
		landed, err = in.main.Contains(ctx, "HEAD", commit)
	}
	if err != nil || landed && (w.tip == "" || w.tip == in.Merge.Tip) {
		return landed, err
	}
	if w.present() {
		if err := in.leaveTrial(ctx); err != nil {
			return false, err
		}
	}
	return false, in.abandon(ctx)
}

// abandon drops a merge that did not get into main.
func (in *integration) abandon(ctx context.Context) error {
	if err := in.unstagePlan(ctx); err != nil {
		return err
	}
	in.Merge = nil
	return in.save()
}

// examine refuses a worker that is not there to be merged, and reports whether main has its commits already.
func (in *integration) examine(ctx context.Context, w worker) (m *merge, merged bool, err error) {
	branch := branchName(in.slug)
	switch {
	case w.tip == "":
		return nil, false, diag.Errorf(diag.CodeNotFound, "there is no branch %s", branch).At(in.main.Dir, 0).WithRemedy("`agentsmode plan status` lists the workers")
	case in.Spawning != "":
		return nil, false, diag.Errorf(diag.CodeFailed, "the worker's spawn did not finish").At(in.tree.Dir, 0).WithRemedy("run `agentsmode worker spawn " + in.slug + "`")
	}
	m = &merge{Tip: w.tip}
	if m.Base, m.Target, err = in.main.Head(ctx); err != nil {
		return nil, false, err
	}
	if m.Target == "" || m.Target == branchRef(in.slug) {
		return nil, false, diag.Errorf(diag.CodeBadRequest, "the main checkout is on no branch to merge into").At(in.main.Dir, 0).WithRemedy("switch to one")
	}
	if w.present() {
		if _, err := in.head(ctx); err != nil {
			return nil, false, err
		}
	}
	if merged, err = in.main.Contains(ctx, m.Base, m.Tip); err != nil {
		return nil, false, err
	}
	if !merged && !w.present() {
		return nil, false, diag.Errorf(diag.CodeNotFound, "the branch %s has no worktree", branch).At(in.tree.Dir, 0).
			WithRemedy(in.reattach())
	}
	if merged {
		if worked, err := in.hasWorked(ctx, in.slug, m.Tip); !worked {
			return nil, false, cmp.Or(err, in.nothingToMerge(w))
		}
	}
	return m, merged, nil
}

func (in *integration) nothingToMerge(w worker) error {
	drop := "`git branch -d " + branchName(in.slug) + "`"
	if !w.present() {
		return diag.Errorf(diag.CodeBadRequest, "the branch %s has no worktree, and no commit to merge", branchName(in.slug)).At(in.main.Dir, 0).
			WithRemedy("run `git worktree prune` and " + drop + "; then the plan can have a new worker")
	}
	return diag.Errorf(diag.CodeBadRequest, "the worker has no commit to merge").At(in.tree.Dir, 0).
		WithRemedy("commit its work there first; to give it up, run `git worktree remove` with this path, then " + drop)
}

// attempt moves main to the merge, or sets the outcome that says why not.
func (in *integration) attempt(ctx context.Context, m *merge) error {
	files, err := in.inventory(ctx)
	if err != nil {
		return err
	}
	if err := in.refuseUncommitted(ctx, files); err != nil {
		return err
	}
	gate, err := in.gate(ctx, m)
	if err != nil {
		return err
	}
	if err := in.compute(ctx, m, files); err != nil || in.result.Outcome != "" {
		return err
	}
	if err := in.warnOfGateChanges(ctx, m); err != nil {
		return err
	}
	in.warnOfMissingReviews(ctx, m)
	in.Merge = m
	if err := in.save(); err != nil {
		return err
	}
	steady := context.WithoutCancel(ctx)
	if !in.opts.NoGate {
		err = in.try(ctx, gate)
		if stuck := in.leaveTrial(steady); stuck != nil {
			return stuck // the record stays, for the next call
		}
	}
	if err = cmp.Or(err, ctx.Err()); err == nil && in.result.Outcome == "" {
		if err = in.land(steady); err != nil || in.result.Outcome == "" {
			return err
		}
	}
	return cmp.Or(in.abandon(steady), err)
}

// refuseUncommitted also looks for edits that git does not show: the gate would see them, and main would not get them.
func (in *integration) refuseUncommitted(ctx context.Context, files map[string]string) error {
	if dirty := pick(files, func(name, code string) bool {
		return code != git.Ignored && (code != git.Untracked || !in.isOurs(name))
	}); len(dirty) > 0 {
		return diag.Errorf(diag.CodeUnsafe, "the worker has uncommitted work: %s", phrase.Few(dirty)).At(in.tree.Dir, 0).WithRemedy("commit it there, or move it away")
	}
	hidden, err := in.unwatched(ctx, files)
	if len(hidden) > 0 {
		return diag.Errorf(diag.CodeUnsafe, "the worker has uncommitted work that git was told not to show: %s", phrase.Few(hidden)).At(in.tree.Dir, 0).
			WithRemedy("there, run `git update-index --no-assume-unchanged FILE` or `--no-skip-worktree FILE`, and commit or undo the edits")
	}
	return err
}

// land fast-forwards main.
func (in *integration) land(ctx context.Context) error {
	m := in.Merge
	head, ref, err := in.main.Head(ctx)
	if err != nil {
		return err
	}
	if head != m.Base || ref != m.Target {
		in.stop(OutcomeBlocked, "the main checkout moved while the check command ran", "integrate again")
		return nil
	}
	if err := refuseOverwrite(ctx, in.main, m.Commit); errors.As(err, new(overwriteError)) {
		in.stopForMain(err)
		return nil
	} else if err != nil {
		return err
	}
	if err := in.stagePlan(ctx); err != nil {
		return err
	}
	if err := in.main.Change(ctx, "merge", "--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash", m.Commit); git.ExitCode(err) > 0 {
		in.stopForMain(err)
	} else if err != nil {
		return err
	}
	return nil
}

func (in *integration) stopForMain(err error) {
	in.stop(OutcomeBlocked, "the main checkout cannot take the merge: "+gitSaid(err),
		"commit or move what is in the way, and integrate again")
}
