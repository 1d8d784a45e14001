package proc

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/layout"
)

// Environ returns base, or this process's environment if that is nil, less some names and plus some entries.
func Environ(base, unset []string, set ...string) []string {
	if base == nil {
		base = os.Environ()
	}
	kept := slices.DeleteFunc(slices.Clone(base), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(unset, name)
	})
	return append(kept, set...)
}

// LookPath finds a command: as a path from dir if it holds a separator, and
// otherwise on env's PATH. Relative entries of PATH are passed over, since
// they would find the working folder's programs.
func LookPath(command, dir string, env layout.Env) (string, bool) {
	if filepath.IsAbs(command) {
		return executable(command, env)
	}
	if strings.ContainsAny(command, `/\`) {
		if dir == "" {
			return "", false
		}
		return executable(filepath.Join(dir, filepath.FromSlash(strings.ReplaceAll(command, `\`, "/"))), env)
	}
	for _, folder := range filepath.SplitList(env.Get("PATH")) {
		if path, ok := executable(filepath.Join(folder, command), env); ok && filepath.IsAbs(folder) {
			return path, true
		}
	}
	return "", false
}

// NotFound says why [LookPath] does not find a command.
func NotFound(command string) string {
	if strings.ContainsAny(command, `/\`) {
		return command + " is missing, or is not executable"
	}
	return command + " is not on PATH"
}

// Launcher returns the start of the command line that runs an executable.
func Launcher(executable string, env layout.Env) []string {
	if !isPowerShell(executable) {
		return []string{executable}
	}
	pwsh, _ := LookPath("pwsh", "", env)
	powershell, _ := LookPath("powershell", "", env)
	return []string{cmp.Or(pwsh, powershell, "pwsh"), "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-File", executable}
}

func isPowerShell(path string) bool { return strings.EqualFold(filepath.Ext(path), ".ps1") }

func executable(path string, env layout.Env) (string, bool) {
	candidates := []string{path}
	if runtime.GOOS == "windows" && filepath.Ext(path) == "" {
		candidates = nil
		for ext := range strings.SplitSeq(cmp.Or(env.Get("PATHEXT"), ".COM;.EXE;.BAT;.CMD"), ";") {
			candidates = append(candidates, path+strings.ToLower(ext))
		}
	}
	for _, candidate := range candidates {
		info, err := os.Stat(candidate)
		if err == nil && info.Mode().IsRegular() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows" || isPowerShell(candidate)) {
			return candidate, true
		}
	}
	return "", false
}
