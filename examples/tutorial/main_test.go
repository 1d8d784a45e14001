package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestItNamesTheReviewers(t *testing.T) {
	project := t.TempDir()
	const policy = `externalRequirements: {review.security: {paths: ["auth/**"]}}`
	if err := os.WriteFile(filepath.Join(project, ".agents-mode.yaml"), []byte(policy), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Chdir(project)
	for _, name := range []string{"HOME", "USERPROFILE"} {
		t.Setenv(name, t.TempDir())
	}
	t.Setenv("AGENTSMODE_HOST", "gemini")
	out, err := os.Create(filepath.Join(project, "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = out

	main()
	if got, _ := os.ReadFile(out.Name()); string(got) != "review.security: external, served by claude\n" {
		t.Errorf("got %q", got)
	}
}
