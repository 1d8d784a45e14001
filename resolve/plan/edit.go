package plan

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// encodeLike returns text in the encoding of a file's data.
func encodeLike(data []byte, text string) []byte {
	var order binary.AppendByteOrder
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		order = binary.BigEndian
	default:
		return []byte(text)
	}
	var out []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		out = order.AppendUint16(out, unit)
	}
	return out
}

// lineStart returns the offset in data of a line, counted from 1.
func lineStart(data []byte, line int) int {
	bom, cr, lf := encodeLike(data, textfile.BOM), encodeLike(data, "\r"), encodeLike(data, "\n")
	at := 0
	for bytes.HasPrefix(data[at:], bom) {
		at += len(bom)
	}
	for ; line > 1; at += len(lf) {
		if bytes.HasPrefix(data[at:], lf) || bytes.HasPrefix(data[at:], cr) && !bytes.HasPrefix(data[at+len(cr):], lf) {
			line--
		}
	}
	return at
}

// tick returns data with the box of an open task ticked, and all else as it was saved.
func tick(path string, data []byte, task Task) ([]byte, error) {
	text, err := textfile.Decode(path, data)
	if err != nil {
		return nil, err
	}
	line, start := strings.Split(text.Body, "\n")[task.Line-1], lineStart(data, task.Line)
	task.Done = true
	// A comment on the line may hold boxes too, so the reader says which one is the task's.
	for _, box := range syntax().box.FindAllStringIndex(line, 16) {
		from, to, mark := markIn(line[box[0]:box[1]])
		offset := func(i int) int { return start + len(encodeLike(data, line[:box[0]+i])) }
		ticked := slices.Concat(data[:offset(from)], encodeLike(data, mark), data[offset(to):])
		if p, err := Parse(path, ticked); err == nil && slices.Contains(p.Tasks, task) {
			return ticked, nil
		}
	}
	return nil, diag.Errorf(diag.CodeSyntax, "cannot tick this box").At(path, task.Line).WithRemedy("write it as [ ], with no comment in it")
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
			next, err := tick("", data, same[0])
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
