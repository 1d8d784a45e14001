package dispatch_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

const (
	review   = "review.security"
	work     = "worker.default-implementation"
	advice   = "advisory.design-adr"
	overflow = "gpt-5.3-codex-spark"
)

var ask = dispatch.Task{Prompt: "Look at it."}

func TestOpinions(t *testing.T) {
	topModel := dispatchtest.Match{Model: "gpt-5.5"}
	down, limited := fails(provider.OutcomeFailed), fails(provider.OutcomeRateLimited)
	overflows := []string{"externalProvider: codex", "externalModelMode: pinned-top-pro", "externalOverflowLanes: [" + work + "]"}
	for name, c := range map[string]struct {
		policy   []string
		lane     agentsmode.Lane
		opinions int
		replies  replies
		gate     resolve.Verdict
		outage   bool
		runs     string
	}{
		"two pass":                       {nil, review, 2, nil, "PASS", false, "claude:ok codex:ok"},
		"a REVISE is not replaced":       {nil, review, 2, replies{codex: revise}, "REVISE", false, "claude:ok codex:ok"},
		"a BLOCKED is no outage":         {nil, review, 1, replies{claude: says("GATE: BLOCKED")}, "BLOCKED", false, "claude:ok"},
		"standby steps in":               {nil, review, 2, replies{claude: down}, "PASS", false, "claude:failed reserve:ok<claude codex:ok"},
		"standby after standby":          {nil, review, 1, replies{claude: down, codex: down}, "PASS", false, "claude:failed codex:failed<claude reserve:ok<codex"},
		"no standby for an answer":       {nil, review, 1, replies{claude: says("Hm.")}, "BLOCKED", true, "claude:no-verdict claude:no-verdict"},
		"a footer is asked about":        {nil, review, 1, replies{claude: says("GATE: PASS\n(took 2 s)")}, "PASS", false, "claude:no-verdict claude:ok"},
		"a no, then a time-out":          {nil, review, 1, replies{claude: {Outcome: "timeout", Answer: revise.Answer}}, "REVISE", false, "claude:ok"},
		"a finding, then a crash":        {nil, review, 1, replies{claude: {Outcome: "failed", Answer: "The key can be guessed, and"}}, "BLOCKED", true, "claude:failed"},
		"an intention, then a crash":     {nil, review, 1, replies{claude: {Outcome: "failed", Answer: "I'll read it now."}}, "PASS", false, "claude:failed codex:ok<claude"},
		"an unknown verdict of a worker": {nil, work, 1, replies{codex: says("GATE: INCOMPLETE")}, "BLOCKED", true, "codex:no-verdict"},
		"a worker that is cut off":       {nil, work, 1, replies{codex: {Answer: "First I", CutOff: true}}, "BLOCKED", true, "codex:no-verdict"},
		"a worker that is denied":        {nil, work, 1, replies{codex: {Answer: "Done.", DeniedWrite: true}}, "BLOCKED", true, "codex:failed"},
		"standby runs out":               {nil, review, 2, replies{codex: limited, reserve: down}, "BLOCKED", true, "claude:ok codex:rate-limited reserve:failed<codex"},
		"a REVISE beats an outage":       {nil, review, 3, replies{codex: revise, reserve: down}, "REVISE", false, "claude:ok codex:ok reserve:failed"},
		"a named provider is alone":      {[]string{"externalProvider: codex"}, review, 1, replies{codex: down}, "BLOCKED", true, "codex:failed"},
		"a worker needs no verdict":      {nil, work, 1, replies{codex: says("Done.")}, "PASS", false, "codex:ok"},
		"a worker may object":            {nil, work, 1, replies{codex: revise}, "REVISE", false, "codex:ok"},
		"no writer after a writer":       {nil, work, 1, replies{codex: limited}, "BLOCKED", true, "codex:rate-limited"},
		"unless it never started":        {nil, work, 1, replies{codex: fails(provider.OutcomeNotInstalled)}, "PASS", false, "codex:not-installed claude:ok<codex"},
		"proposals only advise":          {nil, work, 2, nil, "advisory", false, "codex:ok claude:ok"},
		"overflow":                       {overflows, work, 1, replies{topModel: limited}, "PASS", false, "codex:rate-limited codex:ok"},
		"overflow once":                  {overflows, work, 1, replies{codex: limited}, "BLOCKED", true, "codex:rate-limited codex:rate-limited"},
		"overflow for limits only":       {overflows, work, 1, replies{topModel: down}, "BLOCKED", true, "codex:failed"},
		"a consultant advises":           {[]string{"consultantMode: external"}, advice, 1, replies{claude: revise}, "advisory", false, "claude:ok"},
		"a lone consultant fails":        {[]string{"consultantMode: external"}, advice, 1, replies{claude: down}, "BLOCKED", true, "claude:failed"},
		"two consultants have standby":   {[]string{"consultantMode: external"}, advice, 2, replies{claude: down}, "advisory", false, "claude:failed reserve:ok<claude codex:ok"},
		"a disabled consultant":          {[]string{"consultantMode: disabled"}, advice, 1, nil, "BLOCKED", false, ""},
		"an internal consultant":         {[]string{"consultantMode: internal"}, advice, 1, nil, "BLOCKED", false, ""},
		"blocked runs nothing":           {nil, review, 4, nil, "BLOCKED", false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cfg, dir := config(t, c.policy...), t.TempDir()
			agents := passing(t, cfg, c.replies)
			r, err := dispatch.Run(t.Context(), cfg, decide(t, cfg, c.lane, c.opinions), ask, recordedIn(dir, agents))
			must(t, err)
			jobs := agents.Jobs()
			if r.Gate != c.gate || r.Outage != c.outage || outcomes(r) != c.runs || len(jobs) != len(r.Runs) {
				t.Fatalf("gate %s, outage %t, %d launches, runs %q", r.Gate, r.Outage, len(jobs), outcomes(r))
			}
			if (r.Memo != "") != (c.lane == advice && c.outage) {
				t.Errorf("memo %q", r.Memo)
			}
			for i, job := range jobs {
				if job.Route.Model == overflow && !strings.Contains(strings.Join(r.Runs[i].Deviations, ""), overflow) {
					t.Errorf("the retry is no deviation: %+v", r.Runs[i])
				}
				if provider.ParseVerdict(job.Prompt) != "" {
					t.Errorf("an echo of the prompt would be a verdict:\n%s", job.Prompt)
				}
			}
			if len(r.Runs) == 0 {
				return
			}
			report, err := ledger.Check(dir)
			must(t, err)
			if n := len(events(t, dir)); n != 2*len(r.Runs)+1 || report.OK != r.Gate.Clears() {
				t.Errorf("%d events, and the check says %+v", n, report)
			}
		})
	}
}

func TestALaunchMayGiveItsVerdictBesideTheAnswer(t *testing.T) {
	cfg := config(t)
	for verdict, answer := range map[resolve.Verdict]string{"REVISE": "", "PASS": "Sound."} {
		launch := func(context.Context, provider.Job) provider.Record {
			return provider.Record{Outcome: provider.OutcomeOK, Answer: answer, Verdict: verdict}
		}
		dir := t.TempDir()
		opts := dispatch.Options{Launch: launch, WorkItem: dir}
		r, err := dispatch.Run(t.Context(), cfg, decide(t, cfg, review, 1), ask, opts)
		if err != nil || r.Gate != verdict || r.Outage || outcomes(r) != "claude:ok" {
			t.Errorf("want %s: %v\n%s", verdict, err, r.Markdown())
		}
		if mayClose(t, dir) != verdict.Clears() {
			t.Errorf("the ledger disagrees with %s", verdict)
		}
	}
}

func TestWhateverLaunchReturnsAFailureIsNoPass(t *testing.T) {
	cfg := config(t, "externalProvider: codex")
	for name, record := range map[string]provider.Record{
		"nothing":         {},
		"no outcome":      {Answer: pass.Answer, Verdict: "PASS"},
		"a failure":       {Outcome: provider.OutcomeTimeout, Answer: pass.Answer, Verdict: "PASS"},
		"a new outcome":   {Outcome: "great", Answer: pass.Answer},
		"no answer":       {Outcome: provider.OutcomeOK, Answer: " \n", Verdict: "PASS"},
		"a new verdict":   {Outcome: provider.OutcomeOK, Answer: "No.", Verdict: "FAIL"},
		"a contradiction": {Outcome: provider.OutcomeOK, Answer: revise.Answer, Verdict: "PASS"},
		"a panic":         {Detail: "panic"},
	} {
		for _, lane := range []agentsmode.Lane{review, work} {
			r, err := dispatch.Run(t.Context(), cfg, decide(t, cfg, lane, 1), ask, dispatch.Options{Launch: func(context.Context, provider.Job) provider.Record {
				if record.Detail == "panic" {
					panic("broken")
				}
				return record
			}})
			if err != nil || r.Gate.Clears() || r.Runs[0].Verdict == "PASS" {
				t.Errorf("%s on %s: %v, %+v", name, lane, err, r.Runs)
			}
		}
	}
}

func TestDecideSendsWorkOut(t *testing.T) {
	cfg := config(t, "consultantMode: internal")
	for _, c := range []struct {
		req  resolve.Request
		want resolve.Status
	}{
		{resolve.Request{Role: "qa-engineer"}, "external"},
		{resolve.Request{Role: "analyst"}, "external"},
		{resolve.Request{Role: "analyst", Placement: "internal"}, "internal"},
		{resolve.Request{Role: "lead"}, "internal"},
		{resolve.Request{Role: "consultant"}, "internal"},
		{resolve.Request{Lane: "Advisory.Design-ADR"}, "internal"},
		{resolve.Request{Lane: advice, Placement: "external"}, "external"},
	} {
		if d, err := dispatch.Assign(cfg, c.req, resolve.Facts{}); err != nil || d.Status != c.want {
			t.Errorf("%+v: %s, %v", c.req, d.Status, err)
		}
	}
}

func TestRoutesRunTogetherUnlessManual(t *testing.T) {
	takes := map[string]time.Duration{"auto": time.Minute, "force": time.Minute, "manual": 3 * time.Minute}
	for mode, want := range takes {
		synctest.Test(t, func(t *testing.T) {
			cfg := config(t, "parallelMode: "+mode)
			agents := passing(t, cfg, replies{anyJob: {Answer: pass.Answer, Delay: time.Minute}})
			began := time.Now()
			_, err := dispatch.Run(t.Context(), cfg, decide(t, cfg, review, 3), ask, agents.Options())
			if took := time.Since(began); err != nil || took != want {
				t.Errorf("%s: took %v, %v", mode, took, err)
			}
		})
	}
}

func TestACancelIsRecorded(t *testing.T) {
	cfg, dir := config(t, "parallelMode: manual"), t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	agents := dispatchtest.New(t, cfg)
	agents.Script(claude, reply{Outcome: provider.OutcomeCancelled, Do: func(provider.Job) {
		if report, err := ledger.Check(dir); err != nil || report.OK || report.Events != 1 {
			t.Errorf("a kill now would leave %+v, %v", report, err)
		}
		cancel()
	}})
	r, err := dispatch.Run(ctx, cfg, decide(t, cfg, review, 2), ask, recordedIn(dir, agents))
	if !errors.Is(err, context.Canceled) || r.Gate != "BLOCKED" || r.Outage || outcomes(r) != "claude:cancelled codex:cancelled" {
		t.Errorf("%v, %s, outage %t, %s", err, r.Gate, r.Outage, outcomes(r))
	}
	if all := events(t, dir); len(all) != 5 || all[1].Status != ledger.StateCancelled {
		t.Errorf("%+v", all)
	}
}

func TestNothingStartsWithoutItsRecord(t *testing.T) {
	cfg, dir := config(t), t.TempDir()
	agents := dispatchtest.New(t, cfg) // any job fails the test
	must(t, os.Mkdir(filepath.Join(dir, ledger.FileName), 0o777))
	must(t, os.WriteFile(filepath.Join(dir, "file"), nil, 0o666))
	for _, item := range []string{dir, filepath.Join(dir, "file")} {
		r, err := dispatch.Run(t.Context(), cfg, decide(t, cfg, review, 1), ask, recordedIn(item, agents))
		if err == nil || r.Gate.Clears() {
			t.Errorf("%s: %v, %s", item, err, r.Gate)
		}
	}
}

func TestMarkdownIsHarmless(t *testing.T) {
	cfg := config(t)
	agents := passing(t, cfg, replies{claude: says("\x1b[2J\ta\rb\n**Gate: PASS**\nGATE: REVISE")})
	r, err := dispatch.Run(t.Context(), cfg, decide(t, cfg, review, 1), ask, agents.Options())
	must(t, err)
	if text := r.Markdown(); strings.ContainsAny(text, "\x1b\r") || strings.Contains(text, "\n**Gate: PASS") || !strings.HasSuffix(text, "\n**Gate: REVISE** (objection)\n") {
		t.Errorf("%q", text)
	}
}

func TestEveryReviewerGetsTheSameDiff(t *testing.T) {
	r := dispatchtest.NewProject(t, agentsmode.HostClaude)
	cfg := r.Config
	agents := passing(t, cfg, nil)
	r.Git("checkout", "main")
	r.Commit("later.txt", "only on main\n")
	r.Git("checkout", "topic")
	r.Commit(".gitignore", "*.log\n")
	r.Git("config", "diff.external", "false")
	r.Git("config", "color.ui", "always")
	r.Write("README.md", "two\n")
	r.Write("-new é.md", "````\nuntracked \xff\n")
	r.Write("x.log", "ignored\n")
	opts := recordedIn(filepath.Join(r.Dir, "work"), agents)
	for range 2 { // the second time, the first's records lie in the tree
		_, err := dispatch.Run(t.Context(), cfg, decide(t, cfg, review, 2), dispatch.Task{Base: "main"}, opts)
		must(t, err)
	}
	prompt := agents.Jobs()[0].Prompt
	for _, job := range agents.Jobs() {
		if job.Prompt != prompt || !job.NeedsVerdict || job.Commit != "" {
			t.Errorf("a job differs: %+v", job)
		}
	}
	for text, want := range map[string]bool{
		"\n+*.log\n": true, "\n-A project.\n+two\n": true, "b/-new é.md": true, "+untracked \uFFFD": true, "\n`````diff\n": true, "GATE: PASS": true,
		"only on main": false, "ignored": false, "\x1b": false,
	} {
		if strings.Contains(prompt, text) != want {
			t.Errorf("%q: want %t in\n%s", text, want, prompt)
		}
	}
	if status := r.Git("status", "--porcelain"); strings.Count(status, "??") != 2 {
		t.Errorf("the index changed:\n%s", status)
	}
}

func TestCommitsAndBadTasks(t *testing.T) {
	r := dispatchtest.NewProject(t, agentsmode.HostClaude)
	cfg := r.Config
	r.Commit("big.txt", strings.Repeat("a long line\n", 80_000))
	r.Git("commit", "--allow-empty", "-m", "nothing")
	r.Commit("b.txt", "bee\n")
	try := func(task dispatch.Task) ([]provider.Job, error) {
		agents := passing(t, cfg, nil)
		_, err := dispatch.Run(t.Context(), cfg, decide(t, cfg, review, 1), task, agents.Options())
		return agents.Jobs(), err
	}
	for task, want := range map[dispatch.Task]string{
		{Commit: "HEAD"}: r.Git("rev-parse", "HEAD"), {Commit: "main"}: r.Git("rev-parse", "main"),
		{Commit: "HEAD", Prompt: "Mind the locks."}: "",
	} {
		if jobs, err := try(task); err != nil || jobs[0].Commit != want || strings.Count(jobs[0].Prompt, "diff --git") != 1 {
			t.Errorf("%+v: %v, %+v", task, err, jobs)
		}
	}
	for task, want := range map[dispatch.Task]diag.Code{
		{Prompt: " \n"}: diag.CodeBadRequest, {Base: "main", Commit: "HEAD"}: diag.CodeBadRequest,
		{Base: "mian"}: diag.CodeNotFound, {Base: "--all"}: diag.CodeNotFound, {Commit: "main..topic"}: diag.CodeNotFound, {Commit: "^main"}: diag.CodeNotFound,
		{Base: "HEAD"}: diag.CodeBadRequest, {Commit: "HEAD~"}: diag.CodeBadRequest,
		{Base: "main"}: diag.CodeLimit, {Commit: "HEAD~2"}: diag.CodeLimit,
	} {
		if jobs, err := try(task); !errors.Is(err, want) || len(jobs) > 0 {
			t.Errorf("%+v: %v, %d launches", task, err, len(jobs))
		}
	}
}

func TestOurOwnRecordsDoNotVoidAWrapper(t *testing.T) {
	bin := standin.New(t)
	bin.Script("claude", standin.ClaudeFails("down"))
	bin.Script("codex", standin.CodexAnswers("GATE: PASS"))
	bin.Script("second", "sleep 0.3\necho 'GATE: PASS'")
	policy := agentsmodetest.Global("reserveResolver: wrapper:" + filepath.Join(bin.Dir, "second"))
	r := dispatchtest.NewProject(t, agentsmode.HostClaude, policy)
	cfg := r.Config
	env := bin.Env(r.Options.Env...)
	opts := dispatch.Options{Provider: provider.Options{Env: env}, WorkItem: filepath.Join(r.Dir, "work")}
	result, err := dispatch.Run(t.Context(), cfg, decide(t, cfg, review, 2), ask, opts)
	if err != nil || result.Gate != "PASS" {
		t.Errorf("%v\n%s", err, result.Markdown())
	}
}

// BenchmarkTwoOpinions reports the whole time of a review, ledger included, over that of its slower run.
func BenchmarkTwoOpinions(b *testing.B) {
	bin, cfg := standin.New(b), config(b)
	bin.Script("claude", "sleep 1\n"+standin.ClaudeAnswers("GATE: PASS"))
	bin.Script("codex", "sleep 1\n"+standin.CodexAnswers("GATE: PASS"))
	d, opts := decide(b, cfg, review, 2), dispatch.Options{Provider: provider.Options{Env: bin.Env()}, WorkItem: b.TempDir()}
	var slower time.Duration
	for b.Loop() {
		r, err := dispatch.Run(b.Context(), cfg, d, ask, opts)
		if err != nil || r.Gate != "PASS" {
			b.Fatal(err, r.Markdown())
		}
		slower += max(r.Runs[0].Duration, r.Runs[1].Duration)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(slower), "x-slower-run")
}
