package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/internal/parts"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// lane is a [LaneResult] while it is made.
type lane struct {
	LaneResult
	brief         string
	sittings      []sitting // as they were stored
	outageAllowed bool
	warnings      diag.List

	mu      sync.Mutex // guards current while the lane runs
	current sitting
}

// adopt takes the gate from a sitting that has an objection or has passed.
func (l *lane) adopt(s sitting) {
	l.current = s
	l.Opinions = slices.SortedStableFunc(slices.Values(s.Opinions), func(a, b Opinion) int {
		return cmp.Or(a.Part-b.Part, cmp.Compare(a.Route.Candidate, b.Route.Candidate))
	})
	l.Gate = cmp.Or(s.objection(l.failOn()), s.Verdict)
	if l.Gate != resolve.VerdictPass {
		l.Reason, l.Detail = resolve.ReasonObjection, "a reviewer objects"
	}
}

// runLane has dispatch run every part, and stores each opinion as it comes in.
func (r *review) runLane(ctx context.Context, l *lane, slots chan struct{}) error {
	l.current = r.sit(l)
	opts := r.opts.Dispatch
	parts.Attach(&opts, &parts.Review{Spec: r.spec, Change: r.change, Texts: r.texts(l), Slots: slots, Recall: l.recall})
	opts.Events = func(e dispatch.Event) {
		if e.Type == dispatch.EventEnded && l.keep(*e.Attempt) {
			_ = r.store(ctx, l) // the last write reports a failure
		}
		r.opts.Dispatch.Events(e)
	}
	task := dispatch.Task{Prompt: l.brief, FailOn: l.failOn(), Dir: r.opts.Dir}
	result, err := dispatch.Run(ctx, r.cfg, l.Decision, task, opts)
	for _, a := range result.Runs {
		l.keep(a) // an observer's panic ends the events
	}
	l.conclude(result, err)
	if len(l.current.Opinions) == 0 {
		return err
	}
	if failure := r.store(ctx, l); failure != nil {
		warning := fault.AsWarning(failure)
		warning.Message = "no receipt is kept: " + warning.Message
		l.warnings = append(l.warnings, warning)
	}
	return err
}

// sit goes on with the last sitting if that was on the same terms, and otherwise starts one.
func (r *review) sit(l *lane) sitting {
	for _, old := range l.sittings {
		l.Earlier = cmp.Or(l.Earlier, old.Verdict)
	}
	s := r.newSitting(l)
	if i := slices.IndexFunc(l.sittings, s.hasTermsOf); i >= 0 && !r.opts.Again {
		return l.sittings[i]
	}
	return s
}

func (s sitting) hasTermsOf(other sitting) bool {
	return s.Brief == other.Brief && s.FailOn == other.FailOn && slices.Equal(s.Parts, other.Parts)
}

func (r *review) newSitting(l *lane) sitting {
	s := sitting{
		ID: ledger.NewRunID(), Began: time.Now().UTC().Truncate(time.Second), Brief: statefile.Hash(l.brief),
		Exclude: r.opts.Exclude, FailOn: l.failOn(), Opinions: []Opinion{},
	}
	for _, p := range r.parts {
		s.Parts = append(s.Parts, statefile.Hash(p.diff))
	}
	// These are no part of the digest, so they may come and go.
	s.Unseen = slices.DeleteFunc(slices.Clone(r.unseen), func(u dispatch.Unseen) bool {
		return u.Reason == dispatch.UnseenRecord || u.Reason == dispatch.UnseenOutsideProject || u.Reason == dispatch.UnseenUndone
	})
	return s
}

// recall returns the record of an opinion that an earlier run got for the same part from the same route.
func (l *lane) recall(job provider.Job) (provider.Record, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := l.index(job.Part, job.Route)
	if i < 0 {
		return provider.Record{}, false
	}
	o := l.current.Opinions[i]
	return provider.Record{
		Outcome: provider.OutcomeOK, Verdict: o.Verdict, Answer: o.Summary, Summary: o.Summary, Findings: o.Findings,
		Effort: o.Route.Effort, ActualModel: o.ActualModel, Deviations: []string{"its opinion is that of an earlier run"},
	}, true
}

func (l *lane) index(part int, route resolve.Route) int {
	return slices.IndexFunc(l.current.Opinions, func(o Opinion) bool { return o.Part == part && o.Route == route })
}

// keep adds an attempt's opinion, and reports whether it had one that is new.
func (l *lane) keep(a dispatch.Attempt) bool {
	const mostFindings, longestText = 200, 8 << 10
	l.mu.Lock()
	defer l.mu.Unlock()
	routes := slices.Concat(l.Decision.Routes, l.Decision.Standby)
	route := routes[slices.IndexFunc(routes, func(r resolve.Route) bool { return r.Candidate == a.Candidate })]
	if a.Outcome != provider.OutcomeOK || l.index(a.Part, route) >= 0 {
		return false
	}
	o := Opinion{Part: a.Part, Route: route, ActualModel: a.ActualModel, Verdict: a.Verdict, Summary: a.Summary}
	if a.Summary == "" && len(a.Findings) == 0 {
		o.Summary = a.Answer
	}
	o.Summary = textfile.Shorten(o.Summary, 4*longestText)
	o.Findings = append([]finding.Note{}, a.Findings...)
	if len(o.Findings) > mostFindings {
		o.Summary += fmt.Sprintf(" (Only the gravest %d of its %d findings are kept.)", mostFindings, len(o.Findings))
		slices.SortStableFunc(o.Findings, finding.GravestFirst)
		o.Findings = o.Findings[:mostFindings]
	}
	for i := range o.Findings {
		for _, text := range []*string{&o.Findings[i].File, &o.Findings[i].Title, &o.Findings[i].Body} {
			*text = textfile.Shorten(*text, longestText)
		}
	}
	l.current.Opinions = append(l.current.Opinions, o)
	return true
}

// conclude settles the lane's gate. An objection that an earlier run got stands, whoever has answered now.
func (l *lane) conclude(result dispatch.Result, err error) {
	l.Runs = append(l.Runs, result.Runs...)
	l.warnings = append(l.warnings, result.Warnings...)
	objection := l.current.objection(l.failOn())
	if err == nil && (objection != "" || result.Gate == resolve.VerdictPass) {
		l.current.Verdict = cmp.Or(objection, result.Gate)
	}
	l.adopt(l.current)
	if objection == "" && result.Gate != resolve.VerdictPass {
		l.Gate, l.Reason, l.Detail = resolve.VerdictBlocked, result.Reason, whyNot(result)
		l.Outage, l.outageAllowed = result.Outage, result.OutageAllowed
	} else if objection == "" {
		l.Gate, l.Reason, l.Detail = resolve.VerdictPass, "", ""
	}
}

// whyNot says why a lane has no verdict.
func whyNot(result dispatch.Result) string {
	var causes []string
	add := func(cause string) {
		if !slices.Contains(causes, cause) {
			causes = append(causes, cause)
		}
	}
	for _, skip := range result.Decision.Skipped {
		switch skip.Reason {
		case resolve.ReasonUnavailable:
			add(string(skip.Candidate) + ": " + cmp.Or(skip.Detail, string(skip.Reason)))
		case resolve.ReasonDenied:
			add(string(skip.Candidate) + " is denied")
		}
	}
	for _, a := range result.Runs {
		if a.Outcome != provider.OutcomeOK {
			add(fmt.Sprintf("%s: %.300s", a.Candidate, cmp.Or(a.Detail, string(a.Outcome))))
		}
	}
	if result.Decision.Remedy != "" {
		add(string(result.Decision.Reason) + ": " + result.Decision.Remedy)
	}
	return cmp.Or(strings.Join(causes, "; "), "it was not run")
}

// store puts the lane's sitting into its receipt, beside what other processes may have put there.
func (r *review) store(ctx context.Context, l *lane) error {
	file := r.receiptFile(l)
	return file.Update(context.WithoutCancel(ctx), func() (receipt, error) {
		stored, _ := file.Read() // one that is damaged has been reported, and is replaced
		l.mu.Lock()
		defer l.mu.Unlock()
		current := l.current
		current.Opinions = slices.Clone(current.Opinions)
		i := slices.IndexFunc(stored.Sittings, func(s sitting) bool { return s.ID == current.ID })
		if i >= 0 {
			for _, o := range stored.Sittings[i].Opinions {
				if mine := l.index(o.Part, o.Route); mine < 0 || current.Opinions[mine].Verdict != o.Verdict {
					current.Opinions = append(current.Opinions, o)
				}
			}
			stored.Sittings = slices.Delete(stored.Sittings, i, i+1)
		}
		sittings := trimmed(append([]sitting{current}, stored.Sittings...))
		return receipt{statefile.Version, l.Decision.Lane, r.change.Digest, sittings}, nil
	})
}

// trimmed drops the sittings that a later verdict on the same terms has replaced, and then the oldest of too many.
func trimmed(sittings []sitting) (kept []sitting) {
	const most = 16
	for _, s := range sittings {
		replaces := func(later sitting) bool { return later.Verdict != "" && later.hasTermsOf(s) }
		if !slices.ContainsFunc(kept, replaces) {
			kept = append(kept, s)
		}
	}
	return kept[:min(len(kept), most)]
}
