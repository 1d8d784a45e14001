package yamlsrc

import (
	"slices"
	"strings"
)

// Kind is the kind of a node.
type Kind uint8

// The kinds of nodes.
const (
	Null Kind = iota
	Scalar
	List
	Map
)

func (k Kind) String() string { return [...]string{"nothing", "a single value", "a list", "a map"}[k] }

// Node is a YAML value with aliases and merge keys expanded. An alias shares
// the node of its anchor, so nodes must not be changed.
type Node struct {
	Kind   Kind
	Plain  bool   // a scalar whose text decides its type, as in 2 or true
	Cut    bool   // a plain scalar whose comment looks like more of it; only [ParseList] tells
	Tag    string // as written, if any
	Text   string
	Items  []*Node
	Pairs  []Pair
	Line   int // from 1; 0 for a node that came from no file
	Offset int // in bytes, from the start of the line
}

// Pair is an entry of a map.
type Pair struct{ Key, Value *Node }

// String returns a string node that came from no file.
func String(text string) *Node { return &Node{Kind: Scalar, Text: text} }

// Nest returns value inside one map for each name of path, the first outermost.
func Nest(path []string, value *Node) *Node {
	for _, name := range slices.Backward(path) {
		value = &Node{Kind: Map, Pairs: []Pair{{String(name), value}}}
	}
	return value
}

// plain fills n from an unquoted scalar.
func (n *Node) plain(text string) {
	n.Kind, n.Plain, n.Text = Scalar, true, text
	if text == "" || text == "~" || text == "null" || text == "Null" || text == "NULL" {
		n.Kind = Null
	}
}

// Name returns a key as text.
func (n *Node) Name() string {
	if n.Kind == Scalar {
		return n.Text
	}
	return n.Flow()
}

// Equal reports whether two nodes hold the same value, wherever they stand.
func Equal(a, b *Node) bool { return a.Flow() == b.Flow() }

// Flow returns the value as YAML on one line.
func (n *Node) Flow() string {
	var b strings.Builder
	n.writeFlow(&b)
	return b.String()
}

func (n *Node) writeFlow(b *strings.Builder) {
	if n.Tag != "" {
		b.WriteString(n.Tag + " ")
	}
	switch n.Kind {
	case Null:
		b.WriteString("null")
	case Scalar:
		if n.Plain && (isTyped(n.Text) || isWord(n.Text)) {
			b.WriteString(n.Text)
		} else {
			b.WriteString(Quote(n.Text))
		}
	case List:
		b.WriteByte('[')
		for i, item := range n.Items {
			if i > 0 {
				b.WriteString(", ")
			}
			item.writeFlow(b)
		}
		b.WriteByte(']')
	case Map:
		b.WriteByte('{')
		for i, p := range n.Pairs {
			if i > 0 {
				b.WriteString(", ")
			}
			p.Key.writeFlow(b)
			b.WriteString(": ")
			p.Value.writeFlow(b)
		}
		b.WriteByte('}')
	}
}
