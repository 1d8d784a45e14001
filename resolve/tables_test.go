package resolve_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
)

var shippedLanes = []struct {
	lane                   agentsmode.Lane
	balanced, qualityFirst string
	writes                 bool
	as                     resolve.ExecutionRole
}{
	{"advisory.repo-understanding", "claude codex reserve", "codex claude reserve", false, "consultant"},
	{"advisory.design-adr", "claude codex reserve", "codex claude reserve", false, "consultant"},
	{"design.ui-ux-structure", "codex claude", "codex claude", true, "external-worker"},
	{"worker.reasoning-constraints", "claude codex", "claude codex", true, "external-worker"},
	{"worker.default-implementation", "codex claude", "codex claude", true, "external-worker"},
	{"worker.systems-performance-implementation", "claude codex", "codex claude", true, "external-worker"},
	{"worker.ui-implementation", "claude codex", "claude codex", true, "external-worker"},
	{"worker.visual-graphics-visualization", "claude codex", "claude codex", true, "external-worker"},
	{"review.pre-pr", "claude codex reserve", "codex claude reserve", false, "external-reviewer"},
	{"review.security", "claude codex reserve", "codex claude reserve", false, "external-reviewer"},
	{"review.performance-architecture", "codex claude reserve", "codex claude reserve", false, "external-reviewer"},
	{"review.ui-visual-correctness", "codex claude reserve", "codex claude reserve", false, "external-reviewer"},
}

// checkTable expects the twelve shipped lanes with one opinion each.
func checkTable(t *testing.T, cfg *agentsmode.Config, profile agentsmode.Profile, standalone bool) []resolve.Decision {
	t.Helper()
	table, err := resolve.Table(cfg, request{Standalone: standalone}, facts{})
	if err != nil || len(table) != 12 {
		t.Fatalf("got %d lanes, error %v", len(table), err)
	}
	for i, row := range shippedLanes {
		order := strings.Fields(row.balanced)
		if profile == "quality-first" {
			order = strings.Fields(row.qualityFirst)
		}
		order = slices.DeleteFunc(order, func(name string) bool { return !standalone && name == string(cfg.Host()) })
		d := table[i]
		equal(t, string(row.lane),
			[]any{row.lane, resolve.StatusExternal, profile, row.as, 1, order[0], strings.Join(order[1:], " ")},
			[]any{d.Lane, d.Status, d.Profile, d.ExecutionRole, d.Opinions, candidates(d.Routes), candidates(d.Standby)})
		for _, r := range slices.Concat(d.Routes, d.Standby) {
			equal(t, string(row.lane)+" is read-only", !row.writes, r.ReadOnly)
		}
	}
	return table
}

func TestShippedProfiles(t *testing.T) {
	for _, host := range hosts {
		for _, profile := range []agentsmode.Profile{"balanced", "quality-first"} {
			t.Run(fmt.Sprint(host, "/", profile), func(t *testing.T) {
				cfg := config(t, host, "externalPriorityProfile: "+string(profile))
				checkTable(t, cfg, profile, false)
				checkTable(t, cfg, profile, true)
			})
		}
	}
}

// checkOldFile loads a file from each host's project folder, and expects the balanced table.
func checkOldFile(t *testing.T, data []byte, claudeOnCodex string) {
	for host, folder := range map[agentsmode.Host]string{"codex": ".agents", "claude": ".claude", "gemini": ".gemini", "qwen": ".qwen"} {
		t.Run(string(host), func(t *testing.T) {
			project := t.TempDir()
			file := filepath.Join(project, folder, ".agents-mode.yaml")
			if err := errors.Join(os.Mkdir(filepath.Dir(file), 0o755), os.WriteFile(file, data, 0o644)); err != nil {
				t.Fatal(err)
			}
			cfg, err := agentsmode.Load(agentsmode.Options{Host: host, Project: project, Home: t.TempDir(), Env: []string{}})
			if err != nil {
				t.Fatal(err)
			}
			equal(t, "the selector's rank", agentsmode.RankLocal, cfg.Origin("externalPriorityProfile").Rank)
			equal(t, "lint", "", resolve.Lint(cfg).Text())
			want := map[agentsmode.Candidate]string{"codex": "codex", "claude": "claude", "reserve": "reserve (claude sonnet)"}
			if host == "codex" {
				want["claude"] = claudeOnCodex
			}
			for _, d := range checkTable(t, cfg, "balanced", false) {
				for _, r := range slices.Concat(d.Routes, d.Standby) {
					equal(t, string(d.Lane), want[r.Candidate], r.String())
				}
			}
		})
	}
}

func TestOldFile(t *testing.T) {
	checkOldFile(t, []byte(`externalPriorityProfile: gemini-crosscheck
externalClaudeProfile: sonnet-high
externalPriorityProfiles:
  balanced:
    review.visual: [gemini, claude-secret, claude, codex]
    worker.long-autonomous: [codex]
externalOpinionCounts: {worker.long-autonomous: 2}
`), "claude (sonnet, high)")
}

func TestRealFiles(t *testing.T) {
	files, _ := filepath.Glob("../../shared/data/agents-mode/*.yaml")
	if len(files) == 0 {
		t.Skip("the packs' own files are not part of this repository, and are not beside it")
	}
	equal(t, "files", 13, len(files))
	withSonnet := []string{"2026-04-11-5103c88.yaml", "2026-04-12-eb5e120.yaml", "2026-04-13-1e97cdd.yaml"}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			data, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			claude := "claude (opus, max)"
			if slices.Contains(withSonnet, filepath.Base(file)) {
				claude = "claude (sonnet, high)"
			}
			checkOldFile(t, data, claude)
		})
	}
}

func TestModels(t *testing.T) {
	var (
		both   = []string{"runtime-default", "pinned-top-pro"}
		free   = both[:1]
		pinned = both[1:]
		codex  = hosts[:1]
		others = hosts[1:]
	)
	for _, tt := range []struct {
		provider            agentsmode.Provider
		hosts               []agentsmode.Host
		modes               []string
		setting             string
		model, effort, tier string
	}{
		{"codex", hosts, free, "externalCodexProfile: default", "", "", ""},
		{"codex", hosts, pinned, "externalCodexProfile: default", "gpt-5.5", "xhigh", ""},
		{"codex", hosts, both, "externalCodexProfile: gpt-5.5-xhigh", "gpt-5.5", "xhigh", ""},
		{"codex", hosts, both, "externalCodexProfile: gpt-5.5-fast", "gpt-5.5", "xhigh", "fast"},
		{"codex", hosts, both, "externalCodexProfile: gpt-6.2-sol-xhigh", "gpt-6.2-sol", "xhigh", ""},
		{"codex", hosts, both, "externalCodexProfile: gpt-5.6-terra", "gpt-5.6-terra", "high", ""},
		{"codex", hosts, both, "externalCodexProfile: gpt-5.3-codex-spark", "gpt-5.3-codex-spark", "", ""},
		{"claude", codex, both, "", "opus", "max", ""},
		{"claude", codex, both, "externalClaudeProfile: opus-max", "opus", "max", ""},
		{"claude", codex, both, "externalClaudeProfile: sonnet-high", "sonnet", "high", ""},
		{"claude", codex, both, "externalClaudeProfile: opus-xhigh", "opus", "xhigh", ""},
		{"claude", others, free, "externalClaudeProfile: sonnet-high", "", "", ""},
		{"claude", others, pinned, "externalClaudeProfile: sonnet-high", "opus", "max", ""},
		{"gemini", hosts, both, "externalCodexProfile: gpt-5.5-fast", "", "", ""},
		{"qwen", hosts, both, "externalCodexProfile: gpt-5.5-fast", "", "", ""},
	} {
		for _, host := range tt.hosts {
			for _, mode := range tt.modes {
				cfg := config(t, host, "externalModelMode: "+mode+"\n"+tt.setting)
				r := decide(t, cfg, request{Lane: "review.security", Provider: tt.provider}, facts{}).Routes[0]
				equal(t, fmt.Sprint(tt.provider, " on ", host, ", ", mode, ", ", tt.setting),
					[]string{tt.model, tt.effort, tt.tier}, []string{r.Model, string(r.Effort), r.ServiceTier})
			}
		}
	}
}

func TestReserveIgnoresModelAndFolderKeys(t *testing.T) {
	script := ".claude/agents/scripts/invoke-claude-api.sh"
	if runtime.GOOS == "windows" {
		script = ".claude/agents/scripts/invoke-claude-api.ps1"
	}
	for resolver, want := range map[string]resolve.Route{
		"claude-sonnet":  {Provider: "claude", Model: "sonnet"},
		"claude-wrapper": {Provider: "wrapper", Command: script},
		"wrapper:ask":    {Provider: "wrapper", Command: "ask"},
	} {
		want.Candidate, want.Workdir, want.ReadOnly = "reserve", "neutral", true
		for _, host := range hosts {
			cfg := config(t, host, "externalModelMode: pinned-top-pro\nexternalClaudeWorkdirMode: project", "reserveResolver: "+resolver)
			standby := decide(t, cfg, request{Lane: "review.security"}, facts{}).Standby
			equal(t, resolver, want, standby[len(standby)-1])
		}
	}
}

func TestWorkdirs(t *testing.T) {
	for setting, own := range map[string]agentsmode.Provider{"externalCodexWorkdirMode": "codex", "externalClaudeWorkdirMode": "claude"} {
		for _, provider := range []agentsmode.Provider{"codex", "claude", "gemini", "qwen"} {
			want := agentsmode.WorkdirNeutral
			if provider == own {
				want = "project"
			}
			d := decide(t, config(t, "qwen", setting+": project"), request{Role: "data-engineer", Provider: provider}, facts{})
			equal(t, setting+" for "+string(provider), want, d.Routes[0].Workdir)
		}
	}
}

func TestOverflow(t *testing.T) {
	const lanes = "externalOverflowLanes: [design.ui-ux-structure, worker.ui-implementation, review.security]"
	for _, tt := range []struct {
		mode     string
		lane     agentsmode.Lane
		provider agentsmode.Provider
		want     string
	}{
		{"pinned-top-pro", "worker.ui-implementation", "codex", "gpt-5.3-codex-spark"},
		{"pinned-top-pro", "worker.ui-implementation", "", "gpt-5.3-codex-spark"},
		{"pinned-top-pro", "worker.ui-implementation", "claude", ""},
		{"pinned-top-pro", "worker.default-implementation", "codex", ""},
		{"pinned-top-pro", "design.ui-ux-structure", "codex", ""},
		{"pinned-top-pro", "review.security", "codex", ""},
		{"runtime-default", "worker.ui-implementation", "codex", ""},
	} {
		d := decide(t, config(t, "claude", lanes, "externalModelMode: "+tt.mode), request{Lane: tt.lane, Provider: tt.provider}, facts{})
		equal(t, fmt.Sprint(tt), tt.want, d.Routes[0].FallbackModel)
		equal(t, fmt.Sprint("overflow explained for ", tt), tt.want != "", strings.Contains(d.Explain(), "externalOverflowLanes"))
	}
}
