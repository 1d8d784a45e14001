package normalize

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// mender returns a function that replaces one key's value, in a file too broken
// to be written anew. value is YAML, or "" to remove the key. The function
// returns nil unless that removes an error, adds none, and disturbs nothing else.
func mender(where slot, value string) func(*overlay.File, overlay.Place) []byte {
	return func(broken *overlay.File, place overlay.Place) []byte {
		doc := broken.Doc
		lines := make([]string, len(doc.Lines))
		for i, line := range doc.Lines {
			lines[i] = line.Raw + "\n"
		}
		if value == "" && !where.unknown && !newDraft(broken, place).isSparse() && len(doc.Blocks) > 0 {
			lines = append([]string{sparseMarker + "\n"}, lines...)
		}
		body := lines[len(lines)-len(doc.Lines):]
		for i, at := range occurrences(broken, where) {
			if i == 0 {
				splice(doc, body, at, value)
			} else {
				splice(doc, body, at, "") // a key that is set twice is set once afterwards
			}
		}
		data := doc.Text.Encode(strings.Join(lines, ""))
		if !improves(broken, overlay.Parse(doc.Path, data, place), where) {
			return nil
		}
		return data
	}
}

// occurrences returns each place where a key is written, in blocks that do not parse too.
func occurrences(file *overlay.File, where slot) []*yamlsrc.Node {
	var found []*yamlsrc.Node
	for _, mark := range file.Marks {
		if !where.unknown && mark.Key == where.key {
			found = append(found, mark.At)
		}
	}
	for _, block := range file.Doc.Blocks {
		raw := file.Doc.Lines[block.First-1].Raw
		name, _, _ := strings.Cut(raw, ":")
		name = strings.Trim(name, " \t\"'")
		if path, err := overlay.ParsePath(name); err == nil {
			name = path.Key
		}
		if name == where.key && (block.Pairs == nil || where.unknown) {
			found = append(found, &yamlsrc.Node{Line: block.First, Offset: len(raw) - len(strings.TrimLeft(raw, " \t"))})
		}
	}
	slices.SortStableFunc(found, func(a, b *yamlsrc.Node) int { return a.Line - b.Line })
	return found
}

// splice replaces the value of the key at a node. Comments stay where they are.
func splice(doc *yamlsrc.Doc, lines []string, at *yamlsrc.Node, value string) {
	first := doc.Lines[at.Line-1]
	lead, rest := first.Raw[:at.Offset], first.Raw[at.Offset:]
	key, old, _ := strings.Cut(rest, ":")
	if strings.TrimSpace(lead) != "" || strings.HasSuffix(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(old), first.Comment)), ",") {
		// In a flow map, where null is as good as no key.
		if value == "" {
			value = "null"
		}
		old = regexp.MustCompile(`^\s*(\[[^\]]*\]|"[^"]*"|'[^']*'|[^,}#]*[^,}#\s])?`).ReplaceAllLiteralString(old, "")
		lines[at.Line-1] = lead + key + ": " + value + old + "\n"
		return
	}
	for i := at.Line - 1; i < len(lines); i++ {
		line := doc.Lines[i]
		if line.Kind == yamlsrc.Blank {
			continue
		}
		inValue := line.Kind == yamlsrc.Literal || indentOf(line) > indentOf(first) ||
			indentOf(line) == indentOf(first) && strings.ContainsAny(line.Text[min(indentOf(line), len(line.Text)-1):][:1], "-]}") && line.Kind == yamlsrc.Content
		if i >= at.Line && !inValue {
			break
		}
		kept := line.Comment
		if i < at.Line && value != "" {
			kept = strings.TrimSpace(key + ": " + value + "  " + kept)
		}
		if lines[i] = ""; kept != "" {
			lines[i] = lead + kept + "\n"
		}
	}
}

// improves reports whether after has fewer errors than before, no new one, and all else that before had.
func improves(before, after *overlay.File, edited slot) bool {
	// Lines move, so an error is known by its code and the text of its line.
	type fault struct {
		code    diag.Code
		excerpt string
	}
	old, remaining := before.Diags.Filter(diag.SeverityError), after.Diags.Filter(diag.SeverityError)
	known := map[fault]bool{}
	for _, d := range old {
		known[fault{d.Code, d.Excerpt}] = true
	}
	isNew := func(d diag.Diagnostic) bool {
		// An error that shares a line with the edit has a new excerpt, but its old message.
		return !known[fault{d.Code, d.Excerpt}] && !slices.ContainsFunc(old, func(o diag.Diagnostic) bool { return o.Message == d.Message })
	}
	lost := func(l overlay.Leaf) bool {
		now, ok := after.Find(l.Key)
		return !strings.HasPrefix(l.Key+".", edited.key+".") && !l.IsMap() && (!ok || now.Value != l.Value)
	}
	lostUnknown := func(p yamlsrc.Pair) bool {
		return p.Key.Name() != edited.key && !slices.ContainsFunc(after.Unknown, func(q yamlsrc.Pair) bool { return p.Key.Name() == q.Key.Name() && samePair(p, q) })
	}
	return len(before.Doc.Lines) > 0 && len(remaining) < len(old) && !slices.ContainsFunc(remaining, isNew) &&
		!slices.ContainsFunc(before.Leaves, lost) && !slices.ContainsFunc(before.Unknown, lostUnknown) && lostComment(before.Doc, after.Doc) == ""
}
