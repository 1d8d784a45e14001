package contracttest_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contracttest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestEachMessageAndToolIsToldAndAnEarlierObjectionCounts(t *testing.T) {
	eachCLI(t, func(t *testing.T, p agentsmode.Provider) {
		var w *contracttest.World
		w = contracttest.New(t, func(req contracttest.Request) contracttest.Reply {
			if calls, _ := attempts(p, w.Project); len(req.ToolResults) == 0 {
				return contracttest.Reply{Text: "It leaks.\n\nGATE: REVISE", Call: &calls[0]}
			}
			return contracttest.Reply{Text: "That is all."}
		})
		var told []provider.Activity
		job := provider.Job{Prompt: "Review it.", Notify: func(a provider.Activity) { told = append(told, a) }}
		record := review(t, w, p, pinned, job, provider.OutcomeOK)
		tool := map[agentsmode.Provider]string{codex: "shell", claude: "Read", openCode: "read", copilot: "view"}[p]
		if len(told) != 3 || told[0].Text != "It leaks.\n\nGATE: REVISE" || told[2].Text != "That is all." ||
			told[1].Tool != tool || !strings.Contains(told[1].Text, "README.md") {
			t.Errorf("want a message, %s on README.md, and a message: %+v", tool, told)
		}
		if want := usage(2); record.Tokens != want {
			t.Errorf("tokens %+v, want %+v", record.Tokens, want)
		}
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
		w := contracttest.New(t, contracttest.Calls("Done.", write(p, outside)))
		cfg, routes := decide(t, w, pinned, resolve.Request{Lane: "worker.default-implementation", Provider: p})
		want := provider.OutcomeOK
		if p == openCode {
			want = provider.OutcomeNoVerdict // it stops there, with no answer
		}
		if record := run(t, w, cfg, provider.Job{Route: routes[0], Prompt: "Do it."}, want); !record.DeniedWrite {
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

func TestCopilotKeepsTheStartOfAnAnswerThatItContinues(t *testing.T) {
	t.Parallel()
	w := contracttest.New(t, func(req contracttest.Request) contracttest.Reply {
		if strings.Contains(req.Text, "It leaks.") {
			return contracttest.Reply{Text: "That is all."}
		}
		return contracttest.Reply{Text: "It leaks.\n\nGATE: REVISE", CutOff: true}
	})
	contracttest.Write(t, filepath.Join(w.Home, ".copilot", "settings.json"), `{"stream":false}`)
	record := review(t, w, copilot, pinned, provider.Job{Prompt: "Review it."}, provider.OutcomeOK)
	if record.Verdict != resolve.VerdictRevise || !strings.HasSuffix(record.Answer, "That is all.") {
		t.Errorf("record: %+v", record)
	}
}

// Its words for this speak of a budget, which must not be taken for a lack of credit.
func TestCopilotRefusesAPromptAboveItsModelsLimit(t *testing.T) {
	t.Parallel()
	w := contracttest.New(t, contracttest.Always(contracttest.Reply{Text: passes}))
	job := provider.Job{Prompt: strings.Repeat("Some plain words on a line.\n", 30_000)}
	record := review(t, w, copilot, pinned, job, provider.OutcomeFailed)
	if !strings.Contains(record.Remedy, "shorten") || len(w.Requests()) > 0 {
		t.Errorf("after %d requests: %+v", len(w.Requests()), record)
	}
}
