package ledger

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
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
	// Diagnostics are the faults of the ledger itself.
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

	byName     bool // only closesRunIds can close it
	superseded bool // it was planned, and another run has done it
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
	abs, err := filepath.Abs(dir)
	if err != nil {
		return Summary{}, unreadable(path, err)
	}
	s, t := Summary{Diagnostics: diag.List{}}, newTally(abs)
	err = scan(path, func(number int, line []byte) bool {
		e, ok, found := parse(line)
		if ok {
			s.Events, s.Stage = s.Events+1, &e
			found = append(found, t.add(e, number)...)
		}
		s.Diagnostics = append(s.Diagnostics, placed(found, path, number)...)
		return true
	})
	if err != nil {
		return Summary{}, err
	}
	if s.Events == 0 && len(s.Diagnostics) == 0 {
		s.Diagnostics = diag.List{invalid("record the item's runs before closing it", "the ledger has no events").At(path, 0)}
	}
	s.LastAccepted, s.Open = t.accepted, t.open()
	s.Closable = len(s.Open) == 0 && s.Diagnostics.Err() == nil
	return s, nil
}

func (o Obligation) diagnostic() diag.Diagnostic {
	subject := o.Role
	if len(o.Scope) > 0 {
		subject += " on " + strings.Join(o.Scope, ", ")
	}
	switch o.Reason {
	case ReasonUnfinished:
		return diag.Errorf(diag.CodeStillOpen, "run %s (%s) is still %s", o.RunID, subject, o.Status).
			WithRemedy("wait for it; if it is dead, append an event with this runId and the status cancelled")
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
	byName := "PASS or waiver with " + o.RunID + " in closesRunIds"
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
