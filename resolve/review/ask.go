package review

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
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
	if err == nil && len(r.record) > len(before) {
		err = r.readPast(ctx)
	}
	if err != nil {
		release()
		return nil, err
	}
	// Where the other review has just got a BLOCKED or a broken answer, asking again would only repeat that.
	for _, l := range r.lanes {
		isUnfinished := func(e record.Entry) bool {
			return e.Opinion != nil && e.Opinion.Lane == l.policy.Lane && !e.Opinion.IsFinished()
		}
		l.asksNoMore = l.asksNoMore || slices.ContainsFunc(r.record.NotIn(before), isUnfinished)
	}
	return release, nil
}

// reload adds what the store holds by now.
func (r *review) reload(ctx context.Context) error {
	ctx = context.WithoutCancel(ctx)
	stored, errStored := r.archive.stateAt(ctx, r.subject.Digest)
	dismissed, errDismissed := r.archive.load(ctx, dismissalsKind, "")
	r.mu.Lock()
	defer r.mu.Unlock()
	r.record, r.dismissed = record.Merge(r.record, stored), record.Merge(r.dismissed, dismissed)
	return errors.Join(errStored, errDismissed)
}

// askForWhatIsOwed goes on while a lane lacks an opinion, and has a route left that may give it.
func (r *review) askForWhatIsOwed(ctx context.Context) error {
	err := r.begin(ctx)
	for err == nil {
		lanes, all := r.plan(ctx)
		if len(all) == 0 {
			break
		}
		r.announce(lanes, all)
		err = r.ask(ctx, lanes, all)
	}
	if store, isOurs := r.archive.store.(stateStore); isOurs && r.hasAsked() {
		store.prune()
	}
	return err
}

// announce says what is about to be sent.
func (r *review) announce(lanes []*lane, all []dispatch.Series) {
	for i, l := range lanes {
		for _, send := range l.sends {
			if all[i].Decision.Status == resolve.StatusExternal && !record.Has(l.tried, resolve.Route{Candidate: send.Reviewer}) {
				r.notify("%s: %s", l.policy.Lane, send)
			}
		}
	}
	isSent := slices.ContainsFunc(all, func(s dispatch.Series) bool { return s.Decision.Status == resolve.StatusExternal })
	if untracked := r.untracked(); len(untracked) > 0 && isSent && !r.hasAsked() && r.request.ID != "" {
		r.notify("git does not track these files, and they are sent too: %s", phrase.Few(untracked))
	}
}

// ask runs a series for each of the lanes.
func (r *review) ask(ctx context.Context, lanes []*lane, all []dispatch.Series) error {
	about := dispatch.Diff{Dir: r.opts.Dir, Change: r.describe(), Unseen: r.unseen()}
	results, err := dispatch.RunSeries(ctx, r.cfg, about, all, r.budget.Bound(r.opts.Dispatch))
	for i, result := range results {
		lanes[i].take(result)
		r.warn(r.budget.Count(result.Runs)...)
	}
	return errors.Join(err, r.reload(ctx))
}

func (r *review) hasAsked() bool {
	return slices.ContainsFunc(r.lanes, func(l *lane) bool { return len(l.asked) > 0 })
}

// begin stores the request, unless it has nothing new to say.
func (r *review) begin(ctx context.Context) error {
	request := &record.Request{
		Name: r.archive.name, Base: r.subject.Base, Commit: r.subject.Commit, Files: record.FilesOf(r.subject),
		Earlier: r.past.standing, Disputes: r.past.disputes,
	}
	for i, judged := range r.judge().Lanes {
		l := r.lanes[i]
		l.after = r.record.After(l.policy.Lane)
		request.Lanes = append(request.Lanes, l.policy.Lane)
		if judged.Owed != nil {
			request.Asked = append(request.Asked, l.policy.Lane)
		}
		if judged.Reason == ReasonStale {
			l.earlierVerdict = resolve.VerdictPass
		}
	}
	last := r.past.last
	// A change's name, such as its branch, lists its states, so that the next review finds this one's findings.
	isNewToName := r.archive.name != "" && (last.Digest != r.subject.Digest || len(r.past.inherited) > 0)
	hasNews := len(request.Asked) > 0 || isNewToName
	hasNeverNeededReview := len(r.lanes) == 0 && last.Digest == ""
	if !hasNews || hasNeverNeededReview {
		return nil
	}
	r.request = r.newEntry(last)
	r.request.Request = request

	// What the receipts of release 0fd3895 hold of this change moves into its record, so that the two are never pruned apart.
	stored, err := r.archive.load(ctx, changeKind, r.subject.Digest)
	if err != nil {
		return err
	}
	for _, e := range append(r.record.NotIn(stored), r.request) {
		r.add(ctx, e)
	}
	if !isNewToName {
		return nil
	}
	for _, state := range r.past.inherited {
		inherited := state.LastRequest()
		inherited.Time = time.Time{} // so it is never the name's last state, whose findings reviewers are told
		r.listUnderName(ctx, inherited)
	}
	r.listUnderName(ctx, r.request)
	return nil
}

func (r *review) listUnderName(ctx context.Context, request record.Entry) {
	request.Request = &record.Request{Name: r.archive.name}
	_ = r.archive.add(ctx, nameKind, r.archive.name, request) // a store that cannot be written has been reported
}
