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

// verify reads the new bytes back, and refuses them unless they hold just the
// draft's values and every comment of the user's.
func (d *draft) verify(after []byte) error {
	path := d.file.Doc.Path
	got := overlay.Parse(path, after, d.place)
	loss := ""
	if errs := got.Diags.Filter(diag.SeverityError); len(errs) > 0 {
		loss = "would not load (" + errs[0].Message + ")"
	} else if key := firstDifference(d.leaves, got.Leaves); key != "" {
		loss = "would change " + key
	} else if !slices.EqualFunc(d.unknown, got.Unknown, samePair) {
		loss = "would change an unknown key"
	} else if comment := lostComment(d.file.Doc, got.Doc); comment != "" {
		loss = fmt.Sprintf("would lose the comment %.60q", comment)
	}
	if loss == "" {
		return nil
	}
	return diag.Errorf(diag.CodeUnsafe, "the file is left as it is, because its canonical form %s", loss).At(path, 0).
		WithRemedy("make the change by hand, or write the unusual parts of the file more simply")
}

// samePair compares two entries both as YAML and as a calling program is given them.
func samePair(a, b yamlsrc.Pair) bool {
	return yamlsrc.Equal(a.Key, b.Key) && yamlsrc.Equal(a.Value, b.Value) &&
		a.Key.Name() == b.Key.Name() && bytes.Equal(a.Value.JSON(), b.Value.JSON())
}

// firstDifference returns a key that has another value in b than in a, or "".
func firstDifference(a, b []overlay.Leaf) string {
	values := make(map[string]string, len(a))
	for _, leaf := range a {
		values[leaf.Key] = leaf.Value
	}
	for _, leaf := range b {
		if value, ok := values[leaf.Key]; !ok || value != leaf.Value {
			return leaf.Key
		}
		delete(values, leaf.Key)
	}
	for key := range values {
		return key
	}
	return ""
}

// lostComment returns a user's comment that after holds less often than before, or "".
func lostComment(before, after *yamlsrc.Doc) string {
	balance := map[string]int{}
	for _, line := range after.Lines {
		balance[withoutStock(line.Comment, anyKey)]++
	}
	for _, line := range before.Lines {
		own := withoutStock(line.Comment, anyKey)
		if balance[own]--; own != "" && balance[own] < 0 {
			return own
		}
	}
	return ""
}

// discards reports whether some line of before is gone from after, and not just moved or given a comment.
func discards(before, after *yamlsrc.Doc) bool {
	split := func(line yamlsrc.Line) []string {
		code := strings.TrimSuffix(strings.TrimSpace(line.Raw), line.Comment)
		return []string{strings.TrimSpace(code), line.Comment}
	}
	present := map[string]bool{"": true}
	for _, line := range after.Lines {
		for _, part := range split(line) {
			present[part] = true
		}
	}
	return slices.ContainsFunc(before.Lines, func(line yamlsrc.Line) bool {
		return slices.ContainsFunc(split(line), func(part string) bool { return !present[part] })
	})
}
