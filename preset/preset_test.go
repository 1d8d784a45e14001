package preset_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/preset"
	"github.com/agentsmode/agents-mode/resolve"
)

var presets = []preset.Preset{"default", "absolute-balance", "external-aggressive", "correctness-first", "power-mode", "max-speed"}

// table has a column for each of presets.
const table = `
consultantMode            disabled        internal        external        external       external       disabled
delegationMode            manual          auto            force           force          force          auto
parallelMode              auto            auto            force           auto           force          force
mcpMode                   auto            auto            auto            force          force          auto
preferExternalWorker      false           false           true            true           true           false
preferExternalReviewer    false           true            true            true           true           false
externalProvider          auto            auto            auto            auto           auto           auto
externalPriorityProfile   balanced        balanced        balanced        balanced       quality-first  balanced
reserveResolver           claude-sonnet   claude-sonnet   claude-sonnet   claude-sonnet  claude-sonnet  claude-sonnet
externalCodexWorkdirMode  neutral         neutral         neutral         neutral        neutral        project
externalClaudeWorkdirMode neutral         neutral         neutral         neutral        neutral        project
externalModelMode         runtime-default runtime-default runtime-default pinned-top-pro pinned-top-pro runtime-default
externalCodexProfile      gpt-5.5-xhigh   default         default         gpt-5.5-xhigh  gpt-5.5-xhigh  gpt-5.5-fast
externalClaudeProfile     opus-max        sonnet-high     sonnet-high     opus-max       opus-max       sonnet-high
externalOpinionCounts.advisory.repo-understanding               1 1 1 2 2 1
externalOpinionCounts.advisory.design-adr                       1 1 1 2 2 1
externalOpinionCounts.design.ui-ux-structure                    1 1 1 1 1 1
externalOpinionCounts.worker.reasoning-constraints              1 1 1 1 1 1
externalOpinionCounts.worker.default-implementation             1 1 1 1 1 1
externalOpinionCounts.worker.systems-performance-implementation 1 1 1 1 1 1
externalOpinionCounts.worker.ui-implementation                  1 1 1 1 1 1
externalOpinionCounts.worker.visual-graphics-visualization      1 1 1 1 1 1
externalOpinionCounts.review.pre-pr                             1 1 1 2 2 1
externalOpinionCounts.review.security                           1 1 1 2 2 1
externalOpinionCounts.review.performance-architecture           1 1 1 2 2 1
externalOpinionCounts.review.ui-visual-correctness              1 1 1 2 2 1`

func TestSettings(t *testing.T) {
	for column, p := range presets {
		for _, host := range []agentsmode.Host{"codex", "claude", "gemini", "qwen"} {
			t.Run(fmt.Sprint(p, "/", host), func(t *testing.T) {
				want, got := map[string]string{}, map[string]string{}
				for line := range strings.Lines(strings.TrimSpace(table)) {
					cells := strings.Fields(line)
					want[cells[0]] = cells[1+column]
				}
				settings := p.Settings(host)
				if host != "codex" {
					delete(want, "externalClaudeProfile")
					if settings.ExternalClaudeProfile != "" {
						t.Error("externalClaudeProfile is set, though this host ignores it")
					}
				}
				cfg, err := agentsmode.New(host, agentsmode.Layer{Rank: "local", Settings: settings})
				if err != nil {
					t.Fatal(err)
				}
				for _, leaf := range cfg.Leaves("") {
					if leaf.Rank == "local" {
						got[leaf.Key] = leaf.Value
					}
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("-want +got:\n%s", diff)
				}
				if problems := slices.Concat(cfg.Warnings(), cfg.Migrations(), resolve.Lint(cfg)); len(problems) > 0 {
					t.Errorf("the preset is not clean:\n%s", problems.Text())
				}
			})
		}
	}
}

func TestNames(t *testing.T) {
	if diff := cmp.Diff(presets, preset.All()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	for _, p := range presets {
		if got, err := preset.Parse(strings.ToUpper(string(p))); got != p || err != nil || p.Purpose() == "" {
			t.Errorf("%s parses as %q, %v, with the purpose %q", p, got, err, p.Purpose())
		}
	}
}

func TestUnknownPreset(t *testing.T) {
	if _, err := preset.Parse("max-sped"); !errors.Is(err, diag.CodeInvalidValue) || !strings.Contains(err.Error(), `did you mean "max-speed"`) {
		t.Errorf("got the error %v", err)
	}
	p := preset.Preset("max-sped")
	if diff := cmp.Diff(agentsmode.Settings{}, p.Settings("codex")); diff != "" || p.Purpose() != "" {
		t.Errorf("it has the purpose %q, and sets:\n%s", p.Purpose(), diff)
	}
}
