package complexity_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/complexity"
)

const (
	hard    = agentsmode.TierComplex
	mid     = agentsmode.TierMid
	routine = agentsmode.TierRoutine
)

// baseline is the substring classifier that ours is measured against.
func baseline(task string) complexity.Result {
	has := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(strings.ToLower(task), w) })
	}
	switch {
	case utf8.RuneCountInString(task) > 1500,
		has("refactor", "architect", "migrate", "migration", "debug", "security", "across the codebase", "rewrite", "design"):
		return complexity.Result{Tier: hard}
	case has("rename", "format", "typo", "add a comment", "docstring", "lint", "remove unused", "fix indentation"):
		return complexity.Result{Tier: routine}
	}
	return complexity.Result{Tier: mid}
}

// score returns the percentages of prompts that are right, and of hard ones that are called routine.
func score(t *testing.T, name string, classify complexity.Classifier, prompts []complexity.Prompt) (right, cheapened float64) {
	t.Helper()
	n := map[[2]agentsmode.Tier]int{}
	for _, p := range prompts {
		n[[2]agentsmode.Tier{p.Tier, classify(p.Text).Tier}]++
	}
	row := func(label agentsmode.Tier) [3]int {
		return [3]int{n[[2]agentsmode.Tier{label, hard}], n[[2]agentsmode.Tier{label, mid}], n[[2]agentsmode.Tier{label, routine}]}
	}
	h, m, r := row(hard), row(mid), row(routine)
	right = 100 * float64(h[0]+m[1]+r[2]) / float64(len(prompts))
	cheapened = 100 * float64(h[2]) / float64(h[0]+h[1]+h[2])
	t.Logf("%-8s %.1f%% of %d right, %.1f%% of hard tasks called routine; called [COMPLEX MID ROUTINE]: COMPLEX %v, MID %v, ROUTINE %v",
		name, right, len(prompts), cheapened, h, m, r)
	return right, cheapened
}

// checkAccuracy scores both classifiers, and holds ours to the targets.
func checkAccuracy(t *testing.T, prompts []complexity.Prompt) {
	t.Helper()
	score(t, "baseline", baseline, prompts)
	right, cheapened := score(t, "ours", complexity.Classify, prompts)
	if right < 88 {
		t.Error("want at least 88% right")
	}
	if cheapened >= 2 {
		t.Error("want under 2% of hard tasks called routine")
	}
}

func TestAccuracyOnTuningPrompts(t *testing.T) {
	prompts := complexity.ReadPrompts(t, "testdata/tuning.tsv")
	for _, p := range prompts {
		if got := complexity.Classify(p.Text); got.Tier != p.Tier {
			t.Logf("%s called %s: %q %v", p.Tier, got.Tier, p.Text, got.Reasons)
		}
	}
	checkAccuracy(t, prompts)
}

// Only totals are logged: rules that were fitted to these prompts' misses would make the figure worthless.
func TestAccuracyOnHeldOutPrompts(t *testing.T) {
	checkAccuracy(t, complexity.ReadPrompts(t, "testdata/heldout.tsv"))
}

// TestAccuracyOnRealIssues scores a file that is no part of the project; docs/performance.md says what it holds.
func TestAccuracyOnRealIssues(t *testing.T) {
	data, err := os.ReadFile("../../../shared/data/tasks/swe-bench.jsonl")
	if err != nil {
		t.Skip("the labelled issues are not beside this checkout")
	}
	var issues []complexity.Prompt
	for line := range bytes.Lines(data) {
		var issue complexity.Prompt
		if err := json.Unmarshal(line, &issue); err != nil {
			t.Fatal(err)
		}
		issues = append(issues, issue)
	}
	score(t, "all MID", func(string) complexity.Result { return complexity.Result{Tier: mid} }, issues)
	if _, cheapened := score(t, "ours", complexity.Classify, issues); cheapened >= 2 {
		t.Error("want under 2% of hard tasks called routine")
	}
}
