package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/normalize"
)

func (a *app) addScope(cmd *cobra.Command, scope *normalize.Scope) {
	cmd.Flags().StringVar((*string)(scope), "scope", string(normalize.ScopeLocal),
		"the `file` to change: project is the team file; your own are local (this host and project), "+
			"global (this host, every project) and shared (every host and project)")
	a.flags(cmd).complete("scope", fixed(normalize.ScopeLocal, normalize.ScopeProject, normalize.ScopeGlobal, normalize.ScopeShared))
}

// editing makes cmd run an edit of the file that --scope names, and print its report.
func (a *app) editing(cmd *cobra.Command, edit func(call, normalize.EditOptions) (normalize.Report, error)) *cobra.Command {
	var scope normalize.Scope
	a.addScope(cmd, &scope)
	cmd.RunE = handle(a, a.options, func(c call, opts agentsmode.Options) (reply, error) {
		report, err := edit(c, normalize.EditOptions{Options: opts, Scope: scope})
		return reply{json: report, text: func() {
			for _, change := range report.Changes {
				if change.Code == diag.CodeEdited {
					a.stdout.line("%s", change.Message)
				}
			}
			a.printReport(report)
		}}, err
	})
	return cmd
}

// printReport prints what became of a file that the user asked to have written.
func (a *app) printReport(r normalize.Report) {
	a.reportBriefly(r.Changes.Filter(diag.SeverityWarning))
	switch {
	case !r.Written:
		a.stdout.line("%s needs no change", short(r.Path))
	case r.Before == nil:
		a.printWritten(a.stdout, "created", r)
	default:
		a.printWritten(a.stdout, "wrote", r)
	}
	a.report(r.Diagnostics)
}

// printWritten says in a line or two that a file was written, and what changed unasked.
func (a *app) printWritten(to *stream, verb string, r normalize.Report) {
	counts := map[diag.Code]int{}
	for _, change := range r.Changes {
		counts[change.Code]++
	}
	var summary []string
	if counts[diag.CodeLegacyFile] > 0 {
		summary = append(summary, "carried forward from the legacy file")
	}
	if n := counts[diag.CodeMigrated] + counts[diag.CodeShippedOrder]; n > 0 {
		summary = append(summary, phrase.Count(n, "old form")+" migrated")
	}
	if n := counts[diag.CodeFilled]; n > 0 {
		summary = append(summary, phrase.Count(n, "default")+" filled in")
	}
	line := verb + " " + short(r.Path)
	if len(summary) > 0 {
		line += " (" + phrase.List(summary) + ")"
	}
	to.line("%s", line)
	if r.Backup != "" {
		to.line("  the old file is saved as %s", r.Backup)
	}
}

func (a *app) setCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "set KEY VALUE",
		Short: "Set one value in one file",
		Example: "  agentsmode set externalRequirements.review.security.paths 'auth/**' --scope project\n" +
			"  agentsmode set delegationMode auto\n" +
			"  agentsmode set myTool.limits.maxRounds 5",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completeKeys,
	}
	return a.editing(cmd, func(c call, opts normalize.EditOptions) (normalize.Report, error) {
		return normalize.Set(c.Context(), c.args[0], c.args[1], opts)
	})
}

func (a *app) unsetCommand() *cobra.Command {
	var defaults bool
	cmd := &cobra.Command{
		Use:     "unset KEY",
		Short:   "Remove a value from one file, so that a lower layer decides",
		Example: "  agentsmode unset delegationMode\n  agentsmode unset --defaults",
		Args: func(cmd *cobra.Command, args []string) error {
			if defaults && len(args) > 0 {
				return errors.New("--defaults takes no key")
			}
			if defaults {
				return nil
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
		ValidArgsFunction: a.completeKeys,
	}
	cmd.Flags().BoolVar(&defaults, "defaults", false, "in place of one key, remove every value that is the built-in default")
	return a.editing(cmd, func(c call, opts normalize.EditOptions) (normalize.Report, error) {
		if defaults {
			return normalize.UnsetDefaults(c.Context(), opts)
		}
		return normalize.Unset(c.Context(), c.args[0], opts)
	})
}

func (a *app) profileCommand() *cobra.Command {
	fork := &cobra.Command{
		Use:     "fork FROM NAME",
		Short:   "Copy a profile's lanes under a new name, to change them there",
		Example: "  agentsmode profile fork balanced mine\n  agentsmode set externalPriorityProfile mine",
		Args:    cobra.ExactArgs(2),
	}
	a.editing(fork, func(c call, opts normalize.EditOptions) (normalize.Report, error) {
		return normalize.Fork(c.Context(), agentsmode.Profile(c.args[0]), agentsmode.Profile(c.args[1]), opts)
	})
	return parent("profile", "Make a profile of your own", fork)
}
