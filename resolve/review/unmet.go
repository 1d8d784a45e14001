package review

import (
	"context"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

// findUnmet finds the objections that other states of the branch have to a file as it is here, and that no later
// reviewer was told of. A lane's opinions do not count until one is. On one machine each review is told of the
// last, so it is only looked for where reviews are shared.
func (r *review) findUnmet(ctx context.Context) error {
	if len(r.team.commits) == 0 || len(r.lanes) == 0 || len(r.record) == 0 && !r.mode.mayAsk() {
		return nil
	}
	return r.lookForUnmet(ctx)
}

func (r *review) lookForUnmet(ctx context.Context) error {
	states, err := r.otherStates(ctx)
	if err != nil {
		return err
	}
	for _, state := range states {
		open, dismissed := r.dismissed.Dismissals().Split(state.MayStandIn(r.subject))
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
		warning := diag.Warningf(diag.CodeStillOpen, "another state of this branch has an objection that may hold here too: %s (id %s)", f.Public(), f.ID)
		r.warn(warning.WithRemedy("mend it, or review this state"))
	}
}

// otherStates returns those among the change's commits, the last few under each name that they or this content
// were reviewed under, since CI knows of no branch, and those that the branch has lately been at.
func (r *review) otherStates(ctx context.Context) ([]record.Record, error) {
	const mostOfAName = 10
	states, err := r.reviewedElsewhere(ctx, []string{r.subject.Digest})
	if err != nil {
		return nil, err
	}
	names := []string{r.archive.name}
	for _, e := range slices.Concat(r.record, slices.Concat(states...)) {
		if e.Request != nil && !slices.Contains(names, e.Request.Name) {
			names = append(names, e.Request.Name)
		}
	}
	digests := []string{r.subject.Digest}
	for _, name := range names {
		named := r.archive
		named.name = name
		reviews, err := named.reviews(ctx)
		if err != nil {
			return nil, err
		}
		for _, e := range reviews[:min(len(reviews), mostOfAName)] {
			if slices.Contains(digests, e.Digest) {
				continue
			}
			state, err := r.archive.stateAt(ctx, e.Digest)
			if err != nil {
				return nil, err
			}
			digests, states = append(digests, e.Digest), append(states, state)
		}
	}
	if len(r.team.commits) == 0 {
		return states, nil
	}
	single, err := r.digestsOfCommits(ctx)
	if err != nil {
		return nil, err
	}
	for _, digest := range slices.DeleteFunc(single, func(digest string) bool { return slices.Contains(digests, digest) }) {
		state, err := r.archive.stateAt(ctx, digest)
		if err != nil {
			return nil, err
		}
		states = append(states, state)
	}
	if r.subject.Branch == "" {
		return states, nil
	}
	// A teammate may have reviewed one under any name, before it was amended or reset away.
	former, _ := r.subject.Repo.Lines(ctx, "rev-list", "--walk-reflogs", "--skip=1", "--max-count=5", r.subject.Branch, "--") // it may have no log
	for _, commit := range former {
		digest, state, err := r.stateOf(ctx, commit, true)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(digests, digest) {
			digests, states = append(digests, digest), append(states, state)
		}
	}
	return states, nil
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

func hasFinding(findings []record.Finding, id string) bool {
	return slices.ContainsFunc(findings, func(f record.Finding) bool { return f.ID == id })
}
