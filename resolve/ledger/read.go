package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/jsonl"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// Read streams the events of the work item in dir, in file order.
//
// A line that is not a well-formed event yields an error with its place, and
// reading goes on. A missing or unreadable file yields a last error, which is
// [diag.CodeNotFound] or [diag.CodeUnreadable].
func Read(dir string) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		path := filepath.Join(dir, FileName)
		err := scan(dir, func(line jsonl.Line) bool {
			e, ok, found := parse(line.Text)
			if len(found) > 0 && !yield(Event{}, placed(found, path, line.Number)) {
				return false
			}
			return !ok || yield(e, nil)
		})
		if err != nil {
			yield(Event{}, err)
		}
	}
}

func fileIn(dir string) jsonl.File {
	return jsonl.File{Path: filepath.Join(dir, FileName), Limit: maxLine}
}

// scan calls visit with each line of the ledger in dir, until it returns false.
func scan(dir string, visit func(jsonl.Line) bool) error {
	file := fileIn(dir)
	return notFound(file.Path, file.Read(visit))
}

func notFound(path string, err error) error {
	if textfile.Missing(err) {
		return diag.Errorf(diag.CodeNotFound, "there is no ledger").At(path, 0).
			WithRemedy("name the work item's folder, which holds " + FileName)
	}
	return err
}

// parse returns the event on a line, if there is one, and the line's faults.
// There are both if another tool wrote an event straight after a torn one.
func parse(line []byte) (e Event, ok bool, found diag.List) {
	e, found = decode(line)
	if len(found) == 0 {
		return e, true, nil
	}
	if start := bytes.LastIndex(line, []byte(`{"schemaVersion"`)); start > 0 {
		if e, faults := decode(line[start:]); len(faults) == 0 {
			return e, true, diag.List{diag.Errorf(diag.CodeSyntax, "other text stands before the event on this line").
				WithRemedy("give each event a line of its own, and delete what is torn")}
		}
	}
	return Event{}, false, found
}

func decode(line []byte) (Event, diag.List) {
	var e Event
	if len(line) > maxLine {
		return e, diag.List{tooLong()}
	}
	err := e.UnmarshalJSON(line)
	if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
		d := diag.Errorf(diag.CodeSyntax, "the line is not JSON: %v", err).WithRemedy("keep each event on one line, as one JSON object")
		// A lone bracket begins an array or an indented object, and was not torn.
		if len(line) > 1 && line[0] == '{' && errors.Is(json.NewDecoder(bytes.NewReader(line)).Decode(new(json.RawMessage)), io.ErrUnexpectedEOF) {
			d = diag.Errorf(diag.CodeSyntax, "the line is torn: it ends in the middle of an event").
				WithRemedy("complete the line, or delete it and append the event again")
		}
		d = textfile.PlaceInLine(d, string(line), max(int(syntax.Offset)-1, 0))
		d.Excerpt = strings.Clone(d.Excerpt) // or it would hold on to the whole line
		return e, diag.List{d}
	}
	if err != nil {
		return e, diag.From(err)
	}
	if !utf8.Valid(line) {
		return e, diag.List{diag.Errorf(diag.CodeNotText, "the text is not UTF-8").WithRemedy("save the file as UTF-8")}
	}
	return e, e.faults()
}
