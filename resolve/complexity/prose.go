package complexity

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// The stems that stand for what is not read as words.
const (
	stemName  = "@name"  // a file name, identifier, URL or code span
	stemValue = "@value" // a number, version, colour or quotation
)

// longestSpan bounds the search for a closing quote, in bytes.
const longestSpan = 400

type word struct {
	text, stem       string
	number           string // as written, if the word is one
	sentence, clause int
	leading          bool // only openers such as "please" precede it in its clause
	negated          bool
}

// prose is what a task says in words.
type prose struct {
	words            []word
	length           int // in characters, without names, values and pasted text
	english, foreign int // votes on the language
	lines            int // that hold prose
	// hasPasted says that code, logs or versions were passed over, and hasTrace that an error was among them.
	hasPasted, hasTrace bool
}

// reader splits text into words, and follows its clauses and negations.
type reader struct {
	prose
	*vocabulary
	sentence, clause int
	previous         word
	number           string // the number being added
	started          bool   // the clause has had its leading word
	forbidden        bool   // the rest of the clause is negated: "do not …"
	denied           bool   // the next word of substance is: "no …"
}

func readProse(task string, v *vocabulary) prose {
	r := reader{vocabulary: v}
	task = strings.TrimSpace(strings.TrimPrefix(task, "\uFEFF"))
	if strings.Count(task, `"`) == 2 && task[0] == '"' && task[len(task)-1] == '"' {
		task = task[1 : len(task)-1]
	}
	for line, isProse := range lines(task) {
		if !isProse {
			r.hasPasted, r.hasTrace = true, r.hasTrace || isTrace(line)
			continue
		}
		r.lines++
		for line != "" {
			line = strings.TrimLeftFunc(r.readField(line), unicode.IsSpace)
		}
		// A phrase may be wrapped onto the next line, but a prohibition is not carried that far.
		r.endClause()
	}
	return r.prose
}

// readField reads a quotation or a run of non-spaces, and returns the rest of the line.
func (r *reader) readField(line string) string {
	if stem, rest, ok := cutSpan(strings.TrimPrefix(line, "(")); ok {
		r.add(stem, stem)
		return rest
	}
	end := strings.IndexFunc(line, unicode.IsSpace)
	if end < 0 {
		end = len(line)
	}
	field := line[:end]
	body := strings.TrimRightFunc(field, isMark)
	core := strings.TrimLeftFunc(body, isMark)
	before, after := body[:len(body)-len(core)], field[len(body):]
	switch {
	case field == "->" || field == "=>" || field == "→":
		r.add("to", "to")
	case core == "":
		if strings.ContainsAny(field, "-–—*") {
			r.endClause()
		}
	case core[0] >= '0' && core[0] <= '9', before == "#", len(core) > 1 && core[0] == 'v' && unicode.IsDigit(rune(core[1])):
		r.number = core
		r.add(stemValue, stemValue)
		r.number = ""
	case strings.HasPrefix(after, "()") || strings.ContainsAny(before, "./-@$<") && !strings.Contains(before, "..") || r.isName(core):
		r.add(stemName, stemName)
	default:
		r.length += utf8.RuneCountInString(field) + 1
		for text := range strings.FieldsFuncSeq(strings.ToLower(core), isWordBreak) {
			text = strings.ReplaceAll(strings.ReplaceAll(text, "'", ""), "’", "")
			r.vote(text)
			r.add(text, r.stem(text))
		}
	}
	if strings.ContainsAny(after, ".!?;") {
		r.sentence++
	}
	if strings.ContainsAny(after, ".!?;,:") {
		r.endClause()
	}
	return line[end:]
}

func isMark(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }

func isWordBreak(c rune) bool { return isMark(c) && c != '\'' && c != '’' && !unicode.IsMark(c) }

// cutSpan cuts a code span or a quotation from the start of a line.
func cutSpan(line string) (stem, rest string, ok bool) {
	for _, marks := range [...][3]string{
		{"```", "```", stemName}, {"`", "`", stemName}, {`"`, `"`, stemValue}, {"“", "”", stemValue}, {"'", "'", stemValue}, {"‘", "’", stemValue},
	} {
		if inside, found := strings.CutPrefix(line, marks[0]); found {
			searched := inside
			if marks[0] != marks[1] {
				searched = inside[:min(len(inside), longestSpan)]
			}
			if end := strings.Index(searched, marks[1]); end >= 0 {
				return marks[2], inside[end+len(marks[1]):], true
			}
		}
	}
	return "", "", false
}

// isName reports whether a field is a path, a URL or an identifier.
func (r *reader) isName(field string) bool {
	if r.classes[strings.ToLower(field)]&classProduct != 0 {
		return false
	}
	lower := false
	for _, c := range field {
		if lower && unicode.IsUpper(c) || strings.ContainsRune(`./\_:=([<{@`, c) {
			return true
		}
		lower = unicode.IsLower(c)
	}
	return false
}

func (r *reader) vote(text string) {
	switch letters := utf8.RuneCountInString(text); {
	case r.classes[text]&classEnglish != 0:
		r.english++
	case r.classes[text]&classForeign != 0:
		r.foreign++
	case letters < len(text):
		r.foreign++
		if len(text) > 2*letters { // a script that puts no spaces between words
			r.foreign += letters / 3
		}
	}
}

func (r *reader) endClause() {
	r.clause++
	r.started, r.forbidden, r.denied = false, false, false
}

func (r *reader) add(text, stem string) {
	class := r.classes[text]
	dontJust := r.forbidden && !r.previous.negated
	if class&classContrast != 0 && !dontJust || class&classJoiner != 0 && !r.forbidden {
		r.endClause()
	}
	w := word{text, stem, r.number, r.sentence, r.clause, !r.started, r.forbidden || r.denied}
	if text == "or" && r.previous.negated {
		r.denied = true
	}
	r.forbidden = r.forbidden || forbids(r.previous, w)
	r.denied = class&classDenier != 0 || r.denied && class&classFiller != 0
	r.started = r.started || class&(classOpener|classJoiner|classContrast) == 0 && stem != stemName
	r.previous = w
	if r.length <= longTask { // beyond it, only the language is still in question
		r.words = append(r.words, w)
	}
}

// forbids tells an order ("do not refactor") from a symptom ("the totals do not match").
func forbids(previous, w word) bool {
	switch w.text {
	case "dont", "never":
		return w.leading && previous.text != "i" && previous.text != "we"
	case "not":
		return previous.text == "do" && previous.leading
	case "need", "want", "asking", "looking":
		return previous.text == "no" || previous.text == "not" || previous.text == "dont"
	case "of", "than":
		return previous.text == "instead" || previous.text == "rather"
	}
	return false
}
