package plan

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// setBox returns data with the box of a task ticked or opened, and all else as it was saved.
func setBox(path string, data []byte, task Task, done bool) ([]byte, error) {
	text, err := textfile.Decode(path, data)
	if err != nil {
		return nil, err
	}
	rest := strings.SplitN(text.Body, "\n", task.Line)[task.Line-1]
	start := len(text.Body) - len(rest)
	line, _, _ := strings.Cut(rest, "\n")
	task.Done = done
	// A comment on the line may hold boxes too, so the reader says which one is the task's.
	for _, box := range syntax().box.FindAllStringIndex(line, 16) {
		from, to, mark := markIn(line[box[0]:box[1]])
		if !done {
			from, to, mark = 0, box[1]-box[0], "[ ]"
		}
		ticked := textfile.Splice(data, start+box[0]+from, start+box[0]+to, mark)
		if p, err := Parse(path, ticked); err == nil && slices.Contains(p.Tasks, task) {
			return ticked, nil
		}
	}
	return nil, diag.Errorf(diag.CodeSyntax, "cannot change this box").At(path, task.Line).WithRemedy("write it as [ ], with no comment in it")
}

// markIn says which bytes of an open box to replace, and by what.
func markIn(box string) (from, to int, mark string) {
	if box[0] != '[' {
		return 0, len("☐"), "☑"
	}
	from = max(1, strings.IndexAny(box, "~/-"))
	if r, size := utf8.DecodeRuneInString(box[from:]); r != ']' {
		return from, from + size, "x"
	}
	return from, from, "x"
}

// withTicks ticks in data the tasks that are done in other. It reports whether it found them all.
func withTicks(data, other []byte) (ticked []byte, all bool) {
	ours, errOurs := Parse("", data)
	theirs, errTheirs := Parse("", other)
	if errOurs != nil || errTheirs != nil {
		return data, false
	}
	// Tasks go by title, since a number changes when a task is added above it.
	byTitle := map[string][]Task{}
	for _, t := range ours.Tasks {
		byTitle[t.Title] = append(byTitle[t.Title], t)
	}
	all = true
	for _, t := range theirs.Tasks {
		same := byTitle[t.Title]
		if len(same) == 0 {
			all = all && !t.Done
			continue
		}
		if byTitle[t.Title] = same[1:]; t.Done && !same[0].Done {
			next, err := setBox("", data, same[0], true)
			if err != nil {
				return data, false
			}
			data = next
		}
	}
	return data, all
}

// mergePlans joins two copies of a plan that both began as seed. If both were
// reworded, only the ticks of theirs carry over, and whole is false.
func mergePlans(seed, ours, theirs []byte) (merged []byte, whole bool) {
	same := func(a, b []byte) bool { // git may have changed the line ends of either
		return bytes.Equal(bytes.ReplaceAll(a, []byte("\r\n"), []byte("\n")), bytes.ReplaceAll(b, []byte("\r\n"), []byte("\n")))
	}
	onlyTicked := func(data []byte) bool {
		ticked, _ := withTicks(seed, data)
		return same(ticked, data)
	}
	if same(ours, theirs) {
		return ours, true
	}
	merged, all := withTicks(ours, theirs)
	if all && onlyTicked(theirs) {
		return merged, true
	}
	if reworded, all := withTicks(theirs, ours); all && onlyTicked(ours) || same(reworded, merged) {
		return reworded, true
	}
	return merged, false
}
