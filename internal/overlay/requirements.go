package overlay

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// maxGlob is the longest pattern, in bytes.
const maxGlob = 1024

func readReviewLane(typed string) (string, *refusal) {
	lane, problem := readScalar(&contract.Shape{Kind: contract.LaneName}, typed)
	successor, _ := contract.Successor(lane)
	switch {
	case problem != nil:
		return "", problem
	case contract.Family(successor) == contract.Review:
		return successor, nil
	case contract.Family(lane) != contract.Review || lane == contract.Review:
		return "", &refusal{suggest.DidYouMean(lane, contract.ReviewLanes()) +
			"requirements are for lanes that review: write the whole name on one line, such as review.security"}
	default:
		return lane, nil
	}
}

// noteRetiredLane reports a requirement that [readReviewLane] has moved to its lane's successor.
func (d *decoder) noteRetiredLane(key *yamlsrc.Node, lane string) {
	if typed, known := knownLanes.Match(key.Text); known && typed != lane {
		d.migrated(key, "the retired lane %s became %s", typed, lane)
	}
}

func readGlob(typed string) (string, *refusal) {
	typed = trim(typed)
	if len(typed) > maxGlob || strings.ContainsAny(typed, "\x00\r\n") {
		return "", &refusal{"write each pattern as an item of its own, of at most 1024 bytes"}
	}
	if _, err := glob.Parse(typed); err != nil {
		return "", &refusal{err.Error()}
	}
	return typed, nil
}

// readFilePath returns a path as git spells it.
func readFilePath(typed string) (string, *refusal) {
	slashed := strings.ReplaceAll(typed, `\`, "/")
	names := strings.Split(slashed, "/")
	switch {
	case len(typed) > maxGlob || strings.ContainsFunc(typed, unicode.IsControl) || strings.ContainsAny(typed, "*?"):
		return "", &refusal{"write the path of one file, with no wildcard, in at most 1024 bytes"}
	case contract.IsAbsolute(typed) || names[0] == "~" || slices.Contains(names, "..") || path.Clean(slashed) == ".":
		return "", &refusal{"name a file in the project by its path from the root, such as docs/style.md"}
	default:
		return path.Clean(slashed), nil
	}
}

// readDenied refuses a vendor's name, which would deny nothing.
func readDenied(typed string) (string, *refusal) {
	name := adapter.Canonical(trim(typed))
	for _, d := range adapter.All {
		if name == d.Vendor && name != "" && !adapter.IsBuiltIn(name) {
			return "", &refusal{"that is a vendor: name each of its providers, such as " + d.Name}
		}
	}
	name = adapter.Starting(name, name)
	return nameIf(name, name == contract.Reserve || mayNameAdapter(name), "name one provider in each item, as in [cursor]")
}

// Stricter returns what two layers' values for one key of a [contract.Key.Strictest] come to together.
// That is high itself unless low adds something, and low itself if high adds nothing to that.
func Stricter(high, low *Leaf) *Leaf {
	switch {
	case high.Shape.IsList():
		return union(high, low)
	case high.Shape.Kind == contract.Count && low.Count() > high.Count():
		return low
	case slices.Index(high.Shape.Values, low.Value) > slices.Index(high.Shape.Values, high.Value):
		return low
	default:
		return high
	}
}

func union(high, low *Leaf) *Leaf {
	holdsAll := func(a, b *Leaf) bool { return len(Without(b.List, a.List)) == 0 }
	switch {
	case holdsAll(high, low):
		return high
	case holdsAll(low, high):
		return low
	default:
		both := ListLeaf(high.Path, slices.Concat(low.List, Without(high.List, low.List)))
		return &both
	}
}

// Without returns the items that are not among others.
func Without(items, others []string) []string {
	known := make(map[string]bool, len(others))
	for _, item := range others {
		known[item] = true
	}
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool { return known[item] })
}

// cutField parts "review.security.opinions" into the lane and the field. What is no field is the lane's.
func cutField(typed string, record *contract.Shape) (lane, field string, found bool) {
	end := strings.LastIndex(typed, ".")
	if end < 0 {
		return typed, "", false
	}
	lane, field = typed[:end], typed[end+1:]
	_, isField := suggest.Match(field, contract.Names(record.Fields))
	_, isShipped := shippedLanes.Match(lane)
	if isField || isShipped {
		return lane, field, true
	}
	return typed, "", false
}
