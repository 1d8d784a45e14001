package review

import (
	"fmt"
	"math"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

const (
	maxPart  = 512 << 10 // bytes of diff
	minPart  = 1 << 10
	maxParts = 30

	makeItSmaller = "leave generated files out with --exclude, or review it commit by commit with --commit"
)

// part is the diff of one prompt.
type part struct {
	files []string
	diff  string
}

// firstLine returns that of the part's first hunk, in the new file.
func (p part) firstLine() (line int) {
	_, hunk, _ := strings.Cut(p.diff, "\n@@ ")
	_, after, _ := strings.Cut(hunk, " +")
	_, _ = fmt.Sscanf(after, "%d", &line) // with no hunk it stays 0
	return line
}

// split is what a reviewer has not seen of the change, in the parts that its prompts can hold.
type split struct {
	news
	id    string
	parts []part
	// material is how many bytes each prompt has for what goes along with the diff.
	material int
}

// splitKey is the same for the routes that get the same prompts.
type splitKey struct {
	limit int
	since record.ID
}

func (r *review) splitFor(l *lane, route resolve.Route) (s *split, err error) {
	if s := l.splitOf[route.Candidate]; s != nil {
		return s, nil
	}
	n := r.newsFor(l, route)
	key := splitKey{r.cfg.Adapter(route.Provider).MaxPromptBytes, n.since.ID}
	if l.splits[key] == nil {
		l.splits[key], err = r.newSplit(l, route, n)
	}
	l.splitOf[route.Candidate] = l.splits[key]
	return l.splits[key], err
}

// newSplit returns the parts that fit a route's limit on a prompt. There is one even if no file is new.
func (r *review) newSplit(l *lane, route resolve.Route, n news) (*split, error) {
	s := &split{news: n, material: math.MaxInt32}
	room := maxPart
	limit := r.cfg.Adapter(route.Provider).MaxPromptBytes
	if limit > 0 {
		// An eighth is left for a second question, and ownWords for our headings and the rule on how to answer.
		const ownWords = 4 << 10
		s.material = limit / 4
		room = min(room, limit-limit/8-s.material-ownWords-len(l.brief))
	}
	if room < minPart {
		return nil, diag.Errorf(diag.CodeLimit, "%s takes a prompt of %d bytes, which leaves no room for a diff", route.Provider, limit).
			WithRemedy(fmt.Sprintf("raise adapters.%s.maxPromptBytes to at least %d, or shorten the brief of %s",
				route.Provider, limit+2*(minPart-room), l.policy.Lane))
	}
	var err error
	s.parts, err = cut(n.files, room)
	if err != nil {
		return nil, err
	}
	if len(s.parts) == 0 {
		s.parts = []part{{}}
	}
	var hashes []string
	for _, p := range s.parts {
		hashes = append(hashes, statefile.Hash(p.diff))
	}
	s.id = statefile.Hash(hashes...) + n.since.Digest
	return s, nil
}

// packer fills parts in the order of the files' paths, which keeps neighbours together.
type packer struct {
	room  int
	parts []part
	files []string
	diff  strings.Builder
}

// cut keeps a file whole if a part can hold it, and else each of its hunks that a part can hold.
func cut(files []change.File, room int) ([]part, error) {
	p := packer{room: room}
	sizes := map[string]int{}
	for _, f := range files {
		sizes[f.Path] = len(f.Patch)
		if len(f.Patch) <= room {
			p.add(f.Path, "", f.Patch)
			continue
		}
		header, hunks, err := hunksOf(f, room)
		if err != nil {
			return nil, err
		}
		for _, hunk := range hunks {
			p.add(f.Path, header, hunk)
		}
	}
	p.close()
	if len(p.parts) > maxParts {
		return nil, diag.Errorf(diag.CodeLimit, "the change needs %d parts of %d KiB, and at most %d are run; %s",
			len(p.parts), room>>10, maxParts, change.Largest(sizes)).WithRemedy(makeItSmaller)
	}
	return p.parts, nil
}

// add puts a piece of a file into the last part or a new one. The file's header goes before its first piece in each.
func (p *packer) add(file, header, piece string) {
	if piece == "" {
		return
	}
	goesOn := len(p.files) > 0 && p.files[len(p.files)-1] == file
	if goesOn && p.diff.Len()+len(piece) <= p.room {
		p.diff.WriteString(piece)
		return
	}
	if p.diff.Len()+len(header)+len(piece) > p.room {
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
func hunksOf(f change.File, room int) (header string, hunks []string, err error) {
	start := strings.Index(f.Patch, "\n@@ ") + 1
	header = f.Patch[:start]
	// Our header has notes that git's has not.
	parsed, _, err := gitdiff.Parse(strings.NewReader("--- a/file\n+++ b/file\n" + f.Patch[start:]))
	if err != nil || len(parsed) != 1 {
		return "", nil, diag.Errorf(diag.CodeFailed, "cannot split the diff: %v", err).At(f.Path, 0).WithRemedy(makeItSmaller)
	}
	room = max(room-len(header), minPart/2)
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
