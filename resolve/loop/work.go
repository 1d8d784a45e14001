package loop

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/answer"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/gate"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

var higherTiers = map[agentsmode.Tier]agentsmode.Tier{
	agentsmode.TierRoutine: agentsmode.TierMid, agentsmode.TierMid: agentsmode.TierComplex,
}

// turn is one of the worker's.
type turn struct {
	decision resolve.Decision
	result   dispatch.Result
	// changed lists what differs between the snapshots around it.
	changed []string
}

func (t turn) last() dispatch.Attempt {
	if len(t.result.Runs) == 0 {
		return dispatch.Attempt{}
	}
	return t.result.Runs[len(t.result.Runs)-1]
}

// route returns that of the last attempt.
func (t turn) route() (resolve.Route, bool) {
	routes := slices.Concat(t.decision.Routes, t.decision.Standby)
	i := slices.IndexFunc(routes, func(r resolve.Route) bool { return r.Candidate == t.last().Candidate })
	if i < 0 {
		return resolve.Route{}, false
	}
	return routes[i], true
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
	var t turn
	var err error
	t.decision, err = l.decide()
	if err != nil {
		return false, err
	}
	l.tier = t.decision.Tier
	l.begin(l.result.RoundsUsed+1, StepWork)
	saved, err := l.save(ctx)
	if err != nil {
		return false, err
	}
	watch := gate.NewWatch(l.opts.Gate, l.tree.Dir)
	l.remember(ctx, &cutOff{
		Watch: watch, Folder: l.folder.Prefix(), Theirs: l.theirs,
		Saved: saved.Ref, Head: saved.Head, Branch: saved.Branch, Index: saved.Index, Stashes: saved.Stashes,
	})

	round.Work = &t.result
	l.result.Rounds = append(l.result.Rounds, round)
	t.result, err = l.ask(ctx, t.decision, l.prompt())
	// What a cancelled worker has done matters most of all.
	steady := context.WithoutCancel(ctx)
	errLook := l.lookAtTurn(steady, &t, saved)
	l.keepGateEditOpen(steady, saved.Head)
	after := gate.NewWatch(l.opts.Gate, l.tree.Dir)
	keptGate := l.checkGateFiles(steady, watch.Changes(after), after)
	l.hasUnseenTurn = errLook != nil
	if errLook == nil {
		l.remember(steady, l.afterTurn(saved))
	}
	if err != nil || errLook != nil {
		t.result.Changed = t.changed
		return false, errors.Join(err, errLook)
	}
	if !keptGate {
		l.result.RoundsUsed++
		return false, nil
	}
	worked, err := l.judgeWork(ctx, &t)
	if !worked {
		return false, err
	}
	return l.staysOnCourse(ctx)
}

func (l *loop) ask(ctx context.Context, d resolve.Decision, text string) (dispatch.Result, error) {
	work := l.opts.Steps.Work
	if work == nil {
		work = dispatch.Run
	}
	result, err := work(ctx, l.cfg, d, dispatch.Task{Prompt: text, Dir: l.task.Dir}, l.budget.Bound(l.opts.Dispatch))
	l.warn(l.budget.Count(result.Runs)...)
	return result, err
}

// lookAtTurn takes the snapshot after a turn, and warns of what the person has lost in it.
func (l *loop) lookAtTurn(ctx context.Context, t *turn, saved change.Saved) (err error) {
	err = l.checkProject(saved)
	if err != nil {
		return err
	}
	t.changed, err = l.look(ctx, l.folder.Take)
	if err != nil {
		return l.unseenTurn(ctx, saved, err)
	}
	if l.opts.Steps.Work == nil && len(t.result.Runs) > 0 {
		t.result.Changed = t.changed
	}
	changedBefore := slices.DeleteFunc(slices.Clone(t.changed), func(name string) bool { return !l.made[name] })
	for _, name := range t.changed {
		l.made[name], l.left[name] = true, true
		delete(l.output, name)
	}
	told := len(l.result.Warnings)
	err = errors.Join(l.warnOfLoss(ctx, saved), l.noteTakenBack(ctx, saved, changedBefore))
	// Each remedy goes back to before its own turn, so they must be run from the last turn to the first.
	l.result.Warnings = append(l.result.Warnings[told:], l.result.Warnings[:told]...)
	return err
}

func (l *loop) judgeWork(ctx context.Context, t *turn) (bool, error) {
	last := t.last()
	hint := adapter.WriteHint(runtime.GOOS, string(last.Provider))
	if slices.Contains(last.Deviations, hint) {
		l.warn(diag.Warningf(diag.CodeUnavailable, "%s changed no file", last.Provider).WithRemedy(hint))
	}
	hasAnswered := t.result.Gate == resolve.VerdictPass || t.result.Reason == resolve.ReasonObjection
	if !hasAnswered {
		l.stopShort(t.result.Outage, "the agent's turn failed: "+cmp.Or(last.Detail, t.decision.Remedy, string(t.result.Reason)))
		return false, nil
	}
	inheritsWork := l.result.RoundsUsed == 0 && len(l.feedback) == 0 && l.inheritsWork
	l.result.RoundsUsed++
	l.replies = append(l.replies, last.Answer)
	if route, isKnown := t.route(); isKnown && l.reviewing != nil {
		l.reviewing.Request.Author = authorOf(route)
	}
	// A caller's own step may not list its changes.
	isIdle := t.result.Changed != nil && len(t.result.Changed) == 0 && !inheritsWork
	verdict, err := l.verdictOf(ctx, t, isIdle)
	l.argument = ""
	switch {
	case err != nil || l.result.Gate != "":
	case verdict == resolve.VerdictBlocked:
		l.stop(resolve.VerdictBlocked, ReasonQuestion, "the agent needs a person")
		l.result.Question = t.last().Answer
	case isIdle && len(l.disputable) > 0 && verdict == resolve.VerdictPass:
		l.argument = last.Answer
		return true, nil
	case isIdle:
		l.stop(resolve.VerdictRevise, ReasonNoChange, strings.TrimSuffix("the agent changed nothing, and "+l.failure, ", and "))
	case verdict == resolve.VerdictRevise:
		l.fail("the agent says that it has not finished", unfinished(t.last().Answer))
	default:
		return true, nil
	}
	return false, err
}

var verdicts = map[answer.Verdict]resolve.Verdict{
	answer.Pass: resolve.VerdictPass, answer.Revise: resolve.VerdictRevise, answer.Blocked: resolve.VerdictBlocked,
}

// verdictOf lets the worker's own verdict line decide. Prose that only sounds like a failure is asked about.
func (l *loop) verdictOf(ctx context.Context, t *turn, isIdle bool) (resolve.Verdict, error) {
	said := t.last().Answer
	own := verdicts[answer.OwnVerdict(said)]
	asksSomething := strings.HasSuffix(strings.TrimRight(said, " \t\r\n*_"), "?")
	switch {
	case t.result.Gate == resolve.VerdictPass || !answer.Read(said, answer.Rules{}).Objects(): // so a function has given the no
		return t.result.Gate, nil
	case own != "":
		return own, nil
	case isIdle && len(l.disputable) > 0 && !asksSomething:
		return resolve.VerdictPass, nil
	case isIdle || asksSomething:
		return t.result.Gate, nil
	default:
		return l.askIfDone(ctx, t)
	}
}

// askIfDone asks once, and lets the worker only read. With no clear answer, a person is needed.
func (l *loop) askIfDone(ctx context.Context, t *turn) (resolve.Verdict, error) {
	route, isKnown := t.route()
	if !isKnown || l.stopsForTokens() {
		return t.result.Gate, nil
	}
	route.ReadOnly = true
	d := t.decision
	d.Routes, d.Standby = []resolve.Route{route}, nil
	result, err := l.ask(ctx, d, l.isItDone(t.last().Answer))
	if err != nil {
		return "", err
	}
	asked := turn{result: result}
	if result.Outage && asked.last().Answer == "" {
		l.result.RoundsUsed--
		l.stopShort(true, "the agent did not say whether it has finished: "+asked.last().Detail)
	}
	for _, a := range result.Runs {
		a.AskedAgain = true
		t.result.Runs = append(t.result.Runs, a)
	}
	return cmp.Or(verdicts[answer.OwnVerdict(asked.last().Answer)], resolve.VerdictBlocked), nil
}
