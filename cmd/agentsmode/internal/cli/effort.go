package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/effort"
	"github.com/agentsmode/agents-mode/resolve/role"
)

var effortValues = []agentsmode.Effort{
	agentsmode.EffortAuto, agentsmode.EffortLow, agentsmode.EffortMedium, agentsmode.EffortHigh, agentsmode.EffortXHigh, agentsmode.EffortMax,
}

func (a *app) effortCommand() *cobra.Command {
	var (
		query     effort.Query
		supported []string
	)
	cmd := &cobra.Command{
		Use:   "effort [AGENT]",
		Short: "Say how hard an agent reasons, and who said so",
		Long: "Print the first effort found in the agent's override, the default, --spawn and the\n" +
			"agent's charter or definition, fitted to what the model supports.",
		Example:           "  agentsmode effort tester\n  agentsmode effort tester --spawn max --model gpt-5.2",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeAgents,
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := a.peek()
			if err != nil {
				return err
			}
			query.Agent = strings.Join(args, "")
			facts, warnings := dispatch.Gather(cfg, dispatch.GatherOptions{AssumeAvailable: true}, resolve.Request{Agent: query.Agent})
			if query.Team = facts.Team; query.Agent == "" { // the team's default model still applies
				query.Team, _ = agentfile.ReadTeam(cfg.Location().Project, "")
			}
			if defined, err := role.Find(query.Agent, facts.Roles...); err == nil {
				query.Definition = effort.Agent{Effort: defined.Effort, Model: defined.Model, Origin: defined.EffortOrigin}
			}
			if cmd.Flags().Changed("supported") {
				efforts, err := parseSupported(supported)
				if err != nil {
					return err
				}
				query.Models = effort.Table{effort.Resolve(cfg, query).Model: efforts}
			}
			result := effort.Resolve(cfg, query)
			result.Warnings = append(append(cfg.Warnings(), warnings...), result.Warnings...)
			a.reportBriefly(result.Warnings)
			emit(a, result, func() { a.printEffort(result) })
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&query.Spawn), "spawn", "", "the `effort` asked for at spawn time: "+phrase.List(effortValues))
	flags.StringVar(&query.Model, "model", "", "the `model` to fit the effort to (default: the agent's own)")
	flags.StringSliceVar(&supported, "supported", nil, "the `efforts` that the model supports, or none (default: from the built-in table)")
	a.flags(cmd).complete("spawn", fixed(effortValues...))
	cmd.AddCommand(a.effortSetCommand(), a.effortClearCommand())
	return cmd
}

func parseSupported(words []string) ([]agentsmode.Effort, error) {
	var efforts []agentsmode.Effort
	for _, word := range words {
		if slices.Contains([]string{"", "none", "minimal"}, strings.ToLower(strings.TrimSpace(word))) {
			continue
		}
		e, err := effort.Parse(word)
		if err != nil || e == agentsmode.EffortAuto {
			return nil, usage("--supported "+word+" is not an effort", "list any of "+phrase.List(effortValues[1:])+", or none")
		}
		efforts = append(efforts, e)
	}
	return efforts, nil
}

func (a *app) printEffort(r effort.Result) {
	a.stdout.line("%s", cmp.Or(r.Effort, "none"))
	switch r.Source {
	case effort.SourceNone:
		a.stdout.line("  nothing sets an effort, so the provider decides")
	case effort.SourceSpawn:
		a.stdout.line("  spawn: %s, from --spawn", r.Requested)
	default:
		a.stdout.line("  %s: %s, from %s", r.Source, r.Requested, place(r.Origin))
	}
	switch model := cmp.Or(r.Model, "the model"); {
	case r.Effort == "" && r.ModelDefault != "":
		a.stdout.line("  left alone, %s runs at %s", model, r.ModelDefault)
	case r.Effort == r.Requested:
	case r.Effort == "":
		a.stdout.line("  %s supports no effort, so none is sent", model)
	default:
		a.stdout.line("  %s does not support %s, so it gets %s", model, r.Requested, r.Effort)
	}
}

func (a *app) effortSetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:       "set EFFORT",
		Short:     "Store the default effort, or one agent's, in .squad/config.json",
		Example:   "  agentsmode effort set medium\n  agentsmode effort set high --agent tester",
		Args:      cobra.ExactArgs(1),
		ValidArgs: phrase.Strings(effortValues),
	}
	return a.editingEffort(cmd, func(at agentsmode.Location, agent string, args []string) (agentfile.EffortEdit, error) {
		return agentfile.SetEffort(cmd.Context(), at, agent, agentsmode.Effort(args[0]))
	})
}

func (a *app) effortClearCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "clear",
		Short:   "Remove the default effort, or one agent's, from .squad/config.json",
		Example: "  agentsmode effort clear --agent tester",
		Args:    cobra.NoArgs,
	}
	return a.editingEffort(cmd, func(at agentsmode.Location, agent string, _ []string) (agentfile.EffortEdit, error) {
		return agentfile.ClearEffort(cmd.Context(), at, agent)
	})
}

// editingEffort makes cmd run an edit of Squad's file, and print what it did.
func (a *app) editingEffort(cmd *cobra.Command, run func(at agentsmode.Location, agent string, args []string) (agentfile.EffortEdit, error)) *cobra.Command {
	agent := cmd.Flags().String("agent", "", "the `name` of the agent (default: the effort of all agents)")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		// An unset shell variable must not turn one agent's edit into everyone's.
		if cmd.Flags().Changed("agent") && *agent == "" {
			return usage("--agent is empty", "name the agent, or leave the flag out to change the default")
		}
		at, err := a.locate()
		if err != nil {
			return err
		}
		edit, err := run(at, *agent, args)
		if err != nil {
			return err
		}
		emit(a, edit, func() {
			a.stdout.line("%s is %s", edit.Key, cmp.Or(edit.Effort, "not set"))
			if edit.Written {
				a.stdout.line("wrote %s", short(edit.Path))
			} else {
				a.stdout.line("%s needs no change", short(edit.Path))
			}
		})
		a.reportOtherLayer(edit)
		return nil
	}
	return cmd
}

// reportOtherLayer says so if the edited key takes its value from elsewhere.
func (a *app) reportOtherLayer(edit agentfile.EffortEdit) {
	cfg, err := a.peek()
	if err != nil {
		a.report(diag.From(err))
		return
	}
	if leaf, set := cfg.Lookup(edit.Key); set && leaf.Rank != agentsmode.RankSquad {
		a.report(diag.List{diag.Warningf(diag.CodeMasked, "%s is %s, as the %s layer decides", leaf.Key, leaf.Value, leaf.Rank).
			At(leaf.Path, leaf.Line).WithRemedy("unset it there for this change to take effect")})
	}
}

func (a *app) completeAgents(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var list []string
	if len(args) == 0 {
		team, _ := agentfile.ReadTeam(a.completionConfig().Location().Project)
		for _, agent := range team.Agents {
			list = append(list, agent.Name)
		}
	}
	return list, cobra.ShellCompDirectiveNoFileComp
}
