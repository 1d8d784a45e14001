package plan_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/plan"
)

func warnings(result plan.Integration, code diag.Code) diag.List {
	var found diag.List
	for _, w := range result.Warnings {
		if w.Code == code && w.Severity == diag.SeverityWarning && w.Remedy != "" {
			found = append(found, w)
		}
	}
	return found
}

// The worker changes three scripts and deletes a fourth, and main changes another.
// Each gate ends red, to be tried again.
func TestAChangeOfTheGatesFilesIsReported(t *testing.T) {
	p := newProject(t, `mkdir scripts ci; for f in scripts/check-all.sh ci/run ci/main ci/gone 'ci/my check'; do
		echo 'exit 1' > "$f"; chmod +x "$f"; done; ln -s ci/run link`)
	p.work("-A")
	p.sh(`echo true > ci/main; git commit -qam main; cd "$W"; git rm -q ci/gone
		for f in scripts/check-all.sh ci/run 'ci/my check'; do echo true > "$f"; done; git commit -qam lenient`)
	named := func(result plan.Integration) string {
		var names []string
		for _, w := range warnings(result, diag.CodeRiskyValue) {
			names = append(names, must(filepath.Rel(p.main, w.Path)))
		}
		return strings.Join(names, ", ")
	}
	for gate, want := range map[string]string{
		"./ci/run":                          "ci/run",
		"true&&sh ci//run>/dev/null":        "ci/run",
		"(cd ci && ./run)":                  "ci/run",
		`sh "ci/my check"`:                  "ci/my check",
		`sh ci/my\ check`:                   "ci/my check",
		`sh -c 'cd ci; sh "my check"'`:      "ci/my check",
		`"$PWD"/ci/run`:                     "ci/run",
		`"$(pwd)/ci/run"`:                   "ci/run",
		`'` + p.worker + `/ci/run'`:         "ci/run",
		"true --config=ci/run":              "ci/run",
		"./link":                            "ci/run",
		"test ! -e ci/gone":                 "ci/gone",
		"for f in ci/r*; do $f; done":       "ci/run",
		"ci/run; sh scripts/check-all.sh":   "ci/run, scripts/check-all.sh",
		"ci/main; ls ci ./...; echo run it": "",
	} {
		result := must(p.integrate(gate + "; false"))
		if got := named(result); got != want || result.Outcome != plan.OutcomeGateFailed {
			t.Errorf("%s: want %q, got %q in %+v", gate, want, got, result)
		}
	}
	result := must(p.Integrate(t.Context(), "a", plan.IntegrateOptions{}))
	equal(t, "scripts/check-all.sh", named(result))
	equal(t, true, result.Removed)
}

func TestOpenTasksAreReported(t *testing.T) {
	const open = "4: the plan has open tasks: 1 of 2, the first being 2. two"
	for name, c := range map[string]struct{ tickIn, gate, want string }{
		"merged":             {"", "true", open},
		"not merged":         {"", "false", open},
		"done in the worker": {"$W", "true", ""},
		"done, not merged":   {"$W", "false", ""},
		"done between them":  {"$M", "true", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "echo .harness/ >> .gitignore")
			p.work("-A")
			if c.tickIn != "" {
				dir := strings.NewReplacer("$W", p.worker, "$M", p.main).Replace(c.tickIn)
				must(must(plan.Open(plan.Options{Dir: dir, Env: p.env})).Done(t.Context(), 2, plan.DoneOptions{}))
			}
			result := must(p.integrate(c.gate))
			got := ""
			for _, w := range warnings(result, diag.CodeStillOpen) {
				got += fmt.Sprintf("%d: %s", w.Line, w.Message)
			}
			equal(t, c.want, got)
			equal(t, c.gate == "true", result.Removed)
		})
	}
}
