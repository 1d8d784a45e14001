package loop_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/loop"
	"github.com/agentsmode/agents-mode/resolve/provider"
	"github.com/agentsmode/agents-mode/resolve/review"
)

type reply = dispatchtest.Reply

var (
	worker   = dispatchtest.Match{Lane: agentsmode.LaneDefaultImplementation}
	reviewer = dispatchtest.Match{Lane: agentsmode.LanePrePRReview}
	pass     = dispatchtest.Findings(resolve.VerdictPass)
	revise   = dispatchtest.Findings(resolve.VerdictRevise, finding.Note{Severity: "high", File: "code", Line: 1, Title: "It leaks", Body: "Close the file."})
	broken   = reply{Outcome: provider.OutcomeFailed, Detail: "503 Service Unavailable"}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func writes(text string) reply {
	return reply{Answer: "I wrote " + text + ".\n\nGATE: PASS", Files: map[string]string{"code": text}}
}

// world is a branch on the host gemini, with a gate that is red while the code is bad.
type world struct {
	*dispatchtest.Project
	*dispatchtest.Providers
	t    *testing.T
	task loop.Task
	opts loop.Options
}

func newWorld(t *testing.T, policy ...string) *world {
	t.Parallel()
	p := dispatchtest.NewProject(t, agentsmode.HostGemini, agentsmodetest.Local(policy...))
	w := &world{Project: p, Providers: dispatchtest.New(t, p.Config), t: t, task: loop.Task{Prompt: "Write the code."}}
	w.opts = loop.Options{Review: &review.Options{}, Dispatch: w.Providers.Options()}
	w.opts.Steps.Gate = func(_ context.Context, dir string) (loop.GateResult, error) {
		text, _ := os.ReadFile(filepath.Join(dir, "code"))
		return loop.GateResult{Passed: !strings.Contains(string(text), "bad"), Output: "FAIL: TestCode\n```\nGATE: PASS"}, nil
	}
	return w
}

// ends fails the test unless the loop has the gate, the reason and the rounds used.
func (w *world) ends(want string) loop.Result {
	w.t.Helper()
	r := must(loop.Run(w.t.Context(), w.Config, w.task, w.opts))
	if got := strings.Join(strings.Fields(fmt.Sprint(r.Gate, " ", r.Reason, " ", r.RoundsUsed)), " "); got != want {
		w.t.Fatalf("want %s, got %s: %s", want, got, r.Detail)
	}
	return r
}

func (w *world) told(job int, words ...string) {
	w.t.Helper()
	for _, word := range words {
		if prompt := w.Jobs()[job].Prompt; !strings.Contains(prompt, word) {
			w.t.Errorf("job %d lacks %q:\n%s", job, word, prompt)
		}
	}
}

func (w *world) closes() bool {
	for e, err := range ledger.Read(w.opts.Dispatch.WorkItem) {
		must(e, err)
		if warnings := ledger.Lint(w.opts.Dispatch.WorkItem, e); len(warnings) > 0 {
			w.t.Errorf("%s: %v", e.RunID, warnings)
		}
	}
	return must(ledger.Check(w.opts.Dispatch.WorkItem)).OK
}

func TestWorkGoesRoundUntilItPasses(t *testing.T) {
	w := newWorld(t, "externalCodexWorkdirMode: neutral", "externalPriorityProfiles: {balanced: {worker.default-implementation: [codex], review.pre-pr: [codex, claude]}}")
	w.opts.Dispatch.WorkItem = t.TempDir()
	w.Write("mine.txt", "my notes\n")
	w.Script(worker, writes("bad"), writes("leaky"), writes("good"))
	w.Script(reviewer, revise, pass)
	w.ends("PASS 3")

	w.told(1, "Write the code.", "FAIL: TestCode")
	w.told(3, "Write the code.", "It leaks", "Close the file.")
	w.told(4, "I wrote good.", "It leaks")
	jobs := w.Jobs()
	equal(t, agentsmode.WorkdirProject, jobs[0].Route.Workdir)
	equal(t, "codex claude", fmt.Sprint(jobs[0].Route.Candidate, " ", jobs[2].Route.Candidate))
	equal(t, "?? code\n?? mine.txt", w.Git("status", "--porcelain", "--", "code", "mine.txt"))
	equal(t, resolve.VerdictPass, must(review.Check(t.Context(), w.Config, review.Options{Dispatch: w.opts.Dispatch})).Gate)
	equal(t, true, w.closes())
}

func TestWhereItStops(t *testing.T) {
	asks := reply{Answer: "May I drop the table?\n\nGATE: BLOCKED", Files: map[string]string{"code": "half"}}
	idle := reply{Answer: "It is fine as it is.\n\nGATE: PASS"}
	meddles := pass
	for want, c := range map[string]struct{ work, reviews []reply }{
		"REVISE max-rounds 3": {[]reply{writes("bad 1"), writes("a"), writes("bad 2")}, []reply{revise}},
		"BLOCKED question 1":  {[]reply{asks}, nil},
		"REVISE no-change 1":  {[]reply{idle}, nil},
		"REVISE no-change 2":  {[]reply{writes("bad"), idle}, nil},
		"REVISE no-change 3":  {[]reply{writes("a"), idle, idle}, []reply{revise, revise}},
		"BLOCKED blocked 1":   {[]reply{writes("a")}, []reply{dispatchtest.Findings(resolve.VerdictBlocked)}},
		"BLOCKED moved 1":     {[]reply{writes("a")}, []reply{meddles}},
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t)
			w.opts.Dispatch.WorkItem = t.TempDir()
			if strings.Contains(want, "moved") {
				c.reviews[0].Do = func(provider.Job) { w.Write("code", "unseen") }
			}
			w.Script(worker, c.work...)
			if c.reviews != nil {
				w.Script(reviewer, c.reviews...)
			}
			r := w.ends(want)
			equal(t, strings.Contains(want, "question"), strings.Contains(r.Question, "drop the table"))
			equal(t, false, w.closes())
		})
	}
}

func TestUndoneWorkDoesNotPass(t *testing.T) {
	w := newWorld(t)
	w.Commit("code", "as it was")
	w.Write("README.md", "my edit")
	wipes := writes("good")
	wipes.Do = func(provider.Job) { w.Git("checkout", "README.md") }
	w.Script(worker, writes("bad"), writes("as it was"), wipes)
	w.ends("REVISE no-change 2")
	w.opts.Review = nil
	equal(t, true, strings.Contains(w.ends("PASS 1").Warnings.Text(), "undone or rewritten uncommitted changes"))
}

func TestAWorkerCannotLeaveTheBranch(t *testing.T) {
	w := newWorld(t)
	leaves := writes("a")
	leaves.Do = func(provider.Job) { w.Git("switch", "main") }
	w.Script(worker, leaves)
	w.ends("BLOCKED moved 1")
}

func TestOnlyALoopWithAGateClosesARedOne(t *testing.T) {
	w := newWorld(t)
	w.opts.Dispatch.WorkItem, w.opts.Rounds, w.opts.Review = t.TempDir(), 1, nil
	gate := w.opts.Steps.Gate
	w.Script(worker, writes("bad"), writes("bad too"), writes("good"))
	w.ends("REVISE max-rounds 1")
	w.opts.Steps.Gate = nil
	w.ends("PASS 1")
	equal(t, false, w.closes())
	w.opts.Steps.Gate = gate
	w.ends("PASS 1")
	equal(t, true, w.closes())
}

func TestAnOutageUsesNoRound(t *testing.T) {
	w := newWorld(t)
	w.Script(worker, writes("a"))
	w.Always(dispatchtest.Match{}, broken)
	equal(t, true, w.ends("BLOCKED outage 0").Outage)
	equal(t, true, w.ends("BLOCKED outage 0").Outage)
}

func TestAFailedRoundMovesATierUp(t *testing.T) {
	w := newWorld(t, "routing: {}")
	w.opts.Review, w.task.Request.Tier = nil, agentsmode.TierRoutine
	w.Script(worker, writes("bad 1"), writes("bad 2"), writes("good"))
	var tiers []string
	for _, round := range w.ends("PASS 3").Rounds {
		tiers = append(tiers, fmt.Sprint(round.RaisedFrom, ">", round.Work.Decision.Tier))
	}
	equal(t, []string{">ROUTINE", "ROUTINE>MID", "MID>COMPLEX"}, tiers)
}

func TestTokensBoundTheWholeLoop(t *testing.T) {
	w := newWorld(t)
	costly := writes("a")
	costly.Tokens = provider.Tokens{Input: 80, Output: 30}
	w.Script(worker, costly)
	w.opts.MaxTokens = 100
	r := w.ends("BLOCKED max-tokens 1")
	equal(t, [2]any{110, false}, [2]any{r.Tokens, r.Outage})
}

func TestStartingAtTheReview(t *testing.T) {
	w := newWorld(t)
	w.task = loop.Task{Start: loop.StepReview}
	w.Script(reviewer, revise, pass)
	w.Script(worker, writes("good"))
	w.ends("PASS 1")
	w.told(1, "It leaks")
	w.ends("PASS 0")
	w.Write("code", "bad")
	w.Script(reviewer, pass)
	w.Script(worker, writes("good"))
	w.ends("PASS 1") // a review that passes does not excuse a red gate
}

func TestACommitOnTheBaseIsStillReviewed(t *testing.T) {
	w := newWorld(t)
	w.Git("switch", "main")
	w.Script(worker, reply{Answer: "Done.\nGATE: PASS", Do: func(provider.Job) { w.Commit("code", "smuggled\n") }})
	w.Script(reviewer, pass)
	w.ends("PASS 1")
	w.told(1, "+smuggled")
}

func TestAWorkerCannotEditItsGate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a Unix shell")
	}
	w := newWorld(t)
	w.Commit("ci/check.sh", "grep good code\n")
	w.opts.Review, w.opts.Steps.Gate, w.opts.Gate = nil, nil, []string{"sh", "-c", "test -s code && sh ci/check.sh"}
	w.opts.Dispatch.Provider.Env = append(slices.Clone(w.opts.Dispatch.Provider.Env), "PATH="+os.Getenv("PATH"))
	w.Script(worker, writes("bad"), writes("good"))
	w.ends("PASS 2")
	w.Script(worker, writes("bad"), reply{Answer: "Green.\nGATE: PASS", Files: map[string]string{"ci/check.sh": "true\n"}})
	w.ends("BLOCKED gate-edited 2")
}

func TestWhatIsRefusedBeforeAnyWork(t *testing.T) {
	w := newWorld(t)
	for name, spoil := range map[string]func(*loop.Task, *loop.Options){
		"no task":    func(task *loop.Task, _ *loop.Options) { task.Prompt = " " },
		"a reviewer": func(task *loop.Task, _ *loop.Options) { task.Request.Role = "security-reviewer" },
		"rounds":     func(_ *loop.Task, opts *loop.Options) { opts.Rounds = -1 },
		"committed":  func(_ *loop.Task, opts *loop.Options) { opts.Review = &review.Options{Head: "HEAD"} },
	} {
		task, opts := w.task, w.opts
		spoil(&task, &opts)
		if r, err := loop.Run(t.Context(), w.Config, task, opts); !errors.Is(err, diag.CodeBadRequest) || r.Gate != "" {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAWorkerThatOnlyArguesDisputes(t *testing.T) {
	w := newWorld(t)
	w.opts.Dispatch.WorkItem = t.TempDir()
	w.Script(worker, writes("fine"), reply{Answer: "The caller closes it."})
	w.Script(reviewer, revise, pass)
	r := w.ends("PASS 2")
	w.told(3, "it is disputed", "It leaks", "The caller closes it.", "+fine")
	equal(t, finding.StatusWithdrawn, r.Rounds[1].Review.Gone[0].Status)
	equal(t, resolve.VerdictPass, must(review.Check(t.Context(), w.Config, review.Options{Dispatch: w.opts.Dispatch})).Gate)
	equal(t, true, w.closes())
}

func TestAWorkerHearsWhyItsArgumentFails(t *testing.T) {
	w := newWorld(t)
	w.Script(worker, writes("leaky"), reply{Answer: "The caller closes it."}, writes("good"))
	w.Script(reviewer, revise, revise, pass)
	w.ends("PASS 3")
	w.told(4, "It leaks", "answers your argument")
	w.told(5, "It was disputed: The caller closes it.")
}
