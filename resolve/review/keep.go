package review

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// newEntry returns an entry that comes after those of the record, and after one more, even if a clock was ahead.
func (r *review) newEntry(after record.Entry) record.Entry {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now().UTC()
	for _, e := range append(slices.Clip(r.record), after) {
		if !now.After(e.Time) {
			now = e.Time.Add(time.Microsecond)
		}
	}
	return record.Entry{Version: record.Version, ID: record.ID(ledger.NewRunID()), Time: now, Digest: r.subject.Digest}
}

// add puts an entry into the record. One that cannot be stored still counts in this review, and draws a warning.
func (r *review) add(ctx context.Context, e record.Entry) {
	r.mu.Lock()
	r.record = record.Merge(r.record, record.Record{e})
	r.mu.Unlock()
	err := r.archive.add(ctx, changeKind, e.Digest, e)
	if err == nil {
		return
	}
	message := "this review cannot be stored, so no receipt is kept"
	if e.Opinion != nil && e.Opinion.Verdict != resolve.VerdictPass {
		message = "an objection cannot be stored, so a check will not see it, and any earlier PASS of this change stays in force"
	}
	// The cause may name a path or a server, so it stays out of the message, which may be posted.
	r.warn(diag.Warningf(diag.CodeUnwritable, "%s", message).WithRemedy("mend this, and review again: " + err.Error()))
}

// opinionOf returns an attempt's answer as the record holds it, or nil if it gave none.
func (r *review) opinionOf(ctx context.Context, question record.Question, route resolve.Route, a dispatch.Attempt) *record.Opinion {
	if a.Outcome != provider.OutcomeOK {
		return nil
	}
	summary, notes := r.storable(a)
	o := &record.Opinion{
		Request: r.request.ID, Question: question, Route: route, ActualModel: a.ActualModel,
		Verdict: a.Verdict, CutOff: a.CutOff, Summary: summary, Notes: placeNotes(context.WithoutCancel(ctx), r.subject, notes),
	}
	o.KeepBehind(r.past.open)
	return o
}

// keep adds an opinion to the record. It may be nil.
func (r *review) keep(ctx context.Context, o *record.Opinion) {
	if o != nil {
		e := r.newEntry(record.Entry{})
		e.Opinion = o
		r.add(ctx, e)
	}
}

// storable bounds what a reviewer wrote, and takes this machine's folders out of it.
func (r *review) storable(a dispatch.Attempt) (summary string, notes []finding.Note) {
	const mostFindings, longestText = 200, 8 << 10
	local := withoutFolders(r.subject.Repo.Dir, r.cfg.Location().Home)
	summary, notes = a.Summary, slices.Clone(a.Findings)
	if summary == "" && len(notes) == 0 {
		summary = a.Answer
	}
	summary = textfile.Shorten(local.Replace(summary), 4*longestText)
	if len(notes) > mostFindings {
		summary += fmt.Sprintf(" (Only the gravest %d of its %d findings are kept.)", mostFindings, len(notes))
		slices.SortStableFunc(notes, finding.GravestFirst)
		notes = notes[:mostFindings]
	}
	for i := range notes {
		for _, text := range []*string{&notes[i].File, &notes[i].Title, &notes[i].Body} {
			*text = textfile.Shorten(local.Replace(*text), longestText)
		}
	}
	return summary, notes
}

// withoutFolders makes paths start from the project, or from ~.
func withoutFolders(project, home string) *strings.Replacer {
	const slash = string(filepath.Separator)
	var pairs []string
	for _, dir := range []string{layout.RealPath(project), project} {
		if filepath.Dir(dir) != dir {
			pairs = append(pairs, dir+slash, "")
		}
	}
	if home != "" && filepath.Dir(home) != home {
		pairs = append(pairs, home+slash, "~"+slash)
	}
	return strings.NewReplacer(pairs...)
}
