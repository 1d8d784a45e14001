package answer

import (
	"strings"

	"github.com/agentsmode/agents-mode/internal/jsonsrc"
	"github.com/agentsmode/agents-mode/internal/lazy"
)

// Claim is a verdict that came as a value. It is read in place of a span of the answer, which may be empty.
type Claim struct {
	jsonsrc.Span
	// Verdict is the value as it was given. Summary is prose, which may object or list a finding, and cannot pass.
	Verdict, Summary string
}

var (
	openingFence = lazy.Regexp("(?:^|\n)[ \t]*(?:```+|~~~+)([\\w ]*)\n[ \t]*$")
	closingFence = lazy.Regexp("^\\s*(?:```+|~~~+)")
	// objectKey is a sign of the object that a reviewer is asked for.
	objectKey = lazy.Regexp(`(?i)["“'](?:verdict|findings|severity)\\?["”']\s*:`)
)

// withoutClaims returns an answer's Markdown, in which each claim has left a paragraph of its own, and those by their offsets.
func withoutClaims(answer string, claims []Claim) (string, map[int]Claim) {
	var source strings.Builder
	claimAt := map[int]Claim{}
	end := 0
	for _, c := range claims {
		before, after := normalize(answer[end:c.Start]), answer[c.End:]
		if at := openingFence().FindStringSubmatchIndex(before); at != nil {
			closing := closingFence().FindString(after)
			namesLanguage := at[3] > at[2]
			if closing != "" || namesLanguage && strings.TrimSpace(after) == "" {
				before, after = before[:at[0]], after[len(closing):]
			}
		}
		source.WriteString(before + "\n\n")
		claimAt[source.Len()] = c
		source.WriteString("{}\n\n")
		end = len(answer) - len(after)
	}
	return source.String() + normalize(answer[end:]), claimAt
}

// linesOf returns the lines of a claim's summary, and then the one that holds its verdict.
// It is the model's own unless it stands in code, or below a line such as "The fixture contains:".
func linesOf(c Claim, in place, above []line) []line {
	lines := split(c.Summary)
	for i := range lines {
		lines[i].nested, lines[i].inSummary = true, true
	}
	verdict := mark{verdict: Named(c.Verdict), voice: voiceOwn, labelled: true, leads: true, bare: true}
	if verdict.verdict == 0 {
		verdict.remark = c.Verdict
	}
	if in != inProse || len(above) > 0 && quotesWhatFollows(above[len(above)-1]) {
		verdict.voice = voiceShown
	}
	return append(lines, line{claim: &verdict})
}

func quotesWhatFollows(l line) bool {
	return strings.HasSuffix(l.all, ":") && reportsSpeech().MatchString(l.all)
}

// Named returns the verdict that a field's value names, or none.
func Named(value string) Verdict {
	value = clean(value)
	match := passAlone().FindStringSubmatch(value)
	if match != nil && isDecoration(match[1]) && isDecoration(match[2]) {
		return Pass
	}
	return matchNo(startsWithNo(), value)
}

// hasStrayObject reports whether a line has a trace of a report that does not count as the model's verdict.
func (l line) hasStrayObject() bool {
	if l.claim != nil {
		return l.claim.voice != voiceOwn
	}
	return !l.inSummary && objectKey().MatchString(l.raw)
}
