package contracttest_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contracttest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

const (
	codex    = agentsmode.ProviderCodex
	claude   = agentsmode.ProviderClaude
	openCode = agentsmode.ProviderOpenCode
	copilot  = agentsmode.ProviderCopilot

	pinned = "externalCodexProfile: gpt-5.5-xhigh\nexternalClaudeProfile: opus-max\n"
	passes = "Nothing to change.\n\nGATE: PASS"
)

var apis = map[agentsmode.Provider]contracttest.API{
	codex:    contracttest.APIResponses,
	claude:   contracttest.APIMessages,
	openCode: contracttest.APIOpenCode,
	copilot:  contracttest.APICopilot,
}

// hosts are the CLIs that can also call agentsmode, and that the shipped profiles name.
var hosts = []agentsmode.Provider{codex, claude}

func TestMain(m *testing.M) { contracttest.Main(m) }

func eachCLI(t *testing.T, test func(*testing.T, agentsmode.Provider)) {
	each(t, []agentsmode.Provider{codex, claude, openCode, copilot}, test)
}

func each(t *testing.T, clis []agentsmode.Provider, test func(*testing.T, agentsmode.Provider)) {
	t.Parallel()
	for _, p := range clis {
		t.Run(string(p), func(t *testing.T) {
			t.Parallel()
			test(t, p)
		})
	}
}

// decide saves the policy in the project, and returns the routes that it gives a request.
// The host is Codex, the only one that pins Claude's model.
func decide(t *testing.T, w *contracttest.World, policy string, req resolve.Request) (*agentsmode.Config, []resolve.Route) {
	t.Helper()
	contracttest.Write(t, filepath.Join(w.Project, ".agents", ".agents-mode.yaml"), policy)
	cfg, err := agentsmode.Load(agentsmode.Options{Host: agentsmode.HostCodex, Project: w.Project, Env: w.Env})
	if err != nil {
		t.Fatal(err)
	}
	req.Standalone = true
	d, err := resolve.Decide(cfg, req, resolve.Facts{})
	if err != nil || d.Status != resolve.StatusExternal || len(cfg.Warnings()) > 0 {
		t.Fatalf("decided %s: %v %v", d.Summary(), err, cfg.Warnings())
	}
	return cfg, d.Routes
}

// run's time limit is far below the minutes for which a CLI would retry if left to itself.
func run(t *testing.T, w *contracttest.World, cfg *agentsmode.Config, job provider.Job, want provider.Outcome) provider.Record {
	t.Helper()
	job.Transcript = t.Output()
	record := provider.Run(t.Context(), cfg, job, provider.Options{Env: w.Env, Timeout: time.Minute})
	if record.Outcome != want {
		t.Fatalf("outcome %s, want %s: %+v", record.Outcome, want, record)
	}
	return record
}

func review(t *testing.T, w *contracttest.World, p agentsmode.Provider, policy string, job provider.Job, want provider.Outcome) provider.Record {
	t.Helper()
	cfg, routes := decide(t, w, policy, resolve.Request{Lane: "review.pre-pr", Provider: p})
	job.Route, job.NeedsVerdict = routes[0], true
	return run(t, w, cfg, job, want)
}

func TestTheModelGetsTheDecidedSettingsAndALongPrompt(t *testing.T) {
	var prompt strings.Builder
	for line := 0; prompt.Len() < 500<<10; line++ {
		fmt.Fprintf(&prompt, "%d: \"naïve\" $HOME `id` --flag \\n\t日本語 and some plain words to fill the line.\n", line)
	}
	prompt.WriteString("The end.")
	eachCLI(t, func(t *testing.T, p agentsmode.Provider) {
		// None is a CLI's default, and the caller's own effort must not win.
		policy := "externalCodexProfile: gpt-5.5-xhigh\nexternalClaudeProfile: opus-low\n"
		want := map[agentsmode.Provider][2]string{
			codex: {"gpt-5.5", "xhigh"}, claude: {"claude-opus-", "low"},
			openCode: {"other", "high"}, copilot: {"gpt-5.5", "xhigh"},
		}[p]
		w := contracttest.New(t, contracttest.Always(contracttest.Reply{Text: passes}))
		w.Env = append(w.Env, "CLAUDECODE=1", "CLAUDE_CODE_EFFORT_LEVEL=high")
		cfg, routes := decide(t, w, policy, resolve.Request{Lane: "review.pre-pr", Provider: p})
		route := routes[0]
		switch p { // these have no key that pins an effort
		case openCode:
			route.Model, route.Effort = "mock/other", agentsmode.EffortHigh
		case copilot:
			route.Model, route.Effort = "gpt-5.5", agentsmode.EffortXHigh
		}
		job := provider.Job{Route: route, Prompt: prompt.String(), NeedsVerdict: true}
		record := run(t, w, cfg, job, provider.OutcomeOK)

		got := w.Last(t, apis[p])
		if !strings.HasPrefix(got.Model, want[0]) || got.Effort != want[1] || got.ServiceTier != "" {
			t.Errorf("the mock saw %q at %q on tier %q, want %q", got.Model, got.Effort, got.ServiceTier, want)
		}
		if !strings.Contains(got.Text, prompt.String()) {
			t.Errorf("the %d bytes that the mock saw do not hold the prompt's %d", len(got.Text), prompt.Len())
		}
		if record.Answer != passes || record.Verdict != resolve.VerdictPass || len(record.Deviations) > 0 {
			t.Errorf("record: %+v", record)
		}
		if n := len(w.Requests()); n != 1 {
			t.Errorf("the CLI made %d requests, want 1", n)
		}
	})
}

func TestEachFailureHasItsOutcome(t *testing.T) {
	eachCLI(t, func(t *testing.T, p agentsmode.Provider) {
		quota := contracttest.Reply{Status: http.StatusTooManyRequests, ErrorType: "usage_limit_reached", Text: "No."}
		if p == claude {
			quota = contracttest.Reply{Status: http.StatusBadRequest, ErrorType: "invalid_request_error", Text: "Your credit balance is too low."}
		}
		// Left to themselves, these two pause for long between their retries.
		var soon http.Header
		empty := provider.OutcomeEmpty
		switch p {
		case openCode:
			soon = http.Header{"Retry-After-Ms": {"1"}}
		case copilot:
			soon = http.Header{"Retry-After": {"1"}}
			empty = provider.OutcomeFailed // it takes that for an error
		}
		refusal := func(status int, errorType string) contracttest.Reply {
			return contracttest.Reply{Status: status, ErrorType: errorType, Text: "No.", Header: soon}
		}
		cases := map[string]struct {
			reply contracttest.Reply
			want  provider.Outcome
		}{
			// The messages give no hint, so only the status can.
			"401":        {contracttest.Reply{Status: http.StatusUnauthorized, ErrorType: "authentication_error", Text: "No: " + contracttest.Key}, provider.OutcomeNotAuthenticated},
			"429":        {refusal(http.StatusTooManyRequests, "rate_limit_error"), provider.OutcomeRateLimited},
			"500":        {refusal(http.StatusInternalServerError, "api_error"), provider.OutcomeFailed},
			"400":        {contracttest.Reply{Status: http.StatusBadRequest, ErrorType: "invalid_request_error", Text: passes}, provider.OutcomeFailed},
			"quota":      {quota, provider.OutcomeRateLimited},
			"empty":      {contracttest.Reply{}, empty},
			"no verdict": {contracttest.Reply{Text: "This code hits a rate limit: 429, then 401 Unauthorized."}, provider.OutcomeNoVerdict},
		}
		if slices.Contains(hosts, p) {
			delete(cases, "500") // they cannot be hurried
		} else {
			// These two take seconds to start, and read these cases as they do the rest.
			delete(cases, "no verdict")
			delete(cases, "quota")
		}
		for name, c := range cases {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				w := contracttest.New(t, contracttest.Always(c.reply))
				record := review(t, w, p, pinned, provider.Job{Prompt: "Review it."}, c.want)
				t.Logf("%d requests in %v: %s", len(w.Requests()), record.Duration, record.Detail)
				// After a 400, Claude Code tries a dozen simpler requests, with no pause.
				if n := len(w.Requests()); n == 0 || n > 6 && c.want != provider.OutcomeFailed {
					t.Errorf("the CLI made %d requests, want 1 to 6", n)
				}
				if name == "500" && !record.Transient {
					t.Errorf("a server's error is not transient: %+v", record)
				}
				if record.Verdict != "" || record.Detail == "" || record.Remedy == "" || strings.Contains(fmt.Sprint(record), contracttest.Key) {
					t.Errorf("want a detail and a remedy, and no verdict or key: %+v", record)
				}
			})
		}
	})
}

func TestAPromptThatStartsWithASlashReachesTheModel(t *testing.T) {
	eachCLI(t, func(t *testing.T, p agentsmode.Provider) {
		const prompt = "/cost is the endpoint to review."
		w := contracttest.New(t, contracttest.Always(contracttest.Reply{Text: passes}))
		// In the project, no line that names the folder goes ahead of the prompt.
		route := resolve.Route{Provider: p, Workdir: agentsmode.WorkdirProject, ReadOnly: true}
		start(t, w, provider.Job{Route: route, Prompt: prompt})
		if !strings.Contains(w.Last(t, apis[p]).Text, prompt) {
			t.Error("the mock did not see the prompt")
		}
	})
}

func TestReserveRunsSonnet(t *testing.T) {
	t.Parallel()
	w := contracttest.New(t, contracttest.Always(contracttest.Reply{Text: passes}))
	cfg, routes := decide(t, w, pinned+"reserveResolver: claude-sonnet\n", resolve.Request{Lane: "review.pre-pr", Opinions: 3})
	record := run(t, w, cfg, provider.Job{Route: routes[2], Prompt: "Review it."}, provider.OutcomeOK)
	got := w.Last(t, contracttest.APIMessages)
	if record.Candidate != agentsmode.CandidateReserve || !strings.HasPrefix(got.Model, "claude-sonnet-") {
		t.Errorf("%s ran %q", routes[2], got.Model)
	}
}
