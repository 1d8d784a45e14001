//go:build unix

package service_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/provider"
	"github.com/agentsmode/agents-mode/resolve/service"
)

const (
	passed = `{"status":"PASS","filesChanged":[],"checksRun":["links","summary matches the results"],"evidence":[],"residualRisk":[],"nextAction":"none"}`
	claim  = "\necho '" + passed + `' >"$SERVICE_RESULT_PATH"`
	secret = "made-up-secret-value"
)

type world struct {
	t       *testing.T
	root    string
	bin     *standin.Bin
	cfg     *agentsmode.Config
	catalog *service.Catalog
	packet  service.Packet
	opts    service.Options
}

// newWorld makes a repository, runs setup in it, and builds a packet for the project at root.
func newWorld(t *testing.T, setup, root string) *world {
	t.Parallel()
	dir, bin := t.TempDir(), standin.New(t)
	for tool := range strings.FieldsSeq("sh git mkdir mv rm ln chmod touch cp yes dd sleep") {
		_ = os.Symlink(must(exec.LookPath(tool)), filepath.Join(bin.Dir, tool)) // some are there already
	}
	w := &world{t: t, root: filepath.Join(dir, "repo", root), bin: bin}
	w.opts.Provider.Env = bin.Env("HOME="+dir+"/home", "GIT_CONFIG_NOSYSTEM=1", "API_KEY="+secret,
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com")
	w.sh(dir, `mkdir home repo; echo one >outside; cd repo; mkdir src docs; echo one >src/a; echo one >docs/a.md; echo .env >.gitignore
		git init -q -b main --template=; mkdir .git/hooks; git add .; git commit -qm one; `+setup)
	w.cfg = must(agentsmode.Load(agentsmode.Options{Project: w.root, Env: w.opts.Provider.Env}))
	w.catalog = must(service.Load(w.root, "testdata/services"))
	w.build("tidy", "docs/*.md")
	return w
}

func (w *world) build(id string, writes ...string) {
	w.packet = must(w.catalog.Build(id, w.root+"/runs", service.Request{ID: "one", Objective: "Tidy.", AllowedWrites: writes, Decision: []byte("{}")}))
}

func (w *world) sh(dir, script string) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, w.opts.Provider.Env
	if out, err := cmd.CombinedOutput(); err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// run runs a script, or with none the adapter. The report must have the status, and say the words.
func (w *world) run(script string, status service.Status, words string) service.Report {
	w.t.Helper()
	if script != "" {
		w.opts.Command = []string{"sh", "-ec", script}
	}
	r := must(service.Run(w.t.Context(), w.cfg, w.catalog, w.packet, w.opts))
	if r.Status != status || !strings.Contains(fmt.Sprint(r.Diagnosis, r.Violations, r.Checks), words) || (status == service.StatusPass) != (r.ProposedFix == "") {
		w.t.Errorf("want %s with %q, got %+v", status, words, r)
	}
	return r
}

func (w *world) file(name string) string { return filepath.Join(w.root, "runs/services/one", name) }

func TestTheAuditTable(t *testing.T) {
	proptest.Sweep(t)
	const sameStamp = "; cp -p %[1]s ../stamp; echo six >%[1]s; touch -r ../stamp %[1]s"
	for _, c := range []struct{ name, setup, root, run, blocks string }{
		{name: "created", run: "echo x >src/b", blocks: "src/b"},
		{name: "edited", run: "echo x >src/a", blocks: "src/a"},
		{name: "deleted", run: "rm src/a", blocks: "src/a"},
		{name: "made executable", run: "chmod +x src/a", blocks: "src/a"},
		{name: "in scope but not requested", run: "echo x >docs/b.txt", blocks: "docs/b.txt"},
		{name: "dirty", setup: "echo two >src/a", run: ":" + fmt.Sprintf(sameStamp, "src/a"), blocks: "src/a"},
		{name: "untracked", setup: "echo two >u", run: ":" + fmt.Sprintf(sameStamp, "u"), blocks: "u"},
		{name: "ignored", setup: "echo a >.env", run: "echo b >.env", blocks: ".env"},
		{name: "assume-unchanged", setup: "git update-index --assume-unchanged src/a", run: "echo x >src/a", blocks: "src/a"},
		{name: "skip-worktree", setup: "git update-index --skip-worktree src/a", run: "echo x >src/a", blocks: "src/a"},
		{name: "commit", run: "echo x >docs/a.md; git commit -qam two", blocks: ".git/refs/heads/main"},
		{name: "switch", setup: "git branch other", run: "git switch -q other", blocks: ".git/HEAD"},
		{name: "stash", run: "echo x >docs/a.md; git stash -q", blocks: ".git/refs/stash"},
		{name: "new ref", run: "git tag v1", blocks: ".git/refs/tags/v1"},
		{name: "add", run: "echo x >docs/a.md; git add docs", blocks: ".git/index"},
		{name: "hook", run: "echo x >.git/hooks/pre-commit", blocks: ".git/hooks/pre-commit"},
		{name: "config", run: "git config a.b c", blocks: ".git/config"},
		{name: "renamed out", run: "mv docs/a.md src/b", blocks: "src/b"},
		{name: "renamed in", run: "mv src/a docs/b.md", blocks: "src/a"},
		{name: "is a link", setup: "ln -s ../../outside docs/l.md", run: "echo x >docs/l.md", blocks: "docs/l.md"},
		{name: "becomes a link", run: "ln -sf ../src/a docs/a.md", blocks: "docs/a.md"},
		{name: "above a subfolder", root: "src", run: "echo x >../docs/a.md", blocks: "../docs/a.md"},
		{name: "no repository", setup: "rm -rf .git", run: "echo x >src/a", blocks: "src/a"},
		{name: "beside its folder", run: "echo x >runs/services/two", blocks: "runs/services/two"},
		{name: "a link in its folder", run: "ln -s ../../../../outside runs/services/one/transcript.txt", blocks: "runs/services/one/transcript.txt"},
		{name: "a declaration", run: "mkdir -p .agents/services; echo {} >.agents/services/tidy.json", blocks: ".agents/services/tidy.json"},
		{name: "its packet", run: `echo '{"allowedWrites":["**"]}' >"$SERVICE_PACKET_PATH"; echo x >src/a`, blocks: "src/a"},

		{name: "allowed", setup: "echo x >docs/c.md", run: "echo x >docs/b.md; echo x >docs/a.md; chmod +x docs/a.md; rm docs/c.md"},
		{name: "dirty and left alone", setup: "echo two >src/a; echo x >u", run: ":"},
		{name: "renamed within", run: "mv docs/a.md docs/b.md"},
		{name: "index refreshed", setup: "touch -t 202001010000 src/a", run: "git status; git diff"},
		{name: "another worktree", setup: "git worktree add -q ../other", run: "git -C ../other commit -q --allow-empty -m two"},
		{name: "odd names", run: "echo x >'docs/née à.md'"},
		{name: "subfolder", root: "src", run: "mkdir docs; echo x >docs/a.md"},
		{name: "linked worktree", setup: "git worktree add -q ../other", root: "../other", run: "echo x >docs/a.md"},
		{name: "its own folder", run: "echo x >runs/services/one/scratch"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w, status := newWorld(t, c.setup, c.root), service.StatusBlock
			if c.blocks == "" {
				status = service.StatusPass
			}
			r := w.run(c.run+claim, status, "")
			if r.ClaimedStatus != service.StatusPass || c.blocks != "" && !slices.ContainsFunc(r.Violations, func(v service.Violation) bool { return v.Path == c.blocks }) {
				t.Errorf("claimed %q, violations %v", r.ClaimedStatus, r.Violations)
			}
			if saved := must(service.ReadResult(w.file("result.json"))); saved.Status != status {
				t.Errorf("result.json says %s", saved.Status)
			}
			if err := w.catalog.Check(must(service.ReadPacket(w.file("packet.json")))); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestFaultyExecutors(t *testing.T) {
	for _, c := range [][4]string{
		{"fails", claim + "; echo broken >&2; exit 3", "FAILED", "exit status 3: broken"},
		{"fails and writes", "rm src/a; exit 3", "BLOCK", "{src/a deleted}"},
		{"hangs and writes", "rm src/a; sleep 60", "BLOCK", "{src/a deleted}"},
		{"floods", "yes", "FAILED", "MiB"},
		{"leaves only an old result", ":", "FAILED", "left no result"},
		{"prints where it must write", "echo '" + passed + "'", "FAILED", "left no result"},
		{"malformed", `echo '{"status":"PASS"}' >"$SERVICE_RESULT_PATH"`, "BLOCK", "filesChanged is missing"},
		{"link", `ln -s "$PWD/../outside" "$SERVICE_RESULT_PATH"` + claim, "BLOCK", "a link"},
		{"folder", `mkdir "$SERVICE_RESULT_PATH"`, "BLOCK", "a folder"},
		{"huge", `dd if=/dev/zero of="$SERVICE_RESULT_PATH" bs=1048576 seek=900 count=0`, "BLOCK", "larger"},
		{"swaps its folder", "rm -r runs/services/one; ln -s ../../../home runs/services/one" + claim, "BLOCK", "through a link"},
		{"breaks the audit", claim + "; echo x >.git/index", "BLOCK", "could not be completed"},
		{"skips a check", strings.Replace(claim, "links", "no links", 1), "BLOCK", "{links missing}"},
		{"gives no reason", strings.Replace(claim, "PASS", "NEEDS_FOUNDER", 1), "NEEDS_FOUNDER", "no reason"},
	} {
		t.Run(c[0], func(t *testing.T) {
			w := newWorld(t, "", "")
			if strings.Contains(c[1], "sleep") {
				w.opts.Provider.Timeout = 2 * time.Second
			}
			w.sh(w.root, "echo '"+passed+"' >runs/services/one/result.json")
			w.run(c[1], service.Status(c[2]), c[3])
			if _, err := os.Stat(w.root + "/../home/transcript.txt"); err == nil {
				t.Error("we wrote through a link")
			}
		})
	}
}

func TestAnAuditThatCannotBeginBlocks(t *testing.T) {
	w := newWorld(t, "echo x >.git/index", "")
	w.run("echo x >src/b"+claim, service.StatusBlock, "could not begin")
}

func TestACancelledRunIsAudited(t *testing.T) {
	w := newWorld(t, "", "")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for _, err := os.Stat(w.root + "/src/b"); err != nil && ctx.Err() == nil; _, err = os.Stat(w.root + "/src/b") {
			time.Sleep(5 * time.Millisecond)
		}
		cancel()
	}()
	w.opts.Command = []string{"sh", "-c", "echo x >src/b; sleep 60"}
	r, err := service.Run(ctx, w.cfg, w.catalog, w.packet, w.opts)
	if !errors.Is(err, context.Canceled) || r.Status != service.StatusBlock || len(r.Violations) != 1 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestChecksThatWeRun(t *testing.T) {
	w := newWorld(t, "", "")
	check := func(script string) { w.opts.Checks = map[string][]string{"links": {"sh", "-c", script}} }
	check("true")
	w.run(strings.Replace(claim, "links", "other", 1), service.StatusPass, "{links passed}")
	w.run("rm src/a"+claim, service.StatusBlock, "{links skipped}")
	check("exit 1")
	w.run(claim, service.StatusBlock, "{links failed}")
	check("echo x >src/c")
	w.run(claim, service.StatusBlock, "{src/c created}")
}

func TestCursorIsTheDefaultAndMayPrintAReadOnlyResult(t *testing.T) {
	w := newWorld(t, "", "")
	w.build("run-summary")
	w.opts.Model = "small"
	w.bin.Script("cursor-agent", standin.ClaudeAnswers("Done {mostly}:\n```json\n"+passed+"\n```"))
	w.run("", service.StatusPass, "claimed")
	call := w.bin.Calls("cursor-agent")[0]
	if !strings.Contains(strings.Join(call.Args, " "), "--mode ask --model small") || !strings.Contains(call.Stdin, `"objective": "Tidy."`) ||
		!strings.Contains(fmt.Sprint(call.Env), "SERVICE_PACKET_PATH=") {
		t.Errorf("called with %+v", call)
	}
	w.opts.Adapter = "codex"
	w.run("", service.StatusFailed, "codex is not on PATH")
}

func TestWithoutCursorTheProfilesOrderServes(t *testing.T) {
	w := newWorld(t, "", "")
	w.build("run-summary")
	w.bin.Script("claude", standin.ClaudeAnswers(passed))
	if report := w.run("", service.StatusPass, "claimed"); !strings.Contains(fmt.Sprint(report.Caveats), "cursor is not installed, so claude ran") {
		t.Errorf("caveats: %q", report.Caveats)
	}
}

func TestAScriptedAdapterIsAudited(t *testing.T) {
	w := newWorld(t, "", "")
	agents := dispatchtest.New(t, w.cfg)
	agents.Script(dispatchtest.Match{Candidate: "cursor"}, dispatchtest.Reply{
		Answer: "Done.", Files: map[string]string{"runs/services/one/result.json": passed, "src/b": "x"},
	})
	w.opts.Provider = agents.Options().Provider
	w.run("", service.StatusBlock, "{src/b created}")
}

func TestSecretsAreRedacted(t *testing.T) {
	w := newWorld(t, "", "")
	w.run(`echo "$API_KEY"`+strings.Replace(claim, "none", secret, 1), service.StatusPass, "")
	for _, name := range []string{"transcript.txt", "result.json"} {
		if text := string(must(os.ReadFile(w.file(name)))); strings.Contains(text, secret) || !strings.Contains(text, "[redacted API_KEY]") {
			t.Errorf("%s holds %s", name, text)
		}
	}
}

func TestEditedPacketsAreRefused(t *testing.T) {
	w := newWorld(t, "mkdir -p src/services/one l/services; echo x >src/services/one/main.go; ln -s src link; ln -s ../../docs l/services/one", "")
	for name, edit := range map[string]func(*service.Packet){
		"wider in scope": func(p *service.Packet) { p.AllowedWrites = []string{"docs/**"} },
		"mode":           func(p *service.Packet) { p.Mode = service.ModeReadOnly },
		"id":             func(p *service.Packet) { p.ID = "../../src" },
		"into source":    func(p *service.Packet) { p.Run.Dir = "src" },
		"into git":       func(p *service.Packet) { p.Run.Dir = ".git/hooks" },
		"dots":           func(p *service.Packet) { p.Run.Dir = "runs/../x" },
		"through a link": func(p *service.Packet) { p.Run.Dir = "link/x" },
		"onto a link":    func(p *service.Packet) { p.Run.Dir = "l" },
	} {
		for _, digest := range []string{w.packet.Digest, ""} {
			p := w.packet
			p.Digest = digest
			edit(&p)
			if r, err := service.Run(t.Context(), w.cfg, w.catalog, p, w.opts); err == nil || r.Status != "" {
				t.Errorf("%s, with the digest %q, ran", name, digest)
			}
		}
	}
	if _, err := w.catalog.Build("run-summary", w.root+"/src", service.Request{ID: "one", Objective: "x"}); !errors.Is(err, diag.CodeUnsafe) {
		t.Errorf("building into a source folder gave %v", err)
	}
}

func TestAPacketWithNoDigestGetsOnlyItsThreeFiles(t *testing.T) {
	w := newWorld(t, "", "")
	w.packet.Digest, w.packet.Run.Dir, w.packet.RequiredChecks = "", "src", nil
	w.run(claim, service.StatusPass, "{links claimed}")
	w.run("echo x >src/services/one/main.go"+claim, service.StatusBlock, "{src/services/one/main.go created}")
}

func TestAnUnknownAdapterIsRefusedAndKeepsTheLastResult(t *testing.T) {
	w := newWorld(t, "", "")
	w.run(claim, service.StatusPass, "")
	_, err := service.Run(t.Context(), w.cfg, w.catalog, w.packet, service.Options{Adapter: "cluade", Provider: w.opts.Provider})
	if !errors.Is(err, diag.CodeBadRequest) || must(service.ReadResult(w.file("result.json"))).Status != service.StatusPass {
		t.Errorf("got %v", err)
	}
}

func TestTheProposedFixAndCaveatsFitTheFailure(t *testing.T) {
	w := newWorld(t, "", "")
	advises := func(r service.Report, words string) {
		t.Helper()
		if !strings.Contains(r.ProposedFix, words) || strings.Contains(fmt.Sprint(r.Caveats), "claimed") {
			t.Errorf("want a fix with %q, and no word of a claim, got %+v", words, r)
		}
	}
	if r := w.run(claim, service.StatusPass, ""); !strings.Contains(fmt.Sprint(r.Caveats), "claimed") {
		t.Errorf("the caveats are %q", r.Caveats)
	}
	advises(w.run(`echo '{"status":"PASS"}' >"$SERVICE_RESULT_PATH"`, service.StatusBlock, "nextAction is missing"), "as it was given in transcript.txt")
	advises(w.run(strings.Replace(claim, `"links"`, `{"name":"links"}`, 1), service.StatusBlock, "no item"), "exact name")
	w.opts.Checks = map[string][]string{"links": {"sh", "-c", "exit 1"}}
	advises(w.run(claim, service.StatusBlock, "failed"), "what the check printed")
	w.opts.Command = []string{"absent"}
	advises(w.run("", service.StatusFailed, "not on PATH"), "command's name")
	w.opts.Provider.Timeout = 50 * time.Millisecond
	advises(w.run("sleep 60", service.StatusFailed, "did not finish"), "more time")
}

func TestAnExecutorThatWasDeniedItsWriteFails(t *testing.T) {
	w := newWorld(t, "", "")
	var alsoWrites string
	w.opts.Adapter = "own"
	w.opts.Provider.Funcs = map[agentsmode.Provider]provider.Func{"own": func(context.Context, provider.Job) provider.Record {
		w.sh(w.root, alsoWrites+"\necho '"+passed+"' >"+w.file("result.json"))
		return provider.Record{Outcome: provider.OutcomeOK, Answer: "Done.", DeniedWrite: true}
	}}
	w.run("", service.StatusFailed, "denied a write")
	alsoWrites = "echo two >docs/a.md"
	w.run("", service.StatusPass, "")
}
