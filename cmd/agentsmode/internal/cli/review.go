package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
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
	// change repeats the flags that named the change, and count those that said how many reviews it wants.
	change, count []string
}

func (a *app) reviewCommand() *cobra.Command {
	var f reviewFlags
	cmd := &cobra.Command{
		Use:   "review",
		Short: "Have your change reviewed, and answer the findings",
		Long: "Have an agent CLI review your branch and your uncommitted work. It needs no policy.\n\n" +
			"Each kind of review is a lane. Every change gets the lane review.pre-pr, and each\n" +
			"lane that the policy requires for its paths. A reviewer is not asked twice about the\n" +
			"same change, and after an edit it gets only what is new.\n\n" +
			"Exit codes: 0 every lane passes, 1 one does not or the change moved meanwhile,\n" +
			"2 bad input or a cancel, 3 no verdict because providers failed, were unclear or\n" +
			"are unavailable.",
		Example: "  agentsmode review\n  agentsmode review --check --committed\n" +
			"  agentsmode review --base origin/main --policy-from origin/main --format github",
		Args:    cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error { return f.loop.check(cmd, f.fix, "--fix") },
		RunE:    a.onChange(&f, func(c call, cfg *agentsmode.Config) (reply, error) { return a.review(c.Context(), cfg, f) }),
	}
	f.add(a.flags(cmd))
	cmd.AddCommand(a.disputeCommand(), a.dismissCommand(), a.shareCommand(), a.fetchCommand())
	return cmd
}

// onChange makes a command that loads the policy for the change that f names.
func (a *app) onChange(f *reviewFlags, run func(call, *agentsmode.Config) (reply, error)) runE {
	return interruptible(a.respond(func(c call) (reply, error) {
		f.change = given(c.Flags(), "base", "from", "commit", "committed", "head", "lane", "task", "exclude", "policy-from",
			"project", "home", "host", "config")
		f.count = given(c.Flags(), "opinions", "author", "standalone")
		err := f.settle(a)
		if err != nil {
			return reply{}, err
		}
		cfg, err := a.loadForReview(c.Context(), f)
		if err != nil {
			return reply{}, err
		}
		return run(c, cfg)
	}))
}

// addTarget adds the flags that name a change.
func (f *reviewFlags) addTarget(flags flagSet) {
	flags.text(&f.opts.Base, "base", "the `ref` that the change goes into (default: the remote's default branch)")
	flags.text(&f.opts.From, "from", "start the change at this very `commit`, and not at the merge base")
	flags.text(&f.opts.Commit, "commit", "review only the commit with this `sha` or name")
	flags.BoolVar(&f.committed, "committed", false, "leave the working tree out")
	flags.text(&f.opts.Head, "head", "review the commits of this `ref`, and not the working tree")
	flags.cmd.MarkFlagsMutuallyExclusive("commit", "base")
}

// addChange adds those, the terms of its review, and the format of the report on it.
func (f *reviewFlags) addChange(flags flagSet) {
	f.addTarget(flags)
	flags.StringSliceVar(&f.lanes, "lane", nil, "add this `lane`; may be repeated")
	flags.StringVar(&f.opts.Note, "task", "", "add this `note` to the reviewers' brief")
	flags.StringArrayVar(&f.opts.Exclude, "exclude", nil, "name the files that match this `glob`, and do not show them")
	flags.text(&f.opts.PolicyFrom, "policy-from", "take all of the project's policy from this `ref`")
	flags.StringVar(&f.format, "format", reviewFormats[0], "the `format` of the report: "+phrase.List(reviewFormats))
	flags.complete("format", fixed(reviewFormats...))
	flags.complete("lane", flags.app.completeLanes)
}

func (f *reviewFlags) add(flags flagSet) {
	f.addChange(flags)
	flags.BoolVar(&f.opts.Again, "again", false, "review even a lane that has a verdict on this change")
	flags.BoolVar(&f.check, "check", false, "call no provider, and exit 0 only if this change has passed")
	flags.count(&f.opts.Request.Opinions, "opinions", "want `n` opinions on each lane, and not its count")
	flags.text((*string)(&f.opts.Request.Author), "author", authorUsage)
	flags.BoolVar(&f.opts.Request.Standalone, "standalone", false, standaloneUsage)
	flags.IntVar(&f.shared.opts.Concurrency, "concurrency", 0, "run at most `n` parts at once (default 4)")
	flags.BoolVar(&f.fix, "fix", false, "have an agent mend the findings, and review again")
	flags.StringVar(&f.role, "role", "", "the `role` of the agent that mends them")
	f.loop.add(flags, "the check `command` that the mended work must pass")
	f.shared.add(flags)
	flags.cmd.MarkFlagsMutuallyExclusive("fix", "dry-run")
	flags.cmd.MarkFlagsMutuallyExclusive("fix", "format")
	flags.cmd.MarkFlagsMutuallyExclusive("check", "again")
	flags.cmd.MarkFlagsMutuallyExclusive("check", "dry-run")
}

// settle checks the flags, and puts into the options what they do not hold yet.
func (f *reviewFlags) settle(a *app) error {
	switch {
	case !slices.Contains(reviewFormats, f.format):
		return usage(fmt.Sprintf("%.40q is no format", f.format), "use one of: "+phrase.List(reviewFormats)+"; or --json")
	case f.format != reviewFormats[0] && (a.json || f.shared.dryRun):
		return usage("--format goes with neither --json nor --dry-run", "give one of them")
	case f.role != "" && !f.fix:
		return usage("--role names the agent that mends the findings", "give --fix too, or add a review with --lane")
	}
	if f.committed && f.opts.Commit == "" {
		f.opts.Head = cmp.Or(f.opts.Head, "HEAD")
	}
	for _, lane := range f.lanes {
		f.opts.Lanes = append(f.opts.Lanes, agentsmode.Lane(lane))
	}
	f.opts.Dispatch = f.shared.opts
	f.opts.Dispatch.MaxTokens = f.loop.maxTokens
	if !a.events {
		f.opts.Notify = func(line string) { a.stderr.wrapped("", line) }
	}
	return nil
}

// loadForReview never tidies a file, since that could change what is under review.
func (a *app) loadForReview(ctx context.Context, f *reviewFlags) (*agentsmode.Config, error) {
	if f.opts.PolicyFrom == "" {
		return a.loadUntidied()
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

func (a *app) review(ctx context.Context, cfg *agentsmode.Config, f reviewFlags) (reply, error) {
	judge := review.Run
	switch {
	case f.shared.dryRun:
		return a.planReview(ctx, cfg, f.opts)
	case f.fix:
		opts := f.loop.options(a, f.shared.opts)
		opts.Review = &f.opts
		task := loop.Task{Start: loop.StepReview, Request: resolve.Request{Role: f.role, Standalone: f.opts.Request.Standalone}}
		return a.runLoop(ctx, cfg, task, opts)
	case f.check:
		judge = review.Check
	default:
		f.opts.Dispatch.Events = a.watch(severalLanes)
	}
	result, err := judge(ctx, cfg, f.opts)
	r := a.replyToReview(result, f)
	if !a.json && f.format == reviewFormats[0] && lacksEveryCLI(cfg, result) {
		r.warnings = r.warnings.Filter(diag.SeverityWarning)
		r.text = func() { a.printHowToInstall(cfg) }
	}
	return r, err
}

func (a *app) replyToReview(result review.Result, f reviewFlags) reply {
	return reply{
		warnings: result.Warnings, json: result, text: func() { a.printReview(result, f) },
		no: !result.Passed(), outage: result.Outage, outageAllowed: result.OutageAllowed,
	}.judgedBy(result.Gate)
}

func (a *app) printReview(result review.Result, f reviewFlags) {
	switch f.format {
	case "markdown":
		fmt.Fprint(a.stdout, result.Markdown())
	case "sarif":
		a.stdout.document(string(result.SARIF()))
	case "github":
		fmt.Fprint(a.stdout, result.GitHub())
	default:
		a.printFindingsOf(withShortPaths(result))
		a.printWayForward(result, f)
	}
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

func (a *app) planReview(ctx context.Context, cfg *agentsmode.Config, opts review.Options) (reply, error) {
	plan, err := review.DryRun(ctx, cfg, opts)
	if err != nil {
		return reply{}, err
	}
	cannotRun := slices.ContainsFunc(plan.Lanes, func(l review.LaneResult) bool {
		return !l.Reused && l.Decision.Status != resolve.StatusExternal
	})
	return reply{warnings: plan.Warnings, json: plan, text: func() { a.printReviewPlan(plan) }, no: cannotRun}, nil
}

func (a *app) printReviewPlan(plan review.Result) {
	a.stdout.wrapped("", plan.Summary())
	for _, l := range withShortPaths(plan).Lanes {
		a.stdout.line("")
		a.stdout.wrapped("", l.Decision.Summary())
		a.stdout.wrapped("  ", "It is needed since "+l.Why+".")
		if l.Reused {
			a.stdout.wrapped("  ", "It is not run again: "+l.Summary()+".")
		} else if l.Decision.Remedy != "" {
			a.stdout.wrapped("  ", "remedy: "+l.Decision.Remedy)
		}
		for _, send := range l.Sends {
			a.stdout.wrapped("  ", send.String())
		}
	}
	for i, p := range plan.Parts {
		a.stdout.line("")
		a.stdout.line("part %d: %s, %d KiB", i+1, phrase.Count(len(p.Files), "file"), (p.Bytes+1023)>>10)
		a.stdout.wrapped("  ", phrase.First(p.Files, 12))
	}
	a.printFiles(plan)
}
