package cli

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

type showResult struct {
	agentsmode.Location
	NoFile      bool                         `json:"noFile"`
	Values      json.RawMessage              `json:"values"`
	Sources     map[string]agentsmode.Origin `json:"sources"`
	Unknown     map[string]json.RawMessage   `json:"unknown"`
	Files       []agentsmode.File            `json:"files"`
	Diagnostics diag.List                    `json:"diagnostics"`
}

// describe returns the effective values at or below a key, or all of them for "".
func describe(cfg *agentsmode.Config, key string) (showResult, []agentsmode.Leaf, error) {
	result := showResult{
		Location: cfg.Location(), NoFile: cfg.NoFile(), Sources: map[string]agentsmode.Origin{},
		Unknown: cfg.Unknown(), Files: cfg.Files(), Diagnostics: append(cfg.Warnings(), cfg.Migrations()...),
	}
	var err error
	if _, foreign := result.Unknown[key]; key != "" && !foreign {
		if key, err = agentsmode.ParseKey(key); err != nil {
			return result, nil, err
		}
	}
	if result.Values, err = json.Marshal(cfg.Settings()); err != nil {
		return result, nil, err
	}
	if key != "" {
		result.Values, _ = narrow(result.Values, key)
		maps.DeleteFunc(result.Unknown, func(name string, _ json.RawMessage) bool { return name != key })
	}
	leaves := cfg.Leaves(key)
	for _, name := range slices.Sorted(maps.Keys(result.Unknown)) {
		leaf, _ := cfg.Lookup(name)
		leaves = append(leaves, leaf)
	}
	for _, leaf := range leaves {
		result.Sources[leaf.Key] = cfg.Origin(leaf.Key)
	}
	return result, leaves, nil
}

// noSuchEntry returns a note for a key that no layer sets, if its map has other entries. It may be
// mistyped, but users name their own lanes and profiles, so it is no error.
func noSuchEntry(cfg *agentsmode.Config, key string) diag.List {
	top, _, _ := strings.Cut(key, ".")
	if len(cfg.Leaves(top)) == 0 {
		return nil
	}
	return diag.List{diag.Notef(diag.CodeUnknownKey, "no layer sets %q", key).WithRemedy("`agentsmode show " + top + "` lists the entries")}
}

// narrow returns a JSON object with nothing but a dotted key left in it, and that key's value.
func narrow(object json.RawMessage, key string) (narrowed, value json.RawMessage) {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(object, &members) // anything else has no members
	name, kept := key, members[key]
	if value = kept; value == nil {
		var rest string
		if name, rest, _ = strings.Cut(key, "."); members[name] == nil {
			return json.RawMessage("{}"), nil
		}
		kept, value = narrow(members[name], rest)
	}
	narrowed, _ = json.Marshal(map[string]json.RawMessage{name: kept}) // it was JSON before
	return narrowed, value
}

func (a *app) showCommand() *cobra.Command {
	var origin bool
	cmd := &cobra.Command{
		Use:               "show [KEY]",
		Short:             "Print the effective values, and where they come from",
		Example:           "  agentsmode show\n  agentsmode show externalOpinionCounts --origin",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: a.completeKeys,
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := a.load(cmd.Context())
			if err != nil {
				return err
			}
			result, leaves, err := describe(cfg, strings.Join(args, ""))
			if err != nil {
				return err
			}
			if len(leaves) == 0 {
				note := noSuchEntry(cfg, args[0])
				result.Diagnostics = append(result.Diagnostics, note...)
				a.report(note)
			}
			emit(a, result, func() { a.printValues(result, leaves, origin) })
			return nil
		},
	}
	cmd.Flags().BoolVar(&origin, "origin", false, "add each value's file and line, what it shadows, and every file looked for")
	return cmd
}

func (a *app) printValues(result showResult, leaves []agentsmode.Leaf, origin bool) {
	a.stdout.line("# %s", hostLine(result.Location, false))
	if result.NoFile {
		a.stdout.line("# no file was found, so the defaults apply; `agentsmode init` writes one")
	}
	if len(leaves) == 0 {
		a.stdout.line("# no layer sets this key for this host")
	}
	for _, leaf := range leaves {
		if !origin {
			a.stdout.line("%s: %s", leaf.Key, leaf.Value)
			continue
		}
		a.stdout.line("%s: %s  # %s", leaf.Key, leaf.Value, ranked(leaf.Source))
		for _, shadow := range result.Sources[leaf.Key].Shadows {
			if shadow.Rank != agentsmode.RankDefaults || shadow.Value != leaf.Value {
				a.stdout.line("  # shadows %s from %s", shadow.Value, ranked(shadow.Source))
			}
		}
	}
	if origin {
		a.stdout.line("")
		a.stdout.line("# the files looked for, the highest first:")
		var rows [][]string
		for _, f := range result.Files {
			state := "absent"
			if f.Found {
				state = "read"
			}
			rows = append(rows, []string{"#", string(f.Rank), state, short(f.Path)})
		}
		a.stdout.table(rows)
	}
}

func (a *app) getCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "get KEY",
		Short:             "Print one bare value",
		Long:              "Print one bare value. A key that no layer sets prints nothing, and exits 1.",
		Example:           "  agentsmode get delegationMode\n  agentsmode get externalOpinionCounts.review.security",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeKeys,
		RunE: func(cmd *cobra.Command, args []string) error {
			cfg, err := a.load(cmd.Context())
			if err != nil {
				return err
			}
			result, leaves, err := describe(cfg, args[0])
			if err != nil {
				return err
			}
			leaf, set := cfg.Lookup(args[0])
			if !set && len(leaves) > 0 {
				return diag.Errorf(diag.CodeWrongShape, "%q is a map, not one value", args[0]).
					WithRemedy("get one entry, such as " + leaves[0].Key + ", or use `agentsmode show`")
			}
			value, foreign := result.Unknown[args[0]]
			if !foreign {
				_, value = narrow(result.Values, leaf.Key)
			}
			if !set {
				leaf.Key = args[0]
				a.report(noSuchEntry(cfg, args[0]))
			}
			emit(a, struct {
				Key    string            `json:"key"`
				Value  json.RawMessage   `json:"value"`
				Source agentsmode.Source `json:"source,omitzero"`
			}{leaf.Key, value, leaf.Source}, func() {
				if set {
					a.stdout.line("%s", leaf.Value)
				}
			})
			return answer(set)
		},
	}
}
