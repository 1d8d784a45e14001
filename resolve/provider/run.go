package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve"
)

// Run runs one job, and returns when it and all that it started have ended.
//
//   - A command that comes from the project runs only if it is trusted now.
//   - Where flags cannot be relied on to make a route read-only, as with a
//     wrapper, the project is compared before and after, and a change is a failure.
//   - An objection stands, however the run went on to end.
//   - A usage limit starts the provider's cooldown; see [Probe].
func Run(ctx context.Context, cfg *agentsmode.Config, job Job, opts Options) Record {
	r := newRun(job, opts)
	err := r.start(ctx, cfg)
	switch {
	case err != nil && ctx.Err() != nil:
		r.fail(OutcomeCancelled, "it was cancelled", "run it again")
	case err != nil:
		problem := diag.From(err)[0]
		r.fail(OutcomeFailed, problem.WithRemedy("").Error(), cmp.Or(problem.Remedy, "mend that, and run it again"))
	}
	return r.finish()
}

// run holds a record while it is made.
type run struct {
	Record
	setup    setup
	job      Job
	opts     Options
	redactor *strings.Replacer
	began    time.Time

	fromModel       bool            // the answer is known to be the model's words, and no error message
	endsWithVerdict bool            // only a verdict line can show that the answer is whole
	unknownClaim    resolve.Verdict // a function's verdict that is none of ours
}

func newRun(job Job, opts Options) *run {
	route := job.Route
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)
	return &run{
		Record: Record{
			Candidate: cmp.Or(route.Candidate, agentsmode.Candidate(route.Provider)), Provider: route.Provider,
			Model: route.Model, Effort: route.Effort, ServiceTier: route.ServiceTier, Deviations: []string{},
		},
		job: job, opts: opts, redactor: proc.Redactor(proc.Environ(opts.Env, nil, job.Env...)), began: time.Now(),
	}
}

func (r *run) finish() Record {
	r.conclude()
	r.Detail, r.Remedy = r.redactor.Replace(r.Detail), r.redactor.Replace(r.Remedy)
	for i, deviation := range r.Deviations {
		r.Deviations[i] = r.redactor.Replace(deviation)
	}
	r.Duration = cmp.Or(r.Duration, time.Since(r.began))
	return r.Record
}

func (r *run) fail(outcome Outcome, detail, remedy string) {
	const longest = 600
	r.Outcome, r.Remedy, r.Transient = outcome, remedy, false
	r.Detail = textfile.Shorten(strings.Join(strings.Fields(r.redactor.Replace(detail)), " "), longest)
}

func (r *run) start(ctx context.Context, cfg *agentsmode.Config) (err error) {
	if r.setup, err = newSetup(cfg, r.Provider, r.job.Route.Command, r.opts.Env); err != nil {
		return err
	}
	s := r.setup
	if s.executable == "" {
		r.fail(OutcomeNotInstalled, s.notFound(), s.install)
		return nil
	}
	if err := s.checkTrust(); err != nil {
		return err
	}
	if !r.job.Route.ReadOnly && s.project(r.job) == "" {
		return diag.Errorf(diag.CodeBadRequest, "there is no project to write in").WithRemedy("run it in a project, or name one")
	}
	command, err := s.command(r.job, r.opts.Env)
	if err != nil {
		return err
	}
	r.Deviations = append(r.Deviations, command.Deviations...)
	if !filepath.IsAbs(command.Argv[0]) {
		r.fail(OutcomeNotInstalled, "neither pwsh nor powershell is on PATH", "install PowerShell")
		return nil
	}
	neutral := command.Dir == ""
	if neutral {
		if command.Dir, err = os.MkdirTemp("", "agentsmode-run-"); err != nil {
			return err
		}
		defer removeAll(command.Dir)
	}
	spec := proc.Spec{
		Argv: command.Argv, Dir: command.Dir, Scratch: neutral, Stdin: command.Stdin, Timeout: r.opts.Timeout,
		Env: proc.Environ(r.opts.Env, command.UnsetEnv, append(command.SetEnv, "PWD="+command.Dir)...),
	}
	if r.ServiceTier != "" && s.name == agentsmode.ProviderCodex && !s.replaced {
		if deviation := codexTierDeviation(ctx, spec, r.job.Route); deviation != "" {
			r.Deviations = append(r.Deviations, deviation)
		}
	}
	return r.guarded(ctx, func() error { return r.execute(ctx, spec) })
}

func (r *run) execute(ctx context.Context, spec proc.Spec) error {
	result, err := proc.Run(ctx, spec)
	if failed := new(fs.PathError); errors.As(err, &failed) && failed.Path == spec.Argv[0] && errors.Is(err, fs.ErrNotExist) {
		r.fail(OutcomeNotInstalled, fmt.Sprintf("%s cannot be started, perhaps for want of its interpreter: %v", spec.Argv[0], err), r.setup.install)
		return nil
	} else if err != nil {
		return err
	}
	r.Executable = r.setup.executable
	if r.job.Transcript != nil {
		if _, err := io.WriteString(r.job.Transcript, r.redactor.Replace(result.Stdout+result.Stderr)); err != nil {
			r.Deviations = append(r.Deviations, "its transcript could not be saved: "+err.Error())
		}
	}
	r.judge(result)
	if r.Outcome == OutcomeRateLimited {
		if err := r.setup.coolDown(r.job.Route.Model, r.Detail, time.Now()); err != nil {
			r.Deviations = append(r.Deviations, "its cooldown could not be saved: "+err.Error())
		}
	}
	return nil
}

// removeAll removes a folder even if the child made parts of it read-only.
func removeAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir)
}
