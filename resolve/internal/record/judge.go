package record

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/fold"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// Policy is what one lane asks of a change today.
type Policy struct {
	Lane agentsmode.Lane
	// Brief, FailOn, Wanted and Exclude are as in a [Question] that would be asked now.
	Brief   string
	FailOn  agentsmode.Severity
	Wanted  Count
	Exclude []string
	// Denies reports whether a reviewer may no longer serve.
	Denies func(resolve.Route) bool
	// Shows reports whether a file that was only named, for some reason, would be shown now.
	Shows func(file string, reason change.Reason) bool
	// WholeOnly refuses the opinion of a reviewer who was shown only what was new to it.
	WholeOnly bool
	// Replacing lists the opinions that the review in progress is to replace, as under --again.
	Replacing []ID
	// Unaware lists the opinions that were given without word of an objection to one of these very files, as when
	// a teammate's objection is fetched after a pass. They no longer count.
	Unaware []ID
}

// The reasons for which a lane has no verdict.
const (
	NotReviewed resolve.Reason = "not-reviewed"
	Stale       resolve.Reason = "stale"
)

// Judgement is what a record comes to.
type Judgement struct {
	Gate  resolve.Verdict
	Lanes []Lane
	// Open and Dismissed hold the findings of the lanes' opinions. Gone holds those that
	// are withdrawn, and the earlier ones that nobody reports now.
	Open, Gone []Finding
	Dismissed  []Dismissed
	// Blocking lists the ids of the open findings that hold the gate.
	Blocking []string
}

// Lane is the judgement of one lane.
type Lane struct {
	// Verdict is empty if there is none. Reason and Detail say why it is not PASS.
	Verdict resolve.Verdict
	Reason  resolve.Reason
	Detail  string
	// Opinions holds those that count or hold the gate, and Objections those of them that have an open finding that holds it.
	Opinions, Objections Record
	// Dismissed holds those that have a dismissed note, whether or not they count.
	Dismissed Record
	// Counted holds the finished answers on today's terms.
	Counted Tally
	// Overruled holds the objections to this same content that were replaced or set aside.
	Overruled Record
	// Owed is nil if nobody need be asked.
	Owed *Owed
}

// Judge says what a record of a subject comes to, on the lanes that the subject needs. Across lanes a REVISE
// comes first, since it can be acted on; then a lane with no verdict; and the gate is PASS only if each lane's is.
func Judge(policies []Policy, subject change.Subject, r Record, dismissals Dismissals) Judgement {
	r = Merge(r).where(func(e Entry) bool { return e.Digest == subject.Digest || e.isUnreadable() })
	var j Judgement
	var shown Record
	holding := map[finding.Note]bool{}
	verdicts := []resolve.Verdict{resolve.VerdictPass}
	for _, p := range policies {
		lane := p.judge(r, dismissals)
		j.Lanes = append(j.Lanes, lane)
		shown = append(shown, Merge(lane.Opinions, lane.Dismissed)...)
		for _, e := range lane.Objections {
			for _, n := range e.notes() {
				holding[n.Note] = holding[n.Note] || n.Holds(p.FailOn)
			}
		}
		verdicts = append(verdicts, cmp.Or(lane.Verdict, resolve.VerdictBlocked))
	}
	j.Gate = fold.Worst([]resolve.Verdict{resolve.VerdictRevise, resolve.VerdictBlocked, resolve.VerdictPass}, verdicts)
	current, _, gone := r.follow(shown)
	j.Open, j.Dismissed = dismissals.Split(current)
	j.Gone = gone
	for _, f := range j.Open {
		if slices.ContainsFunc(f.Notes, func(n Note) bool { return holding[n.Note] }) {
			j.Blocking = append(j.Blocking, f.ID)
		}
	}
	return j
}

// judge sorts the lane's opinions, and then the first rule that applies decides:
//
//  1. A reviewer who could not judge holds the gate, until an opinion that was asked for after that counts.
//  2. An objection means REVISE, until each finding behind it is withdrawn or dismissed, or
//     it is replaced or set aside by opinions that were asked for after it.
//  3. With its count of finished opinions on today's terms, the lane passes.
//  4. If it had its count once, on other terms, it is stale.
//  5. Anything else is not reviewed.
func (p Policy) judge(r Record, dismissals Dismissals) Lane {
	all := r.opinions().where(func(e Entry) bool { return e.Opinion.Lane == p.Lane })
	// A denied reviewer's answer replaces nobody's, though its own objection stands.
	allowed := all.where(func(e Entry) bool { return !p.Denies(e.Opinion.Route) })
	live := all.where(func(e Entry) bool { return !slices.Contains(p.Replacing, e.ID) && !allowed.replaces(e) })
	// An unreadable entry may have been an objection, so only what was asked after it can pass.
	unreadable := r.Unreadable()
	finished := live.where(func(e Entry) bool { return e.Opinion.IsFinished() && unreadable.allIn(e.Opinion.After) })

	objects := func(e Entry) bool {
		return slices.ContainsFunc(e.notes(), func(n Note) bool {
			return n.Holds(p.FailOn) && len(dismissals.Covering(n)) == 0 && !r.withdraws(e, n)
		})
	}
	// A REVISE counts too, so that the lane passes once its findings are answered.
	counted := finished.where(func(e Entry) bool {
		objectsToAnotherQuestion := objects(e) && !e.Opinion.binds(p.Brief, p.Exclude)
		return p.flaw(e) == "" && !objectsToAnotherQuestion
	})
	objections := live.where(func(e Entry) bool { return objects(e) && !p.setsAside(e, counted) })
	blocked := live.where(func(e Entry) bool { return e.Opinion.couldNotJudge() && len(counted.askedAfter(e)) == 0 })
	// These decide nothing, but a report shows what was dismissed.
	dismissed := live.where(func(e Entry) bool {
		isDismissed := func(n Note) bool { return len(dismissals.Covering(n)) > 0 }
		return slices.ContainsFunc(e.notes(), isDismissed) && !p.setsAside(e, counted)
	})
	hasCount := Tally(counted).meets(p.Wanted)

	lane := Lane{
		Opinions: Merge(counted, objections, blocked), Objections: objections, Dismissed: dismissed, Counted: Tally(counted),
		Overruled: all.where(objects).NotIn(objections),
	}
	switch {
	case len(blocked) > 0:
		lane.Verdict, lane.Reason, lane.Detail = resolve.VerdictBlocked, resolve.ReasonObjection, "a reviewer could not judge it"
	case len(objections) > 0:
		lane.Verdict, lane.Reason, lane.Detail = resolve.VerdictRevise, resolve.ReasonObjection, "a reviewer objects"
	case hasCount:
		lane.Verdict = resolve.VerdictPass
	case Tally(finished).meetsRecordedCount():
		lane.Reason, lane.Detail = Stale, p.shortfall(finished, counted)
	default:
		lane.Reason, lane.Detail = NotReviewed, "this change has not been reviewed"
	}
	switch {
	case !hasCount:
		lane.Owed = &Owed{Count: p.Wanted, Have: lane.Counted}
	case len(blocked) > 0:
		lane.Owed = &Owed{Count: Count{Opinions: 1}}
	}
	return lane
}

// replaces reports whether a full count of opinions was asked for again in an earlier one's place,
// under the same brief, and with no more files left out.
func (r Record) replaces(earlier Entry) bool {
	again := r.askedAfter(earlier).where(func(e Entry) bool {
		o := e.Opinion
		return o.Again && o.IsFinished() && earlier.Opinion.binds(o.Brief, o.Exclude)
	})
	return Tally(again).meetsRecordedCount()
}

// binds reports whether an opinion holds for these terms: it had the same brief, and they exclude no more than it did.
func (o *Opinion) binds(brief string, exclude []string) bool {
	isNew := func(pattern string) bool { return !slices.Contains(o.Exclude, pattern) }
	return o.Brief == brief && !slices.ContainsFunc(exclude, isNew)
}

// setsAside reports whether an objection answered another question, and ours has had its count since.
func (p Policy) setsAside(objection Entry, counted Record) bool {
	return !objection.Opinion.binds(p.Brief, p.Exclude) && Tally(counted.askedAfter(objection)).meets(p.Wanted)
}

// flaw says why an opinion does not count today, or returns "".
func (p Policy) flaw(e Entry) string {
	o := e.Opinion
	isStricter := p.FailOn != o.FailOn && finding.Note{Severity: o.FailOn}.Reaches(p.FailOn)
	switch {
	case slices.Contains(p.Unaware, e.ID):
		return "it passed without being told of an objection to one of its files, in another version of the branch"
	case o.Brief != p.Brief:
		return "it passed with another note, or another definition of its reviewer"
	case isStricter:
		return "it passed before a finding that is " + string(p.FailOn) + " held the gate"
	case p.WholeOnly && o.Since != "":
		return "it passed in a review of only what was new, and the policy wants the whole change reviewed"
	case p.Denies(o.Route):
		return fmt.Sprintf("it passed with an opinion from %s, which is denied now", o.Route.Candidate)
	}
	for _, file := range slices.Sorted(maps.Keys(o.Unseen)) {
		if p.Shows(file, o.Unseen[file]) {
			return "it passed without " + file + ", which is not left out now"
		}
	}
	return ""
}

// shortfall says why opinions that once had their count do not have today's.
func (p Policy) shortfall(finished, counted Record) string {
	if p.Wanted.Opinions == 0 {
		return "the lane cannot be decided"
	}
	if !Tally(counted).meetsRecordedCount() {
		for _, e := range slices.Backward(finished) {
			if flaw := p.flaw(e); flaw != "" {
				return flaw
			}
		}
	}
	gate := p.Wanted.gate(Tally(counted).Whole())
	if gate.Reason == resolve.ReasonRequirementUnmet {
		return fmt.Sprintf("it passed with fewer than the %d vendors that it needs", p.Wanted.Vendors)
	}
	return fmt.Sprintf("it has %d of the %d opinions that it needs", gate.Counted, p.Wanted.Opinions)
}
