package agentsmode_test

import (
	"errors"
	"strings"
	"testing"

	goccy "github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"
	yamlv3 "go.yaml.in/yaml/v3"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

type yamlLibrary struct {
	marshal   func(any) ([]byte, error)
	unmarshal func([]byte, any) error
}

var yamlLibraries = map[string]yamlLibrary{
	"goccy":   {goccy.Marshal, goccy.Unmarshal},
	"yaml.v3": {yamlv3.Marshal, yamlv3.Unmarshal},
}

func wantNoDiff[T any](t *testing.T, err error, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error: %v; difference:\n%s", err, diff)
	}
}

func TestSettingsSurviveYAMLLibraries(t *testing.T) {
	cfg, err := agentsmode.New(agentsmode.HostCodex)
	if err != nil {
		t.Fatal(err)
	}
	full := cfg.Settings()
	full.ExternalOverflowLanes = []agentsmode.Lane{}
	full.Routing = map[agentsmode.Tier]agentsmode.TierRoute{agentsmode.TierMid: {Model: "5.10"}}
	full.ExternalPriorityProfiles["no"] = map[agentsmode.Lane][]agentsmode.Candidate{}
	full.ExternalPriorityProfiles["a: b"] = map[agentsmode.Lane][]agentsmode.Candidate{"review.docs": {"codex"}}
	full.Adapters = map[agentsmode.Provider]agentsmode.Adapter{"mine": {Command: []string{
		"run", "{model}", "", "007", "1e3", "null", "~", "? x", "- a",
		"a\tb", "a\nb\n", " a ", "#", "'", `"`, `\`, "é", "--x", ".inf", "<<",
	}}}
	type tenant struct {
		Name     string
		Policy   agentsmode.Settings
		Optional *agentsmode.Settings
		Empty    agentsmode.Settings
		List     []agentsmode.Settings
	}
	for writerName, writer := range yamlLibraries {
		for readerName, reader := range yamlLibraries {
			t.Run(writerName+" to "+readerName, func(t *testing.T) {
				data, err := writer.marshal(full)
				var got agentsmode.Settings
				wantNoDiff(t, errors.Join(err, reader.unmarshal(data, &got)), full, got)
				got, _, err = agentsmode.ParseSettings(data)
				wantNoDiff(t, err, full, got)

				outer := tenant{Name: "a", Policy: full, Optional: &full, List: []agentsmode.Settings{full}}
				data, err = writer.marshal(outer)
				var gotOuter tenant
				wantNoDiff(t, errors.Join(err, reader.unmarshal(data, &gotOuter)), outer, gotOuter)
			})
		}
	}
}

func TestYAMLLibrariesReadSettingsAsAFileIsRead(t *testing.T) {
	const src = `
mine: {1: a, base: &base {model: 5.10}, count: &count 2, id: &id 007}
mcp_mode: Force
preferExternalWorker: yes
preferExternalReviewer: false
consultantMode:
externalOverflowLanes: review.security, review.pre-pr
externalOpinionCounts: {review.security: *count}
routing:
  MID: *base
  COMPLEX: {<<: *base, effort: high}
adapters:
  codex2:
    command:
      - run
      - 007 # a comment
      - *id
      - &other 1.50
      - 2026-01-02
      - True
`
	want, _, err := agentsmode.ParseSettings([]byte(src))
	wantNoDiff(t, err, "5.10", want.Routing[agentsmode.TierComplex].Model)
	want.ParallelMode = agentsmode.ModeManual
	for name, library := range yamlLibraries {
		t.Run(name, func(t *testing.T) {
			got := agentsmode.Settings{ParallelMode: agentsmode.ModeManual}
			err := library.unmarshal([]byte(src), &got)
			wantNoDiff(t, err, want, got)
		})
	}
}

func TestSettingsInlineInAStruct(t *testing.T) {
	type file struct {
		Policy agentsmode.Settings `yaml:",inline"`
		Rounds int                 `yaml:"rounds"`
	}
	want := file{agentsmode.Settings{MCPMode: agentsmode.ModeForce, PreferExternalWorker: agentsmode.ToggleOn}, 3}
	for name, library := range yamlLibraries {
		t.Run(name, func(t *testing.T) {
			var read, reread file
			err := library.unmarshal([]byte("mcpMode: force\npreferExternalWorker: true\nrounds: 3\n"), &read)
			wantNoDiff(t, err, want, read)
			data, err := library.marshal(want)
			wantNoDiff(t, errors.Join(err, library.unmarshal(data, &reread)), want, reread)
		})
	}
}

func TestYAMLLibrariesRefuseInvalidSettings(t *testing.T) {
	for name, library := range yamlLibraries {
		for src, mention := range map[string]string{
			"mcpMode: manual\nparallelMode: auto": "mcpMode",
			"mcpMod: force":                       `"mcpMode"`,
			"externalProvider: claud":             `"claude"`,
			"routing: [a]":                        "a map",
			"[a]":                                 "a map",
			"externalPriorityProfiles: {balanced: {review.security: [codex]}}": "shipped",
		} {
			var got agentsmode.Settings
			err := library.unmarshal([]byte(src), &got)
			var problem diag.Diagnostic
			if !errors.As(err, &problem) || !strings.Contains(err.Error(), mention) {
				t.Errorf("%s on %q: want a diagnostic with %s, got %v", name, src, mention, err)
			}
			wantNoDiff(t, nil, agentsmode.Settings{}, got)
		}
		if data, err := library.marshal(agentsmode.Settings{MCPMode: "forse"}); !errors.Is(err, diag.CodeInvalidValue) {
			t.Errorf("%s wrote %q, with the error %v", name, data, err)
		}
	}
}

func TestParseSettingsReportsWithLines(t *testing.T) {
	const src = "mcpMod: force\nexternalProvider: codex2\n"
	_, _, err := agentsmode.ParseSettings([]byte(src))
	if problems := diag.From(err).Filter(diag.SeverityError); len(problems) != 1 || problems[0].Line != 2 {
		t.Errorf("want an error on line 2, got %v", err)
	}
	got, warnings, err := agentsmode.ParseSettings([]byte(src), "codex2")
	wantNoDiff(t, err, agentsmode.Settings{ExternalProvider: "codex2"}, got)
	if len(warnings) != 1 || warnings[0].Line != 1 {
		t.Errorf("want a warning on line 1, got %v", warnings)
	}
}
