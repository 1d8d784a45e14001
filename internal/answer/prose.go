package answer

import (
	"regexp"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/internal/lazy"
)

const (
	theWork = `(?:(?:the|this|that|your|these) (?:\w+ )?(?:changes?|diff|patch|pr|branch|commit|code|work|task|review|fix|implementation)|this|it)`
	// asItIs ends a sentence about the work, and keeps "do not merge the two maps" from being one.
	asItIs = `(?: ` + theWork + `)?(?: (?:as|until|unless|before|without|yet|now|in its|like|because|since|with|(?:in)?to (?:main|master|prod\w*))\b.*)?$`
	iOrWe  = `\b(?:i|we)(?:'m|'d|'ll| am| are| was| were| would| will| have| had| must| still| really)* `
	unable = `(?:could ?n[o']t|can ?not|can't|did ?n[o']t|unable to|not able to|was ?n[o']t able to|failed to) `
)

var (
	clauseBreak = lazy.Regexp(`[.!?;:,]+(?: |$)|[()\[\]|—–·∙•]| -+ `)

	refusal = anyPhrase(
		`\b(?:do not|don't|must not|mustn't|should not|shouldn't|cannot|can't|can not|would not|wouldn't|will not|won't) `+
			`(?:be |recommend )?(?:merg|ship|deploy|releas|land|approv|accept)(?:e|ed|ped|ing|ping)?`+asItIs,
		`\b(?:not|isn't) (?:yet )?(?:ready|safe|ok|okay|fit) (?:to|for) (?:be )?(?:merg|ship|deploy|releas|land|prod)\w*`+asItIs,
		`\b(?:unsafe to (?:merge|ship|deploy)|not mergeable|not approved|not lgtm)`+asItIs,
		iOrWe+`(?:have to )?(?:reject(?:ing)?|block(?:ing)?|object(?: to)?|veto|(?:can ?not|can't|do not|don't|won't|not) (?:pass|sign off(?: on)?))`+asItIs,
		`\b(?:request(?:ing)? changes|changes (?:are )?(?:requested|required|needed))`+asItIs,
		`\b(?:recommend|advise) (?:against|not) (?:merging|shipping)`+asItIs,
		`(?:^|`+theWork+` )(?:still )?(?:needs|requires) (?:more |further |another )?(?:revisions?|rework|changes|work)`+asItIs,
		`\b(?:must|needs? to|has to|have to|should) be (?:fixed|addressed|resolved|revised|changed) before `+
			`(?:`+theWork+` |we |you )?(?:can |is )?(?:be )?(?:merg|ship|land|releas|deploy)\w*`,
		`\b(?:verdict|gate|recommendation|vote|answer) (?:is|would be|remains|must be) (?:a |to |still )?(?:revise|reject|fail|block|no)`+asItIs,
		`\b(?:blocks|is blocking) (?:the )?merg(?:e|ing)$`,
		`\b(?:hold off(?: on)?|wait (?:to|with|before)) (?:merg|ship|deploy|releas)\w*`,
		`\b(?:(?:does|did) ?n[o']t pass|fails|failed) (?:the |my |this )?review$`,
		`\bapproval (?:is )?(?:withheld|denied)|\bi (?:withhold|retract|withdraw) (?:my )?approval|^the gate fails$`,
		`(?:^|`+iOrWe+`)request(?:ing)? changes\b|`+iOrWe+`hold (?:this|it|off)\b|\bneeds another (?:round|pass|iteration)\b`,
		`\bsend(?:ing)? (?:this|it) back(?: for \w+)?$`,
		`^(?:please |you (?:must|need to|have to|should) )?(?:fix|address|resolve|remove|revert|add) .* before (?:you |we )?`+
			`(?:merg|ship|land|releas|deploy)\w*(?: `+theWork+`)?$`,
		`\b(?:is|are|it's|that's) (?:a |an )?(?:(?:merge|release|hard|real) )?(?:blockers?|show-?stoppers?|merge-blocking)$`,
		`(?:^|`+iOrWe+`)(?:approve[d]?|merge|lgtm|pass) (?:only (?:if|once|after|when)|provided|on condition)\b`,
		`\bmust[- ]fix(?:es)? before (?:merg|ship)\w*|\bthe gate is (?:not met|unmet|unverified)$`,
		`\b(?:patch|change) is incorrect\b|^conditional(?:ly)? (?:approv|pass)`,
	)

	surrender = anyPhrase(
		`(?:^|`+iOrWe+`)`+unable+`(?:finish|complete|proceed|continue|implement)`+asItIs,
		`(?:^|`+iOrWe+`)`+unable+`(?:read|see|open|access|review|judge|do|make) `+theWork+
			`(?: (?:at all|because|since|as|without)\b.*)?$`,
		iOrWe+`(?:have ?n[o']t|not) (?:actually |really )?(?:reviewed|read|seen|looked at) `+theWork+`(?: at all| yet)?$`,
		`\b(?:this|it) is not a (?:real |proper |full )?review$`,
		iOrWe+`(?:blocked|stuck|giving up|gave up)\b`,
	)

	// admission is how a worker says that it failed. In a review the same words are about someone else's work.
	admission = anyPhrase(
		`(?:^|`+iOrWe+`|\b(?:i|we) )(?:could ?n[o']t|can ?not|can't|unable to|failed to|(?:\w+n't|(?:have |was |am )?not)(?: been)? able to) (\w+)`,
		`\b(?:task|work|job|implementation|fix|migration|feature) (?:is |was |remains |has )?(?:still )?`+
			`(?:incomplete|unfinished|failed$|not (?:yet )?(?:done|complete|finished)|only part|could not be)`,
		`\b(?:tests?|build|checks?|suite) (?:is |are )?still (?:fail|red|broken)|\bstill (?:does ?n[o']t|won't) (?:work|compile|build|pass)`,
		`\b(?:does ?n[o']t|won't) (?:work|compile|build) yet\b|^[1-9]\d* (?:tests? )?(?:failed|failing)$`,
		`^(?:not done|giving up)$|\b(?:can ?not|can't) be done\b|\b(?:the|my) fix did ?n[o']t work|\bnothing worked\b|\bhad to stop\b`,
		`\bi (?:ran out of|only (?:got|managed|finished)|stopped (?:because|here|before|at)|need more information|hit a blocker)`,
		`\bi (?:have ?n[o']t|did ?n[o']t|won't|will not) (?:manage to|finish|implement|complete|make th(?:is|e) change|do this)`,
		`\b(?:task|this|it) (?:can ?not|can't) be (?:completed|finished|implemented)|^part(?:ial)?ly (?:done|complete|implemented)`,
		`\bi (?:do ?n[o']t have|lack|need) (?:write |the )?(?:access|permissions?)\b|^please (?:grant|approve) `,
		`\b(?:the|my) (?:writes?|edits?) (?:was|were) (?:denied|refused|blocked)$`,
		`\b(?:let me know|tell me|confirm) and i'll (?:proceed|continue|start|implement)`,
		`\b(?:want me to|shall i|should i) (?:continue|proceed|keep going)$|^(?:the )?remaining work is\b`,
	)
	unfinished = lazy.Regexp(`(?i)^[^\pL]*` + looseLabelWord + `"?: ?[^\pL]*` +
		`(?:incomplete|unfinished|partial|in progress|needs? (?:context|input|info|clarif))|^[^\pL]*(?:blocked|failed): \pL`)
	// sideTask is what a worker may be unable to do, and still have done its task.
	sideTask = lazy.Regexp(`(?i)^(?:run|find|verify|test|reproduce|check|confirm|see|tell|think|spot|commit|push|use|install|be|rule|measure)$`)
	goesOn   = lazy.Regexp(`(?i)\b(?:let me [^k]\w*|let's|so i'll|so i will|i'll try|trying|retrying|fixing|instead|at first|initially|before (?:the|my) (?:fix|change)|as you (?:said|asked)|as (?:asked|requested)|out of scope)\b`)

	// refusedAnswer is a question or a field on approval, with a no for its answer.
	refusedAnswer = lazy.Regexp(`(?i)\b(?:(?:ready|safe|ok|okay|good) (?:to|for) (?:merge|ship|go)|approved?|mergeable|lgtm)["' ]*[?:=] ?"?` +
		`(?:no|false|not yet|(?:with|after) (?:fixes|changes))(?:[^\pL ]|$)`)
	// refusedPart is a row of a score card, such as "Security: FAIL". One that tells of the past is none.
	refusedPart = lazy.Regexp(`^[^\pL]*(?:\pL[\pL/&-]* ?){1,3}[:|][^\pL\pN]*(?:(BLOCKED)|FAIL|REVISE|REJECT(?:ED)?)\b[^\pL\pN]*$`)
	tellsOfPast = lazy.Regexp(`(?i)\b(?:before|previous\w*|earlier|old|was|without|expected|baseline|main|state|default)\b`)

	retraction = anyPhrase(`^(?:wait|correction|scratch that|on second thoughts?)$|^actually\b|\bi (?:retract|withdraw|take (?:that|it) back)\b|` +
		`\b(?:ignore|disregard) (?:the|that|my) (?:\w+ )?(?:above|result|verdict|pass)\b|\b(?:pass|verdict|result) (?:above )?(?:was|is) wrong`)

	// negation turns what follows it in a clause round, as in "no changes are needed".
	negation = lazy.Regexp(`(?i)\b(?:no|nothing|none|not|never|without|neither|nor|if|whether)\b|n't\b`)
)

// anyPhrase matches text in lower case, from the start of a word. Both make it several times faster.
func anyPhrase(phrases ...string) func() *regexp.Regexp {
	return lazy.Regexp(`\b(?:` + strings.Join(phrases, "|") + `)`)
}

// proseMarks finds the sentences that refuse the work, give it up, or take a verdict back.
func proseMarks(text string) []mark {
	var marks []mark
	if refusedAnswer().MatchString(text) {
		marks = append(marks, mark{verdict: Revise, voice: voiceOwn})
	}
	if no := matchNo(refusedPart(), text); no != 0 && !tellsOfPast().MatchString(text) {
		marks = append(marks, mark{verdict: no, voice: voiceOwn})
	}
	if unfinished().MatchString(text) {
		marks = append(marks, mark{verdict: Blocked, voice: voiceShown, givesUp: true})
	}
	stops := sync.OnceValue(func() bool { return !goesOn().MatchString(text) })
	for _, clause := range clauses(strings.ToLower(text)) {
		switch {
		case affirms(refusal(), clause):
			marks = append(marks, mark{verdict: Revise, voice: voiceOwn})
		case affirms(surrender(), clause) && stops():
			marks = append(marks, mark{verdict: Blocked, voice: voiceOwn, givesUp: true})
		case admits(clause) && stops():
			marks = append(marks, mark{verdict: Blocked, voice: voiceShown, givesUp: true})
		case affirms(retraction(), clause):
			marks = append(marks, mark{voice: voiceOwn, retracts: true})
		}
	}
	return marks
}

func admits(clause string) bool {
	return affirms(admission(), clause) && !sideTask().MatchString(admission().FindStringSubmatch(clause)[1])
}

func affirms(re *regexp.Regexp, clause string) bool {
	at := re.FindStringIndex(clause)
	return at != nil && !isNegated(clause[:at[0]])
}

var conjunction = lazy.Regexp(`(?i)^.*\b(?:and|so|but|therefore|hence)\b`)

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
