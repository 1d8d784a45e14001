package loop

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// budget counts tokens. An attempt that has started is never cut short, so the total can pass the limit.
type budget struct {
	limit int

	mu      sync.Mutex
	spent   int // by the steps that have ended
	running int // by the attempts of the step that has not
	refused bool
}

func tokensOf(a dispatch.Attempt) int { return a.Tokens.Input + a.Tokens.Output }

// watch returns options for one step, under which no attempt starts once the tokens are spent.
func (b *budget) watch(opts dispatch.Options) dispatch.Options {
	if b.limit == 0 {
		return opts
	}
	events, admit := opts.Events, opts.Admit
	opts.Events = func(e dispatch.Event) {
		if e.Type == dispatch.EventEnded {
			b.mu.Lock()
			b.running += tokensOf(*e.Attempt)
			b.mu.Unlock()
		}
		if events != nil {
			events(e)
		}
	}
	opts.Admit = func(ctx context.Context, job provider.Job) error {
		if err := b.admit(); err != nil || admit == nil {
			return err
		}
		return admit(ctx, job)
	}
	return opts
}

func (b *budget) admit() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spent+b.running < b.limit {
		return nil
	}
	b.refused = true
	return errors.New("the loop's tokens are spent")
}

// hasRefused is asked only between steps.
func (b *budget) hasRefused() bool { return b.refused }

// count adds the attempts of a step that has ended.
func (l *loop) count(attempts []dispatch.Attempt) {
	l.budget.running = 0
	for _, a := range attempts {
		l.budget.spent += tokensOf(a)
		if l.budget.limit > 0 && a.Executable != "" && a.Outcome == provider.OutcomeOK && tokensOf(a) == 0 {
			l.warn(diag.Warningf(diag.CodeRiskyValue, "%s reports no usage, so the limit on tokens does not count it", a.Candidate).
				WithRemedy("bound it by rounds and time instead"))
		}
	}
}

func (l *loop) stopsForTokens() bool {
	b := l.budget
	if b.limit == 0 || b.spent < b.limit {
		return false
	}
	l.stop(resolve.VerdictBlocked, ReasonMaxTokens, fmt.Sprintf("it has spent %d tokens, and its limit is %d", b.spent, b.limit))
	return true
}
