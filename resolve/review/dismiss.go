package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

// Answer is what someone says to a finding.
type Answer struct {
	// ID is the finding's, or a start of it that no other has.
	ID     string
	Reason string
	// By names the person who dismisses it, or takes that back. If it is empty, it is git's name for them.
	By string
}

const maxReason = 16 << 10

func (a Answer) check() error {
	switch {
	case strings.TrimSpace(a.Reason) == "":
		return fault.BadRequest("an answer to a finding needs a reason", "say with --reason why the finding does not stand")
	case len(a.Reason) > maxReason:
		return diag.Errorf(diag.CodeLimit, "the reason is longer than %d KiB", maxReason>>10).WithRemedy("shorten it")
	default:
		return nil
	}
}

// Dismiss accepts a finding on a person's word, and returns what [Check] would then. It calls no provider.
// The dismissal covers the same title on the same lines, until those are edited or the finding comes back graver.
//
// It is an error with [diag.CodeDenied] if the environment in opts shows that an agent is calling.
func Dismiss(ctx context.Context, cfg *agentsmode.Config, answer Answer, opts Options) (Result, error) {
	err := answer.check()
	if err != nil {
		return Result{}, err
	}
	return asPerson(ctx, cfg, answer, opts, func(findings []record.Finding, all record.Dismissals) (record.Dismissal, error) {
		open, dismissed := all.Split(findings)
		f, err := findingWith(answer.ID, open)
		if _, errDismissed := findingWith(answer.ID, findingsOf(dismissed)); err != nil && errDismissed == nil {
			return record.Dismissal{}, nil // it is dismissed already
		}
		return record.Dismissal{Reason: strings.TrimSpace(answer.Reason), Finding: f}, err
	})
}

// UndoDismissal takes back each dismissal of a finding. It needs no reason, and is otherwise as [Dismiss].
func UndoDismissal(ctx context.Context, cfg *agentsmode.Config, answer Answer, opts Options) (Result, error) {
	return asPerson(ctx, cfg, answer, opts, func(findings []record.Finding, all record.Dismissals) (record.Dismissal, error) {
		_, dismissed := all.Split(findings)
		f, err := findingWith(answer.ID, findingsOf(dismissed))
		if err != nil { // one whose lines are not in this change is in force all the same
			for _, e := range all {
				dismissed = append(dismissed, record.Dismissed{Finding: e.Dismissal.Finding, By: record.Dismissals{e}})
			}
			f, err = findingWith(answer.ID, findingsOf(dismissed))
		}
		undo := record.Dismissal{Reason: textfile.Shorten(answer.Reason, maxReason)}
		for _, d := range dismissed {
			if d.ID == f.ID {
				undo.Undoes = append(undo.Undoes, record.Record(d.By).IDs()...)
			}
		}
		return undo, err
	})
}

// asPerson stores what choose makes of the findings, unless that is nothing. They are those of
// the change as it is or, since it may have been edited, as it was last reviewed.
func asPerson(
	ctx context.Context, cfg *agentsmode.Config, answer Answer, opts Options,
	choose func([]record.Finding, record.Dismissals) (record.Dismissal, error),
) (Result, error) {
	err := refuseAgent(opts, "dismiss a finding", "mend it, or argue against it with `agentsmode review dispute`, or ask the user")
	if err != nil {
		return Result{}, err
	}
	r, err := prepare(ctx, cfg, opts, modeAnswer)
	if err != nil {
		return Result{}, err
	}
	last, err := r.archive.lastState(ctx)
	if err != nil {
		return Result{}, err
	}
	dismissal, err := choose(r.findingsAsShown(last), r.dismissed.Dismissals())
	if err != nil {
		return Result{}, err
	}
	if len(dismissal.Finding.Notes) > 0 || len(dismissal.Undoes) > 0 {
		err = r.storeDismissal(ctx, dismissal, answer.By)
	}
	if err == nil && len(r.unmet)+len(r.dismissedElsewhere) > 0 { // those were found before this answer
		r, err = prepare(ctx, cfg, opts, modeAnswer)
	}
	if err != nil {
		return Result{}, fault.OrCancel(ctx, err)
	}
	result := r.result()
	r.explainMissing(ctx, &result)
	isIt := func(d Dismissed) bool { return d.ID == dismissal.Finding.ID }
	if len(dismissal.Finding.Notes) > 0 && !slices.ContainsFunc(result.Dismissed, isIt) {
		note := diag.Notef(diag.CodeRiskyValue, "the finding %s is dismissed, but it is not among those of the change as it is now", dismissal.Finding.ID)
		result.warn(note.WithRemedy("review it again; the dismissal holds if the finding's lines are as they were"))
	}
	return result, nil
}

// findingsAsShown returns the findings with the notes that a report has under each id, and then any others that stand.
func (r *review) findingsAsShown(last record.Record) []record.Finding {
	findings := record.Judge(r.policies(), r.subject, r.record, nil).Open
	for _, f := range r.record.StandingSince(last) {
		if !hasFinding(findings, f.ID) {
			findings = append(findings, f)
		}
	}
	return findings
}

func (r *review) storeDismissal(ctx context.Context, dismissal record.Dismissal, by string) error {
	dismissal.By, dismissal.After = strings.TrimSpace(by), r.dismissed.Unreadable().IDs()
	if dismissal.By == "" {
		ident, _ := r.subject.Repo.WithConfig("user.useConfigOnly=true").Run(ctx, "var", "GIT_AUTHOR_IDENT") // it fails if there is none
		dismissal.By = ident[:strings.LastIndexByte(ident, '>')+1]
	}
	if dismissal.By == "" {
		return fault.BadRequest("git has no name for you", "set user.name and user.email with `git config`")
	}
	e := r.newEntry(record.Entry{})
	e.Dismissal = &dismissal
	r.dismissed = append(r.dismissed, e)
	return r.archive.add(ctx, dismissalsKind, "", e)
}

// refuseAgent goes by what a host sets for its children, and what we set for ours. A person may name a host too.
func refuseAgent(opts Options, deed, remedy string) error {
	for _, name := range append(adapter.Markers(), contract.AgentVariable) {
		if layout.Env(opts.Dispatch.Provider.Env).Get(name) != "" {
			return diag.Errorf(diag.CodeDenied, "only a person may %s, and %s shows that this is an agent", deed, name).WithRemedy(remedy)
		}
	}
	return nil
}

func findingsOf(dismissed []record.Dismissed) []record.Finding {
	var findings []record.Finding
	for _, d := range dismissed {
		if !hasFinding(findings, d.ID) {
			findings = append(findings, d.Finding)
		}
	}
	return findings
}

// findingWith returns the finding that has an id, or else the only one whose id starts so.
func findingWith(id string, findings []record.Finding) (record.Finding, error) {
	id = strings.ToLower(strings.TrimSpace(id))
	var matches []record.Finding
	var ids []string
	for _, f := range findings {
		if f.ID == id {
			return f, nil
		}
		if id != "" && strings.HasPrefix(f.ID, id) {
			matches = append(matches, f)
		}
		ids = append(ids, f.ID)
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return record.Finding{}, fault.BadRequest(fmt.Sprintf("%d findings have an id that starts with %s", len(matches), id), "give more of it")
	}
	remedy := "if it is from another branch or version, switch to that and give the flags that its review had. " +
		"Or run `agentsmode review`, which reports it here if it still holds"
	if len(ids) > 0 {
		remedy = "use one of: " + phrase.Few(ids) + "; " + remedy
	}
	return record.Finding{}, diag.Errorf(diag.CodeNotFound, "this change has no finding with the id %.40q", id).WithRemedy(remedy)
}
