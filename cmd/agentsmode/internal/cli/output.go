package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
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
func (s *stream) line(format string, args ...any) {
	fmt.Fprintln(s, diag.Printable(fmt.Sprintf(format, args...)))
}

// table prints rows in aligned columns.
func (s *stream) table(rows [][]string) {
	var b bytes.Buffer
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(w, diag.Printable(cell), "\t")
		}
		fmt.Fprintln(w)
	}
	_ = w.Flush() // a buffer takes everything
	var out strings.Builder
	for line := range strings.Lines(b.String()) {
		out.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	fmt.Fprint(s, out.String())
}

// paint colours text, on a terminal whose user has not opted out.
func (s *stream) paint(text string, c colour) string {
	if c == "" || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" || !isTerminal(s.file) || s.jsonLines {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

var severityColours = map[diag.Severity]colour{diag.SeverityError: red, diag.SeverityWarning: yellow}

func (a *app) report(list diag.List) {
	var b strings.Builder
	for _, d := range list {
		d.Severity = diag.Severity(a.stderr.paint(string(d.Severity), severityColours[d.Severity]))
		b.WriteString(d.Text())
	}
	if b.Len() > 0 {
		fmt.Fprint(a.stderr, b.String())
	}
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

// emit prints a result: as JSON if that was asked for, and else by calling text.
func emit[T any](a *app, result T, text func()) {
	if a.json {
		printJSON(a.stdout, result)
	} else {
		text()
	}
}

func printJSON[T any](w io.Writer, value T) { fmt.Fprint(w, encodeJSON(value, "  ")) }

// encodeJSON returns one line, unless it is given an indent.
func encodeJSON[T any](value T, indent string) string {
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
		s.line("%s", strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    "))
	}
}

// indented prints text of many lines, set off from the line before it.
func (s *stream) indented(text string) {
	for line := range strings.Lines(text) {
		s.line("%s", strings.TrimRight("  "+strings.ReplaceAll(line, "\t", "    "), " \r\n"))
	}
}
