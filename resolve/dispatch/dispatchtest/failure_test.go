package dispatchtest_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// recorder keeps the kit's complaints, in place of failing the test.
type recorder struct {
	testing.TB
	said     []string
	cleanups []func()
}

func (r *recorder) Cleanup(f func()) { r.cleanups = append(r.cleanups, f) }

func (r *recorder) Errorf(format string, args ...any) {
	r.said = append(r.said, "error: "+fmt.Sprintf(format, args...))
}

func (r *recorder) Fatalf(format string, args ...any) {
	r.said = append(r.said, "fatal: "+fmt.Sprintf(format, args...))
	runtime.Goexit()
}

// record runs a test to its end, cleanups included.
func record(t *testing.T, test func(testing.TB)) *recorder {
	r := &recorder{TB: t}
	var running sync.WaitGroup
	running.Go(func() { test(r) })
	running.Wait()
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
	return r
}

func (r *recorder) wantOnly(t *testing.T, want string) {
	t.Helper()
	if len(r.said) != 1 || !strings.Contains(r.said[0], want) {
		t.Errorf("want one complaint with %q, got %q", want, r.said)
	}
}

func TestAMistakeInAScriptFailsTheTest(t *testing.T) {
	t.Parallel()
	pass := dispatchtest.Pass()
	writes := func(name string) []reply { return []reply{{Answer: "Done.", Files: map[string]string{name: ""}}} }
	const refused = "codex:refused BLOCKED"
	for _, c := range []struct {
		req         resolve.Request
		replies     []reply
		story, want string
	}{
		{review, nil, refused, `error: dispatchtest: no reply is scripted for Match{Candidate: "codex", `},
		{review, []reply{{Answer: "Hm."}}, "codex:no-verdict " + refused, `Lane: "review.security"}; add one`},
		{review, []reply{pass, pass, pass}, "codex:ok PASS", `the last 2 of the replies for Match{Candidate: "codex"}`},
		{review, []reply{{Do: func(provider.Job) { panic("broken") }}}, refused, "its Do panicked: broken"},
		{review, writes("a.txt"), refused, "the route is read-only"},
		{work, writes("../a.txt"), refused, `"../a.txt" is not in the project`},
	} {
		record(t, func(tb testing.TB) {
			cfg := config(tb)
			agents := dispatchtest.New(tb, cfg)
			agents.Script(codex, c.replies...)
			result := do(tb, cfg, c.req, agents.Options())
			equal(t, c.want, c.story, story(result))
		}).wantOnly(t, c.want)
	}
}

func TestFilesNeedAProject(t *testing.T) {
	t.Parallel()
	record(t, func(tb testing.TB) {
		cfg := agentsmodetest.Config(tb, agentsmode.HostClaude)
		agents := dispatchtest.New(tb, cfg)
		agents.Script(anyJob, reply{Files: map[string]string{"a.txt": ""}})
		job := provider.Job{Route: resolve.Route{Provider: "codex"}}
		provider.Run(tb.Context(), cfg, job, agents.Options().Provider)
	}).wantOnly(t, "the config has no project")
}

func TestEachUnscriptedCallIsReportedUntilTheTestEnds(t *testing.T) {
	t.Parallel()
	cfg := config(t)
	three := resolve.Request{Lane: "review.security", Task: "Look.", Opinions: 3, Standalone: true}
	var agents *dispatchtest.Providers
	r := record(t, func(tb testing.TB) {
		agents = dispatchtest.New(tb, cfg)
		equal(t, "an outage", false, do(tb, cfg, three, agents.Options()).Outage)
	})
	equal(t, "complaints", 3, len(r.said))
	// A real test would panic at a complaint now.
	equal(t, "a late call", "codex:refused BLOCKED", story(do(t, cfg, review, agents.Options())))
	equal(t, "complaints after the end", 3, len(r.said))
}

func TestAMistakeInAProjectFailsTheTest(t *testing.T) {
	t.Parallel()
	for want, mistake := range map[string]func(*dispatchtest.Project){
		"fatal: dispatchtest: Git needs a command": func(p *dispatchtest.Project) { p.Git() },
		"git switch failed":                        func(p *dispatchtest.Project) { p.Git("switch", "mian") },
		"is not in the project":                    func(p *dispatchtest.Project) { p.Write("../a.txt", "") },
	} {
		record(t, func(tb testing.TB) { mistake(dispatchtest.NewProject(tb, agentsmode.HostClaude)) }).wantOnly(t, want)
	}
	record(t, func(tb testing.TB) {
		dispatchtest.NewProject(tb, agentsmode.HostClaude, agentsmodetest.Local("mcpMode: forse"))
	}).wantOnly(t, "forse")
}
