package complexity

import (
	"iter"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/internal/lazy"
)

// lines yields each line of a task that is not blank, and whether it is prose. The rest is pasted: code, logs,
// a list of versions, or the comments of a tracker's form.
func lines(task string) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		fence := ""
		for raw := range strings.Lines(task) {
			line, isProse := strings.TrimSpace(raw), false
			switch {
			case fence != "":
				if strings.HasPrefix(line, fence) || strings.HasSuffix(line, fence) {
					fence = ""
				}
			case strings.HasPrefix(line, "~~~"):
				fence = "~~~"
			case strings.HasPrefix(line, "<!--"):
				if !strings.Contains(line, "-->") {
					fence = "-->"
				}
			case strings.Count(line, "```")%2 == 1:
				fence, line = "```", line[:strings.LastIndex(line, "```")]
				fallthrough
			default:
				isProse = line != "" && !isPasted(line) && !versionLine().MatchString(line)
			}
			if line != "" && !yield(line, isProse) {
				return
			}
		}
	}
}

// versionLine matches "numpy: 1.26.4", "- **OS**: Ubuntu 22.04", "pandas==2.2", "### Python version" and the like.
var versionLine = lazy.Regexp(`(?i)^[-*+#|\s]*(?:(?:[\w.()/*` + "`" + `-]+ ){0,2}[\w.()/*` + "`" + `-]+\s*(?::|==?|\|)[*\s]*(?:[a-z]+ )?["'` + "`" + `]?v?\d+\.\d|` +
	`(?:[\w.-]+ )?(?:versions?(?: info\w*| number)?|environment)[*:\s]*(?:v?\d\S*)?$|[\w.-]+\s+v?\d+\.\d\S*$)`)

func isTrace(line string) bool {
	first, _, _ := strings.Cut(line, " ")
	return first == "Traceback" || first == "panic:" || strings.HasSuffix(first, "Error:") || strings.HasSuffix(first, "Exception:")
}

// pastedStarts begin the lines of traces, diffs, shells and programs.
var pastedStarts = []string{
	"Traceback (", `File "`, "Caused by:", "panic:", "fatal error:", "fatal:", "error:", "error[", "warning:", "Error:", "npm ERR!",
	"ERROR ", "ERROR:", "WARN ", "WARNING:", "INFO ", "DEBUG ", "FATAL", "FAIL ", "FAIL\t", "FAILED ", "--- ", "+++ ", "@@ ",
	"diff --git", "$ ", ">>> ", "//", "/*", "#include", "#!", "level=", "time=", "SELECT ", "{", "}", "</",
}

func isPasted(line string) bool {
	for _, start := range pastedStarts {
		if strings.HasPrefix(line, start) {
			return true
		}
	}
	first, rest, _ := strings.Cut(line, " ")
	last := line[len(line)-1]
	switch {
	case isTimestamp(first), isLogLevel(first):
		return true
	case first == "at" && last == ')', first == "goroutine" && last == ':':
		return true
	case rest != "" && (strings.HasSuffix(first, "Error:") || strings.HasSuffix(first, "Exception:")):
		return !strings.Contains(rest, ". ") // else a request follows on the same line
	}
	// A request may end in a piece of code, but has a run of plain words before it.
	looksLikeCode := last == '{' || last == '}' || strings.ContainsAny(line, "(=") && (last == ';' || first == "def" || first == "func") ||
		strings.HasPrefix(rest, "= ") || strings.HasPrefix(rest, ":= ")
	return looksLikeCode && !startsWithWords(line, 4)
}

func isTimestamp(field string) bool {
	field = strings.Trim(field, "[]")
	return len(field) >= 8 && unicode.IsDigit(rune(field[0])) && strings.Trim(field, "0123456789-/:.,TZ+") == "" &&
		(strings.Count(field, ":") >= 2 || strings.Count(field, "-") == 2 || strings.Count(field, "/") == 2)
}

func isLogLevel(field string) bool {
	switch strings.ToLower(field) {
	case "[error]", "[warn]", "[warning]", "[info]", "[debug]", "[trace]", "[fatal]":
		return true
	}
	return false
}

func startsWithWords(line string, n int) bool {
	for field := range strings.FieldsSeq(line) {
		if strings.ContainsAny(field, "(){}[]=;<>") {
			return false
		}
		if n--; n == 0 {
			return true
		}
	}
	return false
}
