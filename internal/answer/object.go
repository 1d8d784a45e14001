package answer

import (
	"encoding/json"
	"strings"

	"github.com/agentsmode/agents-mode/internal/lazy"
)

var (
	// objectStart finds a brace that starts a line, with the fence above it if it has one.
	objectStart  = lazy.Regexp("(?m)^(?:[ \t]*(```+|~~~+)[\\w ]*\\r?\\n)?[ \t\uFEFF]*\\{")
	closingFence = lazy.Regexp("^\\s*(?:```+|~~~+)")
	// objectKey is a sign of the object that a reviewer is asked for.
	objectKey = lazy.Regexp(`(?i)["“'](?:verdict|findings|severity)\\?["”']\s*:`)
)

// Spelled is what a JSON object says, as words.
type Spelled struct{ Summary, Verdict string }

// ReadObjects is [Read] for an answer that may hold its verdict in JSON. Each object that starts a line,
// fenced or not, goes to spell, and is then read as its summary and a verdict line. One with no verdict stays.
// An answer cannot pass if it has a trace of such an object that could not be read.
func ReadObjects(text string, rules Rules, spell func(object []byte) Spelled) Reading {
	const mostTried = 64 // each try may read to the end
	var prose, unread strings.Builder
	for range mostTried {
		at := objectStart().FindStringSubmatchIndex(text)
		if at == nil {
			break
		}
		spelled, length := spellFirst(text[at[1]-1:], spell)
		if spelled.Verdict == "" || quotesWhatFollows(text[:at[0]]) {
			end := at[1] + max(0, length-1)
			end += strings.IndexByte(text[end:]+"\n", '\n') // so that the rest starts with no brace
			prose.WriteString(text[:end])
			unread.WriteString(text[:end])
			text = text[end:]
			continue
		}
		unread.WriteString(text[:at[0]])
		prose.WriteString(text[:at[0]] + "\nIn short, " + oneLine(spelled.Summary) + ".\n\nGATE: " + oneLine(spelled.Verdict) + "\n")
		text = text[at[1]-1+length:]
		if isFenced := at[2] >= 0; isFenced {
			text = text[len(closingFence().FindString(text)):]
		}
	}
	reading := Read(prose.String()+text, rules)
	if !reading.Objects() && !rules.CutOff && objectKey().MatchString(unread.String()+text) {
		return Reading{Doubt: "its JSON is not valid, or not an object of its own"}
	}
	return reading
}

// spellFirst spells the object that text starts with, and returns its length, which is 0 if it is not JSON.
func spellFirst(text string, spell func(object []byte) Spelled) (Spelled, int) {
	var object json.RawMessage
	if json.NewDecoder(strings.NewReader(text)).Decode(&object) != nil {
		return Spelled{}, 0
	}
	return spell(object), len(object)
}

// quotesWhatFollows reports whether text ends in a line such as "The fixture contains:".
func quotesWhatFollows(text string) bool {
	text = strings.TrimSpace(text)
	last := text[strings.LastIndexByte(text, '\n')+1:]
	return strings.HasSuffix(last, ":") && reportsSpeech().MatchString(last)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
