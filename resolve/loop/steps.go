package loop

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// Each step reports whether it passed. One that did not has stopped the loop, or left feedback for the next round.

func (l *loop) stop(verdict resolve.Verdict, reason resolve.Reason, detail string) {
	l.result.Gate, l.result.Reason, l.result.Detail = verdict, reason, detail
	l.result.Outage = reason == ReasonOutage
}

func (l *loop) current() *Round { return &l.result.Rounds[len(l.result.Rounds)-1] }

func (l *loop) begin(round int, step Step) {
	if l.opts.Notify != nil {
		l.opts.Notify(round, step)
	}
}

// stopShort stops a loop whose worker or reviewers could not be had.
func (l *loop) stopShort(outage bool, detail string) {
	switch {
	case !outage && l.stopsForTokens():
	case outage:
		l.stop(resolve.VerdictBlocked, ReasonOutage, detail)
	default:
		l.stop(resolve.VerdictBlocked, ReasonBlocked, detail)
	}
}

func (l *loop) stopsForTokens() bool {
	if !l.budget.IsSpent() {
		return false
	}
	l.stop(resolve.VerdictBlocked, ReasonMaxTokens, fmt.Sprintf("it has spent %d tokens, and its limit is %d", l.budget.Spent, l.budget.Limit))
	return true
}

func (l *loop) fail(failure string, feedback []string) {
	l.failure, l.feedback, l.disputable = failure, feedback, nil
}

func (l *loop) review(ctx context.Context) (bool, error) {
	if l.reviewing == nil {
		return true, nil
	}
	l.begin(l.result.RoundsUsed, StepReview)
	opts, err := l.withLostFork(ctx, *l.reviewing)
	if err != nil {
		return false, err
	}
	opts.Dispatch, opts.Material = l.budget.Bound(l.opts.Dispatch), l.material()
	l.reviewing.Again, l.replies = false, nil
	run := l.opts.Steps.Review
	switch {
	case l.argument != "":
		run = l.dispute
	case run == nil:
		run = review.Run
	}
	lent := ctx
	if l.opts.Steps.Review == nil { // a caller's own step may edit files first
		lent = l.folder.Lend(ctx)
	}
	result, err := run(lent, l.cfg, opts)
	if result.Gate != "" && result.Base == l.memory.Base {
		result.Base = l.memory.BaseName
	}
	if result.Gate != "" {
		l.current().Review = &result
	}
	var trouble []string
	for _, lane := range result.Lanes {
		l.warn(l.budget.Count(lane.Runs)...)
		if lane.Gate == resolve.VerdictBlocked {
			trouble = append(trouble, string(lane.Lane)+": "+lane.Summary())
		}
	}
	if err != nil {
		return false, err
	}
	passed := l.judgeReview(result, strings.Join(trouble, "; "))
	if l.result.Outage { // an edit voids the answer of a reviewer that cannot be held to reading
		_, err = l.staysAsReviewed(ctx)
	}
	return passed, err
}

// dispute puts the worker's argument against each finding that it names by its id, or else against all that hold the gate.
func (l *loop) dispute(ctx context.Context, cfg *agentsmode.Config, opts review.Options) (result review.Result, err error) {
	const longest = 15 << 10
	disputed := slices.DeleteFunc(slices.Clone(l.disputable), func(f finding.Finding) bool { return !strings.Contains(l.argument, f.ID) })
	if len(disputed) == 0 {
		disputed = l.disputable
	}
	runs := map[agentsmode.Lane][]dispatch.Attempt{}
	spent := l.budget
	for _, f := range disputed {
		opts.Dispatch = spent.Bound(l.opts.Dispatch)
		result, err = review.Dispute(ctx, cfg, review.Answer{ID: f.ID, Reason: textfile.Shorten(l.argument, longest)}, opts)
		if err != nil {
			return result, err
		}
		for _, lane := range result.Lanes {
			_ = spent.Count(lane.Runs) // the caller counts them again, and warns
			runs[lane.Lane] = append(runs[lane.Lane], lane.Runs...)
		}
	}
	for i, lane := range result.Lanes {
		result.Lanes[i].Runs = append([]dispatch.Attempt{}, runs[lane.Lane]...)
	}
	return result, nil
}

func (l *loop) judgeReview(result review.Result, trouble string) bool {
	l.warn(result.Warnings...)
	if !result.Outage {
		l.result.Findings = append(l.result.Findings[:0:0], result.Findings...)
	}
	switch {
	case result.Gate == resolve.VerdictRevise:
		l.fail("the review asks for changes", toMend(result, l.argument != ""))
		if l.argument == "" && l.opts.Steps.Review == nil { // an argument that has failed is not made twice
			l.disputable = result.Blocking()
		}
	case result.Gate != resolve.VerdictPass:
		if result.Outage && l.current().Work != nil {
			l.result.RoundsUsed--
		}
		l.stopShort(result.Outage, "the review has no verdict that an agent can act on: "+trouble)
	case result.Change.Moved:
		l.stop(resolve.VerdictBlocked, ReasonMoved, "the files changed while they were reviewed")
	case len(result.Lanes) == 0 && l.current().Work != nil && l.opts.Steps.Review == nil:
		l.stop(resolve.VerdictRevise, ReasonNoChange, "nothing is left of the change")
	default:
		return true
	}
	return false
}
