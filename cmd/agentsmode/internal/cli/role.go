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

type roleList struct {
	Roles       agentfile.Definitions `json:"roles"`
	Diagnostics diag.List             `json:"diagnostics"`
}

func (a *app) roleListCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the project's roles and the built-in ones",
		Example: "  agentsmode role list",
		Args:    cobra.NoArgs,
		RunE: handle(a, a.peek, func(_ call, cfg *agentsmode.Config) (reply, error) {
			all := allRoles(cfg)
			warnings := all.Warnings()
			a.reportBriefly(warnings)
			all = slices.DeleteFunc(all, func(d agentfile.Definition) bool { return d.Err != nil })
			rows := [][]string{{"ROLE", "FAMILY", "LANE", "MODE", "FROM"}}
			for i, d := range all {
				all[i].Body = ""
				rows = append(rows, []string{d.Name, string(d.Family), cmp.Or(string(d.Lane), "-"), roleMode(d.Role), roleSource(d)})
			}
			return reply{json: roleList{all, warnings}, text: func() { a.stdout.table(rows) }}, nil
		}),
	}
}

func (a *app) roleShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "show NAME",
		Short:             "Show one role: its lane, its tools and its definition",
		Example:           "  agentsmode role show researcher",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeRoles,
		RunE: handle(a, a.peek, func(c call, cfg *agentsmode.Config) (reply, error) {
			all := allRoles(cfg)
			a.reportBriefly(all.Warnings(c.args[0]))
			r, err := role.Find(c.args[0], all.Roles()...)
			if err != nil {
				return reply{}, err
			}
			d := all[slices.IndexFunc(all, func(d agentfile.Definition) bool { return d.Name == r.Name })]
			return reply{json: d, text: func() { a.printRole(d) }}, nil
		}),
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
	a.stdout.facts(rows)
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
		RunE: handle(a, a.peek, func(c call, cfg *agentsmode.Config) (reply, error) {
			for _, path := range c.args {
				if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
					return reply{}, agentfile.ReadDefinitions(cfg, path).Lint()
				}
			}
			found := agentfile.ReadDefinitions(cfg, c.args...)
			return a.checkReply(phrase.Count(len(found), "definition"), found.Lint(), strict), nil
		}),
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
		RunE: handle(a, a.peek, func(c call, cfg *agentsmode.Config) (reply, error) {
			files, err := agentfile.InstallRoles(c.Context(), cfg)
			var rows [][]string
			for _, file := range files {
				row := []string{string(file.Outcome), short(file.Path)}
				if file.Outcome == agentfile.InstallKept {
					row = append(row, "(yours; delete it to get ours)")
				}
				rows = append(rows, row)
			}
			return reply{json: map[string][]agentfile.Installed{"files": files}, text: func() { a.stdout.table(rows) }}, err
		}),
	}
}
