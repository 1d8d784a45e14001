package review

import (
	"context"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

// findUnmet finds the objections that other states have to a file as it is here, and that no later
// reviewer was told of. A lane's opinions do not count until one is. On one machine each review is told of the
// last, so a review looks only where reviews are shared. The guard also does, before it takes passes of steps.
func (r *review) findUnmet(ctx context.Context) error {
	if len(r.team.commits) == 0 || len(r.lanes) == 0 || len(r.record) == 0 && !r.mode.mayAsk() {
		return nil
	}
	return r.lookForUnmet(ctx, nil)
}

// lookForUnmet looks in some states, and in those that [review.otherStates] finds from there.
func (r *review) lookForUnmet(ctx context.Context, known []record.Record) error {
	states, err := r.otherStates(ctx, known)
	if err != nil {
		return err
	}
	dismissals := r.dismissed.Dismissals()
	for _, state := range states {
		open, dismissed := dismissals.Split(state.MayStandIn(r.subject))
		r.dismissedElsewhere = append(r.dismissedElsewhere, dismissed...)
		for _, f := range open {
			letGo := func(other record.Record) bool { return other.WasTold(f.ID) && !hasFinding(other.Standing(), f.ID) }
			isMet := r.record.WasTold(f.ID) || hasFinding(r.record.Standing(), f.ID) || slices.ContainsFunc(states, letGo)
			if !isMet && !hasFinding(r.unmet, f.ID) {
				r.addUnmet(f)
			}
		}
	}
	return nil
}

func (r *review) addUnmet(f record.Finding) {
	for _, l := range r.lanes {
		holds := func(n record.Note) bool { return n.Lane == l.policy.Lane && n.Holds(l.policy.FailOn) }
		if slices.ContainsFunc(f.Notes, holds) {
			f.Status = finding.StatusOpen
			l.policy.Unaware = r.record.After(l.policy.Lane)
			r.unmet = append(r.unmet, f)
		}
	}
	if hasFinding(r.unmet, f.ID) && !r.mode.mayAsk() {
		warning := diag.Warningf(diag.CodeStillOpen, "a reviewer objected to another version of this change, and that may still hold: %s (id %s)", f.Public(), f.ID)
		r.warn(warning.WithRemedy("mend it, or review this version, after which you can dispute or dismiss it"))
	}
}

// otherStates adds to some states each shared one that has a file as it is here, and the last few
// under each name that they or this content were reviewed under.
func (r *review) otherStates(ctx context.Context, states []record.Record) ([]record.Record, error) {
	const mostOfAName = 10
	digests, err := r.team.digestsHolding(ctx, r.subject, func(digest string) string { return r.archive.key(changeKind, digest) })
	if err != nil {
		return nil, err
	}
	names := []string{r.archive.name}
	for _, e := range slices.Concat(r.record, slices.Concat(states...)) {
		if e.Request != nil && !slices.Contains(names, e.Request.Name) {
			names = append(names, e.Request.Name)
		}
	}
	for _, name := range names {
		named := r.archive
		named.name = name
		reviews, err := named.reviews(ctx)
		if err != nil {
			return nil, err
		}
		for _, e := range reviews[:min(len(reviews), mostOfAName)] {
			digests = append(digests, e.Digest)
		}
	}
	slices.Sort(digests)
	for _, digest := range slices.Compact(digests) {
		if digest == r.subject.Digest {
			continue
		}
		state, err := r.archive.stateAt(ctx, digest)
		if err != nil {
			return nil, err
		}
		states = append(states, state)
	}
	return states, nil
}

func hasFinding(findings []record.Finding, id string) bool {
	return slices.ContainsFunc(findings, func(f record.Finding) bool { return f.ID == id })
}
