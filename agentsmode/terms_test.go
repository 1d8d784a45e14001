package agentsmode_test

import (
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

func TestTheHighestLayerWinsEachTermOfReview(t *testing.T) {
	cfg := mustNew(t, "codex",
		agentsmode.Layer{Rank: "local", Data: []byte("external_review:\n  guidelines: []\n  Incremental: off\n  signers: .\\keys\\signers\n")},
		agentsmode.Layer{Rank: "global", Data: []byte("externalReview: {guidelines: 'a.md, b.md', exclude: ['**/*.snap'], incremental: true}\n")})
	want := agentsmode.ReviewTerms{Guidelines: []string{}, Exclude: []string{"**/*.snap"}, Incremental: agentsmode.ToggleOff, Signers: "keys/signers"}
	equal(t, "terms", want, cfg.Settings().ExternalReview)
	equal(t, "shadowed", "[a.md, b.md]", cfg.Origin("externalReview.guidelines").Shadows[0].Value)
}

func TestAPathOfTheTermsStaysInTheProject(t *testing.T) {
	for _, path := range []string{"/etc/signers", "../x", `a\..\..\x`, "C:/x", "~/.ssh/signers", ".", "", "docs/*.md"} {
		for _, key := range []string{"externalReview.signers", "externalReview.guidelines"} {
			problems := diag.From(new(agentsmode.Settings).Set(key, path))
			if len(problems) != 1 || problems[0].Code != diag.CodeInvalidValue {
				t.Errorf("%s = %q: %v", key, path, problems)
			}
		}
	}
}

func TestFailingOnCriticalDrawsAWarning(t *testing.T) {
	cfg := mustRead(t, "externalRequirements:\n  review.security: {failOn: critical}\n  review.pre-pr: {failOn: low}\n")
	equal(t, "warnings", []string{"2:29 " + string(diag.CodeRiskyValue)}, places(cfg.Warnings()))
}
