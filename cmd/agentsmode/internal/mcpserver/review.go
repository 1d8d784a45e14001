package mcpserver

import (
	"context"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// reviewInput is that of both review and review_check, since a verdict holds only for the same arguments.
type reviewInput struct {
	inFolder
	Base      string            `json:"base,omitempty" jsonschema:"the ref that the change goes into; the remote's default branch if absent"`
	From      string            `json:"from,omitempty" jsonschema:"the very commit that the change starts from, in place of the merge base"`
	Commit    string            `json:"commit,omitempty" jsonschema:"only this one commit, in place of a base"`
	Committed bool              `json:"committed,omitempty" jsonschema:"leave the working tree out, as a push does"`
	Head      string            `json:"head,omitempty" jsonschema:"take the commits of this ref, in place of those that are checked out"`
	Lanes     []agentsmode.Lane `json:"lanes,omitempty" jsonschema:"lanes to add to those that the change needs, such as review.security"`
	Task      string            `json:"task,omitempty" jsonschema:"a note for the reviewers; the verdict then counts only for a check with the same note, so leave it out before a push"`
	Exclude   []string          `json:"exclude,omitempty" jsonschema:"globs of files to name and not show; the verdict then counts only for a check with the same globs"`
}

func (in reviewInput) options(run dispatch.Options) review.Options {
	opts := review.Options{
		Base: in.Base, From: in.From, Commit: in.Commit, Head: in.Head, Lanes: in.Lanes, Note: in.Task, Exclude: in.Exclude, Dispatch: run,
	}
	if in.Committed && in.Commit == "" && in.Head == "" {
		opts.Head = "HEAD"
	}
	return opts
}

// reviewOutput is the part of a [review.Result] that a model acts on. Some hosts show it nothing else.
type reviewOutput struct {
	Gate    resolve.Verdict `json:"gate"`
	Outage  bool            `json:"outage"`
	Summary string          `json:"summary"`
	// Remedy says what to do next. It is empty for a PASS.
	Remedy    string             `json:"remedy"`
	Findings  []finding.Finding  `json:"findings"`
	Gone      []finding.Finding  `json:"gone"`
	Dismissed []review.Dismissed `json:"dismissed"`
	Lanes     []laneOutput       `json:"lanes"`
	Unseen    []dispatch.Unseen  `json:"unseen"`
	Base      string             `json:"base"`
	Change    dispatch.Change    `json:"change"`
	Warnings  diag.List          `json:"warnings"`
}

type laneOutput struct {
	Lane     agentsmode.Lane `json:"lane"`
	Why      string          `json:"why"`
	Gate     resolve.Verdict `json:"gate"`
	Reason   resolve.Reason  `json:"reason"`
	Detail   string          `json:"detail,omitzero"`
	Reused   bool            `json:"reused"`
	Earlier  resolve.Verdict `json:"earlier,omitzero"`
	Opinions []opinionOutput `json:"opinions"`
}

// opinionOutput has the reviewer's summary, which is all that there is of an objection in prose.
type opinionOutput struct {
	Reviewer agentsmode.Candidate `json:"reviewer"`
	Verdict  resolve.Verdict      `json:"verdict"`
	Summary  string               `json:"summary"`
}

func (s Server) review(ctx context.Context, c call, in reviewInput) (reply, error) {
	reviewed, err := review.Run(ctx, c.cfg, in.options(dispatch.Options{Provider: s.Provider, Events: c.progress.update}))
	if err != nil {
		return reply{}, err
	}
	r := s.replyToReview(reviewed, c.calls.takeNews(ctx))
	// An objection is an answer. Getting none is the tool's failure.
	r.failed = !reviewed.Gate.Clears() && !hasLane(reviewed, resolve.ReasonObjection)
	return r, nil
}

type disputeInput struct {
	ID     string `json:"id" jsonschema:"the finding's id"`
	Reason string `json:"reason" jsonschema:"why the finding is wrong; the reviewer sees nothing else of this conversation"`
	reviewInput
}

func (s Server) reviewDispute(ctx context.Context, c call, in disputeInput) (reply, error) {
	opts := in.options(dispatch.Options{Provider: s.Provider, Events: c.progress.update})
	disputed, err := review.Dispute(ctx, c.cfg, review.Answer{ID: in.ID, Reason: in.Reason}, opts)
	if err != nil {
		return reply{}, err
	}
	return s.replyToReview(disputed, c.calls.takeNews(ctx)), nil
}

func (s Server) reviewCheck(ctx context.Context, c call, in reviewInput) (reply, error) {
	checked, err := review.Check(ctx, c.cfg, in.options(dispatch.Options{Provider: s.Provider}))
	if err != nil {
		return reply{}, err
	}
	return s.replyToReview(checked, c.calls.takeNews(ctx)), nil
}

func (s Server) replyToReview(r review.Result, news diag.List) reply {
	r.Warnings = append(r.Warnings, news...)
	out := reviewOutput{
		Gate: r.Gate, Outage: r.Outage, Summary: r.Summary(), Remedy: s.remedyFor(r), Findings: r.Findings, Gone: r.Gone,
		Dismissed: r.Dismissed, Lanes: []laneOutput{}, Unseen: r.Unseen, Base: r.Base, Change: r.Change, Warnings: r.Warnings,
	}
	for _, l := range r.Lanes {
		opinions := []opinionOutput{}
		for _, o := range l.Opinions {
			opinions = append(opinions, opinionOutput{o.Route.Candidate, o.Verdict, o.Summary})
		}
		out.Lanes = append(out.Lanes, laneOutput{l.Lane, l.Why, l.Gate, l.Reason, l.Detail, l.Reused, l.Earlier, opinions})
	}
	return reply{json: out, prose: []string{r.Markdown(), out.Remedy}}
}

func (s Server) remedyFor(r review.Result) string {
	again, dispute := "call review with the same arguments", "call review_dispute"
	if !s.AllowRun {
		again, dispute = "run `agentsmode review` in a shell, with the same arguments as flags", "run `agentsmode review dispute ID --reason TEXT`"
	}
	switch {
	case r.Passed():
		return ""
	case r.Gate.Clears():
		return "The change moved while it was reviewed, so it has not passed as it is now: " + again + "."
	case len(r.Blocking()) > 0:
		return "Mend what the blocking findings name, and commit that if only commits are reviewed. Then " + again +
			". If you think a finding wrong, " + dispute + ". Only the user can dismiss one."
	case hasLane(r, review.ReasonNotReviewed) || hasLane(r, review.ReasonStale):
		return "This change has not passed: " + again + "."
	default:
		return "There is no verdict, and the change is not approved. Each lane's detail says why. Once that is mended, " +
			again + "; otherwise tell the user."
	}
}

func hasLane(r review.Result, reason resolve.Reason) bool {
	return slices.ContainsFunc(r.Lanes, func(l review.LaneResult) bool { return l.Reason == reason })
}
