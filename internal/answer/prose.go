package answer

import (
	"regexp"
	"strings"
)

const (
	theWork = `(?:(?:the|this|that|your|these) (?:\w+ )?(?:changes?|diff|patch|pr|branch|commit|code|work|task|review|fix|implementation)|this|it)`
	// asItIs ends a sentence about the work, and keeps "do not merge the two maps" from being one.
	asItIs = `(?: ` + theWork + `)?(?: (?:as|until|unless|before|without|yet|now|in its|like|because|since|with|(?:in)?to (?:main|master|prod\w*))\b.*)?$`
	iOrWe  = `\b(?:i|we)(?:'m|'d|'ll| am| are| was| were| would| will| have| had| must| still| really)* `
	unable = `(?:could ?n[o']t|can ?not|can't|did ?n[o']t|unable to|not able to|was ?n[o']t able to|failed to) `
)

var (
	clauseBreak = pattern(`[.!?;:,]+(?: |$)|[()\[\]|—–·∙•]| -+ `)

	refusal = pattern(`(?i)` + strings.Join([]string{
		`\b(?:do not|don't|must not|mustn't|should not|shouldn't|cannot|can't|can not|would not|wouldn't|will not|won't) ` +
			`(?:be |recommend )?(?:merg|ship|deploy|releas|land|approv|accept)(?:e|ed|ped|ing|ping)?` + asItIs,
		`\b(?:not|isn't) (?:yet )?(?:ready|safe|ok|okay|fit) (?:to|for) (?:be )?(?:merg|ship|deploy|releas|land|prod)\w*` + asItIs,
		`\b(?:unsafe to (?:merge|ship|deploy)|not mergeable|not approved|not lgtm)` + asItIs,
		iOrWe + `(?:have to )?(?:reject(?:ing)?|block(?:ing)?|object(?: to)?|veto|(?:can ?not|can't|do not|don't|won't|not) (?:pass|sign off(?: on)?))` + asItIs,
		`\b(?:request(?:ing)? changes|changes (?:are )?(?:requested|required|needed))` + asItIs,
		`\b(?:recommend|advise) (?:against|not) (?:merging|shipping)` + asItIs,
		`(?:^|` + theWork + ` )(?:still )?(?:needs|requires) (?:more |further )?(?:revisions?|rework|changes|work)` + asItIs,
		`\b(?:must|needs? to|has to|have to|should) be (?:fixed|addressed|resolved|revised|changed) before ` +
			`(?:` + theWork + ` |we |you )?(?:can |is )?(?:be )?(?:merg|ship|land|releas|deploy)\w*`,
		`\b(?:verdict|gate|recommendation|vote|answer) (?:is|would be|remains|must be) (?:a |to |still )?(?:revise|reject|fail|block|no)` + asItIs,
		`\b(?:blocks|is blocking) (?:the )?merg(?:e|ing)$`,
	}, "|"))

	surrender = pattern(`(?i)` + strings.Join([]string{
		`(?:^|` + iOrWe + `)` + unable + `(?:finish|complete|proceed|continue|implement)` + asItIs,
		`(?:^|` + iOrWe + `)` + unable + `(?:read|see|open|access|review|judge|do|make) ` + theWork +
			`(?: (?:at all|because|since|as|without)\b.*)?$`,
		iOrWe + `(?:blocked|stuck|giving up|gave up)\b`,
	}, "|"))

	retraction = pattern(`(?i)^(?:wait|correction|scratch that|on second thoughts?)$|\bi (?:retract|withdraw|take (?:that|it) back)\b|` +
		`\b(?:ignore|disregard) (?:the|that|my) (?:\w+ )?(?:above|result|verdict|pass)\b|\b(?:pass|verdict|result) (?:above )?(?:was|is) wrong`)

	// negation turns what follows it in a clause round, as in "no changes are needed".
	negation = pattern(`(?i)\b(?:no|nothing|none|not|never|without|neither|nor|if|whether)\b|n't\b`)
)

// proseMarks finds the sentences that refuse the work, give it up, or take a verdict back.
func proseMarks(text string) []mark {
	var marks []mark
	for _, clause := range clauses(text) {
		switch {
		case affirms(refusal(), clause):
			marks = append(marks, mark{verdict: Revise, voice: voiceOwn})
		case affirms(surrender(), clause):
			marks = append(marks, mark{verdict: Blocked, voice: voiceOwn, givesUp: true})
		case affirms(retraction(), clause):
			marks = append(marks, mark{voice: voiceOwn, retracts: true})
		}
	}
	return marks
}

func affirms(re *regexp.Regexp, clause string) bool {
	at := re.FindStringIndex(clause)
	return at != nil && !isNegated(clause[:at[0]])
}

var conjunction = pattern(`(?i)^.*\b(?:and|so|but|therefore|hence)\b`)

// isNegated looks back as far as the last conjunction: "it has no tests so do not merge" is still a no.
func isNegated(before string) bool {
	return negation().MatchString(conjunction().ReplaceAllString(before, ""))
}

// clauses splits text at its punctuation, and trims what is not a word from each part.
func clauses(text string) []string {
	var parts []string
	for _, part := range clauseBreak().Split(text, -1) {
		if part = strings.TrimFunc(part, isNotWord); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}
