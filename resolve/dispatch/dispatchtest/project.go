package dispatchtest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
)

// Project is a temporary git repository, with a home folder and a state folder of its own.
// An error in any of its methods fails the test.
type Project struct {
	Dir string
	// Config is what Options loaded when the project was made.
	Config  *agentsmode.Config
	Options agentsmode.Options

	t testing.TB
}

// NewProject lays out the layers as [agentsmodetest.Project] does, and makes a branch to review.
// The branch main has one commit, with README.md and the project's layers. The branch topic
// is checked out, and has one more, which adds change.txt. It needs git on the PATH.
func NewProject(t testing.TB, host agentsmode.Host, layers ...agentsmode.Layer) *Project {
	t.Helper()
	opts := agentsmodetest.Project(t, host, layers...)
	opts.Env = gitEnv()
	p := &Project{Dir: opts.Project, Options: opts, t: t}
	p.Git("init", "--initial-branch=main")
	p.Git("add", ".")
	p.Commit("README.md", "A project.\n")
	p.Git("switch", "--create", "topic")
	p.Commit("change.txt", "A change to review.\n")
	cfg, err := agentsmode.Load(opts)
	p.check(err)
	p.Config = cfg
	return p
}

// Write creates or replaces a file, and the folders above it. Its name is slash-separated, and starts from Dir.
func (p *Project) Write(name, text string) {
	p.t.Helper()
	p.check(writeFile(p.Dir, name, text))
}

// Commit writes a file, and commits it along with whatever is staged.
func (p *Project) Commit(name, text string) {
	p.t.Helper()
	p.Write(name, text)
	p.Git("add", "--", name)
	p.Git("commit", "--message", "Write "+name)
}

// Git runs git in the project, and returns its output without the last newline. Paths are no globs.
func (p *Project) Git(args ...string) string {
	p.t.Helper()
	if len(args) == 0 {
		p.t.Fatalf("dispatchtest: Git needs a command, such as status")
	}
	// The test's own context would have ended in a cleanup.
	out, err := git.Repo{Dir: p.Dir, Env: gitEnv()}.Run(context.Background(), args...)
	p.check(err)
	return out
}

func (p *Project) check(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatalf("dispatchtest: %s", diag.From(err).Text())
	}
}

// gitEnv has no HOME, so git finds none of the user's settings, hooks or patterns to ignore.
func gitEnv() []string {
	return []string{
		"GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
		// Maintenance goes on in the background, where it would race with the removal of the folder.
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=maintenance.auto", "GIT_CONFIG_VALUE_0=false",
	}
}

func writeFile(project, name, text string) error {
	local := filepath.FromSlash(name)
	if !filepath.IsLocal(local) {
		return fmt.Errorf("the path %q is not in the project; give one that starts from there", name)
	}
	path := filepath.Join(project, local)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}
