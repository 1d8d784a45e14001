package complexity

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
)

const (
	shortTask   = 60 // the most words that people type to order one thing
	selfEvident = 7  // the weight of a chore that is its own cause, such as a typo
)

func (v *vocabulary) has(words []word, c class) bool {
	return slices.ContainsFunc(words, func(w word) bool { return v.classes[w.text]&c != 0 })
}

// tellsOfFault reports whether words say that something goes wrong.
func (v *vocabulary) tellsOfFault(words []word) bool {
	for i, w := range words {
		if i > 0 && w.text == "not" && slices.Contains([]string{"does", "did", "is", "are"}, words[i-1].text) {
			return true
		}
	}
	return v.has(words, classFault)
}

// isReport reports whether a task is pasted from a tracker, or written like what is. Its length then says little of the work.
func (v *vocabulary) isReport(p prose) bool {
	if p.lines < 2 || len(p.words) <= shortTask {
		return false
	}
	return p.hasPasted || v.has(p.words, classReport) || v.tellsOfFault(p.words[:shortTask])
}

// doubtOfChore says why a task that reads like a chore may be none, or returns "".
func (v *vocabulary) doubtOfChore(task string, p prose, e evidence) string {
	tellsOfFault := v.tellsOfFault(p.words) || p.hasTrace
	if p.lines > 1 && (len(p.words) > shortTask || v.has(p.words, classReport) || p.hasPasted && p.lines > 2) {
		// Words of a chore turn up by chance in a long text, so only its first line counts.
		title, _, _ := strings.Cut(strings.TrimSpace(task), "\n")
		clearest := v.weigh(readProse(title, v).words).highest[chore]
		if clearest < sureChore || tellsOfFault && clearest < selfEvident {
			return "it reads like a report, and its first line names no plain chore"
		}
		return ""
	}
	namesTheMend := slices.ContainsFunc(e.found, func(f finding) bool {
		return f.tier == agentsmode.TierRoutine && (f.weight > sureChore || f.isOrder)
	})
	if tellsOfFault && !namesTheMend {
		return "it reports a fault, and does not say what mends it"
	}
	return ""
}

// isOrder reports whether a sign starts with the verb of an instruction, and not of a story such as "I set it to 5".
func (m match) isOrder(words []word) bool {
	isTold := m.start > 0 && slices.Contains([]string{"i", "we", "you"}, words[m.start-1].text) &&
		(m.start == 1 || !slices.Contains([]string{"can", "could", "would", "will"}, words[m.start-2].text))
	return (m.leading || m.weight >= sureChore && words[m.start].leading) && !isTold
}
