package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/phrase"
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
	a.stdout.line("Sent %s, %s and %s to %s, with %s.", phrase.Count(s.Opinions-s.Disputes, "opinion"),
		phrase.Count(s.Disputes, "dispute"), phrase.Count(s.Dismissals, "dismissal"), s.Remote, phrase.Count(len(s.Findings), "finding"))
	for _, f := range s.Findings {
		a.stdout.line("  %s", f)
	}
	a.stdout.whole("ref: "+s.Ref, "key: "+s.Key)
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
				a.stdout.line("Fetched %s from %s, %d of them with news.", phrase.Count(len(fetched.Refs), "share"), fetched.Remote, len(fetched.Updated))
			}}, err
		})),
	}
}
