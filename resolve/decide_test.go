package resolve_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/role"
)

const (
	twoReviews = "externalOpinionCounts: {review.security: 2, advisory.design-adr: 2}\n"
	ownProfile = "externalPriorityProfile: mine\nexternalPriorityProfiles:\n  mine:\n    "
)

func TestRoleEligibility(t *testing.T) {
	const worker, reviewer = "backend-engineer", "qa-engineer"
	for _, tt := range []struct {
		file string
		req  request
		want string // status, reason and execution role
	}{
		{"preferExternalWorker: true", request{Role: "lead"}, "internal"},
		{"delegationMode: force", request{Role: "lead", Lane: "review.security", SlotsFull: true}, "internal"},
		{"externalProvider: codex", request{Role: "product-manager"}, "internal"},
		{"", request{Role: "lead", Placement: "external"}, "unsupported owner-role"},
		{"", request{Role: "lead", Provider: "codex"}, "unsupported owner-role"},

		{"", request{Role: "consultant"}, "skipped consultant-disabled consultant"},
		{"", request{Role: "consultant", Placement: "external"}, "skipped consultant-disabled consultant"},
		{"", request{Role: "consultant", Placement: "internal"}, "skipped consultant-disabled consultant"},
		{"", request{Role: "consultant", Provider: "codex"}, "skipped consultant-disabled consultant"},
		{"consultantMode: internal", request{Role: "consultant"}, "internal consultant"},
		{"consultantMode: internal\ndelegationMode: auto", request{Role: "consultant", SlotsFull: true}, "internal consultant"},
		{"consultantMode: internal", request{Role: "consultant", Placement: "external"}, "external consultant"},
		{"consultantMode: external", request{Role: "consultant"}, "external consultant"},
		{"consultantMode: external", request{Role: "consultant", Placement: "internal"}, "internal consultant"},
		{"consultantMode: external", request{Role: "consultant", Opinions: 3}, "blocked opinion-shortfall consultant"},

		{"", request{Role: worker}, "internal"},
		{"externalProvider: codex", request{Role: worker}, "internal"},
		{"preferExternalReviewer: true", request{Role: worker}, "internal"},
		{"preferExternalWorker: true", request{Role: worker}, "external external-worker"},
		{"preferExternalWorker: true", request{Role: "architect"}, "external external-worker"},
		{"preferExternalWorker: true", request{Role: worker, Placement: "internal"}, "internal"},
		{"", request{Role: worker, Placement: "external"}, "external external-worker"},
		{"", request{Role: worker, Provider: "codex"}, "external external-worker"},
		{"", request{Role: worker, Provider: "auto"}, "internal"},
		{"", request{Role: worker, SlotsFull: true}, "internal"},
		{"delegationMode: force", request{Role: worker}, "internal"},
		{"delegationMode: auto", request{Role: worker, SlotsFull: true}, "external external-worker"},
		{"delegationMode: auto", request{Role: worker, SlotsFull: true, Placement: "internal"}, "internal"},

		{"preferExternalWorker: true", request{Role: reviewer}, "internal"},
		{"preferExternalReviewer: true", request{Role: " $QA-Engineer"}, "external external-reviewer"},
		{"delegationMode: force", request{Role: reviewer, SlotsFull: true}, "external external-reviewer"},

		// A refusal at the first step keeps the later ones from being consulted.
		{"externalPriorityProfile: nowhere", request{Role: worker}, "internal"},
		{"", request{Lane: "advisory.design-adr"}, "external consultant"},
	} {
		d := decide(t, config(t, "claude", tt.file), tt.req, facts{})
		what := fmt.Sprintf("%q, %+v", tt.file, tt.req)
		equal(t, what, strings.Fields(tt.want), strings.Fields(fmt.Sprintf("%s %s %s", d.Status, d.Reason, d.ExecutionRole)))
		equal(t, what+" has a remedy", d.Reason != "", d.Remedy != "")
		equal(t, what+" has routes", d.Status == "external" || d.Status == "blocked", len(d.Routes) > 0)
	}
}

func TestProviders(t *testing.T) {
	const (
		security = agentsmode.LaneSecurityReview
		bounce   = " -claude:self-bounce"
		adapter  = "adapters: {local-llm: {command: [my-agent]}}"
	)
	review := request{Lane: security}
	for _, tt := range []struct {
		name         string
		host         agentsmode.Host
		file, global string
		req          request
		facts        facts
		want         string
	}{
		{name: "self-bounce", req: review, want: "external codex +reserve" + bounce},
		{name: "standalone", req: request{Lane: security, Standalone: true}, want: "external claude +codex +reserve"},
		{name: "two opinions", file: twoReviews, req: review, want: "external codex reserve" + bounce},
		{name: "request's count", file: twoReviews, req: request{Lane: security, Opinions: 1}, want: "external codex +reserve" + bounce},
		{name: "one provider twice", host: "codex", file: twoReviews, req: review, want: "external claude reserve -codex:self-bounce !same-provider"},
		{name: "one provider through its wrapper", host: "codex", file: twoReviews, global: "reserveResolver: claude-wrapper", req: review, want: "external claude reserve -codex:self-bounce !same-provider"},
		{name: "another wrapper", host: "codex", file: twoReviews, global: "reserveResolver: wrapper:ask", req: review, want: "external claude reserve -codex:self-bounce"},
		{name: "shortfall", req: request{Lane: security, Opinions: 3}, want: "blocked opinion-shortfall codex reserve" + bounce},
		{name: "reserve disabled", file: twoReviews, global: "reserveResolver: disabled", req: review, want: "blocked opinion-shortfall codex" + bounce + " -reserve:reserve-disabled"},
		{name: "reserve enabled above", file: "reserveResolver: claude-sonnet", global: "reserveResolver: disabled\nexternalPriorityProfiles: {balanced: {review.security: [claude, codex]}}", req: review, want: "external codex +reserve" + bounce},
		{name: "worker on an advisory lane", file: twoReviews, req: request{Role: "architect", Placement: "external"}, want: "external codex" + bounce + " -reserve:reserve-ineligible"},
		{name: "unavailable", req: review, facts: facts{Unavailable: down{"codex": ""}}, want: "external reserve" + bounce + " -codex:unavailable"},
		{name: "sonnet needs claude", host: "gemini", req: review, facts: facts{Unavailable: down{"claude": ""}}, want: "external codex -claude:unavailable -reserve:unavailable"},
		{name: "claude does not need reserve", host: "gemini", req: review, facts: facts{Unavailable: down{"reserve": ""}}, want: "external claude +codex -reserve:unavailable"},
		{name: "a wrapper does not need claude", host: "codex", global: "reserveResolver: wrapper:ask", req: review, facts: facts{Unavailable: down{"claude": ""}}, want: "external reserve -claude:unavailable -codex:self-bounce"},
		{name: "unknown profile", file: "externalPriorityProfile: nowhere", req: review, want: "blocked unknown-profile"},
		{name: "lane not in profile", file: ownProfile + "review.pre-pr: [codex]", req: review, want: "blocked lane-not-in-profile"},
		{name: "empty profile", file: ownProfile + "{}", req: review, want: "blocked lane-not-in-profile"},
		{name: "only example providers", file: ownProfile + "review.security: [gemini, qwen]", req: review, want: "blocked opinion-shortfall"},
		{name: "own lane", file: ownProfile + "review.docs: [codex]", req: request{Lane: "Review.Docs"}, want: "external codex"},

		{name: "named in the file", file: "externalProvider: codex\nexternalPriorityProfile: nowhere", req: review, want: "external codex"},
		{name: "the request's beats the file's", file: "externalProvider: codex", req: request{Lane: security, Provider: "Claude-Code"}, want: "external claude"},
		{name: "count set aside", file: twoReviews, req: request{Lane: security, Provider: "codex"}, want: "external codex !count-ignored"},
		{name: "count given up", file: twoReviews, req: request{Lane: security, Provider: "codex", Opinions: 1}, want: "external codex"},
		{name: "example provider", req: request{Lane: security, Provider: "qwen"}, want: "external qwen !not-recommended"},
		{name: "nothing stands in", file: "externalProvider: codex", req: review, facts: facts{Unavailable: down{"codex": ""}}, want: "blocked provider-unavailable -codex:unavailable"},

		{name: "project's wrapper", file: "reserveResolver: wrapper:ask", req: review, want: "external codex" + bounce + " -reserve:untrusted"},
		{name: "project's script", global: "reserveResolver: wrapper:bin/ask", req: review, want: "external codex" + bounce + " -reserve:untrusted"},
		{name: "trusted wrapper", file: "reserveResolver: wrapper:bin/ask", req: review, facts: facts{Trusted: trust{"wrapper": true}}, want: "external codex +reserve" + bounce},
		{name: "distrusted wrapper", global: "reserveResolver: claude-wrapper", req: review, facts: facts{Trusted: trust{"wrapper": false}}, want: "external codex" + bounce + " -reserve:untrusted"},
		{name: "project's arguments", file: "adapters: {codex: {readOnlyArgs: [--write]}}", req: review, want: "external reserve" + bounce + " -codex:untrusted"},
		{name: "reserve on the project's claude", file: "adapters: {claude: {command: [other]}}", req: review, want: "external codex" + bounce + " -reserve:untrusted"},
		{name: "project's adapter", file: adapter, req: request{Lane: security, Provider: "local-llm"}, want: "blocked untrusted -local-llm:untrusted"},
		{name: "user's adapter", global: adapter, req: request{Lane: security, Provider: "local-llm"}, want: "external local-llm"},
		{name: "user's adapter in the project", global: "adapters: {mine: {command: [./agent]}}", req: request{Lane: security, Provider: "mine"}, want: "blocked untrusted -mine:untrusted"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			if tt.host == "" {
				tt.host = "claude"
			}
			d := decide(t, config(t, tt.host, tt.file, tt.global), tt.req, tt.facts)
			equal(t, "decision", tt.want, outline(d))
			equal(t, "has a remedy", d.Status == "blocked", d.Remedy != "")
		})
	}
}

func TestNamedProvidersAreMarked(t *testing.T) {
	for _, host := range hosts {
		for provider, example := range map[agentsmode.Provider]bool{"codex": false, "claude": false, "gemini": true, "qwen": true} {
			r := decide(t, config(t, host, ""), request{Lane: "review.security", Provider: provider}, facts{}).Routes[0]
			equal(t, fmt.Sprint(provider, " on ", host), []bool{string(provider) == string(host), example}, []bool{r.SelfProvider, r.NotRecommended})
		}
	}
}

func TestShortfallRemediesWouldHelp(t *testing.T) {
	for _, tt := range []struct {
		file, global string
		req          request
		facts        facts
		want         string
	}{
		{twoReviews, "reserveResolver: disabled", request{Lane: "review.security"}, facts{}, "enable reserveResolver, or lower externalOpinionCounts.review.security to 1"},
		{"", "reserveResolver: disabled", request{Role: "architect", Placement: "external"}, facts{Unavailable: down{"codex": ""}}, "make codex available, or name a provider"},
		{ownProfile + "worker.x: [codex, claude]", "", request{Lane: "worker.x", Opinions: 2}, facts{}, "ask for 1"},
		{ownProfile + "review.x: []", "", request{Lane: "review.x"}, facts{}, "add codex or reserve to the lane's order, or name a provider"},
		{ownProfile + "review.x: []", "reserveResolver: disabled", request{Lane: "review.x", Opinions: 2}, facts{}, "add codex to the lane's order, or name a provider and ask for 1"},
	} {
		equal(t, "remedy", tt.want, decide(t, config(t, "claude", tt.file, tt.global), tt.req, tt.facts).Remedy)
	}
}

func TestRoutesThatMayNotWrite(t *testing.T) {
	cfg := config(t, "gemini", "preferExternalWorker: true\nexternalPriorityProfiles: {balanced: {docs.prose: [codex]}}")
	own := facts{Roles: []role.Role{{Name: "scout", Family: "worker", Lane: "worker.ui-implementation", ReadOnly: true}}}
	for _, req := range []request{{Role: "scout"}, {Role: "data-engineer", Lane: "docs.prose"}, {Role: "data-engineer", Opinions: 2}} {
		for _, r := range decide(t, cfg, req, own).Routes[:max(req.Opinions, 1)] {
			equal(t, fmt.Sprintf("%+v is read-only", req), true, r.ReadOnly)
		}
	}
}

func TestGuessedHostIsStandalone(t *testing.T) {
	for env, want := range map[string]string{"TERM=dumb": "claude", "CLAUDECODE=1": "codex"} {
		cfg, err := agentsmode.Load(agentsmode.Options{Project: t.TempDir(), Home: t.TempDir(), Env: []string{env}})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, env, want, candidates(decide(t, cfg, request{Lane: "review.security"}, facts{}).Routes))
	}
}

func TestDecisionRecordsWhatItRead(t *testing.T) {
	cfg := config(t, "claude", "mcpMode: force\npreferExternalWorker: true", "externalPriorityProfile: quality-first")
	d := decide(t, cfg, request{Role: "data-engineer"}, facts{Unavailable: down{"codex": "not logged in"}})
	builtIn := agentsmode.Source{Rank: "defaults"}
	equal(t, "steps", []resolve.Step{
		{Code: "role", Value: "worker"},
		{Code: "placement", Key: "preferExternalWorker", Value: "true", Origin: agentsmode.Source{Rank: "local", Path: "project.yaml", Line: 2}},
		{Code: "provider", Key: "externalProvider", Value: "auto", Origin: builtIn},
		{Code: "profile", Key: "externalPriorityProfile", Value: "quality-first", Origin: agentsmode.Source{Rank: "global", Path: "global.yaml", Line: 1}},
		{Code: "order", Key: "externalPriorityProfiles.quality-first.worker.default-implementation", Value: "codex, claude", Origin: builtIn},
		{Code: "opinions", Key: "externalOpinionCounts.worker.default-implementation", Value: "1", Origin: builtIn},
	}, d.Steps[:6])
	equal(t, "skip", resolve.Skip{Candidate: "codex", Reason: "unavailable", Detail: "not logged in"}, d.Skipped[0])
	equal(t, "modes", resolve.Modes{Delegation: "manual", Parallel: "auto", MCP: "force"}, d.Modes)
	equal(t, "digest", cfg.Digest(), d.Digest)
}

func TestMeaninglessRequests(t *testing.T) {
	cfg := config(t, "claude", "consultantMode: external")
	own := facts{Roles: []role.Role{{Name: "drifter", Family: "worker"}}}
	for _, tt := range []struct {
		req  request
		code diag.Code
		text string
	}{
		{request{}, "bad-request", "neither a lane nor a role"},
		{request{Lane: "review.secruity"}, "unknown-lane", `did you mean "review.security"`},
		{request{Lane: "review.visual"}, "unknown-lane", "use review.ui-visual-correctness"},
		{request{Lane: "architect"}, "unknown-lane", "is a role"},
		{request{Role: "archtect"}, "unknown-role", `did you mean "architect"`},
		{request{Role: "drifter"}, "bad-request", "no usual lane"},
		{request{Role: "architect", Lane: "review.security"}, "bad-request", "cannot take"},
		{request{Role: "qa-engineer", Lane: "advisory.design-adr"}, "bad-request", "cannot take"},
		{request{Role: "consultant", Lane: "review.security"}, "bad-request", "cannot take"},
		{request{Role: "architect", Provider: "reserve"}, "invalid-value", "not a provider"},
		{request{Role: "architect", Provider: "codx"}, "invalid-value", `did you mean "codex"`},
		{request{Role: "architect", Provider: "codex", Opinions: 2}, "bad-request", "2 opinions"},
		{request{Role: "architect", Provider: "codex", Placement: "internal"}, "bad-request", "names a provider"},
		{request{Role: "architect", Opinions: -1}, "bad-request", "negative"},
		{request{Role: "architect", Placement: "outside"}, "bad-request", "unknown placement"},
		{request{Lane: "review.security", Placement: "internal"}, "bad-request", "cannot be internal"},
	} {
		_, err := resolve.Decide(cfg, tt.req, own)
		refused(t, err, tt.code, tt.text)
	}
	_, err := resolve.Table(cfg, request{Role: "lead"}, own)
	refused(t, err, "bad-request", "no lane or role")
}
