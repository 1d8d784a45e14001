package normalize

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// isUntouched reports whether a file of cfg is just as we wrote it, with shipped
// keys and stock comments only. Most are, and every command asks, so this spares
// parsing and rendering it again. False means only that a full look is needed.
func isUntouched(cfg *agentsmode.Config, t target) bool {
	data, _, err := textfile.Read(t.path, yamlsrc.MaxBytes)
	if err != nil {
		return false
	}
	text, sparse := strings.CutPrefix(string(data), sparseMarker+"\n")
	take := func(key string, depth int, parts ...string) bool {
		rest, ok := strings.CutPrefix(text, "    "[:2*depth])
		for _, part := range append(parts, "  ", stockComments()[key], "\n") {
			if ok {
				rest, ok = strings.CutPrefix(rest, part)
			}
		}
		if ok {
			text = rest
		}
		return ok
	}
	var last overlay.Path
	for _, leaf := range overlay.Defaults() {
		value, setBelow := valueIn(cfg, leaf.Key, t)
		if value == "" {
			if !sparse && !setBelow && t.rank != contract.RankSharedProject &&
				(leaf.Key != contract.KeyClaudeProfile || cfg.Host() == agentsmode.HostCodex && contract.PerHost(t.rank)) {
				return false
			}
			continue
		}
		depth, name, open, end := leaf.Depth(), leaf.Key, ": ", ""
		if depth > 0 {
			if name = leaf.Lane(); leaf.Top != last.Top && !take(leaf.TopName(), 0, leaf.TopName(), ":") {
				return false
			}
		}
		if depth == 2 {
			if open, end = ": [", "]"; leaf.Names[0] != last.Names[0] && !take(leaf.Parent().Key, 1, leaf.Names[0], ":") {
				return false
			}
		}
		// Disabling reserve changes how the orders are written, and a value of the user's own may need quotes.
		usual := depth > 0 || slices.Contains(leaf.Shape.Values, value) && (leaf.Key != contract.KeyReserve || value != contract.Disabled)
		if last = leaf.Path; !usual || !take(leaf.Key, depth, name, open, value, end) {
			return false
		}
	}
	return text == ""
}

// valueIn returns the value that t gives a key, or else whether a layer below t sets it.
func valueIn(cfg *agentsmode.Config, key string, t target) (value string, setBelow bool) {
	top, ok := cfg.Lookup(key)
	if !ok || top.Path == t.path {
		return top.Value, false
	}
	for _, leaf := range append([]agentsmode.Leaf{top}, cfg.Origin(key).Shadows...) {
		if leaf.Path == t.path {
			return leaf.Value, false
		}
		setBelow = setBelow || leaf.Rank != agentsmode.RankDefaults && slices.Index(contract.Ranks, string(leaf.Rank)) > slices.Index(contract.Ranks, t.rank)
	}
	return "", setBelow
}
