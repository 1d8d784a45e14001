// Package record holds what is known of a change's reviews, and the one judge of it. It only computes.
//
// A record only grows. No entry is edited, and none says that another is void: what an entry
// is still worth follows from the others, and from today's policy. So copies merge by union.
package record

import (
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/change"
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

	Request *Request `json:"request,omitzero"`
	Opinion *Opinion `json:"opinion,omitzero"`
}

// Request is a review that began. It is stored before anyone is asked.
type Request struct {
	// Name is the change's, such as a branch. It may be empty.
	Name   string `json:"name,omitzero"`
	Base   string `json:"base,omitzero"`
	Commit string `json:"commit,omitzero"`
	// Files names each changed file's content before and after, by its path.
	Files map[string]string `json:"files,omitzero"`
	// Lanes are those that the change needed, and Asked those of them that still lacked something.
	Lanes []agentsmode.Lane `json:"lanes,omitzero"`
	Asked []agentsmode.Lane `json:"asked,omitzero"`
	// Earlier holds the findings that were open by then. Those that are reported again keep their ids.
	Earlier []finding.Finding `json:"earlier,omitzero"`
}

// Opinion is one reviewer's answer to one prompt.
type Opinion struct {
	Request ID `json:"request,omitzero"`
	Question
	Route       resolve.Route `json:"route"`
	ActualModel string        `json:"actualModel,omitzero"`

	Verdict resolve.Verdict `json:"verdict"`
	// CutOff marks an answer that broke off. It can object, but it is no opinion to count.
	CutOff  bool   `json:"cutOff,omitzero"`
	Summary string `json:"summary,omitzero"`
	Notes   []Note `json:"notes,omitzero"`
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

	// After lists the lane's entries that were there when this was asked. Clocks are not trusted for that.
	After []ID `json:"after,omitzero"`
	// Told lists the ids of the earlier findings that the prompt holds.
	Told []string `json:"told,omitzero"`
	// Again says that it was asked for in place of the opinions in After.
	Again bool `json:"again,omitzero"`
}

// Note is a reviewer's note, with what we found at its place.
type Note struct {
	finding.Note
	// Misplaced says that there is no such file, or no such line in it.
	Misplaced bool `json:"misplaced,omitzero"`
}

// IsWhole reports whether the reviewer has judged all that it was shown.
func (o *Opinion) IsWhole() bool {
	return !o.CutOff && (o.Verdict == resolve.VerdictPass || o.Verdict == resolve.VerdictRevise)
}

// couldNotJudge takes a verdict that we do not know for BLOCKED.
func (o *Opinion) couldNotJudge() bool {
	return o.Verdict != resolve.VerdictPass && o.Verdict != resolve.VerdictRevise
}

// objects reports whether the opinion asks for changes, by its verdict or by a finding.
func (o *Opinion) objects(failOn agentsmode.Severity) bool {
	return o.Verdict == resolve.VerdictRevise || slices.ContainsFunc(o.Notes, func(n Note) bool { return n.Reaches(failOn) })
}

// isUnreadable reports whether the entry is damaged, or of a later release. It may have been an objection.
func (e Entry) isUnreadable() bool { return e.Request == nil && e.Opinion == nil }

// FilesOf returns what [Request.Files] is for a subject whose content is read.
func FilesOf(subject change.Subject) map[string]string {
	files := map[string]string{}
	for _, f := range subject.Files {
		if f.IsWork() {
			files[f.Path] = strings.Join([]string{f.OldPath, f.Before, f.After}, ">")
		}
	}
	return files
}
