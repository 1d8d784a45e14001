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

// mend starts the draft anew from its text with a change spliced in, if the file has errors.
// It returns those errors unless the change removes one, adds none, and disturbs nothing else.
func (d *draft) mend(c change) error {
	broken, errs := d.text, d.text.Diags.Err()
	if errs == nil || c.mend == nil || d.isCarried() { // a legacy file is never written
		return errs
	}
	m, err := c.mend(broken)
	keys := m.occurrences(broken)
	if err != nil || len(keys) == 0 {
		return errs
	}
	s := newSplicer(broken.Doc)
	for _, repeat := range slices.Backward(keys[1:]) {
		s.set(repeat, "")
	}
	s.set(keys[0], m.value)
	d.After = s.bytes(m.value == "" && !m.unknown && !d.isSparse())
	after := d.parse(d.After)
	d.leaves = slices.DeleteFunc(d.leaves, func(l overlay.Leaf) bool { return l.IsMap() || strings.HasPrefix(l.Key+".", m.key+".") })
	d.unknown = slices.DeleteFunc(d.unknown, func(p yamlsrc.Pair) bool { return p.Key.Name() == m.key })
	if m.valueIn(after) != m.value || !fewerErrors(broken, after) || d.loss(after) != "" {
		return errs
	}
	d.start(after)
	d.mended = true
	d.Changes = diag.List{diag.Notef(diag.CodeEdited, "mended an entry that had an error").At(d.source, 0)}
	return nil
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
	if i := overlay.Index(file.Leaves, m.key); i >= 0 && !m.unknown {
		return file.Leaves[i].YAML()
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
