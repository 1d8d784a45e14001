package gate

import (
	"context"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/proc"
)

// cmdBuiltIns are all that cmd.exe has. It cannot be asked.
var cmdBuiltIns = strings.Fields("assoc break call cd chdir cls color copy date del dir echo endlocal erase exit for ftype goto if md " +
	"mkdir mklink move path pause popd prompt pushd rd rem ren rename rmdir set setlocal shift start time title type ver verify vol")

// Check returns an error for a command that can never pass, since its shell or its first program is missing.
func Check(ctx context.Context, argv []string, tree git.Repo) error {
	argv = withShell(runtime.GOOS, argv, tree.Environ())
	missing := func(name, remedy string) error {
		return diag.Errorf(diag.CodeNotFound, "cannot run the check command: %s", proc.NotFound(name)).At(tree.Dir, 0).WithRemedy(remedy)
	}
	if !mayRun(argv[0], tree) {
		return missing(argv[0], "install it, or give --gate another command")
	}
	first := firstProgram(Script(argv))
	shell := strings.TrimSuffix(strings.ToLower(filepath.Base(argv[0])), ".exe")
	switch {
	case first == "" || mayRun(first, tree):
		return nil
	case shell == "cmd" && slices.Contains(cmdBuiltIns, strings.ToLower(strings.Trim(first, "@."))):
		return nil
	case shell != "cmd" && !strings.HasSuffix(shell, "sh"):
		return nil
	case shell != "cmd":
		known, err := Run(ctx, []string{argv[0], "-c", `command -v "$0"`, first}, 0, tree)
		if err != nil || known.Passed {
			return err
		}
	}
	return missing(first, "correct the first word of the check command")
}

// mayRun takes any path in the project, since the task may be to make it.
func mayRun(name string, tree git.Repo) bool {
	_, isFound := proc.LookPath(name, tree.Dir, tree.Environ())
	isPath := strings.ContainsAny(name, `/\`) && filepath.IsLocal(name)
	return isFound || isPath || layout.Exists(filepath.Join(tree.Dir, name))
}

// firstProgram returns "" unless a script surely starts by needing one program.
func firstProgram(script string) string {
	file, err := parseScript(runtime.GOOS, script)
	if err != nil || len(file.Stmts) == 0 {
		return ""
	}
	first := file.Stmts[0]
	for {
		pair, isPair := first.Cmd.(*syntax.BinaryCmd)
		if !isPair || pair.Op == syntax.OrStmt {
			break
		}
		first = pair.X
	}
	call, isCall := first.Cmd.(*syntax.CallExpr)
	setsPath := func(a *syntax.Assign) bool { return a.Name != nil && a.Name.Value == "PATH" }
	if !isCall || len(call.Args) == 0 || slices.ContainsFunc(call.Assigns, setsPath) {
		return ""
	}
	name := textOf(call.Args[0].Parts)
	if strings.ContainsAny(name, unknown+"~*%") {
		return ""
	}
	return name
}

// withShell finds the sh of Git for Windows, which that does not put on the PATH.
func withShell(platform string, argv []string, env []string) []string {
	_, isFound := proc.LookPath(argv[0], "", env)
	if isFound || platform != "windows" || argv[0] != "sh" {
		return argv
	}
	program, _ := proc.LookPath("git", "", env)
	for _, up := range []string{"..", "../.."} { // git is in cmd, or in mingw64/bin
		shell := filepath.Join(filepath.Dir(program), up, "bin", "sh.exe")
		if program != "" && layout.Exists(shell) {
			return append([]string{shell}, argv[1:]...)
		}
	}
	return argv
}
