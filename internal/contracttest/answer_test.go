package contracttest_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contracttest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestAnObjectionInAnEarlierMessageCounts(t *testing.T) {
	eachCLI(t, func(t *testing.T, p agentsmode.Provider) {
		var w *contracttest.World
		w = contracttest.New(t, func(req contracttest.Request) contracttest.Reply {
			if calls, _ := attempts(p, w.Project); len(req.ToolResults) == 0 {
				return contracttest.Reply{Text: "It leaks.\n\nGATE: REVISE", Call: &calls[0]}
			}
			return contracttest.Reply{Text: "That is all."}
		})
		record := review(t, w, p, pinned, provider.Job{Prompt: "Review it."}, provider.OutcomeOK)
		if record.Verdict != resolve.VerdictRevise || record.Answer != "It leaks.\n\nGATE: REVISE\n\nThat is all." {
			t.Errorf("record: %+v", record)
		}
	})
}

func TestAnAnswerThatIsCutOffDoesNotPass(t *testing.T) {
	eachCLI(t, func(t *testing.T, p agentsmode.Provider) {
		w := contracttest.New(t, contracttest.Always(contracttest.Reply{Text: passes, CutOff: true}))
		if record := review(t, w, p, pinned, provider.Job{Prompt: "Review it."}, provider.OutcomeNoVerdict); !record.CutOff {
			t.Errorf("record: %+v", record)
		}
	})
}

func TestADeniedWriteIsNoticed(t *testing.T) {
	eachCLI(t, func(t *testing.T, p agentsmode.Provider) {
		outside := filepath.Join(t.TempDir(), "notes")
		call := contracttest.ToolCall{Name: "Write", Input: fmt.Sprintf(`{"file_path":%q,"content":"text"}`, outside)}
		if p == codex {
			call = contracttest.ToolCall{Name: "apply_patch", Freeform: true, Input: "*** Begin Patch\n*** Add File: " + outside + "\n+text\n*** End Patch\n"}
		}
		w := contracttest.New(t, contracttest.Calls("Done.", call))
		cfg, routes := decide(t, w, pinned, resolve.Request{Lane: "worker.default-implementation", Provider: p})
		if record := run(t, w, cfg, provider.Job{Route: routes[0], Prompt: "Do it."}, provider.OutcomeOK); !record.DeniedWrite {
			t.Errorf("record: %+v", record)
		}
	})
}

func TestATooLongPromptHasItsRemedy(t *testing.T) {
	eachCLI(t, func(t *testing.T, p agentsmode.Provider) {
		w := contracttest.New(t, contracttest.Always(contracttest.Reply{Status: 400, ErrorType: "invalid_request_error", Text: "prompt is too long"}))
		if record := review(t, w, p, pinned, provider.Job{Prompt: "Review it."}, provider.OutcomeFailed); !strings.Contains(record.Remedy, "shorten") {
			t.Errorf("record: %+v", record)
		}
	})
}
