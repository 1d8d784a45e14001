package textfile_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// wide encodes with the standard library, so that x/text is not checked against itself.
func wide(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func le(text string) string { return wide(binary.LittleEndian, "\uFEFF"+text) }
func be(text string) string { return wide(binary.BigEndian, "\uFEFF"+text) }

var encodings = map[string]func(string) string{
	"UTF-8":          func(text string) string { return text },
	"UTF-8 with BOM": func(text string) string { return "\uFEFF" + text },
	"UTF-16LE":       le,
	"UTF-16BE":       be,
}

func TestDecodeReadsEveryWayOfSaving(t *testing.T) {
	long := strings.Repeat("é😀\n", 2000) // characters lie across the decoder's buffers
	for name, encode := range encodings {
		for _, c := range []struct{ saved, body, eol string }{
			{"", "", "\n"},
			{"a", "a", "\n"},
			{"a\r\né 日本 😀\r\n", "a\né 日本 😀\n", "\r\n"},
			{"a\rb\rc\n", "a\nb\nc\n", "\r"},
			{"a\nb\r\n", "a\nb\n", "\n"},
			{"a \uFFFD of its own", "a \uFFFD of its own", "\n"},
			{"a\uFEFFb", "a\uFEFFb", "\n"},
			{long, long, "\n"},
		} {
			want := textfile.Text{Body: c.body, EOL: c.eol, BOM: name == "UTF-8 with BOM"}
			got, err := textfile.Decode("f", []byte(encode(c.saved)))
			if err != nil || got != want {
				t.Errorf("%s, %.40q: got %.40q, %q, BOM %v, %v", name, c.saved, got.Body, got.EOL, got.BOM, err)
			}
		}
	}
}

func TestDecodePlacesWhatIsNotText(t *testing.T) {
	const half = "this is half of a UTF-16 character"
	const nul = "byte 0x00 is not UTF-8 text"
	for name, c := range map[string]struct{ data, want string }{
		"Latin-1":                {"a\r\né caf\xE9!", "2:6 byte 0xE9 is not UTF-8 text"},
		"after a BOM":            {"\uFEFFab\xFF", "1:3 byte 0xFF is not UTF-8 text"},
		"after a replacement":    {"\uFFFD\xC3", "1:2 byte 0xC3 is not UTF-8 text"},
		"NUL":                    {"a\nb\x00\xFF", "2:2 " + nul},
		"NUL in UTF-16":          {be("a\rb\x00"), "2:2 " + nul},
		"NUL before an odd byte": {le("a\x00") + "b", "1:2 " + nul},
		"UTF-16 with no BOM":     {wide(binary.LittleEndian, "ab"), "1:2 " + nul},
		"UTF-32":                 {"\xFF\xFE\x00\x00a\x00\x00\x00", "1:1 " + nul},
		"odd byte":               {le("a\r\n😀") + "b", "2:2 " + half},
		"odd byte alone":         {be("") + "b", "1:1 " + half},
		"half a replacement":     {le("a") + "\xFD", "1:2 " + half},
		"high surrogate last":    {be("a\n") + "\xD8\x3D", "2:1 " + half},
		"high surrogate":         {le("\uFFFD\na") + "\xFD\xD8b\x00", "2:2 " + half},
		"low surrogate":          {be("ab") + "\xDE\x00\x00c", "1:3 " + half},
		"two low surrogates":     {be("ab") + "\xDE\x00\xDE\x00", "1:3 " + half},
	} {
		_, err := textfile.Decode("f", []byte(c.data))
		if !errors.Is(err, diag.CodeNotText) {
			t.Errorf("%s: got %v", name, err)
			continue
		}
		d := diag.From(err)[0]
		if got := fmt.Sprintf("%d:%d %s", d.Line, d.Column, d.Message); got != c.want || d.Path != "f" {
			t.Errorf("%s: got %s in %q, want %s", name, got, d.Path, c.want)
		}
	}
}

func TestEncodeWritesUTF8WithTheLineEndsAndItsBOM(t *testing.T) {
	for saved, want := range map[string]string{
		"a\n":         "é\n",
		"\uFEFFa\r\n": "\uFEFFé\r\n",
		le("a\r"):     "é\r",
	} {
		text, err := textfile.Decode("f", []byte(saved))
		if got := string(text.Encode("é\n")); err != nil || got != want {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
}

func TestSpliceKeepsAllElseAsSaved(t *testing.T) {
	const saved = "\uFEFF\uFEFF😀\r\n\r\r\n\uFFFD\n- ☐ b\r\n"
	for name, encode := range encodings {
		data := []byte(encode(saved))
		text, err := textfile.Decode("f", data)
		if err != nil {
			t.Fatal(err)
		}
		from := strings.Index(text.Body, "☐")
		got := string(textfile.Splice(data, from, from+len("☐"), "[x]"))
		if want := encode(strings.Replace(saved, "☐", "[x]", 1)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestAppendKeepsTheEncoding(t *testing.T) {
	for name, encode := range encodings {
		for _, saved := range []string{"", "a\r\n"} {
			got := string(textfile.Append([]byte(encode(saved)), "😀\n"))
			if want := encode(saved + "😀\n"); got != want {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
}

// FuzzDecode holds Decode to the standard library's idea of text, and Splice to losing nothing.
func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"", "a\r\n\xFF", "\uFEFF\uFFFD", le(""), le("😀\r\n") + "\xFD", be("\uFFFD") + "\xD8\x00"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		want, isText := string(data), utf8.Valid(data)
		for encoded, order := range map[string]binary.ByteOrder{le(""): binary.LittleEndian, be(""): binary.BigEndian} {
			if strings.HasPrefix(string(data), encoded) {
				units := make([]uint16, len(data)/2)
				for i := range units {
					units[i] = order.Uint16(data[2*i:])
				}
				want = string(utf16.Decode(units))
				isText = wide(order.(binary.AppendByteOrder), want) == string(data)
			}
		}
		isText = isText && !strings.Contains(want, "\x00")
		text, err := textfile.Decode("f", data)
		if (err == nil) != isText {
			t.Fatalf("got %v, but is text: %v", err, isText)
		}
		if !isText {
			return
		}
		want = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimLeft(want, "\uFEFF"))
		if text.Body != want {
			t.Errorf("got %q, want %q", text.Body, want)
		}
		if again := textfile.Splice(data, len(want), len(want), ""); string(again) != string(data) {
			t.Errorf("an empty splice gave %q", again)
		}
	})
}
