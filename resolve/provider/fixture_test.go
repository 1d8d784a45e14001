package provider_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// world is a project, a home folder, and a PATH of stand-ins.
type world struct {
	*standin.Bin
	t             *testing.T
	project, home string
	opts          provider.Options
}

func newWorld(t *testing.T) *world {
	w := &world{Bin: standin.New(t), t: t, project: t.TempDir(), home: t.TempDir()}
	w.opts.Env = w.Env()
	return w
}

func (w *world) write(dir, name, text string) {
	w.t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		w.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) config() *agentsmode.Config {
	w.t.Helper()
	cfg, err := agentsmode.Load(agentsmode.Options{Host: agentsmode.HostClaude, Project: w.project, Home: w.home, Env: []string{}})
	if err != nil {
		w.t.Fatal(err)
	}
	return cfg
}

func (w *world) run(route resolve.Route) provider.Record {
	return provider.Run(w.t.Context(), w.config(), provider.Job{Route: route, Prompt: "Review this.", NeedsVerdict: true}, w.opts)
}

func readOnly(name agentsmode.Provider) resolve.Route {
	return resolve.Route{Candidate: agentsmode.Candidate(name), Provider: name, Workdir: agentsmode.WorkdirNeutral, ReadOnly: true}
}

func wrapper(command string) resolve.Route {
	route := readOnly(agentsmode.ProviderWrapper)
	route.Candidate, route.Command = agentsmode.CandidateReserve, command
	return route
}
