package review

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/internal/budget"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

type mode uint8

const (
	modeRun mode = iota
	modeDry
	modeCheck
	modeAnswer // a check that is made to look a finding up
)

// mayAsk reports whether the mode needs the content and the prompts.
func (m mode) mayAsk() bool { return m == modeRun || m == modeDry }

// review is one call of a function of this package.
type review struct {
	rules
	opts     Options
	mode     mode
	excluded []glob.Pattern

	subject change.Subject // with no content, in a check
	// base is as the user would type it. baseRef is where the rules come from, also for one commit, and may be empty.
	base, baseRef string
	messages      string // of the commits
	facts         resolve.Facts
	lanes         []*lane

	terms terms
	team  *team

	archive archive
	past    past
	unmet   []record.Finding
	// dismissedElsewhere holds those that would be unmet, had a person not accepted them.
	dismissedElsewhere []record.Dismissed
	budget             budget.Budget
	request            record.Entry // this review's own, once it has begun

	mu        sync.Mutex // guards the rest while reviewers answer
	record    record.Record
	dismissed record.Record // the project's dismissals
	warnings  diag.List
}

// prepare finds all that can be known of a change before a provider is called.
func prepare(ctx context.Context, cfg *agentsmode.Config, opts Options, mode mode) (*review, error) {
	if ctx == nil || cfg == nil {
		return nil, fault.BadRequest("the context or the config is nil", "pass one of each")
	}
	r := &review{rules: rules{cfg: cfg}, opts: opts, mode: mode, warnings: diag.List{}, budget: budget.Budget{Limit: opts.Dispatch.MaxTokens}}
	err := r.checkOptions()
	if err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{r.findSubject, r.readChange, r.findLanes, r.readRecord, r.readForPrompts} {
		err := step(ctx)
		if err != nil {
			return nil, fault.OrCancel(ctx, err)
		}
	}
	return r, ctx.Err() // a step may have passed over what a cancel kept it from reading
}

func (r *review) checkOptions() error {
	switch opts := r.opts; {
	case opts.Commit != "" && (opts.Base != "" || opts.From != "" || opts.Head != ""):
		return fault.BadRequest("one commit is to be reviewed, and a branch too", "give a commit or a base, but not both")
	case opts.Request.Lane != "" || opts.Request.Role != "":
		return fault.BadRequest("the request names a lane or a role", "add lanes with Options.Lanes")
	case opts.Dispatch.Concurrency < 0 || opts.Dispatch.MaxTokens < 0:
		return fault.BadRequest("the concurrency is negative, or the limit on tokens", "ask for 1 or more")
	case len(opts.Note) > maxBrief:
		return diag.Errorf(diag.CodeLimit, "the note is larger than %d KiB", maxBrief>>10).WithRemedy("shorten it")
	}
	for _, text := range r.opts.Exclude {
		pattern, err := glob.Parse(strings.TrimSpace(text))
		if err != nil {
			return diag.Errorf(diag.CodeInvalidValue, "%.80q is no pattern to exclude", text).WithRemedy(err.Error())
		}
		r.excluded = append(r.excluded, pattern)
	}
	return nil
}

// readRecord reads what is known of the change as it is now.
func (r *review) readRecord(ctx context.Context) error {
	r.archive = newArchive(ctx, r.cfg, r.subject, r.team, r.opts)
	err := r.reload(ctx)
	if err == nil {
		err = r.findUnmet(ctx)
	}
	if err != nil || !r.opts.Again || !r.mode.mayAsk() {
		return err
	}
	for i, judged := range r.judge().Lanes {
		l := r.lanes[i]
		l.policy.Replacing, l.earlierVerdict = r.record.After(l.policy.Lane), judged.Verdict
	}
	return nil
}

// readForPrompts refuses a change that some route's prompts cannot hold, before any is sent.
func (r *review) readForPrompts(ctx context.Context) error {
	if !r.mode.mayAsk() {
		return nil
	}
	err := r.readPast(ctx)
	if err != nil || len(r.lanes) == 0 {
		return err
	}
	for _, l := range r.lanes {
		for _, route := range l.routes() {
			_, err := r.splitFor(l, route)
			if err != nil {
				return err
			}
		}
	}
	err = r.readGuidelines(ctx)
	if err != nil {
		return err
	}
	return r.readMessages(ctx)
}

func (r *review) policies() []record.Policy {
	policies := make([]record.Policy, len(r.lanes))
	for i, l := range r.lanes {
		policies[i] = l.policy
	}
	return policies
}

// judge says what the record comes to now.
func (r *review) judge() record.Judgement {
	r.mu.Lock()
	defer r.mu.Unlock()
	return record.Judge(r.policies(), r.subject, r.record, r.dismissed.Dismissals())
}

func (r *review) warn(warnings ...diag.Diagnostic) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.warnings = append(r.warnings, warnings...)
}

func (r *review) notify(format string, args ...any) {
	if r.opts.Notify != nil {
		r.opts.Notify(fmt.Sprintf(format, args...))
	}
}
