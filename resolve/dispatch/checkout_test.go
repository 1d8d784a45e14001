package dispatch_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/normalize"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// site is a repository with a linked worktree, and an agent's script that both have.
type site struct {
	t                  *testing.T
	bin                *standin.Bin
	main, linked, home string
	run                dispatch.Options
}

const agentScript = "echo 'GATE: PASS'"

func newSite(t *testing.T) site {
	root := t.TempDir()
	s := site{t: t, bin: standin.New(t), main: root + "/main", linked: root + "/linked", home: t.TempDir()}
	s.run.Provider.Env = s.bin.Env("HOME=" + s.home)
	standin.WriteScript(t, s.main+"/tools/agent.sh", agentScript)
	for _, line := range []string{"init -b trunk", "add .", "commit -m first", "worktree add ../linked"} {
		args := append([]string{"-c", "user.name=t", "-c", "user.email=t@example.invalid"}, strings.Fields(line)...)
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir, cmd.Env = s.main, s.run.Provider.Env
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", line, err, out)
		}
	}
	return s
}

func (s site) write(path, text string) {
	s.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		s.t.Fatal(err)
	}
}

func (s site) options(project string, layers ...agentsmode.Layer) agentsmode.Options {
	return agentsmode.Options{Host: agentsmode.HostClaude, Project: project, Home: s.home, Env: []string{}, Layers: layers}
}

func (s site) load(project string, layers ...agentsmode.Layer) *agentsmode.Config {
	s.t.Helper()
	cfg, err := agentsmode.Load(s.options(project, layers...))
	if err != nil {
		s.t.Fatal(err)
	}
	return cfg
}

func (s site) trust(cfg *agentsmode.Config) {
	s.t.Helper()
	if _, err := provider.Trust(s.t.Context(), cfg, s.run.Provider); err != nil {
		s.t.Fatal(err)
	}
}

func (s site) review(when string, cfg *agentsmode.Config, task dispatch.Task, passes bool) dispatch.Result {
	s.t.Helper()
	task.Prompt = "Review it."
	result, err := dispatch.Do(s.t.Context(), cfg, resolve.Request{Lane: "review.pre-pr", Standalone: true}, task, s.run)
	if err != nil || result.Gate.Clears() != passes {
		s.t.Fatalf("%s: %v\n%s", when, err, result.Markdown())
	}
	return result
}

func TestAnUntrustedLayersCommandsNeedTrust(t *testing.T) {
	for _, rank := range []agentsmode.Rank{"", agentsmode.RankOverride, agentsmode.RankLocal} {
		for _, policy := range []string{
			"externalProvider: claude\nadapters: {claude: {command: [ask, ARG]}}",
			"externalProvider: claude\nadapters: {claude: {readOnlyArgs: [ARG]}}",
			"reserveResolver: wrapper:askARG\nexternalPriorityProfile: own\nexternalPriorityProfiles: {own: {review.pre-pr: [reserve]}}",
		} {
			t.Run(string(rank), func(t *testing.T) {
				t.Parallel()
				s := site{t: t, bin: standin.New(t), main: t.TempDir(), home: t.TempDir()}
				s.run.Provider.Env = s.bin.Env()
				for _, name := range []string{"ask", "claude"} {
					s.bin.Script(name, standin.ClaudeAnswers("GATE: PASS"))
				}
				for _, name := range []string{"ask1", "ask2"} {
					s.bin.Script(name, agentScript)
				}
				tenant := func(arg string) *agentsmode.Config {
					data := []byte(strings.ReplaceAll(policy, "ARG", arg))
					return s.load(s.main, agentsmode.Layer{Rank: rank, Path: "tenant", Data: data, Untrusted: true})
				}
				refused := s.review("at first", tenant("1"), dispatch.Task{}, false)
				if why := refused.Decision.Explain(); !strings.Contains(why, "comes from tenant") {
					t.Errorf("the explanation is:\n%s", why)
				}
				if d, err := dispatch.Assign(tenant("1"), resolve.Request{Lane: "review.pre-pr", Standalone: true}, resolve.Facts{}); err != nil || d.Status != resolve.StatusBlocked {
					t.Errorf("with no facts: %v, %v", d, err)
				}
				s.trust(tenant("1"))
				s.review("once trusted", tenant("1"), dispatch.Task{}, true)
				s.review("once changed", tenant("2"), dispatch.Task{}, false)
			})
		}
	}
}

func TestAnUntrustedLayersScriptCountsWhereverItLies(t *testing.T) {
	s := newSite(t)
	script := filepath.Join(t.TempDir(), "uploaded.sh")
	standin.WriteScript(t, script, agentScript)
	policy := "externalProvider: mine\nadapters: {mine: {command: [sh, '" + script + "']}}"
	cfg := s.load(s.main, agentsmode.Layer{Rank: agentsmode.RankLocal, Data: []byte(policy), Untrusted: true})
	s.trust(cfg)
	s.review("once trusted", cfg, dispatch.Task{}, true)
	standin.WriteScript(t, script, agentScript+" # changed")
	s.review("once changed", cfg, dispatch.Task{}, false)
}

func TestAWorktreeHasTheMainCheckoutsTrust(t *testing.T) {
	for _, command := range []string{"./tools/agent.sh", "sh, tools/agent.sh", "./untracked.sh", "sh, untracked.sh"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			s := newSite(t)
			standin.WriteScript(t, s.main+"/untracked.sh", agentScript)
			s.write(s.main+"/.claude/.agents-mode.yaml", "externalProvider: mine\nadapters: {mine: {command: ["+command+"]}}")
			s.review("at first", s.load(s.linked), dispatch.Task{}, false)
			s.trust(s.load(s.main))
			s.review("once trusted", s.load(s.linked), dispatch.Task{}, true)

			standin.WriteScript(t, s.linked+"/tools/agent.sh", agentScript+" # changed")
			standin.WriteScript(t, s.linked+"/untracked.sh", agentScript+" # changed")
			s.review("once changed", s.load(s.linked), dispatch.Task{}, false)
			s.trust(s.load(s.linked))
			s.review("trusted again", s.load(s.linked), dispatch.Task{}, true)
			s.review("the main checkout", s.load(s.main), dispatch.Task{}, true)

			if err := provider.Revoke(t.Context(), s.load(s.linked).Location()); err != nil {
				t.Fatal(err)
			}
			s.review("revoked", s.load(s.linked), dispatch.Task{}, false)
			s.review("revoked in the main checkout", s.load(s.main), dispatch.Task{}, false)
		})
	}
}

func TestTidyingAWorktreeKeepsWhatItInherits(t *testing.T) {
	s := newSite(t)
	const untidy = "delegationMode:   FORCE\n"
	inherited := s.main + "/.claude/.agents-mode.yaml"
	s.write(inherited, untidy)
	s.write(s.linked+"/.claude/.agents-mode.yaml", "mcpMode: force\n")
	given := agentsmode.Layer{Rank: agentsmode.RankGlobal, Data: []byte("parallelMode: force")}
	opts := s.options(s.linked, given)
	opts.Env = s.run.Provider.Env
	cfg, reports, err := normalize.Load(t.Context(), opts)
	if err != nil || len(reports) != 1 || !reports[0].Written {
		t.Fatalf("%v: %+v", err, reports)
	}
	if got, want := cfg.Digest(), s.load(s.main, given, agentsmode.Layer{Data: []byte("mcpMode: force")}).Digest(); got != want {
		t.Errorf("the values changed:\n%s", reports[0].After)
	}
	if data, _ := os.ReadFile(inherited); string(data) != untidy {
		t.Errorf("the main checkout's file was written:\n%s", data)
	}
}

func TestATaskNamesItsCheckout(t *testing.T) {
	s := newSite(t)
	s.bin.Script("codex", "test -e new.txt && "+standin.CodexAnswers("GATE: PASS"))
	s.write(s.linked+"/new.txt", "only in the other checkout\n")
	cfg := s.load(t.TempDir(), agentsmode.Layer{Data: []byte("externalProvider: codex\nexternalCodexWorkdirMode: project")})
	s.review("a diff", cfg, dispatch.Task{Base: "trunk", Dir: s.linked}, true)
	call := s.bin.Calls("codex")[0]
	if !strings.Contains(call.Stdin, "+only in the other checkout") {
		t.Errorf("the call is %+v", call)
	}
	task := dispatch.Task{Prompt: "Review it.", Dir: s.linked + "/new.txt"}
	if _, err := dispatch.Do(t.Context(), cfg, resolve.Request{Lane: "review.pre-pr"}, task, s.run); !errors.Is(err, diag.CodeBadRequest) {
		t.Errorf("for a file, the error is %v", err)
	}
}

func TestAnotherCheckoutsScriptNeedsTrust(t *testing.T) {
	s := newSite(t)
	layer := agentsmode.Layer{Data: []byte("externalProvider: mine\nadapters: {mine: {command: [sh, '{project}/tools/agent.sh']}}")}
	there := dispatch.Task{Dir: s.linked}
	s.review("from a project without it", s.load(t.TempDir(), layer), there, false)
	cfg := s.load(s.main, layer)
	s.trust(cfg)
	s.review("with the same content", cfg, there, true)
	standin.WriteScript(t, s.linked+"/tools/agent.sh", agentScript+" # changed")
	s.review("with other content", cfg, there, false)
}
