package markdown

import (
	"iter"
	"strings"
)

// Prose yields each line of text that stands outside fenced code and HTML
// comments, with its number from 1 and without its line end. A comment inside a
// line is cut out of it.
func Prose(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		var (
			number    int
			fence     string // the one that is open
			inComment bool
		)
		for line := range strings.Lines(text) {
			number++
			line = strings.TrimRight(line, "\r\n")
			marker, info := fenceOf(line)
			switch {
			case fence != "":
				if strings.HasPrefix(marker, fence) && info == "" {
					fence = ""
				}
			case marker != "" && !inComment:
				fence = marker
			default:
				if line, inComment = withoutComments(line, inComment); !yield(number, line) {
					return
				}
			}
		}
	}
}

// fenceOf returns the run of backticks or tildes that makes a line a fence, and what follows it.
func fenceOf(line string) (marker, info string) {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", ""
	}
	info = strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") { // inline code
		return "", ""
	}
	return line[:len(line)-len(info)], info
}

// withoutComments also reports whether a comment is open at the line's end.
// Only one that starts its line can span lines; elsewhere "<!--" may be just text.
func withoutComments(line string, open bool) (string, bool) {
	if !open && !strings.Contains(line, "<!--") {
		return line, false
	}
	if open {
		line = "<!--" + line
	}
	var kept strings.Builder
	for {
		before, comment, opens := strings.Cut(line, "<!--")
		_, after, closes := strings.Cut(comment, "-->")
		if kept.WriteString(before); closes {
			line = after
			continue
		}
		if open = opens && strings.TrimSpace(kept.String()) == ""; opens && !open {
			kept.WriteString("<!--" + comment)
		}
		return kept.String(), open
	}
}
