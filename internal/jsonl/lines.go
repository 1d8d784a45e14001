// Package jsonl reads and appends to files of JSON Lines. It deals in lines, and leaves their JSON to the caller.
package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"math"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Line is a line that is not blank.
type Line struct {
	Number int // from 1
	// Text has no space around it. It is valid until the next line is read.
	Text []byte
	// TooLong says that the line is above the limit. Text is then only its start.
	TooLong bool
}

// Split returns the lines of data, which is UTF-8, or UTF-16 with a BOM. They may end in LF, CRLF or CR.
func Split(data []byte) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		s := scanner{limit: math.MaxInt - 1}
		_, _ = s.scan(decoded(bytes.NewReader(data)), yield) // memory can always be read
	}
}

func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, encoding.BOMOverride(transform.Nop))
}

// scanner splits text into lines, and counts them.
type scanner struct {
	limit int
	ended int // how many line ends it has passed
}

// scan yields the lines of r. It reports whether it came to the end.
func (s *scanner) scan(r io.Reader, yield func(Line) bool) (whole bool, err error) {
	buffered := bufio.NewReaderSize(r, 32<<10)
	var raw []byte
	for {
		raw, err = readLine(buffered, raw[:0], s.limit+1)
		if err != nil && !errors.Is(err, io.EOF) {
			return false, err
		}
		line := Line{Number: s.ended + 1, Text: raw, TooLong: len(raw) > s.limit}
		if !line.TooLong {
			line.Text = bytes.TrimFunc(raw, isPadding)
		}
		if len(line.Text) > 0 && !yield(line) {
			return false, nil
		}
		if err != nil {
			return true, nil
		}
		s.ended++
	}
}

// isPadding also takes the BOM that joining files leaves in the middle, and the Ctrl-Z of DOS tools.
func isPadding(r rune) bool { return unicode.IsSpace(r) || r == '\uFEFF' || r == 0x1A }

// readLine reads past the next LF, CRLF or CR, and keeps at most so many bytes.
func readLine(r *bufio.Reader, line []byte, keep int) ([]byte, error) {
	for {
		if _, err := r.Peek(1); err != nil {
			return line, err
		}
		chunk, _ := r.Peek(r.Buffered())
		end := -1
		for _, ending := range []byte("\n\r") { // far quicker than IndexAny
			if i := bytes.IndexByte(chunk, ending); i >= 0 {
				end = i
				chunk = chunk[:i]
			}
		}
		line = append(line, chunk[:min(len(chunk), keep-len(line))]...)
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
