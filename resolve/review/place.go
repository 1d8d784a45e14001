package review

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

// places knows the files that some notes may mean, as the subject leaves them.
type places struct {
	subject change.Subject
	// texts has each that exists, or that the change deletes. It is nil for one whose lines cannot be counted.
	texts map[string]*record.Text
}

func readPlaces(ctx context.Context, subject change.Subject, names []string) places {
	const largest = 16 << 20
	p := places{subject: subject, texts: map[string]*record.Text{}}
	changed := subject.Paths()
	var files []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		for _, file := range p.spellings(name) {
			if slices.Contains(changed, file) {
				p.texts[file] = nil
			}
			// A model's words must not have us read what lies elsewhere.
			if filepath.IsLocal(file) && !strings.ContainsAny(file, "\x00\r\n") {
				files = append(files, file)
			}
		}
	}
	for file, data := range subject.Contents(ctx, slices.Compact(files), largest) {
		p.texts[file] = nil
		if data != nil {
			text := record.TextOf(data)
			p.texts[file] = &text
		}
	}
	return p
}

// spellings returns the paths that a model's name for a file may stand for, the most literal first.
func (p places) spellings(file string) []string {
	if file == "" {
		return nil
	}
	clean := path.Clean(strings.ReplaceAll(strings.Trim(file, "`"), `\`, "/"))
	for _, root := range []string{p.subject.Repo.Dir, layout.RealPath(p.subject.Repo.Dir)} {
		clean = strings.TrimPrefix(clean, filepath.ToSlash(root)+"/")
	}
	return []string{clean, strings.TrimPrefix(clean, "b/"), strings.TrimPrefix(clean, "a/")}
}

// placeNotes returns a reviewer's notes with their files as the subject names them, and what they are about.
func placeNotes(ctx context.Context, subject change.Subject, notes []finding.Note) []record.Note {
	var names []string
	for _, n := range notes {
		names = append(names, n.File)
	}
	p := readPlaces(ctx, subject, names)
	// Lines that were read after an edit may not be those that the reviewer saw.
	hasMoved := len(p.texts) > 0 && subject.Commit == "" && subject.HasMoved(ctx)
	var placed []record.Note
	for _, n := range notes {
		note := p.place(n)
		if hasMoved {
			note.Anchor = record.Anchor{Digest: subject.Digest}
		}
		placed = append(placed, note)
	}
	return placed
}

// place takes a note with no file for one about the whole change.
func (p places) place(n finding.Note) record.Note {
	note := record.Note{Note: n, Misplaced: n.File != "", Anchor: record.Anchor{Digest: p.subject.Digest}}
	for _, file := range slices.Backward(p.spellings(n.File)) {
		text, exists := p.texts[file]
		if exists {
			note.File, note.Misplaced = file, text != nil && n.Line > max(text.Lines(), 1)
		}
		if text != nil {
			note.Anchor = text.Anchor(n.Line, n.EndLine)
		}
	}
	return note
}

// follow returns the notes of a finding whose lines are still there, with the numbers that those have now.
func (p places) follow(f record.Finding) (record.Finding, bool) {
	var notes []record.Note
	for _, n := range f.Notes {
		isThere := n.Anchor.Digest == p.subject.Digest
		if text := p.texts[n.File]; text != nil && n.Anchor.Digest == "" {
			n, isThere = text.Follow(n)
		}
		if isThere {
			notes = append(notes, n)
		}
	}
	f.Notes = notes
	return f, len(notes) > 0
}
