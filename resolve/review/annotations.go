package review

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// annotation is a finding, or a lane that has not passed, as tools for code hosts take it.
type annotation struct {
	lane          agentsmode.Lane
	id            string
	level         level
	file          string // from the top of the repository; empty if it has no place
	line, endLine int
	title, text   string
	isNew         bool
	dismissal     string // who dismissed it, and why
}

// level is as SARIF names it.
type level string

const (
	levelError   level = "error"
	levelWarning level = "warning"
	levelNote    level = "note"
)

var levels = map[agentsmode.Severity]level{
	agentsmode.SeverityCritical: levelError, agentsmode.SeverityHigh: levelError,
	agentsmode.SeverityMedium: levelWarning, agentsmode.SeverityLow: levelNote,
}

func (r Result) annotations() []annotation {
	r = r.fitToPost()
	var all []annotation
	for _, f := range r.Findings {
		all = append(all, r.annotationOf(f))
	}
	for _, d := range r.Dismissed {
		a := r.annotationOf(d.Finding)
		a.dismissal = d.String()
		all = append(all, a)
	}
	for _, l := range r.Lanes {
		if l.Earlier == resolve.VerdictRevise {
			all = append(all, annotation{lane: l.Lane, id: string(l.Lane) + "/replaced", level: levelNote, title: string(l.Lane), text: l.earlier()})
		}
		if l.Gate != resolve.VerdictBlocked {
			continue
		}
		a := annotation{lane: l.Lane, id: string(l.Lane), level: levelError, title: string(l.Lane) + ": " + l.Status(), text: l.Summary(), isNew: true}
		for _, o := range l.Objections() {
			a.text += fmt.Sprintf("\n\n%s: %s", o.Route.Candidate, o.Summary)
		}
		all = append(all, a)
	}
	return all
}

func (r Result) annotationOf(f finding.Finding) annotation {
	a := annotation{id: f.ID, level: levels[f.Severity], title: f.String(), isNew: f.Status == finding.StatusNew}
	if f.File != "" && !f.Misplaced {
		a.file, a.line, a.endLine = path.Join(r.Folder, f.File), f.Line, f.EndLine
		a.title = string(f.Severity) + ": " + f.Title
	}
	for _, n := range f.Notes {
		a.lane = cmp.Or(a.lane, n.Lane)
		a.text += fmt.Sprintf("%s: %s\n\n", n.Reviewer, textOf(n, f))
	}
	a.text += f.Provenance()
	return a
}

// GitHub returns the findings as commands that make annotations in a workflow of GitHub Actions.
// Each is one line, which no text of a model's can end. The last line gives the verdict.
func (r Result) GitHub() string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	commands := map[level]string{levelError: "error", levelWarning: "warning", levelNote: "notice"}
	const mostShown = 10 // of each level, in one step
	var b strings.Builder
	counts, unshown := map[level]int{}, 0
	for _, a := range r.annotations() {
		if a.dismissal != "" {
			a.level, a.text = levelNote, a.dismissal
		}
		counts[a.level]++
		if counts[a.level] > mostShown {
			unshown++
		}
		fmt.Fprintf(&b, "::%s ", commands[a.level])
		if a.file != "" {
			fmt.Fprintf(&b, "file=%s,", diag.Printable(property.Replace(a.file)))
		}
		if a.line > 0 {
			fmt.Fprintf(&b, "line=%d,endLine=%d,", a.line, a.endLine)
		}
		fmt.Fprintf(&b, "title=%s::%s\n", diag.Printable(property.Replace(a.title)), diag.Printable(data.Replace(a.text)))
	}
	if unshown > 0 {
		fmt.Fprintf(&b, "GitHub shows %d annotations of each level, so %d of these may be only in this log.\n", mostShown, unshown)
	}
	fmt.Fprintf(&b, "%s: %s\n", r.Status(), diag.Printable(r.Summary()))
	return b.String()
}
