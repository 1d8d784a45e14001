package overlay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

func (d *decoder) migrated(at *yamlsrc.Node, format string, args ...any) {
	d.report(at, diag.Notef(diag.CodeMigrated, format, args...))
}

// dropKey removes a top-level key that this file may no longer hold.
func (d *decoder) dropKey(name string, pair yamlsrc.Pair) bool {
	switch {
	case name == contract.KeyClaudeProfile && d.place.NotForCodex != nil && d.place.NotForCodex():
		d.migrated(pair.Key, "removed %s, which only the codex host reads", name)
	case slices.Contains(contract.RetiredKeys, name):
		if name == contract.KeyClaudeAPIMode && strings.EqualFold(trim(pair.Value.Text), contract.Disabled) {
			d.apiModeOff = pair.Key
		}
		d.migrated(pair.Key, "removed the retired key %s", name)
	default:
		return false
	}
	d.Marks = append(d.Marks, Mark{At: pair.Key})
	return true
}

// dropProfile removes the retired profile.
func (d *decoder) dropProfile(path Path, at *yamlsrc.Node) bool {
	if path.Names != [2]string{contract.RetiredProfile} || path.TopName() != contract.KeyProfiles {
		return false
	}
	d.migrated(at, "removed the retired profile %s", contract.RetiredProfile)
	d.Marks = append(d.Marks, Mark{At: at})
	return true
}

// currentKey returns the dotted key that a path has after migration, or "".
func currentKey(path Path) string {
	switch successor, retired := contract.Successor(path.Lane()); {
	case !retired:
		return path.Key
	case successor == "":
		return ""
	default:
		return path.Parent().Child(successor).Key
	}
}

// migrate applies the rules that need the whole file.
func (d *decoder) migrate() {
	if _, set := d.seen[contract.KeyReserve]; d.apiModeOff != nil && !set {
		d.add(Leaf{Path: TopPath(contract.KeyReserve), Value: contract.Disabled}, d.apiModeOff)
		d.Marks[slices.IndexFunc(d.Marks, func(m Mark) bool { return m.At == d.apiModeOff })].Key = contract.KeyReserve
		d.migrated(d.apiModeOff, "%s: disabled became %s: disabled", contract.KeyClaudeAPIMode, contract.KeyReserve)
	}
	d.replaceRetiredLanes()
	noReserve := DisablesReserve(d.Leaves)
	for i := range d.Leaves {
		switch leaf := &d.Leaves[i]; {
		case leaf.Shape.Kind == contract.Candidates:
			d.migrateOrder(leaf, noReserve)
		case leaf.Shape.Kind == contract.LaneList:
			d.migrateLaneList(leaf)
		case leaf.Key == contract.KeyProfile && leaf.Value == contract.RetiredProfile:
			leaf.Value = contract.Balanced
			d.migrated(leaf.At, "the retired profile %s became %s", contract.RetiredProfile, contract.Balanced)
		}
	}
	d.Leaves = PruneEmptyMaps(d.Leaves)
}

// replaceRetiredLanes gives each retired lane's value to its successor, unless
// that is set too. Of two retired lanes the first order and the larger count win.
func (d *decoder) replaceRetiredLanes() {
	if !d.hasRetiredLane {
		return
	}
	var heirs map[string]int
	kept := d.Leaves[:0]
	for _, leaf := range d.Leaves {
		lane := leaf.Lane()
		successor, retired := contract.Successor(lane)
		if !retired {
			kept = append(kept, leaf)
			continue
		}
		key := currentKey(leaf.Path)
		_, successorSet := d.seen[key]
		heir, inherited := heirs[key]
		switch {
		case successor == "":
			d.migrated(leaf.At, "removed the retired lane %s", lane)
		case successorSet:
			d.migrated(leaf.At, "removed the retired lane %s, since its successor %s is set too", lane, successor)
		case inherited:
			if leaf.Shape.Kind == contract.Count && leaf.Count() > kept[heir].Count() {
				kept[heir].Value, kept[heir].At = leaf.Value, leaf.At
			}
			d.migrated(leaf.At, "merged the retired lane %s into %s", lane, successor)
		default:
			if heirs == nil {
				heirs = map[string]int{}
			}
			leaf.Path, heirs[key] = leaf.Parent().Child(successor), len(kept)
			kept = append(kept, leaf)
			d.migrated(leaf.At, "the retired lane %s became %s", lane, successor)
		}
	}
	d.Leaves = kept
}

func (d *decoder) migrateOrder(leaf *Leaf, noReserve bool) {
	shipped := leaf.ShippedOrder()
	if shipped != nil && !noReserve && slices.Equal(leaf.List, shipped) {
		return
	}
	order, steps := cleanOrder(leaf.List, leaf.Lane(), noReserve)
	if isNarrowed(order) {
		shipped = nil
	}
	if shipped == nil && len(steps) == 0 {
		return
	}
	if len(steps) > 0 {
		d.migrated(leaf.At, "%s: %s", leaf.Lane(), strings.Join(steps, "; "))
	}
	if shipped != nil {
		// In memory a shipped order is always whole. Were it cut here, this file
		// would take reserve from a higher layer that enables it.
		d.reportShipped(*leaf, order, shipped, noReserve)
		order = shipped
	}
	at := leaf.At
	*leaf = ListLeaf(leaf.Path, order)
	leaf.At = at
}

// cleanOrder returns the candidates that may stand in a lane's order, and what it changed.
func cleanOrder(found []string, lane string, noReserve bool) (order, steps []string) {
	step := func(format string, args ...any) {
		if s := fmt.Sprintf(format, args...); !slices.Contains(steps, s) {
			steps = append(steps, s)
		}
	}
	order = make([]string, 0, len(contract.ShippedCandidates))
	for _, name := range found {
		if name == contract.RetiredReserve {
			name = contract.Reserve
			step("%s became %s", contract.RetiredReserve, name)
		}
		switch {
		case adapter.Find(name).Example:
			step("removed %s, which is never picked automatically", name)
		case slices.Contains(order, name):
			step("removed a repeated %s", name)
		case name == contract.Reserve && !contract.GivesOpinions(lane):
			step("removed %s, which only advises and reviews", name)
		case name == contract.Reserve && noReserve:
			step("removed %s, which this file disables", name)
		default:
			order = append(order, name)
		}
	}
	if i := slices.Index(order, contract.Reserve); i >= 0 && i < len(order)-1 {
		order = append(slices.Delete(order, i, i+1), contract.Reserve)
		step("moved %s to the end", contract.Reserve)
	}
	return order, steps
}

func (d *decoder) reportShipped(leaf Leaf, order, shipped []string, noReserve bool) {
	if !slices.Equal(WithoutReserve(order), WithoutReserve(shipped)) {
		profile := leaf.Names[0]
		d.report(leaf.At, diag.Warningf(diag.CodeShippedOrder, "%s of the shipped profile %s is fixed: using [%s], not [%s]",
			leaf.Lane(), profile, strings.Join(shipped, ", "), strings.Join(order, ", ")).
			WithRemedy(KeepOrderRemedy(profile, leaf.Lane(), order)))
	} else if !noReserve && len(order) != len(shipped) {
		d.migrated(leaf.At, "%s: restored %s to the shipped order", leaf.Lane(), contract.Reserve)
	}
}

// KeepOrderRemedy says how to have another order than a shipped one.
func KeepOrderRemedy(profile, lane string, order []string) string {
	return fmt.Sprintf("keep your order in a profile of your own: `agentsmode profile fork %s mine`, `agentsmode set %s.mine.%s '[%s]'`, `agentsmode set %s mine`",
		profile, contract.KeyProfiles, lane, strings.Join(order, ", "), contract.KeyProfile)
}

// WithoutReserve returns a clean order without its reserve, which can only be last.
func WithoutReserve(order []string) []string {
	if i := slices.Index(order, contract.Reserve); i >= 0 {
		return order[:i:i]
	}
	return order
}

func (d *decoder) migrateLaneList(leaf *Leaf) {
	lanes, seen := []string{}, map[string]bool{}
	for _, lane := range leaf.List {
		if successor, retired := contract.Successor(lane); retired && !seen[lane] {
			seen[lane] = true
			if successor == "" {
				d.migrated(leaf.At, "removed the retired lane %s", lane)
				continue
			}
			d.migrated(leaf.At, "the retired lane %s became %s", lane, successor)
			lane = successor
		}
		if !seen[lane] {
			lanes, seen[lane] = append(lanes, lane), true
		}
	}
	at := leaf.At
	*leaf = ListLeaf(leaf.Path, lanes)
	leaf.At = at
}
