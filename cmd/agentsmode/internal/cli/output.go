package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/term"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

// stream is standard output or error. It remembers a failed write, so that a full disk is no success.
type stream struct {
	file *os.File
	err  error
	// jsonLines makes each write a line of JSON, so that a reader of events meets nothing else.
	jsonLines bool
}

func (s *stream) Write(p []byte) (int, error) {
	if !s.jsonLines {
		return s.write(p)
	}
	type message struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	_, err := s.write([]byte(encodeJSON(message{"message", strings.TrimSuffix(string(p), "\n")}, "")))
	return len(p), err
}

func (s *stream) write(p []byte) (int, error) {
	n, err := s.file.Write(p)
	if s.err == nil {
		s.err = err
	}
	return n, err
}

// event prints an event as a line of JSON.
func (s *stream) event(e dispatch.Event) {
	_, _ = s.write([]byte(encodeJSON(e, ""))) // the stream remembers a failure
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// line prints one line. Since any part may come from a file, control characters are escaped.
// On a terminal, what does not fit goes on further in.
func (s *stream) line(format string, args ...any) {
	s.whole(s.hang(diag.Printable(fmt.Sprintf(format, args...)))...)
}

// field prints an indented line for each value that is not empty.
func (s *stream) field(label string, values ...string) {
	for _, value := range values {
		if value != "" {
			s.line("  %s: %s", label, value)
		}
	}
}

// whole prints lines that a user may copy, and so never wraps them.
func (s *stream) whole(lines ...string) {
	for _, line := range lines {
		fmt.Fprintln(s, diag.Printable(line))
	}
}

// paint colours text, on a terminal whose user has not opted out.
func (s *stream) paint(text string, c colour) string {
	if c == "" || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" || !isTerminal(s.file) || s.jsonLines {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

var severityColours = map[diag.Severity]colour{diag.SeverityError: red, diag.SeverityWarning: yellow}

// forPeople leaves the code in a diagnostic only if that is about a line of a file, as a compiler's is.
func forPeople(d diag.Diagnostic) string {
	if d.Line > 0 {
		return d.Text()
	}
	return strings.Replace(d.Text(), " ["+string(d.Code)+"]\n", "\n", 1)
}

func (a *app) report(list diag.List) {
	var b strings.Builder
	for _, d := range list {
		severity := string(d.Severity) + ":"
		text := a.stderr.fitted(forPeople(d), d.Remedy != "")
		b.WriteString(strings.Replace(text, severity, a.stderr.paint(severity, severityColours[d.Severity]), 1))
	}
	if b.Len() > 0 {
		fmt.Fprint(a.stderr, b.String())
	}
}

// fitted wraps a diagnostic's text but for the excerpt, whose caret must stay in place.
func (s *stream) fitted(text string, hasRemedy bool) string {
	var b strings.Builder
	lines := slices.Collect(strings.Lines(text))
	for i, line := range lines {
		if i == 0 || i == len(lines)-1 && hasRemedy {
			line = strings.Join(s.hang(strings.TrimSuffix(line, "\n")), "\n") + "\n"
		}
		b.WriteString(line)
	}
	return b.String()
}

// addNew adds to a list what it does not say yet.
func addNew(list, more diag.List) diag.List {
	for _, d := range more {
		if !slices.Contains(list, d) {
			list = append(list, d)
		}
	}
	return list
}

// reportBriefly keeps a file's many like warnings from burying the answer.
func (a *app) reportBriefly(list diag.List) {
	const most = 3
	var shown diag.List
	alike := map[[2]string]int{}
	for _, d := range list {
		kind := [2]string{d.Path, string(d.Code)}
		if alike[kind]++; alike[kind] <= most {
			shown = append(shown, d)
		}
	}
	a.report(shown)
	if hidden := len(list) - len(shown); hidden > 0 {
		a.stderr.line("… and %d more like these; `agentsmode validate` lists them all", hidden)
	}
}

func printJSON(w io.Writer, value any) { fmt.Fprint(w, encodeJSON(value, "  ")) }

// encodeJSON returns one line, unless it is given an indent.
func encodeJSON(value any, indent string) string {
	var b, out strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		panic(err) // results are plain data
	}
	for _, r := range b.String() {
		// The encoder lets through some characters that steer a terminal.
		if r > '~' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// document prints text of many lines: exactly for a program, and made harmless for a terminal.
func (s *stream) document(text string) {
	if !isTerminal(s.file) {
		fmt.Fprint(s, text)
		return
	}
	for line := range strings.Lines(text) {
		s.whole(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
	}
}
