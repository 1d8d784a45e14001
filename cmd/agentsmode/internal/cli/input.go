package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/ledger"
)

// stdinName stands for standard input where a diagnostic names a file.
const stdinName = "<stdin>"

// readInput returns at most limit bytes of standard input, raw or decoded.
func readInput(from io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(from, limit))
	if err != nil {
		return nil, diag.Errorf(diag.CodeUnreadable, "cannot read the input: %v", err).At(stdinName, 0).WithRemedy("redirect it from a file, or pipe it in")
	}
	return data, nil
}

// readPrompt reads a file, or standard input for "-". With no path there is no prompt.
func (a *app) readPrompt(path string) (string, error) {
	var from io.Reader = a.stdin
	switch path {
	case "":
		return "", nil
	case "-":
		if path = stdinName; isTerminal(a.stdin) {
			a.stderr.line("type the prompt, and end it with Ctrl-D")
		}
	default:
		file, err := os.Open(path)
		if err != nil {
			return "", diag.Errorf(diag.CodeUnreadable, "cannot read the prompt: %v", errors.Unwrap(err)).At(path, 0).
				WithRemedy("name a file that holds the prompt, or - for standard input")
		}
		defer file.Close()
		from = file
	}
	return dispatch.ReadPrompt(path, from)
}

// readEvent reads one event, on any number of lines, from standard input.
func (a *app) readEvent() (e ledger.Event, err error) {
	const limit = 1 << 20
	var src []byte
	if !isTerminal(a.stdin) {
		text := transform.NewReader(a.stdin, unicode.BOMOverride(transform.Nop))
		if src, err = readInput(text, limit); err != nil {
			return e, err
		}
	}
	switch {
	case len(bytes.TrimSpace(src)) == 0:
		return e, usage("there is no event to append", "give --role and --status, or a JSON object on standard input")
	case len(src) == limit:
		return e, diag.Errorf(diag.CodeLimit, "the input is too long for an event").At(stdinName, 0).WithRemedy("move long text to a file, and name that as the artifact")
	case !utf8.Valid(src):
		return e, diag.Errorf(diag.CodeNotText, "the input is not UTF-8").At(stdinName, 0).WithRemedy("save it as UTF-8")
	}
	err = json.Unmarshal(src, &e)
	if syntax := new(json.SyntaxError); errors.As(err, &syntax) {
		line := 1 + bytes.Count(src[:max(syntax.Offset-1, 0)], []byte("\n"))
		return e, diag.Errorf(diag.CodeSyntax, "the input is not JSON: %v", err).At(stdinName, line).WithRemedy("give exactly one JSON object")
	}
	if err != nil {
		return e, diag.From(err)[0].At(stdinName, 0)
	}
	return e, nil
}
