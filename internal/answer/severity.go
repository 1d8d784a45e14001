package answer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/agentsmode/agents-mode/internal/lazy"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// Item is a finding that an answer lists outside its report.
type Item struct {
	// Severity is one of ours. Title is the item's first words, as plain text.
	Severity, Title string
}

// severities gives ours for each, and for those that other review tools have taught models.
var severities = map[string]string{
	"critical": "critical", "blocker": "critical", "p0": "critical",
	"high": "high", "major": "high", "p1": "high",
	"medium": "medium", "moderate": "medium", "p2": "medium",
	"low": "low", "minor": "low", "nit": "low", "info": "low", "p3": "low",
}

// SeverityOf returns our name for a severity, or "" if the word is none.
func SeverityOf(word string) string { return severities[strings.ToLower(word)] }

const (
	// itemID is a number, an id or a file's name, as in "2.", "Finding 2:", "SEC-2" or "pay.go".
	itemID = `(?:\pL+ #?\d+ ?[^\pL\pN\s]|[^\s|]*(?:\d|\w[./]\w)[^\s|]*)`
	// itemLead is what may stand before a severity: decoration, a list's letter, a tick box, an emoji's name, and ids.
	itemLead = `(?:[^\pL\pN]|[a-z]{1,3}[.)] |\[[xX]\]|:\w+:)*(?:` + itemID + `[^\pL\pN]+){0,2}?`
	// itemNoun may go with a severity, as in "High-priority security issues".
	itemNoun = `s?(?:[ -](?:severity|priority))?(?: (?:\pL+ )?(?:` + faultWords + `))?`
	// setApart follows a word that is a tag, and no part of a sentence.
	setApart = `[\p{Pe}*|:/—–]|[^\pL\pN\s]*\s*$|[^\pL\pN\s]+\s|\s+[^\pL\pN\s=]`
	// itemReach is how much of a line is looked at for its tag and its title.
	itemReach = 400
)

var (
	// severityTag finds a lead, and a severity that is set apart or in capitals.
	severityTag = sync.OnceValue(func() *regexp.Regexp {
		words := strings.Join(slices.Sorted(maps.Keys(severities)), "|")
		return regexp.MustCompile(`^(` + itemLead + `)(?:(?i:(` + words + `)` + itemNoun + `)(?:` + setApart + `)|(` + strings.ToUpper(words) + `)\s)`)
	})
	severityField  = lazy.Regexp(`(?i)(?:^[^\pL]*(?:severity|priority)\b|\bseverity["”'*_\x60]*\s*:)[^\pL\pN]*([a-z]+\d?)`)
	titleField     = lazy.Regexp(`(?i)\btitle["”'*_\x60]*\s*:[^\pL\pN]*([^"\n]+)`)
	startsWithNone = lazy.Regexp(`(?i)^[^\pL\pN]*(?:none|nothing|n/a|0|no (?:\S+ ){0,2}(?:` + faultWords + `))(?: found| identified)?` +
		`(?:[^\pL\pN]*$|[.)] | [(—–]|( ?[,;|·] ))`)
	countsZero = lazy.Regexp(`(?:^|\s)[*_]*0[\s*_]+$`)
)

// ItemsInJSON returns the findings that a valid JSON value lists in any of its fields.
func ItemsInJSON(value []byte) []Item {
	var spread bytes.Buffer
	_ = json.Indent(&spread, value, "", "") // each name then leads a line
	return findItems(split(spread.String()))
}

// findItems returns the findings that an answer lists in its prose, or in JSON that is no report.
func findItems(lines []line) []Item {
	var items []Item
	for i, l := range lines {
		if l.quoted {
			continue
		}
		above, below := lines[max(0, i-1)], lines[i+1:min(len(lines), i+6)]
		items = append(items, fieldItems(l, above, below)...)
		if item, found := taggedItem(l, above, below); found {
			items = append(items, item)
		}
	}
	return items
}

// fieldItems finds each field such as "Severity: high". Its title is in a field after it, or else in what stands before it.
func fieldItems(l, above line, below []line) []Item {
	var items []Item
	for _, at := range severityField().FindAllStringSubmatchIndex(l.raw, -1) {
		severity := SeverityOf(l.raw[at[2]:at[3]])
		if severity == "" {
			continue
		}
		title := cmp.Or(titleOf(l.raw[:at[0]]), titleOf(above.all))
		after := []string{textfile.Shorten(l.raw[at[1]:], itemReach)}
		for _, next := range below {
			after = append(after, textfile.Shorten(next.raw, itemReach))
		}
		if field := titleField().FindStringSubmatch(strings.Join(after, "\n")); field != nil {
			title = titleOf(field[1])
		}
		items = append(items, Item{severity, cmp.Or(title, severity)})
	}
	return items
}

// taggedItem reads a line that a severity leads, unless it says that there is none.
func taggedItem(l, above line, below []line) (Item, bool) {
	text := styleTag().ReplaceAllString(textfile.Shorten(l.raw, itemReach), "*")
	for { // a line may have several, as in "Critical: 0, High: 1"
		match := severityTag().FindStringSubmatch(text)
		if match == nil || l.inCode && !strings.ContainsAny(match[1], "[*#|") { // in code it is a name
			return Item{}, false
		}
		severity := SeverityOf(match[2] + match[3])
		text = text[len(match[0]):]
		if countsZero().MatchString(match[1]) {
			continue
		}
		said := clean(withoutTags(text))
		if rest, isNone := cutNone(said); isNone {
			text = rest
			continue
		}
		if title := titleOf(said); title != "" {
			return Item{severity, title}, true
		}
		body := sectionStart(l, below)
		_, isNone := cutNone(body)
		isCounted := strings.ContainsFunc(said, unicode.IsDigit)
		return Item{severity, cmp.Or(titleOf(body), titleOf(above.all), severity)}, isCounted || !isNone
	}
}

// sectionStart returns the first line of text below a heading, or "" if the verdict comes first.
func sectionStart(heading line, below []line) string {
	for _, l := range below {
		if l.claim != nil || l.inSummary != heading.inSummary || lineLabel().MatchString(l.all) {
			break
		}
		if strings.TrimFunc(l.all, isNotWord) != "" {
			return listMarker().ReplaceAllString(l.all, "")
		}
	}
	return ""
}

// cutNone returns what follows the "None" that text starts with. After a comma, that must be the next severity.
func cutNone(text string) (rest string, found bool) {
	match := startsWithNone().FindStringSubmatch(text)
	if match == nil {
		return text, false
	}
	rest = text[len(match[0]):]
	return rest, match[1] == "" || severityTag().MatchString(rest)
}

// withoutTags drops more severities from the start of text, which is the "High: none" of "Critical/High: none".
func withoutTags(text string) string {
	for {
		match := severityTag().FindStringSubmatch(text)
		if match == nil || strings.TrimFunc(match[1], isNotWord) != "" {
			return text
		}
		text = text[len(match[0]):]
	}
}

// titleOf returns the first words of text, or "" if it has no letter.
func titleOf(text string) string {
	const mostWords = 10
	words := strings.Fields(clean(textfile.Shorten(text, itemReach)))
	first := slices.IndexFunc(words, func(word string) bool { return strings.ContainsFunc(word, unicode.IsLetter) })
	if first < 0 {
		return ""
	}
	words = words[first:]
	return strings.TrimFunc(strings.Join(words[:min(len(words), mostWords)], " "), isNotWord)
}
