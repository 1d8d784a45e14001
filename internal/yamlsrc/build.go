package yamlsrc

import (
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/token"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// builder turns the parser's trees into nodes, one block after another.
type builder struct {
	doc       *Doc
	block     *Block
	mayBeList bool // the whole file may be one

	anchors map[string]*Node
	merged  []Pair // what a top-level merge key of this block brings in
	scalars []scalar

	aliasNodes, aliasBytes int

	// Where the last token was found. The parser's columns drift, so tokens
	// are looked for in the line itself, in order.
	line, offset int
}

// build converts a tree that stands inside depth collections.
func (b *builder) build(tree ast.Node, depth int) (*Node, error) {
	switch t := tree.(type) {
	case nil:
		return &Node{Line: b.line}, nil
	case *ast.MappingNode:
		b.block.Flow = b.block.Flow || depth == 0 && t.IsFlowStyle
		return b.buildMap(t.Values, t.Start, depth)
	case *ast.MappingValueNode:
		return b.buildMap([]*ast.MappingValueNode{t}, t.Start, depth)
	case *ast.SequenceNode:
		return b.buildList(t, depth)
	case *ast.MappingKeyNode:
		return b.build(t.Value, depth)
	case *ast.AnchorNode:
		return b.buildAnchor(t, depth)
	case *ast.AliasNode:
		return b.buildAlias(t, depth)
	case *ast.TagNode:
		return b.buildTagged(t, depth)
	case ast.ScalarNode:
		return b.buildScalar(t.GetToken())
	default:
		return nil, b.syntaxError(b.lineOf(tree.GetToken()), "this is not a value")
	}
}

// buildScalar returns the scalar that a token stands in for.
func (b *builder) buildScalar(t *token.Token) (*Node, error) {
	if t.Type == token.ImplicitNullType || t.Type == token.NullType || t.Value == "" { // see fillEmptyValue
		return &Node{Line: b.line, Offset: b.offset}, nil
	}
	number, isStandIn := strings.CutPrefix(t.Value, standInPrefix)
	i, err := strconv.Atoi(number)
	if !isStandIn || err != nil || i < 0 || i >= len(b.scalars) {
		return nil, b.syntaxError(b.lineOf(t), "expected one value here")
	}
	found := &b.scalars[i]
	if found.list != nil {
		return found.list, nil
	}
	n := b.locateIn(found.first, found.source)
	text, ok := found.value()
	switch {
	case !ok:
		return nil, b.doc.Place(n, invalidYAML("a backslash in these double quotes starts no known escape"))
	case found.style == 0:
		n.plain(text)
		n.Cut = found.cut
	default:
		n.Kind, n.Text = Scalar, text
	}
	return n, nil
}

// locate returns a node at the place where a token's text next stands.
func (b *builder) locate(t *token.Token, text string) *Node { return b.locateIn(b.lineOf(t), text) }

func (b *builder) locateIn(line int, text string) *Node {
	if line != b.line {
		b.line, b.offset = line, b.doc.indentOf(line)
	}
	n := b.doc.nodes.node(b.line, b.offset)
	const window = 256 // keeps a miss cheap on a long line
	rest := b.doc.Lines[b.line-1].Raw[b.offset:]
	if i := strings.Index(rest[:min(len(rest), len(text)+window)], text); i >= 0 {
		n.Offset += i
		b.offset = n.Offset + len(text)
	}
	return n
}

func (b *builder) buildList(t *ast.SequenceNode, depth int) (*Node, error) {
	n := b.locate(t.Start, t.Start.Value)
	if depth >= MaxDepth {
		return nil, b.doc.Place(n, tooDeep())
	}
	n.Kind, n.Items = List, make([]*Node, len(t.Values))
	for i, value := range t.Values {
		var err error
		if n.Items[i], err = b.build(value, depth+1); err != nil {
			return nil, err
		}
	}
	return n, nil
}

func (b *builder) buildMap(entries []*ast.MappingValueNode, start *token.Token, depth int) (*Node, error) {
	n := &Node{}
	if start.Type == token.MappingStartType {
		n = b.locate(start, "{")
	}
	n.Kind, n.Pairs = Map, make([]Pair, 0, len(entries))
	var merged []Pair
	for _, entry := range entries {
		key, err := b.build(entry.Key, depth+1)
		if err != nil {
			return nil, err
		}
		if n.Line == 0 {
			n.Line, n.Offset = key.Line, key.Offset
		}
		if depth >= MaxDepth {
			return nil, b.doc.Place(n, tooDeep())
		}
		value, err := b.build(entry.Value, depth+1)
		if err != nil {
			return nil, err
		}
		if !key.Plain || key.Text != "<<" {
			n.Pairs = append(n.Pairs, Pair{key, value})
			continue
		}
		if merged, err = b.appendMerged(merged, key, value); err != nil {
			return nil, err
		}
	}
	if depth == 0 && merged != nil { // explicit keys in other blocks win too
		b.merged, b.block.Flow = merged, true
	} else {
		n.Pairs = withMerged(n.Pairs, merged)
	}
	return n, nil
}

func (b *builder) appendMerged(merged []Pair, key, value *Node) ([]Pair, error) {
	maps := []*Node{value}
	if value.Kind == List {
		maps = value.Items
	}
	if merged == nil {
		merged = []Pair{}
	}
	for _, m := range maps {
		if m.Kind != Map {
			return nil, b.doc.Place(key, diag.Errorf(diag.CodeWrongShape, "a merge key takes maps, not %s", m.Kind).
				WithRemedy("give it the alias of a map, as in <<: *name"))
		}
		merged = append(merged, m.Pairs...)
	}
	return merged, nil
}

// withMerged adds the merged pairs whose keys are new: an explicit key wins, then an earlier map.
func withMerged(pairs, merged []Pair) []Pair {
	if len(merged) == 0 {
		return pairs
	}
	taken := make(map[string]bool, len(pairs))
	for _, p := range pairs {
		taken[p.Key.Name()] = true
	}
	for _, p := range merged {
		if name := p.Key.Name(); !taken[name] {
			taken[name] = true
			pairs = append(pairs, p)
		}
	}
	return pairs
}

func (b *builder) buildAnchor(t *ast.AnchorNode, depth int) (*Node, error) {
	name := t.Name.GetToken().Value
	b.locate(t.Start, "&"+name)
	n, err := b.build(t.Value, depth)
	if err != nil {
		return nil, err
	}
	if b.anchors == nil {
		b.anchors = map[string]*Node{}
	}
	b.anchors[name], b.block.Anchors = n, append(b.block.Anchors, name)
	return n, nil
}

func (b *builder) buildAlias(t *ast.AliasNode, depth int) (*Node, error) {
	name := t.Value.GetToken().Value
	at := b.locate(t.Start, "*"+name)
	n, ok := b.anchors[name]
	if !ok {
		return nil, b.doc.Place(at, diag.Errorf(diag.CodeSyntax, "alias *%.80s has no anchor above it", name).
			WithRemedy("define the anchor first, or put the value in quotes if the * is text"))
	}
	b.block.Aliases = append(b.block.Aliases, name)
	switch deepest := b.weigh(n); {
	case b.aliasNodes > MaxAliasNodes:
		return nil, b.doc.Place(at, overLimit("nodes through aliases", MaxAliasNodes))
	case b.aliasBytes > maxAliasBytes:
		return nil, b.doc.Place(at, overLimit("bytes through aliases", maxAliasBytes))
	case depth+deepest > MaxDepth:
		return nil, b.doc.Place(at, tooDeep())
	}
	return n, nil
}

// maxAliasBytes keeps a few aliases of one long scalar from costing what many nodes would.
const maxAliasBytes = 16 * MaxBytes

// weigh adds what an alias brings in to the totals, and returns its depth.
func (b *builder) weigh(n *Node) int {
	b.aliasNodes++
	b.aliasBytes += len(n.Text)
	if n.Kind != List && n.Kind != Map || b.aliasNodes > MaxAliasNodes {
		return 0
	}
	depth := 0
	for _, item := range n.Items {
		depth = max(depth, b.weigh(item))
	}
	for _, p := range n.Pairs {
		depth = max(depth, b.weigh(p.Key), b.weigh(p.Value))
	}
	return depth + 1
}

func (b *builder) buildTagged(t *ast.TagNode, depth int) (*Node, error) {
	tag := t.Start.Value
	b.locate(t.Start, tag)
	n, err := b.build(t.Value, depth)
	if err != nil {
		return nil, err
	}
	if _, isAlias := t.Value.(*ast.AliasNode); isAlias {
		return nil, b.syntaxError(b.line, "an alias cannot have a tag")
	}
	switch tag {
	case "!!map", "!!seq":
	case "!!str", "!":
		if n.Kind == Null {
			n.Kind = Scalar
		}
		n.Plain = false
	case "!!null":
		n.Kind = Null
	case "!!int", "!!float", "!!bool":
		n.Plain = true
	default:
		if n.Tag = tag; n.Kind == Null {
			n.Kind = Scalar
		}
	}
	return n, nil
}
