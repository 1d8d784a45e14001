package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve/complexity"
)

// adapterVariable names the adapter of every task while routing is off.
const adapterVariable = "AGENT_ADAPTER"

func (a *app) classifyCommand() *cobra.Command {
	var tier string
	cmd := &cobra.Command{
		Use:   "classify [TEXT|-]",
		Short: "Say how hard a task is, why, and which adapter would serve it",
		Long: "Classify calls a task COMPLEX, MID or ROUTINE. With - or no text, it reads standard input.\n\n" +
			"The routing key gives each tier its adapter. Without that key, every task gets\n" +
			"the one that " + adapterVariable + " names, or else cursor.",
		Example: "  agentsmode classify 'checkout hangs, but only in prod'\n  agentsmode classify - < task.md\n  agentsmode classify --tier routine",
		RunE: handle(a, a.loadUntidied, func(c call, cfg *agentsmode.Config) (reply, error) {
			router, err := tierRouter(cfg)
			if err != nil {
				return reply{}, err
			}
			task, err := a.taskToClassify(c.args, tier)
			if err != nil {
				return reply{}, err
			}
			choice, err := router.Route(task, agentsmode.Tier(tier))
			if choice.Origin.Rank == agentsmode.RankOverride && cfg.Settings().Routing == nil {
				choice.Origin = agentsmode.Source{Rank: agentsmode.RankEnv, Path: adapterVariable}
			}
			return reply{json: choice, text: func() { a.printChoice(choice) }}, err
		}),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.Flags().StringVar(&tier, "tier", "", "take the task to be of this `tier`: complex, mid or routine")
	a.flags(cmd).complete("tier", fixed(agentsmode.TierComplex, agentsmode.TierMid, agentsmode.TierRoutine))
	return cmd
}

// tierRouter builds the router for this process's environment.
func tierRouter(cfg *agentsmode.Config) (*complexity.Router, error) {
	// The config is checked alone first, so that whatever fails after it is the variable's fault.
	if _, err := complexity.NewRouter(cfg, complexity.Options{}); err != nil {
		return nil, err
	}
	router, err := complexity.NewRouter(cfg, complexity.Options{Adapter: agentsmode.Provider(os.Getenv(adapterVariable))})
	if err != nil {
		return nil, diag.From(err)[0].At(adapterVariable, 0)
	}
	return router, nil
}

func (a *app) taskToClassify(args []string, tier string) (string, error) {
	task := strings.Join(args, " ")
	switch {
	case strings.TrimSpace(tier) != "":
		return task, nil
	case task == "-", len(args) == 0 && !isTerminal(a.stdin):
		return a.readPrompt("-")
	case strings.TrimSpace(task) == "":
		return "", usage("there is no task to classify", "give its text, or - for standard input, or a --tier")
	}
	return task, nil
}

func (a *app) printChoice(c complexity.Choice) {
	a.stdout.facts([][]string{
		{"tier", string(c.Tier)}, {"reasons", phrase.List(c.Reasons)}, {"adapter", string(c.Adapter) + " (" + place(c.Origin) + ")"},
		{"model", c.Model}, {"effort", string(c.Effort)},
	})
}
