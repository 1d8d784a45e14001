package diag

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text renders d for a terminal, ending in a newline:
//
//	path:line:col: severity: message [code]
//	  the source line
//	  ^
//	  remedy: what to do
func (d Diagnostic) Text() string {
	var b strings.Builder
	if place := d.place(); place != "" {
		b.WriteString(Printable(place) + ": ")
	}
	fmt.Fprintf(&b, "%s: %s [%s]\n", d.Severity, Printable(d.Message), d.Code)
	if d.Excerpt != "" {
		line := []rune(strings.ReplaceAll(d.Excerpt, "\t", " "))
		fmt.Fprintf(&b, "  %s\n", Printable(string(line)))
		if d.Column > 0 && d.Column <= len(line) {
			width := utf8.RuneCountInString(Printable(string(line[:d.Column-1])))
			fmt.Fprintf(&b, "  %*s^\n", width, "")
		}
	}
	if d.Remedy != "" {
		fmt.Fprintf(&b, "  remedy: %s\n", Printable(d.Remedy))
	}
	return b.String()
}

// Text renders each diagnostic as [Diagnostic.Text] does.
func (l List) Text() string {
	var b strings.Builder
	for _, d := range l {
		b.WriteString(d.Text())
	}
	return b.String()
}

func (d Diagnostic) place() string {
	place := d.Path
	if d.Line > 0 {
		if place == "" {
			place = "<input>"
		}
		place += ":" + strconv.Itoa(d.Line)
		if d.Column > 0 {
			place += ":" + strconv.Itoa(d.Column)
		}
	}
	return place
}

// Printable returns s as one line that cannot steer a terminal: control
// characters, direction overrides and invalid bytes are written as Go escapes.
func Printable(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, steers) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if steers(r) || r == utf8.RuneError && size == 1 {
			quoted := strconv.QuoteToASCII(s[:size])
			b.WriteString(quoted[1 : len(quoted)-1])
		} else {
			b.WriteRune(r)
		}
		s = s[size:]
	}
	return b.String()
}

func steers(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
