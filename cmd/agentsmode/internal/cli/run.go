package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/history"
	"github.com/agentsmode/agents-mode/resolve/loop"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

const timeoutUsage = "the time limit of each run, such as 90s or 10m"

// callsProviders sets up what every command that calls providers has: the flag --timeout, and the history.
func callsProviders(cmd *cobra.Command, opts *provider.Options, timeoutUsage string) {
	cmd.Flags().DurationVar(&opts.Timeout, "timeout", provider.DefaultTimeout, timeoutUsage)
	opts.History = history.Append
}

// dispatchFlags are the flags of the commands that call providers.
type dispatchFlags struct {
	opts           dispatch.Options
	dryRun, events bool
	namesLanes     bool // in progress, since several run
}

func (f *dispatchFlags) add(cmd *cobra.Command) {
	f.addLimits(cmd)
	cmd.Flags().BoolVar(&f.opts.AllowOutage, "allow-outage", false, "exit 0, not 3, if only limits that will reset, time-outs or servers' errors left no verdict")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "say what would run, and start nothing")
}

// addLimits adds those of the flags that a loop takes too.
func (f *dispatchFlags) addLimits(cmd *cobra.Command) {
	flags := cmd.Flags()
	callsProviders(cmd, &f.opts.Provider, timeoutUsage)
	flags.DurationVar(&f.opts.Provider.IdleTimeout, "idle-timeout", 0, "end a run that has been silent for so long (default: never)")
	flags.BoolVar(&f.events, "events", false, "print events as JSON Lines on standard error, in place of progress")
	flags.StringVar(&f.opts.WorkItem, "work-item", "", "keep the ledger, the prompts and the answers in this `dir`")
}

// check also turns standard error into JSON Lines, if events were asked for.
func (f *dispatchFlags) check(a *app, cmd *cobra.Command) error {
	a.stderr.jsonLines = f.events
	if f.opts.Provider.IdleTimeout < 0 {
		return usage("--idle-timeout is negative", "give a time such as 5m, or leave it out")
	}
	if err := checkTimeout(f.opts.Provider.Timeout); err != nil {
		return err
	}
	// An unset variable in a script must not turn into a review of nothing, or one with no record.
	return checkNotBlank(cmd, "base", "commit", "prompt-file", "work-item", "subject")
}

// watch has the events shown until stop is called.
func (f *dispatchFlags) watch(a *app) (stop func()) {
	if f.events {
		f.opts.Events = func(e dispatch.Event) { a.stderr.event(e) }
		return func() {}
	}
	meter := a.startProgress()
	meter.namesLanes = f.namesLanes
	f.opts.Events = meter.update
	return meter.stop
}

// runFlags are the flags of run.
type runFlags struct {
	request    requestFlags
	shared     dispatchFlags
	loop       loopFlags
	task       dispatch.Task
	promptFile string
	explain    bool
}

func (f *runFlags) loops() bool { return f.loop.gate != "" || f.loop.reviews }

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [LANE]",
		Short: "Get work or a review from the providers, and judge the gate",
		Long: "Send a prompt or a diff to the providers that serve a lane or a role, and print\n" +
			"each answer and the gate as Markdown. With --gate or --review, a worker goes on\n" +
			"until its work passes them.\n\n" +
			"Exit codes: 0 the gate is PASS or advisory, 1 it is not, 2 bad input or a cancel,\n" +
			"3 no verdict because providers failed, were unclear or are unavailable.",
		Example: "  agentsmode run review.pre-pr --base main --opinions 2\n" +
			"  agentsmode run --role backend-engineer --prompt-file task.md --gate 'make test' --review",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeLanes,
		RunE: func(cmd *cobra.Command, args []string) error {
			req, err := f.request.request(cmd, args)
			if err != nil {
				return err
			}
			if err := f.check(a, cmd, req); err != nil {
				return err
			}
			if f.task.Prompt, err = a.readPrompt(f.promptFile); err != nil {
				return err
			}
			req.Task, f.task.Prompt = cmp.Or(req.Task, f.task.Prompt), cmp.Or(f.task.Prompt, req.Task)
			return a.run(cmd.Context(), req, &f)
		},
	}
	f.request.add(cmd)
	f.shared.add(cmd)
	f.loop.add(cmd, "the shell `command` that the work must pass; its output goes back to the worker")
	f.loop.addReview(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.promptFile, "prompt-file", "", "read the prompt from this `file`, or - for standard input")
	flags.StringVar(&f.task.Base, "base", "", "review all from the merge base with this `ref` to the working tree")
	flags.StringVar(&f.task.Commit, "commit", "", "review the commit with this `sha` or name")
	flags.StringVar(&f.task.Subject, "subject", "", "a `name` for what the task is about; a PASS closes only objections with the same one")
	flags.BoolVar(&f.explain, "explain", false, "give the reasons for the decision, on standard error")
	return cmd
}

func (f *runFlags) check(a *app, cmd *cobra.Command, req resolve.Request) error {
	if err := cmp.Or(f.shared.check(a, cmd), checkNotBlank(cmd, "gate"), f.loop.check(cmd, f.loops(), "--gate or --review")); err != nil {
		return err
	}
	switch {
	case f.promptFile == "" && req.Task == "" && f.task.Base == "" && f.task.Commit == "":
		return usage("there is nothing to ask", "give --prompt-file FILE (- for standard input) or, for a review, --base REF or --commit SHA")
	case f.task.Base != "" && f.task.Commit != "":
		return usage("--base and --commit are both given", "give one: --base for a branch, or --commit for one commit")
	case f.loops() && f.task.Base != "" && !f.loop.reviews:
		return usage("in a loop, --base is the base of the review", "give --review too")
	case f.loops() && len(f.request.unavailable) > 0 && !f.shared.dryRun:
		return usage("a loop finds out by itself what is unavailable", "name a provider, or deny one with -c externalDeniedProviders=NAME")
	default:
		return nil
	}
}

func (a *app) run(ctx context.Context, req resolve.Request, f *runFlags) error {
	cfg, err := a.load(ctx)
	if err != nil {
		return err
	}
	f.request.probe = f.request.probe || !f.shared.dryRun
	facts, err := a.facts(cfg, f.request, req)
	if err != nil {
		return err
	}
	assign := dispatch.Assign
	if f.loops() {
		assign = loop.Assign
	}
	d, err := assign(cfg, req, facts)
	if err != nil {
		return err
	}
	if !f.loops() || f.shared.dryRun { // a loop's result has them
		a.report(d.Warnings)
	}
	if f.explain {
		a.stderr.prose(d.Explain())
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	switch {
	case f.shared.dryRun:
		commands, err := dispatch.DryRun(ctx, cfg, d, f.task, f.shared.opts)
		if err != nil {
			return err
		}
		return a.printCommands(d, commands)
	case f.loops():
		opts, stopWatching := f.loop.options(a, &f.shared)
		if opts.Review != nil {
			opts.Review.Base = f.task.Base
		}
		return a.runLoop(ctx, cfg, loop.Task{Request: req, Prompt: f.task.Prompt}, opts, stopWatching)
	default:
		return a.runOnce(ctx, cfg, d, f)
	}
}

func (a *app) runOnce(ctx context.Context, cfg *agentsmode.Config, d resolve.Decision, f *runFlags) error {
	stopWatching := f.shared.watch(a)
	result, err := dispatch.Run(ctx, cfg, d, f.task, f.shared.opts)
	stopWatching()
	a.report(result.Warnings)
	err = a.conclude(result.Gate, result.Outage, err, func() {
		emit(a, result, func() { a.stdout.prose(result.Markdown()) })
	})
	return a.excuse(err, result.OutageAllowed)
}

func (a *app) printCommands(d resolve.Decision, commands []provider.Command) error {
	emit(a, struct {
		Decision resolve.Decision   `json:"decision"`
		Commands []provider.Command `json:"commands"`
	}{d, commands}, func() {
		a.stdout.line("%s", d.Summary())
		if d.Remedy != "" {
			a.stdout.line("  remedy: %s", d.Remedy)
		}
		for i, c := range commands {
			folder := "a fresh empty one"
			if c.Dir != "" {
				folder = c.Dir
			}
			a.stdout.line("")
			a.stdout.whole(fmt.Sprintf("%s: %s", d.Routes[i].Candidate, shownWords(c.Argv)))
			for _, row := range [][2]string{
				{"folder", folder}, {"sets", shownWords(c.SetEnv)}, {"unsets", shownWords(c.UnsetEnv)},
				{"input", plural(utf8.RuneCountInString(c.Stdin+c.PromptFile), "character")}, {"deviations", strings.Join(c.Deviations, "; ")},
			} {
				if row[1] != "" {
					a.stdout.line("  %s: %s", row[0], row[1])
				}
			}
		}
	})
	return answer(d.Status == resolve.StatusExternal)
}
