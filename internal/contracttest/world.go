// Package contracttest lets tests run the real Codex, Claude Code, OpenCode and
// Copilot CLI, at pinned versions, against loopback mocks of their APIs.
//
// .ci/contract installs the CLIs, names their folders in [Variable], and runs
// this package's tests. Without that variable, [New] skips the test.
package contracttest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Variable lists, as PATH would, the folders in which npm installed the pinned CLIs.
const Variable = "AGENTSMODE_CONTRACT_CLIS"

// Key is the made-up API key that the CLIs are given.
const Key = "made-up-key-for-the-mock-0123456789"

// codexConfig points Codex at the mock, and turns off all else that would use the network.
const codexConfig = `model_provider = "mock"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
plugins = false

# Else all of /tmp, the project too, is writable without being granted.
[sandbox_workspace_write]
exclude_slash_tmp = true

[model_providers.mock]
name = "mock"
base_url = "%s/v1"
env_key = "OPENAI_API_KEY"
wire_api = "responses"
`

// openCodeConfig leaves OpenCode one provider, whose models have the efforts low, medium and high.
// Prices are in dollars for a million tokens.
const openCodeConfig = `{
	"autoupdate": false,
	"enabled_providers": ["mock"],
	"model": "mock/model",
	"provider": {"mock": {
		"npm": "@ai-sdk/openai-compatible",
		"options": {"baseURL": "%s/opencode", "apiKey": "{env:OPENAI_API_KEY}"},
		"models": {
			"model": {"reasoning": true, "cost": {"input": 1, "cache_read": 0.1, "output": 2}},
			"other": {"reasoning": true}
		}
	}}
}`

// World is a project, a home folder and an environment in which the only
// agents are the pinned CLIs, and the only model is the mock.
type World struct {
	*Mock
	// Project is a git repository on the branch main, with one commit.
	Project string
	Home    string
	// Env is the whole environment. Nothing in it is inherited.
	Env []string
}

// New builds a world in which model gives the replies.
func New(t testing.TB, model Model) *World {
	t.Helper()
	clis := os.Getenv(Variable)
	if clis == "" {
		t.Skipf("needs the pinned provider CLIs: run .ci/contract, which installs them and sets %s", Variable)
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	w := &World{Mock: NewMock(t, model), Project: filepath.Join(root, "project"), Home: filepath.Join(root, "home")}
	bin, tmp := filepath.Join(root, "bin"), filepath.Join(root, "tmp")
	must(t, os.Mkdir(bin, 0o700))
	must(t, os.Mkdir(tmp, 0o700))
	for _, name := range []string{"codex", "claude", "opencode", "copilot"} {
		link(t, bin, filepath.Join(installed(t, clis, name), "node_modules", ".bin", name))
	}
	for _, name := range []string{"node", "git", "sh", "bash", "env", "cat"} {
		link(t, bin, name)
	}
	w.Env = []string{
		"PATH=" + bin, "HOME=" + w.Home, "TMPDIR=" + tmp, "SHELL=" + filepath.Join(bin, "bash"),
		"GIT_CONFIG_NOSYSTEM=1",
		"OPENAI_API_KEY=" + Key,
		"ANTHROPIC_API_KEY=" + Key, "ANTHROPIC_BASE_URL=" + w.URL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"OPENCODE_DISABLE_MODELS_FETCH=1",
		"COPILOT_PROVIDER_API_KEY=" + Key, "COPILOT_PROVIDER_BASE_URL=" + w.URL + "/copilot", "COPILOT_MODEL=model",
		"COPILOT_OFFLINE=true", "COPILOT_PKG_CACHE_HOME=" + filepath.Join(installed(t, clis, "copilot"), "unpacked"),
	}
	w.configureOpenCode(t)
	Write(t, filepath.Join(w.Home, ".codex", "config.toml"), fmt.Sprintf(codexConfig, w.URL))
	Write(t, filepath.Join(w.Home, ".gitconfig"), "[user]\nname = test\nemail = test@example.invalid\n")
	must(t, os.Mkdir(w.Project, 0o700))
	w.Git(t, "init", "--initial-branch=main")
	w.Commit(t, "README.md", "A project to work on.\n")
	return w
}

func (w *World) configureOpenCode(t testing.TB) {
	t.Helper()
	dir := filepath.Join(w.Home, ".config", "opencode")
	Write(t, filepath.Join(dir, "config.json"), fmt.Sprintf(openCodeConfig, w.URL))
	// Without these two, it fetches its library for plugins at each start.
	Write(t, filepath.Join(dir, "package-lock.json"), `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`)
	must(t, os.Mkdir(filepath.Join(dir, "node_modules"), 0o700))
}

// installed returns the folder of a list that has a CLI.
func installed(t testing.TB, folders, name string) string {
	t.Helper()
	for _, dir := range filepath.SplitList(folders) {
		if _, err := os.Stat(filepath.Join(dir, "node_modules", ".bin", name)); err == nil {
			return dir
		}
	}
	t.Fatalf("no folder in %s has %s: run .ci/contract", Variable, name)
	return ""
}

// Run runs a program in the project, with the world's environment, and returns
// its standard output and exit code. Its standard error goes to the test's log.
// A bare name is one on the world's PATH.
func (w *World) Run(t testing.TB, program string, args ...string) (stdout string, code int) {
	t.Helper()
	if !filepath.IsAbs(program) {
		program = filepath.Join(filepath.Dir(w.Home), "bin", program)
	}
	var out bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = w.Project, w.Env, &out, t.Output()
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		must(t, err)
	}
	return out.String(), cmd.ProcessState.ExitCode()
}

// Git runs git in the project and returns its trimmed output. A failure fails the test.
func (w *World) Git(t testing.TB, args ...string) string {
	t.Helper()
	out, code := w.Run(t, "git", args...)
	if code != 0 {
		t.Fatalf("git %q exited with %d", args, code)
	}
	return strings.TrimSpace(out)
}

// Commit writes one file of the project, commits it, and returns the commit's hash.
func (w *World) Commit(t testing.TB, name, text string) string {
	t.Helper()
	Write(t, filepath.Join(w.Project, name), text)
	w.Git(t, "add", "--", name)
	w.Git(t, "commit", "-m", "Change "+name)
	return w.Git(t, "rev-parse", "HEAD")
}

// Write creates or replaces a file, and the folders above it.
func Write(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

// link puts a program on the world's PATH.
func link(t testing.TB, bin, program string) {
	t.Helper()
	path, err := exec.LookPath(program)
	must(t, err)
	must(t, os.Symlink(path, filepath.Join(bin, filepath.Base(program))))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
