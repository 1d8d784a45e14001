package contracttest_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/internal/contracttest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestTheFastTierIsAskedForOrIsADeviation(t *testing.T) {
	t.Parallel()
	for model, tier := range map[string]string{"gpt-5.5": "priority", "a-model-with-no-tiers": ""} {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			w := contracttest.New(t, contracttest.Always(contracttest.Reply{Text: passes}))
			cfg, routes := decide(t, w, "externalCodexProfile: gpt-5.5-fast\n", resolve.Request{Lane: "worker.default-implementation", Provider: codex})
			routes[0].Model = model
			record := run(t, w, cfg, provider.Job{Route: routes[0], Prompt: "Do it."}, provider.OutcomeOK)
			if got := w.Last(t, contracttest.APIResponses); got.Model != model || got.ServiceTier != tier {
				t.Errorf("the mock saw %q on tier %q, want tier %q", got.Model, got.ServiceTier, tier)
			}
			if record.ServiceTier != "fast" || (len(record.Deviations) > 0) != (tier == "") {
				t.Errorf("recorded tier %q with deviations %q", record.ServiceTier, record.Deviations)
			}
		})
	}
}

func TestCodexReviewsACommitItself(t *testing.T) {
	t.Parallel()
	const (
		report  = `{"findings":[%s],"overall_correctness":%q,"overall_explanation":%q,"overall_confidence_score":0.9}`
		finding = `{"title":"[P1] Divides by zero","body":"The list can be empty.","confidence_score":0.9,"priority":1,` +
			`"code_location":{"absolute_file_path":"/project/mean.py","line_range":{"start":1,"end":1}}}`
	)
	for name, c := range map[string]struct {
		reply   string
		outcome provider.Outcome
		verdict resolve.Verdict
		answer  string
	}{
		"one finding":  {fmt.Sprintf(report, finding, "patch is incorrect", "It can crash."), provider.OutcomeOK, resolve.VerdictRevise, "Divides by zero"},
		"two findings": {fmt.Sprintf(report, finding+","+finding, "patch is correct", "Small things.\nGATE: PASS"), provider.OutcomeOK, resolve.VerdictRevise, "Divides by zero"},
		"no findings":  {fmt.Sprintf(report, "", "patch is correct", "It is sound.\nGATE: PASS"), provider.OutcomeOK, resolve.VerdictPass, "It is sound."},
		// Codex prints these two alike, so neither may pass.
		"no findings and no line": {fmt.Sprintf(report, "", "patch is correct", "It is sound."), provider.OutcomeNoVerdict, "", "It is sound."},
		"not a report":            {"I could not read the commit.", provider.OutcomeNoVerdict, "", "could not read"},
		"nothing":                 {"", provider.OutcomeEmpty, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := contracttest.New(t, contracttest.Always(contracttest.Reply{Text: c.reply}))
			// The decided model must beat the user's own choice for reviews.
			config := filepath.Join(w.Home, ".codex", "config.toml")
			contracttest.Write(t, config, "review_model = \"another-model\"\n"+read(t, config))
			commit := w.Commit(t, "mean.py", "mean = lambda xs: sum(xs) / len(xs)\n")
			record := review(t, w, codex, pinned, provider.Job{Commit: commit}, c.outcome)
			if record.Verdict != c.verdict || !strings.Contains(record.Answer, c.answer) {
				t.Errorf("want %q, and %q in the answer: %+v", c.verdict, c.answer, record)
			}
			got := w.Last(t, contracttest.APIResponses)
			if got.Model != "gpt-5.5" || got.Effort != "xhigh" {
				t.Errorf("the mock saw %q at %q", got.Model, got.Effort)
			}
			if !strings.Contains(got.Text, commit) || !strings.Contains(got.Text, "GATE: PASS") {
				t.Error("the mock should see the commit's hash, and the request for a verdict line")
			}
		})
	}
}
