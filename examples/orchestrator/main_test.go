package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/resolve"
)

func TestRun(t *testing.T) {
	temp := t.TempDir()
	for _, name := range []string{"TMPDIR", "TMP", "HOME", "USERPROFILE"} {
		t.Setenv(name, temp)
	}
	var out bytes.Buffer
	synctest.Test(t, func(t *testing.T) {
		if err := run(t.Context(), slog.New(slog.NewJSONHandler(&out, nil))); err != nil {
			t.Fatal(err)
		}
	})
	var got []string
	for line := range bytes.Lines(out.Bytes()) {
		var record struct {
			Project, Tenant, Msg, Reason, Policy string
			Routes                               []resolve.Route
		}
		if err := json.Unmarshal(line, &record); err != nil {
			t.Fatal(err)
		}
		event := fmt.Sprintf("%s: %s %s", record.Project+record.Tenant, record.Msg, record.Reason)
		for _, kept := range []string{"# Agreed with our auditors.", "maxRounds: 5 # each round costs money"} {
			if record.Msg == "policy stored" && !strings.Contains(record.Policy, kept) {
				t.Errorf("the stored policy lacks %q:\n%s", kept, record.Policy)
			}
		}
		for _, route := range record.Routes {
			event += string(route.Candidate) + " "
		}
		got = append(got, strings.TrimSpace(event))
	}
	want := []string{
		"bank: limits set", "bank: send out codex claude", "cafe: limits set", "cafe: send out codex",
		"bank: limits set", "bank: edit refused", "bank: policy stored", "bank: send out codex",
		"shop: policy loaded", "blog: policy loaded", "shop: send out codex", "blog: send out codex",
		"shop: policy loaded", "shop: send out codex claude", "blog: send out codex",
		"shop: do not run opinion-shortfall", "blog: send out claude",
		"shop: policy not reloaded", "shop: send out codex claude", "blog: send out codex",
		"shop: policy loaded", "shop: send out codex", "blog: send out codex",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("log (-want +got):\n%s", diff)
	}
	if left, err := os.ReadDir(temp); err != nil || len(left) > 0 {
		t.Errorf("left behind %v, error %v", left, err)
	}
}
