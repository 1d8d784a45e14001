package change

import (
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzContent(f *testing.F) {
	const event = `{"schemaVersion":1,"runId":"r","role":"r","status":"s"}`
	for _, seed := range []string{"a\n", "\xFF\xFEa\x00", "\x00\xE9\"\\", event} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		shown := visible(content)
		if !utf8.ValidString(shown) || strings.Contains(shown, "\x00") {
			t.Errorf("shown as %q", shown)
		}
		if shown == content && judge([]byte(content)).hidden == Binary {
			t.Error("plain text counts as binary")
		}
		if holds([]byte("#!/bin/sh\n"+content)) != holdsOther {
			t.Error("a script counts as a ledger")
		}
		if holds([]byte(content)) == holdsEvents && !strings.Contains(content, "{") {
			t.Error("a ledger has no object")
		}
		quoted := quote(content)
		unquoted, _ := strconv.Unquote(quoted)
		if quoted != content && unquoted != content || strings.Contains(quoted, "\n") || !utf8.ValidString(quoted) {
			t.Errorf("quoted as %q", quoted)
		}
	})
}
