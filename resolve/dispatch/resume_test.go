package dispatch_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

const chain = `
- {id: plan, lane: review.security, prompt: Think., standalone: true}
- {id: build, role: backend-engineer, provider: codex, prompt: Build., scope: api, dependsOn: plan}
- {id: check, lane: review.pre-pr, base: main, opinions: 2, standalone: true, dependsOn: build}
`

const halfDone = "half-done work"

// resumable is a brigade that a test runs again and again.
type resumable struct {
	workItem
	items  []dispatch.Item
	facts  resolve.Facts
	agents *dispatchtest.Providers // of the last run
}

func newResumable(t *testing.T) *resumable {
	return &resumable{workItem: newWorkItem(t), items: mustRead(t, chain)}
}

func (b *resumable) try(ctx context.Context, resume bool, exceptions replies) (dispatch.BrigadeResult, error) {
	b.agents = passing(b.t, b.Config, exceptions)
	opts := recordedIn(b.dir, b.agents)
	opts.Resume = resume
	return dispatch.Brigade(ctx, b.Config, b.items, b.facts, opts)
}

// resume returns the items that were not reused.
func (b *resumable) resume(exceptions replies) string {
	b.t.Helper()
	r, err := b.try(b.t.Context(), true, exceptions)
	must(b.t, err)
	var fresh []string
	for _, item := range r.Items {
		if !item.Reused {
			fresh = append(fresh, item.ID)
		} else if promptOf(b.agents, item.ID) != "" {
			b.t.Errorf("%s was reused, and ran too", item.ID)
		}
	}
	return strings.Join(fresh, " ")
}

func (b *resumable) setPolicy(lines ...string) {
	opts := agentsmodetest.Project(b.t, agentsmode.HostClaude, agentsmodetest.Global(lines...))
	opts.Project = b.Dir
	var err error
	b.Config, err = agentsmode.Load(opts)
	must(b.t, err)
}

// gateOf returns an item's last event.
func (b *resumable) gateOf(id string) (gate ledger.Event) {
	for _, e := range events(b.t, b.dir) {
		if slices.Contains(e.Scope, "item "+id) {
			gate = e
		}
	}
	return gate
}

func TestWhatAResumeRunsAgain(t *testing.T) {
	proptest.Sweep(t)
	t.Parallel()
	for name, c := range map[string]struct {
		between func(*resumable)
		fresh   string
	}{
		"nothing changed":    {func(*resumable) {}, ""},
		"the first prompt":   {func(b *resumable) { b.items[0].Prompt += "!" }, "plan build check"},
		"a scope":            {func(b *resumable) { b.items[1].Scope = []string{"web"} }, "build check"},
		"a request":          {func(b *resumable) { b.items[2].Effort = "low" }, "check"},
		"a dependency":       {func(b *resumable) { b.items[2].DependsOn = []string{"plan"} }, "check"},
		"the diff":           {func(b *resumable) { b.Write("risky.go", "package riskier\n") }, "check"},
		"a provider is out":  {func(b *resumable) { b.facts.Unavailable = map[agentsmode.Candidate]string{"codex": "out"} }, ""},
		"a denied provider":  {func(b *resumable) { b.setPolicy("externalDeniedProviders: [claude]") }, "plan build check"},
		"a higher count":     {func(b *resumable) { b.setPolicy("externalOpinionCounts: {review.security: 2}") }, "plan build check"},
		"more vendors":       {func(b *resumable) { b.setPolicy("externalRequirements: {review.pre-pr: {vendors: 3}}") }, "check"},
		"a requirement, met": {func(b *resumable) { b.setPolicy("externalRequirements: {review.pre-pr: {vendors: 2}}") }, ""},
		"a stricter failOn":  {func(b *resumable) { b.setPolicy("externalRequirements: {review.pre-pr: {failOn: low}}") }, "check"},
		"another project":    {func(b *resumable) { b.Config = newWorkItem(b.t).Config }, "plan build check"},
		"an answer is gone": {func(b *resumable) {
			must(b.t, os.Remove(filepath.Join(b.dir, b.gateOf("build").Evidence[0].Ref)))
		}, "build check"},
		"a later run objected": {func(b *resumable) {
			_, err := b.try(b.t.Context(), false, replies{{Item: "plan"}: revise})
			must(b.t, err)
		}, "plan build check"},
		"a person objected": {func(b *resumable) {
			gate := b.gateOf("build")
			_, err := ledger.Append(b.t.Context(), b.dir, ledger.Event{
				Role: gate.Role, Scope: gate.Scope, ExecutionRole: ledger.ExecutionMain, Status: ledger.StateRevise, Gate: ledger.GateRevise,
			})
			must(b.t, err)
		}, "build check"},
		"a dependency ran again alone": {func(b *resumable) {
			all := b.items
			b.items = all[:2]
			_, err := b.try(b.t.Context(), false, nil)
			must(b.t, err)
			b.items = all
		}, "check"},
		"a resume was cancelled before it": {func(b *resumable) {
			ctx, cancel := context.WithCancel(b.t.Context())
			opts := recordedIn(b.dir, dispatchtest.New(b.t, b.Config))
			opts.Resume = true
			opts.Events = func(dispatch.Event) { cancel() }
			if _, err := dispatch.Brigade(ctx, b.Config, b.items, b.facts, opts); err == nil || mayClose(b.t, b.dir) {
				b.t.Error("the cancel went unnoticed")
			}
		}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newResumable(t)
			if fresh := b.resume(nil); fresh != "plan build check" {
				t.Fatalf("with no ledger, only %q ran", fresh)
			}
			c.between(b)
			if fresh := b.resume(nil); fresh != c.fresh {
				t.Errorf("%q ran again, want %q", fresh, c.fresh)
			}
			// Too few providers are left for the first two, and a ledger must keep its artifacts.
			staysOpen := slices.Contains([]string{"more vendors", "a denied provider", "an answer is gone"}, name)
			if mayClose(t, b.dir) == staysOpen {
				t.Errorf("the work item may close: %t", staysOpen)
			}
		})
	}
}

func TestAReusedAnswerReachesItsDependants(t *testing.T) {
	t.Parallel()
	b := newResumable(t)
	b.resume(replies{{Item: "plan"}: says("Use a queue.\nGATE: PASS"), {Item: "build"}: fails(provider.OutcomeTimeout)})
	first := promptOf(b.agents, "build")
	fresh := b.resume(nil)
	second := promptOf(b.agents, "build")
	if fresh != "build check" || !strings.Contains(second, "\nUse a queue.\n") || !strings.Contains(second, halfDone) || strings.Contains(first, halfDone) {
		t.Errorf("%q ran, with\n%s\nand then\n%s", fresh, first, second)
	}
}

func TestAPassThatLeftAnObjectionOpenIsNotReused(t *testing.T) {
	t.Parallel()
	b := newResumable(t)
	b.resume(replies{{Item: "check"}: revise})
	b.items[2].Opinions = 1
	b.resume(nil)
	if fresh := b.resume(nil); fresh != "check" || mayClose(t, b.dir) {
		t.Errorf("%q ran again", fresh)
	}
}

func TestAnObjectionMadeDuringAResumeIsSeen(t *testing.T) {
	t.Parallel()
	b := newResumable(t)
	b.resume(nil)
	gate := b.gateOf("build")
	b.agents = passing(t, b.Config, nil)
	opts := recordedIn(b.dir, b.agents)
	opts.Resume = true
	opts.Events = func(e dispatch.Event) {
		if e.Item != "plan" {
			return
		}
		_, err := ledger.Append(t.Context(), b.dir, ledger.Event{
			Role: gate.Role, Scope: gate.Scope, ExecutionRole: ledger.ExecutionMain, Status: ledger.StateRevise, Gate: ledger.GateRevise,
		})
		if err != nil {
			t.Error(err)
		}
	}
	r, err := dispatch.Brigade(t.Context(), b.Config, b.items, b.facts, opts)
	must(t, err)
	if !r.Items[0].Reused || r.Items[1].Reused {
		t.Errorf("reused plan: %t, and build: %t", r.Items[0].Reused, r.Items[1].Reused)
	}
}

func TestAResumeClearsWhatAKilledReleaseLeft(t *testing.T) {
	t.Parallel()
	b := newResumable(t)
	mark := filepath.Join(b.dir, "agent-runs", "20260302-090000-aaaaaaaaaa.running")
	must(t, os.MkdirAll(mark, 0o777))
	b.resume(nil)
	if left, _ := filepath.Glob(filepath.Join(b.dir, "agent-runs", "*.running")); len(left) > 0 {
		t.Errorf("%q is left", left)
	}
}

func TestAResumeIsRefused(t *testing.T) {
	t.Parallel()
	b := newResumable(t)
	_, err := dispatch.Brigade(t.Context(), b.Config, b.items, b.facts, dispatch.Options{Resume: true, Launch: sleepForThePrompt})
	if !errors.Is(err, diag.CodeBadRequest) {
		t.Errorf("with no work item: %v", err)
	}

	opts := recordedIn(b.dir, dispatchtest.New(t, b.Config)) // any job fails the test
	opts.Resume = true
	meanwhile := func(provider.Job) { _, err = dispatch.Brigade(t.Context(), b.Config, b.items, b.facts, opts) }
	b.resume(replies{{Item: "build"}: {Answer: "Done.", Do: meanwhile}})
	if !errors.Is(err, diag.CodeLocked) || !mayClose(t, b.dir) {
		t.Errorf("beside a living brigade: %v", err)
	}

	path := filepath.Join(b.dir, ledger.FileName)
	data, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, append(data, `{"gate":"REVISE",`...), 0o666))
	if _, err = dispatch.Brigade(t.Context(), b.Config, b.items, b.facts, opts); !errors.Is(err, diag.CodeSyntax) {
		t.Errorf("with a torn line: %v", err)
	}
}

// The sample is frozen: what an earlier release saved must still be reused.
func TestAStoredPassIsReused(t *testing.T) {
	t.Parallel()
	b := newResumable(t)
	must(t, os.CopyFS(b.dir, os.DirFS("testdata/brigade")))
	if fresh := b.resume(nil); fresh != "check" || !strings.Contains(promptOf(b.agents, "check"), "Built it.") || !mayClose(t, b.dir) {
		t.Errorf("%q ran again, with\n%s", fresh, promptOf(b.agents, "check"))
	}
}

// TestDoomedBrigade is the process that TestAKillAtEachEvent starts.
func TestDoomedBrigade(t *testing.T) {
	left, err := strconv.Atoi(os.Getenv("DOOMED_EVENTS"))
	if err != nil {
		t.Skip("it runs only as a child")
	}
	project := os.Getenv("DOOMED_PROJECT")
	cfg, err := agentsmode.Load(agentsmode.Options{
		Host: agentsmode.HostClaude, Project: project, Home: os.Getenv("HOME"), State: os.Getenv("DOOMED_STATE"),
	})
	must(t, err)
	agents := passing(t, cfg, replies{{Item: "build"}: {Answer: "Built it.", Files: map[string]string{"api/a.go": "package api\n"}}})
	opts := recordedIn(filepath.Join(project, "work"), agents)
	opts.Resume = true
	opts.Events = func(e dispatch.Event) {
		fmt.Println(e.Item, e.Type)
		left--
		if left == 0 {
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			select {}
		}
	}
	_, err = dispatch.Brigade(t.Context(), cfg, mustRead(t, chain), resolve.Facts{}, opts)
	t.Errorf("it lived: %v", err)
}

// die runs the brigade in a process that is killed at one of its events, and returns the events until then.
func (b *resumable) die(atEvent int) string {
	child := exec.CommandContext(b.t.Context(), os.Args[0], "-test.run=^TestDoomedBrigade$")
	child.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + b.Options.Home, "TMPDIR=" + b.t.TempDir(),
		"DOOMED_EVENTS=" + strconv.Itoa(atEvent), "DOOMED_PROJECT=" + b.Dir, "DOOMED_STATE=" + b.Config.Location().State,
	}
	out, err := child.CombinedOutput()
	if err == nil || strings.Count(string(out), "\n") != atEvent {
		b.t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func TestAKillAtEachEvent(t *testing.T) {
	proptest.Sweep(t)
	t.Parallel()
	for atEvent := 1; atEvent <= 11; atEvent++ {
		t.Run(strconv.Itoa(atEvent), func(t *testing.T) {
			t.Parallel()
			b := newResumable(t)
			happened := b.die(atEvent)
			unfinished := slices.DeleteFunc([]string{"plan", "build", "check"}, func(id string) bool {
				return strings.Contains(happened, id+" gate")
			})
			if mayClose(t, b.dir) != (len(unfinished) == 0) {
				t.Errorf("the ledger is wrong about closing after\n%s", happened)
			}
			if atEvent > 3 {
				b.die(1) // the resume is killed too, once it has reused the first item
			}
			if fresh := b.resume(nil); fresh != strings.Join(unfinished, " ") || !mayClose(t, b.dir) {
				t.Errorf("%q ran again, and it may close: %t, after\n%s", fresh, mayClose(t, b.dir), happened)
			}
			wasCutOff := strings.Contains(happened, "build started") && slices.Contains(unfinished, "build")
			if strings.Contains(promptOf(b.agents, "build"), halfDone) != wasCutOff {
				t.Errorf("after\n%sthe writer got\n%s", happened, promptOf(b.agents, "build"))
			}
			events(t, b.dir)
		})
	}
}

// BenchmarkResumingTenTimesTheItems times a first run and its resume, on providers that answer at once.
func BenchmarkResumingTenTimesTheItems(b *testing.B) {
	for _, c := range []struct {
		name, base string
		count      int
	}{{"prompts", "", 200}, {"diffs", "main", 20}} {
		b.Run(c.name, func(b *testing.B) {
			project := dispatchtest.NewProject(b, agentsmode.HostClaude)
			spent := map[string]time.Duration{}
			measure := func(size string, count int) {
				items := make([]dispatch.Item, count)
				for i := range items {
					items[i] = dispatch.Item{ID: fmt.Sprint(i), Request: resolve.Request{Lane: "review.pre-pr"}, Prompt: "Look.", Base: c.base}
				}
				agents := dispatchtest.New(b, project.Config)
				agents.Always(anyJob, pass)
				opts := recordedIn(b.TempDir(), agents)
				for _, step := range []string{"first", "resume"} {
					opts.Resume = step == "resume"
					runtime.GC()
					began := time.Now()
					r, err := dispatch.Brigade(b.Context(), project.Config, items, resolve.Facts{}, opts)
					spent[step+size] += time.Since(began)
					if err != nil || r.Gate != resolve.VerdictPass || len(agents.Jobs()) != count {
						b.Fatalf("the %s gave %s and %v, after %d jobs", step, r.Gate, err, len(agents.Jobs()))
					}
				}
			}
			for b.Loop() {
				measure("few", c.count)
				measure("many", 10*c.count)
			}
			for _, step := range []string{"first", "resume"} {
				b.ReportMetric(float64(spent[step+"many"])/float64(spent[step+"few"]), "x-"+step)
			}
			b.ReportMetric(spent["resumefew"].Seconds()*1000/float64(b.N), "ms/smaller-resume")
		})
	}
}
