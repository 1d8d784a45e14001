package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/review"
)

func (a *app) disputeCommand() *cobra.Command {
	var f reviewFlags
	var reason string
	cmd := &cobra.Command{
		Use:   "dispute ID --reason TEXT",
		Short: "Argue against a finding, and have its reviewer look again",
		Long: "Put your argument, the finding and its file's patch to each reviewer who raised\n" +
			"it. They withdraw it, or report it again. A unique start of the id is enough.\n\n" +
			"The exit codes are those of review.",
		Example: "  agentsmode review dispute d7a8 --reason 'The caller has validated the name.'",
		Args:    cobra.ExactArgs(1),
		RunE: a.onChange(&f, func(c call, cfg *agentsmode.Config) (reply, error) {
			f.opts.Dispatch.Events = a.watch(severalLanes)
			result, err := review.Dispute(c.Context(), cfg, review.Answer{ID: c.args[0], Reason: reason}, f.opts)
			return a.replyToReview(result, f), err
		}),
	}
	flags := a.flags(cmd)
	flags.StringVar(&reason, "reason", "", "the `text` of your argument")
	f.addChange(flags)
	addLimits(flags, &f.shared.opts)
	return cmd
}

func (a *app) dismissCommand() *cobra.Command {
	var f reviewFlags
	var reason string
	var undo bool
	cmd := &cobra.Command{
		Use:   "dismiss ID --reason TEXT",
		Short: "Accept a finding, as a person",
		Long: "Accept a finding under your name in git, so that it no longer blocks the change.\n" +
			"That holds on every branch of the project, until the finding's lines are edited or\n" +
			"it comes back graver. It calls no provider, and an agent cannot do it. A unique\n" +
			"start of the id is enough.\n\n" +
			"Exit codes: 0 it is done, even if other findings are open; 2 it is not.",
		Example: "  agentsmode review dismiss d7a8 --reason 'This tool only runs on test data.'\n  agentsmode review dismiss d7a8 --undo",
		Args:    cobra.ExactArgs(1),
		RunE: a.onChange(&f, func(c call, cfg *agentsmode.Config) (reply, error) {
			dismiss := review.Dismiss
			if undo {
				dismiss = review.UndoDismissal
			}
			result, err := dismiss(c.Context(), cfg, review.Answer{ID: c.args[0], Reason: reason}, f.opts)
			return reply{warnings: result.Warnings, json: result, text: func() { a.printReview(result, f) }}, err
		}),
	}
	flags := a.flags(cmd)
	flags.StringVar(&reason, "reason", "", "the `text` that says why you accept it")
	flags.BoolVar(&undo, "undo", false, "take the dismissal back")
	f.addChange(flags)
	return cmd
}
