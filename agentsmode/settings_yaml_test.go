package agentsmode_test

import (
	"errors"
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
	full.ExternalOverflowLanes = []agentsmode.Lane{"worker.docs"}
	full.Routing = map[agentsmode.Tier]agentsmode.TierRoute{agentsmode.TierMid: {Model: "5.10"}}
	full.ExternalPriorityProfiles["no"] = map[agentsmode.Lane][]agentsmode.Candidate{}
	full.ExternalPriorityProfiles["a: b"] = map[agentsmode.Lane][]agentsmode.Candidate{"review.docs": {"codex"}}
	full.Adapters = map[agentsmode.Provider]agentsmode.Adapter{"mine": {WriteArgs: []string{}, Model: "5.10", MaxPromptBytes: 9000, Command: []string{
		"run", "{model}", "", "007", "1e3", "null", "~", "? x", "- a",
		"a\tb", "a\nb\n", " a ", "#", "'", `"`, `\`, "é", "--x", ".inf", "<<",
	}}}
	full.ExternalReview = agentsmode.ReviewTerms{Guidelines: []string{}}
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

func TestWhatYAMLLibrariesReadIsCheckedWhenLoaded(t *testing.T) {
	for name, library := range yamlLibraries {
		t.Run(name, func(t *testing.T) {
			var s agentsmode.Settings
			succeed(t, library.unmarshal([]byte("mcpMode: Force\npreferExternalWorker: yes\nexternalOverflowLanes: []\nmine: 1\n"), &s))
			got := mustNew(t, agentsmode.HostClaude, agentsmode.Layer{Settings: s}).Settings()
			equal(t, "mcpMode", agentsmode.ModeForce, got.MCPMode)
			equal(t, "preferExternalWorker", agentsmode.ToggleOn, got.PreferExternalWorker)
			equal(t, "externalOverflowLanes", []agentsmode.Lane{}, got.ExternalOverflowLanes)

			succeed(t, library.unmarshal([]byte("mcpMode: forse"), &s))
			if _, err := agentsmode.New(agentsmode.HostClaude, agentsmode.Layer{Settings: s}); !errors.Is(err, diag.CodeInvalidValue) {
				t.Errorf("the error is %v", err)
			}
		})
	}
}

func TestAStructThatEmbedsSettingsKeepsItsOwnFields(t *testing.T) {
	type file struct {
		agentsmode.Settings `yaml:",inline"`
		Rounds              int `yaml:"rounds"`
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
