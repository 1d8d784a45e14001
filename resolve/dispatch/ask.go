package dispatch

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// series is the prompts of one decision, which come to one gate.
type series struct {
	decision resolve.Decision
	item     Item
	log      *journal
	subject  change.Subject // what they judge, if anything
	checkout string         // where that is to be read, if it is not in the project
	panels   []*panel       // one for each prompt
}

// checkOut gives the reviewers the subject's files, until remove is called.
func (s *series) checkOut(ctx context.Context) (remove func(), err error) {
	dir, remove, err := s.subject.Checkout(ctx)
	if dir != s.subject.Repo.Dir {
		s.checkout = dir
	}
	return remove, err
}

// add takes a prompt for the routes of d. ended may be nil.
func (s *series) add(d resolve.Decision, job provider.Job, ended func(resolve.Route, Attempt)) {
	part := job.Part
	job.Work = s.log.work
	job.Part = part
	job.Project = cmp.Or(s.checkout, job.Project)
	s.panels = append(s.panels, &panel{
		decision: d, job: job, log: s.log, checkout: s.checkout, ended: ended,
		seated: slices.Clone(d.Routes), standby: slices.Clone(d.Standby),
	})
}

// ask has each prompt answered, whatever the others come to. After an error, nothing has started.
func (r *runner) ask(ctx context.Context, s series) (Result, error) {
	d := s.decision
	repo := git.Repo{Dir: s.item.project(r.cfg), Env: r.opts.Provider.Env}
	watch, limits := r.newWatch(repo, s.item), newToolLimits(r.cfg, d, r.opts)
	var prompts []string
	for _, p := range s.panels {
		p.runner, p.writes, p.limits, p.job.Shared = r, watch, limits, ownFiles(r.opts.WorkItem)
		err := r.checkLengths(p.decision, p.job)
		if err != nil {
			return Result{}, err
		}
		prompts = append(prompts, p.job.Prompt)
	}
	if hasGate(d) && s.log.dir != "" {
		s.subject.Repo = repo // one with no diff is still placed among the branches
		s.log.cover(ctx, s.subject)
		err := s.log.savePrompt(r.secrets.Replace(strings.Join(prompts, "\n")))
		if err != nil {
			return Result{}, err
		}
	}

	// An outage must not excuse the reviewers who could have been asked.
	mayExcuse := r.opts.AllowOutage && d.Requirement == nil
	runs := d.Status == resolve.StatusExternal || mayExcuse && waitsForLimits(d)
	if runs {
		r.gather(ctx, s)
	}
	result := judgePanels(s.panels, ctx.Err() != nil)
	result.Decision, result.Changed = d, watch.changed
	result.OutageAllowed = mayExcuse && result.Outage && runs && mendsItself(s.panels) && len(watch.changed) == 0
	if r.opts.AllowOutage && !mayExcuse && result.Outage {
		warning := diag.Warningf(diag.CodeUnavailable, "no outage is allowed on %s, since it has a requirement", d.Lane)
		result.Warnings = append(result.Warnings, warning.WithRemedy("run it again when the providers are back"))
	}
	return result, nil
}

// gather runs the panels, as many at once as there are slots.
func (r *runner) gather(ctx context.Context, s series) {
	if r.sharesProject(s.decision, s.item.project(r.cfg)) {
		s.log.held = newHolding(ctx, r.cfg.Location(), s.log.dir, s.log.name)
	}
	defer s.log.releaseAnswers()
	var wg sync.WaitGroup
	for _, p := range s.panels {
		r.slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-r.slots }()
			p.gather(ctx)
		})
	}
	wg.Wait()
}
