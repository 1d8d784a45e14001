package normalize

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// checked returns the rendered draft if it reads back right, or else a plainer rendering that does.
func (d *draft) checked(rendered []byte) ([]byte, error) {
	if d.difference(d.parse(rendered)) == "" {
		return rendered, nil
	}
	// Some unknown key reads differently in its new place, so spell them all out.
	rendered = d.render(nil).bytes()
	if loss := d.difference(d.parse(rendered)); loss != "" {
		return nil, diag.Errorf(diag.CodeUnsafe, "the file is left as it is, because its canonical form %s", loss).At(d.source, 0).
			WithRemedy("make the change by hand, or write the unusual parts of the file more simply")
	}
	return rendered, nil
}

// difference is "" if a file loads, and holds just the draft's values and every comment of the user's.
func (d *draft) difference(got *overlay.File) string {
	if errs := got.Diags.Filter(diag.SeverityError); len(errs) > 0 {
		return "would not load (" + errs[0].Message + ")"
	}
	if len(got.Leaves) > len(d.leaves) || len(got.Unknown) > len(d.unknown) {
		return "would set more than it did"
	}
	return d.loss(got)
}

// loss is "" if a file has each of the draft's values, and every comment of the user's.
func (d *draft) loss(got *overlay.File) string {
	values := make(map[string]string, len(got.Leaves))
	for _, leaf := range got.Leaves {
		values[leaf.Key] = leaf.Value
	}
	for _, leaf := range d.leaves {
		if values[leaf.Key] != leaf.Value {
			return "would change " + leaf.Key
		}
	}
	if !holdsAll(got.Unknown, d.unknown) {
		return "would change an unknown key"
	}
	if comment := lostComment(d.text.Doc, got.Doc); comment != "" {
		return fmt.Sprintf("would lose the comment %.60q", comment)
	}
	return ""
}

// holdsAll reports whether a map has some entries. They may be in any order, since a merge key's come last.
func holdsAll(pairs, wanted []yamlsrc.Pair) bool {
	byName := make(map[string]yamlsrc.Pair, len(pairs))
	for _, pair := range pairs {
		byName[pair.Key.Name()] = pair
	}
	return !slices.ContainsFunc(wanted, func(want yamlsrc.Pair) bool {
		got, ok := byName[want.Key.Name()]
		return !ok || !yamlsrc.Equal(want.Key, got.Key) || !sameValue(want.Value, got.Value)
	})
}

// sameValue compares two values both as YAML and as a calling program is given them.
func sameValue(a, b *yamlsrc.Node) bool {
	if a.Kind == yamlsrc.Map && b.Kind == yamlsrc.Map {
		return a.Tag == b.Tag && len(a.Pairs) == len(b.Pairs) && holdsAll(b.Pairs, a.Pairs)
	}
	return yamlsrc.Equal(a, b) && bytes.Equal(a.JSON(), b.JSON())
}

// lostComment returns a user's comment that after holds less often than before, or "".
func lostComment(before, after *yamlsrc.Doc) string {
	balance := map[string]int{}
	for _, line := range after.Lines {
		balance[withoutStock(line.Comment, anyKey)]++
	}
	for _, line := range before.Lines {
		own := withoutStock(line.Comment, anyKey)
		balance[own]--
		if own != "" && balance[own] < 0 {
			return own
		}
	}
	return ""
}

// discardsUnasked reports whether making the file canonical, with no edit, would drop or respell any of it.
// A line that is only moved, or given a comment, is still there.
func (d *draft) discardsUnasked() bool {
	var plain draft
	plain.start(d.original)
	split := func(line yamlsrc.Line) []string {
		code := strings.TrimSuffix(strings.TrimSpace(line.Raw), line.Comment)
		return []string{strings.TrimSpace(code), line.Comment}
	}
	present := map[string]bool{"": true}
	for _, line := range plain.render(plain.keptBlocks()).lines {
		for _, part := range split(line) {
			present[part] = true
		}
	}
	return len(plain.notes) > 0 || slices.ContainsFunc(d.original.Doc.Lines, func(line yamlsrc.Line) bool {
		return slices.ContainsFunc(split(line), func(part string) bool { return !present[part] })
	})
}
