package dispatchtest_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
)

// reviewed returns the prompt of a review of the project's branch.
func reviewed(t *testing.T, p *dispatchtest.Project) string {
	t.Helper()
	agents := dispatchtest.New(t, p.Config)
	agents.Script(anyJob, dispatchtest.Pass())
	_, err := dispatch.Do(t.Context(), p.Config, review, dispatch.Task{Base: "main"}, agents.Options())
	must(t, err)
	return agents.Jobs()[0].Prompt
}

func TestAProjectHasABranchToReview(t *testing.T) {
	t.Parallel()
	p := dispatchtest.NewProject(t, agentsmode.HostClaude, agentsmodetest.Local("mcpMode: force"))
	equal(t, "status", "## topic", p.Git("status", "--short", "--branch"))
	equal(t, "the change", "change.txt", p.Git("diff", "--name-only", "main"))
	equal(t, "the layer's rank", agentsmode.RankLocal, p.Config.Origin("mcpMode").Rank)
	p.Commit("-a/b c.txt", "committed\n")
	p.Write("README.md", "edited\n")
	equal(t, "status", " M README.md", p.Git("status", "--short"))
	prompt := reviewed(t, p)
	for _, want := range []string{"+A change to review.", "+committed", "+edited"} {
		equal(t, want, true, strings.Contains(prompt, want))
	}
}

func TestAWorkersFilesAreFoundAndReviewed(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		p := dispatchtest.NewProject(t, agentsmode.HostClaude)
		agents := dispatchtest.New(t, p.Config)
		files := map[string]string{"api/new.go": "package api\n", "change.txt": "A change to REVIEW.\n"}
		agents.Script(codex,
			reply{Answer: "Done.", Files: files},
			reply{Answer: "Done.", Files: map[string]string{"half.go": "package"}, Delay: time.Hour})
		done := do(t, p.Config, work, agents.Options())
		equal(t, "story", "codex:ok PASS", story(done))
		equal(t, "changed", []string{"api/new.go", "change.txt"}, done.Changed)
		late := do(t, p.Config, work, agents.Options())
		equal(t, "story", "codex:timeout BLOCKED", story(late))
		equal(t, "left behind", []string{"half.go"}, late.Changed)
		equal(t, "reviewed", true, strings.Contains(reviewed(t, p), "+package api"))
	})
}

func TestFilesGoToTheTasksFolder(t *testing.T) {
	t.Parallel()
	cfg, checkout := config(t), dispatchtest.NewProject(t, agentsmode.HostClaude)
	agents := dispatchtest.New(t, cfg)
	agents.Script(codex, reply{Answer: "Done.", Files: map[string]string{"new.go": "package api\n"}})
	_, err := dispatch.Do(t.Context(), cfg, work, dispatch.Task{Dir: checkout.Dir}, agents.Options())
	must(t, err)
	equal(t, "status", "?? new.go", checkout.Git("status", "--short"))
}

func TestAProjectIgnoresTheUsersSettings(t *testing.T) {
	user := agentsmodetest.Project(t, agentsmode.HostClaude, agentsmodetest.Global("mcpMode: force"))
	settings := filepath.Join(user.Home, ".gitconfig")
	must(t, os.WriteFile(settings, []byte("not a setting ["), 0o644))
	must(t, os.Mkdir(filepath.Join(user.Home, "git"), 0o755))
	must(t, os.WriteFile(filepath.Join(user.Home, "git", "ignore"), []byte("*.txt\n"), 0o644))
	for name, value := range map[string]string{
		"HOME": user.Home, "USERPROFILE": user.Home, "XDG_CONFIG_HOME": user.Home, "XDG_STATE_HOME": user.Home,
		"GIT_CONFIG_GLOBAL": settings, "GIT_CONFIG_SYSTEM": settings,
		"GIT_DIR": user.Project, "GIT_AUTHOR_NAME": "Other",
	} {
		t.Setenv(name, value)
	}
	p := dispatchtest.NewProject(t, agentsmode.HostClaude)
	p.Write("new.txt", "untracked\n")
	equal(t, "author", "Test", p.Git("log", "-1", "--format=%an"))
	equal(t, "no policy file", true, p.Config.NoFile())
	equal(t, "the state's parent", filepath.Dir(p.Dir), filepath.Dir(p.Config.Location().State))
	equal(t, "reviewed", true, strings.Contains(reviewed(t, p), "+untracked"))
}
