package yamlsrc

import (
	"fmt"
	"maps"
	"slices"

	"github.com/goccy/go-yaml/ast"
)

// Text is a string that stays that string in a caller's YAML library.
type Text string

// MarshalYAML quotes the text for goccy, which leaves some strings bare that read back otherwise.
// yaml.v3 does not know this signature, and needs no help.
func (t Text) MarshalYAML() ([]byte, error) { return []byte(Quote(string(t))), nil }

// Unmarshal returns the value that a caller's YAML library offers to an
// UnmarshalYAML method. Its scalars are all text, and its nodes have no lines.
func Unmarshal(unmarshal func(any) error) (*Node, error) {
	var root offered
	if err := root.UnmarshalYAML(unmarshal); err != nil {
		return nil, err
	}
	return &root.node, nil
}

// offered is a value on its way out of a YAML library. A null leaves it zero.
type offered struct{ node Node }

// UnmarshalYAML has the one signature that both goccy and yaml.v3 call.
func (o *offered) UnmarshalYAML(unmarshal func(any) error) error {
	var value any
	if err := unmarshal(&value); err != nil {
		return err
	}
	switch value := value.(type) {
	case nil:
		return nil
	case string:
		o.node = *String(value)
		return nil
	case []any:
		return o.list(unmarshal)
	case map[string]any, map[any]any:
		return o.entries(unmarshal)
	default:
		text := spelling(fmt.Sprint(value))
		err := unmarshal(&text)
		o.node = *String(string(text))
		return err
	}
}

func (o *offered) list(unmarshal func(any) error) error {
	var items []*offered
	if err := unmarshal(&items); err != nil {
		return err
	}
	o.node = Node{Kind: List}
	for _, item := range items {
		o.node.Items = append(o.node.Items, item.orNull())
	}
	return nil
}

func (o *offered) entries(unmarshal func(any) error) error {
	var entries map[string]*offered
	if err := unmarshal(&entries); err != nil {
		return err
	}
	o.node = Node{Kind: Map}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		o.node.Pairs = append(o.node.Pairs, Pair{String(name), entries[name].orNull()})
	}
	return nil
}

func (o *offered) orNull() *Node {
	if o == nil {
		return &Node{}
	}
	return &o.node
}

// spelling is a number as it was typed, so that the model 5.10 does not become 5.1.
type spelling string

// UnmarshalYAML is for goccy. yaml.v3 gives any string the text as typed.
func (s *spelling) UnmarshalYAML(tree ast.Node) error {
	switch tree.(type) {
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.InfinityNode, *ast.NanNode:
		*s = spelling(tree.GetToken().Value)
	}
	return nil
}
