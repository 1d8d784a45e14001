package agentsmodetest_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	amt "github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/preset"
	"github.com/agentsmode/agents-mode/resolve"
)

const claude = agentsmode.HostClaude

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func load(t *testing.T, opts agentsmode.Options) *agentsmode.Config {
	t.Helper()
	cfg, err := agentsmode.Load(opts)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestConfigAndProjectAgree(t *testing.T) {
	for _, host := range agentsmode.Hosts() {
		for _, p := range preset.All() {
			t.Run(string(host)+"/"+string(p), func(t *testing.T) {
				t.Parallel()
				layers := []agentsmode.Layer{amt.Preset(t, host, p), amt.Global("delegationMode: auto", "mcpMode: force"), amt.Local("delegationMode: force")}
				want := amt.Config(t, host, layers...)
				for _, cfg := range []*agentsmode.Config{want, load(t, amt.Project(t, host, layers...))} {
					equal(t, "settings", want.Settings(), cfg.Settings())
					equal(t, "preset's value", p.Settings(host).ConsultantMode, cfg.Settings().ConsultantMode)
					equal(t, "preset's rank", agentsmode.RankSharedGlobal, cfg.Origin("consultantMode").Rank)
					equal(t, "local's rank", agentsmode.RankLocal, cfg.Origin("delegationMode").Rank)
					equal(t, "global's line", 2, cfg.Origin("mcpMode").Line)
				}
			})
		}
	}
}

func TestProjectIgnoresTheProcess(t *testing.T) {
	outside := amt.Project(t, claude, amt.Global("delegationMode: force"))
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_STATE_HOME"} {
		t.Setenv(name, outside.Home)
	}
	opts := amt.Project(t, claude)
	cfg := load(t, opts)
	equal(t, "no file", true, cfg.NoFile())
	equal(t, "environment", []string{}, opts.Env)
	equal(t, "the state's parent", filepath.Dir(opts.Project), filepath.Dir(cfg.Location().State))

	amt.Write(t, opts, amt.Local("delegationMode: forse"))
	if _, err := agentsmode.Load(opts); !errors.Is(err, diag.CodeInvalidValue) {
		t.Errorf("a broken file gave %v", err)
	}
	if entries, err := os.ReadDir(opts.Home); err != nil || len(entries) > 0 {
		t.Errorf("the home folder holds %v, error %v", entries, err)
	}
}

func TestDecisions(t *testing.T) {
	t.Parallel()
	equal(t, "status", resolve.StatusInternal, amt.Internal(t).Status)
	equal(t, "status", resolve.StatusSkipped, amt.Skipped(t).Status)
	equal(t, "status", resolve.StatusUnsupported, amt.Unsupported(t).Status)
	for _, n := range []int{1, 2} {
		d := amt.External(t, n)
		equal(t, "status", resolve.StatusExternal, d.Status)
		equal(t, "routes", n, len(d.Routes))
		opinions := amt.Opinions(t, d, resolve.VerdictPass, resolve.VerdictRevise)
		equal(t, "opinions", []resolve.Opinion{{Candidate: "codex", Verdict: "PASS"}, {Candidate: "reserve", Verdict: "REVISE"}}, opinions)
		equal(t, "one pass clears", n == 1, d.Gate(opinions[:1]).Verdict.Clears())
	}
	for _, reason := range []resolve.Reason{resolve.ReasonOpinionShortfall, resolve.ReasonProviderUnavailable,
		resolve.ReasonUnknownProfile, resolve.ReasonLaneNotInProfile, resolve.ReasonUndefined, resolve.ReasonUntrusted,
		resolve.ReasonDenied, resolve.ReasonRequirementUnmet} {
		d := amt.Blocked(t, reason)
		equal(t, "status", resolve.StatusBlocked, d.Status)
		equal(t, "reason", reason, d.Reason)
		equal(t, "has a route", reason == resolve.ReasonOpinionShortfall || reason == resolve.ReasonRequirementUnmet, len(d.Routes) > 0)
	}
}

func TestAnyNumberOfOpinions(t *testing.T) {
	t.Parallel()
	for _, n := range []int{3, 4, 100} {
		d := amt.External(t, n)
		equal(t, "status", resolve.StatusExternal, d.Status)
		equal(t, "warnings", 0, len(d.Warnings))
		equal(t, "routes", n, len(d.Routes))
		equal(t, "the first, the second and the last", []agentsmode.Candidate{"codex", "reviewer-2", "reserve"},
			[]agentsmode.Candidate{d.Routes[0].Candidate, d.Routes[1].Candidate, d.Routes[n-1].Candidate})
		equal(t, "the second's vendor", "reviewer-2", d.Routes[1].Vendor())
		passes := amt.Opinions(t, d, slices.Repeat([]resolve.Verdict{resolve.VerdictPass}, n)...)
		equal(t, "all passes clear", true, d.Gate(passes).Verdict.Clears())
		equal(t, "one fewer clears", false, d.Gate(passes[1:]).Verdict.Clears())
	}
}

func TestWorker(t *testing.T) {
	t.Parallel()
	d := amt.Worker(t)
	equal(t, "status", resolve.StatusExternal, d.Status)
	equal(t, "execution role", resolve.ExecutionExternalWorker, d.ExecutionRole)
	equal(t, "lane", agentsmode.LaneDefaultImplementation, d.Lane)
	equal(t, "routes", 1, len(d.Routes))
	equal(t, "candidate", agentsmode.CandidateCodex, d.Routes[0].Candidate)
	equal(t, "read-only", false, d.Routes[0].ReadOnly)
}

func TestDiff(t *testing.T) {
	t.Parallel()
	want, got := amt.External(t, 2), amt.External(t, 2)
	warning := diag.Warningf(diag.CodeCountIgnored, "ignored")
	want.Warnings, got.Warnings = diag.List{warning.At("a", 1)}, diag.List{warning.At("b", 2)}
	got.Steps, got.Digest, got.Standby = nil, "other", nil
	equal(t, "diff", "", amt.Diff(want, got))
	got.Routes[0].Model, got.Warnings[0].Code = "other-model", diag.CodeUnroutable
	if diff := amt.Diff(want, got); !strings.Contains(diff, "other-model") || !strings.Contains(diff, "unroutable") {
		t.Errorf("a difference is missing from:\n%s", diff)
	}
}

// recorder keeps what a fixture says, in place of failing the test.
type recorder struct {
	testing.TB
	said string
}

func (r *recorder) Logf(format string, args ...any) { r.said += "log: " + fmt.Sprintf(format, args...) }

func (r *recorder) Fatalf(format string, args ...any) {
	r.said += "fatal: " + fmt.Sprintf(format, args...)
	runtime.Goexit()
}

func TestMistakesAreNamed(t *testing.T) {
	t.Parallel()
	for want, mistake := range map[string]func(testing.TB){
		"fatal: agentsmodetest: local.yaml:2": func(t testing.TB) { amt.Config(t, claude, amt.Local("", "mcpMode: forse")) },
		"log: agentsmodetest: global.yaml:1":  func(t testing.TB) { amt.Config(t, claude, amt.Global("delegationMod: force")) },
		"power-mode":                          func(t testing.TB) { amt.Preset(t, claude, "powr-mode") },
		"cloud":                               func(t testing.TB) { amt.Project(t, "cloud") },
		"two layers":                          func(t testing.TB) { amt.Project(t, claude, amt.Local(), amt.Local()) },
		`"program" has no file`:               func(t testing.TB) { amt.Project(t, claude, agentsmode.Layer{Rank: agentsmode.RankProgram}) },
		`"global" has no file`:                func(t testing.TB) { amt.Write(t, agentsmode.Options{Host: claude}, amt.Global()) },
		"not 0":                               func(t testing.TB) { amt.External(t, 0) },
		"self-bounce":                         func(t testing.TB) { amt.Blocked(t, resolve.ReasonSelfBounce) },
		"more verdicts":                       func(t testing.TB) { amt.Opinions(t, amt.Internal(t), resolve.VerdictPass) },
	} {
		r := &recorder{TB: t}
		var running sync.WaitGroup
		running.Go(func() { mistake(r) })
		running.Wait()
		if !strings.Contains(r.said, want) {
			t.Errorf("%q is missing from %q", want, r.said)
		}
	}
}
