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
func (doc *Doc) parseBlocks(scalars []scalar, faults map[int]error, mayBeList bool) {
	b := builder{doc: doc, scalars: scalars, mayBeList: mayBeList}
	var merged []Pair
	for i := range doc.Blocks {
		block := &doc.Blocks[i]
		b.block = block
		err := faults[i]
		if err == nil {
			err = b.parseBlock()
		}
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
	if err := b.checkProperties(tokens); err != nil {
		return err
	}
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

// checkProperties refuses a run of tags and anchors, which the parser would nest without end.
func (b *builder) checkProperties(tokens token.Tokens) error {
	run := 0
	for _, t := range tokens {
		switch {
		case t.Type == token.TagType || t.Type == token.AnchorType:
			run++
		case t.Prev == nil || t.Prev.Type != token.AnchorType:
			run = 0
		}
		if run > 4 { // one of each for a map, and for its first key
			return b.syntaxError(b.lineOf(t), "a value takes one tag and one anchor at most")
		}
	}
	return nil
}

func (b *builder) lineOf(t *token.Token) int {
	return min(b.block.First+max(t.Position.Line, 1)-1, b.block.Last)
}

func (b *builder) errorAt(line int, d diag.Diagnostic) error {
	return b.doc.Place(&Node{Line: line, Offset: b.doc.indentOf(line)}, d)
}

func (b *builder) syntaxError(line int, cause string) error {
	return b.errorAt(line, invalidYAML(cause))
}

func invalidYAML(cause string) diag.Diagnostic {
	remedy := `write each entry as "key: value", indent the entries of a map alike, and quote a value that holds ": " or starts with a symbol`
	switch {
	case strings.Contains(cause, "escape"):
		remedy = "double each backslash, or use single quotes"
	case strings.Contains(cause, "quote"):
		remedy = "close the quote, and check the escapes inside it"
	case strings.Contains(cause, "bracket") || strings.Contains(cause, "']'") || strings.Contains(cause, "'}'") || strings.Contains(cause, "flow"):
		remedy = "close the bracket, and put commas between the items"
	}
	cause, _, _ = strings.Cut(cause, "\n")
	return diag.Errorf(diag.CodeSyntax, "invalid YAML: %.200s", cause).WithRemedy(remedy)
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
	case root.Kind == List && b.mayBeList && len(b.doc.Blocks) == 1:
		b.doc.Root = root
		return nil
	case root.Kind == List && b.mayBeList && b.block == &b.doc.Blocks[0]:
		return b.errorAt(b.doc.Blocks[1].First, diag.Errorf(diag.CodeWrongShape, "this line is not part of the list").
			WithRemedy(`indent it under its entry, or start a new entry with "- "`))
	case root.Kind != Map:
		remedy := `write it as "key: value", or start the line with # if it is a comment`
		return b.errorAt(b.block.First, diag.Errorf(diag.CodeWrongShape, "expected a key here, not %s", root.Kind).WithRemedy(remedy))
	case !b.block.Flow && root.Line > b.block.First && strings.IndexAny(strings.TrimSpace(b.doc.Lines[b.block.First-1].Text), "!&") == 0:
		// "!name:" looks like a key, but is a tag for the lines below it.
		return b.syntaxError(b.block.First, "a bare key cannot start with ! or &")
	case b.block.Flow && b.merged == nil && len(b.doc.Blocks) > 1:
		return b.syntaxError(b.block.First, "a map in braces must be the whole file, or the value of a key")
	}
	b.block.Pairs = root.Pairs
	return nil
}
