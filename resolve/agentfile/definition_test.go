package agentfile_test

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
	"github.com/agentsmode/agents-mode/resolve/effort"
	"github.com/agentsmode/agents-mode/resolve/role"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// roleProject saves pairs of a name and a text in a new project's .claude/agents.
func roleProject(t *testing.T, files ...string) (cfg *agentsmode.Config, dir string) {
	t.Helper()
	project := t.TempDir()
	dir = filepath.Join(project, ".claude", "agents")
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		must(t, os.WriteFile(path, []byte(files[i+1]), 0o666))
	}
	cfg, err := agentsmode.Load(agentsmode.Options{Host: "claude", Project: project, Home: t.TempDir(), Env: []string{}})
	must(t, err)
	return cfg, dir
}

func definitionOf(t *testing.T, text string) agentfile.Definition {
	t.Helper()
	cfg, _ := roleProject(t, "sub/a.md", text, "README.md", "Notes.", "a.txt", "")
	found := agentfile.ReadDefinitions(cfg)
	wantEqual(t, "definitions", 1, len(found))
	return found[0]
}

func roleOutline(d agentfile.Definition) string {
	var problems string
	for _, p := range d.Diagnostics {
		problems += fmt.Sprintf(" %s:%s:%d", p.Severity, string(p.Code), p.Line)
	}
	if d.Err != nil {
		return d.Name + problems
	}
	return fmt.Sprintf("%s %s %s %v %s%s", d.Name, d.Family, d.Lane, d.ReadOnly, d.Tools, problems)
}

func TestDefinitionsAsPeopleSaveThem(t *testing.T) {
	const list = "Read, Bash(git log:*)"
	const clean = "---\nname: scout\ndescription: Looks: here, as in #4\ntools: " + list + "\nhint: a: b\n---\n\nLook.\n"
	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	texts := []string{clean, "\uFEFF" + clean, "\n" + clean, string(wide)}
	for _, change := range [][2]string{
		{"\n", "\r\n"}, {"\n", "\r"}, {"\n", " \n"}, {"tools: ", "Tools:"}, {" here,", "\n  here,"},
		{"Looks: here, as in #4", ">\n  Looks: here,\n  as in #4"}, {"Looks: here, as in #4", `"Looks: here, as in #4"`},
		{list, "[" + list + "]"}, {list, "\n- Read\n- Bash(git log:*)"}, {list, "Read Bash (git log:*),"}, {list, "Read; Bash(git log:*) # few"},
	} {
		texts = append(texts, strings.ReplaceAll(clean, change[0], change[1]))
	}
	for _, text := range texts {
		d := definitionOf(t, text)
		wantEqual(t, text, `scout worker advisory.repo-understanding true [Read Bash(git log:*)]|Looks: here, as in #4|"a: b"|Look.`,
			strings.Join([]string{roleOutline(d), d.Description, string(d.Other["hint"]), d.Body}, "|"))
	}
	long := strings.Repeat(`Use it: "now".\n `, 5000) + "Examples:\n<example>\nuser: a\nuser: b\n</example>"
	d := definitionOf(t, "---\ndescription: "+long+"\nname: a\n---")
	wantEqual(t, "long", strings.ReplaceAll(long, "\n", " ")+"a worker worker.default-implementation false []", d.Description+roleOutline(d))
}

func TestWhatADefinitionSays(t *testing.T) {
	for head, want := range map[string]string{
		"name: a\ntools: *":                            "a worker worker.default-implementation false [*]",
		"name: a\ntools: []":                           "a worker advisory.repo-understanding true []",
		"name: a\ndisallowedTools: Write, Edit":        "a worker advisory.repo-understanding true []",
		"name: a\nfamily: Reviewer":                    "a reviewer review.pre-pr false []",
		"name: a\nfamily: owner":                       "a owner  false []",
		"name: a\neffort: hihg\ntool: Read":            "a worker worker.default-implementation false [] warning:unknown-key:5 warning:invalid-value:4",
		"name: a\nreadOnly: true":                      "a worker advisory.repo-understanding true [] warning:risky-value:3",
		"name: security-reviewer":                      "security-reviewer reviewer review.security false []",
		"name: analyst\nfamily: reviewer":              "analyst reviewer review.pre-pr false []",
		"name: worker\ntools: Read":                    "worker worker worker.default-implementation true [Read]",
		"name: researcher":                             "researcher worker advisory.repo-understanding true [Read Glob Grep WebFetch] warning:risky-value:3",
		"name: a\nreadOnly: on":                        "a worker advisory.repo-understanding true [] warning:risky-value:3",
		"name: researcher\ntools: Edit\nreadOnly: Off": "researcher worker advisory.repo-understanding false [Edit]",
		"name: a\nreadOnly: maybe":                     "a error:invalid-value:4",
		"name: researcher\ntools: Edit\nreadOnly: no":  "researcher worker advisory.repo-understanding false [Edit]",
		"name: researcher\ntools: Read, Edit":          "researcher error:invalid-value:4",
		"name: researcher\ntools: '*'":                 "researcher error:invalid-value:4",
		"name: a\ntools: Write\nreadonly: true":        "a error:invalid-value:4",
		"name: a\ntools: MultiEdit\nmode: read-only":   "a error:invalid-value:4",
		"name: a\ntools: Edit\npermissionMode: plan":   "a error:invalid-value:4",
		"name: a\nfamily: wroker":                      "a error:invalid-value:4",
		"name: a\nlane: review.secruity":               "a error:unknown-lane:4",
		"name: a\nlane: review.security":               "a error:invalid-value:4",
		"name: a\ntools: [Read":                        "a error:syntax:4",
		"name: a\ntools: Bash(ls, Write":               "a error:syntax:4",
		"name: a\ntools: {write: false}":               "a error:wrong-shape:4",
		"name: a\ntools Read":                          "a error:wrong-shape:4",
		"name: a\ntools: Read\ntools: Write":           "a error:duplicate-key:5",
	} {
		wantEqual(t, head, want, roleOutline(definitionOf(t, "---\ndescription: Helps.\n"+head+"\n---\n")))
	}
	for text, want := range map[string]string{
		"---\nname: b": "a error:syntax:1",
		"---\ndescription: Read-only scout.\ntools: Edit\nname: b\n---": "b error:invalid-value:3",
	} {
		wantEqual(t, text, want, roleOutline(definitionOf(t, text)))
	}
}

func TestRealDefinitions(t *testing.T) {
	const dir = "../../../shared/data/roles"
	if _, err := os.Stat(dir); err != nil {
		t.Skip("the sample definitions are not on this machine")
	}
	cfg, _ := roleProject(t)
	var got []string
	for _, d := range agentfile.ReadDefinitions(cfg, dir) {
		got = append(got, roleOutline(d))
	}
	wantEqual(t, "roles", []string{
		"explorer worker advisory.repo-understanding true [Read Glob Grep]",
		"project-manager owner  true [Read Glob Grep Bash]",
		"researcher worker advisory.repo-understanding true [Read Glob Grep WebFetch]",
		"tech-lead worker worker.reasoning-constraints false []",
		"worker worker worker.default-implementation false []",
	}, got)
}

func TestRoutingByDefinitions(t *testing.T) {
	cfg, dir := roleProject(t, "a.md", "---\nname: a\neffort: low\n---", "b.md", "---\nname: worker\n---", "c.md", "---\nname: Worker\n---")
	found := agentfile.ReadDefinitions(cfg)
	facts := resolve.Facts{Roles: append(found.Roles(), role.Role{Name: "go", Family: "worker", Tools: []role.Tool{"Read", "Bash"}})}
	_, err := resolve.Decide(cfg, resolve.Request{Role: "worker"}, facts)
	if !errors.Is(err, diag.CodeDuplicateKey) || !strings.Contains(err.Error(), filepath.Join(dir, "b.md:2")) {
		t.Errorf("a role defined twice: %v", err)
	}
	wantEqual(t, "errors among the warnings", nil, found.Warnings("a").Err())
	for name, readOnly := range map[string]bool{"a": false, "go": true, "researcher": true} {
		d, err := resolve.Decide(cfg, resolve.Request{Role: name, Lane: agentsmode.LaneDefaultImplementation, Provider: "codex"}, facts)
		must(t, err)
		wantEqual(t, name, readOnly, d.Routes[0].ReadOnly)
	}
	for _, c := range []struct {
		req           resolve.Request
		charter, want agentsmode.Effort
	}{
		{resolve.Request{Role: "a"}, "", "low"}, {resolve.Request{Role: "a"}, "auto", "low"}, {resolve.Request{Role: "a"}, "high", "high"},
		{resolve.Request{Role: "a", Effort: "medium"}, "high", "medium"}, {resolve.Request{Role: "analyst", Agent: "A"}, "", "low"},
	} {
		facts.Team.Agents = []effort.Agent{{Name: "a", Effort: c.charter}}
		d, err := resolve.Decide(cfg, c.req, facts)
		must(t, err)
		wantEqual(t, fmt.Sprint(c), c.want, d.Effort.Requested)
	}
	facts.Team.Agents = nil
	for _, name := range []string{"security-reviewer", "researcher"} {
		req := resolve.Request{Role: name, Placement: resolve.PlacementExternal}
		if n := testing.AllocsPerRun(20, func() { _, _ = resolve.Decide(cfg, req, facts) }); n > 6 {
			t.Errorf("%s: %v allocations", name, n)
		}
	}
}

func installs(t *testing.T, cfg *agentsmode.Config, want string) {
	t.Helper()
	files, err := agentfile.InstallRoles(t.Context(), cfg)
	must(t, err)
	var got []string
	for _, file := range files {
		got = append(got, string(file.Outcome))
	}
	wantEqual(t, "outcomes", want, strings.Join(got, " "))
}

func TestInstallRoles(t *testing.T) {
	cfg, dir := roleProject(t)
	installs(t, cfg, "created created created created")
	installs(t, cfg, "current current current current")
	found := agentfile.ReadDefinitions(cfg)
	wantEqual(t, "lint", diag.List{}, found.Lint())
	wantEqual(t, "definitions", 4, len(found))
	for _, d := range found {
		builtin, _ := role.Find(d.Name)
		wantEqual(t, d.Name, builtin, d.Role)
	}

	text := func(name string) string {
		data, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		return string(data)
	}
	const old = "---\nname: researcher\n---\nAn earlier text.\n"
	sum, ours, changed := sha256.Sum256([]byte(old)), text("researcher.md"), text("worker.md")+"Mine.\n"
	cfg, dir = roleProject(t,
		"researcher.md", fmt.Sprintf("%s<!-- agentsmode role install %x -->\n", old, sum[:8]),
		"tech-lead.md", strings.ReplaceAll(text("tech-lead.md"), "\n", "\r\n"),
		"worker.md", changed,
		"team/pm.md", strings.Replace(text("project-manager.md"), "You tell", "Tell", 1))
	installs(t, cfg, "updated current kept kept")
	wantEqual(t, "files", []string{ours, changed}, []string{text("researcher.md"), text("worker.md")})
	wantEqual(t, "lint", diag.List{}, agentfile.ReadDefinitions(cfg).Lint())
}

func TestInstallStaysInTheProject(t *testing.T) {
	for link, target := range map[string]string{"..": "", ".": "", "worker.md": "new.md"} {
		cfg, dir := roleProject(t)
		outside, link := t.TempDir(), filepath.Join(dir, link)
		must(t, os.MkdirAll(filepath.Dir(link), 0o777))
		if err := os.Symlink(filepath.Join(outside, target), link); err != nil {
			t.Skip("no links here:", err)
		}
		files, err := agentfile.InstallRoles(t.Context(), cfg)
		if written, _ := os.ReadDir(outside); !errors.Is(err, diag.CodeUnwritable) || len(written)+len(files) > 0 {
			t.Errorf("%s: wrote %v and %v: %v", link, written, files, err)
		}
	}
}

func TestInstalledRolesNameOnlyRealCommands(t *testing.T) {
	table, err := os.ReadFile("../../cmd/agentsmode/internal/cli/testdata/cli.txt")
	if err != nil {
		t.Fatal(err)
	}
	cfg, _ := roleProject(t)
	installs(t, cfg, "created created created created")
	named := 0
	for _, d := range agentfile.ReadDefinitions(cfg) {
		for _, m := range regexp.MustCompile("`agentsmode ([a-z]+(?: [a-z]+)?)([^`]*)`").FindAllStringSubmatch(d.Body, -1) {
			named++
			wanted := []string{"agentsmode " + m[1] + "\n"}
			for _, flag := range regexp.MustCompile(`--[a-z-]+`).FindAllString(m[2], -1) {
				wanted = append(wanted, "agentsmode "+m[1]+" "+flag+" ")
			}
			for _, line := range wanted {
				if !strings.Contains(string(table), line) && !strings.HasSuffix(line, " --json ") { // every command has that
					t.Errorf("%s names %s, but there is no %q", d.Name, m[0], line)
				}
			}
		}
	}
	if named == 0 {
		t.Error("found no command")
	}
}
