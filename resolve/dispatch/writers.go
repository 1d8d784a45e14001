package dispatch

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/internal/phrase"
)

// writers knows where a brigade's writers may write, and which of them run at the same time.
type writers struct {
	scopes []glob.Pattern // of them all

	mu      sync.Mutex
	running []*shift
}

// shift is the time in which one writer runs.
type shift struct {
	of          *writers
	own, others []string
}

func (w *writers) begin(scopes []string) *shift {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := &shift{of: w, own: scopes}
	for _, other := range w.running {
		other.others = append(other.others, s.own...)
		s.others = append(s.others, other.own...)
	}
	w.running = append(w.running, s)
	return s
}

func (s *shift) end() {
	s.of.mu.Lock()
	defer s.of.mu.Unlock()
	s.of.running = slices.DeleteFunc(s.of.running, func(other *shift) bool { return other == s })
}

// beside returns the scopes of the writers that have run during the shift so far.
func (s *shift) beside() []string {
	s.of.mu.Lock()
	defer s.of.mu.Unlock()
	return slices.Clone(s.others)
}

// outside returns those of an item's changes that lie in no writer's scope. One with no scope may write anywhere.
func (w *writers) outside(item Item, changed []string) []string {
	if len(item.Scope) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return glob.Any(w.scopes, name) })
}

// allowedPaths returns scopes as patterns for an audit. It leaves out those that are not in the project.
func allowedPaths(scopes []string, project string) []string {
	var allowed []string
	for _, scope := range scopes {
		scope = strings.TrimSpace(scope)
		if fromProject, err := filepath.Rel(project, scope); err == nil && filepath.IsAbs(scope) {
			scope = fromProject
		}
		// A backslash is a Windows separator or an escape; both readings count.
		for _, reading := range slices.Compact([]string{filepath.ToSlash(scope), strings.ReplaceAll(scope, "\\", "/")}) {
			reading = path.Clean(reading)
			if reading == "." {
				allowed = append(allowed, "**")
			} else if filepath.IsLocal(reading) {
				allowed = append(allowed, reading, reading+"/")
			}
		}
	}
	return allowed
}

func strayWarning(id string, files []string) diag.Diagnostic {
	return diag.Warningf(diag.CodeRiskyValue,
		"while item %q ran, %s changed outside every writer's scope", id, phrase.Few(files)).
		WithRemedy("look at what changed, and undo it or widen a scope")
}
