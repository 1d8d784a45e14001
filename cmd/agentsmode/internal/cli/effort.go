package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/effort"
)

var effortValues = []agentsmode.Effort{
	agentsmode.EffortAuto, agentsmode.EffortLow, agentsmode.EffortMedium, agentsmode.EffortHigh, agentsmode.EffortXHigh, agentsmode.EffortMax,
}

func (a *app) effortCommand() *cobra.Command {
	var (
		spawn, model string
		supported    []string
	)
	cmd := &cobra.Command{
		Use:   "effort [AGENT]",
		Short: "Say how hard an agent reasons, and who said so",
		Long: "Print the first effort found in the agent's override, the default, --spawn and the\n" +
			"agent's charter or definition, fitted to what the model supports.",
		Example:           "  agentsmode effort tester\n  agentsmode effort tester --spawn max --model gpt-5.2",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeAgents,
		RunE: handle(a, a.peek, func(c call, cfg *agentsmode.Config) (reply, error) {
			query, warnings := dispatch.GatherEffort(cfg, strings.Join(c.args, ""))
			query.Spawn, query.Model = agentsmode.Effort(spawn), model
			if c.Flags().Changed("supported") {
				efforts, err := parseSupported(supported)
				if err != nil {
					return reply{}, err
				}
				query.Models = effort.Table{effort.Resolve(cfg, query).Model: efforts}
			}
			result := effort.Resolve(cfg, query)
			result.Warnings = append(append(cfg.Warnings(), warnings...), result.Warnings...)
			a.reportBriefly(result.Warnings)
			return reply{json: result, text: func() { a.printEffort(result) }}, nil
		}),
	}
	flags := a.flags(cmd)
	flags.StringVar(&spawn, "spawn", "", "the `effort` asked for at spawn time: "+phrase.List(effortValues))
	flags.StringVar(&model, "model", "", "the `model` to fit the effort to (default: the agent's own)")
	flags.StringSliceVar(&supported, "supported", nil, "the `efforts` that the model supports, or none (default: from the built-in table)")
	flags.complete("spawn", fixed(effortValues...))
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
	model := cmp.Or(r.Model, "the model")
	switch {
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
	return a.editingEffort(cmd, func(c call, at agentsmode.Location, agent string) (agentfile.EffortEdit, error) {
		return agentfile.SetEffort(c.Context(), at, agent, agentsmode.Effort(c.args[0]))
	})
}

func (a *app) effortClearCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "clear",
		Short:   "Remove the default effort, or one agent's, from .squad/config.json",
		Example: "  agentsmode effort clear --agent tester",
		Args:    cobra.NoArgs,
	}
	return a.editingEffort(cmd, func(c call, at agentsmode.Location, agent string) (agentfile.EffortEdit, error) {
		return agentfile.ClearEffort(c.Context(), at, agent)
	})
}

// editingEffort makes cmd run an edit of Squad's file, and print what it did.
func (a *app) editingEffort(cmd *cobra.Command, run func(c call, at agentsmode.Location, agent string) (agentfile.EffortEdit, error)) *cobra.Command {
	flags := a.flags(cmd)
	agent := flags.String("agent", "", "the `name` of the agent (default: the effort of all agents)")
	// An unset shell variable must not turn one agent's edit into everyone's.
	flags.refuse("agent", func() bool { return *agent == "" }, "is empty", "name the agent, or leave the flag out to change the default")
	var edit agentfile.EffortEdit
	cmd.RunE = handle(a, a.locate, func(c call, at agentsmode.Location) (_ reply, err error) {
		edit, err = run(c, at, *agent)
		return reply{json: edit, text: func() {
			a.stdout.line("%s is %s", edit.Key, cmp.Or(edit.Effort, "not set"))
			if edit.Written {
				a.stdout.line("wrote %s", short(edit.Path))
			} else {
				a.stdout.line("%s needs no change", short(edit.Path))
			}
		}}, err
	})
	cmd.PostRun = func(*cobra.Command, []string) { a.reportOtherLayer(edit) }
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
