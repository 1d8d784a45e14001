package cli

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// dispatchFlags are the flags of the commands that call providers.
type dispatchFlags struct {
	opts           dispatch.Options
	dryRun, events bool
	namesLanes     bool // in progress, since several run
}

func (f *dispatchFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.DurationVar(&f.opts.Provider.Timeout, "timeout", provider.DefaultTimeout, "the time limit of each run, such as 90s or 10m")
	flags.DurationVar(&f.opts.Provider.IdleTimeout, "idle-timeout", 0, "end a run that has been silent for so long (default: never)")
	flags.BoolVar(&f.events, "events", false, "print events as JSON Lines on standard error, in place of progress")
	flags.StringVar(&f.opts.WorkItem, "work-item", "", "keep the ledger, the prompts and the answers in this `dir`")
	flags.BoolVar(&f.opts.AllowOutage, "allow-outage", false, "exit 0, not 3, if only limits that will reset, time-outs or servers' errors left no verdict")
	flags.BoolVar(&f.dryRun, "dry-run", false, "say what would run, and start nothing")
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

func (a *app) runCommand() *cobra.Command {
	var (
		flags      requestFlags
		shared     dispatchFlags
		task       dispatch.Task
		promptFile string
		explain    bool
	)
	cmd := &cobra.Command{
		Use:   "run [LANE]",
		Short: "Get work or a review from the providers, and judge the gate",
		Long: "Send a prompt or a diff to the providers that serve a lane or a role, and print each\n" +
			"answer and the gate as Markdown.\n\n" +
			"Exit codes: 0 the gate is PASS or advisory, 1 it is not, 2 bad input or a cancel,\n" +
			"3 no verdict because providers failed, were unclear or are unavailable.",
		Example: "  agentsmode run review.pre-pr --base main --opinions 2\n" +
			"  agentsmode run --role backend-engineer --prompt-file task.md --work-item work/login",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeLanes,
		RunE: func(cmd *cobra.Command, args []string) error {
			req, err := flags.request(cmd, args)
			if err != nil {
				return err
			}
			if err := shared.check(a, cmd); err != nil {
				return err
			}
			if promptFile == "" && req.Task == "" && task.Base == "" && task.Commit == "" {
				return usage("there is nothing to ask", "give --prompt-file FILE (- for standard input) or, for a review, --base REF or --commit SHA")
			}
			if task.Base != "" && task.Commit != "" {
				return usage("--base and --commit are both given", "give one: --base for a branch, or --commit for one commit")
			}
			if task.Prompt, err = a.readPrompt(promptFile); err != nil {
				return err
			}
			cfg, err := a.load(cmd.Context())
			if err != nil {
				return err
			}
			flags.probe = flags.probe || !shared.dryRun
			facts, err := a.facts(cfg, flags, req)
			if err != nil {
				return err
			}
			req.Task, task.Prompt = cmp.Or(req.Task, task.Prompt), cmp.Or(task.Prompt, req.Task)
			d, err := dispatch.Assign(cfg, req, facts)
			if err != nil {
				return err
			}
			if a.report(d.Warnings); explain {
				fmt.Fprint(a.stderr, d.Explain())
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			if shared.dryRun {
				commands, err := dispatch.DryRun(ctx, cfg, d, task, shared.opts)
				if err != nil {
					return err
				}
				return a.printCommands(d, commands)
			}
			stopWatching := shared.watch(a)
			result, err := dispatch.Run(ctx, cfg, d, task, shared.opts)
			stopWatching()
			a.report(result.Warnings)
			err = a.conclude(result.Gate, result.Outage, err, func() {
				emit(a, result, func() { fmt.Fprint(a.stdout, result.Markdown()) })
			})
			return a.excuse(err, result.OutageAllowed)
		},
	}
	flags.add(cmd)
	shared.add(cmd)
	cmd.Flags().StringVar(&promptFile, "prompt-file", "", "read the prompt from this `file`, or - for standard input")
	cmd.Flags().StringVar(&task.Base, "base", "", "review all from the merge base with this `ref` to the working tree")
	cmd.Flags().StringVar(&task.Commit, "commit", "", "review the commit with this `sha` or name")
	cmd.Flags().StringVar(&task.Subject, "subject", "", "a `name` for what the task is about; a PASS closes only objections with the same one")
	cmd.Flags().BoolVar(&explain, "explain", false, "give the reasons for the decision, on standard error")
	return cmd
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
			a.stdout.line("%s: %s", d.Routes[i].Candidate, shownWords(c.Argv))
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
