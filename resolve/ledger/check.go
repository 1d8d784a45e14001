package ledger

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/jsonl"
)

// Report is the result of [Check].
type Report struct {
	// OK says that the ledger is sound, and the work item may close.
	OK bool `json:"ok"`
	// Events counts the well-formed events.
	Events int `json:"events"`
	// Diagnostics are the faults of the ledger and what keeps the item open, in file order.
	Diagnostics diag.List `json:"diagnostics"`
}

// Summary is the result of [Status]: the point at which to resume.
type Summary struct {
	// Closable is [Report.OK].
	Closable bool `json:"closable"`
	// Events counts the well-formed events.
	Events int `json:"events"`
	// Stage is the latest event, or nil.
	Stage *Event `json:"stage"`
	// LastAccepted is the artifact of the latest sound PASS that is more than an opinion, or "".
	LastAccepted string `json:"lastAccepted"`
	// Open is what keeps the item open, in file order.
	Open []Obligation `json:"open"`
	// Diagnostics are the faults of the ledger itself: the first 100, and then one that counts the rest.
	Diagnostics diag.List `json:"diagnostics"`
}

// Obligation is an event that keeps a work item open. Very long text in it is shortened.
type Obligation struct {
	Reason Reason   `json:"reason"`
	Line   int      `json:"line"`
	RunID  string   `json:"runId"`
	Role   string   `json:"role"`
	Scope  []string `json:"scope"`
	Status State    `json:"status"`
	Gate   Gate     `json:"gate"`

	terms      *terms // for an event that names it; nil if it is unfinished
	launch     bool   // it is a launch of version 2
	byName     bool   // only closesRunIds can close it
	superseded bool   // it was planned, and another run has done it
	// Its event has a coverage, with so many opinions, and perhaps a diff.
	exact, onDiff bool
	opinions      int
}

// Reason says why an event keeps a work item open.
type Reason string

// The reasons.
const (
	ReasonUnfinished Reason = "unfinished" // a run is planned or running
	ReasonNoGate     Reason = "no-gate"    // an opinion came back, and no gate event followed
	ReasonObjection  Reason = "objection"  // a REVISE, a BLOCKED or a RETURN stands
)

// Check says whether the ledger in dir is sound, and its work item may close.
// The error is for a ledger that is missing or cannot be read.
//
// An objection is a REVISE, BLOCKED or RETURN gate, or the status revise or
// blocked. It stands until a later PASS for the same role and scope, or a later
// PASS or waiver that names it in ClosesRunIDs. A REVISE or BLOCKED of version 2
// must be named. If it has a [Coverage], the PASS must also have begun after it
// ended, have had as many opinions, and cover its diff, or like it have none.
// [Event] tells how runs end, and how opinions count.
//
// A PASS that names an objection must come from an internal run or an external reviewer,
// for the same role, artifact and lane, and at no lower effort on the same provider. A
// waiver needs a manual check that names it, and only the security reviewer may waive a
// security, publication-safety or unclassified finding. An event that breaks these rules
// closes nothing, and is a fault until a "closure-invalidation" event withdraws it.
func Check(dir string) (Report, error) {
	s, err := Status(dir)
	if err != nil {
		return Report{}, err
	}
	found := s.Diagnostics
	for _, o := range s.Open {
		found = append(found, o.diagnostic().At(filepath.Join(dir, FileName), o.Line))
	}
	slices.SortStableFunc(found, func(a, b diag.Diagnostic) int { return a.Line - b.Line })
	return Report{OK: s.Closable, Events: s.Events, Diagnostics: found}, nil
}

// Status says where the work item in dir stands, by the rules of [Check].
// The error is for a ledger that is missing or cannot be read.
func Status(dir string) (Summary, error) {
	path := filepath.Join(dir, FileName)
	abs, _ := filepath.Abs(dir) // reading reports a folder that cannot be found
	s, t := Summary{}, newTally(abs)
	var faults faultList
	err := scan(dir, func(line jsonl.Line) bool {
		e, ok, found := parse(line.Text)
		if ok {
			s.Events, s.Stage = s.Events+1, &e
			found = append(found, t.add(e, line)...)
		}
		faults.add(placed(found, path, line.Number))
		return true
	})
	if err != nil {
		return Summary{}, err
	}
	for _, r := range t.refused {
		faults.add(placed(r.faults, path, r.line))
	}
	s.Diagnostics = faults.capped()
	if s.Events == 0 && len(s.Diagnostics) == 0 {
		s.Diagnostics = diag.List{invalid("record the item's runs before closing it", "the ledger has no events").At(path, 0)}
	}
	s.LastAccepted, s.Open = t.accepted, t.open()
	s.Closable = len(s.Open) == 0 && s.Diagnostics.Err() == nil
	return s, nil
}

// maxFaults keeps a file that is no ledger at all from filling the screen, or memory.
const maxFaults = 100

// faultList keeps the faults with the lowest line numbers, and counts them all.
type faultList struct {
	first diag.List // one more than is shown, for the place of the rest
	count int
}

func (f *faultList) add(found diag.List) {
	byLine := func(d diag.Diagnostic, line int) int { return d.Line - line }
	for _, d := range found {
		f.count++
		at, _ := slices.BinarySearchFunc(f.first, d.Line+1, byLine)
		f.first = slices.Insert(f.first, at, d)
		f.first = f.first[:min(len(f.first), maxFaults+1)]
	}
}

func (f *faultList) capped() diag.List {
	list := append(diag.List{}, f.first...)
	if f.count > maxFaults {
		next := list[maxFaults]
		list[maxFaults] = diag.Errorf(diag.CodeLimit, "only %d of the ledger's %d faults are shown", maxFaults, f.count).
			At(next.Path, next.Line).WithRemedy("mend those, and check again; or restore the file")
	}
	return list
}

func (o Obligation) diagnostic() diag.Diagnostic {
	subject := o.Role
	if len(o.Scope) > 0 {
		subject += " on " + strings.Join(o.Scope, ", ")
	}
	switch o.Reason {
	case ReasonUnfinished:
		ending := "with this runId"
		if o.launch {
			ending = "with this id as its launchRunId,"
		}
		return diag.Errorf(diag.CodeStillOpen, "run %s (%s) is still %s", o.RunID, subject, o.Status).
			WithRemedy("wait for it; if it is dead, append an event " + ending + " and the status cancelled")
	case ReasonNoGate:
		return diag.Errorf(diag.CodeStillOpen, "run %s (%s) has ended, but no gate followed", o.RunID, subject).
			WithRemedy("run it again, or append the gate with the same role and scope, under a new runId")
	default:
		objection := string(o.Gate)
		if !o.Gate.objects() {
			objection = "status " + string(o.Status)
		}
		return diag.Errorf(diag.CodeStillOpen, "the %s of %s stands", objection, subject).WithRemedy(o.remedy())
	}
}

func (o Obligation) remedy() string {
	const later = "it takes a later PASS for the same role and scope"
	waiver := waivedBySecurity
	if o.terms.userMayWaive {
		waiver = waivedByUser
	}
	byName := fmt.Sprintf("PASS by a reviewer, or %s, with %s in closesRunIds", waiver, o.RunID)
	switch {
	case o.byName:
		return "it takes a later " + byName
	case !o.exact:
		return later
	}
	needs := ", begun after it ended"
	if o.opinions > 1 {
		needs += fmt.Sprintf(", with %d opinions or more", o.opinions)
	}
	if o.onDiff {
		needs += ", and shown each of its files that still differs from its base"
	} else {
		needs += ", and with no diff"
	}
	return later + needs + "; or a version 2 " + byName
}
