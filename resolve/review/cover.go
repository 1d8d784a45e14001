package review

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/resolve"
)

// These bound the search for passes that cover a commit in steps. Past them, one review of the whole is asked for.
const mostAncestors, mostMeasured = "--max-count=50", 500

// search looks for the passes that cover a delivery. After an error nothing is covered.
type search struct {
	delivery
	check    *review // has the rules
	branch   string  // the source's full name, if it is a branch
	measured map[[2]string]step
	covered  map[string]bool
	err      error
}

// step is the change from one commit to another, on the lanes that its paths require.
type step struct {
	*review
	Result
}

func (c step) needsNothing() bool { return c.review != nil && len(c.Lanes) == 0 }
func (c step) hasPassed() bool    { return len(c.Lanes) > 0 && c.Gate.Clears() }

func (c step) hasObjection() bool {
	return slices.ContainsFunc(c.Lanes, func(l LaneResult) bool { return l.Reason == resolve.ReasonObjection })
}

// required returns the files that need a review, by their paths.
func (c step) required() map[string]change.File {
	files := map[string]change.File{}
	if c.review == nil {
		return files
	}
	for _, f := range c.subject.Files {
		if f.IsWork() && c.requires(f.Path) {
			files[f.Path] = f
		}
	}
	return files
}

func newSearch(ctx context.Context, check *review, d delivery) *search {
	s := &search{delivery: d, check: check, measured: map[[2]string]step{}, covered: map[string]bool{}}
	at, _ := d.repo.Locate(ctx, d.source) // no verdict depends on the name
	if strings.HasPrefix(at.Ref, git.Branches) {
		s.branch = at.Ref
	}
	return s
}

// fail keeps the first error, and reports whether there is one.
func (s *search) fail(err error) bool {
	if s.err == nil {
		s.err = err
	}
	return s.err != nil
}

func (s *search) measure(ctx context.Context, from, to string) step {
	known, isKnown := s.measured[[2]string{from, to}]
	if isKnown || s.err != nil {
		return known
	}
	c := s.check
	r := &review{rules: c.rules, opts: c.opts, mode: c.mode, baseRef: c.baseRef, terms: c.terms, team: c.team, subject: c.subject}
	r.subject.Base, r.subject.Commit, r.subject.Branch = from, to, s.branch
	for _, next := range []func(context.Context) error{r.subject.ReadNames, r.findLanes, r.readRecord} {
		if s.fail(next(ctx)) {
			return step{}
		}
	}
	s.measured[[2]string{from, to}] = step{r, r.result()}
	return s.measured[[2]string{from, to}]
}

// isUpstreams reports whether the delivery has each required file as upstream's default branch does, or changes only what that has.
func (s *search) isUpstreams(ctx context.Context) bool {
	if s.upstream == "" {
		return false
	}
	left, err := s.leftUpstream(ctx, s.commit)
	s.fail(err)
	bringsOnlyTheirs := func(whole step) bool {
		if left == "" || whole.review == nil {
			return false
		}
		base, _ := s.repo.MergeBase(ctx, whole.subject.Base, left) // with none, nothing is theirs
		return base != "" && maps.Equal(whole.required(), s.measure(ctx, base, left).required())
	}
	return s.measure(ctx, s.upstream, s.commit).needsNothing() || slices.ContainsFunc(s.wholes(ctx, s.commit), bringsOnlyTheirs)
}

// wholes returns a commit's change from each of its starts.
func (s *search) wholes(ctx context.Context, commit string) []step {
	starts, err := s.starts(ctx, commit)
	s.fail(err)
	var wholes []step
	for _, start := range starts {
		wholes = append(wholes, s.measure(ctx, start, commit))
	}
	return wholes
}

// covers reports whether a commit adds nothing that needs a review and lacks one. The first rule that applies decides:
//
//  1. From one of its starts, it changes no required path.
//  2. From one it has passed, and no objection from another is about that change.
//  3. With an objection from a start it is not covered, and nor is a rewrite of the default branch.
//     Nor is one with a file that another state of the branch has an open objection to.
//  4. It is a clean merge of commits that are covered.
//  5. It is a passed step, or one that needs nothing, from a commit that is covered.
//  6. It has passed from before its merge base, and the reviewers saw all that it changes from there.
func (s *search) covers(ctx context.Context, commit string) bool {
	isCovered, isKnown := s.covered[commit]
	if isKnown {
		return isCovered
	}
	wholes := s.wholes(ctx, commit)
	stands := func(passed step) bool { return passed.hasPassed() && !slices.ContainsFunc(wholes, passed.isDoubtedBy) }
	switch {
	case slices.ContainsFunc(wholes, step.needsNothing), slices.ContainsFunc(wholes, stands):
		isCovered = true
	case slices.ContainsFunc(wholes, step.hasObjection), s.rewrites:
	case commit == s.commit && s.hasUnmet(ctx, wholes):
	default:
		isCovered = s.coversMerge(ctx, commit) || s.coversLastStep(ctx, commit) || commit == s.commit && s.passedFromFurther(ctx)
	}
	s.covered[commit] = isCovered && s.err == nil
	return s.covered[commit]
}

// hasUnmet reports whether each of the changes holds a file as it was objected to.
func (s *search) hasUnmet(ctx context.Context, wholes []step) bool {
	for _, whole := range wholes {
		if whole.review == nil {
			return false
		}
		merged, err := whole.reviewedElsewhere(ctx, []string{whole.subject.Digest})
		if s.fail(err) || s.fail(whole.lookForUnmet(ctx, merged)) || len(whole.unmet) == 0 {
			return false
		}
		s.measured[[2]string{whole.subject.Base, s.commit}] = step{whole.review, whole.result()}
	}
	return true
}

// isDoubtedBy reports whether another change has an objection that may be about this one.
func (c step) isDoubtedBy(other step) bool {
	isElsewhere := func(file string) bool {
		return slices.Contains(other.subject.Paths(), file) && !slices.Contains(c.subject.Paths(), file)
	}
	for _, f := range other.Blocking() {
		if !isElsewhere(f.File) {
			return true
		}
	}
	return other.hasObjection() && len(other.Blocking()) == 0
}

func (s *search) lines(ctx context.Context, args ...string) []string {
	lines, err := s.repo.Lines(ctx, args...)
	s.fail(err)
	return lines
}

func (s *search) coversMerge(ctx context.Context, commit string) bool {
	parents := s.lines(ctx, "rev-parse", commit+"^@")
	isUncovered := func(parent string) bool { return !s.covers(ctx, parent) }
	return len(parents) > 1 && len(s.measured) < mostMeasured && s.isClean(ctx, commit, parents) && !slices.ContainsFunc(parents, isUncovered)
}

// isClean reports whether a merge has each required file as git would have merged it.
func (s *search) isClean(ctx context.Context, merge string, parents []string) bool {
	brought := map[string]change.File{}
	isShared := false // whether several sides have changed one file
	for _, side := range parents[1:] {
		base, err := s.repo.MergeBase(ctx, parents[0], side)
		if s.fail(err) || base == "" {
			return false
		}
		for name, f := range s.measure(ctx, base, side).required() {
			_, isRepeat := brought[name]
			brought[name], isShared = f, isShared || isRepeat
		}
	}
	if !isShared && maps.Equal(brought, s.measure(ctx, parents[0], merge).required()) {
		return true
	}
	// Git merges only two sides again, and only from 2.36 on. It lists the files that a person had a hand in.
	edited, err := s.check.subject.Repo.Unreplaced().Run(ctx,
		"show", "--remerge-diff", "--no-show-signature", "--no-renames", "--relative", "--name-only", "-z", "--format=", merge, "--")
	return err == nil && len(parents) == 2 && !slices.ContainsFunc(git.Fields(edited), s.check.requires)
}

// coversLastStep looks only at commits that hold the merge base. From any other, undoing what that brought would not show.
func (s *search) coversLastStep(ctx context.Context, commit string) bool {
	base, err := s.baseOf(ctx, commit)
	s.fail(err)
	args := []string{"rev-list", "--topo-order", "--skip=1", mostAncestors, commit}
	if base != "" {
		args = append(args, "--ancestry-path", "^"+base)
	}
	for _, earlier := range s.lines(ctx, append(args, "--")...) {
		if len(s.measured) >= mostMeasured {
			return false
		}
		last := s.measure(ctx, earlier, commit)
		if (last.needsNothing() || last.hasPassed()) && s.covers(ctx, earlier) {
			return true
		}
	}
	return false
}

func (s *search) passedFromFurther(ctx context.Context) bool {
	base, err := s.baseOf(ctx, s.commit)
	if s.fail(err) || base == "" {
		return false
	}
	further := s.lines(ctx, "rev-list", "--first-parent", "--skip=1", mostAncestors, base, "--")
	if usual := s.Tips[s.Default]; usual != s.onto && usual != "" {
		usualBase, err := s.repo.MergeBase(ctx, usual, s.commit)
		s.fail(err)
		further = append(strings.Fields(usualBase), further...)
	}
	whole := s.measure(ctx, base, s.commit)
	return slices.ContainsFunc(further, func(from string) bool {
		wider := s.measure(ctx, from, s.commit)
		return wider.hasPassed() && s.showsAll(ctx, wider, whole)
	})
}

func (s *search) showsAll(ctx context.Context, wider, whole step) bool {
	for _, f := range whole.required() {
		isShown, err := wider.subject.ShowsAllOf(ctx, whole.subject, f)
		if s.fail(err) || !isShown {
			return false
		}
	}
	return true
}
