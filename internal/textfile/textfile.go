// Package textfile reads text files however editors and shells saved them.
package textfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// BOM is the byte order mark, in UTF-8.
const BOM = "\uFEFF"

// Text is the content of a text file, and how it was saved.
type Text struct {
	Body string // valid UTF-8, with LF line ends and no BOM
	BOM  bool   // it began with a UTF-8 BOM
	EOL  string // the line end that most lines had
}

// Encode returns body, which has LF line ends, in UTF-8 with t's BOM and line ends.
func (t Text) Encode(body string) []byte {
	if t.EOL != "" && t.EOL != "\n" {
		body = strings.ReplaceAll(body, "\n", t.EOL)
	}
	if t.BOM {
		body = BOM + body
	}
	return []byte(body)
}

// Decode reads UTF-8, or UTF-16 with a BOM. The error is a diagnostic at the
// first character that is not text.
func Decode(path string, data []byte) (Text, error) {
	var t Text
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		t.Body = fromUTF16(data, binary.LittleEndian)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		t.Body = fromUTF16(data, binary.BigEndian)
	default:
		t.Body = string(data)
		t.BOM = strings.HasPrefix(t.Body, BOM)
	}
	t.Body, t.EOL = unifyLineEnds(strings.TrimLeft(t.Body, BOM))
	if utf8.ValidString(t.Body) && strings.IndexByte(t.Body, 0) < 0 {
		return t, nil
	}
	at := 0
	for {
		r, size := utf8.DecodeRuneInString(t.Body[at:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return t, t.Place(path, at, diag.Errorf(diag.CodeNotText, "byte 0x%02X is not UTF-8 text", t.Body[at]).
				WithRemedy("save the file as UTF-8"))
		}
		at += size
	}
}

// Place returns d placed at a byte offset of the body.
func (t Text) Place(path string, offset int, d diag.Diagnostic) diag.Diagnostic {
	offset = min(max(offset, 0), len(t.Body))
	start := strings.LastIndexByte(t.Body[:offset], '\n') + 1
	line, _, _ := strings.Cut(t.Body[start:], "\n")
	return PlaceInLine(d.At(path, 1+strings.Count(t.Body[:start], "\n")), line, offset-start)
}

// PlaceInLine returns d with the column of a byte offset in line, and the line as its excerpt.
func PlaceInLine(d diag.Diagnostic, line string, offset int) diag.Diagnostic {
	d.Column = 1 + utf8.RuneCountInString(line[:min(offset, len(line))])
	d.Excerpt = Shorten(strings.ToValidUTF8(line[:min(len(line), 4*excerptLength)], "\uFFFD"), excerptLength)
	return d
}

const excerptLength = 160

// Shorten cuts s to at most n bytes, at a character boundary, and marks the cut.
func Shorten(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n] + "…"
}

// fromUTF16 marks a broken unit with a byte that is invalid in UTF-8, for Decode to find.
func fromUTF16(data []byte, order binary.ByteOrder) string {
	text := make([]byte, 0, len(data)/2)
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			if len(data) < 4 {
				break
			}
			if r = utf16.DecodeRune(r, rune(order.Uint16(data[2:]))); r == utf8.RuneError {
				break
			}
			data = data[2:]
		}
		text = utf8.AppendRune(text, r)
	}
	if len(data) > 0 {
		text = append(text, 0xFF)
	}
	return string(text)
}

func unifyLineEnds(s string) (unified, majority string) {
	if strings.IndexByte(s, '\r') < 0 {
		return s, "\n"
	}
	crlf := strings.Count(s, "\r\n")
	cr, lf := strings.Count(s, "\r")-crlf, strings.Count(s, "\n")-crlf
	switch {
	case lf >= crlf && lf >= cr:
		majority = "\n"
	case crlf >= cr:
		majority = "\r\n"
	default:
		majority = "\r"
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n"), majority
}

// Missing reports whether err says that there is no file at a path.
func Missing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// Read returns the bytes of a regular file of at most limit bytes, and its
// identity. If there is no such file the error satisfies [Missing]; any other
// error is a diagnostic.
func Read(path string, limit int) ([]byte, fs.FileInfo, error) {
	// Opening a pipe would wait for a writer, so look first.
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, unreadable(path, err)
	}
	if !info.Mode().IsRegular() {
		what := "a device or pipe"
		if info.IsDir() {
			what = "a folder"
		}
		return nil, info, diag.Errorf(diag.CodeUnreadable, "this is %s, not a file", what).At(path, 0).
			WithRemedy("name a file instead, or move this out of the way if a file belongs here")
	}
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, info, unreadable(path, err)
	}
	defer f.Close()
	data := make([]byte, min(info.Size(), int64(limit))+1)
	n, err := f.Read(data)
	if int64(n) == info.Size() && n > 0 && n <= limit && err == nil {
		return data[:n], info, nil // it came whole, with room to spare
	}
	buf := bytes.NewBuffer(data[:n])
	if _, err := buf.ReadFrom(io.LimitReader(f, int64(limit)+1-int64(n))); err != nil {
		return nil, info, unreadable(path, err)
	}
	if buf.Len() > limit {
		return nil, info, TooLarge(path, limit)
	}
	return buf.Bytes(), info, nil
}

// TooLarge returns the diagnostic for a file of more than limit bytes.
func TooLarge(path string, limit int) diag.Diagnostic {
	d := diag.Errorf(diag.CodeLimit, "the file is larger than %d KiB", limit>>10).At(path, 1)
	d.Column = 1
	return d.WithRemedy("check that it is the right file, and move bulky data elsewhere")
}

// NotFound turns a [Missing] error into a diagnostic, for a file that the user named.
func NotFound(path string, err error) error {
	if Missing(err) {
		return diag.Errorf(diag.CodeNotFound, "no such file").At(path, 0).WithRemedy("check the path")
	}
	return err
}

func unreadable(path string, err error) error {
	if Missing(err) {
		return err
	}
	if pathErr := new(fs.PathError); errors.As(err, &pathErr) {
		err = pathErr.Err
	}
	return diag.Errorf(diag.CodeUnreadable, "cannot read the file: %v", err).At(path, 0).
		WithRemedy("check its permissions, and where it points if it is a link")
}
