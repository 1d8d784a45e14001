package yamlsrc_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// parse reads a file in which no key is ours.
func parse(text string) *yamlsrc.Doc {
	return yamlsrc.Parse("f.yaml", []byte(text), func(string) (int, bool) { return 0, false })
}

// A tree is nil, a string, a []any or a []entry: a value as both parsers can give it.
type entry struct{ Key, Value any }

func tree(n *yamlsrc.Node) any {
	switch n.Kind {
	case yamlsrc.Scalar:
		return n.Text
	case yamlsrc.List:
		items := []any{}
		for _, item := range n.Items {
			items = append(items, tree(item))
		}
		return items
	case yamlsrc.Map:
		entries := []entry{}
		for _, p := range n.Pairs {
			entries = append(entries, entry{tree(p.Key), tree(p.Value)})
		}
		return entries
	default:
		return nil
	}
}

// oracle reads one map with yaml.v3. It declines merge keys, which that parser's tree leaves unexpanded.
func oracle(text string) (root []entry, ok bool) {
	var doc, next yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	if decoder.Decode(&doc) != nil || !errors.Is(decoder.Decode(&next), io.EOF) || len(doc.Content) != 1 {
		return nil, false
	}
	budget := 1000
	var convert func(n *yaml.Node) any
	convert = func(n *yaml.Node) any {
		if budget--; budget < 0 || n.Tag == "!!merge" {
			budget = -1
			return nil
		}
		switch n.Kind {
		case yaml.AliasNode:
			return convert(n.Alias)
		case yaml.SequenceNode:
			items := []any{}
			for _, item := range n.Content {
				items = append(items, convert(item))
			}
			return items
		case yaml.MappingNode:
			entries := []entry{}
			for pair := range slices.Chunk(n.Content, 2) {
				entries = append(entries, entry{convert(pair[0]), convert(pair[1])})
			}
			return entries
		}
		if n.Tag == "!!null" {
			return nil
		}
		return n.Value
	}
	root, ok = convert(doc.Content[0]).([]entry)
	return root, ok && budget >= 0
}

// checkComments removes the comments, which must change nothing, and alters
// the text after every other #, which must.
func checkComments(t *testing.T, doc *yamlsrc.Doc, want []entry) {
	t.Helper()
	lines := make([]string, len(doc.Lines))
	for i, line := range doc.Lines {
		lines[i] = line.Raw
		if line.Comment != "" {
			before, found := strings.CutSuffix(strings.TrimRight(line.Raw, " \t"), line.Comment)
			if !found {
				t.Errorf("line %d does not end in its comment %q", i+1, line.Comment)
			}
			lines[i] = before + "#"
		}
	}
	if got, _ := oracle(strings.Join(lines, "\n") + "\n"); !cmp.Equal(want, got) {
		t.Errorf("data was taken for a comment:\n%s", cmp.Diff(want, got))
	}
	for i, line := range lines {
		if at := strings.LastIndexByte(strings.TrimSuffix(line, doc.Lines[i].Comment[:min(1, len(doc.Lines[i].Comment))]), '#'); at >= 0 {
			altered := slices.Clone(lines)
			altered[i] = line[:at+1] + "\\e" + line[at+1:]
			if got, _ := oracle(strings.Join(altered, "\n") + "\n"); cmp.Equal(want, got) {
				t.Errorf("the comment of line %d was missed", i+1)
			}
		}
	}
}

// checkBlocks reads each block's lines alone, and expects no content between blocks.
func checkBlocks(t *testing.T, doc *yamlsrc.Doc) {
	t.Helper()
	covered := make([]bool, len(doc.Lines))
	for _, block := range doc.Blocks {
		var text strings.Builder
		for i := block.First - 1; i < block.Last; i++ {
			text.WriteString(doc.Lines[i].Text + "\n")
			covered[i] = true
		}
		if !block.Flow && len(block.Pairs) != 1 {
			t.Errorf("the block on line %d holds %d keys", block.First, len(block.Pairs))
		}
		if !block.KeepsBlanks {
			text.WriteString("\n")
		}
		if len(block.Aliases) > 0 || block.Flow {
			continue
		}
		want := tree(&yamlsrc.Node{Kind: yamlsrc.Map, Pairs: block.Pairs})
		if diff := cmp.Diff(want, tree(parse(text.String()).Root)); diff != "" {
			t.Errorf("the block on line %d reads differently alone:\n%s", block.First, diff)
		}
	}
	for i, line := range doc.Lines {
		if !covered[i] && (line.Kind == yamlsrc.Content || line.Kind == yamlsrc.Literal) {
			t.Errorf("line %d is in no block", i+1)
		}
	}
}
