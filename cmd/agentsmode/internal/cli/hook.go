package cli

import (
	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/cmd/agentsmode/internal/hook"
	"github.com/agentsmode/agents-mode/internal/fault"
)

func (a *app) hookCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Hold back a push that lacks its review: see `hook install`",
		Long: "`hook install` puts the push guard into git.\n\n" +
			"With no subcommand, this is the hook for Claude Code and Codex. It reads their JSON\n" +
			"on standard input, gives the brief when a session starts, and denies a push, a\n" +
			"pull request or a subagent that would break a requirement.\n\n" +
			"Exit codes: 0, also with a denial; 1 if the command line is wrong. Never 2,\n" +
			"which would block the host.",
		Example: "  agentsmode hook install\n  agentsmode hook --host claude < event.json",
		Args:    func(cmd *cobra.Command, args []string) error { return a.refuseHook(cmd, cobra.NoArgs(cmd, args)) },
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := a.options()
			if err == nil && a.host != "" {
				_, err = agentsmode.ParseHost(a.host)
			}
			if err != nil {
				a.report(diag.From(err))
				return exitNo
			}
			// A panic and a failed write to a.stdout are the other two ways to the exit code 2.
			err = fault.Catch("the hook", func() error { return hook.Answer(cmd.Context(), opts, a.stdin, a.stdout.file) })
			a.report(diag.From(err))
			return nil
		},
	}
	cmd.SetFlagErrorFunc(a.refuseHook)
	cmd.AddCommand(a.installGuardCommand(), a.prePushCommand())
	return cmd
}

// refuseHook reports a bad command line with the exit code 1. On 2, a host would block every command.
func (a *app) refuseHook(cmd *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	a.report(diag.List{refusal(cmd, err)})
	return exitNo
}
