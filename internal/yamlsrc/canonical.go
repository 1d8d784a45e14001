package yamlsrc

import "strings"

// usualKeys is room for the keys of any map in a file as we write it.
const usualKeys = 16

// readCanonical fills the doc if its text has exactly the form that the
// normalizer writes: maps indented by two spaces, bare words, lists of them in
// brackets, and comments. It reports false on anything else, however valid,
// and the doc must then be thrown away. It exists only for speed.
func (doc *Doc) readCanonical() bool {
	body := doc.Text.Body
	lineCount, itemCount := strings.Count(body, "\n")+1, strings.Count(body, ",")+strings.Count(body, "[")
	if lineCount > MaxKeys || itemCount > MaxItems {
		return false
	}
	r := canonicalReader{arena: &doc.nodes}
	doc.Lines, doc.Blocks = make([]Line, 0, lineCount), make([]Block, 0, usualKeys)
	doc.Root.Pairs = make([]Pair, 0, usualKeys)
	open := append(make([]*Node, 0, 4), doc.Root) // the map at each depth; the last may still be null
	for raw := range strings.Lines(body) {
		r.line, r.text = r.line+1, strings.TrimSuffix(raw, "\n")
		r.pos = len(r.text) - len(strings.TrimLeft(r.text, " "))
		line, indent := Line{Raw: r.text, Text: r.text}, r.pos
		if r.pos < len(r.text) && r.text[r.pos] != '#' {
			pair, ok := r.pair()
			if !ok || indent%2 != 0 || indent/2 >= min(len(open), MaxDepth-1) {
				return false
			}
			parent := open[indent/2]
			if parent.Kind == Null {
				*parent = Node{Kind: Map, Line: r.line, Offset: indent, Pairs: make([]Pair, 0, usualKeys)}
			}
			parent.Pairs, open = append(parent.Pairs, pair), open[:indent/2+1]
			if pair.Value.Kind == Null {
				open = append(open, pair.Value)
			}
			if indent == 0 {
				doc.Blocks = append(doc.Blocks, Block{First: r.line, Pairs: parent.Pairs[len(parent.Pairs)-1 : len(parent.Pairs) : len(parent.Pairs)]})
			}
			line.Kind, doc.Blocks[len(doc.Blocks)-1].Last = Content, r.line
		}
		if r.pos < len(r.text) {
			if line.Kind == Content && !r.skip("  ") || !strings.HasPrefix(r.text[r.pos:], "#") {
				return false
			}
			line.Comment = strings.TrimRight(r.text[r.pos:], " \t")
		}
		doc.Lines = append(doc.Lines, line)
	}
	return true
}

// canonicalReader is a place in one line.
type canonicalReader struct {
	*arena
	text      string
	line, pos int
}

func (r *canonicalReader) skip(prefix string) bool {
	found := strings.HasPrefix(r.text[r.pos:], prefix)
	if found {
		r.pos += len(prefix)
	}
	return found
}

// word reads a scalar that starts with a letter or a digit, and is not null.
func (r *canonicalReader) word() (*Node, bool) {
	n := r.node(r.line, r.pos)
	return n, r.wordInto(n)
}

func (r *canonicalReader) wordInto(n *Node) bool {
	end := r.pos
	for end < len(r.text) && isNameByte(r.text[end]) {
		end++
	}
	n.plain(r.text[r.pos:end])
	n.Offset, r.pos = r.pos, end
	return n.Kind == Scalar && n.Text[0] != '-' && n.Text[0] != '.'
}

// pair reads "key:", "key: word" or "key: [word, word]".
func (r *canonicalReader) pair() (Pair, bool) {
	key, ok := r.word()
	value := r.node(r.line, r.pos)
	switch {
	case !ok || !r.skip(":"):
		return Pair{}, false
	case r.skip(" ["):
		ok = r.listInto(value)
	case r.pos < len(r.text) && !strings.HasPrefix(r.text[r.pos:], "  #"):
		ok = r.skip(" ") && r.wordInto(value)
	}
	return Pair{key, value}, ok
}

// listInto reads the rest of "[word, word]".
func (r *canonicalReader) listInto(n *Node) bool {
	n.Kind, n.Offset, n.Items = List, r.pos-1, make([]*Node, 0, 3)
	for !r.skip("]") {
		if len(n.Items) > 0 && !r.skip(", ") || len(n.Items) == MaxItems {
			return false
		}
		item, ok := r.word()
		if !ok {
			return false
		}
		n.Items = append(n.Items, item)
	}
	return true
}
