package dispatch_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestEventsComeWhileTheCLIRuns(t *testing.T) {
	t.Parallel()
	bin, cfg, dir := standin.New(t), config(t), t.TempDir()
	heard := filepath.Join(dir, "heard")
	// It goes on only once its first line has reached us.
	bin.Script("codex", standin.Print(`{"type":"item.started","item":{"type":"command_execution","command":"echo sk-made-up"}}`)+
		"while [ ! -e "+standin.Quote(heard)+" ]; do sleep 0.01; done\n"+standin.CodexAnswers("GATE: PASS"))
	var got []string
	var works []provider.Work
	opts := dispatch.Options{WorkItem: dir, Provider: provider.Options{Env: bin.Env("MY_KEY=sk-made-up")}, Events: func(e dispatch.Event) {
		got, works = append(got, fmt.Sprint(e.Type, " ", e.Route.Candidate, " ", e.Activity)), append(works, e.Work)
		if e.Type == dispatch.EventActivity {
			must(t, os.WriteFile(heard, nil, 0o666))
		}
	}}
	_, err := dispatch.Do(t.Context(), cfg, resolve.Request{Role: "security-reviewer"}, ask, opts)
	must(t, err)
	want := []string{
		"started codex <nil>", "activity codex &{shell echo [redacted MY_KEY]}", "activity codex &{ GATE: PASS}", "ended codex <nil>", "gate  <nil>",
	}
	gate := events(t, dir)[2]
	work := []provider.Work{{RunID: gate.RunID, Lane: review, Role: "security-reviewer"}}
	if diff := cmp.Diff(want, got) + cmp.Diff(work, slices.Compact(works)); diff != "" {
		t.Error(diff)
	}
}

func TestAProgramsProviderServesBesideTheCLIs(t *testing.T) {
	t.Parallel()
	bin, dir := standin.New(t), t.TempDir()
	bin.Script("codex", standin.CodexAnswers("GATE: PASS"))
	cfg := config(t, "externalPriorityProfile: mine", "externalPriorityProfiles: {mine: {review.security: [local, codex]}}")
	var jobs []provider.Job
	local := func(_ context.Context, job provider.Job) provider.Record {
		jobs = append(jobs, job)
		return provider.Record{Outcome: provider.OutcomeRateLimited, Detail: "try again in 2 hours"}
	}
	opts := dispatch.Options{WorkItem: dir, Provider: provider.Options{Env: bin.Env(), Funcs: map[agentsmode.Provider]provider.Func{"local": local}}}
	for _, want := range []string{"local:rate-limited codex:ok<local", "codex:ok"} {
		r, err := dispatch.Do(t.Context(), cfg, resolve.Request{Lane: review}, ask, opts)
		if err != nil || outcomes(r) != want || !mayClose(t, dir) || len(r.Decision.Warnings) > 0 {
			t.Errorf("want %s: %v\n%s", want, err, r.Markdown())
		}
	}
	if len(jobs) != 1 || jobs[0].Lane != review || jobs[0].RunID == "" {
		t.Errorf("jobs: %+v", jobs)
	}
}

func TestARefusalIsNoOutage(t *testing.T) {
	cfg := config(t)
	agents := dispatchtest.New(t, cfg)
	agents.Script(claude, pass)
	opts := agents.Options()
	opts.AllowOutage = true
	opts.Admit = func(_ context.Context, job provider.Job) error {
		if job.Route.Candidate == "codex" {
			return errors.New("over budget")
		}
		return nil
	}
	r, err := dispatch.Run(t.Context(), cfg, decide(t, cfg, review, 2), ask, opts)
	if err != nil || outcomes(r) != "claude:ok codex:refused" || r.Outage || r.Reason != dispatch.ReasonRefused {
		t.Errorf("%v\n%s", err, r.Markdown())
	}
}

func TestOnlySilenceEndsAFunction(t *testing.T) {
	cfg := config(t)
	d := decide(t, cfg, review, 2)
	synctest.Test(t, func(t *testing.T) {
		opts := dispatch.Options{Provider: provider.Options{IdleTimeout: time.Minute}}
		opts.Launch = func(ctx context.Context, job provider.Job) provider.Record {
			for range 5 {
				if time.Sleep(50 * time.Second); job.Route.Provider == "claude" {
					job.Notify(provider.Activity{Text: "reading"})
				} else if ctx.Err() != nil {
					return provider.Record{Outcome: provider.OutcomeCancelled}
				}
			}
			return provider.Record{Outcome: provider.OutcomeOK, Answer: pass.Answer}
		}
		r, err := dispatch.Run(t.Context(), cfg, d, ask, opts)
		if err != nil || outcomes(r) != "claude:ok codex:timeout reserve:ok<codex" || !strings.Contains(r.Runs[1].Detail, "silent") {
			t.Errorf("%v\n%s", err, r.Markdown())
		}
	})
}

func TestAPromptAboveALimitIsNotSent(t *testing.T) {
	t.Parallel()
	bin, cfg := standin.New(t), config(t, "externalPriorityProfile: quality-first")
	bin.Script("codex", standin.CodexAnswers("GATE: PASS"))
	bin.Script("claude", standin.ClaudeAnswers("GATE: PASS"))
	long, opts := dispatch.Task{Prompt: strings.Repeat("é", 1<<20)}, dispatch.Options{Provider: provider.Options{Env: bin.Env()}}
	if _, err := dispatch.Run(t.Context(), cfg, decide(t, cfg, review, 3), long, opts); !errors.Is(err, diag.CodeLimit) || len(bin.Calls("claude")) > 0 {
		t.Errorf("with no route to spare: %v", err)
	}
	for _, lane := range []agentsmode.Lane{review, work} {
		r, err := dispatch.Run(t.Context(), cfg, decide(t, cfg, lane, 1), long, opts)
		if err != nil || outcomes(r) != "codex:failed claude:ok<codex" || len(bin.Calls("codex")) > 0 {
			t.Errorf("%s: %v, %s", lane, err, outcomes(r))
		}
	}
}

// holders returns the files below a folder that hold some text.
func holders(dir, text string) (found []string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), text) {
			found = append(found, path)
		}
		return nil
	})
	return found
}

func TestAnAnswerOutlastsAKill(t *testing.T) {
	const finding = "The nonce is reused."
	at := agentsmode.Options{Host: "claude", Project: os.Getenv("VICTIM_PROJECT"), Home: os.Getenv("VICTIM_HOME"), Env: []string{}}
	isVictim := at.Project != ""
	if !isVictim {
		t.Parallel()
		at.Project, at.Home = t.TempDir(), t.TempDir()
	}
	cfg, err := agentsmode.Load(at)
	must(t, err)
	agents := dispatchtest.New(t, cfg)
	opts := recordedIn(filepath.Join(at.Project, "work"), agents)
	if isVictim {
		agents.Script(claude, reply{Delay: time.Minute})
		agents.Script(codex, dispatchtest.Revise(finding))
		opts.Events = func(e dispatch.Event) {
			if self, _ := os.FindProcess(os.Getpid()); e.Type == dispatch.EventEnded {
				_ = self.Kill()
			}
		}
		_, _ = dispatch.Run(t.Context(), cfg, decide(t, cfg, review, 2), ask, opts)
		return
	}

	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestAnAnswerOutlastsAKill$")
	victim.Env = append(os.Environ(), "VICTIM_PROJECT="+at.Project, "VICTIM_HOME="+at.Home)
	if victim.Run() == nil {
		t.Fatal("it was not killed")
	}
	status, err := ledger.Status(opts.WorkItem)
	must(t, err)
	objects := slices.ContainsFunc(status.Open, func(o ledger.Obligation) bool { return o.Gate == ledger.GateRevise })
	if inProject, inState := holders(at.Project, finding), holders(at.Home, finding); !objects || len(inProject) != 0 || len(inState) != 1 {
		t.Fatalf("open: %+v; in the project: %q; in the state folder: %q", status.Open, inProject, inState)
	}
	agents.Script(anyJob, pass, pass)
	r, err := dispatch.Run(t.Context(), cfg, decide(t, cfg, review, 2), ask, opts)
	must(t, err)
	saved, _ := os.ReadFile(filepath.Join(opts.WorkItem, r.Runs[0].Artifact))
	if len(holders(at.Project, finding)) != 1 || len(holders(at.Home, "GATE")) != 0 || string(saved) != pass.Answer+"\n" {
		t.Errorf("the next run did not bring the answers home; its own is %q", saved)
	}
}
