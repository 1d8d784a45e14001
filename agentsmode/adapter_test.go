package agentsmode_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
)

// The fields come from the contract, so that a new one cannot be missed.
func TestAdapterAgreesWithSettings(t *testing.T) {
	for _, field := range contract.Keys[contract.KeyIndex(contract.KeyAdapters)].Elem.Fields {
		cfg := mustRead(t, "adapters: {other: {command: [o]}, mine: {"+field.Name+": 7}}")
		equal(t, field.Name, cfg.Settings().Adapters["mine"], cfg.Adapter("mine"))
		equal(t, "unset", agentsmode.Adapter{}, cfg.Adapter("codex"))
	}
	cfg := mustRead(t, "adapters: {mine: {command: [ask], writeArgs: []}}")
	cfg.Adapter("mine").Command[0] = "changed"
	equal(t, "copy", agentsmode.Adapter{Command: []string{"ask"}, WriteArgs: []string{}}, cfg.Adapter("mine"))
}

func TestNamesOfAdapters(t *testing.T) {
	home := agentsmode.Layer{Rank: agentsmode.RankGlobal, Data: []byte("adapters: {codex2: {command: [c]}, local-llm: {vendor: x}}")}
	for name, want := range map[string]string{
		"Cursor": "", "claude-code": "", "codex2": "", "local-llm": "", "kimi": "", "grok": "",
		"codx": `did you mean "codex"`, "open-code": `did you mean "opencode"`, "claude_code": `did you mean "claude-code"`,
		"local-lm": `did you mean "local-llm"`, "reserv": `did you mean "reserve"`, "atuo": `did you mean "auto"`,
		"2": "not a valid", "false": "not a valid", "wrapper": "not a valid", "codex claude": "not a valid",
	} {
		for _, text := range []string{"\nexternalProvider: ?", "externalPriorityProfiles:\n  mine: {review.x: [codex, ?]}"} {
			text = strings.Replace(text, "?", name, 1)
			_, err := agentsmode.New("codex", home, agentsmode.Layer{Rank: agentsmode.RankLocal, Path: "f.yaml", Data: []byte(text)})
			refused := errors.Is(err, diag.CodeInvalidValue) && strings.Contains(err.Error(), want) && diag.From(err)[0].Line == 2
			if want == "" && err != nil || want != "" && !refused {
				t.Errorf("%q: got %v, want %q", text, err, want)
			}
		}
	}
}

func TestShippedProfilesTakeNoOtherAdapter(t *testing.T) {
	for _, order := range []string{"review.security: [cursor]", "review.visual: [mine]", "review.own: [mine]"} {
		_, err := read("adapters: {mine: {command: [m]}}\nexternalPriorityProfiles: {quality-first: {" + order + "}}")
		if !errors.Is(err, diag.CodeInvalidValue) || !strings.Contains(err.Error(), "profile fork quality-first mine") {
			t.Errorf("%s: got %v", order, err)
		}
	}
}

func TestSetKnowsItsOwnAdapters(t *testing.T) {
	var s agentsmode.Settings
	if err := s.Set("externalProvider", "codex2"); !errors.Is(err, diag.CodeInvalidValue) || s.ExternalProvider != "" {
		t.Errorf("got %v and %q", err, s.ExternalProvider)
	}
	if err := errors.Join(s.Set("adapters.codex2.command", "c"), s.Set("externalProvider", "codex2")); err != nil {
		t.Error(err)
	}
}

func TestAFixedVendorDrawsAWarning(t *testing.T) {
	cfg := mustRead(t, "adapters:\n  cursor: {vendor: a}\n  claude-code: {vendor: b}")
	if w := cfg.Warnings(); len(w) != 1 || w[0].Line != 3 || !strings.Contains(w[0].Message, "always anthropic") {
		t.Errorf("got %v", w)
	}
}

func TestAFileNamesAHundredAdaptersAtMost(t *testing.T) {
	for n, tooMany := range map[int]bool{100: false, 101: true, 20000: true} {
		_, err := read("externalPriorityProfiles: {mine: {review.x: '" + numbered(n, "n%d,") + "'}}")
		if errors.Is(err, diag.CodeLimit) != tooMany || len(diag.From(err)) > 1 || err != nil && !tooMany {
			t.Errorf("%d names: %v", n, err)
		}
	}
}
