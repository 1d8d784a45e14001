package dispatch

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/audit"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Checkpoint keeps in memory what a run had finished, for a caller that may have to repeat the run.
// Given the same checkpoint, the same task on the same lane goes on from there:
//
//   - A read-only route is not asked again, unless its prompt, git's state or a file that git does not ignore has changed.
//   - A writer that had finished is not run again, unless one of the files that it changed has changed since.
//     If it had changed none, any change counts. The result is the earlier one, and no event is sent.
//   - Any other writer is told of its earlier work, and [Result.Changed] covers both runs.
//
// An attempt that is reused says so in its deviations, and has no tokens or cost.
// The zero value is ready to use. It serves one run at a time.
type Checkpoint struct {
	of      checkpointed
	project *audit.Snapshot // as it was for the answers or the work; nil if that is not known
	work    *Result         // of the last run in which a writer started

	mu      sync.Mutex
	answers map[asked]provider.Record
}

// checkpointed is what a checkpoint belongs to.
type checkpointed struct {
	task    Task
	project string
	lane    agentsmode.Lane
	role    string
	writes  bool
}

type asked struct {
	route  resolve.Route
	prompt string
}

// resume is [runner.run] for a task that has a checkpoint.
func (r *runner) resume(ctx context.Context, d resolve.Decision, task Task) (Result, error) {
	c, item := task.Checkpoint, task.item()
	of := checkpointed{task, item.project(r.cfg), d.Lane, d.Role, writes(d)}
	if len(d.Routes) == 0 { // an outage takes nothing from what was done
		of.writes = c.of.writes
	}
	if c.of != of {
		*c = Checkpoint{of: of}
	}
	watch := r.newWatch(git.Repo{Dir: of.project, Env: r.opts.Provider.Env}, item)
	holds := c.holds(ctx, *watch)
	if err := ctx.Err(); err != nil { // a look that was cut short shows no change
		return Result{}, err
	}
	if !of.writes {
		if !holds {
			c.look(ctx, watch.repo)
			c.answers = map[asked]provider.Record{}
		}
		r.checkpoint = c
		return r.run(ctx, d, item, r.newJournal(d, item))
	}
	if holds {
		return c.finishedWork(), nil
	}
	if c.work != nil {
		item.background = []string{halfDoneNotice}
	}
	result, err := r.run(ctx, d, item, r.newJournal(d, item))
	c.keepWork(context.WithoutCancel(ctx), &result, watch.repo)
	return result, err
}

// look notes how the project is now, with git's own state.
func (c *Checkpoint) look(ctx context.Context, repo git.Repo) {
	c.project = nil
	if repo.Dir != "" {
		c.project, _ = audit.Take(ctx, repo.Dir, repo.Env) // with none, nothing is reused
	}
}

// holds reports whether what was kept still fits the project.
func (c *Checkpoint) holds(ctx context.Context, watch writeWatch) bool {
	if c.project == nil {
		return watch.repo.Dir == "" && c.answers != nil // with no project, only the prompt can change
	}
	watch.before = c.project
	changes, err := watch.ownChanges(ctx)
	if err != nil {
		return false
	}
	// The audit exempts no file that is newer than its snapshot, as a work item's ledger may be.
	files := slices.DeleteFunc(watch.files(ctx, changes), func(name string) bool {
		path := realPath(filepath.Join(watch.repo.Dir, name))
		return slices.ContainsFunc(watch.exempt, func(own string) bool { return realPath(own) == path })
	})
	if c.work != nil && len(c.work.Changed) > 0 && c.work.Decision.ExecutionRole == resolve.ExecutionExternalWorker {
		return !slices.ContainsFunc(files, func(name string) bool { return slices.Contains(c.work.Changed, name) })
	}
	return len(files) == 0 && !slices.ContainsFunc(changes, isGitState)
}

// keepWork adds the earlier run's files to a writer's result, and keeps that.
func (c *Checkpoint) keepWork(ctx context.Context, result *Result, repo git.Repo) {
	if c.work != nil {
		result.Changed = append(slices.Clone(result.Changed), c.work.Changed...)
		slices.Sort(result.Changed)
		result.Changed = slices.Compact(result.Changed)
	}
	if len(result.Runs) == 0 {
		return
	}
	kept := *result
	kept.Runs = slices.Clone(kept.Runs)
	c.work, c.project = &kept, nil
	if result.Gate.Clears() || result.Reason == resolve.ReasonObjection && !slices.ContainsFunc(result.Runs, isCutShort) {
		c.look(ctx, repo)
	}
}

func isCutShort(a Attempt) bool { return a.CutOff || a.Outcome == provider.OutcomeCancelled }

func (c *Checkpoint) finishedWork() Result {
	result := *c.work
	result.Runs = slices.Clone(result.Runs)
	for i, a := range result.Runs {
		result.Runs[i].Record = asReused(a.Record)
	}
	return result
}

func asReused(r provider.Record) provider.Record {
	note := fmt.Sprintf("%s was not started again: this is from an earlier run of the same task", r.Candidate)
	r.Deviations = append(slices.Clone(r.Deviations), note)
	r.Tokens, r.CostUSD = provider.Tokens{}, 0
	return r
}

// recall returns the answer that a job has had already. c may be nil.
func (c *Checkpoint) recall(job provider.Job) (provider.Record, bool) {
	if c == nil {
		return provider.Record{}, false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	record, found := c.answers[asked{job.Route, job.Prompt}]
	return asReused(record), found
}

// keep holds on to an answer. An unclear one is not kept, so that a repeat can mend it. c may be nil.
func (c *Checkpoint) keep(job provider.Job, record provider.Record) {
	if c == nil || record.Outcome != provider.OutcomeOK {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers[asked{job.Route, job.Prompt}] = record
}
