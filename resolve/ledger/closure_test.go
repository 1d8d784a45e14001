package ledger_test

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/ledger"
)

const (
	namesFirst = `"closesRunIds":["run-0001"]`
	asMain     = `"executionRole":"main"`
)

func manualCheck(ref string) string {
	return fmt.Sprintf(`"evidence":[{"kind":"manual-check","ref":%q}]`, ref)
}

func class(name string) string { return `"findingClass":"` + name + `"` }

func objection(more ...string) string {
	return line("1", "revise", "REVISE", append([]string{v2}, more...)...)
}

func closer(more ...string) string {
	return line("2", "completed", "PASS", append([]string{v2, proof, namesFirst}, more...)...)
}

func waiver(who string, more ...string) string {
	stock := []string{v2, namesFirst, manualCheck("agreed to drop run-0001, for now")}
	if who == "security-reviewer" {
		stock = append(stock, `"role":"security-reviewer"`, `"artifact":"review.md"`)
	}
	return line("2", "completed", "WAIVED:"+who, append(stock, more...)...)
}

// withdrawal returns the closure-invalidation of a line with the id run-0002.
func withdrawal(target string, more ...string) string {
	hash := fmt.Sprintf("%x", sha256.Sum256([]byte(strings.TrimSuffix(target, "\n"))))
	return line("3", "completed", "none", append([]string{
		v2, asMain, `"role":"lead"`, `"eventKind":"closure-invalidation"`, `"scope":["ledger-recovery:closure-invalidation"]`,
		`"invalidatesRunId":"run-0002"`, `"invalidatesEventSha256":"` + hash + `"`, manualCheck("run-0002 " + hash),
	}, more...)...)
}

func TestWhoMayCloseAnObjection(t *testing.T) {
	const (
		closed, refused = "", "2:invalid-value 1:objection"
		high, low       = `"effort":"high"`, `"effort":"low"`
		worker          = `"executionRole":"external-worker"`
	)
	old := func(more ...string) string { return line("1", "revise", "REVISE", more...) }
	for name, c := range map[string][2]string{
		"the reviewer":               {objection(`"artifact":"review.md"`, `"lane":"l"`) + closer(`"lane":"l"`), closed},
		"its stand-in":               {objection() + closer(`"role":"x"`, `"assignedRole":"qa"`, `"executionRole":"external-reviewer"`), closed},
		"the main run":               {objection(asMain) + closer(asMain), refused},
		"the lead":                   {objection() + closer(`"executionRole":"lead"`), refused},
		"a consultant":               {objection() + closer(`"executionRole":"consultant"`), refused},
		"a worker":                   {objection(worker) + closer(worker), refused},
		"a worker that was blocked":  {line("1", "blocked", "BLOCKED:dependency", v2, worker) + closer(worker), closed},
		"main, for a blocked review": {line("1", "blocked", "BLOCKED:dependency", v2) + closer(asMain), refused},
		"another role":               {objection() + closer(`"role":"dev"`), refused},
		"another artifact":           {objection(`"artifact":"design.md"`) + closer(), refused},
		"no lane":                    {objection(`"lane":"l"`) + closer(), refused},
		"less effort":                {objection(codex, high) + closer(codex, low), refused},
		"less effort elsewhere":      {objection(codex, high) + closer(low), closed},
		"more effort":                {objection(codex, low) + closer(codex, high), closed},
		"no effort":                  {objection(codex, low) + closer(), refused},
		"not authorizing":            {objection() + closer(`"authorizing":false`), refused},
		"nor by role and scope":      {old() + line("2", "completed", "PASS", v2, proof, `"authorizing": false`), "1:objection"},
		"refused, so not by scope":   {old() + closer(asMain), refused},
		"twice":                      {objection() + closer() + closer(`"runId":"run-0003"`), "3:invalid-value"},
		"named after a plain PASS":   {old() + line("9", "completed", "PASS", proof) + closer(), closed},
		"no objection":               {line("1", "completed", "none") + closer(), "2:invalid-value"},
		"all or none": {
			objection() + line("9", "revise", "REVISE", v2, `"role":"dev"`) + closer(`"closesRunIds":["run-0001","run-0009"]`),
			"3:invalid-value 1:objection 2:objection",
		},

		"a user":                        {objection(class("performance")) + waiver("user"), closed},
		"a user, security":              {objection(class("security")) + waiver("user"), refused},
		"a user, publication":           {objection(class("publication-safety")) + waiver("user"), refused},
		"a user, no class":              {objection() + waiver("user"), refused},
		"a user, a mistyped class":      {objection(class("Other")) + waiver("user"), refused},
		"a user, version 1":             {old() + waiver("user"), closed},
		"a user, a security lane":       {old(`"scope":["review.security"]`) + waiver("user"), refused},
		"a user, a security role":       {old(`"role":"security-auditor"`) + waiver("user"), refused},
		"a user, a class in version 1":  {old(class("security")) + waiver("user"), refused},
		"a longer id":                   {objection(class("other")) + waiver("user", manualCheck("run-0001-b xrun-0001")), refused},
		"evidence of another kind":      {objection(class("other")) + waiver("user", `"evidence":[{"kind":"log","ref":"run-0001"}]`), refused},
		"someone else":                  {objection(class("other")) + waiver("lead"), refused},
		"security":                      {objection(class("security")) + waiver("security-reviewer"), closed},
		"security, no class":            {objection() + waiver("security-reviewer"), closed},
		"security, an ordinary finding": {objection(class("other")) + waiver("security-reviewer"), refused},
		"security, said by main":        {objection() + waiver("security-reviewer", asMain), refused},
		"security, said by qa":          {objection() + waiver("security-reviewer", `"role":"qa"`), refused},
		"security, with no artifact":    {objection() + waiver("security-reviewer", `"artifact":"gone.md"`), refused},
	} {
		t.Run(name, func(t *testing.T) { equal(t, c[1], standing(t, item(t, c[0]))) })
	}
}

func TestARefusedLineCanBeWithdrawn(t *testing.T) {
	const stillRefused = "2:invalid-value 3:invalid-value 1:objection"
	var (
		bad      = closer(asMain)
		good     = closer(`"runId":"run-0004"`)
		dangling = closer(`"closesRunIds":["run-none"]`)
		terminal = closer(asMain, `"eventKind":"terminal"`, `"launchRunId":"run-0000"`)
		mended   = objection() + bad + withdrawal(bad) + good
	)
	for name, c := range map[string][2]string{
		"the objection stands":  {objection() + bad + withdrawal(bad), "1:objection"},
		"then closed":           {mended, ""},
		"saved on Windows":      {"\uFEFF" + strings.ReplaceAll(mended, "\n", " \r\n"), ""},
		"not withdrawn":         {objection() + bad + good, "2:invalid-value"},
		"a mistyped id":         {objection() + dangling + withdrawal(dangling), "1:objection"},
		"its run has not ended": {line("0", "running", "none", v2) + objection() + terminal + withdrawal(terminal), "1:unfinished 2:objection"},
		"another hash":          {objection() + bad + withdrawal(good), stillRefused},
		"not by the lead":       {objection() + bad + withdrawal(bad, `"role":"qa"`), stillRefused},
		"no evidence":           {objection() + bad + withdrawal(bad, manualCheck("run-0002")), stillRefused},
		"a sound closer":        {objection() + closer() + withdrawal(closer()), "3:invalid-value"},
		"an objection":          {objection(`"runId":"run-0002"`) + withdrawal(objection(`"runId":"run-0002"`)), "2:invalid-value 1:objection"},
		"a migration is inert":  {objection() + line("2", "completed", "none", v2, `"eventKind":"legacy-obligation-migration"`), "1:objection"},
	} {
		t.Run(name, func(t *testing.T) { equal(t, c[1], standing(t, item(t, c[0]))) })
	}
}

func TestNothingIsAppendedToAnUnknownVersion(t *testing.T) {
	known := line("1", "completed", "none")
	for text, refused := range map[string]bool{
		`{"schemaVersion":3,"eventId":"e"}`:                true,
		`{"payload": {}, "schemaVersion": "3"}` + "\r\n":   true,
		"\uFEFF" + `{"schemaVersion":2.5,"torn`:            true,
		`{"schemaVersion":12,"a":1}` + "\n" + known:        true,
		known + line("2", "x", "y", `"schemaVersion":3`):   true,
		`{"schemaVersion": 2.0, "x": {"schemaVersion":3}}`: false,
		`{"notes":"no version"}` + "\n[3]\n{{":             false,
	} {
		dir := item(t, text)
		_, err := ledger.Append(t.Context(), dir, done())
		if errors.Is(err, diag.CodeInvalidValue) != refused || (content(t, dir) == text) != refused {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestLintWarnsAndAppendStillWrites(t *testing.T) {
	plain := func(more ...string) string { return line("2", "completed", "none", more...) }
	bad := closer(asMain)
	for _, c := range []struct{ before, event, want string }{
		{"", plain(), ""},
		{objection(), closer(), ""},
		{objection(class("other")), waiver("user"), ""},
		{objection() + bad, withdrawal(bad), ""},
		{"", plain(v2, `"effort":"unsupported"`, class("security")), ""},
		{"", plain(`"scope":[]`), "an empty scope"},
		{"", plain(`"scope":[" "]`), "an empty scope"},
		{"", plain(`"executionRole":"lead"`), "executionRole lead"},
		{"", line("2", "blocked", "REVISE"), "REVISE with the status blocked"},
		{"", line("2", "revise", "BLOCKED:dependency"), "BLOCKED gate with the status revise"},
		{"", line("2", "revise", "RETURN(Dev 2)"), "the gate RETURN"},
		{"", plain(`"ticket":4`, `"evidence":[{"kind":"log","ref":"a","lines":1}]`), "know: ticket, evidence.lines"},
		{"", plain(`"lane":"l"`, class("other")), "findingClass, lane in version 1"},
		{"", plain(`"artifact":"../a.md"`), "the artifact ../a.md"},
		{"", plain(v2, `"effort":"ultra"`), "the effort ultra"},
		{"", plain(v2, class("secruity")), "the findingClass"},
		{"", plain(v2, `"eventKind":"terminal"`), "come together"},
		{"", plain(v2, `"invalidatesRunId":"run-0001"`), "in another event"},
		{"", line("2", "completed", "WAIVED:user", v2), "names no objection"},
		{"", closer(), `no earlier event has the runId "run-0001"`},
		{objection(), plain(v2, namesFirst), "closes nothing"},
		{objection(), plain(v2, `"eventKind":"terminal"`, `"launchRunId":"run-0001"`), "no unfinished run"},
		{objection(), closer(`"closesRunIds":["run-0001","run-0001"]`), "twice"},
		{objection(), bad, "its executionRole is main"},
		{objection(`"runId":"run-0001~2"`), closer(), "for the objection run-0001~2"},
		{objection() + bad, withdrawal(closer()), "withdraws nothing"},
		{objection() + bad, withdrawal(bad, `"scope":["a"]`), "a scope of its own"},
		{line("1", "blocked", "BLOCKED:dependency", v2), closer(), "no REVISE"},
		{line("1", "revise", "REVISE"), waiver("user"), "no findingClass"},
	} {
		var e ledger.Event
		must(t, json.Unmarshal([]byte(c.event), &e))
		dir := item(t, c.before)
		found := ledger.Lint(dir, e)
		equal(t, c.before, content(t, dir))
		right := len(found) == 1 && found[0].Severity == diag.SeverityWarning && strings.Contains(found[0].Message, c.want)
		if c.want == "" && len(found) > 0 || c.want != "" && !right {
			t.Errorf("%s: want %q, got %v", c.event, c.want, found)
		}
		_, err := ledger.Append(t.Context(), dir, e)
		must(t, err)
	}
}

func TestARuinedLedgerGivesFewDiagnostics(t *testing.T) {
	report, err := ledger.Check(item(t, objection()+closer(asMain)+strings.Repeat("not JSON\n", 5000)))
	must(t, err)
	equal(t, 102, len(report.Diagnostics))
	equal(t, []diag.Code{diag.CodeStillOpen, diag.CodeInvalidValue}, []diag.Code{report.Diagnostics[0].Code, report.Diagnostics[1].Code})
	last := report.Diagnostics[101]
	equal(t, "102: only 100 of the ledger's 5001 faults are shown", fmt.Sprintf("%d: %s", last.Line, last.Message))
}

// The sample has a refused waiver, its withdrawal and a reviewer's PASS. Never edit it.
func TestFrozenWithdrawal(t *testing.T) { equal(t, "", standing(t, "testdata/v2-withdrawn")) }
