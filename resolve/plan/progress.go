package plan

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/textfile"
)

// progress is a progress file, which only grows.
type progress struct {
	data  []byte
	eol   string
	lines []string // the last is "" if the file ends as it should
}

func parseProgress(path string, data []byte) (progress, error) {
	text, err := textfile.Decode(path, data)
	return progress{data, text.EOL, strings.Split(text.Body, "\n")}, err
}

func readProgress(path string) (progress, error) {
	data, _, err := readIfThere(path)
	if err != nil {
		return progress{}, err
	}
	return parseProgress(path, data)
}

// plus returns the file with more lines, in its own encoding and line ends.
func (p progress) plus(lines ...string) []byte {
	if p.lines[len(p.lines)-1] != "" {
		lines = slices.Concat([]string{""}, lines)
	}
	return textfile.Append(p.data, strings.Join(lines, p.eol)+p.eol)
}

func sectionHeading(slug string) string { return "## " + branchName(slug) }

// absorb returns the file with those lines of a worker's that it lacks, so doing it twice adds nothing.
func (p progress) absorb(slug string, worker progress) []byte {
	hasText := func(line string) bool { return strings.TrimSpace(line) != "" }
	var known []string
	if i := slices.Index(p.lines, sectionHeading(slug)); i >= 0 {
		known = p.lines[i+1:]
	}
	for i, line := range worker.lines {
		if !hasText(line) {
			continue
		}
		if at := slices.Index(known, line); at >= 0 {
			known = known[at+1:]
			continue
		}
		section := []string{sectionHeading(slug), "", strings.TrimRight(strings.Join(worker.lines[i:], p.eol), "\r\n")}
		if len(p.data) > 0 {
			section = slices.Insert(section, 0, "")
		}
		return p.plus(section...)
	}
	return p.data
}

// section returns the lines that a worker's last integration added.
func (p progress) section(slug string) []string {
	var lines []string
	inside := false
	for _, line := range p.lines {
		if strings.HasPrefix(line, sectionHeading("")) {
			inside = line == sectionHeading(slug)
		} else if inside {
			lines = append(lines, line)
		}
	}
	return lines
}

func lastLine(lines []string) string {
	for _, line := range slices.Backward(lines) {
		if line = strings.TrimSpace(line); line != "" {
			return strings.TrimPrefix(line, "- ")
		}
	}
	return ""
}

// dropEntry takes the last line out of a progress file, if that ends in an entry.
func dropEntry(path, entry string) error {
	log, err := readProgress(path)
	if err != nil || !strings.HasSuffix(lastLine(log.lines), entry) {
		return err
	}
	body := strings.Join(log.lines, "\n")
	start := strings.LastIndexByte(strings.TrimRight(body, " \n"), '\n') + 1
	return write(path, textfile.Splice(log.data, start, len(body), ""))
}
