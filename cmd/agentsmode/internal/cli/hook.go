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
		Short: "Guard pushes, in git and in Claude Code or Codex",
		Long: "Read a hook's JSON on standard input. Give the brief when a session starts, and\n" +
			"deny a push, a pull request or a subagent that would break a requirement.\n\n" +
			"Exit codes: 0, also with a denial; 1 if the command line is wrong. Never 2,\n" +
			"which would block the host.",
		Example: "  agentsmode hook --host claude < event.json",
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
