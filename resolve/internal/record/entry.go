// Package record holds what is known of a change's reviews, and the one judge of it. It only computes.
//
// A record only grows. No entry is edited, and none says that another is void: what an entry
// is still worth follows from the others, and from today's policy. So copies merge by union.
//
// A state is one version of a change, known by its digest. Each has a record of its own, and a verdict
// rests on that alone. A request carries the open findings over from earlier states, to tell the reviewers.
package record

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// Version is the format of an entry.
const Version = 1

// ID names an entry.
type ID string

// Entry is one thing that happened. It has one of the parts below, or none if it could not be read.
type Entry struct {
	Version int       `json:"version"`
	ID      ID        `json:"id"`
	Time    time.Time `json:"time"`
	// Digest is that of the change, as it was then.
	Digest string `json:"digest"`

	// Signer names who vouches for an entry that was fetched. It is never stored, so no entry can claim it.
	Signer string `json:"-"`

	Request *Request `json:"request,omitzero"`
	Opinion *Opinion `json:"opinion,omitzero"`
	// A dismissal is in a record of its own, since it may outlast any one state of a change.
	Dismissal *Dismissal `json:"dismissal,omitzero"`
}

// Request is a review that began. It is stored before anyone is asked.
type Request struct {
	// Name is the change's, such as a branch. It may be empty.
	Name   string `json:"name,omitzero"`
	Base   string `json:"base,omitzero"`
	Commit string `json:"commit,omitzero"`
	// Files holds each changed file, by its path.
	Files map[string]File `json:"files,omitzero"`
	// Lanes are those that the change needed, and Asked those of them that still lacked something.
	Lanes []agentsmode.Lane `json:"lanes,omitzero"`
	Asked []agentsmode.Lane `json:"asked,omitzero"`
	// Earlier holds the findings that were open by then. Those that are reported again keep their ids.
	Earlier []Finding `json:"earlier,omitzero"`
	// Disputes holds the arguments against findings of earlier states that still bear on this one.
	Disputes []Dispute `json:"disputes,omitzero"`
}

// File names a file's content before and after. Two that are equal have the same patch.
type File struct {
	RenamedFrom string `json:"renamedFrom,omitzero"`
	Before      string `json:"before,omitzero"`
	After       string `json:"after,omitzero"`
}

// Opinion is one reviewer's answer to one prompt. An attempt that gave no verdict, as after a time-out, leaves none.
type Opinion struct {
	Request ID `json:"request,omitzero"`
	Question
	Route       resolve.Route `json:"route"`
	ActualModel string        `json:"actualModel,omitzero"`

	Verdict resolve.Verdict `json:"verdict"`
	// CutOff marks an answer that broke off. It can object, but does not count towards a lane's opinions.
	CutOff  bool   `json:"cutOff,omitzero"`
	Summary string `json:"summary,omitzero"`
	Notes   []Note `json:"notes,omitzero"`

	// Dispute is set if the reviewer was asked only to reconsider one finding. That too can object, and does not count.
	Dispute *Dispute `json:"dispute,omitzero"`
}

// Question is what a reviewer was told and shown.
type Question struct {
	Lane agentsmode.Lane `json:"lane"`
	// Brief is a hash of what the reviewer was to look for.
	Brief  string              `json:"brief"`
	FailOn agentsmode.Severity `json:"failOn"`
	Wanted Count               `json:"wanted"`
	// Exclude holds the caller's patterns, and Unseen why each file was only named.
	Exclude []string                 `json:"exclude,omitzero"`
	Unseen  map[string]change.Reason `json:"unseen,omitzero"`

	// Split is a hash of all the parts. This is Part of Parts, counted from 1, and it shows Files.
	Split string   `json:"split"`
	Part  int      `json:"part"`
	Parts int      `json:"parts"`
	Files []string `json:"files,omitzero"`
	// Since is the digest of an earlier state that the reviewer has judged, if only what is new since then was shown.
	Since string `json:"since,omitzero"`

	// After lists the lane's opinions, and the unreadable entries, that were there when this was asked. Clocks are not trusted for that.
	After []ID `json:"after,omitzero"`
	// Told lists the ids of the earlier findings that the prompt holds.
	Told []string `json:"told,omitzero"`
	// Excused holds the notes that stood dismissed, so that the reviewer had no cause to repeat them.
	// They count as its own, and so come back if the dismissal goes.
	Excused []Note `json:"excused,omitzero"`
	// Again says that it was asked for in place of the opinions in After.
	Again bool `json:"again,omitzero"`
}

// Note is a reviewer's note, with what we found at its place.
type Note struct {
	finding.Note
	// Misplaced says that there is no such file, or no such line in it.
	Misplaced bool   `json:"misplaced,omitzero"`
	Anchor    Anchor `json:"anchor,omitzero"`
	// ExplainsRevise marks a note below failOn that holds the gate all the same, since its reviewer said REVISE and gave no graver one.
	ExplainsRevise bool `json:"behind,omitzero"`
	// IsSummary marks a note that we made from the summary of a REVISE that had none.
	IsSummary bool `json:"isSummary,omitzero"`
}

// Holds reports whether the note holds the gate, unless it is answered.
func (n Note) Holds(failOn agentsmode.Severity) bool { return n.ExplainsRevise || n.Reaches(failOn) }

// IsFinished reports whether the reviewer has judged all that it was shown.
func (o *Opinion) IsFinished() bool {
	return !o.CutOff && o.Dispute == nil && (o.Verdict == resolve.VerdictPass || o.Verdict == resolve.VerdictRevise)
}

// couldNotJudge takes a verdict that we do not know for BLOCKED.
func (o *Opinion) couldNotJudge() bool {
	return o.Verdict != resolve.VerdictPass && o.Verdict != resolve.VerdictRevise
}

// notes returns all that an opinion stands for. A REVISE has at least one note that holds the gate.
func (e Entry) notes() []Note {
	o := e.Opinion
	notes := slices.Clone(o.Notes)
	isExplained := slices.ContainsFunc(notes, func(n Note) bool { return n.Reaches(o.FailOn) })
	isUpheld := o.Dispute != nil && !o.Dispute.Withdrawn
	if o.Verdict != resolve.VerdictRevise || isExplained || isUpheld {
		return append(notes, o.Excused...)
	}
	if len(notes) == 0 {
		notes = []Note{e.summaryNote()}
	}
	for i := range notes {
		notes[i].ExplainsRevise = true
	}
	return append(notes, o.Excused...)
}

func (e Entry) summaryNote() Note {
	const longestTitle = 80
	o := e.Opinion
	title, _, _ := strings.Cut(strings.TrimSpace(o.Summary), "\n")
	title = cmp.Or(textfile.Shorten(title, longestTitle), "It asks for changes, and does not say which")
	return Note{
		Note:      finding.Note{Severity: o.FailOn, Title: title, Body: o.Summary, Reviewer: o.Route.Candidate, Lane: o.Lane},
		Anchor:    Anchor{Digest: e.Digest, Content: hashOf(o.Summary)},
		IsSummary: true,
	}
}

// isUnreadable reports whether the entry is damaged, or of a later release. It may have been an objection.
func (e Entry) isUnreadable() bool { return e.Request == nil && e.Opinion == nil && e.Dismissal == nil }

// FilesOf returns what [Request.Files] is for a subject whose content is read.
func FilesOf(subject change.Subject) map[string]File {
	files := map[string]File{}
	for _, f := range subject.Files {
		if f.IsWork() {
			files[f.Path] = File{f.OldPath, f.Before, f.After}
		}
	}
	return files
}
