package contracttest_test

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contracttest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/doctor"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestDoctorFindsStaleModelsWithoutCallingOne(t *testing.T) {
	t.Parallel()
	w := contracttest.New(t, contracttest.Always(contracttest.Reply{Text: passes}))
	// Copilot's list holds only if it has no model provider of the user's. It stays offline.
	w.Env = slices.DeleteFunc(w.Env, func(entry string) bool { return strings.HasPrefix(entry, "COPILOT_PROVIDER_") })
	contracttest.Write(t, filepath.Join(w.Project, ".agents", ".agents-mode.yaml"), `externalModelMode: pinned-top-pro
externalOverflowLanes: [worker.default-implementation]
adapters:
  codex: {model: gpt-6.2-sol}
  claude: {model: claude-opus-4-6, overflowModel: claude-haiku-5-5}
  opencode: {model: mock/model, overflowModel: mock/gone}
  copilot: {model: gpt-5.4, overflowModel: gpt-4.1}
`)
	out, exit := w.Run(t, contracttest.Build(t), "doctor", "--models", "--host", "codex", "--json")
	var report doctor.Report
	if err := json.Unmarshal([]byte(out), &report); err != nil || exit != 1 {
		t.Fatalf("exit %d, %v:\n%s", exit, err, out)
	}
	var got []string
	for _, d := range report.Diagnostics {
		if strings.HasSuffix(string(d.Code), "-model") {
			got = append(got, d.Message)
		}
	}
	want := []string{
		"codex marks gpt-5.5 (built in, for pinned-top-pro) as superseded by gpt-6-sol",
		"codex does not list gpt-5.3-codex-spark (built in, for overflow)",
		"claude-opus-4-6 (from adapters.claude.model) is not among the models that claude lists, but it may still run",
		"opencode does not list mock/gone (from adapters.opencode.overflowModel)",
		"copilot does not list gpt-4.1 (from adapters.copilot.overflowModel)",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got:\n%s", report.Diagnostics.Text())
	}
	if calls := w.Requests(); len(calls) > 0 {
		t.Errorf("%d calls reached a model", len(calls))
	}
}

func TestAnUnknownModelGetsItsRemedy(t *testing.T) {
	t.Parallel()
	// Codex passes on the API's words. The others have their own.
	for name, message := range map[agentsmode.Provider]string{
		codex: "The model `mock/gone` does not exist.", claude: "No.", openCode: "No.", "copilot": "No.",
	} {
		t.Run(string(name), func(t *testing.T) {
			t.Parallel()
			w := contracttest.New(t, contracttest.Always(contracttest.Reply{Status: http.StatusNotFound, Text: message}))
			policy := "adapters:\n  " + string(name) + ":\n    model: mock/gone\n"
			cfg, routes := decide(t, w, policy, resolve.Request{Lane: "review.pre-pr", Provider: name})
			record := run(t, w, cfg, provider.Job{Route: routes[0], Prompt: "Review it."}, provider.OutcomeFailed)
			wantAll(t, record.Remedy, "set adapters."+string(name)+".model", ".agents-mode.yaml:3", "doctor --models")
		})
	}
}

func TestTheHighestEffortsAreTaken(t *testing.T) {
	t.Parallel()
	w := contracttest.New(t, contracttest.Always(contracttest.Reply{Text: passes}))
	for _, c := range []struct {
		req  resolve.Request
		want string
	}{
		{resolve.Request{Provider: claude, Model: "claude-opus-4.6", Effort: agentsmode.EffortMax}, "max"},
		{resolve.Request{Provider: codex}, "xhigh"}, // what Codex asks of the API for ultra
	} {
		c.req.Lane = "review.pre-pr"
		cfg, routes := decide(t, w, "externalCodexProfile: gpt-6.2-sol-ultra\n", c.req)
		run(t, w, cfg, provider.Job{Route: routes[0], Prompt: "Review it."}, provider.OutcomeOK)
		if got := w.Last(t, apis[c.req.Provider]).Effort; got != c.want {
			t.Errorf("%s asked for the effort %q", c.req.Provider, got)
		}
	}
}
