// Package finding holds what reviewers report: it reads the object that they are asked
// for, merges their reports of one defect, and follows findings from one review to the next.
//
// It only computes. All text in a finding comes from a model, so escape it wherever you write it.
package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/phrase"
)

// Note is one reviewer's report of one defect.
type Note struct {
	Severity agentsmode.Severity `json:"severity"`
	// File is empty, and the lines are 0, where the reviewer gave none. EndLine is never below Line.
	File    string `json:"file"`
	Line    int    `json:"line"`
	EndLine int    `json:"endLine"`
	Title   string `json:"title"`
	Body    string `json:"body"`

	// Reviewer and Lane say who reported it. [Parse] leaves them empty, so a model cannot set them.
	Reviewer agentsmode.Candidate `json:"reviewer,omitzero"`
	Lane     agentsmode.Lane      `json:"lane,omitzero"`
}

// Reaches reports whether the note is at least as grave as a severity.
func (n Note) Reaches(severity agentsmode.Severity) bool { return rank(n.Severity) <= rank(severity) }

// rank is 0 for the gravest.
func rank(s agentsmode.Severity) int { return slices.Index(contract.Severities, string(s)) }

// Finding is one defect. Its severity, place and text are those of the gravest of its notes.
type Finding struct {
	// ID depends on the file and the title, and on no line. [Follow] keeps it when the words change.
	ID       string              `json:"id"`
	Severity agentsmode.Severity `json:"severity"`
	File     string              `json:"file"`
	Line     int                 `json:"line"`
	EndLine  int                 `json:"endLine"`
	Title    string              `json:"title"`
	Body     string              `json:"body"`

	Reviewers []agentsmode.Candidate `json:"reviewers"`
	// Notes holds what each of them wrote, the gravest first.
	Notes  []Note `json:"notes"`
	Status Status `json:"status"`
	// Misplaced says that there is no such file, or no such line in it.
	Misplaced bool `json:"misplaced,omitzero"`
	// Blocking says that it keeps the change from passing, until it is mended, withdrawn or dismissed.
	Blocking bool `json:"blocking,omitzero"`
}

// Place returns "file:line", or as much of it as there is.
func (f Finding) Place() string {
	if f.File == "" || f.Line == 0 {
		return f.File
	}
	return fmt.Sprintf("%s:%d", f.File, f.Line)
}

// String returns the severity, the place and the title, as in "[high] auth/login.go:42: SQL injection".
func (f Finding) String() string {
	return "[" + string(f.Severity) + "] " + strings.TrimPrefix(f.Place()+": ", ": ") + f.Title
}

// Provenance says who reported it, its status and its ID, and whether it is misplaced. Its wording may change.
func (f Finding) Provenance() string {
	names := phrase.Strings(f.Reviewers)
	status := strings.Replace(string(f.Status), string(StatusOpen), "still open", 1)
	text := fmt.Sprintf("%s, from %s, id %s", status, strings.Join(names, " and "), f.ID)
	if f.Misplaced {
		text += "; there is no such place"
	}
	return text
}

// Status says how a finding stands to the review before.
type Status string

// The statuses.
const (
	StatusNew  Status = "new"
	StatusOpen Status = "open" // it was reported before too
	StatusGone Status = "gone" // it was reported before, and is not now

	StatusWithdrawn Status = "withdrawn" // each reviewer who raised it has taken it back
	StatusDismissed Status = "dismissed" // a person has accepted it
)

// GravestFirst orders notes wholly, so that no result depends on who answered first.
func GravestFirst(a, b Note) int {
	if c := cmp.Or(rank(a.Severity)-rank(b.Severity), cmp.Compare(a.File, b.File)); c != 0 {
		return c
	}
	return byPlace(a, b)
}

func byPlace(a, b Note) int {
	if c := cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)); c != 0 {
		return c
	}
	return cmp.Or(cmp.Compare(a.Reviewer, b.Reviewer), cmp.Compare(a.Lane, b.Lane), cmp.Compare(a.Title, b.Title),
		cmp.Compare(a.Body, b.Body), cmp.Compare(a.EndLine, b.EndLine), rank(a.Severity)-rank(b.Severity))
}
