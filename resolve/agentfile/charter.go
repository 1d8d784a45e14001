package agentfile

import (
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/markdown"
	"github.com/agentsmode/agents-mode/internal/squad"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/resolve/effort"
)

// charterField is a line of a charter that gives a value.
type charterField struct {
	line  int
	value string // without its markup and remark
}

// parseCharter reads the Model section of a charter. The agent has no name yet.
func parseCharter(path, text string) (effort.Agent, diag.List) {
	models, efforts := modelFields(text)
	model, _, warnings := firstValid(path, models, charterModel)
	level, line, more := firstValid(path, efforts, charterEffort)
	agent := effort.Agent{Model: model}
	if level != "" {
		agent.Effort, agent.Origin = level, agentsmode.Source{Path: path, Line: line}
	}
	return agent, append(warnings, more...)
}

// firstValid returns the first value that read accepts, "" for auto, and warns of the others.
func firstValid[S ~string](path string, fields []charterField, read func(string) (S, error)) (first S, line int, warnings diag.List) {
	for _, f := range fields {
		value, err := read(f.value)
		switch {
		case err != nil:
		case line == 0:
			first, line = value, f.line
		case value != first:
			err = diag.Errorf(diag.CodeDuplicateKey, "%.80q contradicts line %d", value, line).WithRemedy("delete the one that you do not want")
		}
		for _, d := range squad.PassOver(err) {
			warnings = append(warnings, d.At(path, f.line))
		}
	}
	if strings.EqualFold(string(first), contract.Auto) {
		first = ""
	}
	return first, line, warnings
}

func charterEffort(value string) (agentsmode.Effort, error) {
	level, err := effort.Parse(value)
	if err != nil {
		if level, wordErr := effort.Parse(strings.Fields(value)[0]); wordErr == nil {
			return level, nil
		}
	}
	return level, err
}

func charterModel(value string) (string, error) {
	for _, known := range contract.EffortsByModel {
		if suggest.Same(value, known.Model) { // as in "Claude Opus 4.6"
			return known.Model, nil
		}
	}
	model := strings.Fields(value)[0]
	return model, checkModel(model)
}

// modelFields finds the fields under "## Model", or if there is no such heading, under one of another level.
func modelFields(text string) (models, efforts []charterField) {
	var (
		open     int // the level of the Model heading that we are under, or 0
		settled  bool
		previous string
	)
	for number, line := range markdown.Prose(text) {
		line = strings.TrimSpace(line)
		level, title := headingOf(line, previous)
		previous = line
		switch {
		case level == 2 && title == "model":
			if !settled {
				models, efforts, settled = nil, nil, true
			}
			open = level
		case level > 0 && title == "model" && !settled:
			open = level
		case level > 0 && level <= max(open, 2):
			open = 0
		case open > 0:
			switch label, value := fieldOf(line); {
			case value == "":
			case label == "preferred" || label == "preferredmodel":
				models = append(models, charterField{number, value})
			case label == "reasoningeffort" || label == "effort":
				efforts = append(efforts, charterField{number, value})
			}
		}
	}
	return models, efforts
}

// headingOf returns the level and the letters of the heading that a line is or underlines, or 0.
func headingOf(line, previous string) (level int, title string) {
	rest := strings.TrimLeft(line, "#")
	switch underlines := line != "" && previous != "" && previous[0] != '#'; {
	case rest != line && (rest == "" || rest[0] < '0' || rest[0] > '9'): // "#12" is a reference
		return len(line) - len(rest), letters(rest)
	case underlines && strings.Trim(line, "=") == "":
		return 1, letters(previous)
	case underlines && len(line) > 1 && strings.Trim(line, "-") == "":
		return 2, letters(previous)
	default:
		return 0, ""
	}
}

// fieldOf reads "label: value" or a table's row, in whatever markup, and drops a remark after the value.
func fieldOf(line string) (label, value string) {
	line = strings.TrimPrefix(strings.ReplaceAll(line, "：", ":"), "|")
	i := strings.IndexAny(line, ":|=")
	if i < 0 || strings.Contains(line[:i], "~~") { // struck out
		return "", ""
	}
	const markup = "*`\"'“”‘’[]|"
	value = strings.TrimLeftFunc(line[i+1:], func(r rune) bool {
		return unicode.IsSpace(r) || r == '_' || strings.ContainsRune(markup, r)
	})
	value = strings.Join(strings.Fields(value), " ")
	if end := strings.IndexAny(value, markup+"(,;#<—–\\"); end >= 0 {
		value = value[:end]
	}
	value, _, _ = strings.Cut(value, " -")
	return letters(line[:i]), strings.TrimRight(value, " _.:!")
}

// letters returns the letters of text, in lower case.
func letters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}
