package agentsmode_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

func writeFile(t *testing.T, dir, name, text string) {
	t.Helper()
	succeed(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
	succeed(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
}

func git(t *testing.T, dir, line string) {
	t.Helper()
	args := append([]string{"-c", "user.name=t", "-c", "user.email=t@example.invalid"}, strings.Fields(line)...)
	cmd := exec.CommandContext(t.Context(), "git", args...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %s: %v\n%s", line, err, out)
	}
}

// checkouts makes a project in a folder of a repository, and returns it in the main checkout and in a worktree.
func checkouts(t *testing.T, init, folder string) (main, linked string) {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	succeed(t, err)
	top := filepath.Join(root, "main")
	main = filepath.Join(top, folder)
	writeFile(t, main, ".agents-mode.yaml", "delegationMode: manual\nparallelMode: force\n")
	for _, name := range []string{"+", "+ab", ".a/" + strings.Repeat("long", 40), ".agents-mode.yam", ".claude/.agents-mode.yaml~", "z"} {
		writeFile(t, top, name, name)
	}
	git(t, top, "init "+init)
	git(t, top, "add .")
	git(t, top, "commit -m first")
	git(t, top, "worktree add ../linked")
	writeFile(t, main, ".claude/.agents-mode.yaml", "delegationMode: force\nmcpMode: force\n")
	return main, filepath.Join(root, "linked", folder)
}

func inProject(t *testing.T, project string) agentsmode.Options {
	return agentsmode.Options{Project: project, Home: t.TempDir(), Env: []string{}}
}

func TestAWorktreeInheritsUntrackedFiles(t *testing.T) {
	for name, c := range map[string]struct{ init, folder, then string }{
		"plain":          {then: "status"},
		"in a folder":    {folder: "services/shop", then: "status"},
		"SHA-256":        {init: "--object-format=sha256", then: "status"},
		"index 3":        {then: "update-index --skip-worktree +ab"},
		"index 4":        {then: "update-index --index-version 4"},
		"a split index":  {then: "update-index --split-index"},
		"4 with SHA-256": {init: "--object-format=sha256", folder: "shop", then: "update-index --index-version 4"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			main, linked := checkouts(t, c.init, c.folder)
			git(t, main, c.then)
			writeFile(t, linked, ".agents-mode.yaml", "delegationMode: manual\n")
			cfg := mustLoad(t, inProject(t, linked))
			inherited := filepath.Join(main, ".claude", ".agents-mode.yaml")
			equal(t, "main checkout", main, cfg.Location().MainCheckout)
			equal(t, "host", agentsmode.HostFromFile, cfg.Location().HostChoice)
			equal(t, "as in the main checkout", inherited+":1", cfg.Origin("delegationMode").Place())
			equal(t, "what the branch dropped", agentsmode.RankDefaults, cfg.Origin("parallelMode").Rank)

			writeFile(t, linked, ".claude/.agents-mode.yaml", "delegationMode: auto\n")
			cfg = mustLoad(t, inProject(t, linked))
			equal(t, "its own", agentsmode.ModeAuto, cfg.Settings().DelegationMode)
			equal(t, "leaf by leaf", inherited+":2", cfg.Origin("mcpMode").Place())
			equal(t, "the main checkout's own", "", mustLoad(t, inProject(t, main)).Location().MainCheckout)
		})
	}
}

func TestAFolderCannotPoseAsAWorktree(t *testing.T) {
	main, linked := checkouts(t, "", "")
	pointer, err := os.ReadFile(filepath.Join(linked, ".git"))
	succeed(t, err)
	copied, forged := t.TempDir(), t.TempDir()
	writeFile(t, copied, ".git", string(pointer))
	writeFile(t, forged, ".git", "gitdir: own\n")
	writeFile(t, forged, "own/gitdir", "../.git\n")
	writeFile(t, forged, "own/commondir", filepath.Join(main, ".git")+"\n")
	for _, dir := range []string{copied, forged} {
		equal(t, "main checkout", "", mustLoad(t, inProject(t, dir)).Location().MainCheckout)
	}
}

func TestAWorktreeWithRelativePaths(t *testing.T) {
	main, linked := checkouts(t, "", "")
	writeFile(t, linked, ".git", "gitdir: ../main/.git/worktrees/linked\r\n")
	writeFile(t, main, ".git/worktrees/linked/gitdir", "../../../../linked/.git\n")
	equal(t, "main checkout", main, mustLoad(t, inProject(t, linked)).Location().MainCheckout)
}

func TestABrokenIndexIsAnError(t *testing.T) {
	main, linked := checkouts(t, "", "")
	succeed(t, os.Truncate(filepath.Join(main, ".git", "index"), 100))
	if _, err := agentsmode.Load(inProject(t, linked)); !errors.Is(err, diag.CodeUnreadable) {
		t.Errorf("the error is %v", err)
	}
}

func TestWatchSeesGivenLayersAndTheMainCheckout(t *testing.T) {
	main, linked := checkouts(t, "", "")
	opts := inProject(t, linked)
	opts.Layers = []agentsmode.Layer{{Path: "given", Data: []byte("consultantMode: internal")}}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var modes []agentsmode.Mode
	_ = agentsmode.Watch(ctx, opts, func(cfg *agentsmode.Config, err error) {
		succeed(t, err)
		equal(t, "the given layer", "given:1", cfg.Origin("consultantMode").Place())
		modes = append(modes, cfg.Settings().DelegationMode)
		writeFile(t, main, ".claude/.agents-mode.yaml", "delegationMode: auto\n")
		if len(modes) == 2 {
			stop()
		}
	})
	equal(t, "modes", []agentsmode.Mode{agentsmode.ModeForce, agentsmode.ModeAuto}, modes)
}
