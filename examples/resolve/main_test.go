package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func expect(t *testing.T, args []string, wants ...string) {
	t.Helper()
	var out strings.Builder
	if err := run(&out, args); err != nil {
		t.Fatal(err)
	}
	for _, want := range wants {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is missing from:\n%s", want, &out)
		}
	}
}

func TestWithoutArguments(t *testing.T) {
	expect(t, nil,
		"backend-engineer on worker.default-implementation: internal",
		"qa-engineer on review.pre-pr: external, served by codex (gpt-5.5, xhigh, fast)",
		"security-reviewer on review.security: blocked (opinion-shortfall)",
		"reserveResolver is disabled (~/.claude/.agents-mode.yaml:3)",
		"wants 2 opinions (.claude/.agents-mode.yaml:3)")
}

func TestWithAFolder(t *testing.T) {
	home, project := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("AGENTSMODE_HOST", "codex")
	file := filepath.Join(project, ".agents-mode.yaml")
	if err := os.WriteFile(file, []byte("preferExternalWorker: true\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	expect(t, []string{project}, "external, served by claude (opus, max)", ".agents-mode.yaml:1", "review.security: internal")
	for dir, want := range map[string]int{home: 0, project: 1} {
		if entries, err := os.ReadDir(dir); len(entries) != want || err != nil {
			t.Errorf("%s holds %v, error %v", dir, entries, err)
		}
	}
	for _, args := range [][]string{{filepath.Join(project, "missing")}, {project, project}} {
		if run(io.Discard, args) == nil {
			t.Errorf("%q drew no error", args)
		}
	}
}
