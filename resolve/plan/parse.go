package plan

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/markdown"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

type grammar struct{ heading, numbered, boxed, status, item, box, task *regexp.Regexp }

var syntax = sync.OnceValue(func() grammar {
	const (
		box    = `(\[ *[xX✓✔✅☑~/-]?\x{FE0F}? *\]|[☐☑☒✅]\x{FE0F}?)`
		bullet = `(?:[-*+•–]|\d+[.)])`
	)
	// Text that was pasted brings spaces of every width.
	compile := func(pattern string) *regexp.Regexp {
		return regexp.MustCompile(strings.ReplaceAll(pattern, " ", `[\t\p{Zs}]`))
	}
	return grammar{
		heading:  compile(`^ {0,3}(#{1,6})(?: +(.*?)(?: +#+)? *)?$`),
		numbered: compile(`^(?:` + box + ` *)?\**(?i:(?:task|step) +)?(\d{1,9})(?:[.):]\**(?: +|$)| +[-–—] +)(.*)$`),
		boxed:    compile(`^` + box + `(?: +(.*))?$`),
		status:   compile(`^ *(?:` + bullet + ` *)?[*_]*(?i:status)[*_]* *[:：][*_]* *` + "`?" + box + `?(.*)$`),
		item:     compile(`^ *(?:` + bullet + ` *)?` + box + `(?: +(.*?))? *$`),
		box:      compile(box),
		task:     compile(`^\**(?i:task) +\d`),
	}
})

func isTicked(box string) bool { return strings.ContainsAny(box, "xX✓✔✅☑☒") }

// Parse reads a plan. Its tasks are the numbered headings that have a box or,
// if there are none, the items of its checklists. path only places diagnostics.
func Parse(path string, data []byte) (Plan, error) {
	p, _, err := parse(path, data)
	return p, err
}

// parse also returns the Markdown above the first task.
func parse(path string, data []byte) (p Plan, introduction string, err error) {
	text, err := textfile.Decode(path, data)
	if err != nil {
		return Plan{}, "", err
	}
	r := reader{grammar: syntax(), lines: strings.Split(text.Body, "\n"), plan: Plan{Path: path, Tasks: []Task{}, Warnings: diag.List{}}}
	for number, line := range markdown.Prose(text.Body) {
		if strings.HasPrefix(line, "<<<<<<< ") {
			return Plan{}, "", diag.Errorf(diag.CodeMergeConflict, "the plan holds a merge conflict").At(path, number).
				WithRemedy("settle the conflict, and remove its markers")
		}
		r.read(number, line)
	}
	p = r.finish()
	return p, r.introduction, nil
}

type reader struct {
	grammar
	plan         Plan
	lines        []string
	introduction string

	open        Task // the numbered heading that we are under
	start, rank int  // its line, or 0, and its level
	checklist   []Task
	boxless     []int
	// taskRank is the level of the "Task N" heading that we are under, or 0. The others are the lines of such headings.
	taskRank, firstTask, lastTask int
	bareTasks                     []int // the lines of those that have no box below them
	firstNumbered                 int   // the line of the first numbered heading with a box
}

func (r *reader) read(number int, line string) {
	if m := r.heading.FindStringSubmatch(line); m != nil {
		r.readHeading(number, len(m[1]), m[2])
	} else if m := r.status.FindStringSubmatch(line); m != nil {
		ownStatus := r.start == 0 && r.plan.Phase == "" && len(r.plan.Tasks) == 0
		isOrnament := !strings.HasPrefix(m[1], "[") && phaseOf(m[2]) == PhaseDone // as in "✅ Complete"
		switch {
		case r.start != 0 && r.open.Line == 0 && m[1] != "":
			r.open.Line, r.open.Done = number, isTicked(m[1])
		case ownStatus && isOrnament:
			r.readPhase(number, m[2])
		case m[1] != "": // most likely under a mistyped heading
			r.warn(diag.CodeSyntax, number, "this box belongs to no task, so it does not count", "put a heading such as `### 1. Title` above it")
		case ownStatus:
			r.readPhase(number, m[2])
		}
	} else if m := r.item.FindStringSubmatch(line); m != nil {
		r.checklist = append(r.checklist, Task{Number: len(r.checklist) + 1, Title: m[2], Done: isTicked(m[1]), Line: number, ForPerson: r.taskRank == 0})
		r.bareTasks = slices.DeleteFunc(r.bareTasks, func(line int) bool { return r.taskRank != 0 && line == r.lastTask })
	}
}

func (r *reader) readHeading(number, rank int, title string) {
	m := r.numbered.FindStringSubmatch(title)
	if rank <= r.taskRank {
		r.taskRank = 0
	}
	if r.taskRank == 0 && r.task.MatchString(title) {
		r.taskRank, r.firstTask, r.lastTask = rank, cmp.Or(r.firstTask, number), number
		r.bareTasks = append(r.bareTasks, number)
	}
	if rank <= r.rank || m != nil && r.open.Line == 0 {
		r.closeTask(number)
	}
	switch {
	case rank == 1 && r.plan.Title == "":
		if label, rest, ok := strings.Cut(title, ":"); ok && strings.EqualFold(strings.TrimSpace(label), "plan") {
			title = rest
		}
		r.plan.Title = strings.TrimSpace(title)
	case m != nil && r.start == 0:
		box := m[1]
		r.start, r.rank, r.open = number, rank, Task{Title: m[3]}
		r.open.Number, _ = strconv.Atoi(m[2]) // at most nine digits
		if inner := r.boxed.FindStringSubmatch(m[3]); inner != nil && box == "" && inner[1][0] == '[' {
			box, r.open.Title = inner[1], inner[2]
		}
		if r.open.Title = strings.TrimSpace(strings.ReplaceAll(r.open.Title, "**", "")); box != "" {
			r.open.Line, r.open.Done = number, isTicked(box)
		}
	}
}

// closeTask ends the open task before a line.
func (r *reader) closeTask(end int) {
	if r.open.Line != 0 {
		detail := slices.Concat(r.lines[r.start:max(r.start, r.open.Line-1)], r.lines[r.open.Line:end-1])
		r.open.Detail = strings.Trim(strings.Join(detail, "\n"), "\n")
		r.plan.Tasks, r.firstNumbered = append(r.plan.Tasks, r.open), cmp.Or(r.firstNumbered, r.start)
	} else if r.rank == 3 {
		r.boxless = append(r.boxless, r.start)
	}
	r.open, r.start, r.rank = Task{}, 0, 0
}

// phaseOf returns the phase that a status starts with, or "".
func phaseOf(said string) Phase {
	word := strings.ToLower(strings.Join(strings.Fields(strings.ReplaceAll(strings.Trim(said, "*_` \t"), "_", " ")), "-"))
	for _, phase := range []Phase{PhasePlanning, PhaseInProgress, PhaseDone} {
		if strings.HasPrefix(word, string(phase)) {
			return phase
		}
	}
	if end := strings.IndexFunc(word, func(c rune) bool { return !unicode.IsLetter(c) }); end >= 0 {
		word = word[:end]
	}
	if word == "complete" || word == "completed" || word == "finished" {
		return PhaseDone
	}
	return ""
}

func (r *reader) readPhase(number int, said string) {
	r.plan.Phase = phaseOf(said)
	if r.plan.Phase == "" {
		r.plan.Phase = PhasePlanning
		r.warn(diag.CodeInvalidValue, number, "this is not a plan's status", "use planning, in-progress or done")
	}
}

func (r *reader) warn(code diag.Code, line int, message, remedy string) {
	r.plan.Warnings = append(r.plan.Warnings, diag.Warningf(code, "%s", message).At(r.plan.Path, line).WithRemedy(remedy))
}

func (r *reader) finish() Plan {
	r.closeTask(len(r.lines) + 1)
	if r.plan.Phase == "" {
		r.plan.Phase = PhasePlanning
	}
	if len(r.plan.Tasks) == 0 && len(r.checklist) > 0 {
		r.finishChecklist()
		return r.plan
	}
	r.introduce(r.firstNumbered)
	for _, line := range r.boxless {
		r.warn(diag.CodeSyntax, line, "this task has no box, so it does not count", "add the line `- **Status:** [ ]` under it")
	}
	if len(r.plan.Tasks)+len(r.boxless) == 0 {
		r.warn(diag.CodeSyntax, 0, "the plan has no tasks", "add a heading such as `### 1. Title`, and under it `- **Status:** [ ]`")
	}
	seen := map[int]bool{}
	for _, t := range r.plan.Tasks {
		if seen[t.Number] {
			r.warn(diag.CodeDuplicateKey, t.Line, "an earlier task has the same number", "give each task a number of its own")
		}
		seen[t.Number] = true
	}
	return r.plan
}

// finishChecklist takes every box for work of an agent's, unless some are under "Task N" headings.
func (r *reader) finishChecklist() {
	r.plan.Tasks = r.checklist
	for _, line := range r.bareTasks {
		r.warn(diag.CodeSyntax, line, "this task has no box, so it does not count", "add a line such as `- [ ] Do it` under it")
	}
	if slices.ContainsFunc(r.checklist, func(t Task) bool { return !t.ForPerson }) {
		r.introduce(r.firstTask)
		return
	}
	for i := range r.plan.Tasks {
		r.plan.Tasks[i].ForPerson = false
	}
	r.introduce(r.checklist[0].Line)
}

// introduce takes what is above a line, unless that is only the title.
func (r *reader) introduce(line int) {
	text := strings.TrimSpace(strings.Join(r.lines[:max(line-1, 0)], "\n"))
	if strings.Contains(text, "\n") || !strings.HasPrefix(text, "#") {
		r.introduction = text
	}
}
