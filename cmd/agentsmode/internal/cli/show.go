package cli

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// noSuchEntry returns a note for a key that no layer sets, if its map has other entries. It may be
// mistyped, but users name their own lanes and profiles, so it is no error.
func noSuchEntry(cfg *agentsmode.Config, key string) diag.List {
	top, _, _ := strings.Cut(key, ".")
	if len(cfg.Leaves(top)) == 0 {
		return nil
	}
	return diag.List{diag.Notef(diag.CodeUnknownKey, "no layer sets %q", key).WithRemedy("`agentsmode show " + top + "` lists the entries")}
}

func (a *app) showCommand() *cobra.Command {
	var origin bool
	cmd := &cobra.Command{
		Use:               "show [KEY]",
		Short:             "Print the effective values, and where they come from",
		Example:           "  agentsmode show\n  agentsmode show externalOpinionCounts --origin",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeKeys,
		RunE: handle(a, a.load, func(c call, cfg *agentsmode.Config) (reply, error) {
			key := strings.Join(c.args, "")
			d, err := cfg.Describe(key)
			if err != nil {
				return reply{}, err
			}
			var note diag.List
			if len(d.Leaves) == 0 {
				note = noSuchEntry(cfg, key)
			}
			asJSON := d
			asJSON.Leaves = nil // it has them as values and sources
			asJSON.Diagnostics = append(d.Diagnostics, note...)
			return reply{warnings: note, json: asJSON, text: func() { a.printValues(d, origin) }}, nil
		}),
	}
	cmd.Flags().BoolVar(&origin, "origin", false, "add each value's file and line, what it shadows, and every file looked for")
	return cmd
}

func (a *app) printValues(d agentsmode.Description, origin bool) {
	a.stdout.line("# %s", hostLine(d.Location, false))
	if d.NoFile {
		a.stdout.line("# no file was found, so the defaults apply; `agentsmode init` writes one")
	}
	if len(d.Leaves) == 0 {
		a.stdout.line("# no layer sets this key for this host")
	}
	for _, leaf := range d.Leaves {
		if !origin {
			a.stdout.line("%s: %s", leaf.Key, leaf.Value)
			continue
		}
		a.stdout.line("%s: %s  # %s", leaf.Key, leaf.Value, ranked(leaf.Source))
		for _, shadow := range d.Sources[leaf.Key].Shadows {
			if isStrictest(leaf.Key) {
				a.stdout.line("  # also %s from %s", shadow.Value, ranked(shadow.Source))
			} else if shadow.Rank != agentsmode.RankDefaults || shadow.Value != leaf.Value {
				a.stdout.line("  # shadows %s from %s", shadow.Value, ranked(shadow.Source))
			}
		}
	}
	if origin {
		a.stdout.line("")
		a.stdout.line("# the files looked for, the highest first:")
		var rows [][]string
		for _, f := range d.Files {
			state := "absent"
			if f.Found {
				state = "read"
			}
			rows = append(rows, []string{"#", string(f.Rank), state, short(f.Path)})
		}
		a.stdout.table(rows)
	}
}

func isStrictest(key string) bool {
	top, _, _ := strings.Cut(key, ".")
	return slices.ContainsFunc(agentsmode.Keys(), func(k agentsmode.Key) bool { return k.Name == top && k.Strictest })
}

func (a *app) getCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "get KEY",
		Short:             "Print one bare value",
		Long:              "Print one bare value. A key that no layer sets prints nothing, and exits 1.",
		Example:           "  agentsmode get delegationMode\n  agentsmode get externalOpinionCounts.review.security",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeKeys,
		RunE:              handle(a, a.load, a.get),
	}
}

type value struct {
	Key    string            `json:"key"`
	Value  json.RawMessage   `json:"value"`
	Source agentsmode.Source `json:"source,omitzero"`
}

func (a *app) get(c call, cfg *agentsmode.Config) (reply, error) {
	key := c.args[0]
	d, err := cfg.Describe(key)
	leaf, isSet := cfg.Lookup(key)
	switch {
	case err != nil:
		return reply{}, err
	case isSet:
		return reply{json: value{leaf.Key, d.Value(leaf.Key), leaf.Source}, text: func() { a.stdout.whole(leaf.Value) }}, nil
	case len(d.Leaves) > 0:
		return reply{}, diag.Errorf(diag.CodeWrongShape, "%q is a map, not one value", key).
			WithRemedy("get one entry, such as " + d.Leaves[0].Key + ", or use `agentsmode show`")
	default:
		return reply{warnings: noSuchEntry(cfg, key), json: value{Key: key}, text: func() {}, no: true}, nil
	}
}
