package overlay

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// EmptyMap is the value of a leaf that stands for a map whose presence matters:
// routing, or a profile with no lanes.
const EmptyMap = "{}"

// Path leads from the root of a file to one of our keys, or to an entry below it.
type Path struct {
	Key   string    // dotted
	Top   int       // the top-level key's place in contract.Keys
	Names [2]string // the entries below it, as far as there are any
	Shape *contract.Shape
}

// TopPath returns the path of a top-level key.
func TopPath(name string) Path {
	top := contract.KeyIndex(name)
	return Path{Key: name, Top: top, Shape: &contract.Keys[top].Shape}
}

// Child returns the path of an entry of a map or record.
func (p Path) Child(name string) Path {
	p.Names[p.Depth()] = name
	p.Key += "." + name
	if p.Shape.Kind == contract.Map {
		p.Shape = p.Shape.Elem
	} else {
		p.Shape = &p.Shape.Fields[p.fieldIndex(name)].Shape
	}
	return p
}

func (p Path) fieldIndex(name string) int {
	return slices.IndexFunc(p.Shape.Fields, func(k contract.Key) bool { return k.Name == name })
}

// Depth returns how many entries lie between the top-level key and the path's end.
func (p Path) Depth() int {
	if i := slices.Index(p.Names[:], ""); i >= 0 {
		return i
	}
	return len(p.Names)
}

// TopName returns the name of the top-level key.
func (p Path) TopName() string { return contract.Keys[p.Top].Name }

// Parts returns the top-level key and the entries below it.
func (p Path) Parts() []string { return append([]string{p.TopName()}, p.Names[:p.Depth()]...) }

// Parent returns the path one level up, which there must be.
func (p Path) Parent() Path {
	parent := TopPath(p.TopName())
	if p.Depth() == 2 {
		parent = parent.Child(p.Names[0])
	}
	return parent
}

// Lane returns the lane that the path ends in, or "".
func (p Path) Lane() string {
	switch p.TopName() {
	case contract.KeyProfiles:
		return p.Names[1]
	case contract.KeyCounts:
		return p.Names[0]
	default:
		return ""
	}
}

// namedLane is [Path.Lane], or the lane of a requirement that the path ends at.
func (p Path) namedLane() string {
	if p.TopName() == contract.KeyRequirements && p.Depth() == 1 {
		return p.Names[0]
	}
	return p.Lane()
}

// namesAdapters reports whether the path holds a list of adapters' names.
func (p Path) namesAdapters() bool {
	return p.Shape.Kind == contract.Candidates || p.Shape.Kind == contract.ProviderList
}

// ShippedOrder returns the order that the product owns at this path, or nil.
func (p Path) ShippedOrder() []string {
	if p.Shape.Kind != contract.Candidates {
		return nil
	}
	return contract.ShippedOrder(p.Names[0], p.Names[1])
}

// Holds reports whether other is p itself or lies below it.
func (p Path) Holds(other Path) bool {
	return p.Top == other.Top && slices.Equal(p.Names[:p.Depth()], other.Names[:p.Depth()])
}

// Sort puts items into the canonical order of their paths. Names that the
// contract does not list come after those that it does, and are ordered by others.
func Sort[T any](items []T, path func(T) *Path, others func(depth int, a, b *Path) int) {
	type ranked struct {
		item   T
		listed [2]uint32
	}
	order := make([]ranked, len(items))
	for i, item := range items {
		p := path(item)
		order[i].item = item
		for depth, shape := 0, &contract.Keys[p.Top].Shape; depth < p.Depth(); depth, shape = depth+1, shape.Elem {
			order[i].listed[depth] = uint32(listedAt(shape, p.Names[depth]))
		}
	}
	slices.SortFunc(order, func(x, y ranked) int {
		a, b := path(x.item), path(y.item)
		if a.Top != b.Top {
			return a.Top - b.Top
		}
		for depth := range a.Names {
			if x.listed[depth] != y.listed[depth] {
				return cmp.Compare(x.listed[depth], y.listed[depth])
			}
			if a.Names[depth] != b.Names[depth] {
				return others(depth, a, b)
			}
		}
		return 0
	})
	for i := range order {
		items[i] = order[i].item
	}
}

// listedAt returns where the contract lists an entry of a map or record: past the end if it does not.
func listedAt(shape *contract.Shape, name string) uint {
	switch {
	case shape.Kind == contract.Record:
		return 1 + uint(Path{Shape: shape}.fieldIndex(name))
	case shape.Names.Kind == contract.LaneName || shape.Names.Kind == contract.ReviewLane:
		return min(uint(contract.LaneIndex(name)), 1<<16) + 1
	default:
		return min(uint(slices.Index(shape.Names.Values, name)), 1<<16) + 1
	}
}

// Leaf is one value that a file sets.
type Leaf struct {
	Path
	Value string        // in canonical spelling; a list of names is joined with ", "
	List  []string      // the items, if the shape is a list
	At    *yamlsrc.Node // the key that set it; nil for a default
}

// ListLeaf returns a leaf that holds a list.
func ListLeaf(p Path, items []string) Leaf {
	leaf := Leaf{Path: p, List: items}
	if p.Shape.Kind == contract.Args || p.Shape.Kind == contract.Globs || p.Shape.Kind == contract.FilePaths || len(items) == 0 {
		leaf.Value = leaf.YAML()
	} else {
		leaf.Value = strings.Join(items, ", ")
	}
	return leaf
}

// IsShipped reports whether the leaf is an order that the product owns. One that leaves out
// codex or claude was never shipped, and so is the user's, even in a shipped profile.
func (l *Leaf) IsShipped() bool { return l.ShippedOrder() != nil && !isNarrowed(l.List) }

// IsDefault reports whether the leaf holds what would apply if no layer set it.
func (l *Leaf) IsDefault() bool {
	i := Index(Defaults(), l.Key)
	return l.IsShipped() || i >= 0 && Defaults()[i].Value == l.Value
}

func isNarrowed(order []string) bool {
	return !slices.Contains(order, contract.Codex) || !slices.Contains(order, contract.Claude)
}

// Line returns the line of the key that set the leaf, or 0.
func (l Leaf) Line() int {
	if l.At == nil {
		return 0
	}
	return l.At.Line
}

// Count returns the value of a leaf that holds a count.
func (l *Leaf) Count() int {
	n, _ := strconv.Atoi(l.Value) // decoding has checked it
	return n
}

// IsMap reports whether the leaf stands for an empty map.
func (l Leaf) IsMap() bool { return l.Shape.Kind == contract.Map }

// YAML returns the value as a canonical file spells it.
func (l Leaf) YAML() string {
	switch {
	case l.Shape.IsList():
		items := make([]string, len(l.List))
		for i, item := range l.List {
			items[i] = yamlsrc.Quote(item)
		}
		return "[" + strings.Join(items, ", ") + "]"
	case l.IsMap() || l.Shape.Kind == contract.Bool || l.Shape.Kind == contract.Count:
		return l.Value
	default:
		return yamlsrc.Quote(l.Value)
	}
}

// Defaults returns the built-in values in canonical order. Callers share them.
var Defaults = sync.OnceValue(func() []Leaf {
	var leaves []Leaf
	for _, key := range contract.Keys {
		path := TopPath(key.Name)
		switch {
		case key.Default != "":
			leaves = append(leaves, Leaf{Path: path, Value: key.Default})
		case key.Name == contract.KeyProfiles:
			for _, profile := range contract.Profiles {
				for _, lane := range contract.Lanes {
					leaves = append(leaves, ListLeaf(path.Child(profile).Child(lane.Name), contract.ShippedOrder(profile, lane.Name)))
				}
			}
		case key.Name == contract.KeyCounts:
			for _, lane := range contract.Lanes {
				leaves = append(leaves, Leaf{Path: path.Child(lane.Name), Value: "1"})
			}
		}
	}
	return slices.Clip(leaves)
})

// defaultsBelow gives the defaults that stand directly in each map.
var defaultsBelow = sync.OnceValue(func() map[string][]Leaf {
	below := map[string][]Leaf{}
	for _, leaf := range Defaults() {
		if leaf.Depth() > 0 {
			below[leaf.Parent().Key] = append(below[leaf.Parent().Key], leaf)
		}
	}
	return below
})

// spelledBy reports whether an entry is exactly the leaf of a lane, in canonical spelling.
func (l *Leaf) spelledBy(entry yamlsrc.Pair) bool {
	is := func(n *yamlsrc.Node, text string) bool { return n.Kind == yamlsrc.Scalar && n.Text == text }
	return is(entry.Key, l.Lane()) && slices.EqualFunc(entry.Value.Items, l.List, is) && (l.List != nil || is(entry.Value, l.Value))
}

// PruneEmptyMaps drops each empty map that other leaves fill.
func PruneEmptyMaps(leaves []Leaf) []Leaf {
	if !slices.ContainsFunc(leaves, Leaf.IsMap) {
		return leaves
	}
	filled := map[string]bool{}
	for _, l := range leaves {
		for p := l.Path; p.Depth() > 0; p = p.Parent() {
			filled[p.Parent().Key] = true
		}
	}
	return slices.DeleteFunc(leaves, func(l Leaf) bool { return l.IsMap() && filled[l.Key] })
}

// unsplitLane returns the path that was meant if a lane was nested at its dot, and else p.
func unsplitLane(p Path, value *yamlsrc.Node) Path {
	if lane := p.Lane(); lane != "" && !strings.Contains(lane, ".") && len(value.Pairs) > 0 {
		rest := "." + value.Pairs[0].Key.Name()
		p.Names[p.Depth()-1] += rest
		p.Key += rest
	}
	return p
}
