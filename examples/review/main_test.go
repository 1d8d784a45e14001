package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

func TestTheBot(t *testing.T) {
	bin := standin.New(t)
	bin.Script("codex", standin.CodexAnswers("GATE: PASS"))
	t.Setenv("PATH", bin.Dir)
	t.Setenv("HOME", t.TempDir())

	var calls atomic.Int32
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		calls.Add(1)
		prompt, _ := io.ReadAll(r.Body)
		answer, finish := dispatchtest.Findings("PASS").Answer, "stop"
		switch {
		case bytes.Contains(prompt, []byte("+open door")):
			answer = dispatchtest.Findings("REVISE", finding.Note{Severity: "high", File: "change.txt", Line: 1, Title: "An open door"}).Answer
		case bytes.Contains(prompt, []byte("+too long")):
			finish = "length"
		case bytes.Contains(prompt, []byte("+too often")):
			w.Header().Set("Retry-After", "30")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		fmt.Fprintf(w, `{"choices":[{"message":{"content":%q},"finish_reason":%q}]}`, answer, finish)
	}))
	defer endpoint.Close()

	// The tenant's policy names a CLI, which must not start.
	layer := agentsmodetest.Local("externalProvider: codex")
	layer.Rank = agentsmode.RankSharedProject
	tenant := dispatchtest.NewProject(t, agentsmode.HostClaude, layer)
	b := bot{name: "acme/shop", base: "main", pull: 7, url: endpoint.URL, model: "small-7b", data: t.TempDir()}
	for _, step := range []struct {
		text, want  string
		code, calls int
	}{
		{"open door\n", "change.txt:1: An open door", 1, 1},
		{"", "from an earlier review", 1, 0},
		{"shut door\n", "Gone since the last review", 0, 1},
		{strings.Repeat("a long line of text\n", 2500), "Review: PASS", 0, 4},
		{"too long\n", "no verdict", 3, 2},
		{"too often\n", "local: rate-limited", 3, 1},
		{"", "local is unavailable", 3, 0},
	} {
		if step.text != "" {
			tenant.Commit("change.txt", step.text)
		}
		tenant.Git("update-ref", "refs/pull/7/head", "HEAD")
		b.clone = filepath.Join(t.TempDir(), "clone.git")
		tenant.Git("clone", "--mirror", ".", b.clone)
		calls.Store(0)
		var out strings.Builder
		code := b.run(t.Context(), &out, &out)
		if code != step.code || int(calls.Load()) != step.calls || !strings.Contains(out.String(), step.want) {
			t.Errorf("%.20q: exit %d after %d calls:\n%s", step.text, code, calls.Load(), &out)
		}
	}
	if len(bin.Calls("codex")) > 0 {
		t.Error("a CLI was started")
	}
}
