package review

import (
	"bytes"
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve/finding"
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

func (r *review) onDisk(file string) string { return filepath.Join(r.spec.Repo.Dir, file) }

func (r *review) newPlaces(ctx context.Context, notes []finding.Note) places {
	p := places{project: r.spec.Repo.Dir, lines: map[string]int{}}
	changed := map[string]bool{}
	for _, file := range r.paths() {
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
	for file, data := range r.contents(ctx, files) {
		p.lines[file] = anyLine
		if data != nil {
			p.lines[file] = bytes.Count(bytes.TrimSuffix(data, []byte("\n")), []byte("\n")) + 1
		}
	}
	return p
}

// contents returns the files as they were reviewed. One that is there, but cannot be read, is nil.
func (r *review) contents(ctx context.Context, files []string) map[string][]byte {
	if r.spec.Commit != "" && len(files) > 0 {
		stored, _ := r.spec.Repo.Files(ctx, r.spec.Commit, files, largestCounted) // those of the change still count
		return stored
	}
	contents := map[string][]byte{}
	for _, file := range files {
		if data, _, err := textfile.Read(r.onDisk(file), largestCounted); !textfile.Missing(err) {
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
