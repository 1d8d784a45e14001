package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/review"
)

func (a *app) shareCommand() *cobra.Command {
	f := reviewFlags{format: reviewFormats[0]}
	cmd := &cobra.Command{
		Use:   "share [REMOTE]",
		Short: "Sign this branch's reviews, and send them to the remote",
		Long: "Send the opinions, disputes and dismissals that were made here on this branch,\n" +
			"signed with your SSH key for git. Whoever can read the remote can then read the\n" +
			"findings. An agent cannot do it. REMOTE is origin unless you name another.\n\n" +
			"Exit codes: 0 it is done, whatever the verdict; 2 it is not.",
		Example: "  agentsmode review share",
		Args:    cobra.MaximumNArgs(1),
		RunE: a.onChange(&f, func(c call, cfg *agentsmode.Config) (reply, error) {
			shared, err := review.Share(c.Context(), cfg, strings.Join(c.args, ""), f.opts)
			return reply{warnings: shared.Warnings, json: shared, text: func() { a.printShared(shared) }}, err
		}),
	}
	f.addTarget(a.flags(cmd))
	return cmd
}

func (a *app) printShared(s review.Shared) {
	if s.Ref == "" {
		a.stdout.wrapped("", "Nothing is sent, since no review of this change was made here. Give the flags that named it, such as --head, --commit or --project.")
		return
	}
	a.stdout.line("Sent %s, %s and %s to %s.", phrase.Count(s.Opinions-s.Disputes, "opinion"),
		phrase.Count(s.Disputes, "dispute"), phrase.Count(s.Dismissals, "dismissal"), s.Remote)
	var raised, answered []string
	for _, f := range s.Findings {
		if f.Status == finding.StatusWithdrawn || f.Status == finding.StatusDismissed {
			answered = append(answered, fmt.Sprintf("  %s: %s", f.Status, f))
		} else {
			raised = append(raised, "  "+f.String())
		}
	}
	if len(raised) > 0 {
		a.stdout.line("They raise these findings:")
		a.stdout.whole(raised...)
	}
	if len(answered) > 0 {
		a.stdout.line("These findings no longer stand, but whoever reads the remote can still see them:")
		a.stdout.whole(answered...)
	}
	a.stdout.whole("The ref is "+s.Ref+".", "It is signed with the key "+s.Key+".")
}

func (a *app) fetchCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "fetch [REMOTE]",
		Short: "Get the reviews that your team has shared",
		Long: "Get all shared reviews from a remote. Those that a listed key has signed then\n" +
			"count as your own. REMOTE is origin unless you name another.\n\n" +
			"Exit codes: 0 it is done, even if a damaged share was refused; 2 it is not.",
		Example: "  agentsmode review fetch && agentsmode review --check",
		Args:    cobra.MaximumNArgs(1),
		RunE: interruptible(handle(a, a.loadUntidied, func(c call, cfg *agentsmode.Config) (reply, error) {
			fetched, err := review.Fetch(c.Context(), cfg, strings.Join(c.args, ""), nil)
			return reply{warnings: fetched.Warnings, json: fetched, text: func() {
				if len(fetched.Updated) == 0 {
					a.stdout.line("Fetched no new reviews from %s.", fetched.Remote)
					return
				}
				a.stdout.line("Fetched new reviews from %s, in %s.", fetched.Remote, phrase.Count(len(fetched.Updated), "share"))
			}}, err
		})),
	}
}
