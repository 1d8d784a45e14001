package review

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/internal/truepath"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

// The folders in which release 0fd3895 kept a receipt for each lane of a change, and each branch's last findings.
const receiptsFolder, historyFolder = "receipts", "findings"

// receipts reads those files as entries of the record. The zero value has none.
type receipts struct {
	cfg      *agentsmode.Config
	subject  change.Subject
	projects []string // the paths of the config's, by which the files may be named
	history  history
}

// history is a branch's last review.
type history struct {
	Digest   string            `json:"digest"`
	Findings []finding.Finding `json:"findings"`
}

// receipt holds the last few reviews of one change on one lane, the newest first.
type receipt struct {
	Reviews []receiptReview `json:"sittings"`
}

type receiptReview struct {
	ID    string    `json:"id"`
	Began time.Time `json:"began"`
	// Brief and Parts are hashes of what the reviewers were told and shown.
	Brief    string              `json:"brief"`
	Parts    []string            `json:"parts"`
	Exclude  []string            `json:"exclude"`
	Unseen   []dispatch.Unseen   `json:"unseen"`
	FailOn   agentsmode.Severity `json:"failOn"`
	Verdict  resolve.Verdict     `json:"verdict"` // empty after an outage, a cancel or a kill
	Opinions []Opinion           `json:"opinions"`
}

func findReceipts(ctx context.Context, cfg *agentsmode.Config, subject change.Subject, branch string) receipts {
	at := cfg.Location()
	if at.State == "" || !layout.Exists(filepath.Join(at.State, receiptsFolder)) && !layout.Exists(filepath.Join(at.State, historyFolder)) {
		return receipts{}
	}
	r := receipts{cfg: cfg, subject: subject, projects: truepath.Keys(cmp.Or(at.MainCheckout, at.Project))}
	// A branch of this name in another repository had the same file, so it is only the config's own.
	if subject.Repo.Dir != at.Project {
		own, _ := change.At(ctx, change.Spec{Repo: git.Repo{Dir: at.Project, Env: subject.Repo.Env}})
		if own.GitDir != subject.GitDir {
			return r
		}
	}
	for _, project := range r.projects {
		file := statefile.File[history]{State: at.State, Kind: historyFolder, Name: statefile.Hash(project, branch)}
		kept, _ := file.Read() // it holds no verdict
		if kept.Digest != "" {
			r.history = kept
		}
	}
	return r
}

func (r receipts) lastReview() record.Record {
	if r.history.Digest == "" {
		return nil
	}
	request := &record.Request{}
	for _, old := range r.history.Findings {
		f := record.Finding{ID: old.ID, Status: old.Status}
		for _, n := range old.Notes {
			f.Notes = append(f.Notes, record.Note{Note: n, Misplaced: old.Misplaced})
		}
		if len(f.Notes) > 0 {
			request.Earlier = append(request.Earlier, f)
		}
	}
	return record.Record{{Version: record.Version, ID: "history", Digest: r.history.Digest, Request: request}}
}

// addTo returns a record with the entries that it lacks of a digest's receipts.
func (r receipts) addTo(ctx context.Context, stored record.Record, digest string) record.Record {
	if r.cfg == nil {
		return stored
	}
	var entries record.Record
	if r.history.Digest == digest {
		entries = r.lastReview()
	}
	for _, lane := range r.cfg.Lanes() {
		for _, old := range slices.Backward(r.reviewsOf(digest, lane)) {
			entries = append(entries, r.entriesOf(ctx, old, digest, lane, entries.After(lane))...)
		}
	}
	return record.Merge(stored, entries.NotIn(stored))
}

// reviewsOf returns those of a lane's receipts.
func (r receipts) reviewsOf(digest string, lane agentsmode.Lane) []receiptReview {
	var reviews []receiptReview
	for _, project := range slices.Backward(r.projects) {
		name := statefile.Hash(project, digest, string(lane))
		kept, _ := statefile.File[receipt]{State: r.cfg.Location().State, Kind: receiptsFolder, Name: name}.Read() // a damaged one is none
		reviews = append(reviews, kept.Reviews...)
	}
	return reviews
}

func (r receipts) entriesOf(ctx context.Context, old receiptReview, digest string, lane agentsmode.Lane, after []record.ID) record.Record {
	question := record.Question{
		Lane: lane, Brief: old.Brief, FailOn: old.FailOn, Exclude: old.Exclude, Unseen: reasonsOf(old.Unseen),
		Split: statefile.Hash(old.Parts...), Parts: len(old.Parts), After: after, Again: old.Verdict == resolve.VerdictPass,
	}
	if old.Verdict == resolve.VerdictPass {
		question.Wanted.Opinions = len(old.Opinions) / max(len(old.Parts), 1)
	}
	subject := r.subject
	subject.Digest = digest // if the content is another now, the notes are about that change as a whole
	var entries record.Record
	for i, o := range old.Opinions {
		question.Part = max(o.Part, 1)
		entries = append(entries, record.Entry{
			Version: record.Version, ID: record.ID(fmt.Sprint(old.ID, ".", i)), Time: old.Began, Digest: digest,
			Opinion: &record.Opinion{
				Question: question, Route: o.Route, ActualModel: o.ActualModel, Verdict: o.Verdict, Summary: o.Summary,
				Notes: placeNotes(ctx, subject, o.Findings),
			},
		})
	}
	return entries
}
