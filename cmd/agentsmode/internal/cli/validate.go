package cli

import (
	"errors"
	"slices"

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
		Short: "Check the files, and what they can never route",
		Long: "Check the host's layers, or each named file over the layers below it. It never writes.\n" +
			"Errors exit 1, and so do warnings under --strict.",
		Example: "  agentsmode validate\n  agentsmode validate --strict .agents-mode.yaml",
		RunE: func(_ *cobra.Command, paths []string) error {
			opts, err := a.options()
			if err != nil {
				return err
			}
			at, err := agentsmode.Locate(opts)
			if err != nil {
				return err
			}
			found, subject := diag.List{}, phrase.Count(len(paths), "file")
			if len(paths) == 0 {
				cfg, err := agentsmode.Load(opts)
				if found, subject = findings(cfg, err), hostLine(at, false); err == nil && cfg.NoFile() {
					subject += ", no file"
				}
			}
			for _, path := range paths {
				cfg, err := agentsmode.LoadFile(path, opts)
				if errors.Is(err, diag.CodeNotFound) {
					return err
				}
				// Files that share a lower layer would repeat its findings.
				found = append(found, slices.DeleteFunc(findings(cfg, err), func(d diag.Diagnostic) bool { return slices.Contains(found, d) })...)
			}
			return a.printFindings(subject, found, strict)
		},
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

// printFindings prints what a checking command found, and returns its answer.
func (a *app) printFindings(subject string, found diag.List, strict bool) error {
	ok := found.Err() == nil && (!strict || len(found.Filter(diag.SeverityWarning)) == 0)
	emit(a, struct {
		OK bool `json:"ok"`
		diagnostics
	}{ok, diagnostics{append(diag.List{}, found...)}}, func() {
		a.report(found)
		a.stdout.line("%s: %s", subject, tally(found))
	})
	return answer(ok)
}

func tally(found diag.List) string {
	return phrase.Count(len(found.Filter(diag.SeverityError)), "error") + ", " + phrase.Count(len(found.Filter(diag.SeverityWarning)), "warning")
}
