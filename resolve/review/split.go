package review

import (
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

const (
	maxPart  = 512 << 10 // bytes of diff
	maxParts = 30

	makeItSmaller = "leave generated files out with --exclude, or review it commit by commit with --commit"
)

// part is the diff of one prompt.
type part struct {
	files []string
	diff  string
}

// packer fills parts in the order of the files' paths, which keeps neighbours together.
type packer struct {
	parts []part
	files []string
	diff  strings.Builder
}

// split keeps a file whole if a part can hold it, and else each of its hunks that a part can hold.
func split(files []change.File) ([]part, error) {
	var p packer
	sizes := map[string]int{}
	for _, f := range files {
		sizes[f.Path] = len(f.Patch)
		if len(f.Patch) <= maxPart {
			p.add(f.Path, "", f.Patch)
			continue
		}
		header, hunks, err := hunksOf(f)
		if err != nil {
			return nil, err
		}
		for _, hunk := range hunks {
			p.add(f.Path, header, hunk)
		}
	}
	p.close()
	if len(p.parts) > maxParts {
		return nil, diag.Errorf(diag.CodeLimit, "the change needs %d parts, and at most %d are run; %s",
			len(p.parts), maxParts, change.Largest(sizes)).WithRemedy(makeItSmaller)
	}
	return p.parts, nil
}

// add puts a piece of a file into the last part or a new one. The file's header goes before its first piece in each.
func (p *packer) add(file, header, piece string) {
	if piece == "" {
		return
	}
	goesOn := len(p.files) > 0 && p.files[len(p.files)-1] == file
	if goesOn && p.diff.Len()+len(piece) <= maxPart {
		p.diff.WriteString(piece)
		return
	}
	if p.diff.Len()+len(header)+len(piece) > maxPart {
		p.close()
	}
	p.files = append(p.files, file)
	p.diff.WriteString(header)
	p.diff.WriteString(piece)
}

func (p *packer) close() {
	if len(p.files) > 0 {
		p.parts = append(p.parts, part{p.files, p.diff.String()})
	}
	p.files = nil
	p.diff.Reset()
}

// hunksOf returns a file's header, and hunks that each fit into a part beside it.
func hunksOf(f change.File) (header string, hunks []string, err error) {
	start := strings.Index(f.Patch, "\n@@ ") + 1
	header = f.Patch[:start]
	// Our header has notes that git's has not.
	parsed, _, err := gitdiff.Parse(strings.NewReader("--- a/file\n+++ b/file\n" + f.Patch[start:]))
	if err != nil || len(parsed) != 1 {
		return "", nil, diag.Errorf(diag.CodeFailed, "cannot split the diff: %v", err).At(f.Path, 0).WithRemedy(makeItSmaller)
	}
	room := maxPart - len(header)
	for _, hunk := range parsed[0].TextFragments {
		if text := hunk.String(); len(text) <= room {
			hunks = append(hunks, text)
		} else {
			hunks = append(hunks, cutHunk(hunk, room)...)
		}
	}
	return header, hunks, nil
}

// cutHunk makes several hunks of one, each with the right line numbers. A line that no part can hold goes on in the next.
func cutHunk(whole *gitdiff.TextFragment, room int) (hunks []string) {
	room -= 256 // for the hunk's header, and a note on a missing line end
	piece := gitdiff.TextFragment{OldPosition: whole.OldPosition, NewPosition: whole.NewPosition}
	size := 0
	finish := func() {
		hunks = append(hunks, piece.String())
		piece = gitdiff.TextFragment{OldPosition: piece.OldPosition + piece.OldLines, NewPosition: piece.NewPosition + piece.NewLines}
		size = 0
	}
	add := func(line gitdiff.Line) {
		if size+len(line.Line) >= room && size > 0 {
			finish()
		}
		piece.Lines = append(piece.Lines, line)
		size += 1 + len(line.Line)
		piece.OldLines += count(line.Old())
		piece.NewLines += count(line.New())
	}
	for _, line := range whole.Lines {
		for len(line.Line) >= room {
			start := strings.TrimSuffix(textfile.Shorten(line.Line, room-1), "…")
			add(gitdiff.Line{Op: line.Op, Line: start})
			finish()
			piece.OldPosition -= count(line.Old())
			piece.NewPosition -= count(line.New())
			line.Line = line.Line[len(start):]
		}
		add(line)
	}
	finish()
	return hunks
}

func count(isCounted bool) int64 {
	if isCounted {
		return 1
	}
	return 0
}
