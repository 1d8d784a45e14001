package ledger

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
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
		err := scan(path, func(number int, line []byte) bool {
			e, ok, found := parse(line)
			if len(found) > 0 && !yield(Event{}, placed(found, path, number)) {
				return false
			}
			return !ok || yield(e, nil)
		})
		if err != nil {
			yield(Event{}, err)
		}
	}
}

// scan calls visit with each line that is not blank, until it returns false.
// A line is valid during the call only, and is cut off a little beyond maxLine.
func scan(path string, visit func(number int, line []byte) bool) error {
	f, err := open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	r := bufio.NewReaderSize(transform.NewReader(f, encoding.BOMOverride(transform.Nop)), 32<<10)
	var line []byte
	for number := 1; ; number++ {
		if line, err = readLine(r, line[:0]); err != nil && !errors.Is(err, io.EOF) {
			return unreadable(path, err)
		}
		text := line
		if len(line) <= maxLine {
			// Joining files leaves a BOM in the middle, and DOS tools a Ctrl-Z at the end.
			text = bytes.TrimFunc(line, func(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == 0x1A })
		}
		if len(text) > 0 && !visit(number, text) || err != nil {
			return nil
		}
	}
}

// readLine reads past the next LF, CRLF or CR, and keeps at most maxLine+1 bytes.
func readLine(r *bufio.Reader, line []byte) ([]byte, error) {
	for {
		if _, err := r.Peek(1); err != nil {
			return line, err
		}
		chunk, _ := r.Peek(r.Buffered())
		end := -1
		for _, ending := range []byte("\n\r") { // far quicker than IndexAny, and every append reads the file
			if i := bytes.IndexByte(chunk, ending); i >= 0 {
				end = i
				chunk = chunk[:i]
			}
		}
		line = append(line, chunk[:min(len(chunk), maxLine+1-len(line))]...)
		_, _ = r.Discard(len(chunk)) // it is in the buffer
		if end >= 0 {
			first, _ := r.ReadByte()
			if next, _ := r.Peek(1); first == '\r' && string(next) == "\n" {
				_, _ = r.Discard(1)
			}
			return line, nil
		}
	}
}

func open(path string) (*os.File, error) {
	info, err := os.Stat(path)
	switch {
	case textfile.Missing(err):
		return nil, diag.Errorf(diag.CodeNotFound, "there is no ledger").At(path, 0).
			WithRemedy("name the work item's folder, which holds " + FileName)
	case err == nil && !info.Mode().IsRegular(): // opening a pipe would wait for ever
		return nil, unreadable(path, errors.New("not a regular file"))
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, unreadable(path, err)
	}
	return f, nil
}

func unreadable(path string, err error) error {
	return diag.Errorf(diag.CodeUnreadable, "cannot read the ledger: %v", err).At(path, 0).
		WithRemedy("check that it is a file that you may read")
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
		return e, diag.List{notUTF8()}
	}
	return e, e.faults()
}

func notUTF8() diag.Diagnostic {
	return diag.Errorf(diag.CodeNotText, "the text is not UTF-8").WithRemedy("save the file as UTF-8")
}
