package overlay

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// keepUnknown takes a top-level key that is not ours.
func (d *decoder) keepUnknown(pair yamlsrc.Pair) {
	if d.unknown == nil {
		d.unknown = map[string]yamlsrc.Pair{}
	}
	if !d.isFirst(d.unknown, pair) {
		d.Marks = append(d.Marks, Mark{At: pair.Key})
		return
	}
	d.Unknown = append(d.Unknown, pair)
	d.checkDuplicates(pair.Value)
	if remedy := cmp.Or(MeantAsOurs(pair.Key.Name()), meantAsPolicy(pair)); remedy != "" {
		d.report(pair.Key, diag.Warningf(diag.CodeUnknownKey, "unknown key %.80q has no effect", pair.Key.Name()).WithRemedy(remedy))
	}
}

// isFirst reports whether a key is new among its siblings. A repeat with another value is an error.
func (d *decoder) isFirst(siblings map[string]yamlsrc.Pair, pair yamlsrc.Pair) bool {
	name := pair.Key.Name()
	first, twice := siblings[name]
	if !twice {
		siblings[name] = pair
	} else if !yamlsrc.Equal(first.Value, pair.Value) {
		d.report(pair.Key, setTwice(name, first.Key, first.Value.Flow(), pair.Key, pair.Value.Flow()))
		siblings[name] = pair // compare neighbours, so that one large value is not compared many times
	}
	return !twice
}

func (d *decoder) checkDuplicates(n *yamlsrc.Node) {
	for _, item := range n.Items {
		d.checkDuplicates(item)
	}
	siblings := map[string]yamlsrc.Pair{}
	for _, pair := range n.Pairs {
		if d.isFirst(siblings, pair) {
			d.checkDuplicates(pair.Value)
		}
	}
}

// MeantAsOurs returns a remedy if an unknown top-level key looks like a slip for one of ours.
func MeantAsOurs(name string) string {
	if near, ok := currentNames.Nearest(name); ok {
		return "did you mean " + strconv.Quote(near) + "?"
	}
	first, _, dotted := strings.Cut(name, ".")
	if top, ok := currentNames.Match(first); ok && dotted {
		return "a file has no dotted keys: indent the entry below " + top
	}
	if slices.Contains(laneNames, strings.ToLower(name)) {
		return "this is a lane: indent it below " + contract.KeyCounts + ", or below a profile"
	}
	return ""
}

var guessedKeys = suggest.Prepare([]string{"preset", "agents-mode"})

// meantAsPolicy returns a remedy if an unknown entry selects a preset, or wraps our keys in the product's name.
func meantAsPolicy(pair yamlsrc.Pair) string {
	switch name, _ := guessedKeys.Match(pair.Key.Name()); name {
	case "preset":
		for _, preset := range contract.Presets {
			if strings.EqualFold(preset.Name, pair.Value.Text) {
				return "a file holds a preset's values, not its name: run `agentsmode init --force --preset " + preset.Name + "`, and delete this line"
			}
		}
	case "agents-mode":
		if pair.Value.Kind == yamlsrc.Map {
			return "delete this line, and move the keys below it to the top level"
		}
	}
	return ""
}

// IsBelowOurs reports whether a name reads as the dotted key of an entry below one of our keys.
func IsBelowOurs(name string) bool {
	first, _, dotted := strings.Cut(name, ".")
	if !dotted {
		return false
	}
	_, ours := currentNames.Match(first)
	return ours
}
