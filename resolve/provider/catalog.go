package provider

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/resolve"
)

// dropped returns a deviation for each part of a route that the installed CLI would silently leave out.
// It starts the CLI as spec does, but only to list its models.
func (s setup) dropped(ctx context.Context, spec proc.Spec, route resolve.Route) []string {
	if s.Catalog == nil || s.replaced {
		return nil
	}
	checksEffort := route.Effort != "" && s.Catalog.DropsEfforts
	if route.ServiceTier == "" && !checksEffort {
		return nil
	}
	model, listed := s.lookUp(ctx, spec, route.Model)
	var deviations []string
	check := func(what, asked string, offered []string) {
		switch {
		case !listed:
			deviations = append(deviations, fmt.Sprintf("could not check that %s takes the %s %s", s.name, what, asked))
		case !slices.Contains(offered, asked):
			deviations = append(deviations, fmt.Sprintf("the installed %s does not list the %s %s for %s", s.name, what, asked, route.Model))
		}
	}
	if route.ServiceTier != "" {
		check("tier", route.ServiceTier, model.Tiers)
	}
	if checksEffort {
		check("effort", string(route.Effort), model.Efforts)
	}
	return deviations
}

// lookUp returns a model's entry, which is empty if it has none. It reports false if there is no telling.
func (s setup) lookUp(ctx context.Context, spec proc.Spec, name string) (adapter.Model, bool) {
	if name == "" {
		return adapter.Model{}, false
	}
	models, ok := s.listModels(ctx, spec, slices.Concat(s.Catalog.Args, s.Catalog.OfflineArgs))
	model, _ := findModel(models, name)
	return model, ok
}

// listModels starts the CLI as spec does, but with args. It reports false if no catalog came back.
func (s setup) listModels(ctx context.Context, spec proc.Spec, args []string) ([]adapter.Model, bool) {
	spec.Argv = append([]string{s.executable}, args...)
	spec.Stdin = s.Catalog.Stdin
	spec.Timeout = min(spec.Timeout, 20*time.Second)
	result, _ := proc.Run(ctx, spec) // what does not start prints no catalog
	return s.Catalog.Read(result.Stdout)
}

func findModel(models []adapter.Model, name string) (adapter.Model, bool) {
	i := slices.IndexFunc(models, func(m adapter.Model) bool { return m.Name == name })
	if i < 0 {
		return adapter.Model{}, false
	}
	return models[i], true
}

// explainVagueError blames the model for a failure that says nothing, if the CLI does not list that model.
func (r *run) explainVagueError(ctx context.Context, spec proc.Spec) {
	s := r.setup
	mayBeVague := s.Catalog != nil && !s.replaced && s.Catalog.VagueError != ""
	if !mayBeVague || !strings.Contains(r.Detail, s.Catalog.VagueError) {
		return
	}
	name := r.job.Route.Model
	model, hasAnswered := s.lookUp(ctx, spec, name)
	if hasAnswered && model.Name == "" {
		detail := fmt.Sprintf("%s does not list the model %s, and says: %s", s.name, name, r.Detail)
		r.fail(r.Outcome, detail, r.modelRemedy())
	}
}
