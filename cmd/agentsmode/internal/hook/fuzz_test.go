package hook

import (
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

// FuzzReadCommand holds that no text hides a push before it, and that no quoted text counts as one.
func FuzzReadCommand(f *testing.F) {
	for _, seed := range []string{
		"cd x && git -C y push -u origin +a:b", `A=1 env -C ~/x bash -lc "gh pr create -B$A"`, "sh <<END\ngit push $(pwd)\nEND",
		"f() { for a in b; do export c=${a:-d} || cd -; done; }; case $c in e) git commit -am x >f | xargs git push;; esac",
		"$a = & 'git' push; if ($?) { sl -Path @\"\n\"@ } <# #> $env:A=(b) `\n >$null",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if sends := readCommand("git push first\n"+text, "dir"); len(sends) == 0 || sends[0].remote != "first" {
			t.Errorf("the first push is read as %+v", sends)
		}
		if sends := readPowerShell("git push first\n"+text, "dir"); len(sends) == 0 || sends[0].remote != "first" {
			t.Errorf("PowerShell's first push is read as %+v", sends)
		}
		word, err := syntax.Quote(text, syntax.LangBash)
		if err == nil && len(readCommand(strings.Repeat("git commit -m "+word+"\n", 2), "dir")) > 0 {
			t.Errorf("the message %s is read as a push", word)
		}
	})
}

func TestGitBashsPathsAreReadOnlyOnWindows(t *testing.T) {
	for path, want := range map[string]string{"/c/x y": "c:/x y", "/c": "c:/", "/tmp/x": "/tmp/x", "c/x": "c/x"} {
		if got := fromGitBash("windows", path); got != want || fromGitBash("linux", path) != path {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
