package provider_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestCodexDistrustsAProjectUnderEachOfItsPaths(t *testing.T) {
	w := newWorld(t)
	target, _ := filepath.EvalSymlinks(w.project)
	job := provider.Job{Route: readOnly("codex"), Project: filepath.Join(t.TempDir(), "link")}
	job.Route.Workdir = agentsmode.WorkdirProject
	if err := os.Symlink(target, job.Project); err != nil {
		t.Fatal(err)
	}
	c, err := provider.Prepare(w.config(), job, w.opts)
	for _, path := range []string{target, job.Project} {
		entry := fmt.Sprintf(`%q={trust_level="untrusted"}`, path)
		if !slices.ContainsFunc(c.Argv, func(arg string) bool { return strings.Contains(arg, entry) }) {
			t.Errorf("%v: %q lacks %s", err, c.Argv, entry)
		}
	}
}

func TestTrustHoldsHoweverThePathIsTyped(t *testing.T) {
	w := newWorld(t)
	parent, _ := filepath.EvalSymlinks(w.project)
	w.write(parent, "App/.agents-mode.yaml", "reserveResolver: wrapper:./ask.sh")
	standin.WriteScript(t, filepath.Join(parent, "App", "ask.sh"), "")
	if _, err := os.Stat(filepath.Join(parent, "APP")); err != nil {
		t.Skip("letter case counts on this disk")
	}
	typed := func(name string) *agentsmode.Config {
		w.project = filepath.Join(parent, name)
		return w.config()
	}
	expect := func(name string, want bool) {
		t.Helper()
		if provider.Probe(typed(name), w.opts).Trusted["wrapper"] != want {
			t.Errorf("typed as %s: want trusted to be %t", name, want)
		}
	}
	if _, err := provider.Trust(t.Context(), typed("app"), w.opts); err != nil {
		t.Fatal(err)
	}
	expect("APP", true)

	// A release named the file by the path as it was typed.
	fileOf := func(name string) string {
		sum := sha256.Sum256([]byte(filepath.Join(parent, name)))
		return filepath.Join(w.config().Location().State, "trust", fmt.Sprintf("%x.json", sum[:16]))
	}
	if err := os.Rename(fileOf("App"), fileOf("app")); err != nil {
		t.Fatal(err)
	}
	expect("app", true)
	if err := provider.Revoke(t.Context(), typed("APP").Location()); err != nil {
		t.Fatal(err)
	}
	expect("app", false)
}
