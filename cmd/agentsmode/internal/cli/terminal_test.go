//go:build unix

package cli_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/creack/pty"
)

// onTerminal runs agentsmode on a terminal, types input, and returns all that the terminal showed.
func onTerminal(t *testing.T, project, input string, env []string, args ...string) string {
	t.Helper()
	cmd := exec.Command("agentsmode", args...)
	cmd.Dir, cmd.Env = project, append(env, "HOME="+t.TempDir())
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Skipf("no terminal to be had: %v", err)
	}
	defer terminal.Close()
	if _, err := terminal.WriteString(input); err != nil {
		t.Fatal(err)
	}
	shown, _ := io.ReadAll(terminal) // it ends with an error when the command does
	_ = cmd.Wait()
	return string(shown)
}

func TestInitDialogue(t *testing.T) {
	for name, c := range map[string]struct {
		input       string
		shown, file []string
	}{
		"a preset by number": {input: "5\n\n\n", file: []string{"externalPriorityProfile: quality-first"}},
		"a typo is asked again": {
			input: "max-sped\nmax-speed\nmaybe\ny\nteam\nLocal\n",
			shown: []string{`did you mean "max-speed"`, "answer y or n", "one of the names above"},
			file:  []string{"externalCodexProfile: gpt-5.5-fast"},
		},
		"key by key": {
			input: "\nn\nexternal\nforse\nforce\n" + strings.Repeat("\n", 40),
			shown: []string{"manual | auto | force", `did you mean "force"`},
			file:  []string{"consultantMode: external", "delegationMode: force", "externalCodexProfile: gpt-5.5-xhigh"},
		},
		"end of input writes nothing": {input: "\x04", shown: []string{"nothing was written"}},
	} {
		t.Run(name, func(t *testing.T) {
			project := t.TempDir()
			shown := onTerminal(t, project, c.input, nil, "init", "--force", "--project", project)
			file, err := os.ReadFile(filepath.Join(project, ".claude", ".agents-mode.yaml"))
			if (err == nil) != (c.file != nil) {
				t.Fatalf("reading the file: %v\n%s", err, shown)
			}
			for text, wanted := range map[string][]string{shown: c.shown, string(file): c.file} {
				for _, want := range wanted {
					if !strings.Contains(text, want) {
						t.Errorf("no %q in:\n%s", want, text)
					}
				}
			}
		})
	}
}

func TestABareInitSetsUpTheTeam(t *testing.T) {
	env := []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	for name, c := range map[string]struct {
		input, file string
		hasGuard    bool
	}{
		"the suggestions":             {"\n\n", "externalRequirements:\n  review.pre-pr:\n    paths: [\"**\"]\n", true},
		"some paths, and no guard":    {"auth, billing\nn\n", "paths: [auth, billing]\n", false},
		"a bad pattern is asked anew": {"[a\nnone\ny\n", "# agents-mode: sparse\n", true},
		"end of input writes nothing": {"\n\x04", "", false},
	} {
		t.Run(name, func(t *testing.T) {
			project := t.TempDir()
			git := exec.Command("git", "init", "-q", project)
			git.Env = env
			if err := git.Run(); err != nil {
				t.Fatal(err)
			}
			shown := onTerminal(t, project, c.input, env, "init")
			file, _ := os.ReadFile(filepath.Join(project, ".agents-mode.yaml")) // there may be none
			_, errGuard := os.Stat(filepath.Join(project, ".git", "hooks", "pre-push"))
			if !strings.HasSuffix(string(file), c.file) || c.file == "" && file != nil || (errGuard == nil) != c.hasGuard {
				t.Fatalf("the file is %q, and the guard gives %v:\n%s", file, errGuard, shown)
			}
			if c.hasGuard || file == nil {
				return
			}
			shown = onTerminal(t, project, "y\n", env, "init")
			if !strings.Contains(shown, "is there already") || !strings.Contains(shown, "The push guard is installed") {
				t.Errorf("a teammate sees:\n%s", shown)
			}
		})
	}
}

func TestInitDialogueKeepsToTheTeamsFile(t *testing.T) {
	project := t.TempDir()
	onTerminal(t, project, "correctness-first\n\nproject\n", nil, "init", "--force", "--project", project)
	onTerminal(t, project, "max-speed\nn\n"+strings.Repeat("\n", 40), nil, "init", "--scope", "local", "--project", project)
	shown := onTerminal(t, project, "", nil, "get", "externalOpinionCounts.review.security", "--project", project)
	if strings.TrimSpace(shown) != "2" {
		t.Errorf("got %q", shown)
	}
}

func TestColourOnlyOnATerminalThatWantsIt(t *testing.T) {
	if shown := onTerminal(t, t.TempDir(), "", nil, "get", "nothing"); !strings.Contains(shown, "\x1b[1;31merror") {
		t.Errorf("no colour in %q", shown)
	}
	if shown := onTerminal(t, t.TempDir(), "", []string{"NO_COLOR=1"}, "get", "nothing"); strings.Contains(shown, "\x1b") || !strings.Contains(shown, "error") {
		t.Errorf("under NO_COLOR: %q", shown)
	}
}

func TestEverythingFitsEightyColumns(t *testing.T) {
	t.Parallel()
	project, colour := t.TempDir(), regexp.MustCompile("\x1b\\[[\\d;]*m|\r")
	for command, want := range map[string]string{
		"resolve":                           "\n  review.security\n",
		"resolve review.security --explain": "runs read-only",
		"resolve review.security --unavailable claude-code,codex": "claude is unavailable",
		"resolve revew.x": "remedy:", "show --origin": "externalModelMode", "presets": "max-speed: disabled", "doctor": "not installed",
		"role list": "family: reviewer", "service list": "PURPOSE", "compare preset:default preset:max-speed": "weaker",
		"--help": "Everyday:", "review --help": "--policy-from", "worker run --help": "--no-gate",
	} {
		args := append([]string{"--project", project, "-c", "externalModelMode=pinned-top-pro"}, strings.Fields(command)...)
		shown := colour.ReplaceAllString(onTerminal(t, project, "", nil, args...), "")
		if !strings.Contains(strings.Join(strings.Fields(shown), " ")+shown, want) {
			t.Errorf("%s lacks %q:\n%s", command, want, shown)
		}
		for line := range strings.Lines(shown) {
			if utf8.RuneCountInString(line) > 81 {
				t.Errorf("%s: too long: %s", command, line)
			}
		}
	}
}
