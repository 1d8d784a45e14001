package textfile

import (
	"bytes"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// bom is the byte order mark, in UTF-8.
const bom = "\uFEFF"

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
		body = bom + body
	}
	return []byte(body)
}

// Decode reads UTF-8, or UTF-16 with a BOM. The error is a diagnostic at the
// first character that is not text.
func Decode(path string, data []byte) (Text, error) {
	body := toUTF8(data)
	intact := intactLength(data, body)
	if intact < len(data) {
		body = toUTF8(data[:intact]) + replacement
	}
	t := Text{BOM: bytes.HasPrefix(data, []byte(bom))}
	t.Body, t.EOL = unifyLineEnds(strings.TrimLeft(body, bom))

	const remedy = "save the file as UTF-8"
	if at := indexNotText(t.Body); at >= 0 {
		problem := diag.Errorf(diag.CodeNotText, "byte 0x%02X is not UTF-8 text", t.Body[at])
		return t, t.Place(path, at, problem.WithRemedy(remedy))
	}
	if intact < len(data) {
		problem := diag.Errorf(diag.CodeNotText, "this is half of a UTF-16 character")
		return t, t.Place(path, len(t.Body)-len(replacement), problem.WithRemedy(remedy))
	}
	return t, nil
}

// Splice returns data with the bytes from:to of its [Text.Body] replaced by text.
// All else stays as it was saved, even mixed line ends. [Decode] must accept data.
func Splice(data []byte, from, to int, text string) []byte {
	saved := toUTF8(data)
	return encodeLike(data, saved[:savedOffset(saved, from)]+text+saved[savedOffset(saved, to):])
}

// Append returns data with text added in the same encoding. [Decode] must accept data.
func Append(data []byte, text string) []byte {
	return encodeLike(data, toUTF8(data)+text)
}

// savedOffset turns an offset in a [Text.Body] into one in the text as it was saved.
func savedOffset(saved string, offset int) int {
	at := len(saved) - len(strings.TrimLeft(saved, bom))
	for range offset {
		if strings.HasPrefix(saved[at:], "\r\n") {
			at++
		}
		at++
	}
	return at
}

// toUTF8 drops the BOM. It passes broken UTF-8 on, and puts a replacement for broken UTF-16.
func toUTF8(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // no input makes it fail
	// Nothing else holds these bytes, and a second copy would slow every load.
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// encodeLike undoes [toUTF8]: it returns text with the encoding and the BOM of data.
func encodeLike(data []byte, text string) []byte {
	var saved encoding.Encoding
	switch {
	case bytes.HasPrefix(data, []byte("\xFF\xFE")):
		saved = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xFE\xFF")):
		saved = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte(bom)):
		return []byte(bom + text)
	default:
		return []byte(text)
	}
	encoded, _ := saved.NewEncoder().Bytes([]byte(text)) // UTF-16 has every character
	return encoded
}

// replacement is what the decoder puts for a lone surrogate or an odd last byte.
const replacement = string(utf8.RuneError)

// intactLength returns how many bytes of data come before the first that the decoder replaced in text.
// A file may hold that character in its own right, and only then does it encode to the same bytes again.
func intactLength(data []byte, text string) int {
	if !strings.Contains(text, replacement) {
		return len(data)
	}
	const unit = 2
	for i, b := range encodeLike(data, text) {
		if i == len(data) || data[i] != b {
			return i - i%unit
		}
	}
	return len(data)
}

// indexNotText returns the offset of the first NUL or byte that is not UTF-8, or -1.
func indexNotText(s string) int {
	if utf8.ValidString(s) {
		return strings.IndexByte(s, 0)
	}
	for at, r := range s {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(s[at:], replacement) {
			return at
		}
	}
	return -1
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
