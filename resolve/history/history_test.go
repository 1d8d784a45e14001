package history_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/history"
	"github.com/agentsmode/agents-mode/resolve/provider"
	"github.com/agentsmode/agents-mode/resolve/review"
)

const (
	writerVariable = "HISTORY_TEST_STATE"
	perWriter      = 50
	fullFile       = 32 << 20
)

// TestMain also plays one of the processes that record at once. It starts when its input ends.
func TestMain(m *testing.M) {
	_ = os.Unsetenv("AGENTSMODE_NO_HISTORY")
	state := os.Getenv(writerVariable)
	if state == "" {
		os.Exit(m.Run())
	}
	cfg := configIn(state)
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin)
	record := provider.Record{Provider: agentsmode.Provider(os.Args[1]), Outcome: provider.OutcomeOK, Tokens: provider.Tokens{Input: 3}}
	for range perWriter {
		must(history.Append(context.Background(), cfg, provider.Work{}, record))
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func surely[T any](value T, err error) T {
	must(err)
	return value
}

func configIn(state string) *agentsmode.Config {
	return surely(agentsmode.Load(agentsmode.Options{Host: agentsmode.HostClaude, Home: state, Project: state, State: state, Env: []string{}}))
}

func fileIn(state string) string { return filepath.Join(state, "history", "attempts.jsonl") }

func stateWith(t testing.TB, data []byte) string {
	state := t.TempDir()
	must(os.Mkdir(filepath.Join(state, "history"), 0o700))
	must(os.WriteFile(fileIn(state), data, 0o600))
	return state
}

func frozen() []byte { return surely(os.ReadFile("testdata/frozen/v1.jsonl")) }

func sum(t testing.TB, state string, q history.Query) history.Summary {
	return surely(history.Summarize(t.Context(), state, q))
}

type failures = map[provider.Outcome]int

func TestTheFrozenSampleSumsUp(t *testing.T) {
	state := stateWith(t, frozen())
	got := sum(t, state, history.Query{})
	want := []history.Group{
		{
			Name: "codex", Runs: 3, Failures: failures{"rate-limited": 1, "timeout": 1}, Median: time.Minute, Slowest: 20 * time.Minute,
			InputTokens: 30000, OutputTokens: 1500, CostIsLowerBound: true,
		},
		{
			Name: "claude", Runs: 2, Failures: failures{}, Median: 25 * time.Second, Slowest: 40 * time.Second,
			InputTokens: 15000, OutputTokens: 1000, CostUSD: 0.3,
		},
		{
			Runs: 5, Failures: failures{"rate-limited": 1, "timeout": 1}, Median: 40 * time.Second, Slowest: 20 * time.Minute,
			InputTokens: 45000, OutputTokens: 2500, CostUSD: 0.3, CostIsLowerBound: true,
		},
	}
	if diff := cmp.Diff(want, append(got.Groups, got.Total)); diff != "" || len(got.Warnings) > 0 {
		t.Error(diff, got.Warnings)
	}
	for q, want := range map[history.Query]string{
		{By: history.ByLane}:    "review.security 2,  1, review.pre-pr 1, worker.default-implementation 1, ",
		{By: history.ByModel}:   " 3, claude-haiku 1, claude-sonnet 1, ",
		{By: history.ByProject}: "/src/shop 3, /src/blog 2, ",
		{Since: time.Date(2026, 12, 2, 10, 0, 0, 0, time.UTC)}: "claude 1, codex 1, ",
	} {
		var names strings.Builder
		for _, g := range sum(t, state, q).Groups {
			fmt.Fprintf(&names, "%s %d, ", g.Name, g.Runs)
		}
		if names.String() != want {
			t.Errorf("%+v gave %q", q, &names)
		}
	}
	if _, err := history.Summarize(t.Context(), state, history.Query{By: "lanes"}); !errors.Is(err, diag.CodeInvalidValue) {
		t.Errorf("a wrong grouping gave %v", err)
	}
}

func TestALineHoldsNoText(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		state := t.TempDir()
		cfg := configIn(state)
		must(history.Append(t.Context(), cfg, provider.Work{RunID: "secret", Item: "secret", Lane: "review.security", Role: "qa"}, provider.Record{
			Provider: "claude", Model: "sonnet", ActualModel: "claude-sonnet", Outcome: provider.OutcomeOK, Verdict: resolve.VerdictPass,
			Duration: time.Second, Tokens: provider.Tokens{Input: 3, Output: 2, Cached: 1}, CostUSD: 0.5,
			Answer: "secret", Summary: "secret", Detail: "secret", Remedy: "secret", Executable: "secret", Deviations: []string{"secret"},
		}))
		want := `{"version":1,"time":"2000-01-01T00:00:00Z","lane":"review.security","role":"qa","provider":"claude",` +
			`"model":"claude-sonnet","outcome":"ok","verdict":"PASS","durationNs":1000000000,` +
			`"tokens":{"input":3,"output":2,"cached":1},"costUsd":0.5,"digest":"` + cfg.Digest() + "\"}\n"
		if diff := cmp.Diff(want, string(surely(os.ReadFile(fileIn(state))))); diff != "" {
			t.Error(diff)
		}
	})
}

func TestBadLinesAreSkippedWithAWarning(t *testing.T) {
	state := stateWith(t, append(frozen(), `{"version":2,"time":7}
{"version":1,"time":"2026-12-01T09:00:00Z","outcome":"ok","costUsd":1e308}
`+"\x00\x00\xff\n"+`{"version":1,"time":"2026-12-0`...))
	must(history.Append(t.Context(), configIn(state), provider.Work{}, provider.Record{Outcome: provider.OutcomeOK}))
	got := sum(t, state, history.Query{})
	text := got.Warnings.Text()
	if got.Total.Runs != 6 || len(got.Warnings) != 2 {
		t.Errorf("%d runs, and:\n%s", got.Total.Runs, text)
	}
	for _, want := range []string{
		"jsonl:7: warning: this line is torn or damaged, and is skipped with 2 more", "jsonl:6: warning: this line was written by a later",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestAFileThatAnEditorSaved(t *testing.T) {
	want := sum(t, stateWith(t, frozen()), history.Query{})
	windows := bytes.ReplaceAll(frozen(), []byte("\n"), []byte("\r\n\r\n"))
	for name, data := range map[string][]byte{
		"BOM":    append([]byte("\uFEFF"), windows...),
		"UTF-16": surely(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(windows)),
	} {
		if diff := cmp.Diff(want, sum(t, stateWith(t, data), history.Query{})); diff != "" {
			t.Error(name, diff)
		}
	}
}

// The file is nearly full, so it is set aside while they write.
func TestSixteenProcessesMixNoLinesAndKeepTheBound(t *testing.T) {
	const writers = 16
	state := stateWith(t, append(bytes.Repeat([]byte(" "), fullFile-50_000), '\n'))
	older := filepath.Join(state, "history", "attempts.old.jsonl")
	must(os.WriteFile(older, frozen(), 0o600))
	var processes []*exec.Cmd
	var starts []io.Closer
	for i := range writers {
		cmd := exec.CommandContext(t.Context(), surely(os.Executable()), fmt.Sprint("writer-", i))
		cmd.Env = []string{writerVariable + "=" + state, "GORACE=atexit_sleep_ms=0"}
		cmd.Stderr = os.Stderr
		starts = append(starts, surely(cmd.StdinPipe()))
		ready := surely(cmd.StdoutPipe())
		must(cmd.Start())
		surely(ready.Read(make([]byte, 16)))
		processes = append(processes, cmd)
	}
	for _, start := range starts {
		must(start.Close())
	}
	for _, cmd := range processes {
		must(cmd.Wait())
	}
	got := sum(t, state, history.Query{})
	if len(got.Groups) != writers || len(got.Warnings) > 0 {
		t.Errorf("%d groups, and:\n%s", len(got.Groups), got.Warnings.Text())
	}
	for _, g := range got.Groups {
		if g.Runs != perWriter || g.InputTokens != 3*perWriter {
			t.Errorf("%s has %d runs and %d tokens", g.Name, g.Runs, g.InputTokens)
		}
	}
	if size := surely(os.Stat(older)).Size(); size > fullFile || size < fullFile-1000 {
		t.Errorf("the file was set aside at %d bytes", size)
	}
}

func TestWhatCountsAsAnAttempt(t *testing.T) {
	project := dispatchtest.NewProject(t, agentsmode.HostClaude)
	cfg, state := project.Config, project.Config.Location().State
	providers := dispatchtest.New(t, cfg)
	opts := providers.Options()
	expect := func(after string, runs int, failed failures) {
		t.Helper()
		if got := sum(t, state, history.Query{}).Total; got.Runs != runs || !cmp.Equal(got.Failures, failed) {
			t.Errorf("after %s: %d runs, and the failures %v", after, got.Runs, got.Failures)
		}
	}
	work := func(ctx context.Context, reply dispatchtest.Reply) {
		providers.Script(dispatchtest.Match{}, reply)
		req := resolve.Request{Lane: agentsmode.LaneDefaultImplementation, Task: "Work."}
		_, _ = dispatch.Do(ctx, cfg, req, dispatch.Task{}, opts) // a cancel is an error
	}

	work(t.Context(), dispatchtest.Pass())
	expect("a run that did not opt in", 0, failures{})

	opts.Provider.History = history.Append
	providers.Script(dispatchtest.Match{}, dispatchtest.Reply{Outcome: provider.OutcomeTimeout}, dispatchtest.Pass())
	surely(review.Run(t.Context(), cfg, review.Options{Dispatch: opts}))
	expect("a review with a standby", 2, failures{"timeout": 1})
	surely(review.Run(t.Context(), cfg, review.Options{Dispatch: opts}))
	expect("its receipt", 2, failures{"timeout": 1})

	providers.Script(dispatchtest.Match{}, dispatchtest.Pass())
	surely(review.Run(t.Context(), cfg, review.Options{Dispatch: opts, Request: resolve.Request{Opinions: 2}}))
	expect("a second opinion beside one that is reused", 3, failures{"timeout": 1})

	work(t.Context(), dispatchtest.Reply{Answer: "Done.", DeniedWrite: true})
	expect("a writer that could not write", 4, failures{"timeout": 1, "failed": 1})

	ctx, cancel := context.WithCancel(t.Context())
	work(ctx, dispatchtest.Reply{Delay: time.Hour, Do: func(provider.Job) { cancel() }})
	expect("a cancel", 5, failures{"timeout": 1, "failed": 1, "cancelled": 1})

	t.Setenv("AGENTSMODE_NO_HISTORY", "1")
	work(t.Context(), dispatchtest.Pass())
	expect("opting out", 5, failures{"timeout": 1, "failed": 1, "cancelled": 1})
}

func TestAHistoryThatFailsDoesNotFailTheRun(t *testing.T) {
	project := dispatchtest.NewProject(t, agentsmode.HostClaude)
	must(os.MkdirAll(fileIn(project.Config.Location().State), 0o700))
	providers := dispatchtest.New(t, project.Config)
	providers.Always(dispatchtest.Match{}, dispatchtest.Pass())
	opts := providers.Options()
	for want, keep := range map[string]func(context.Context, *agentsmode.Config, provider.Work, provider.Record) error{
		"not a regular file": history.Append,
		"panicked":           func(context.Context, *agentsmode.Config, provider.Work, provider.Record) error { panic("no") },
	} {
		opts.Provider.History = keep
		got := surely(dispatch.Do(t.Context(), project.Config, resolve.Request{Lane: "review.pre-pr", Task: "Look."}, dispatch.Task{}, opts))
		if got.Gate != resolve.VerdictPass || !strings.Contains(fmt.Sprint(got.Runs[0].Deviations), want) {
			t.Errorf("%s, with the deviations %q", got.Gate, got.Runs[0].Deviations)
		}
	}
}

func FuzzSummarize(f *testing.F) {
	f.Add(frozen())
	state := stateWith(f, nil)
	f.Fuzz(func(t *testing.T, data []byte) {
		must(os.WriteFile(fileIn(state), data, 0o600))
		got := sum(t, state, history.Query{By: history.ByDay})
		runs := 0
		for _, g := range got.Groups {
			runs += g.Runs
		}
		if total := got.Total; runs != total.Runs || total.Median < 0 || total.Median > total.Slowest || total.CostUSD < 0 {
			t.Errorf("%d runs in the groups, and the total %+v", runs, total)
		}
	})
}

func BenchmarkSummarize(b *testing.B) {
	const form = `{"version":1,"time":"2026-12-01T09:00:00Z","project":"/src/shop","lane":"review.security","provider":"p%d",` +
		`"model":"m","outcome":"ok","verdict":"PASS","durationNs":%d000000,"tokens":{"input":12000,"output":900,"cached":8000},` +
		`"costUsd":0.1,"digest":"52dcdc269307602f"}` + "\n"
	for _, attempts := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(attempts), func(b *testing.B) {
			var data []byte
			for i := range attempts {
				data = fmt.Appendf(data, form, i%5, 1+i*7919%600_011)
			}
			state := stateWith(b, data)
			b.ReportAllocs()
			for b.Loop() {
				if got := sum(b, state, history.Query{}).Total.Runs; got != attempts {
					b.Fatalf("summed %d", got)
				}
			}
		})
	}
}
