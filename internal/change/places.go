package change

import (
	"context"
	"slices"
	"strconv"

	"github.com/agentsmode/agents-mode/internal/lazy"
)

// span is the part of a file's new content that a hunk is about. Line n is 2n, and the gap after it 2n+1.
type span struct{ first, last int }

var newSide = lazy.Regexp(`(?m)^@@ \S+ \+(\d+)(?:,(\d+))? @@`)

// ShowsAllOf reports whether s shows each place of a file that another change to the same commit does.
// It does not if the other takes back what came between their bases. The names of both must have been read.
func (s Subject) ShowsAllOf(ctx context.Context, other Subject, file File) (bool, error) {
	i := slices.IndexFunc(s.Files, func(f File) bool { return f.Path == file.Path })
	if i < 0 || s.Files[i] == file {
		return i >= 0, nil
	}
	shown, err := s.spans(ctx, file.Path)
	if err != nil {
		return false, err
	}
	changed, err := other.spans(ctx, file.Path)
	isUnshown := func(c span) bool {
		return !slices.ContainsFunc(shown, func(s span) bool { return s.first <= c.first && c.last <= s.last })
	}
	return !slices.ContainsFunc(changed, isUnshown), err
}

func (s Subject) spans(ctx context.Context, file string) ([]span, error) {
	patch, err := s.Repo.Unreplaced().Run(ctx, "diff-tree", "--unified=0", "--text", "--no-renames", s.Base, s.Commit, "--", file)
	var spans []span
	for _, header := range newSide().FindAllStringSubmatch(patch, -1) {
		start, _ := strconv.Atoi(header[1]) // the pattern has only digits
		lines := 1
		if header[2] != "" {
			lines, _ = strconv.Atoi(header[2])
		}
		if lines == 0 { // git then names the line before the gap
			start++
		}
		spans = append(spans, span{2*start - 1, 2*(start+lines) - 1})
	}
	return spans, err
}
