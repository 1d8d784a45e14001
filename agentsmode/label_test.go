package agentsmode_test

import (
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

func TestALabelMayBeAModelAlone(t *testing.T) {
	for typed, want := range map[string]agentsmode.ModelLabel{
		"gpt-5.6-luna": "gpt-5.6-luna", " “gpt-6” ": "gpt-6", "gpt-5.5": "gpt-5.5", "gpt-6.1-terra": "gpt-6.1-terra",
		"gpt-6.3-astra": "gpt-6.3-astra", "gpt-5.4-mini": "gpt-5.4-mini", "opus": "opus", "sonnet[1m]": "sonnet[1m]",
		"gpt-6.2-sol-ULTRA": "gpt-6.2-sol-ultra", "Default": "default",
	} {
		var s agentsmode.Settings
		for _, key := range []string{"externalCodexProfile", "externalClaudeProfile"} {
			if err := s.Set(key, typed); err != nil {
				t.Error(err)
			}
		}
		if s.ExternalCodexProfile != want || s.ExternalClaudeProfile != want {
			t.Errorf("%q is read as %q and %q", typed, s.ExternalCodexProfile, s.ExternalClaudeProfile)
		}
	}
}

func TestANearMissOfALabelIsNoModel(t *testing.T) {
	for typed, remedy := range map[string]string{
		"defualt": `"default"`, "gpt-5.5-fats": `"gpt-5.5-fast"`, "gpt-5.4-fast": `"gpt-5.5-fast"`,
		"gpt-5.6-tera": `"gpt-5.6-terra"`, "gpt-6.2-sol-xhgih": `"gpt-6.2-sol-xhigh"`, "o3_low": `"o3-low"`,
		"o3-auto": `"o3"`, "auto": `"default"`, "high": `"<model>-high"`,
		"true": "a model alone", "5.5": "a model alone", "gpt-6-": "a model alone", "--help": "a model alone",
	} {
		var s agentsmode.Settings
		got := diag.From(s.Set("externalCodexProfile", typed))
		if len(got) != 1 || !strings.Contains(got[0].Remedy, remedy) {
			t.Errorf("%s: want %s in the remedy, got: %s", typed, remedy, got.Text())
		}
	}
}
