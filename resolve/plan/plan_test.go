package plan_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/plan"
)

// frozen is a plan as the first release read it. Never edit it.
func frozen(t testing.TB) string { return read(t, "testdata/PLAN-v1.md") }

func frozenPlan() plan.Plan {
	return plan.Plan{Title: "Rate-limit the login form", Phase: plan.PhaseInProgress, Warnings: diag.List{}, Tasks: []plan.Task{
		{Number: 1, Title: "Count failed tries", Done: true, Line: 15, Detail: "- **What:** keep a counter for each account."},
		{Number: 2, Title: "Refuse the sixth try", Line: 19, Detail: "- **Check:** the café's `login` test passes.\n\n```markdown\n### 9. An example, not a task\n- **Status:** [ ]\n```"},
		{Number: 3, Title: "Say when to try again", Line: 29},
	}}
}

func inUTF16(order binary.AppendByteOrder) func(string) string {
	return func(s string) string {
		var out []byte
		for _, unit := range utf16.Encode([]rune("\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n"))) {
			out = order.AppendUint16(out, unit)
		}
		return string(out)
	}
}

func replacing(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }

func queueWith(t testing.TB, text string) (*plan.Queue, string) {
	dir := t.TempDir()
	put(t, dir, ".harness/PLAN.md", text)
	return must(plan.Open(plan.Options{Dir: dir})), filepath.Join(dir, ".harness")
}

func TestAPlanReadsAndTicksAlikeHoweverItWasSaved(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"frozen": replacing(), "CRLF": replacing("\n", "\r\n"), "CR": replacing("\n", "\r"), "mixed": replacing("\n\n", "\r\n\n"),
		"BOM": func(s string) string { return "\uFEFF" + s }, "UTF-16LE": inUTF16(binary.LittleEndian), "UTF-16BE": inUTF16(binary.BigEndian),
		"capital": replacing("[x]", "[X]"), "check mark": replacing("[x]", "[✔️]"), "padded": replacing("[x]", "[ x ]"),
		"ballot":        replacing("[x]", "☑", "[ ]\n- **C", "☐\n- **C"),
		"begun":         replacing("[ ]\n- **C", "[-]\n- **C"),
		"colon outside": replacing("- **Status:** [ ]\n- **C", "* **status**: [ ]\n- **C", "- **Status:** [x]", "Status: [x] on Monday"),
		"comment":       replacing("- **Status:** [ ]\n- **C", "- <!-- [ ] --> **Status:** [ ]\n- **C"),
		"headings":      replacing("### 1.", "### Task 1:", "### 2.", "###\u00a02)", "in-progress", "In progress"),
	} {
		t.Run(name, func(t *testing.T) {
			before := save(frozen(t))
			if diff := cmp.Diff(frozenPlan(), must(plan.Parse("", []byte(before)))); diff != "" {
				t.Fatal(diff)
			}
			q, dir := queueWith(t, before)
			want := frozenPlan().Tasks
			want[1].Done = true
			if diff := cmp.Diff(want, must(q.Done(t.Context(), 2, plan.DoneOptions{})).Plan.Tasks); diff != "" {
				t.Error(diff)
			}
			after, changed := read(t, dir, "PLAN.md"), 0
			for i := range min(len(before), len(after)) {
				if before[i] != after[i] {
					changed++
				}
			}
			if changed != 1 || len(before) != len(after) {
				t.Errorf("%d bytes changed:\n%q", changed, after)
			}
		})
	}
}

func TestChecklistsAndBoxesInHeadings(t *testing.T) {
	for before, after := range map[string]string{
		"- [x] a\n- [ ] b [ ]\n":               "- [x] a\n- [x] b [ ]\n",
		"1. [X] a\n~~~\n- [ ] c\n~~~\n2. [] b": "1. [X] a\n~~~\n- [ ] c\n~~~\n2. [x] b",
		"## 1. Setup\n* [x] a\n  + [\u00a0] b": "## 1. Setup\n* [x] a\n  + [x] b",
		"### 1. [x] a\n### [ ] 2. b\n":         "### 1. [x] a\n### [x] 2. b\n",
	} {
		q, dir := queueWith(t, before)
		if next, _ := must(q.Load("")).Next(); next.Number != 2 || !strings.HasPrefix(next.Title, "b") {
			t.Errorf("next of %q is %+v", before, next)
		}
		must(q.Done(t.Context(), 2, plan.DoneOptions{}))
		equal(t, after, read(t, dir, "PLAN.md"))
	}
}

func TestDoubtfulPlansAreReportedWithTheirLine(t *testing.T) {
	p := must(plan.Parse("p", []byte("**Status:** soon\n### 1. a\n### 2. b\nStatus: [ ]\n### 2. c\nStatus: [ ]\n###3. d\nStatus: [ ]\n")))
	var lines []int
	for _, w := range p.Warnings {
		lines = append(lines, w.Line)
	}
	equal(t, []int{1, 8, 2, 6}, lines)
	for text, code := range map[string]diag.Code{
		"### 2. b\nStatus: [ ]\n### 2. c\nStatus: [ ]\n": diag.CodeDuplicateKey,
		"<<<<<<< HEAD\n- [ ] a\n":                        diag.CodeMergeConflict,
		"- [ ] caf\xe9\n":                                diag.CodeNotText,
		"- [ ] a\n":                                      diag.CodeNotFound,
	} {
		q, dir := queueWith(t, text)
		if _, err := q.Done(t.Context(), 2, plan.DoneOptions{}); !errors.Is(err, code) || read(t, dir, "PLAN.md") != text {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestProgressStaysText(t *testing.T) {
	q, dir := queueWith(t, "- [ ] <b>a</b> [x](y) \x1b[2J\n")
	asSaved := inUTF16(binary.LittleEndian)
	put(t, dir, "progress.md", asSaved("earlier\nstill open"))
	for range 2 {
		must(q.Done(t.Context(), 1, plan.DoneOptions{}))
	}
	last := must(q.Status(t.Context())).Plans[0].LastProgress
	if want := `task 1 done: \<b\>a\</b\> \[x\](y) \\x1b\[2J`; !strings.HasSuffix(last, want) {
		t.Errorf("the last line is %s", last)
	}
	equal(t, asSaved("earlier\nstill open\n- "+last+"\n"), read(t, dir, "progress.md"))
}

func TestTicksAtOnceAreAllKept(t *testing.T) {
	q, dir := queueWith(t, strings.Repeat("- [ ] a\n", 8))
	var all sync.WaitGroup
	for n := range 8 {
		all.Go(func() { must(q.Done(t.Context(), n+1, plan.DoneOptions{})) })
	}
	all.Wait()
	equal(t, strings.Repeat("- [x] a\n", 8), read(t, dir, "PLAN.md"))
	equal(t, 8, strings.Count(read(t, dir, "progress.md"), "\n"))
}

func TestAPlanEditedDuringTheGateIsNotTickedBlindly(t *testing.T) {
	needShell(t)
	q, dir := queueWith(t, "- [ ] a\n")
	_, err := q.Done(t.Context(), 1, plan.DoneOptions{Gate: shell(`printf -- '- [ ] new\n- [ ] a\n' > .harness/PLAN.md`)})
	equal(t, true, errors.Is(err, diag.CodeUnsafe))
	equal(t, "- [ ] new\n- [ ] a\n", read(t, dir, "PLAN.md"))
}

func FuzzReadAndTick(f *testing.F) {
	for _, seed := range []string{frozen(f), inUTF16(binary.BigEndian)("- ☐ 😀\n- [] b"), "\uFEFF### [~] 1. a\r\r\n#### 2. b\nstatus:[ ]", "<!--\n[ ] --> - [ ] a"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		before, err := plan.Parse("", data)
		task, open := before.Next()
		if err != nil || !open {
			return
		}
		after, err := plan.SetBox("", data, task, true)
		if err != nil {
			if !bytes.Contains(bytes.ReplaceAll(data, []byte{0}, nil), []byte("-->")) {
				t.Fatal(err)
			}
			return
		}
		for i := range before.Tasks {
			before.Tasks[i].Done = before.Tasks[i].Done || before.Tasks[i] == task
		}
		equal(t, before, must(plan.Parse("", after)))
		for len(data) > 0 && data[0] == after[0] {
			data, after = data[1:], after[1:]
		}
		for len(data) > 0 && len(after) > 0 && data[len(data)-1] == after[len(after)-1] {
			data, after = data[:len(data)-1], after[:len(after)-1]
		}
		if len(data) > 3 || len(after) > 2 {
			t.Errorf("more than a character changed: %q became %q", data, after)
		}
	})
}

func TestNewAndActivateNeverOverwrite(t *testing.T) {
	q, dir := queueWith(t, "- [ ] a\n")
	must(q.New(t.Context(), "s", plan.NewOptions{Stage: true}))
	put(t, dir, "PLAN-s.md", "mine")
	before := snapshot(t, dir)
	_, errActivate := q.Activate(t.Context(), "s")
	_, errNew := q.New(t.Context(), "s", plan.NewOptions{})
	equal(t, true, errors.Is(errActivate, diag.CodeExists) && errors.Is(errNew, diag.CodeExists))
	for _, slug := range []string{"", "../x", "a/b", `a\b`, "-x", ".x", "x.", "a..b", "x.lock", "a b", "a@{1}", "nul", "x\n", strings.Repeat("x", 101)} {
		if _, err := q.New(t.Context(), slug, plan.NewOptions{}); !errors.Is(err, diag.CodeInvalidValue) {
			t.Errorf("%q gave %v", slug, err)
		}
	}
	equal(t, before, snapshot(t, dir))
	check(os.Remove(filepath.Join(dir, "PLAN-s.md")))
	equal(t, 1, len(must(q.Activate(t.Context(), "s")).Tasks))
}

func TestATaskWithNoBoxInAChecklistIsWarnedOf(t *testing.T) {
	p, err := plan.Parse("PLAN.md", []byte("### Task 1: A\n- [ ] one\n### Task 2: B\nOnly prose.\n## After\n- [ ] try it\n"))
	if err != nil || len(p.Warnings) != 1 || p.Warnings[0].Line != 3 {
		t.Errorf("%v, %v", p.Warnings, err)
	}
}
