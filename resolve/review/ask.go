package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// takeTurn waits for any other review on this machine that asks the same, and reads what that one has added.
func (r *review) takeTurn(ctx context.Context) (release func(), err error) {
	if r.opts.Again || len(r.lanes) == 0 {
		return func() {}, nil
	}
	name := statefile.Hash(append([]string{r.archive.repository, r.subject.Digest, r.opts.Note}, r.opts.Exclude...)...)
	path := filepath.Join(cmp.Or(r.cfg.Location().State, os.TempDir()), "reviews-running", name)
	release, err = safefile.TryHold(ctx, path, "", time.Second)
	if errors.Is(err, diag.CodeLocked) {
		r.notify("waiting for another review of this same change")
		release, err = safefile.Hold(ctx, path)
	}
	if ctx.Err() != nil && err != nil {
		return nil, err
	}
	if err != nil {
		release = func() {} // the lock only saves calls
	}

	before := r.record
	err = r.reload(ctx)
	if err != nil {
		release()
		return nil, err
	}
	for _, e := range r.record.NotIn(before) {
		for _, l := range r.lanes {
			l.isSettled = l.isSettled || e.Opinion != nil && e.Opinion.Lane == l.policy.Lane && !e.Opinion.IsWhole()
		}
	}
	return release, nil
}

// reload adds what others have stored meanwhile.
func (r *review) reload(ctx context.Context) error {
	stored, err := r.archive.stateAt(context.WithoutCancel(ctx), r.subject.Digest)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.record = record.Merge(r.record, stored)
	return err
}

// askForWhatIsOwed goes on while a lane lacks an opinion, and has a route left that may give it.
func (r *review) askForWhatIsOwed(ctx context.Context) error {
	err := r.begin(ctx)
	for err == nil {
		lanes, all := r.plan(ctx)
		if len(all) == 0 {
			break
		}
		var results []dispatch.Result
		about := dispatch.Diff{Dir: r.opts.Dir, Change: r.describe(), Unseen: r.unseen()}
		results, err = dispatch.RunSeries(ctx, r.cfg, about, all, r.opts.Dispatch)
		for i, result := range results {
			lanes[i].take(result)
		}
		err = errors.Join(err, r.reload(ctx))
	}
	if store, isOurs := r.archive.store.(stateStore); isOurs && r.hasAsked() {
		store.prune()
	}
	return err
}

func (r *review) hasAsked() bool {
	return slices.ContainsFunc(r.lanes, func(l *lane) bool { return len(l.asked) > 0 })
}

// begin finds the findings that are open, and stores the request, unless it has nothing new to say.
func (r *review) begin(ctx context.Context) error {
	last, err := r.archive.lastReview(ctx)
	if err != nil {
		return err
	}
	request := &record.Request{Name: r.archive.name, Base: r.subject.Base, Commit: r.subject.Commit, Files: record.FilesOf(r.subject)}
	for i, judged := range r.judge().Lanes {
		l := r.lanes[i]
		l.after = r.record.After(l.policy.Lane)
		request.Lanes = append(request.Lanes, l.policy.Lane)
		if judged.Owed != nil {
			request.Asked = append(request.Asked, l.policy.Lane)
		}
		if judged.Reason == ReasonStale {
			l.earlier = resolve.VerdictPass
		}
	}
	hasMovedOn := r.archive.name != "" && last.Digest != r.subject.Digest
	if len(request.Asked) == 0 && !hasMovedOn || len(r.lanes) == 0 && last.Digest == "" {
		return nil
	}

	var before record.Record
	if hasMovedOn && last.Digest != "" && len(r.lanes) > 0 {
		before, err = r.archive.stateAt(ctx, last.Digest)
	}
	if err != nil {
		return err
	}
	request.Earlier = r.record.OpenSince(before)
	r.request = r.newEntry(last)
	r.request.Request = request

	// What the first format holds of this change moves into its record, so that the two are never pruned apart.
	stored, err := r.archive.load(ctx, changeKind, r.subject.Digest)
	if err != nil {
		return err
	}
	for _, e := range append(r.record.NotIn(stored), r.request) {
		r.add(ctx, e)
	}
	if hasMovedOn {
		_ = r.archive.addToName(ctx, r.request) // a store that cannot be written has been reported
	}
	return nil
}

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
	err := r.archive.add(ctx, e)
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

// keep adds an attempt's answer to the record, if it gave one.
func (r *review) keep(ctx context.Context, question record.Question, route resolve.Route, a dispatch.Attempt) {
	if a.Outcome != provider.OutcomeOK {
		return
	}
	summary, notes := r.storable(a)
	e := r.newEntry(record.Entry{})
	e.Opinion = &record.Opinion{
		Request: r.request.ID, Question: question, Route: route, ActualModel: a.ActualModel,
		Verdict: a.Verdict, CutOff: a.CutOff, Summary: summary, Notes: placeNotes(context.WithoutCancel(ctx), r.subject, notes),
	}
	r.add(ctx, e)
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
