package cli

import (
	"context"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/normalize"
)

// options turns the shared flags into load options.
func (a *app) options() (agentsmode.Options, error) {
	opts := agentsmode.Options{Host: agentsmode.Host(a.host), Project: a.project, Home: a.home}
	err := a.setOverrides(&opts)
	if err != nil { // what looked like a typo may be an adapter that a later -c defines
		err = a.setOverrides(&opts)
	}
	return opts, err
}

// setOverrides applies each -c that is valid, and returns what is wrong with the others.
func (a *app) setOverrides(opts *agentsmode.Options) error {
	var problems diag.List
	for _, override := range a.overrides {
		key, value, ok := strings.Cut(override, "=")
		var err error = usage("-c "+override+" has no value", "write it as -c key=value")
		if ok {
			err = opts.SetOverride(strings.TrimSpace(key), value)
		}
		problems = append(problems, diag.From(err)...)
	}
	return problems.Err()
}

// peek loads the config, and neither writes nor prints.
func (a *app) peek() (*agentsmode.Config, error) {
	opts, err := a.options()
	if err != nil {
		return nil, err
	}
	return agentsmode.Load(opts)
}

// load loads the config for a decision: it maintains the files, and says what it did.
func (a *app) load() (*agentsmode.Config, error) {
	if a.noWrite {
		return a.loadUntidied()
	}
	opts, err := a.options()
	if err != nil {
		return nil, err
	}
	cfg, reports, err := normalize.Load(context.Background(), opts)
	if err != nil {
		return nil, err
	}
	for _, r := range reports {
		if r.Written {
			a.reportBriefly(r.Changes.Filter(diag.SeverityWarning))
			a.printWritten(a.stderr, "tidied", r)
		}
		a.report(r.Diagnostics)
	}
	a.reportBriefly(cfg.Warnings())
	return cfg, nil
}

// loadUntidied loads the config and prints its warnings, but writes nothing.
func (a *app) loadUntidied() (*agentsmode.Config, error) {
	cfg, err := a.peek()
	if err == nil {
		a.reportBriefly(cfg.Warnings())
	}
	return cfg, err
}

// locate finds the host and the folders, and reads no file.
func (a *app) locate() (agentsmode.Location, error) {
	opts, err := a.options()
	if err != nil {
		return agentsmode.Location{}, err
	}
	return agentsmode.Locate(opts)
}
