package provider

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/resolve"
)

// CheckModels asks the installed CLIs about the models that cfg pins. It starts each
// CLI at most once, sends no prompt and spends no tokens.
//
// A model that is gone or superseded gets a [diag.CodeStaleModel], with the place and the key to change.
// One that its CLI cannot be asked about gets a note with [diag.CodeUncheckedModel]. A current one gets nothing.
func CheckModels(ctx context.Context, cfg *agentsmode.Config, opts Options) diag.List {
	found := diag.List{}
	listings := map[agentsmode.Provider]listing{}
	for _, p := range pinsOf(cfg) {
		if _, asked := listings[p.provider]; !asked {
			listings[p.provider] = askForModels(ctx, cfg, p.provider, opts)
		}
		if problem, ok := listings[p.provider].judge(p); ok {
			found = append(found, problem.At(p.at.Path, p.at.Line))
		}
	}
	return found
}

// listing is what a CLI said of its models.
type listing struct {
	models  []adapter.Model
	partial bool  // it also runs models that it does not list
	failure error // why it could not be asked
}

func askForModels(ctx context.Context, cfg *agentsmode.Config, name agentsmode.Provider, opts Options) listing {
	r := newRun(ctx, Job{Route: resolve.Route{Provider: name, ReadOnly: true}}, opts)
	var err error
	r.setup, err = setupFor(cfg, r.job, opts)
	if err != nil {
		return listing{failure: err}
	}
	models, err := r.currentModels(ctx)
	if err != nil {
		return listing{failure: err}
	}
	return listing{models: models, partial: r.setup.Catalog.Partial}
}

// currentModels starts the CLI as for the job, with its safeguards, but only to list its models.
func (r *run) currentModels(ctx context.Context) ([]adapter.Model, error) {
	s := r.setup
	if err := s.checkListable(r.opts.Env); err != nil {
		return nil, err
	}
	command, err := s.command(r.job, r.opts.Env)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "agentsmode-run-")
	if err != nil {
		return nil, err
	}
	defer removeAll(scratch)
	spec, err := r.spec(command, scratch)
	if err != nil {
		return nil, err
	}
	models, ok := s.listModels(ctx, spec, s.Catalog.Args)
	if !ok || len(models) == 0 {
		return nil, diag.Errorf(diag.CodeFailed, "%s printed no list of models", s.name).
			WithRemedy("see that it starts, and update it")
	}
	return models, nil
}

// checkListable says why the provider cannot be asked for its models, if it cannot.
func (s setup) checkListable(env layout.Env) error {
	switch {
	case s.answer != nil:
		return fmt.Errorf("a function of the program serves %s", s.name)
	case s.replaced:
		return fmt.Errorf("%s has a command of your own", s.name)
	case s.Catalog == nil:
		return fmt.Errorf("there is no known way to ask %s for its models", s.name)
	case s.Catalog.VoidedBy != "" && env.Get(s.Catalog.VoidedBy) != "":
		return fmt.Errorf("%s gives %s other models than it lists", s.Catalog.VoidedBy, s.name)
	case s.executable == "":
		return diag.Errorf(diag.CodeUnavailable, "%s", proc.NotFound(s.Command[0])).WithRemedy(s.Install)
	default:
		return s.checkTrust()
	}
}

// judge returns what there is to say about a pin, if anything.
func (l listing) judge(p pin) (diag.Diagnostic, bool) {
	if l.failure != nil {
		why := diag.From(l.failure)[0]
		note := diag.Notef(diag.CodeUncheckedModel, "%s was not checked: %s", p, why.Message)
		return note.WithRemedy(why.Remedy), true
	}
	var problem diag.Diagnostic
	model, isListed := findModel(l.models, p.model)
	switch {
	case !isListed && l.partial:
		return diag.Notef(diag.CodeUncheckedModel,
			"%s is not among the models that %s lists, but it may still run", p, p.provider).
			WithRemedy("if it fails, " + p.change("") + "; " + l.offer(p.provider)), true
	case !isListed:
		problem = diag.Warningf(diag.CodeStaleModel, "%s does not list %s", p.provider, p).
			WithRemedy(p.change("") + "; " + l.offer(p.provider))
	case model.Successor != "":
		problem = diag.Warningf(diag.CodeStaleModel, "%s marks %s as superseded by %s", p.provider, p, model.Successor).
			WithRemedy(p.change(model.Successor))
	default:
		return diag.Diagnostic{}, false
	}
	if p.idle != "" {
		problem.Severity = diag.SeverityNote
		problem.Message += "; " + p.idle
	}
	return problem, true
}

// offer names the models that one could move to.
func (l listing) offer(provider agentsmode.Provider) string {
	var names []string
	for _, m := range l.models {
		if !m.Hidden && m.Successor == "" && !slices.Contains(names, m.Name) {
			names = append(names, m.Name)
		}
	}
	return string(provider) + " offers " + phrase.First(names, 10)
}
