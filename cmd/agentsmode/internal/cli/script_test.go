package cli_test

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/agentsmode/agents-mode/cmd/agentsmode/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"agentsmode": func() { os.Exit(cli.Main()) }})
}

// TestScripts runs each file of testdata/script in $WORK/project, with $WORK/home as the home folder.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Setup:               setUp,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "json": jsonField},
	})
}

func setUp(env *testscript.Env) error {
	home, tools := filepath.Join(env.WorkDir, "home"), filepath.Join(env.WorkDir, "bin")
	env.Cd = filepath.Join(env.WorkDir, "project")
	for _, dir := range []string{home, tools, env.Cd} {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
	}
	// The machine's own PATH may hold real agent CLIs, so only these come through.
	for _, name := range []string{"agentsmode", "git", "sh", "cat", "sleep"} {
		if path, err := exec.LookPath(name); err == nil {
			if err := os.Symlink(path, filepath.Join(tools, filepath.Base(path))); err != nil {
				return err
			}
		}
	}
	env.Setenv("PATH", tools)
	env.Setenv("HOME", home)
	env.Setenv("USERPROFILE", home)
	env.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	return os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"), 0o666)
}

// exits runs "exits CODE ARGS...": agentsmode must end with that code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if exit := new(exec.ExitError); errors.As(ts.Exec("agentsmode", args[1:]...), &exit) {
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// jsonField runs "json PATH VALUE": the field of the last output, at a path such
// as routes/0/model, must be VALUE, written as compact JSON or as a bare string.
func jsonField(ts *testscript.TestScript, negated bool, args []string) {
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &value))
	for name := range strings.SplitSeq(args[0], "/") {
		switch v := value.(type) {
		case map[string]any:
			value = v[name]
		case []any:
			if name == "len" {
				value = len(v)
			} else if i, err := strconv.Atoi(name); err == nil && i < len(v) {
				value = v[i]
			} else {
				value = nil
			}
		default:
			value = nil
		}
	}
	got, isString := value.(string)
	if !isString {
		text, err := json.Marshal(value)
		ts.Check(err)
		got = string(text)
	}
	if (got == args[1]) == negated {
		ts.Fatalf("%s is %s", args[0], got)
	}
}
