package ledger_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/resolve/ledger"
)

func TestWhatKeepsAnItemOpen(t *testing.T) {
	var (
		launches = line("1", "running", "none", codex) + line("2", "running", "none", codex)
		split    = launches + line("1", "revise", "REVISE", codex) + line("2", "completed", "PASS", codex, proof)
		revise   = line("1", "revise", "REVISE")
		revise2  = line("1", "revise", "REVISE", v2)
		pass     = line("9", "completed", "PASS", proof)
		advisory = line("9", "completed", "advisory", proof)
		closes   = `"closesRunIds":["run-0001"]`
	)
	for name, c := range map[string][2]string{
		"no events":                  {"\n", "0:invalid-value"},
		"killed while running":       {launches, "1:unfinished 2:unfinished"},
		"a pass ends no other run":   {launches + pass, "1:unfinished 2:unfinished"},
		"planned, run and passed":    {line("9", "planned", "none") + line("9", "running", "none") + pass, ""},
		"opinions do not overrule":   {split, "3:objection 4:no-gate"},
		"the gate says revise":       {split + line("3", "revise", "REVISE"), "3:objection 5:objection"},
		"the second round passes":    {split + line("3", "revise", "REVISE") + pass, ""},
		"advice closes no revise":    {split + advisory, "3:objection"},
		"killed before the gate":     {line("1", "running", "none") + line("1", "completed", "PASS", codex, proof), "2:no-gate"},
		"none is no gate":            {line("1", "running", "none") + line("1", "blocked", "none", codex) + line("2", "completed", "none"), "2:no-gate"},
		"standby made up for it":     {launches + line("1", "blocked", "BLOCKED:dependency", codex) + line("2", "completed", "PASS", codex, proof) + pass, ""},
		"a consultant only advises":  {line("1", "running", "none") + line("1", "revise", "REVISE", codex, `"executionRole":"consultant"`) + advisory, ""},
		"a pass must come later":     {pass + revise, "2:objection"},
		"scope is a set":             {revise + line("9", "completed", "PASS", proof, `"scope":["b","a","b"]`), ""},
		"another scope":              {revise + line("9", "completed", "PASS", proof, `"scope":["a b"]`), "1:objection"},
		"another role":               {revise + line("9", "completed", "PASS", proof, `"role":"lead"`), "1:objection"},
		"a bare pass closes nothing": {revise + line("9", "revise", "PASS"), "2:invalid-value 2:invalid-value 2:invalid-value 1:objection"},
		"the artifact is gone":       {line("9", "completed", "advisory", proof, `"artifact":"gone.md"`), "1:not-found"},
		"an id is used again":        {pass + pass, "2:duplicate-key"},
		"version 2 must be named":    {revise2 + line("9", "completed", "PASS", proof, v2), "1:objection"},
		"version 2 is named":         {revise2 + line("9", "completed", "PASS", proof, v2, closes), ""},
		"version 2 is waived":        {objection(class("other")) + waiver("user"), ""},
		"advice cannot name it":      {revise2 + line("9", "completed", "advisory", proof, v2, closes), "1:objection"},
		"a status objects":           {line("1", "revise", "none") + line("2", "blocked", "none", v2), "1:objection 2:objection"},
		"a return objects":           {line("1", "completed", "RETURN(dev)") + advisory, "1:objection"},
		"a pass closes those":        {line("1", "blocked", "none") + line("2", "completed", "RETURN(dev)", v2) + pass, ""},
		"an opinion's status stands": {launches + line("1", "revise", "none", codex) + line("2", "blocked", "none", codex) + advisory, "3:objection"},
		"named before it exists":     {line("9", "completed", "PASS", proof, v2, closes) + revise2, "1:not-found 2:objection"},
	} {
		t.Run(name, func(t *testing.T) { equal(t, c[1], standing(t, item(t, c[0]))) })
	}
}

func TestAnOpinionIsNotAccepted(t *testing.T) {
	s, err := ledger.Status(item(t, line("1", "running", "none")+line("1", "completed", "PASS", codex, proof)))
	must(t, err)
	equal(t, "", s.LastAccepted)
}

func TestAnArtifactMayLieInTheProject(t *testing.T) {
	project := item(t, "")
	dir := filepath.Join(project, "work-items", "active", "login")
	must(t, os.MkdirAll(dir, 0o777))
	must(t, os.WriteFile(filepath.Join(dir, ledger.FileName), []byte(line("1", "completed", "PASS", proof)), 0o666))
	equal(t, "", standing(t, dir))
}

// The samples stand for ledgers that users have. Never edit them.
func TestFrozenSamples(t *testing.T) {
	for dir, want := range map[string]string{
		"testdata/v1": "4:objection 5:unfinished",
		"testdata/v2": "5:invalid-value 2:objection 3:objection", // its waiver has no evidence
	} {
		equal(t, want, standing(t, dir))
		events, _ := read(dir)
		copied := item(t, "")
		for _, e := range events {
			_, err := ledger.Append(t.Context(), copied, e)
			must(t, err)
		}
		equal(t, strings.ReplaceAll(content(t, dir), "\r", ""), content(t, copied))
	}
}

// BenchmarkCheck reports the same ns/event at both sizes if the time is linear.
func BenchmarkCheck(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			var text strings.Builder
			for i := range n / 4 { // each round leaves an objection open
				id, scope := strconv.Itoa(i), `"scope":["`+strconv.Itoa(i)+`"]`
				text.WriteString(line(id, "running", "none", scope) + line(id, "completed", "PASS", codex, proof, scope) +
					line(id+"g", "completed", "PASS", proof, scope) + line(id+"r", "revise", "REVISE"))
			}
			dir := item(b, text.String())
			for b.Loop() {
				report, err := ledger.Check(dir)
				must(b, err)
				equal(b, [2]int{n, n / 4}, [2]int{report.Events, len(report.Diagnostics)})
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/event")
		})
	}
}
