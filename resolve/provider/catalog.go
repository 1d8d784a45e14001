package provider

import (
	"context"
	"fmt"
	"slices"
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
	model, listed := s.findModel(ctx, spec, route.Model)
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

// findModel returns a model's entry, which is empty if it has none. It reports false if there is no telling.
func (s setup) findModel(ctx context.Context, spec proc.Spec, name string) (adapter.Model, bool) {
	if name == "" {
		return adapter.Model{}, false
	}
	spec.Argv = append([]string{s.executable}, s.Catalog.Args...)
	spec.Stdin = ""
	spec.Timeout = min(spec.Timeout, 20*time.Second)
	result, _ := proc.Run(ctx, spec) // what does not start prints no catalog
	models, ok := s.Catalog.Read(result.Stdout)
	if i := slices.IndexFunc(models, func(m adapter.Model) bool { return m.Name == name }); i >= 0 {
		return models[i], true
	}
	return adapter.Model{}, ok
}
