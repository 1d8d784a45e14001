package normalize

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// mending is an edit to a file that is too broken to be written anew.
type mending struct {
	slot
	value string // as YAML; "" removes the key
}

// apply returns the edited file, or nil unless the edit removes an error, adds
// none, and disturbs nothing else.
func (m mending) apply(broken *overlay.File, place overlay.Place) []byte {
	keys := m.occurrences(broken)
	if len(keys) == 0 {
		return nil
	}
	s := newSplicer(broken.Doc)
	for _, repeat := range slices.Backward(keys[1:]) {
		s.set(repeat, "")
	}
	s.set(keys[0], m.value)
	data := s.bytes(m.value == "" && !m.unknown && !newDraft(broken, place).isSparse())
	after := overlay.Parse(broken.Doc.Path, data, place)
	if m.valueIn(after) != m.value || !fewerErrors(broken, after) || !m.keepsTheRest(broken, after) {
		return nil
	}
	return data
}

// occurrences returns each place where the key is written, in order, in blocks that do not parse too.
func (m mending) occurrences(file *overlay.File) []*yamlsrc.Node {
	var found []*yamlsrc.Node
	for _, mark := range file.Marks {
		if !m.unknown && mark.Key == m.key {
			found = append(found, mark.At)
		}
	}
	for _, block := range file.Doc.Blocks {
		for _, pair := range block.Pairs {
			if m.unknown && pair.Key.Name() == m.key {
				found = append(found, pair.Key)
			}
		}
		if raw := file.Doc.Lines[block.First-1].Raw; block.Pairs == nil && keyOfLine(raw) == m.key {
			found = append(found, &yamlsrc.Node{Line: block.First, Offset: len(raw) - len(strings.TrimLeft(raw, " \t"))})
		}
	}
	slices.SortFunc(found, func(a, b *yamlsrc.Node) int { return cmp.Or(a.Line-b.Line, a.Offset-b.Offset) })
	return slices.Compact(found)
}

// keyOfLine returns the key that a line starts with, in canonical spelling if it is ours.
func keyOfLine(line string) string {
	name, _, _ := strings.Cut(line, ":")
	name = strings.Trim(name, " \t\"'")
	if path, err := overlay.ParsePath(name); err == nil {
		return path.Key
	}
	return name
}

// valueIn returns the key's value in a file as YAML, or "".
func (m mending) valueIn(file *overlay.File) string {
	if leaf, ok := file.Find(m.key); ok && !m.unknown {
		return leaf.YAML()
	}
	if i := slices.IndexFunc(file.Unknown, func(p yamlsrc.Pair) bool { return p.Key.Name() == m.key }); i >= 0 {
		return file.Unknown[i].Value.Flow()
	}
	return ""
}

// fewerErrors reports whether after has some of before's errors, and no other.
func fewerErrors(before, after *overlay.File) bool {
	old, remaining := before.Diags.Filter(diag.SeverityError), after.Diags.Filter(diag.SeverityError)
	isNew := func(d diag.Diagnostic) bool {
		// A message changes if it names a line that moved, and an excerpt if it shares the edit's line.
		return !slices.ContainsFunc(old, func(o diag.Diagnostic) bool {
			return o.Code == d.Code && (o.Message == d.Message || o.Excerpt == d.Excerpt)
		})
	}
	return len(remaining) < len(old) && !slices.ContainsFunc(remaining, isNew)
}

// keepsTheRest reports whether after has before's comments, and its values for all other keys.
func (m mending) keepsTheRest(before, after *overlay.File) bool {
	lostLeaf := func(l overlay.Leaf) bool {
		now, ok := after.Find(l.Key)
		return !strings.HasPrefix(l.Key+".", m.key+".") && !l.IsMap() && (!ok || now.Value != l.Value)
	}
	lostUnknown := func(p yamlsrc.Pair) bool {
		return p.Key.Name() != m.key && !slices.ContainsFunc(after.Unknown, func(q yamlsrc.Pair) bool {
			return p.Key.Name() == q.Key.Name() && samePair(p, q)
		})
	}
	return !slices.ContainsFunc(before.Leaves, lostLeaf) && !slices.ContainsFunc(before.Unknown, lostUnknown) &&
		lostComment(before.Doc, after.Doc) == ""
}
