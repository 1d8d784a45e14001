package provider_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

const (
	codexModels = `{"models":[{"slug":"new","upgrade":null},{"slug":"inner","visibility":"hide"},` +
		`{"slug":"old","upgrade":{"model":"new"}},{"slug":"gpt-5.5","upgrade":{"model":"new"}}]}`
	claudeModels = `{"type":"system"}` + "\nnot JSON\n" +
		`{"response":{"response":{"models":[{"value":"sonnet","resolvedModel":"claude-sonnet-9"}]}}}`
	copilotHelp = "  `theme`: colours\r\n    - \"dark\"\r\n\r\n  `model`: which one\r\n    - \"small\"\r\n\r\n  `x`: y\r\n    - \"z\""
)

// checkModels returns a line for each diagnostic.
func (w *world) checkModels(policy string) []string {
	w.write(w.home, ".agents-mode.yaml", policy)
	var lines []string
	for _, d := range provider.CheckModels(w.t.Context(), w.config(), w.opts) {
		lines = append(lines, fmt.Sprintf("%s %s %d: %s | %s", d.Severity, d.Code, d.Line, d.Message, d.Remedy))
	}
	return lines
}

func TestCheckModels(t *testing.T) {
	for policy, want := range map[string][]string{
		"externalCodexProfile: new-high\nadapters: {claude: {model: claude-sonnet-9}, copilot: {model: auto}}": nil,
		"\nexternalCodexProfile: old-ultra": {
			"warning stale-model 2: codex marks old (from externalCodexProfile) as superseded by new | set externalCodexProfile to new-ultra",
		},
		"routing:\n  ROUTINE: {model: gone}\n  MID: {adapter: copilot, model: z}": {
			"warning stale-model 3: copilot does not list z (from routing.MID.model) | set routing.MID.model to another model; copilot offers small, auto",
			"warning stale-model 2: codex does not list gone (from routing.ROUTINE.model) | set routing.ROUTINE.model to another model; codex offers new",
		},
		"externalModelMode: pinned-top-pro": {
			"warning stale-model 0: codex marks gpt-5.5 (built in, for pinned-top-pro) as superseded by new | set externalCodexProfile to new-xhigh",
			"note stale-model 0: codex does not list gpt-5.3-codex-spark (built in, for overflow); it is not used until",
			"note unchecked-model 1: opus (built in, for pinned-top-pro) is not among the models that claude lists, but it may still run | if it fails, set externalModelMode",
		},
		"adapters: {gemini: {model: a}}":                {"note unchecked-model 1: a (from adapters.gemini.model) was not checked: there is no known way"},
		"adapters: {opencode: {model: a}}":              {"note unchecked-model 1: a (from adapters.opencode.model) was not checked: opencode"},
		"adapters: {codex: {command: [cat], model: a}}": {"note unchecked-model 1: a (from adapters.codex.model) was not checked: codex has a command of your own"},
	} {
		t.Run(policy, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Script("codex", standin.Print(codexModels))
			w.Script("claude", standin.Print(claudeModels))
			w.Script("copilot", standin.Print(copilotHelp))
			if got := w.checkModels(policy); !slices.EqualFunc(got, want, strings.HasPrefix) {
				t.Errorf("got:\n%s", strings.Join(got, "\n"))
			}
			if calls := len(w.Calls("codex")); calls > 1 {
				t.Errorf("codex was started %d times", calls)
			}
		})
	}
}

func TestACLIThatListsNothingMakesNoModelStale(t *testing.T) {
	for _, body := range []string{"exit 2", standin.Print("Usage: codex"), standin.Print(`{"models":[]}`)} {
		w := newWorld(t)
		w.Script("codex", body)
		got := w.checkModels("reserveResolver: disabled\nexternalCodexProfile: old")
		if len(got) != 1 || !strings.Contains(got[0], "was not checked: codex printed no list") {
			t.Errorf("%s: got %q", body, got)
		}
	}
}

func TestCheckModelsStartsOnlyWhatMayAndCanAnswer(t *testing.T) {
	const pins = "reserveResolver: disabled\nadapters: {copilot: {model: old}}\n"
	for why, prepare := range map[string]func(*world){
		"is denied":    func(w *world) { w.write(w.project, ".agents-mode.yaml", "externalDeniedProviders: [copilot]") },
		"not trusted":  func(w *world) { w.write(w.project, ".agents-mode.yaml", "adapters: {copilot: {readOnlyArgs: [-x]}}") },
		"other models": func(w *world) { w.opts.Env = w.Env("COPILOT_PROVIDER_BASE_URL=set") },
	} {
		w := newWorld(t)
		w.Script("copilot", standin.Print(copilotHelp))
		prepare(w)
		if got := w.checkModels(pins); len(got) != 1 || !strings.Contains(got[0], why) || len(w.Calls("copilot")) > 0 {
			t.Errorf("%s: got %q, after %d calls", why, got, len(w.Calls("copilot")))
		}
	}
}

func TestARunOnAnUnknownModelNamesTheLineToChange(t *testing.T) {
	for message, isAboutTheModel := range map[string]bool{
		"The model `old` does not exist.":                    true,
		"The 'old' model is not supported on this plan.":     true,
		`{"error":{"code":"model_not_found"}}`:               true,
		"models/old is not found in this version of the API": true,
		"Unknown model: old":                                 true,
		"The file model.go was not found.":                   false,
		"The effort max is not supported with this model.":   false,
		"The model is not available: we are at capacity.":    false,
	} {
		w := newWorld(t)
		w.write(w.home, ".agents-mode.yaml", "mcpMode: auto\nadapters: {claude: {model: old}}")
		r := w.refuse("old", message, 0)
		want := "set adapters.claude.model to another model (" + filepath.Join(w.home, ".agents-mode.yaml") + ":2)"
		if r.Outcome != provider.OutcomeFailed || strings.Contains(r.Remedy, want) != isAboutTheModel {
			t.Errorf("%s: %s, with the remedy: %s", message, r.Outcome, r.Remedy)
		}
	}
	for model, want := range map[string]string{"typed": "another model than typed", "": "the settings of claude itself"} {
		if r := newWorld(t).refuse(model, "Unknown model.", 400); !strings.Contains(r.Remedy, want) {
			t.Errorf("%q: the remedy is: %s", model, r.Remedy)
		}
	}
}

func TestOpenCodesVagueErrorIsBlamedOnlyOnAnUnlistedModel(t *testing.T) {
	for model, isBlamed := range map[string]bool{"a/gone": true, "a/there": false} {
		w := newWorld(t)
		w.Script("opencode", `if [ "$1" = models ]; then `+standin.Print("a/there\n{\n}")+"exit; fi\n"+
			standin.Print(`{"type":"error","error":{"data":{"message":"Unexpected server error."}}}`)+"exit 1")
		route := readOnly("opencode")
		route.Model = model
		if r := w.run(route); strings.Contains(r.Remedy, "doctor --models") != isBlamed {
			t.Errorf("%s: %s; %s", model, r.Detail, r.Remedy)
		}
	}
}
