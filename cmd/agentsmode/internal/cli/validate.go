package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve/doctor"
)

func (a *app) validateCommand() *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:   "validate [FILE...]",
		Short: "Check the policy files, and find work that no agent can take",
		Long: "Check the host's layers, or each named file over the layers below it. It never writes.\n" +
			"Errors exit 1, and so do warnings under --strict.",
		Example: "  agentsmode validate\n  agentsmode validate --strict .agents-mode.yaml",
		RunE: handle(a, a.options, func(c call, opts agentsmode.Options) (reply, error) {
			at, err := agentsmode.Locate(opts)
			if err != nil {
				return reply{}, err
			}
			if len(c.args) == 0 {
				subject := hostLine(at, false)
				cfg, err := agentsmode.Load(opts)
				if err == nil && cfg.NoFile() {
					subject += ", no file"
				}
				return a.checkReply(subject, findings(cfg, err), strict), nil
			}
			var found diag.List
			for _, path := range c.args {
				cfg, err := agentsmode.LoadFile(path, opts)
				if errors.Is(err, diag.CodeNotFound) {
					return reply{}, err
				}
				found = addNew(found, findings(cfg, err)) // files that share a lower layer would repeat its findings
			}
			return a.checkReply(phrase.Count(len(c.args), "file"), found, strict), nil
		}),
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 on warnings too")
	return cmd
}

// findings returns all that there is to say about the result of a load.
func findings(cfg *agentsmode.Config, err error) diag.List {
	if err != nil {
		return diag.From(err)
	}
	return append(cfg.Migrations(), doctor.Warnings(cfg)...)
}

type checkResult struct {
	OK          bool      `json:"ok"`
	Diagnostics diag.List `json:"diagnostics"`
}

// checkReply is the reply of a command that checks something.
func (a *app) checkReply(subject string, found diag.List, strict bool) reply {
	ok := found.Err() == nil && (!strict || len(found.Filter(diag.SeverityWarning)) == 0)
	return reply{json: checkResult{ok, found}, no: !ok, text: func() {
		a.report(found)
		a.stdout.line("%s: %s", subject, tally(found))
	}}
}

func tally(found diag.List) string {
	return phrase.Count(len(found.Filter(diag.SeverityError)), "error") + ", " + phrase.Count(len(found.Filter(diag.SeverityWarning)), "warning")
}
