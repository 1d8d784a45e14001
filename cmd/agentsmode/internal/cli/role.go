package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
	"github.com/agentsmode/agents-mode/resolve/role"
)

func (a *app) roleCommand() *cobra.Command {
	return parent("role", "List, check and install the agent roles", a.roleListCommand(), a.roleShowCommand(), a.roleLintCommand(), a.roleInstallCommand())
}

// allRoles returns the project's definitions, and then the built-in roles that none replaces.
func allRoles(cfg *agentsmode.Config) agentfile.Definitions {
	all := agentfile.ReadDefinitions(cfg)
	for _, r := range role.Builtin() {
		if !slices.ContainsFunc(all, func(d agentfile.Definition) bool { return d.Is(r.Name) }) {
			all = append(all, agentfile.Definition{Role: r, Diagnostics: diag.List{}})
		}
	}
	return all
}

func roleMode(r role.Role) string {
	if r.ReadOnly {
		return "read-only"
	}
	return "active"
}

func roleSource(d agentfile.Definition) string { return cmp.Or(short(d.Path), "built in") }

func (a *app) roleListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the project's roles and the built-in ones",
		Example: "  agentsmode role list",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			cfg, err := a.peek()
			if err != nil {
				return err
			}
			all := allRoles(cfg)
			warnings := all.Warnings()
			a.reportBriefly(warnings)
			all = slices.DeleteFunc(all, func(d agentfile.Definition) bool { return d.Err != nil })
			rows := [][]string{{"ROLE", "FAMILY", "LANE", "MODE", "FROM"}}
			for i, d := range all {
				all[i].Body = ""
				rows = append(rows, []string{d.Name, string(d.Family), cmp.Or(string(d.Lane), "-"), roleMode(d.Role), roleSource(d)})
			}
			emit(a, struct {
				Roles agentfile.Definitions `json:"roles"`
				diagnostics
			}{all, diagnostics{warnings}}, func() { a.stdout.table(rows) })
			return nil
		},
	}
}

func (a *app) roleShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "show NAME",
		Short:             "Show one role: its lane, its tools and its definition",
		Example:           "  agentsmode role show researcher",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeRoles,
		RunE: func(_ *cobra.Command, args []string) error {
			cfg, err := a.peek()
			if err != nil {
				return err
			}
			all := allRoles(cfg)
			a.reportBriefly(all.Warnings(args[0]))
			r, err := role.Find(args[0], all.Roles()...)
			if err != nil {
				return err
			}
			d := all[slices.IndexFunc(all, func(d agentfile.Definition) bool { return d.Name == r.Name })]
			emit(a, d, func() { a.printRole(d) })
			return nil
		},
	}
}

func (a *app) printRole(d agentfile.Definition) {
	tools := "all"
	if d.Tools != nil {
		tools = cmp.Or(phrase.List(d.Tools), "none")
	}
	family := string(d.Family)
	if d.FamilyReason != "" {
		family += ", since " + d.FamilyReason
	}
	rows := [][]string{
		{"name", d.Name}, {"description", strings.Join(strings.Fields(d.Description), " ")}, {"from", roleSource(d)},
		{"family", family}, {"lane", string(d.Lane)}, {"mode", roleMode(d.Role)},
		{"tools", tools}, {"disallowedTools", phrase.List(d.DisallowedTools)},
		{"model", d.Model}, {"effort", string(d.Effort)}, {"kind", d.Kind},
	}
	for _, key := range slices.Sorted(maps.Keys(d.Other)) {
		rows = append(rows, []string{key, string(d.Other[key])})
	}
	a.stdout.table(slices.DeleteFunc(rows, func(row []string) bool { return row[1] == "" }))
	if d.Body != "" {
		for line := range strings.SplitSeq("\n"+d.Body, "\n") {
			a.stdout.line("%s", line)
		}
	}
}

func (a *app) roleLintCommand() *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:   "lint [PATH...]",
		Short: "Check the role definitions",
		Long: "Check the definitions in .claude/agents, or in the named files and folders.\n" +
			"Errors exit 1, and so do warnings under --strict.",
		Example: "  agentsmode role lint\n  agentsmode role lint --strict drafts/scout.md",
		RunE: func(_ *cobra.Command, paths []string) error {
			cfg, err := a.peek()
			if err != nil {
				return err
			}
			for _, path := range paths {
				if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
					return agentfile.ReadDefinitions(cfg, path).Lint()
				}
			}
			found := agentfile.ReadDefinitions(cfg, paths...)
			return a.printFindings(phrase.Count(len(found), "definition"), found.Lint(), strict)
		},
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "exit 1 on warnings too")
	return cmd
}

func (a *app) roleInstallCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "install",
		Short: "Write the four coordinator roles into .claude/agents",
		Long: "Write researcher, tech-lead, worker and project-manager into .claude/agents.\n" +
			"A file that you wrote or changed is kept: delete it to get ours.",
		Example: "  agentsmode role install",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, err := a.peek()
			if err != nil {
				return err
			}
			files, err := agentfile.InstallRoles(cmd.Context(), cfg)
			if err != nil {
				return err
			}
			var rows [][]string
			for _, file := range files {
				row := []string{string(file.Outcome), short(file.Path)}
				if file.Outcome == agentfile.InstallKept {
					row = append(row, "(yours; delete it to get ours)")
				}
				rows = append(rows, row)
			}
			emit(a, struct {
				Files []agentfile.Installed `json:"files"`
			}{files}, func() { a.stdout.table(rows) })
			return nil
		},
	}
}
