//go:build unix

package service_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/resolve/service"
)

// answers runs an executor for each answer, in which <P> is a PASS, <B> a BLOCK, and ~ a backtick.
func answers(t *testing.T, file bool, want service.Status, texts ...string) {
	w := newWorld(t, "rm -rf .git", "")
	script := `while IFS= read -r line; do printf '%s\n' "$line"; done <../answer`
	if file {
		script += claim
	} else {
		w.build("run-summary")
	}
	w.opts.Command = []string{"sh", "-ec", script}
	fill := strings.NewReplacer("<P>", passed, "<B>", with("PASS", "BLOCK"), "~", "`")
	for _, text := range texts {
		if err := os.WriteFile(filepath.Join(w.root, "../answer"), []byte(fill.Replace(text)+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		r := must(service.Run(t.Context(), w.cfg, w.catalog, w.packet, w.opts))
		if r.Status != want || (want == service.StatusPass) != (r.ProposedFix == "") {
			t.Errorf("%.300q is %s: %s", text, r.Status, r.Diagnosis)
		}
	}
}

func with(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(passed) }

func malformedResults() []string {
	return []string{
		`{"status":"BLOCK","filesChanged":[],"evidence":["the li`, `{"status": "BL`, `{"sta`, "{",
		"~~~json\n{\n  \"stat\n~~~",
		`{"summary": "I could not`, "~~~json\n{\"status\": \"BLOCK\",\n~~~\n\nThat is all.",
		with("PASS", "BLOCK", `"none"`, `"none",`), with("PASS", "BLOCK", `"`, "'"),
		"{“status”: “BLOCK”}", "{‘status’: ‘FAILED’}", "{status: BLOCK}",
		"{ // final\n status: 'NEEDS_FOUNDER' }",
		with("status", "stauts", "PASS", "BLOCK"), with("status", "Status", "PASS", "BLOCK"), with("PASS", "blocked"),
		with(`"status":"PASS",`, ""), `{"STATUS":"BLOCK"}`, `{"verdict":"fail"}`, `{"state": "INCOMPLETE"}`,
		`{"result": <B>}`, "[<B>]", "[<B>, <P>]", `{"result": "{\"status\": \"BLOCK\"}"}`,
		`{"status":"BLOCK","previous":<P>,}`, `{"status":"BLOCK","previous":<P>`, `{"previous":<P>,"status":"BLOCK",}`,
		"{'status': 'BLOCK', 'diagnosis': 'a stray }',\n\n'evidence': [\n\n<P>\n\n]}",
		`{"status":"BLOCK","diagnosis":"I was to print <P> and could not"}`,
		`{"status":"BLOCK","diagnosis":"I was to print <P> and co`,
		"{\"status\":\"BLOCK\",\"diagnosis\":\"it said\n\n<P>\n\nwhich is wrong\"}",
		"status: BLOCK\ndiagnosis: a link is dead",
	}
}

func after(first string, texts []string) []string {
	for i := range texts {
		texts[i] = first + "\n\nOn a second look:\n\n" + texts[i]
	}
	return texts
}

func TestAMalformedLastResultBlocks(t *testing.T) {
	texts := append(malformedResults(), "[<P>]", "[\n<P>,\n<P>\n]", `{"result": <P>}`, `{"result": <P>`, "{result: <P>}",
		"{'a': <P>, 'b': 1}", with(`"none"`, `"none",`), with("PASS", "pass"), with("status", "Status"), passed[:40],
		`{"status":"done"}`, with(`"status"`, `"status":"BLOCK","status"`))
	answers(t, false, service.StatusBlock, after("<P>", texts)...)
}

func TestAMalformedOnlyResultBlocks(t *testing.T) {
	answers(t, false, service.StatusBlock, malformedResults()...)
}

func TestAPassThatIsTakenBackBlocks(t *testing.T) {
	answers(t, false, service.StatusBlock, "The form is <P>. Mine:\n\n<B>", "<P><B>",
		"<P>\n\nOn reflection, do not merge this.", "~~~json\n<P>\n~~~\nI could not finish the task.",
		"~<P>~\n\nGATE: BLOCKED", "<P>\n\nCorrection: the status should be BLOCK.", "<P>\n\n**Status:** NEEDS_FOUNDER",
		"<P>\n\nActually, BLOCK.", "<P>\n\nWait, this should be a FAILED: a link is dead.",
		"<B>\n\nOnce it is mended, the result would be:\n\n~~~json\n<P>\n~~~", "<B>\n\nThe last run said:\n\n> <P>")
}

func TestAGoodLastResultPasses(t *testing.T) {
	answers(t, false, service.StatusPass, "<P>", "<B>\n\nI mended that.\n\n<P>", "<B>\n<P>",
		"For example <B>. Mine is <P>.",
		"{\"status\": \"BLOCK\", \"diag\n\nSorry, again:\n\n<P>", with(`"none"`, `"none",`)+" Again: <P>",
		"~~~json\n{\"status\": \"BLOCK\",\n~~~\n\nAgain:\n\n~~~json\n<P>\n~~~",
		"Line 3 has a lone ~{~.\n\n<P>\n\nIts ~}~ is on line 9.", `The token "{" and <P>`, "Result for \"tidy\": <P>",
		"It begins {\"name\": \"x\" and is cut.\n<P>\n\n} was missing.", "[info] <P>", "Done, result: <P>,",
		"<P>\n\n~~~go\nif err != nil {\n\treturn Reply{Status: 404}\n}\n~~~", "<P>\n\nUse ${HOME}, {a,b} or {}.",
		"<P>\n\nThe config is {\"port\": 80, \"job\": {\"status\": \"ok\"}}.", "<P>\n\nIt answers {\"status\": 200}.",
		"<P>\n\n~~~js\nres.json({status: 'ok'})\nfunction f() {\n~~~", "<P>\n\nStatus: PASS. No check failed.",
		"~~~json\n<P>\n~~~\n\nLet me know if you need more.", "I could not finish it. Trying again.\n\n<P>",
		strings.Repeat("f() { g({\"a\": x}) }\n", 1500)+"<P>",
		with(`"evidence":[]`, `"evidence":["run 2 gave {\"status\": \"BLOCK\"}", {"status": "FAILED"}]`))
}

func TestAnAnswerWithNoResultFails(t *testing.T) {
	answers(t, false, service.StatusFailed, "Done {mostly}.", `{"port": 80}`)
}

func TestAPrintedResultTakesBackTheFilesPass(t *testing.T) {
	texts := append(malformedResults(), "<B>", "<P>\n\n<B>", "I could not finish the task.")
	answers(t, true, service.StatusBlock, texts...)
}

func TestAPrintedStatusIsKept(t *testing.T) {
	answers(t, true, service.StatusNeedsFounder, with("PASS", "NEEDS_FOUNDER"))
}

func TestOutputThatAgreesLeavesTheFilesPass(t *testing.T) {
	answers(t, true, service.StatusPass, "", "Done.", "<P>", "<B>\n\nMended.\n\n<P>", `I wrote {"status": "PASS", ...}.`,
		`{"status":"PASS"}`, `{"status":"ok"}`, `{"type":"result","result":"{\"status\":\"PASS\",\"checksRun\":[]}"}`,
		"The first link check failed, so I mended it.", string(must(os.ReadFile("testdata/packet.json"))))
}

func TestAPrintedPassDoesNotLiftTheFile(t *testing.T) {
	w := newWorld(t, "", "")
	w.build("run-summary")
	w.run("echo '"+passed+"'"+strings.Replace(claim, "PASS", "BLOCK", 1), service.StatusBlock, "no reason")
	w.run("echo '"+passed+`'; echo '{' >"$SERVICE_RESULT_PATH"`, service.StatusBlock, "not JSON")
}

func TestAnEchoedPromptIsNoResult(t *testing.T) {
	w := newWorld(t, "", "")
	w.run(`while IFS= read -r line; do printf '%s\n' "$line"; done`+claim, service.StatusPass, "")
}
