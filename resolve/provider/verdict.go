package provider

import (
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/internal/markdown"
	"github.com/agentsmode/agents-mode/resolve"
)

// ParseVerdict returns the verdict of an answer's last verdict line, or "".
//
// That is a line such as "GATE: PASS" or "**Verdict:** revise", in any case or
// emphasis, outside quotations and code fences. A remark may follow, but a PASS
// with a condition is no verdict, and nor is a line that offers a choice. Such
// a line, or one with an unknown word, also cancels a PASS before it.
// FAIL and REJECT count as REVISE.
func ParseVerdict(answer string) resolve.Verdict {
	var verdict resolve.Verdict
	for _, line := range markdown.Prose(answer) {
		words, ok := afterLabel(line)
		if next := verdictOf(words); ok && (next != "" || verdict == resolve.VerdictPass) {
			verdict = next
		}
	}
	return verdict
}

var unemphasize = strings.NewReplacer("*", "", "_", "", "`", "", "\u00a0", " ")

// afterLabel returns, in upper case, what follows "GATE:" or "VERDICT:" at the start of a line.
func afterLabel(line string) (string, bool) {
	label, rest, ok := strings.Cut(line, ":")
	const longest = 40
	if !ok || len(label) > longest {
		return "", false
	}
	label = strings.ToUpper(strings.Trim(unemphasize.Replace(label), " \t#-"))
	label = strings.TrimPrefix(strings.TrimPrefix(label, "FINAL "), "OVERALL ")
	return strings.ToUpper(strings.TrimSpace(unemphasize.Replace(rest))), label == "GATE" || label == "VERDICT"
}

func verdictOf(words string) resolve.Verdict {
	if rest, ok := strings.CutPrefix(words, string(resolve.VerdictPass)); ok {
		remark := strings.TrimSpace(rest)
		setOff := remark == "" || strings.ContainsAny(string([]rune(remark)[:1]), ".!-–—(✅✓")
		hedged := strings.Contains(remark, "REVISE") || strings.Contains(remark, "BLOCKED") || strings.Contains(" "+strings.Trim(remark, ".!-–—( "), " IF ")
		if setOff && !hedged {
			return resolve.VerdictPass
		}
	}
	for _, verdict := range []resolve.Verdict{resolve.VerdictRevise, resolve.VerdictBlocked} {
		if strings.HasPrefix(words, string(verdict)) && !strings.Contains(words, "GATE:") {
			return verdict
		}
	}
	// A no in other words is an answer. Were it a failed run, a standby route could pass in its place.
	spaced := strings.Join(strings.FieldsFunc(words, func(r rune) bool { return !unicode.IsLetter(r) }), " ") + " "
	for _, no := range []string{"FAIL ", "FAILED ", "FAILURE ", "REJECT ", "REJECTED ", "NOT PASS ", "NOT PASSED "} {
		if strings.HasPrefix(spaced, no) {
			return resolve.VerdictRevise
		}
	}
	return ""
}
