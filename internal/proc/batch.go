package proc

import (
	"errors"
	"path/filepath"
	"strings"
)

// isBatch reports whether Windows hands a file to cmd.exe, as it does the shims that npm installs.
func isBatch(path string) bool {
	ext := strings.ToLower(filepath.Ext(path))
	return ext == ".cmd" || ext == ".bat"
}

// cmdLine returns the raw command line for an argv that cmd.exe reads, or "" for any other.
// It knows none of the backslashes by which Go would escape a quote.
func cmdLine(argv []string) (string, error) {
	program := strings.ToLower(argv[0][strings.LastIndexAny(argv[0], `/\`)+1:])
	switch {
	case isBatch(argv[0]):
		return batchLine(argv)
	case program == "cmd.exe" && len(argv) == 3 && strings.EqualFold(argv[1], "/c"):
		return `cmd.exe /d /s /c "` + argv[2] + `"`, nil
	default:
		return "", nil
	}
}

// batchLine returns the command line on which cmd.exe runs a batch file, and takes no argument for syntax.
func batchLine(argv []string) (string, error) {
	quoted := make([]string, len(argv))
	for i, arg := range argv {
		if strings.ContainsAny(arg, "\r\n\x00") {
			return "", errors.New("a batch file cannot be given an argument with a line break")
		}
		if strings.Count(arg, `"`)%2 != 0 { // cmd.exe and the program would disagree on where it ends
			return "", errors.New("a batch file cannot be given an argument with an odd number of quotes; name the program that it starts")
		}
		quoted[i] = batchQuote(arg)
	}
	// Without /v:OFF an exclamation mark would expand a variable, and /e:ON is for batchQuote's sake.
	return `cmd.exe /e:ON /v:OFF /d /c "` + strings.Join(quoted, " ") + `"`, nil
}

// batchQuote quotes for two readers: cmd.exe, and then the program that the batch file starts.
//
// Programs disagree on what two quotes in a row mean, but all read \" as one. For cmd.exe, which knows
// no backslash, that ends its own quotes until the next. In between, what it would take for syntax gets
// quotes of its own, and the program drops those.
func batchQuote(arg string) string {
	var b strings.Builder
	b.WriteByte('"')
	backslashes := "" // those just written, which must be doubled before a quote
	isExposed := false
	for _, r := range arg {
		switch {
		case r == '"':
			b.WriteString(backslashes + `\"`)
			isExposed = !isExposed
		case r == '%':
			// Quotes do not stop a variable. This is a percent sign, and then an empty part of one.
			b.WriteString("%%cd:~,%")
		case isExposed && strings.ContainsRune("&|<>^(),;=", r):
			b.WriteString(backslashes + `"` + string(r) + `"`)
		default:
			b.WriteRune(r)
		}
		backslashes += `\`
		if r != '\\' {
			backslashes = ""
		}
	}
	return b.String() + backslashes + `"`
}
