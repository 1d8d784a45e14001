package main

import (
	"os"
	"strings"
	"testing"
)

func TestRun(t *testing.T) {
	scratch := t.TempDir()
	for _, name := range []string{"TMPDIR", "TMP", "HOME", "USERPROFILE", "XDG_STATE_HOME"} {
		t.Setenv(name, scratch)
	}
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	_, edited, _ := strings.Cut(out.String(), "== After an edit")
	for _, want := range []string{
		"# Policy for the billing service.\n\ndelegationMode: auto", "# the audit needs it\nmcpMode: force",
		"reserveResolver: disabled", "review.ui-visual-correctness: 2", "ticket: {id: OPS-7}",
	} {
		if !strings.Contains(edited, want) {
			t.Errorf("%q is missing from the last step of:\n%s", want, &out)
		}
	}
	if entries, err := os.ReadDir(scratch); len(entries) > 0 || err != nil {
		t.Errorf("left behind %v, error %v", entries, err)
	}
}
