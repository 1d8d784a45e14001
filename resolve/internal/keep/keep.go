// Package keep calls a program's history on the same terms for packages provider and dispatch.
package keep

import (
	"context"
	"fmt"
)

// InHistory calls add, even after a cancel, and returns the deviations that this leaves. Neither an error nor a panic fails a run.
func InHistory(ctx context.Context, add func(context.Context) error) (deviations []string) {
	const prefix = "it is not in the history: "
	defer func() {
		if cause := recover(); cause != nil {
			deviations = []string{fmt.Sprint(prefix, "the function that keeps it panicked: ", cause)}
		}
	}()
	if err := add(context.WithoutCancel(ctx)); err != nil {
		return []string{prefix + err.Error()}
	}
	return nil
}
