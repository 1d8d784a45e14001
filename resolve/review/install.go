package review

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/lazy"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// Guard is git's pre-push hook in a repository and its worktrees.
type Guard struct {
	// Path is where git looks for the hook.
	Path string `json:"path"`
	// Installed says that git runs `agentsmode hook pre-push` there, itself or through a hook manager.
	Installed bool `json:"installed"`
	// Needed says that the config has required paths.
	Needed bool `json:"needed"`
	// Managed says that core.hooksPath names the folder, as a hook manager has it do.
	Managed bool `json:"managed"`
}

// FindGuard looks for the guard of the config's project. env is for git, and nil stands for this process's.
func FindGuard(ctx context.Context, cfg *agentsmode.Config, env []string) (Guard, error) {
	repo := git.Repo{Dir: cfg.Location().Project, Env: env}
	if repo.Dir == "" {
		return Guard{}, fault.BadRequest("there is no project to guard", "run it in a git repository, or name the project")
	}
	paths, err := repo.Lines(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks", "--git-common-dir", "--show-cdup")
	if err != nil {
		return Guard{}, err
	}
	folder, gitDir, top := filepath.FromSlash(paths[0]), paths[1], filepath.Join(repo.Dir, strings.Join(paths[2:], ""))
	g := Guard{Path: filepath.Join(folder, "pre-push"), Needed: requiresPaths(cfg)}
	g.Managed = layout.RealPath(folder) != layout.RealPath(filepath.Join(gitDir, "hooks"))
	info, err := os.Stat(g.Path)
	if err != nil || runtime.GOOS != "windows" && info.Mode()&0o100 == 0 {
		return g, nil
	}
	hook := textOfFile(g.Path)
	scripts := []string{hook}
	if filepath.Base(folder) == "_" { // husky's
		scripts = append(scripts, textOfFile(filepath.Join(folder, "..", "pre-push")))
	}
	if strings.Contains(hook, "pre-commit") {
		scripts = append(scripts, textOfFile(g.Path+".legacy"))
	}
	if strings.Contains(hook, "lefthook") {
		scripts = append(scripts, textOfFile(filepath.Join(top, "lefthook.yml")))
	}
	g.Installed = slices.ContainsFunc(scripts, callsGuard().MatchString)
	return g, nil
}

var callsGuard = lazy.Regexp(`(?m)^[^#\n]*agentsmode[^#\n]* hook pre-push\b`)

func textOfFile(path string) string {
	data, _, _ := textfile.Read(path, 1<<20) // what cannot be read calls nothing
	return string(data)
}

// InstallGuard writes the hook, unless the guard is installed. The hook runs the agentsmode on the PATH, or else program.
// If another hook is there, or a hook manager owns the folder, it writes nothing. The error then has [diag.CodeExists].
func InstallGuard(ctx context.Context, cfg *agentsmode.Config, env []string, program string) (Guard, error) {
	g, err := FindGuard(ctx, cfg, env)
	if err != nil || g.Installed {
		return g, err
	}
	remedy := "have your own pre-push script give its arguments and its input to `agentsmode hook pre-push`"
	if g.Managed {
		return g, diag.Errorf(diag.CodeExists, "core.hooksPath names this folder, so a hook manager may own it").
			At(filepath.Dir(g.Path), 0).WithRemedy(remedy)
	}
	script := "#!/bin/sh\n# Holds back a push that needs a review and lacks one. Delete this file to end that.\n" +
		"agentsmode=$(command -v agentsmode) || agentsmode=" + phrase.Command(filepath.ToSlash(program)) + "\n" +
		`exec "$agentsmode" hook pre-push "$@"` + "\n"
	_, err = os.Lstat(g.Path)
	if !errors.Is(err, fs.ErrNotExist) && textOfFile(g.Path) != script {
		return g, diag.Errorf(diag.CodeExists, "another pre-push hook is there, and is left as it is").At(g.Path, 0).
			WithRemedy(remedy + ", and see that it is executable")
	}
	err = os.MkdirAll(filepath.Dir(g.Path), 0o755)
	if err == nil {
		err = safefile.Replace(g.Path, []byte(script), 0o755)
	}
	if err == nil {
		err = os.Chmod(g.Path, 0o755) // a file that was there keeps its mode
	}
	g.Installed = err == nil
	return g, err
}
