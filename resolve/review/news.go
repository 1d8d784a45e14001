package review

import (
	"maps"
	"slices"

	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

// news is what a reviewer has not seen of a change.
type news struct {
	since record.Entry // the request for the state on which it gave its opinion; zero if it gets the whole change
	files []change.File
	left  []string // the files that are no longer in the change
}

// newsFor returns the whole change, unless the reviewer has given a whole opinion on an earlier state, and less than half is new.
func (r *review) newsFor(l *lane, route resolve.Route) news {
	whole := news{files: r.subject.Files}
	if r.opts.Again || l.policy.WholeOnly {
		return whole
	}
	for _, state := range r.past.states {
		request := state.LastRequest()
		if request.Request == nil || request.Request.Files == nil || !record.Has(r.judgeState(l, state).Counted.Whole(), route) {
			continue
		}
		// A finding that an edit had mended comes back with the file as it was.
		openThen, _ := r.past.dismissals.Split(state.Standing())
		doubted, objected := r.filesWithFindings(l, slices.Concat(openThen, r.past.open))
		n := r.newsSince(request, doubted)
		// A finding outside the change does not say which file has caused it.
		isOutside := func(file string) bool {
			return !request.Request.Changes(file) && !slices.Contains(r.subject.Paths(), file)
		}
		if slices.ContainsFunc(objected, isOutside) || 2*sizeOf(n.files) > sizeOf(whole.files) {
			return whole
		}
		return n
	}
	return whole
}

// judgeState judges a lane on an earlier state of the change.
func (r *review) judgeState(l *lane, state record.Record) record.Lane {
	then := r.subject
	then.Digest = state.LastRequest().Digest
	return record.Judge([]record.Policy{l.policy}, then, state, r.dismissed.Dismissals()).Lanes[0]
}

// filesWithFindings returns the files of a lane's notes, and those of the notes that hold its gate. A note with no place has "".
func (r *review) filesWithFindings(l *lane, findings []record.Finding) (doubted, objected []string) {
	for _, f := range findings {
		for _, n := range f.Notes {
			if !r.isFor(l, n) {
				continue
			}
			doubted = append(doubted, n.File)
			if n.Misplaced {
				n.File = ""
			}
			if n.Holds(l.policy.FailOn) {
				objected = append(objected, n.File)
			}
		}
	}
	return doubted, objected
}

func (r *review) newsSince(request record.Entry, doubted []string) news {
	n := news{since: request}
	then, now := request.Request.Files, record.FilesOf(r.subject)
	for _, f := range r.subject.Files {
		if f.IsWork() && (then[f.Path] != now[f.Path] || slices.Contains(doubted, f.Path)) {
			n.files = append(n.files, f)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(then)) {
		if _, stays := now[file]; !stays {
			n.left = append(n.left, file)
		}
	}
	return n
}

func sizeOf(files []change.File) (bytes int) {
	for _, f := range files {
		bytes += len(f.Patch)
	}
	return bytes
}

// isRebasedSince reports whether the base has moved since a request, and has brought changes to the change's own files.
func (r *review) isRebasedSince(request record.Entry) bool {
	then := request.Request
	return then != nil && then.Base != r.subject.Base && slices.ContainsFunc(r.subject.Files, func(f change.File) bool {
		was, found := then.Files[f.Path]
		return found && was.RenamedFrom == "" && f.OldPath == "" && was.Before != f.Before
	})
}
