package agentfile

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// The keys of a definition that mean something to us.
const (
	keyName        = "name"
	keyDescription = "description"
	keyTools       = "tools"
	keyDisallowed  = "disallowedTools"
	keyKind        = "kind"
	keyModel       = "model"
	keyFamily      = "family"
	keyLane        = "lane"
	keyEffort      = "effort"
	keyReadOnly    = "readOnly"
)

var definitionKeys = []string{keyName, keyDescription, keyTools, keyDisallowed, keyKind, keyModel, keyFamily, keyLane, keyEffort, keyReadOnly}

// splitFrontMatter returns the lines up to the closing fence, with the opening
// one left blank so that they keep their numbers, and the text after them.
func splitFrontMatter(path, text string) (head []string, body string, err error) {
	lines := strings.Split(text, "\n")
	isFence := func(line string) bool {
		return strings.HasPrefix(line, "---") && strings.Trim(line, "- \t\u00a0") == ""
	}
	first := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if first < 0 || !isFence(strings.TrimSpace(lines[first])) {
		return nil, "", diag.Errorf(diag.CodeSyntax, "the file has no front matter").At(path, 1).
			WithRemedy("start it with a name and a description between two lines of ---, or move it out of the folder")
	}
	lines[first] = ""
	end := slices.IndexFunc(lines, func(line string) bool { return isFence(line) || strings.TrimRight(line, " \t") == "..." })
	if end < 0 {
		return nil, "", diag.Errorf(diag.CodeSyntax, "the front matter never ends").At(path, first+1).
			WithRemedy("put a line of --- after its last key")
	}
	return lines[:end], strings.TrimSpace(strings.Join(lines[end+1:], "\n")), nil
}

// isProse reports whether a text is Markdown alone, and not a definition whose front matter is out of place.
func isProse(text string) bool {
	left := 3 // enough to see past a title, and a fence of some kind
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		key, _, isEntry := strings.Cut(line, ":")
		if isEntry && slices.Contains(definitionKeys, key) || line == "---" && left == 3 {
			return false
		}
		if line != "" {
			left--
		}
		if left == 0 {
			break
		}
	}
	return true
}

// parseFrontMatter reads YAML, and takes for text the values that are prose and no YAML.
func parseFrontMatter(path string, lines []string) *yamlsrc.Doc {
	parse := func() *yamlsrc.Doc {
		return yamlsrc.Parse(path, []byte(strings.Join(lines, "\n")+"\n"), func(key string) (int, bool) {
			_, ours := suggest.Match(key, definitionKeys)
			return 0, ours
		})
	}
	quoteDescription(lines)
	doc, repaired := parse(), false
	for _, block := range doc.Blocks {
		if block.Pairs != nil || block.Last > len(lines) {
			continue
		}
		entry := lines[block.First-1 : block.Last]
		key, value := entryOf(entry)
		known, _ := suggest.Match(key, definitionKeys)
		// A broken list or quote must not pass for other tools than were meant.
		mayBeProse := known == "" || known == keyDescription || !strings.ContainsAny(value, "[]{}\"'")
		if len(entry) == 1 && value != "" && !strings.Contains(key, " ") && mayBeProse {
			entry[0], repaired = key+": "+yamlsrc.Quote(value), true
		}
	}
	if repaired {
		return parse()
	}
	return doc
}

// quoteDescription quotes a bare description, which often holds ": " and " #",
// and runs on in indented lines and in <example> sections.
func quoteDescription(lines []string) {
	first := slices.IndexFunc(lines, func(line string) bool {
		key, _, _ := strings.Cut(line, ":")
		return strings.EqualFold(strings.TrimRight(key, " \t"), keyDescription)
	})
	if first < 0 {
		return
	}
	opens := func(line string) int { return strings.Count(line, "<example>") - strings.Count(line, "</example>") }
	end, open := first+1, opens(lines[first])
	for i := end; i < len(lines); i++ {
		line := lines[i]
		key, _, _ := strings.Cut(line, ":")
		_, ours := suggest.Match(key, definitionKeys)
		indented := strings.TrimLeft(line, " \t\u00a0") != line
		if runsOn := line == "" || line[0] == '<' || line == "Examples:" || open > 0 && !ours; !indented && !runsOn {
			break
		}
		end, open = i+1, open+opens(line)
	}
	if key, value := entryOf(lines[first:end]); value != "" && !strings.ContainsAny(value[:1], "\"'|>") {
		clear(lines[first:end])
		lines[first] = key + ": " + yamlsrc.Quote(value)
	}
}

// entryOf returns the key of an entry, and its value on one line.
func entryOf(lines []string) (key, value string) {
	key, value, _ = strings.Cut(strings.Join(lines, " "), ":")
	return strings.TrimRight(key, " \t"), strings.Join(strings.Fields(value), " ")
}
