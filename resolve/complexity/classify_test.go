package complexity_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/complexity"
)

func TestPlainCasesAgreeWithTheBaseline(t *testing.T) {
	for _, task := range []string{
		"", "add a login page", "implement a new endpoint", strings.Repeat("a", 1500) + "b", strings.Repeat("and then the next ", 90),
		"refactor", "Refactor the auth module", "review the architecture", "architect a job queue", "migrate the database",
		"plan the migration", "migration", "debug the login flow", "debug the failing test", "fix the security issue", "security",
		"rename foo across the codebase", "redesign the dashboard", "rewrite the parser", "design a new API", "design the settings page",
		"rename x to y", "reformat this file", "format the code", "format", "fix a typo", "add a comment to this function",
		"add a docstring", "lint", "fix lint errors", "remove unused imports", "fix indentation", "refactor and rename the module",
	} {
		if got, want := complexity.Classify(task), baseline(task).Tier; got.Tier != want {
			t.Errorf("%.60q is %v, want %s", task, got, want)
		}
	}
}

type prompt struct {
	tier agentsmode.Tier
	text string
}

// Retraining must not let a keyword's object outweigh it.
func TestPlainVerbsDecideWhateverTheirObject(t *testing.T) {
	for verb, want := range map[string]agentsmode.Tier{
		"refactor": hard, "redesign": hard, "rewrite": hard, "migrate": hard, "debug": hard, "design": hard, "architect": hard,
		"rename": routine, "reformat": routine, "format": routine, "lint": routine, "fix a typo in": routine,
		"add a comment to": routine, "add a docstring to": routine, "remove unused code from": routine, "fix indentation in": routine,
	} {
		for _, object := range []string{"the parser", "the user service", "the login page", "this module", "the database layer", "the API"} {
			if got := complexity.Classify(verb + " " + object); got.Tier != want {
				t.Errorf("%s %s is %v, want %s", verb, object, got, want)
			}
		}
	}
}

var cases = map[string][]prompt{
	"whole words": {{mid, "show more information on the page"}, {mid, "add a designer field"}, {mid, "add a splinter counter"}},
	"inflections": {{hard, "migrating the orders to postgres"}, {hard, "it deadlocked"}, {routine, "two typos"}, {hard, "optimise throughput"}},
	"names": {
		{mid, "add a test for migrate.go"}, {mid, "add a field to securityContext"}, {mid, "look at internal/refactor"},
		{mid, "see https://example.com/security/redesign"}, {mid, "call `deadlock` here"}, {mid, "call fix_typo here"},
		{mid, "call redesign() here"}, {mid, "support --debug"}, {routine, `change the title to "Security architecture"`},
	},
	"pasted text": {
		{routine, "fix the typo\n```\ndeadlock redesign\n" + strings.Repeat("some more output\n", 200) + "```"},
		{routine, "fix the typo\r\n2025-01-02 10:00:00 memory leak\r\n[ERROR] deadlock\r\nif deadlock {\r\n"},
		{mid, "handle this\n" + strings.Repeat("  at com.example.Security.debug(Security.java:1)\n", 200)},
		{mid, "add tests for " + strings.Repeat("src/some/file.go ", 200)},
		{hard, "```\nlog\n```\nfind the memory leak"},
		{hard, `"find the memory leak"`},
	},
	"negation": {
		{routine, "do not refactor, just fix the typo"}, {routine, "Don’t refactor or redesign anything. Rename x to y"},
		{mid, "add a button without a big refactor or rewrite"}, {mid, "no need to redesign it, add a button"},
		{hard, "don't rename anything, find the deadlock"}, {hard, "I don't know why the worker stalls"},
		{hard, "the cache is not thread safe"}, {mid, "don't just bump the timeout"},
	},
	"verb or noun": {
		{mid, "support the new wire format"}, {routine, "format the file"}, {mid, "add a debug flag"},
		{mid, "build the page from the design"}, {mid, "let users rename folders"},
	},
	"faults": {
		{mid, "the label shows the wrong value after I change the default to 5"},
		{mid, "Default timeout is ignored\n\nSteps to reproduce: set the timeout to 5.\nExpected 5, actual 30.\n\n### Version\nnumpy: 1.26.4\n- OS: Ubuntu 22.04"},
		{mid, "Export drops rows\n\nVersion 2.3.1\nPython version: 3.12.1\npandas==2.2.0"},
		{mid, "Export fails\n\nTo reproduce:\n" + strings.Repeat("Then I opened the page and looked at the rows that it had.\n", 40)},
		{hard, "Export fails\n\nIt is a deadlock between the two workers.\n" + strings.Repeat("Then I opened it once more.\n", 80)},
		{routine, "the build fails because of a typo in main.go"},
	},
	"more signs": {
		{hard, "fix the deadlock"}, {hard, "there is a race condition"}, {hard, "memory leak"}, {hard, "it fails only in prod"},
		{routine, "bump the version"}, {routine, "sort imports"},
	},
	"numbers":          {{hard, "bump django 2.2 to 5.0"}, {routine, "bump django 5.0.1 to 5.0.2"}},
	"no sign":          {{mid, "hello"}, {mid, "lorem ipsum dolor sit amet"}, {mid, "main.go"}, {mid, "42"}, {mid, "zqx wvb"}},
	"topic of a chore": {{routine, "fix the typo in the deadlock warning"}, {hard, "fix the typo and the deadlock"}},
	"other languages": {
		{mid, "Bitte das Design der Architektur prüfen"}, {mid, "corrige le typo dans la page"}, {mid, "исправь deadlock в планировщике"},
		{mid, "认证模块需要 refactor 并且修复问题"}, {mid, strings.Repeat("das ist nicht gut ", 200)}, {routine, "fix the typo in café"},
	},
}

func TestClassify(t *testing.T) {
	for name, prompts := range cases {
		t.Run(name, func(t *testing.T) {
			for _, p := range prompts {
				if got := complexity.Classify(p.text); got.Tier != p.tier {
					t.Errorf("%.80q is %v, want %s", p.text, got, p.tier)
				}
			}
		})
	}
}

func TestReasonsQuoteTheWordsThatDecided(t *testing.T) {
	got := complexity.Classify("Migrating will expose a Race Condition")
	for _, want := range []string{`"race condition"`, `"migrating"`} {
		if !slices.Contains(got.Reasons, want) {
			t.Errorf("%s is not among %v", want, got.Reasons)
		}
	}
}

func FuzzClassify(f *testing.F) {
	for _, prompts := range cases {
		for _, p := range prompts {
			f.Add(p.text[:min(len(p.text), 200)])
		}
	}
	f.Fuzz(func(t *testing.T, task string) {
		got := complexity.Classify(task)
		if !slices.Contains([]agentsmode.Tier{hard, mid, routine}, got.Tier) || len(got.Reasons) == 0 {
			t.Fatalf("got %v", got)
		}
		for _, reason := range got.Reasons {
			if !utf8.ValidString(reason) || strings.ContainsAny(reason, "\n\x1b") {
				t.Errorf("the reason %q is not one line of text", reason)
			}
		}
		if diff := cmp.Diff(got, complexity.Classify(task)); diff != "" {
			t.Errorf("a second call differs:\n%s", diff)
		}
	})
}

// BenchmarkClassify shows linear time as a rate that holds from one size to the next.
func BenchmarkClassify(b *testing.B) {
	for _, text := range [][2]string{
		{"prose", "please change the timeout in api.go and don't refactor the worker. "},
		{"names", "set a.go 1 to "},
		{"log", "2025-01-02 10:00:00 ERROR deadlock detected\n"},
		{"quotes", "“a ‘b "},
	} {
		for _, size := range []int{16 << 10, 128 << 10, 1 << 20} {
			task := strings.Repeat(text[1], size/len(text[1]))
			b.Run(fmt.Sprintf("%s/%dKB", text[0], size>>10), func(b *testing.B) {
				b.SetBytes(int64(len(task)))
				for b.Loop() {
					complexity.Classify(task)
				}
			})
		}
	}
}
