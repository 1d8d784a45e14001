package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/normalize"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/loop"
	"github.com/agentsmode/agents-mode/resolve/review"
)

var reviewFormats = []string{"text", "markdown", "sarif", "github"}

// reviewFlags are the flags of review.
type reviewFlags struct {
	opts                  review.Options
	shared                dispatchFlags
	lanes                 []string
	committed, check, fix bool
	loop                  loopFlags
	role                  string
	format                string
}

func (a *app) reviewCommand() *cobra.Command {
	var f reviewFlags
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Get the reviews that your change needs, as findings",
		Long: "Review the branch and the working tree on review.pre-pr, and on each lane whose\n" +
			"required paths they touch. A lane that has a verdict on this very change is not\n" +
			"run again.\n\n" +
			"Exit codes: 0 every lane passes, 1 one does not or the change moved meanwhile,\n" +
			"2 bad input or a cancel, 3 no verdict because providers failed, were unclear or\n" +
			"are unavailable.",
		Example: "  agentsmode review\n  agentsmode review --check --committed\n" +
			"  agentsmode review --base origin/main --policy-from origin/main --format github",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.settle(a, cmd); err != nil {
				return err
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			cfg, err := a.loadForReview(ctx, &f)
			if err != nil {
				return err
			}
			return a.review(ctx, cfg, f)
		},
	}
	f.add(cmd)
	_ = cmd.RegisterFlagCompletionFunc("lane", a.completeLanes) // the flag is there
	return cmd
}

func (f *reviewFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.opts.Base, "base", "", "the `ref` that the change goes into (default: origin/HEAD, main or master)")
	flags.StringVar(&f.opts.Commit, "commit", "", "review only the commit with this `sha` or name")
	flags.BoolVar(&f.committed, "committed", false, "leave the working tree out")
	flags.StringVar(&f.opts.Head, "head", "", "review the commits of this `ref`, and not the working tree")
	flags.StringSliceVar(&f.lanes, "lane", nil, "add this `lane`; may be repeated")
	flags.StringVar(&f.opts.Note, "task", "", "add this `note` to the reviewers' brief")
	flags.StringArrayVar(&f.opts.Exclude, "exclude", nil, "name the files that match this `glob`, and do not show them")
	flags.StringVar(&f.opts.PolicyFrom, "policy-from", "", "take all of the project's policy from this `ref`")
	flags.BoolVar(&f.opts.Again, "again", false, "review even a lane that has a verdict on this change")
	flags.BoolVar(&f.check, "check", false, "call no provider, and exit 0 only if this change has passed")
	flags.StringVar(&f.format, "format", reviewFormats[0], "the `format` of the report: "+join(reviewFormats))
	flags.IntVar(&f.opts.Request.Opinions, "opinions", 0, "want `n` opinions on each lane, and not its count")
	flags.StringVar((*string)(&f.opts.Request.Author), "author", "", authorUsage)
	flags.BoolVar(&f.opts.Request.Standalone, "standalone", false, standaloneUsage)
	flags.IntVar(&f.shared.opts.Concurrency, "concurrency", 0, "run at most `n` parts at once (default 4)")
	flags.BoolVar(&f.fix, "fix", false, "have a worker mend the findings, and review again")
	flags.StringVar(&f.role, "role", "", "the `role` of the worker that mends them")
	f.loop.add(cmd, "the shell `command` that the mended work must pass")
	f.shared.add(cmd)
	cmd.MarkFlagsMutuallyExclusive("fix", "dry-run")
	cmd.MarkFlagsMutuallyExclusive("fix", "format")
	completeFlag(cmd, "format", reviewFormats)
	cmd.MarkFlagsMutuallyExclusive("check", "again")
	cmd.MarkFlagsMutuallyExclusive("check", "dry-run")
	cmd.MarkFlagsMutuallyExclusive("commit", "base")
}

// settle checks the flags, and puts into the options what they do not hold yet.
func (f *reviewFlags) settle(a *app, cmd *cobra.Command) error {
	switch {
	case !slices.Contains(reviewFormats, f.format):
		return usage(fmt.Sprintf("%.40q is no format", f.format), "use one of: "+join(reviewFormats)+"; or --json")
	case f.format != reviewFormats[0] && (a.json || f.shared.dryRun):
		return usage("--format goes with neither --json nor --dry-run", "give one of them")
	case f.role != "" && !f.fix:
		return usage("--role names the worker that mends the findings", "give --fix too, or add a review with --lane")
	case cmd.Flags().Changed("opinions") && f.opts.Request.Opinions < 1:
		return usage("--opinions is below 1", "ask for 1 or more")
	}
	if f.committed && f.opts.Commit == "" {
		f.opts.Head = cmp.Or(f.opts.Head, "HEAD")
	}
	for _, lane := range f.lanes {
		f.opts.Lanes = append(f.opts.Lanes, agentsmode.Lane(lane))
	}
	if err := checkNotBlank(cmd, "head", "policy-from", "author"); err != nil {
		return err
	}
	return cmp.Or(f.loop.check(cmd, f.fix, "--fix"), f.shared.check(a, cmd))
}

// loadForReview never tidies a file, since that could change what is under review.
func (a *app) loadForReview(ctx context.Context, f *reviewFlags) (*agentsmode.Config, error) {
	a.noWrite = true
	if f.opts.PolicyFrom == "" {
		return a.load(ctx)
	}
	opts, err := a.options()
	if err != nil {
		return nil, err
	}
	cfg, err := normalize.LoadAt(ctx, f.opts.PolicyFrom, opts)
	if err != nil {
		return nil, err
	}
	a.reportBriefly(cfg.Warnings())
	at, err := agentsmode.Locate(opts)
	// The ref's files may have chosen the host, which does not put the caller inside it.
	f.opts.Request.Standalone = f.opts.Request.Standalone || at.HostChoice.Standalone() && at.Inside == ""
	return cfg, err
}

func (a *app) review(ctx context.Context, cfg *agentsmode.Config, f reviewFlags) error {
	var result review.Result
	var err error
	f.opts.Dispatch = f.shared.opts
	f.opts.Notify = func(line string) { a.stderr.wrapped("", line) }
	switch {
	case f.shared.dryRun:
		result, err = review.DryRun(ctx, cfg, f.opts)
		if err != nil {
			return err
		}
		return a.printReviewPlan(result)
	case f.fix:
		opts, stopWatching := f.loop.options(a, &f.shared)
		opts.Review = &f.opts
		task := loop.Task{Start: loop.StepReview, Request: resolve.Request{Role: f.role, Standalone: f.opts.Request.Standalone}}
		return a.runLoop(ctx, cfg, task, opts, stopWatching)
	case f.check:
		result, err = review.Check(ctx, cfg, f.opts)
	default:
		f.shared.namesLanes = true
		stopWatching := f.shared.watch(a)
		f.opts.Dispatch = f.shared.opts
		result, err = review.Run(ctx, cfg, f.opts)
		stopWatching()
	}
	a.report(result.Warnings)
	err = a.conclude(result.Gate, result.Outage, err, func() { a.printReview(result, f.format) })
	if err == nil {
		return answer(result.Passed())
	}
	return a.excuse(err, result.OutageAllowed)
}

func (a *app) printReview(result review.Result, format string) {
	emit(a, result, func() {
		switch format {
		case "markdown":
			fmt.Fprint(a.stdout, result.Markdown())
		case "sarif":
			a.stdout.document(string(result.SARIF()))
		case "github":
			fmt.Fprint(a.stdout, result.GitHub())
		default:
			a.printFindingsOf(withShortPaths(result))
		}
	})
}

// withShortPaths names policy files as the other commands do.
func withShortPaths(result review.Result) review.Result {
	result.Lanes = slices.Clone(result.Lanes)
	for i, l := range result.Lanes {
		if l.Required != nil {
			result.Lanes[i].Why = strings.Replace(l.Why, l.Required.Origin.Path, short(l.Required.Origin.Path), 1)
		}
	}
	return result
}

func (a *app) printReviewPlan(plan review.Result) error {
	a.report(plan.Warnings)
	emit(a, plan, func() {
		a.stdout.wrapped("", plan.Summary())
		for _, l := range withShortPaths(plan).Lanes {
			a.stdout.line("")
			a.stdout.wrapped("", l.Decision.Summary())
			a.stdout.wrapped("  ", "needed since "+l.Why)
			if l.Reused {
				a.stdout.wrapped("  ", "not run again: "+l.Summary())
			} else if l.Decision.Remedy != "" {
				a.stdout.wrapped("  ", "remedy: "+l.Decision.Remedy)
			}
		}
		for i, p := range plan.Parts {
			a.stdout.line("")
			a.stdout.line("part %d: %s, %d KiB", i+1, plural(len(p.Files), "file"), (p.Bytes+1023)>>10)
			a.stdout.wrapped("  ", firstFew(p.Files, 12))
		}
		a.printUnseen(plan.Unseen)
	})
	return answer(!slices.ContainsFunc(plan.Lanes, func(l review.LaneResult) bool {
		return !l.Reused && l.Decision.Status != resolve.StatusExternal
	}))
}
