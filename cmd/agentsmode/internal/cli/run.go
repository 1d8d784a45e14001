package cli

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/history"
	"github.com/agentsmode/agents-mode/resolve/loop"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

const timeoutUsage = "the time limit of each run, such as 90s or 10m"

// callsProviders sets up what every command that calls providers has: the flag --timeout, and the history.
func callsProviders(flags flagSet, opts *provider.Options, timeoutUsage string) {
	flags.timeout(&opts.Timeout, provider.DefaultTimeout, timeoutUsage)
	opts.History = history.Append
}

// dispatchFlags are the flags of the commands that call providers.
type dispatchFlags struct {
	opts   dispatch.Options
	dryRun bool
}

func (f *dispatchFlags) add(flags flagSet) {
	addLimits(flags, &f.opts)
	flags.BoolVar(&f.opts.AllowOutage, "allow-outage", false, "exit 0, not 3, if only limits that will reset, time-outs or servers' errors left no verdict")
	flags.BoolVar(&f.dryRun, "dry-run", false, "say what would run, and start nothing")
}

// addLimits adds those of the flags that a loop takes too.
func addLimits(flags flagSet, opts *dispatch.Options) {
	flags.DurationVar(&opts.Provider.IdleTimeout, "idle-timeout", 0, "end a run that has been silent for so long (default: never)")
	flags.refuse("idle-timeout", func() bool { return opts.Provider.IdleTimeout < 0 }, "is negative", "give a time such as 5m, or leave it out")
	callsProviders(flags, &opts.Provider, timeoutUsage)
	flags.BoolVar(&flags.app.events, "events", false, "print events as JSON Lines on standard error, in place of progress")
	flags.text(&opts.WorkItem, "work-item", "keep the ledger, the prompts and the answers in this `dir`")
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
		Short: "Get work or a review from the providers, with a verdict",
		Long: "Send a prompt or a diff to the providers that serve a lane or a role, and print\n" +
			"each answer and the gate as Markdown. With --gate or --review, an agent goes on\n" +
			"until its work passes them.\n\n" +
			"Exit codes: 0 the gate is PASS or advisory, 1 it is not, 2 bad input or a cancel,\n" +
			"3 no verdict because providers failed, were unclear or are unavailable.",
		Example: "  agentsmode run review.pre-pr --base main --opinions 2\n" +
			"  agentsmode run --role backend-engineer --prompt-file task.md --gate 'make test' --review",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeLanes,
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			err := f.check(cmd)
			if err != nil {
				return err
			}
			f.task.Prompt, err = a.readPrompt(f.promptFile)
			return err
		},
		RunE: interruptible(handle(a, a.load, func(c call, cfg *agentsmode.Config) (reply, error) {
			return a.run(c, cfg, f)
		})),
	}
	flags := a.flags(cmd)
	f.request.add(flags)
	f.shared.add(flags)
	f.loop.add(flags, "the shell `command` that the work must pass; its output goes back to the agent")
	f.loop.addReview(flags)
	flags.text(&f.promptFile, "prompt-file", "read the prompt from this `file`, or - for standard input")
	flags.text(&f.task.Base, "base", "review all from the merge base with this `ref` to the working tree")
	flags.text(&f.task.Commit, "commit", "review the commit with this `sha` or name")
	flags.text(&f.task.Subject, "subject", "a `name` for what the task is about; a PASS closes only objections with the same one")
	flags.BoolVar(&f.explain, "explain", false, "give the reasons for the decision, on standard error")
	return cmd
}

func (f *runFlags) check(cmd *cobra.Command) error {
	f.shared.opts.MaxTokens = f.loop.maxTokens
	err := f.loop.check(cmd, f.loops(), "--gate or --review")
	switch {
	case err != nil:
		return err
	case f.promptFile == "" && f.request.req.Task == "" && f.task.Base == "" && f.task.Commit == "":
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

func (a *app) run(c call, cfg *agentsmode.Config, f runFlags) (reply, error) {
	req := f.request.request(c.args)
	req.Task = cmp.Or(req.Task, f.task.Prompt)
	f.task.Prompt = cmp.Or(f.task.Prompt, req.Task)
	f.request.probe = f.request.probe || !f.shared.dryRun
	facts, err := a.facts(cfg, f.request, req)
	if err != nil {
		return reply{}, err
	}
	assign := dispatch.Assign
	if f.loops() {
		assign = loop.Assign
	}
	d, err := assign(cfg, req, facts)
	if err != nil {
		return reply{}, err
	}
	if !f.loops() || f.shared.dryRun { // a loop's result has them
		a.report(d.Warnings)
	}
	if f.explain {
		a.stderr.prose(d.Explain())
	}
	switch {
	case f.shared.dryRun:
		commands, err := dispatch.DryRun(c.Context(), cfg, d, f.task, f.shared.opts)
		r := dryRun{d, commands}
		return reply{json: r, text: func() { a.printDryRun(r) }, no: d.Status != resolve.StatusExternal}, err
	case f.loops():
		opts := f.loop.options(a, f.shared.opts)
		if opts.Review != nil {
			opts.Review.Base = f.task.Base
		}
		return a.runLoop(c.Context(), cfg, loop.Task{Request: req, Prompt: f.task.Prompt}, opts)
	default:
		f.shared.opts.Events = a.watch(oneLane)
		result, err := dispatch.Run(c.Context(), cfg, d, f.task, f.shared.opts)
		return reply{
			warnings: result.Warnings, json: result, text: func() { a.stdout.prose(result.Markdown()) },
			outage: result.Outage, outageAllowed: result.OutageAllowed,
		}.judgedBy(result.Gate), err
	}
}

type dryRun struct {
	Decision resolve.Decision   `json:"decision"`
	Commands []provider.Command `json:"commands"`
}

func (a *app) printDryRun(r dryRun) {
	a.stdout.line("%s", r.Decision.Summary())
	a.stdout.field("remedy", r.Decision.Remedy)
	for i, c := range r.Commands {
		a.stdout.line("")
		a.stdout.whole(fmt.Sprintf("%s: %s", r.Decision.Routes[i].Candidate, shownWords(c.Argv)))
		a.stdout.field("folder", cmp.Or(c.Dir, "a fresh empty one"))
		a.stdout.field("sets", shownWords(c.SetEnv))
		a.stdout.field("unsets", shownWords(c.UnsetEnv))
		a.stdout.field("input", phrase.Count(utf8.RuneCountInString(c.Stdin+c.PromptFile), "character"))
		a.stdout.field("deviations", strings.Join(c.Deviations, "; "))
	}
}
