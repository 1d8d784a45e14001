package yamlsrc

import (
	"errors"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// maxErrors bounds the work spent on a file that is not YAML at all.
const maxErrors = 100

// parseBlocks parses each block, and gathers their pairs in the root.
func (doc *Doc) parseBlocks(_ bool) {
	b := builder{doc: doc}
	var merged []Pair
	for i := range doc.Blocks {
		block := &doc.Blocks[i]
		b.block = block
		err := b.parseBlock()
		if err == nil {
			doc.Root.Pairs = append(doc.Root.Pairs, block.Pairs...)
			merged = append(merged, b.merged...)
			continue
		}
		block.Pairs = nil
		doc.Diags = append(doc.Diags, diag.From(err)...)
		if errors.Is(err, diag.CodeLimit) || len(doc.Diags) >= maxErrors {
			break
		}
	}
	doc.Root.Pairs = withMerged(doc.Root.Pairs, merged)
}

// parseBlock fills the current block's pairs.
func (b *builder) parseBlock() (err error) {
	block := b.block
	defer func() {
		if recover() != nil { // the parser panics on some input
			err = b.syntaxError(block.First, "this entry cannot be read")
		}
	}()
	var feed strings.Builder
	for _, line := range b.doc.Lines[block.First-1 : block.Last] {
		feed.WriteString(line.feed)
		feed.WriteByte('\n')
	}
	tokens := lexer.Tokenize(feed.String())
	if err := b.checkLimits(tokens); err != nil {
		return err
	}
	b.shortenKeys(tokens)
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		var located interface {
			GetToken() *token.Token
			GetMessage() string
		}
		if errors.As(err, &located) && located.GetToken() != nil {
			return b.syntaxError(b.lineOf(located.GetToken()), located.GetMessage())
		}
		return b.syntaxError(block.First, "this entry cannot be read")
	}
	if len(file.Docs) != 1 {
		return b.syntaxError(block.First, "this entry cannot be read")
	}
	return b.buildBlock(file.Docs[0].Body)
}

// checkLimits counts from the tokens, since parsing is what costs.
func (b *builder) checkLimits(tokens token.Tokens) error {
	var flow []token.Type
	run, valued := 0, false
	for _, t := range tokens {
		inFlowMap := len(flow) > 0 && flow[len(flow)-1] == token.MappingStartType
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			flow, valued = append(flow, t.Type), false
		case token.SequenceEndType, token.MappingEndType:
			flow, valued = flow[:max(len(flow)-1, 0)], true
		case token.MappingValueType:
			b.keys++
			valued = true
		case token.CollectEntryType:
			if inFlowMap && !valued {
				b.keys++
			}
			valued = false
		case token.MappingKeyType:
			b.explicitKeys++
		}
		switch t.Type {
		case token.SequenceEntryType, token.MappingKeyType, token.TagType, token.AnchorType:
			run++
		default:
			if t.Prev == nil || t.Prev.Type != token.AnchorType {
				run = 0
			}
		}
		if max(b.keys, b.explicitKeys) > MaxKeys {
			return b.errorAt(b.lineOf(t), overLimit("keys", MaxKeys))
		}
		if len(flow) > MaxDepth || run > 3*MaxDepth {
			return b.errorAt(b.lineOf(t), tooDeep())
		}
	}
	return nil
}

// shortenKeys hides the text of keys from the parser, which would copy it
// into the path of every node below them.
func (b *builder) shortenKeys(tokens token.Tokens) {
	const longest = 48
	for _, t := range tokens {
		if len(t.Value) > longest && t.Next != nil && t.Next.Type == token.MappingValueType &&
			(t.Prev == nil || t.Prev.Type != token.AliasType) {
			if b.longKeys == nil {
				b.longKeys = map[*token.Token]string{}
			}
			b.longKeys[t], t.Value = t.Value, "k"
		}
	}
}

func (b *builder) lineOf(t *token.Token) int {
	return min(b.block.First+max(t.Position.Line, 1)-1, b.block.Last)
}

func (b *builder) errorAt(line int, d diag.Diagnostic) error {
	return b.doc.Place(&Node{Line: line, Offset: b.doc.indentOf(line)}, d)
}

func (b *builder) syntaxError(line int, cause string) error {
	remedy := `write each entry as "key: value", indent the entries of a map alike, and quote a value that holds ": " or starts with a symbol`
	switch {
	case strings.Contains(cause, "quote"):
		remedy = "close the quote, and check the escapes inside it"
	case strings.Contains(cause, "']'") || strings.Contains(cause, "'}'") || strings.Contains(cause, "flow"):
		remedy = "close the bracket, and put commas between the items"
	}
	cause, _, _ = strings.Cut(cause, "\n")
	return b.errorAt(line, diag.Errorf(diag.CodeSyntax, "invalid YAML: %.200s", cause).WithRemedy(remedy))
}

// buildBlock takes the pairs from a block's syntax tree.
func (b *builder) buildBlock(body ast.Node) error {
	b.merged = nil
	root, err := b.build(body, 0)
	switch {
	case err != nil:
		return err
	case root.Kind == Null && len(b.doc.Blocks) == 1:
		b.block.Flow = true
		return nil
	case root.Kind != Map:
		remedy := `write it as "key: value", or start the line with # if it is a comment`
		return b.errorAt(b.block.First, diag.Errorf(diag.CodeWrongShape, "expected a key here, not %s", root.Kind).WithRemedy(remedy))
	case b.block.Flow && b.merged == nil && len(b.doc.Blocks) > 1:
		return b.syntaxError(b.block.First, "a map in braces must be the whole file, or the value of a key")
	}
	b.block.Pairs = root.Pairs
	return nil
}
