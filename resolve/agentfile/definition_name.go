package agentfile

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/lazy"
	"github.com/agentsmode/agents-mode/resolve/role"
)

var nameWord = lazy.Regexp(`\p{Lu}?\p{Ll}+|\p{Lu}+`)

// wordsOf returns, in small letters, the words of a name such as code-reviewer or CodeReviewer.
func wordsOf(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(nameWord().FindAllString(name, -1), " ")))
}

// whyAReviewer returns what in a role's name says that it reviews, or "".
// A word before the last is a weak sign, so the role's own lane overrules it.
func whyAReviewer(words []string, lane agentsmode.Lane) string {
	mayReview := lane == "" || lane.Family() == contract.Review
	for i, word := range slices.Backward(words) {
		reviews := slices.Contains(contract.ReviewerWords, word)
		isDoer := strings.HasSuffix(word, "er") || strings.HasSuffix(word, "or")
		switch {
		case reviews && i == len(words)-1:
			return "its name ends in " + word
		case reviews && mayReview && (isDoer || i > 0): // audit-log is about a log
			return "its name has the word " + word
		case isDoer: // a code-review-fixer fixes
			return ""
		}
	}
	return ""
}

// reviewLane returns the lane of the first built-in reviewer whose subject is among the words.
func reviewLane(words []string) agentsmode.Lane {
	for _, r := range role.Builtin() {
		subject, _, _ := strings.Cut(r.Name, "-")
		if r.Family == role.FamilyReviewer && slices.Contains(words, subject) {
			return r.Lane
		}
	}
	return agentsmode.LanePrePRReview
}
