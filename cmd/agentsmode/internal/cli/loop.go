package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/loop"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// loopFlags are the flags of the commands that carry work through.
type loopFlags struct {
	gate              string
	reviews           bool
	rounds, maxTokens int
}

func (f *loopFlags) add(flags flagSet, gateUsage string) {
	flags.text(&f.gate, "gate", gateUsage)
	flags.IntVar(&f.rounds, "rounds", loop.DefaultRounds, "give the agent at most `n` turns")
	flags.IntVar(&f.maxTokens, "max-tokens", 0, "start no more attempts once `n` tokens are spent, in and out together")
}

func (f *loopFlags) addReview(flags flagSet) {
	flags.BoolVar(&f.reviews, "review", false, "have the work reviewed, and send the findings back to the agent")
}

// check refuses the flags of a loop where none runs, and those that a loop cannot honour.
func (f *loopFlags) check(cmd *cobra.Command, loops bool, starter string) error {
	changed := cmd.Flags().Changed
	for _, name := range []string{"gate", "rounds"} {
		if !loops && changed(name) {
			return usage("--"+name+" is for a loop", "give "+starter+" too")
		}
	}
	for _, name := range []string{"allow-outage", "commit", "committed", "head", "check", "subject"} {
		if loops && changed(name) {
			return usage("--"+name+" does not go with "+starter, "leave one of them out")
		}
	}
	if f.rounds < 1 || changed("max-tokens") && f.maxTokens < 1 {
		return usage("--rounds or --max-tokens is below 1", "ask for 1 or more")
	}
	return nil
}

// options returns those of a loop whose progress is shown.
func (f *loopFlags) options(a *app, run dispatch.Options) loop.Options {
	run.Events = a.watch(severalLanes)
	opts := loop.Options{Rounds: f.rounds, MaxTokens: f.maxTokens, Dispatch: run, GateTimeout: run.Provider.Timeout, Gate: shellCommand(f.gate)}
	opts.Notify = func(round int, step loop.Step) {
		if step == loop.StepGate {
			step = "check"
		}
		a.stderr.line("%s: %s", roundName(round), step)
	}
	if f.reviews {
		opts.Review = &review.Options{}
	}
	return opts
}

func (a *app) runLoop(ctx context.Context, cfg *agentsmode.Config, task loop.Task, opts loop.Options) (reply, error) {
	result, err := loop.Run(ctx, cfg, task, opts)
	r := reply{warnings: result.Warnings, json: result, text: func() { a.printLoop(result) }, outage: result.Outage}
	return r.judgedBy(result.Gate), err
}

// printLoop prints each round on a line, then what is open, and then the verdict.
func (a *app) printLoop(r loop.Result) {
	a.printRounds(r, "")
	a.printWhatIsOpen(r)
	a.stdout.line("")
	a.stdout.headed("", string(r.Gate)+":", verdictColour(r.Gate), cmp.Or(r.Detail, "done in "+phrase.Count(r.RoundsUsed, "round")))
}

func (a *app) printRounds(r loop.Result, indent string) {
	turn := 0
	for _, round := range r.Rounds {
		var steps []string
		name := roundName(0)
		if round.Work != nil {
			turn++
			name = roundName(turn)
			steps = append(steps, workInBrief(round))
		}
		if round.Gate != nil && round.Gate.Passed {
			steps = append(steps, "the check passes")
		} else if round.Gate != nil {
			steps = append(steps, "the check fails")
		}
		if round.Review != nil {
			steps = append(steps, fmt.Sprintf("the review says %s, with %s", round.Review.Status(), phrase.Count(len(round.Review.Findings), "finding")))
		}
		if round.Commit != nil {
			steps = append(steps, "a hook refuses the commit")
		}
		if len(steps) > 0 {
			a.stdout.headed(indent, name+":", "", strings.Join(steps, "; "))
		}
	}
}

func roundName(round int) string {
	if round == 0 {
		return "before any round"
	}
	return fmt.Sprint("round ", round)
}

func workInBrief(round loop.Round) string {
	work := round.Work
	if len(work.Runs) == 0 {
		return "no agent could run"
	}
	text := fmt.Sprintf("%s changed %s", work.Runs[len(work.Runs)-1].Candidate, cmp.Or(phrase.First(work.Changed, 5), "nothing"))
	if round.RaisedFrom != "" {
		text = fmt.Sprintf("moved up from the tier %s to %s; %s", round.RaisedFrom, work.Decision.Tier, text)
	}
	return text
}

// printWhatIsOpen prints the worker's last words, the last gate if it is red, and the last review's findings.
func (a *app) printWhatIsOpen(r loop.Result) {
	var said string
	var check, refusal *loop.GateResult
	var reviewed *review.Result
	for _, round := range r.Rounds {
		if round.Work != nil && len(round.Work.Runs) > 0 {
			said = round.Work.Runs[len(round.Work.Runs)-1].Answer
		}
		check, reviewed = cmp.Or(round.Gate, check), cmp.Or(round.Review, reviewed)
		if round.Gate != nil || round.Review != nil || round.Commit != nil {
			refusal = round.Commit
		}
	}
	if said != "" {
		a.stdout.line("")
		a.stdout.line("The agent says:")
		a.stdout.wrapped(quoted, said)
	}
	if check != nil && !check.Passed {
		a.stdout.line("")
		a.stdout.wrapped("", "The check fails: "+check.Failure)
		a.stdout.wrapped(quoted, check.Output)
	}
	if refusal != nil {
		a.stdout.line("")
		a.stdout.line("A hook refuses the commit:")
		a.stdout.wrapped(quoted, refusal.Output)
	}
	switch {
	case reviewed == nil:
	case reviewed.Gate != resolve.VerdictPass || len(reviewed.Findings) > 0:
		a.stdout.line("")
		a.stdout.line("The last review:")
		a.printFindingsOf(withShortPaths(*reviewed))
	default:
		a.printFiles(review.Result{Unseen: reviewed.Unseen})
	}
}

// lastUnseen returns the files that the last review was not shown.
func lastUnseen(r loop.Result) []dispatch.Unseen {
	for _, round := range slices.Backward(r.Rounds) {
		if round.Review != nil {
			return slices.Clone(round.Review.Unseen)
		}
	}
	return nil
}
