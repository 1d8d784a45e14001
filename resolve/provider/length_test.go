package provider_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestAnAdapterStatesItsLimitOnAPrompt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(w.project, ".claude/.agents-mode.yaml", "adapters: {local: {maxPromptBytes: 1000}, claude: {maxPromptBytes: 1000}}")
	calls := 0
	w.opts.Funcs = map[agentsmode.Provider]provider.Func{"local": func(context.Context, provider.Job) provider.Record {
		calls++
		return provider.Record{Outcome: provider.OutcomeOK, Answer: "GATE: PASS"}
	}}
	fits := strings.Repeat("é", 500)
	if r := provider.Run(t.Context(), w.config(), provider.Job{Route: readOnly("local"), Prompt: fits}, w.opts); r.Outcome != provider.OutcomeOK {
		t.Errorf("a prompt at the limit: %+v", r)
	}
	tooLong := provider.Job{Route: readOnly("local"), Prompt: fits + "."}
	r := provider.Run(t.Context(), w.config(), tooLong, w.opts)
	if r.Outcome != provider.OutcomeFailed || calls != 1 || !strings.Contains(r.Remedy, "adapters.local.maxPromptBytes") {
		t.Errorf("after %d calls: %+v", calls, r)
	}
	// A CLI is also told where the project is.
	for _, job := range []provider.Job{tooLong, {Route: readOnly("claude"), Prompt: fits}} {
		if _, err := provider.Prepare(w.config(), job, w.opts); !errors.Is(err, diag.CodeLimit) {
			t.Errorf("%s: got %v", job.Route.Provider, err)
		}
	}
}

func TestAPromptGainsNoMoreThanIsStated(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, name := range []string{".env", "opencode.json", ".mcp.json"} {
		w.write(w.project, name, "")
	}
	const prompt = "/ask a@b"
	for _, name := range adapter.Names() {
		for _, workdir := range []agentsmode.Workdir{agentsmode.WorkdirNeutral, agentsmode.WorkdirProject} {
			for _, reads := range []bool{true, false} {
				route := readOnly(agentsmode.Provider(name))
				route.Workdir, route.ReadOnly = workdir, reads
				c, err := provider.Prepare(w.config(), provider.Job{Route: route, Prompt: prompt}, w.opts)
				if gained := len(c.Stdin) - len(prompt) - len(w.project); err != nil || gained > 512 {
					t.Errorf("%+v gains %d bytes: %v", route, gained, err)
				}
			}
		}
	}
}
