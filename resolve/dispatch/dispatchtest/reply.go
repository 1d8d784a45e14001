package dispatchtest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Reply is what a provider does with one job. It calls Do, writes Files, waits for Delay, and then answers or fails.
type Reply struct {
	// Answer is what the model says. Its verdict is read as that of any answer is.
	Answer string
	// Outcome is [provider.OutcomeOK] if empty.
	Outcome provider.Outcome
	// Detail, CutOff, DeniedWrite, Tokens and CostUSD are as in [provider.Record].
	Detail      string
	CutOff      bool
	DeniedWrite bool
	Tokens      provider.Tokens
	CostUSD     float64

	// Do is for what the other fields cannot say, such as a cancel in mid-run or a file to delete.
	// It is not called on the test's goroutine. A panic in it fails the test.
	Do func(provider.Job)
	// Files holds the text of each file to write, by its slash-separated path from the job's project.
	// On a read-only route, or with a path that leaves the project, the test fails.
	Files map[string]string
	// Delay is how long the job takes, unless a time limit or a cancel ends it sooner.
	Delay time.Duration
}

// Pass returns a review that passes.
func Pass() Reply { return Reply{Answer: "No defect found.\nGATE: PASS"} }

// Revise returns a review that objects, with a finding.
func Revise(finding string) Reply { return Reply{Answer: finding + "\nGATE: REVISE"} }

// UsageLimit returns a failure that starts the provider's cooldown. That lasts for resetsIn, counted
// in whole seconds. As with a real provider, a wait of zero or above 32 days is taken for five minutes.
func UsageLimit(resetsIn time.Duration) Reply {
	wait := (resetsIn + time.Second - 1).Truncate(time.Second)
	return Reply{Outcome: provider.OutcomeRateLimited, Detail: "usage limit reached; try again in " + wait.String()}
}

// play returns an error only for a mistake in the test.
func (r Reply) play(ctx context.Context, job provider.Job, project string) (provider.Record, error) {
	if err := r.do(job); err != nil {
		return provider.Record{}, err
	}
	if err := r.write(job, project); err != nil {
		return provider.Record{}, err
	}
	if r.Delay > 0 {
		select {
		case <-time.After(r.Delay):
		case <-ctx.Done():
			return provider.Record{Outcome: provider.OutcomeCancelled}, nil
		}
	}
	return provider.Record{
		Outcome: cmp.Or(r.Outcome, provider.OutcomeOK), Answer: r.Answer, Detail: r.Detail,
		CutOff: r.CutOff, DeniedWrite: r.DeniedWrite, Tokens: r.Tokens, CostUSD: r.CostUSD,
	}, nil
}

// do returns a panic as an error. Left alone, it would count as the provider's failure, and a standby would hide it.
func (r Reply) do(job provider.Job) error {
	if r.Do == nil {
		return nil
	}
	return fault.Catch("its Do", func() error {
		r.Do(job)
		return nil
	})
}

func (r Reply) write(job provider.Job, project string) error {
	switch {
	case len(r.Files) == 0:
		return nil
	case job.Route.ReadOnly:
		return errors.New("it has Files, and the route is read-only; script them for a worker")
	case project == "":
		return errors.New("it has Files, and the config has no project; take one from NewProject")
	}
	for name, text := range r.Files {
		if err := writeFile(project, name, text); err != nil {
			return err
		}
	}
	return nil
}

// Findings returns a review in the form that package review asks for.
func Findings(verdict resolve.Verdict, notes ...finding.Note) Reply {
	report := finding.Report{Verdict: string(verdict), Summary: "A scripted review.", Findings: append([]finding.Note{}, notes...)}
	answer, _ := json.Marshal(report) // it is plain data
	return Reply{Answer: string(answer)}
}
