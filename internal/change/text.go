package change

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/agentsmode/agents-mode/internal/lazy"
)

// sampleSize is how much of a file's start decides what it is.
const sampleSize = 1 << 20

func sample(content io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(content, sampleSize))
}

// sampleFile returns nil for anything but a regular file that can be read.
func sampleFile(name string) []byte {
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, err := sample(file)
	if err != nil {
		return nil
	}
	return start
}

// decoder reads UTF-16 that has a BOM, and drops the BOM of UTF-8.
func decoder() transform.Transformer { return encoding.BOMOverride(transform.Nop) }

var lfsPointer = lazy.Regexp(`^version https://git-lfs\.github\.com/spec/v1\r?\n(ext-\S+ sha256:\w+\r?\n)*` +
	`oid sha256:[0-9a-f]{64}\r?\nsize \d+\s*$`)

// verdict is how a file is to be shown.
type verdict struct {
	hidden   Reason
	encoding string // what to decode it from, if anything
}

// judge tells text from the rest, by the start of a file.
func judge(start []byte) verdict {
	// Real UTF-16 has a NUL in each line end. Decoding anything else would turn readable text into noise.
	hasNUL := bytes.IndexByte(start, 0) >= 0
	wide := hasNUL || bytes.IndexByte(start, '\n') < 0
	switch {
	case lfsPointer().Match(start):
		return verdict{hidden: LFS}
	case wide && bytes.HasPrefix(start, []byte("\xFF\xFE")) && decodesToText(start):
		return verdict{encoding: "UTF-16LE"}
	case wide && bytes.HasPrefix(start, []byte("\xFE\xFF")) && decodesToText(start):
		return verdict{encoding: "UTF-16BE"}
	case !hasNUL && utf8.Valid(start), mostlyText(start):
		return verdict{}
	case mostlyWideText(start, binary.LittleEndian), mostlyWideText(start, binary.BigEndian):
		return verdict{}
	default:
		return verdict{hidden: Binary}
	}
}

func decodesToText(start []byte) bool {
	text, _, _ := transform.Bytes(decoder(), start) // it replaces what it cannot decode
	total, odd := 0, 0
	for _, r := range string(text) {
		total++
		if r == utf8.RuneError || isControl(r) || unicode.Is(unicode.Co, r) {
			odd++
		}
	}
	return odd <= 1+total/20
}

// isControl reports whether r is a control character that text seldom has. NUL is counted apart.
func isControl(r rune) bool {
	return r > 0 && r < ' ' && !strings.ContainsRune("\a\b\t\n\v\f\r\x1B", r)
}

func mostlyText(start []byte) bool {
	nuls := bytes.Count(start, []byte{0})
	controls, invalid := 0, 0
	for _, r := range string(start) {
		switch {
		case r == utf8.RuneError:
			invalid++
		case isControl(r):
			controls++
		}
	}
	rest := len(start) - nuls
	// Text in an older encoding may be all invalid as UTF-8, but it has next to no NULs or controls.
	return (nuls+controls)*25 <= len(start) || nuls <= 2*rest && (controls+invalid)*10 <= rest
}

// mostlyWideText recognises UTF-16 without a BOM in other alphabets, by its share of ASCII.
func mostlyWideText(start []byte, order binary.ByteOrder) bool {
	units := len(start) / 2
	ascii, odd := 0, 0
	for pair := range slices.Chunk(start[:2*units], 2) {
		r := rune(order.Uint16(pair))
		switch {
		case r == 0 || isControl(r):
			odd++
		case r < utf8.RuneSelf:
			ascii++
		}
	}
	return ascii*5 > units && odd*100 <= units
}

// visible returns text in valid UTF-8 without NUL. Bytes that differ still look different.
func visible(text string) string {
	text = strings.ReplaceAll(text, "\x00", "␀")
	if utf8.ValidString(text) {
		return text
	}
	var b strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		b.WriteRune(r)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&b, "%02X", text[0])
		}
		text = text[size:]
	}
	return b.String()
}

// quote writes a path as git does, in quotes if it has a character that could be misread.
func quote(path string) string {
	var b strings.Builder
	for rest := path; len(rest) > 0; {
		r, size := utf8.DecodeRuneInString(rest)
		short := strings.IndexRune("\t\n\r\"\\", r)
		switch {
		case short >= 0:
			b.WriteString(`\` + `tnr"\`[short:short+1])
		case r == utf8.RuneError || !unicode.IsGraphic(r):
			for _, c := range []byte(rest[:size]) {
				fmt.Fprintf(&b, `\%03o`, c)
			}
		default:
			b.WriteRune(r)
		}
		rest = rest[size:]
	}
	if b.String() == path {
		return path
	}
	return `"` + b.String() + `"`
}
