package resolve_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
)

type (
	request = resolve.Request
	facts   = resolve.Facts
	down    = map[agentsmode.Candidate]string
	trust   = map[agentsmode.Provider]bool
)

var hosts = []agentsmode.Host{"codex", "claude", "gemini", "qwen"}

// tester is what testing.T and rapid.T share.
type tester interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// config layers a project file over a global one.
func config(t tester, host agentsmode.Host, project string, global ...string) *agentsmode.Config {
	t.Helper()
	cfg, err := agentsmode.New(host,
		agentsmode.Layer{Rank: agentsmode.RankLocal, Path: "project.yaml", Data: []byte(project)},
		agentsmode.Layer{Rank: agentsmode.RankGlobal, Path: "global.yaml", Data: []byte(strings.Join(global, "\n"))})
	if err != nil {
		t.Fatalf("%v", err)
	}
	return cfg
}

func decide(t tester, cfg *agentsmode.Config, req request, f facts) resolve.Decision {
	t.Helper()
	d, err := resolve.Decide(cfg, req, f)
	if err != nil {
		t.Fatalf("Decide(%+v): %v", req, err)
	}
	return d
}

func equal[T any](t tester, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func candidates(routes ...[]resolve.Route) string {
	var names []string
	for _, r := range slices.Concat(routes...) {
		names = append(names, string(r.Candidate))
	}
	return strings.Join(names, " ")
}

// outline writes a decision as "status reason routes +standby -skipped:reason !warning".
func outline(d resolve.Decision) string {
	words := []string{string(d.Status), string(d.Reason), candidates(d.Routes)}
	for _, r := range d.Standby {
		words = append(words, "+"+string(r.Candidate))
	}
	for _, s := range d.Skipped {
		words = append(words, fmt.Sprintf("-%s:%s", s.Candidate, s.Reason))
	}
	for _, w := range d.Warnings {
		words = append(words, "!"+string(w.Code))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// roundTrip returns v after a trip through JSON, in which nothing may be null.
func roundTrip[T any](t tester, v T) (back T) {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil || bytes.Contains(data, []byte("null")) {
		t.Fatalf("JSON is %s, error %v", data, err)
	}
	if err := json.Unmarshal(data, &back); err != nil {
		t.Fatalf("%v", err)
	}
	return back
}

func refused(t tester, err error, code diag.Code, text string) {
	t.Helper()
	if !errors.Is(err, code) || !strings.Contains(err.Error(), text) || diag.From(err)[0].Remedy == "" {
		t.Errorf("got the error %v; want %s with %q and a remedy", err, code, text)
	}
}
