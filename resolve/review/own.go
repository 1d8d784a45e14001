package review

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

// ownEntries returns, by key, the lines that were made here on any state of the change, and counts them.
// They are as they were stored, so that one of a later release reads the same everywhere.
func (r *review) ownEntries(ctx context.Context, shared *Shared) (map[string][]json.RawMessage, error) {
	files := map[string][]json.RawMessage{}
	take := func(kind, name string, all record.Record, isWanted func(record.Entry) bool) error {
		key := r.archive.key(kind, name)
		lines, err := r.archive.store.Load(ctx, r.archive.repository, key)
		for _, e := range all.NotIn(record.Decode(lines)) {
			if e.Signer == "" { // it is from a receipt
				lines = append(lines, e.Encode())
			}
		}
		for _, line := range lines {
			if e := record.Decode([]json.RawMessage{line})[0]; isWanted(e) {
				files[key] = append(files[key], line)
				shared.count(e)
			}
		}
		return err
	}
	everything := func(record.Entry) bool { return true }

	reviews, err := r.archive.reviews(ctx)
	if err != nil {
		return nil, err
	}
	digests, err := r.digestsOfCommits(ctx)
	if err != nil {
		return nil, err
	}
	digests = append(digests, r.subject.Digest)
	for _, e := range reviews {
		digests = append(digests, e.Digest)
	}
	slices.Sort(digests)
	var bearing []record.ID
	for _, digest := range slices.Compact(digests) {
		state, err := r.archive.stateAt(ctx, digest)
		if err == nil {
			err = take(changeKind, digest, state, everything)
		}
		if err != nil {
			return nil, err
		}
		_, dismissed := r.dismissed.Dismissals().Split(state.Standing())
		for _, d := range dismissed {
			bearing = append(bearing, record.Record(d.By).IDs()...)
			shared.mark(d.Finding, finding.StatusDismissed)
		}
		for _, d := range state.Disputes() {
			if d.Withdrawn && !hasFinding(state.Standing(), d.Finding.ID) {
				shared.mark(d.Finding, finding.StatusWithdrawn)
			}
		}
	}
	if r.archive.name != "" {
		err = take(nameKind, r.archive.name, nil, everything)
	}
	if err != nil {
		return nil, err
	}
	// Other dismissals tell of other branches' findings. One that is taken back may have been shared from any.
	return files, take(dismissalsKind, "", nil, func(e record.Entry) bool {
		return e.Dismissal != nil && len(e.Dismissal.Undoes) > 0 || slices.Contains(bearing, e.ID)
	})
}

func (s *Shared) count(e record.Entry) {
	if e.Dismissal != nil {
		s.Dismissals++
	}
	if e.Opinion != nil {
		s.Opinions++
	}
	if e.Opinion != nil && e.Opinion.Dispute != nil {
		s.Disputes++
	}
	for _, f := range (record.Record{e}).Standing() {
		if !slices.ContainsFunc(s.Findings, func(known finding.Finding) bool { return known.String() == f.Public().String() }) {
			s.Findings = append(s.Findings, f.Public())
		}
	}
}

// mark gives a status to each of the findings that is one of an answered finding's notes.
func (s *Shared) mark(answered record.Finding, status finding.Status) {
	for i, f := range s.Findings {
		isIt := func(n record.Note) bool { return n.File == f.File && n.Line == f.Line && n.Title == f.Title }
		if slices.ContainsFunc(answered.Notes, isIt) {
			s.Findings[i].Status = status
		}
	}
}

// digestsOfCommits returns that of each of the change's last few commits, as `review --commit` takes it.
func (r *review) digestsOfCommits(ctx context.Context) ([]string, error) {
	if r.opts.Commit != "" {
		return nil, nil
	}
	lines, err := r.subject.Repo.Unreplaced().Lines(ctx, "rev-list", "--max-count=20", "--no-merges", "--min-parents=1", "--parents", r.commits(), "--")
	if err != nil {
		return nil, err
	}
	var digests []string
	for _, line := range lines {
		alone := r.subject.Spec
		alone.Commit, alone.Base, _ = strings.Cut(line, " ")
		listed, err := alone.List(ctx)
		if err != nil {
			return nil, err
		}
		digests = append(digests, listed.Digest)
	}
	return digests, nil
}
