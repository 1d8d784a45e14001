package agentsmode_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

func FuzzLoad(f *testing.F) {
	for _, seed := range []string{
		"",
		"consultantMode: external # why\nPREFER_EXTERNAL_WORKER:yes\nreserveResolver: wrapper:/bin/x\n",
		"externalPriorityProfiles:\n  mine:\n    review.visual: [reserve, gemini, claude-secret]\n    a.b: claude > codex\n  empty: {}\n",
		"externalPriorityProfiles:\n\tbalanced:\n\t\treview.security:\n\t\t- codex\nexternalClaudeApiMode: disabled\n",
		"externalOpinionCounts: {review.security:2, worker.long-autonomous: \"3\", x: 2.0}\n",
		"externalOverflowLanes: [review.visual, worker.long-autonomous, x]\nexternalCodexProfile: a-high\n",
		"routing:\n  mid: {adapter: claude-code, model: m, effort: low}\nagentReasoningEffortOverrides:\n  A b: max\n",
		"adapters:\n  mine:\n    command: [run, '-p', \"a\\tb\"]\n    writeArgs: []\nrouting: {}\n",
		"base: &b {mcpMode: force}\n<<: *b\nnote: |+\n  # text\n\nlist:\n- !!str\n- ? a\n  : >-\n    b\n",
		"```yaml\r\n---\r\nmcpMode:\u00a0force\r\n...\r\n```",
		`{"mcpMode":"force","team":{"n":[1,2.5,null,0x1F]}}`,
		"\xff\xfea\x00:\x00 \x00b\x00",
		"<<<<<<< a\nx: 1\n=======\nx: 2\n>>>>>>> b\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		cfg, err := agentsmode.New(agentsmode.HostCodex, agentsmode.Layer{Rank: agentsmode.RankLocal, Path: "f.yaml", Data: data})
		if err != nil {
			var list diag.List
			if !errors.As(err, &list) || len(list.Filter(diag.SeverityError)) == 0 {
				t.Fatalf("the error is no list of diagnostics: %v", err)
			}
			checkComplete(t, list)
			return
		}
		checkComplete(t, append(cfg.Warnings(), cfg.Migrations()...))
		for key, value := range cfg.Unknown() {
			if !json.Valid(value) {
				t.Errorf("unknown key %q is not JSON: %s", key, value)
			}
		}
		again, err := agentsmode.New(agentsmode.HostCodex, agentsmode.Layer{Settings: cfg.Settings()})
		if err != nil {
			t.Fatalf("its own settings are refused: %v", err)
		}
		if again.Digest() != cfg.Digest() {
			t.Errorf("the settings changed on the way round:\n%s", cmp.Diff(cfg.Leaves(""), again.Leaves("")))
		}
	})
}

func checkComplete(t *testing.T, list diag.List) {
	t.Helper()
	for _, d := range list {
		if d.Path == "" || d.Line < 1 || d.Column < 1 || d.Code == "" || d.Remedy == "" && d.Severity != diag.SeverityNote {
			t.Errorf("incomplete diagnostic: %#v", d)
		}
		if len(d.Text()) > 4<<10 {
			t.Errorf("a diagnostic of %d bytes: %.200s", len(d.Text()), d.Text())
		}
	}
}
