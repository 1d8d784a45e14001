package loop

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/gate"
	"github.com/agentsmode/agents-mode/internal/proc"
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

var higherTiers = map[agentsmode.Tier]agentsmode.Tier{
	agentsmode.TierRoutine: agentsmode.TierMid, agentsmode.TierMid: agentsmode.TierComplex,
}

func (l *loop) work(ctx context.Context) (bool, error) {
	if l.stopsForTokens() {
		return false, nil
	}
	var round Round
	if higher := higherTiers[l.tier]; higher != "" {
		round.RaisedFrom, l.task.Request.Tier = l.tier, higher
		l.warn(diag.Notef(diag.CodeEdited, "a round failed on the tier %s, so the task moves up to %s", l.tier, higher))
	}
	if l.task.Request.Task == "" {
		l.task.Request.Task = strings.Join(l.feedback, "\n")
	}
	d, err := l.decide()
	if err != nil {
		return false, err
	}
	l.tier = d.Tier
	if l.before == nil {
		l.before = takeBaseline(ctx, l.tree)
	}
	l.begin(l.result.RoundsUsed+1, StepWork)
	work := l.opts.Steps.Work
	if work == nil {
		work = dispatch.Run
	}
	result, err := work(ctx, l.cfg, d, dispatch.Task{Prompt: l.prompt(), Dir: l.task.Dir}, l.budget.Bound(l.opts.Dispatch))
	l.warn(l.budget.Count(result.Runs)...)
	round.Work = &result
	l.result.Rounds = append(l.result.Rounds, round)
	if err != nil {
		return false, err
	}
	return l.judgeWork(d, result) && l.staysOnCourse(ctx), nil
}

func (l *loop) judgeWork(d resolve.Decision, result dispatch.Result) bool {
	var last dispatch.Attempt
	if len(result.Runs) > 0 {
		last = result.Runs[len(result.Runs)-1]
	}
	hasAnswered := result.Gate == resolve.VerdictPass || result.Reason == resolve.ReasonObjection
	if !hasAnswered {
		l.stopShort(result.Outage, "the worker gave no answer: "+cmp.Or(last.Detail, d.Remedy, string(result.Reason)))
		return false
	}
	inheritsWork := l.result.RoundsUsed == 0 && len(l.feedback) == 0 && len(l.changed) > 0
	l.result.RoundsUsed++
	l.changed = append(l.changed, result.Changed...)
	l.replies = append(l.replies, last.Answer)
	routes := slices.Concat(d.Routes, d.Standby)
	if i := slices.IndexFunc(routes, func(r resolve.Route) bool { return r.Candidate == last.Candidate }); i >= 0 && l.reviewing != nil {
		l.reviewing.Request.Author = authorOf(routes[i])
	}
	isIdle := result.Changed != nil && len(result.Changed) == 0 && !inheritsWork // nil is for changes that could not be listed
	l.argument = ""
	switch {
	case result.Gate == resolve.VerdictBlocked:
		l.stop(resolve.VerdictBlocked, ReasonQuestion, "the worker needs a person")
		l.result.Question = last.Answer
	case isIdle && len(l.disputable) > 0 && result.Gate == resolve.VerdictPass:
		l.argument = last.Answer
		return true
	case isIdle:
		l.stop(resolve.VerdictRevise, ReasonNoChange, strings.TrimSuffix("the worker changed nothing, and "+l.failure, ", and "))
	case result.Gate == resolve.VerdictRevise:
		l.fail("the worker says that it has not finished", unfinished(last.Answer))
	default:
		return true
	}
	return false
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

func (l *loop) hasGate() bool { return len(l.opts.Gate) > 0 || l.opts.Steps.Gate != nil }

func (l *loop) gate(ctx context.Context) (bool, error) {
	if !l.hasGate() {
		return true, nil
	}
	if edited := gate.Scripts(l.opts.Gate, l.tree.Dir, l.changed); len(edited) > 0 {
		l.stop(resolve.VerdictBlocked, ReasonGateEdited,
			"the worker changed "+edited[0]+", which the gate runs; read that change, and commit or undo it")
		return false, nil
	}
	l.begin(l.result.RoundsUsed, StepGate)
	run := l.opts.Steps.Gate
	if run == nil {
		run = l.runGate
	}
	check, err := run(ctx, l.tree.Dir)
	if err != nil {
		return false, err
	}
	// It goes to a model next.
	check.Output = proc.Redactor(proc.Environ(l.tree.Env, nil)).Replace(check.Output)
	l.current().Gate = &check
	if !check.Passed {
		l.fail("the gate is red", redGate(l.opts.Gate, check))
	}
	return check.Passed, nil
}

func (l *loop) runGate(ctx context.Context, _ string) (GateResult, error) {
	result, err := gate.Run(ctx, l.opts.Gate, l.opts.GateTimeout, l.tree)
	return GateResult(result), err
}

func (l *loop) review(ctx context.Context) (bool, error) {
	if l.reviewing == nil {
		return true, nil
	}
	l.begin(l.result.RoundsUsed, StepReview)
	opts := *l.reviewing
	opts.Dispatch, opts.Material = l.budget.Bound(l.opts.Dispatch), l.material()
	l.reviewing.Again, l.replies = false, nil
	run := l.opts.Steps.Review
	switch {
	case l.argument != "":
		run = l.dispute
	case run == nil:
		run = review.Run
	}
	result, err := run(ctx, l.cfg, opts)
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
	return l.judgeReview(result, strings.Join(trouble, "; ")), nil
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
		l.stopShort(result.Outage, "the review has no verdict that a worker can act on: "+trouble)
	case result.Change.Moved:
		l.stop(resolve.VerdictBlocked, ReasonMoved, "the files changed while they were reviewed")
	case len(result.Lanes) == 0 && l.current().Work != nil && l.opts.Steps.Review == nil:
		l.stop(resolve.VerdictRevise, ReasonNoChange, "nothing is left of the change")
	default:
		return true
	}
	return false
}
