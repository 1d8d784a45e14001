package agentfile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/resolve/agentfile"
	"github.com/agentsmode/agents-mode/resolve/effort"
)

func wantEqual[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%q (-want +got):\n%s", what, diff)
	}
}

// squadProject returns a project whose .squad folder holds the files: a name, its text, and so on.
func squadProject(t *testing.T, files ...string) string {
	t.Helper()
	project := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(project, ".squad", files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return project
}

// charterGives returns "model/effort", and the line of each warning.
func charterGives(t *testing.T, text string) string {
	t.Helper()
	team, warnings := agentfile.ReadTeam(squadProject(t, "agents/a/charter.md", text))
	if err := team.Validate(); err != nil {
		t.Errorf("%q: %v", text, err)
	}
	var got string
	for _, a := range team.Agents {
		got += fmt.Sprint(a.Model, "/", a.Effort)
	}
	for _, w := range warnings {
		got += fmt.Sprint(" ", w.Severity, ":", w.Line)
	}
	return got
}

const charterBody = "Preferred: gpt-5.5\nReasoning Effort: xhigh\n"

var charterForms = []string{
	"## Model\n" + charterBody,
	"# A\n\n## Model\n\n- **Preferred:** gpt-5.5\n- **Reasoning Effort:** xhigh\n- **Rationale:** low cost\n\n## Voice\nPreferred: terse",
	"## Model\n* **Preferred**: `gpt-5.5` (for now)\n* __Reasoning effort__ : **XHIGH** — it plans.",
	"##model ##\n1. preferred model:gpt-5.5.\n2. reasoning_effort: \"x-high\" <!-- was low -->",
	"## 🧠 **Model:**\n> Preferred：\u00a0“GPT 5.5”\n> Reasoning\u00a0Effort: xhigh because it plans",
	"## Model\n| Field | Value |\n|---|---|\n| Preferred | [gpt-5.5](https://example.com) |\n| Reasoning Effort | X High |",
	"Model\n-----\n" + charterBody + "\nVoice\n-----\nPreferred: terse",
	"### Model\n" + charterBody + "### Voice\nPreferred: terse",
	"## Data\n### Model\nPreferred: relational\n## Model\n### Choice\n" + charterBody,
	"\uFEFF## Model\r\nPreferred: gpt-5.5\rReasoning Effort: xhigh\r\n",
	"caf\xe9\n## Model\nPreferred: gpt-5.5\x97fast\nReasoning Effort: xhigh",
	"\xff\xfe" + strings.Join(strings.Split("## Model\n"+charterBody, ""), "\x00") + "\x00",
	"## Model\n```\n## Other\nPreferred: a\n```\n<!--\nReasoning Effort: low\n-->\n~~Preferred: old~~\n" + charterBody + charterBody,
}

func TestChartersAsPeopleTypeThem(t *testing.T) {
	for _, text := range charterForms {
		wantEqual(t, text, "gpt-5.5/xhigh", charterGives(t, text))
	}
}

func TestChartersThatSayLess(t *testing.T) {
	for text, want := range map[string]string{
		"": "/",
		"## Model\nPreferred: Auto\nReasoning Effort: auto":       "/",
		"## Model\n- **Preferred:**\n":                            "/",
		"## Data Model\n" + charterBody:                           "/",
		"~~~\n## Model\n~~~\n" + charterBody:                      "/",
		"## Model\nPreferred: m\nReasoning Effort: very high":     "m/ warning:3",
		"## Model\nReasoning Effort: low\nReasoning Effort: high": "/low warning:3",
		"## Model\nPreferred: --flag":                             "/ warning:2",
		"\x00":                                                    " warning:1",
	} {
		wantEqual(t, text, want, charterGives(t, text))
	}
}

func TestRealCharters(t *testing.T) {
	paths, _ := filepath.Glob("../../../shared/data/charters/*.md")
	if len(paths) == 0 {
		t.Skip("the sample charters are not beside the module")
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		model := map[string]string{"redfoot.md": "claude-opus-4.5"}[filepath.Base(path)]
		wantEqual(t, path, model+"/", charterGives(t, string(data)))
		if edited := strings.Replace(string(data), "## Model\n", "## Model\nReasoning Effort: low\n", 1); edited != string(data) {
			wantEqual(t, path, model+"/low", charterGives(t, edited))
		}
	}
}

func TestReadTeam(t *testing.T) {
	project := squadProject(t,
		"config.json", `{"defaultModel": "m", "agentModelOverrides": {"QA": "n", "b": 1, "c": "two words"}}`,
		"agents/QA/charter.md", "## Model\n"+charterBody, "agents/b/charter.md", "", "agents/README.md", "", "agents/c/notes.md", "",
		"outside/charter.md", "## Model\n"+charterBody)
	qa := effort.Agent{Name: "QA", Model: "gpt-5.5", Effort: "xhigh"}
	qa.Origin.Path, qa.Origin.Line = filepath.Join(project, ".squad/agents/QA/charter.md"), 3
	team, warnings := agentfile.ReadTeam(project)
	wantEqual(t, "all", effort.Team{Agents: []effort.Agent{qa, {Name: "b"}}, DefaultModel: "m", ModelOverrides: map[string]string{"QA": "n"}}, team)
	wantEqual(t, "warnings", 2, len(warnings))
	team, _ = agentfile.ReadTeam(project, " qa", "Qa", "nobody", "../outside", "")
	wantEqual(t, "named", []effort.Agent{qa}, team.Agents)

	if err := os.Symlink("../outside", filepath.Join(project, ".squad/agents/linked")); err != nil {
		t.Skipf("cannot make links here: %v", err)
	}
	team, warnings = agentfile.ReadTeam(project, "linked")
	wantEqual(t, "linked", []int{0, 3}, []int{len(team.Agents), len(warnings)})
}

func FuzzCharter(f *testing.F) {
	for _, text := range charterForms {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := charterGives(t, text); !strings.Contains(text, "\r") && !strings.HasPrefix(text, "\xff") && !strings.HasPrefix(text, "\xfe") {
			wantEqual(t, "with CRLF", got, charterGives(t, strings.ReplaceAll(text, "\n", "\r\n")))
		}
	})
}
