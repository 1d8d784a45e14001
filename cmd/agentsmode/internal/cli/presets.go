package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/preset"
)

type presetResult struct {
	Name    preset.Preset       `json:"name"`
	Purpose string              `json:"purpose"`
	Values  agentsmode.Settings `json:"values"`
}

func (a *app) presetsCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "presets [NAME]",
		Short:     "Compare the presets, or expand one",
		Example:   "  agentsmode presets\n  agentsmode presets power-mode",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: phrase.Strings(preset.All()),
		RunE: handle(a, a.locate, func(c call, at agentsmode.Location) (reply, error) {
			if len(c.args) == 0 {
				return a.comparePresets(at.Host)
			}
			p, err := preset.Parse(c.args[0])
			if err != nil {
				return reply{}, err
			}
			leaves, err := leavesOf(at.Host, p.Settings(at.Host))
			return reply{json: presetResult{p, p.Purpose(), p.Settings(at.Host)}, text: func() {
				a.stdout.line("# %s: %s", p, p.Purpose())
				a.printAsFile(leaves)
			}}, err
		}),
	}
}

// printAsFile nests a preset's counts, so that its expansion can be saved as a file.
func (a *app) printAsFile(leaves []agentsmode.Leaf) {
	open := ""
	for _, leaf := range leaves {
		top, lane, nested := strings.Cut(leaf.Key, ".")
		if !nested {
			a.stdout.line("%s: %s", top, leaf.Value)
			continue
		}
		if top != open {
			a.stdout.line("%s:", top)
		}
		open = top
		a.stdout.line("  %s: %s", lane, leaf.Value)
	}
}

// leavesOf returns the leaves that settings set, in canonical order.
func leavesOf(host agentsmode.Host, settings agentsmode.Settings) ([]agentsmode.Leaf, error) {
	cfg, err := agentsmode.New(host, agentsmode.Layer{Settings: settings})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(cfg.Leaves(""), func(l agentsmode.Leaf) bool { return l.Rank == agentsmode.RankDefaults }), nil
}

func (a *app) comparePresets(host agentsmode.Host) (reply, error) {
	var (
		results  []presetResult
		purposes [][]string
		rows     = [][]string{{"KEY"}}
	)
	for _, p := range preset.All() {
		results = append(results, presetResult{p, p.Purpose(), p.Settings(host)})
		purposes = append(purposes, []string{string(p), p.Purpose()})
		leaves, err := leavesOf(host, p.Settings(host))
		if err != nil {
			return reply{}, err
		}
		rows[0] = append(rows[0], string(p))
		for i, leaf := range foldCounts(leaves) {
			if len(rows) == i+1 {
				rows = append(rows, []string{leaf.Key})
			}
			rows[i+1] = append(rows[i+1], leaf.Value)
		}
	}
	return reply{json: map[string][]presetResult{"presets": results}, text: func() {
		a.stdout.table(purposes)
		a.stdout.line("")
		a.stdout.table(rows)
	}}, nil
}

// foldCounts keeps one count for each family of lanes, since a preset treats a family alike.
func foldCounts(leaves []agentsmode.Leaf) []agentsmode.Leaf {
	var folded []agentsmode.Leaf
	for _, leaf := range leaves {
		if _, lane, ok := strings.Cut(leaf.Key, "."); ok {
			leaf.Key = "opinions on " + agentsmode.Lane(lane).Family() + " lanes"
		}
		folded = append(folded, leaf)
	}
	return slices.CompactFunc(folded, func(a, b agentsmode.Leaf) bool { return a.Key == b.Key })
}
