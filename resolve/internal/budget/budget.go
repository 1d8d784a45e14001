// Package budget holds several calls of dispatch to one limit on tokens.
package budget

import (
	"context"
	"errors"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Budget counts the tokens of the calls that have ended. With a Limit of 0 it only counts.
type Budget struct{ Limit, Spent int }

// IsSpent reports whether no more attempts may start.
func (b *Budget) IsSpent() bool { return b.Limit > 0 && b.Spent >= b.Limit }

// Bound returns the options for the next call.
func (b *Budget) Bound(opts dispatch.Options) dispatch.Options {
	switch {
	case b.IsSpent():
		opts.Admit = func(context.Context, provider.Job) error { return errors.New("the limit on tokens is reached") }
	case b.Limit > 0:
		opts.MaxTokens = b.Limit - b.Spent
	}
	return opts
}

// Count adds the attempts of a call, and warns of those that the limit cannot count.
func (b *Budget) Count(attempts []dispatch.Attempt) (warnings diag.List) {
	for _, a := range attempts {
		tokens := a.Tokens.Input + a.Tokens.Output
		b.Spent += tokens
		if b.Limit > 0 && tokens == 0 && a.Executable != "" && a.Outcome == provider.OutcomeOK {
			warning := diag.Warningf(diag.CodeRiskyValue, "%s reports no usage, so the limit on tokens does not count it", a.Candidate)
			warnings = append(warnings, warning.WithRemedy("bound it by rounds and time instead"))
		}
	}
	return warnings
}
