package plan_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/resolve/plan"
)

// TestMain also serves as the process that the tests kill.
func TestMain(m *testing.M) {
	switch os.Getenv("PLAN_TEST_STEP") {
	case "spawn":
		must(must(plan.Open(plan.Options{})).Spawn(context.Background(), "a"))
	case "integrate":
		must(must(plan.Open(plan.Options{})).Integrate(context.Background(), "a", plan.IntegrateOptions{Gate: shell(os.Getenv("PLAN_TEST_GATE"))}))
	case "run":
		env := append(os.Environ(), fmt.Sprint("RUNNER=", os.Getpid()))
		opts := gated(os.Getenv("PLAN_TEST_GATE"))
		if os.Getenv("PLAN_TEST_REVIEW") == "" {
			must(runPlan(context.Background(), os.Getenv("M"), env, os.Getenv("PLAN_TEST_AGENT"), opts))
			return
		}
		result, err := runPlan(context.Background(), os.Getenv("M"), env, os.Getenv("PLAN_TEST_AGENT"), reviewed(os.Getenv("PLAN_TEST_GATE")))
		if err == nil && result.Gate == "PASS" {
			check(os.WriteFile(filepath.Join(os.Getenv("HOME"), "passed"), nil, 0o666))
		}
	default:
		m.Run()
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func read(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func put(t testing.TB, dir, name, text string) {
	t.Helper()
	check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
	check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
}

// snapshot holds every name under dir, and each file's bytes and time.
func snapshot(t testing.TB, dir string) map[string]string {
	all := map[string]string{}
	check(filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if all[path] = ""; err == nil && entry.Type().IsRegular() {
			all[path] = fmt.Sprint(must(entry.Info()).ModTime(), read(t, path))
		}
		return err
	}))
	return all
}

func shell(command string) plan.Gate { return plan.Gate{Argv: []string{"sh", "-c", command}} }

func needShell(t testing.TB) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs a Unix shell")
	}
}

const (
	planA   = ".harness/PLAN-a.md"
	twoOpen = "# Plan: A\n\n- [ ] one\n- [ ] two\n"
	oneDone = "# Plan: A\n\n- [x] one\n- [ ] two\n"
)

// project is a repository with the plan a. Its scripts know the checkouts as $M and $W.
type project struct {
	*plan.Queue
	t                  *testing.T
	root, main, worker string
	env                []string
}

// newProject makes the test parallel. setUp runs before the first commit, and the plan is written after it.
func newProject(t *testing.T, setUp string) *project {
	t.Parallel()
	return newSerialProject(t, setUp)
}

func newSerialProject(t *testing.T, setUp string) *project {
	needShell(t)
	root := must(filepath.EvalSymlinks(t.TempDir()))
	p := &project{t: t, root: root, main: filepath.Join(root, "my repo"), worker: filepath.Join(root, "my repo.worktrees", "a")}
	put(t, root, ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n[maintenance]\nauto = false\n"+
		"[status]\nshowUntrackedFiles = no\n[merge]\nautoStash = true\nff = false\n")
	p.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + root, "GIT_CONFIG_NOSYSTEM=1", "M=" + p.main, "W=" + p.worker, "GORACE=atexit_sleep_ms=0"}
	put(t, p.main, "code", "old\n")
	put(t, p.main, "other", "old\n")
	put(t, p.main, ".gitignore", "*.local\n")
	p.sh("git init -q -b main --template=\nmkdir .harness\n" + setUp + "\ngit add -A; git commit -qm first")
	put(t, p.main, planA, twoOpen)
	p.Queue = must(plan.Open(plan.Options{Dir: p.main, Env: p.env}))
	return p
}

func (p *project) sh(script string) string {
	p.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = p.main, p.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// work spawns the worker, which does the first task and commits what add names.
func (p *project) work(add string) {
	must(p.Spawn(p.t.Context(), "a"))
	must(must(plan.Open(plan.Options{Dir: p.worker, Env: p.env})).Done(p.t.Context(), 1, plan.DoneOptions{}))
	p.sh(`cd "$W"; echo new > code; echo new > added; git add ` + add + `; git commit -qm work`)
}

func (p *project) integrate(gate string) (plan.Integration, error) {
	return p.Integrate(p.t.Context(), "a", plan.IntegrateOptions{Gate: shell(gate)})
}

func (p *project) state() plan.WorktreeState { return must(p.Status(p.t.Context())).Plans[0].Worktree }

// wantMerged checks that all of the worker came back once, and that nothing of it is left.
func (p *project) wantMerged() {
	t := p.t
	t.Helper()
	equal(t, "new\n", read(t, p.main, "code"))
	equal(t, oneDone, read(t, p.main, planA))
	equal(t, 1, strings.Count(read(t, p.main, ".harness/progress.md"), "task 1 done: one"))
	equal(t, "Merge branch 'worker/a'\n* main", p.sh(`git log --merges --format=%s; git branch; git status --porcelain
		for left in "$M.worktrees" .git/worktrees .git/agentsmode-workers; do if test -e "$left"; then echo "$left"; fi; done`))
}
