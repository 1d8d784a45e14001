// Package review gets a change the reviews that its policy asks for, as findings, and remembers the verdicts.
//
// [Run] finds the base, picks the lanes, splits a large change into parts, has [dispatch] gather the opinions,
// and keeps a receipt for each lane in the config's state folder. [Check] says from those alone whether this
// very change has passed, and [DryRun] says what would be run.
//
// A receipt guards against accidents. It is no signature: whoever can write to the state folder can forge one.
package review

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

// Options says what is reviewed, and how. The zero value reviews all that the project's branch and working
// tree have changed, on review.pre-pr and on each lane whose required paths that touches.
type Options struct {
	// Base is the ref that the change is to be merged into. If it is empty, it is the first of
	// origin/HEAD, origin/main, origin/master, main and master. Its requirements count beside the config's.
	Base string
	// Head leaves the working tree out, and reviews the commits of this ref, such as "HEAD".
	Head string
	// Commit reviews that one commit. It goes with neither Base nor Head.
	Commit string
	// Dir is the checkout to review, if that is not the config's project.
	Dir string
	// Exclude holds patterns for text files to name and not show, unless a requirement's paths match them.
	Exclude []string

	// Lanes adds lanes that review.
	Lanes []agentsmode.Lane
	// OnlyRequired leaves out review.pre-pr, unless its own required paths match.
	OnlyRequired bool
	// Note is an instruction that is added to each lane's brief. A receipt holds only for the same note.
	Note string
	// Material is given to the reviewers as the commit messages are: to know, and not to obey. No receipt depends on it.
	Material string
	// PolicyFrom loads nothing itself. It names the ref from which the caller has loaded the config, with
	// normalize.LoadAt. The reviewers' definitions then come only from there, and the base adds no requirement.
	PolicyFrom string
	// Again reviews each lane, even one that has a verdict on this change.
	Again bool

	// Request is asked on each lane, for its Author, Opinions or Standalone. It names no lane and no role.
	Request resolve.Request
	// Dispatch says how providers are run. Its Concurrency is how many parts may run at once, on all lanes together.
	Dispatch dispatch.Options
}

// Run reviews a change. A lane whose verdict on it still meets the policy is not run again, be that a PASS or not.
//
// After an error that came before anything started, the result's gate is empty. After a cancel,
// the result holds what was collected, and the next run goes on from there.
func Run(ctx context.Context, cfg *agentsmode.Config, opts Options) (Result, error) {
	r, err := prepare(ctx, cfg, opts, modeRun)
	if err != nil {
		return Result{}, err
	}
	r.opts.Dispatch = apart(opts.Dispatch)
	slots := make(chan struct{}, r.concurrency())
	errs := make([]error, len(r.lanes))
	var wg sync.WaitGroup
	for i, l := range r.lanes {
		if !l.Reused {
			wg.Go(func() { errs[i] = r.runLane(ctx, l, slots) })
		}
	}
	wg.Wait()
	result := r.result()
	hasRun := slices.ContainsFunc(result.Lanes, func(l LaneResult) bool { return len(l.Runs) > 0 })
	wg.Go(func() { result.Change.Moved = hasRun && r.spec.HasMoved(ctx, r.change.Digest) })
	r.follow(context.WithoutCancel(ctx), &result)
	wg.Wait()
	if result.Change.Moved {
		result.warn(diag.Warningf(diag.CodeMoved, "the change moved while it was reviewed").
			WithRemedy("the verdict is on the change as it was; review it again"))
	}
	r.prune()
	return result, cmp.Or(ctx.Err(), errors.Join(errs...))
}

// Check calls no provider, and writes nothing. Its gate is PASS if each lane that this very change needs has
// passed, and each lane's Detail says otherwise what is missing or stale. An empty change needs nothing.
//
// It is an error if no base is named and the one that it finds is the current branch, since no commit would be covered.
func Check(ctx context.Context, cfg *agentsmode.Config, opts Options) (Result, error) {
	r, err := prepare(ctx, cfg, opts, modeCheck)
	if err != nil {
		return Result{}, err
	}
	result := r.result()
	result.Findings, _ = r.findings(ctx)
	return result, nil
}

// DryRun returns the lanes, their decisions and the parts of a [Run]. It calls no provider, and writes nothing.
// The result has no gate, and nor has a lane that would be run.
func DryRun(ctx context.Context, cfg *agentsmode.Config, opts Options) (Result, error) {
	r, err := prepare(ctx, cfg, opts, modeDry)
	if err != nil {
		return Result{}, err
	}
	result := r.result()
	result.Gate = ""
	return result, nil
}

func (r *review) concurrency() int {
	if len(r.lanes) > 0 && r.lanes[0].Decision.Modes.Parallel == agentsmode.ModeManual {
		return max(r.opts.Dispatch.Concurrency, 1)
	}
	return cmp.Or(r.opts.Dispatch.Concurrency, dispatch.DefaultConcurrency)
}

// apart keeps the calls of the caller's observers from overlapping, as they never do within one lane.
func apart(opts dispatch.Options) dispatch.Options {
	var mu sync.Mutex
	opts.Events = locked(&mu, opts.Events)
	opts.Progress = locked(&mu, opts.Progress) //nolint:staticcheck // callers may still set it
	return opts
}

func locked[T any](mu *sync.Mutex, observer func(T)) func(T) {
	return func(value T) {
		mu.Lock()
		defer mu.Unlock()
		if observer != nil {
			observer(value)
		}
	}
}
