package review

import (
	"bytes"
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

// places knows the files that some findings may mean.
type places struct {
	project string
	lines   map[string]int // of each that exists
}

const (
	largestCounted = 16 << 20
	// anyLine is the count of a file that is too large to count, or that the change deletes.
	anyLine = 1<<31 - 1
)

// placeNotes returns a reviewer's notes with their files as the subject names them.
func placeNotes(ctx context.Context, subject change.Subject, notes []finding.Note) []record.Note {
	p := newPlaces(ctx, subject, notes)
	var placed []record.Note
	for _, n := range notes {
		n.File = p.name(n.File)
		placed = append(placed, record.Note{Note: n, Misplaced: !p.exists(n.File, n.Line)})
	}
	return placed
}

func newPlaces(ctx context.Context, subject change.Subject, notes []finding.Note) places {
	p := places{project: subject.Repo.Dir, lines: map[string]int{}}
	changed := map[string]bool{}
	for _, file := range subject.Paths() {
		changed[file] = true
	}
	wanted := map[string]bool{}
	for _, n := range notes {
		for _, file := range p.spellings(n.File) {
			// A model's words must not have us read what lies elsewhere.
			wanted[file] = changed[file] || filepath.IsLocal(file) && !strings.ContainsAny(file, "\x00\r\n")
		}
	}
	var files []string
	for file, isWanted := range wanted {
		if isWanted {
			files = append(files, file)
		}
		if changed[file] {
			p.lines[file] = anyLine
		}
	}
	for file, data := range contents(ctx, subject, files) {
		p.lines[file] = anyLine
		if data != nil {
			p.lines[file] = bytes.Count(bytes.TrimSuffix(data, []byte("\n")), []byte("\n")) + 1
		}
	}
	return p
}

// contents returns the files as they were reviewed. One that is there, but cannot be read, is nil.
func contents(ctx context.Context, subject change.Subject, files []string) map[string][]byte {
	if subject.Commit != "" && len(files) > 0 {
		stored, _ := subject.Repo.Files(ctx, subject.Commit, files, largestCounted) // those of the change still count
		return stored
	}
	contents := map[string][]byte{}
	for _, file := range files {
		data, _, err := textfile.Read(filepath.Join(subject.Repo.Dir, file), largestCounted)
		if !textfile.Missing(err) {
			contents[file] = data
		}
	}
	return contents
}

// spellings returns the paths that a model's name for a file may stand for, the most literal first.
func (p places) spellings(file string) []string {
	if file == "" {
		return nil
	}
	clean := path.Clean(strings.ReplaceAll(strings.Trim(file, "`"), `\`, "/"))
	for _, root := range []string{p.project, layout.RealPath(p.project)} {
		clean = strings.TrimPrefix(clean, filepath.ToSlash(root)+"/")
	}
	return []string{clean, strings.TrimPrefix(clean, "b/"), strings.TrimPrefix(clean, "a/")}
}

// name returns the path of the file that is meant, or the name as it was given.
func (p places) name(file string) string {
	for _, spelling := range p.spellings(file) {
		if p.lines[spelling] > 0 {
			return spelling
		}
	}
	return file
}

// exists takes a finding with no file for one about the whole change.
func (p places) exists(file string, line int) bool {
	return file == "" || p.lines[file] >= max(line, 1)
}
