package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/cmd/agentsmode/internal/hook"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// linesToAdd hand the refs on to the rest of the script, which may need them too, as Git LFS does.
const linesToAdd = `refs=$(cat)
printf '%s\n' "$refs" | agentsmode hook pre-push "$@" || exit 1
exec <<END
$refs
END
`

func (a *app) installGuardCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "install",
		Short: "Install the push guard, which is git's pre-push hook",
		Long: "Have git hold back each push that changes a required path and has not passed its\n" +
			"review, in this repository and its worktrees. No other hook is overwritten.\n\n" +
			"Exit codes: 0 it is installed, 1 you must add some lines to your own hook.",
		Example: "  agentsmode hook install",
		Args:    cobra.NoArgs,
		RunE:    handle(a, a.loadUntidied, a.installGuard),
	}
}

func (a *app) installGuard(c call, cfg *agentsmode.Config) (reply, error) {
	program, err := os.Executable()
	if err != nil {
		return reply{}, err
	}
	guard, err := review.InstallGuard(c.Context(), cfg, nil, program)
	if errors.Is(err, diag.CodeExists) {
		return reply{warnings: diag.From(err), json: guard, no: true, text: func() {
			a.stdout.document("# Put these lines first in your pre-push script, below any #! line.\n" + linesToAdd)
		}}, nil
	}
	return reply{json: guard, text: func() {
		a.stdout.line("The push guard is installed, as %s.", short(guard.Path))
		if !guard.Needed {
			a.stdout.wrapped("", "No path is required here yet. To have every push reviewed, run:")
			a.stdout.whole("  agentsmode set " + requiredPaths + " '**' --scope project")
		}
	}}, err
}

func (a *app) prePushCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "pre-push REMOTE [URL]",
		Short: "Judge a push, as git's pre-push hook",
		Long: "Read the refs of a push from standard input, as git gives them. Deny it if it adds\n" +
			"something that needs a review and lacks one.\n\n" +
			"Exit codes: 0 it may go, 1 it may not, 2 that cannot be told.",
		Example: `  agentsmode hook pre-push "$@"`,
		Args:    cobra.RangeArgs(1, 2),
		RunE:    interruptible(handle(a, a.options, a.prePush)),
	}
}

func (a *app) prePush(c call, opts agentsmode.Options) (reply, error) {
	denials, err := hook.PrePush(c.Context(), opts, c.args[0], c.args[len(c.args)-1], a.stdin)
	if errors.Is(err, diag.CodeUnsafe) {
		return reply{warnings: diag.From(err), json: []review.Denial{}, no: true, text: func() {}}, nil
	}
	if err != nil {
		return reply{}, append(diag.From(err), diag.Errorf(diag.CodeDenied, "nobody can tell whether this push needs a review").
			WithRemedy("mend the above. If this push is the mend, a person can send it with `git push --no-verify`"))
	}
	return reply{json: append([]review.Denial{}, denials...), no: len(denials) > 0, text: func() {
		for _, d := range denials {
			a.stderr.document(d.String() + "\n")
		}
	}}, nil
}
