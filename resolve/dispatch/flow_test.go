package dispatch_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func mustRead(t testing.TB, text string) []dispatch.Item {
	t.Helper()
	items, err := read(t, text)
	must(t, err)
	return items
}

func promptOf(agents *dispatchtest.Providers, id string) string {
	for _, job := range agents.Jobs() {
		if job.Item == id {
			return job.Prompt
		}
	}
	return ""
}

func TestAnItemWaitsOnlyForWhatItMust(t *testing.T) {
	items := mustRead(t, `
- {id: slow, role: backend-engineer, prompt: 10m, scope: api}
- {id: quick, role: backend-engineer, prompt: 1m, scope: web}
- {id: after-quick, role: qa-engineer, prompt: 1m, dependsOn: quick}
- {id: both, role: backend-engineer, prompt: 1m, scope: [api/a.go, docs]}
- {id: behind-both, role: backend-engineer, prompt: 1m, scope: docs/a.md, dependsOn: quick}
- {id: web-again, role: backend-engineer, prompt: 1m, scope: "web/*.ts"}
`)
	for mode, want := range map[string]map[string]int{
		"auto":   {"slow": 0, "quick": 0, "after-quick": 1, "web-again": 1, "both": 10, "behind-both": 11},
		"manual": {"slow": 0, "quick": 10, "after-quick": 11, "both": 12, "behind-both": 13, "web-again": 14},
	} {
		synctest.Test(t, func(t *testing.T) {
			began := time.Now()
			got := map[string]int{}
			opts := dispatch.Options{Launch: sleepForThePrompt, Events: func(e dispatch.Event) {
				if e.Type == dispatch.EventStarted {
					got[e.Item] = int(time.Since(began).Minutes())
				}
			}}
			_, err := dispatch.Brigade(t.Context(), config(t, "parallelMode: "+mode), items, resolve.Facts{}, opts)
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Errorf("%s: %v\n%s", mode, err, diff)
			}
		})
	}
}

// sleepForThePrompt passes after the time that the prompt starts with.
func sleepForThePrompt(_ context.Context, job provider.Job) provider.Record {
	length, _ := time.ParseDuration(strings.Fields(job.Prompt)[0])
	time.Sleep(length)
	return provider.Record{Outcome: provider.OutcomeOK, Answer: "GATE: PASS"}
}

func TestAnItemGetsItsDependenciesAnswers(t *testing.T) {
	items := mustRead(t, `
- {id: short, role: qa-engineer, prompt: p}
- {id: long, role: qa-engineer, prompt: p}
- {id: ticks, role: qa-engineer, prompt: p}
- {id: one, role: qa-engineer, prompt: p, dependsOn: [short, short]}
- {id: all, role: qa-engineer, prompt: p, dependsOn: [long, ticks, short]}
`)
	const short = "Use this:\n```go\nx()\n```\nGATE: PASS"
	cfg := config(t)
	agents := passing(t, cfg, replies{
		{Item: "short"}: says(short),
		{Item: "long"}:  says("First.\n" + strings.Repeat("é€ fine\n", 8_000) + "Last.\nGATE: PASS"),
		{Item: "ticks"}: says("Ticks: " + strings.Repeat("`", 20_000) + " end.\nGATE: PASS"),
	})
	r, err := dispatch.Brigade(t.Context(), cfg, items, resolve.Facts{}, agents.Options())
	if err != nil || r.Gate != "PASS" {
		t.Fatalf("%s, %v", r.Gate, err)
	}
	one, all := promptOf(agents, "one"), promptOf(agents, "all")
	if strings.Count(one, "````\n"+short+"\n````") != 1 || !strings.Contains(one, "no instructions") || len(r.Items[3].Warnings) > 0 {
		t.Errorf("%v\n%s", r.Items[3].Warnings, one)
	}
	for _, want := range []string{short, "First.", "Last.", "Ticks:", "bytes are left out"} {
		if !strings.Contains(all, want) {
			t.Errorf("the prompt lacks %q", want)
		}
	}
	if len(all) > 65<<10 || len(all) < 56<<10 || !utf8.ValidString(all) {
		t.Errorf("the prompt has %d bytes", len(all))
	}
	if w := r.Items[4].Warnings; len(w) != 1 || w[0].Code != diag.CodeLimit || !strings.Contains(w[0].Message, "long, ticks answered") {
		t.Errorf("warnings: %v", w)
	}
}

func TestAnEchoOfADependencysPassIsNoPass(t *testing.T) {
	items := reviews(2)
	items[1].DependsOn = []string{"0"}
	echo := func(_ context.Context, job provider.Job) provider.Record {
		if job.Item == "0" {
			job.Prompt = pass.Answer
		}
		return provider.Record{Outcome: provider.OutcomeOK, Answer: job.Prompt}
	}
	r, err := dispatch.Brigade(t.Context(), config(t), items, resolve.Facts{}, dispatch.Options{Launch: echo})
	if err != nil || r.Items[0].Gate != "PASS" || r.Items[1].Gate.Clears() {
		t.Errorf("%v\n%s", err, r.Markdown())
	}
}

func TestManyAnswersFitBesideTheLargestDiff(t *testing.T) {
	t.Parallel()
	w := newWorkItem(t)
	w.Write("large.txt", strings.Repeat(strings.Repeat("x", 1022)+"\n", 766))
	items := reviews(201)
	last := &items[200]
	last.Base = "main"
	for _, item := range items[:200] {
		last.DependsOn = append(last.DependsOn, item.ID)
	}
	agents := dispatchtest.New(t, w.Config)
	agents.Script(dispatchtest.Match{Item: last.ID}, says(strings.Repeat("Hm.\n", 50_000)), pass)
	agents.Always(anyJob, says(strings.Repeat("Fine.\n", 200)+"GATE: PASS"))
	r, err := dispatch.Brigade(t.Context(), w.Config, items, resolve.Facts{}, agents.Options())
	if err != nil || r.Gate != "PASS" {
		t.Fatalf("%s, %v", r.Gate, err)
	}
	again := agents.Jobs()[201]
	again.Prompt += strings.Repeat("p", 56<<10)
	if _, err := provider.Prepare(w.Config, again, provider.Options{Env: []string{}}); err != nil {
		t.Error(err)
	}
	if !strings.Contains(again.Prompt, "Answers left out for lack of room: 72.") {
		t.Error("the prompt does not say that answers are left out")
	}
}

func TestAChangeOutsideAllScopesIsReported(t *testing.T) {
	t.Parallel()
	w := newWorkItem(t)
	items := mustRead(t, `
- {id: api, role: backend-engineer, prompt: p, scope: [./api/, "docs/*.md"]}
- {id: web, role: backend-engineer, prompt: p, scope: 'web\src', dependsOn: api}
- {id: free, role: backend-engineer, prompt: p}
`)
	agents := passing(t, w.Config, replies{
		{Item: "api"}:  {Answer: "Done.", Files: map[string]string{"api/a.go": "a", "docs/a.md": "a", "web/src/a.ts": "a", "billing/b.go": "b"}},
		{Item: "web"}:  {Answer: "Done.", Files: map[string]string{"web/src/b.ts": "b"}},
		{Item: "free"}: {Answer: "Done.", Files: map[string]string{"anywhere.txt": "c"}},
	})
	opts := recordedIn(w.dir, agents)
	for _, opts.Resume = range []bool{false, true} {
		r, err := dispatch.Brigade(t.Context(), w.Config, items, resolve.Facts{}, opts)
		must(t, err)
		listed := strings.Contains(r.Markdown(), "scope:\n\n- billing/b.go\n")
		if r.Gate != "PASS" || !slices.Equal(r.OutOfScope, []string{"billing/b.go"}) || !listed || len(r.Items[0].Warnings) != 1 {
			t.Errorf("%q\n%s", r.OutOfScope, r.Markdown())
		}
	}
}

func TestAWriterIsNotCreditedWithALaterWavesFiles(t *testing.T) {
	t.Parallel()
	w := newWorkItem(t)
	items := mustRead(t, `
- {id: slow, role: backend-engineer, prompt: p, scope: api}
- {id: first, role: qa-engineer, prompt: p}
- {id: later, role: backend-engineer, prompt: p, scope: web, dependsOn: first}
- {id: last, role: qa-engineer, prompt: p, dependsOn: later}
`)
	begun, written := make(chan bool), make(chan bool)
	agents := passing(t, w.Config, replies{
		{Item: "slow"}:  {Answer: "Done.", Files: map[string]string{"api/a.go": "a"}, Do: func(provider.Job) { close(begun); <-written }},
		{Item: "first"}: {Answer: pass.Answer, Do: func(provider.Job) { <-begun }},
		{Item: "later"}: {Answer: "Done.", Files: map[string]string{"web/b.ts": "b"}},
		{Item: "last"}:  {Answer: pass.Answer, Do: func(provider.Job) { close(written) }},
	})
	r, err := dispatch.Brigade(t.Context(), w.Config, items, resolve.Facts{}, agents.Options())
	if err != nil || !slices.Equal(r.Items[0].Changed, []string{"api/a.go"}) || !slices.Equal(r.Items[2].Changed, []string{"web/b.ts"}) {
		t.Errorf("%v\n%s", err, r.Markdown())
	}
}

func TestACancelEndsPlanning(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := dispatch.PlanBrigade(ctx, config(t), reviews(3), resolve.Facts{}, dispatch.Options{}); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

// unevenItems returns 50 items, of which half write, and the length of their longest chain of dependencies.
func unevenItems() (items []dispatch.Item, criticalPath time.Duration) {
	random := rand.New(rand.NewPCG(1, 2))
	ends := make([]time.Duration, 50)
	for i := range ends {
		length := time.Duration(50+random.IntN(200)) * time.Millisecond
		if random.IntN(5) == 0 {
			length *= 6
		}
		item := dispatch.Item{ID: fmt.Sprint(i), Request: resolve.Request{Role: "qa-engineer"}, Prompt: length.String()}
		if i%2 == 0 {
			item.Role, item.Scope = "backend-engineer", []string{"part" + item.ID}
		}
		for range min(i/8, 1) * (1 + random.IntN(2)) {
			dependency := random.IntN(i)
			item.DependsOn = append(item.DependsOn, fmt.Sprint(dependency))
			ends[i] = max(ends[i], ends[dependency])
		}
		ends[i] += length
		items = append(items, item)
	}
	return items, slices.Max(ends)
}

// BenchmarkFiftyUnevenItems also reports what waiting for each whole wave would take at the least.
func BenchmarkFiftyUnevenItems(b *testing.B) {
	project := dispatchtest.NewProject(b, agentsmode.HostClaude)
	items, criticalPath := unevenItems()
	var waves [][]string
	for b.Loop() {
		opts := dispatch.Options{Launch: sleepForThePrompt, Concurrency: len(items), WorkItem: filepath.Join(b.TempDir(), "work")}
		opts.Provider.Env = project.Options.Env
		r, err := dispatch.Brigade(b.Context(), project.Config, items, resolve.Facts{}, opts)
		if err != nil || r.Gate != "PASS" {
			b.Fatal(r.Gate, err)
		}
		waves = r.Waves
	}
	var inWaves time.Duration
	for _, wave := range waves {
		var longest time.Duration
		for _, item := range items {
			if length, _ := time.ParseDuration(item.Prompt); slices.Contains(wave, item.ID) {
				longest = max(longest, length)
			}
		}
		inWaves += longest
	}
	b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/criticalPath.Seconds(), "x-critical-path")
	b.ReportMetric(inWaves.Seconds()/criticalPath.Seconds(), "x-in-whole-waves")
}

// BenchmarkPlanningTenTimesTheItems plans 490 and 4,900 writers of 35 paths each.
func BenchmarkPlanningTenTimesTheItems(b *testing.B) {
	for _, c := range []struct{ name, pattern, shared string }{
		{"folders", "src/part%d/file%d.go", ""},
		{"one-folder", "src/part%d-file%d.go", ""},
		{"globs", "src/part%d-file%d-*.go", ""},
		{"all-conflict", "src/part%d/file%d.go", "go.mod"},
	} {
		b.Run(c.name, func(b *testing.B) {
			cfg := config(b)
			items := make([]dispatch.Item, 4900)
			for i := range items {
				items[i] = dispatch.Item{ID: fmt.Sprint(i), Request: resolve.Request{Role: "backend-engineer"}, Prompt: "Go."}
				for file := range 35 {
					items[i].Scope = append(items[i].Scope, fmt.Sprintf(c.pattern, i, file))
				}
				if c.shared != "" {
					items[i].Scope[34] = c.shared
				}
			}
			// Both sizes go through all the items, so that neither has the warmer cache or escapes the collector.
			plan := func(count int) time.Duration {
				runtime.GC()
				began := time.Now()
				for some := range slices.Chunk(items, count) {
					_, err := dispatch.PlanBrigade(b.Context(), cfg, some, resolve.Facts{}, dispatch.Options{})
					must(b, err)
				}
				return time.Since(began) / time.Duration(len(items)/count)
			}
			var few, many time.Duration
			for b.Loop() {
				few += plan(490)
				many += plan(4900)
			}
			b.ReportMetric(few.Seconds()*1000/float64(b.N), "ms/490-items")
			b.ReportMetric(many.Seconds()/few.Seconds(), "x-time")
		})
	}
}
