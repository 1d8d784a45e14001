// Package fault makes the errors that every package has a use for.
package fault

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// BadRequest returns the error for a request that means nothing.
func BadRequest(message, remedy string) diag.Diagnostic {
	return diag.Errorf(diag.CodeBadRequest, "%s", message).WithRemedy(remedy)
}

// Catch calls a function of the calling program's, and returns a panic as an error that names it as who.
// The program could not recover on our goroutine.
func Catch(who string, call func() error) (err error) {
	defer func() {
		cause := recover()
		if cause != nil {
			err = fmt.Errorf("%s panicked: %v", who, cause)
		}
	}()
	return call()
}

// OrCancel returns err, or else the context's error if that has ended. A step that a
// cancel cuts short may fail in any way, and [errors.Is] must still find the cause.
func OrCancel(ctx context.Context, err error) error {
	if err == nil || ctx == nil || ctx.Err() == nil || errors.Is(err, ctx.Err()) {
		return err
	}
	return ctx.Err()
}

// AsWarning returns the first problem of an error that stops nothing.
func AsWarning(err error) diag.Diagnostic { return AsWarnings(err)[0] }

// AsWarnings returns all its problems.
func AsWarnings(err error) diag.List {
	problems := slices.Clone(diag.From(err))
	for i := range problems {
		problems[i].Severity = diag.SeverityWarning
	}
	return problems
}
