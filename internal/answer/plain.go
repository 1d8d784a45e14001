package answer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/internal/lazy"
)

// longestRemark is far more than any footer, and far less than a second review.
const longestRemark = 600

const (
	faultWords = `issues?|problems?|findings?|concerns?|defects?|bugs?|flaws?|errors?|blockers?|objections?|risks?|` +
		`regressions?|vulnerabilit(?:y|ies)|warnings?|failures?`
	faults = `(?:` + faultWords + `|changes?|comments?|remarks?|notes?|actions?|revisions?|fix(?:es)?)`
)

var (
	// reassurance is a denial that there is anything wrong. Its words would be hints by themselves.
	reassurance = lazy.Regexp(`(?i)\b(?:no|zero|0|without) (?:(?:further|other|new|blocking|security|real|remaining|open|actionable) )*` +
		faults + `(?: (?:or|and) ` + faults + `)?(?: (?:are|is|were|was))?(?: (?:found|needed|required|requested|remain|seen))?\b|` +
		`\b` + faults + `: (?:none|0)\b|` +
		`\bnothing (?:(?:else|further|more) )?(?:to (?:revise|change|fix|report|add|flag)|found|blocking|wrong|stands out|stood out|of note)\b|` +
		`\blet me know if you(?: need| want| have| would like|'d like) (?:anything else|any(?: other| more| further)? questions|more details?)\b|` +
		`\blet me know if you(?: want| would like|'d like) me to (?:dig deeper|elaborate|look at anything else)\b`)

	condition = lazy.Regexp(`(?i)\b(?:if|once|when|after|before|until|unless|provided|providing|assuming|pending|subject to|long as|` +
		`condition\w*|contingent|provisional\w*|tentative\w*|modulo|barring|with[ -](?:\w+ )?(?:changes|fixes|reservations)|` +
		`incomplete|unfinished|partial\w*|inconclusive|unknown|unclear|unsure|uncertain|maybe)\b`)

	doubt = lazy.Regexp(`(?i)\b(?:but|however|though|although|yet|except\w*|aside|apart|besides|despite|otherwise|only|mostly|` +
		`almost|enough|barely|somewhat|rest|for now|so far|first|still|actually|wait|correction|sorry|oops|instead|rather|or|` +
		`not|no|never|nothing|none|nobody|cannot|without|unable|probably|perhaps|possibl\w*|likely|seem\w*|appear\w*|think|guess|` +
		`hope\w*|suppose\w*|doubt\w*|reluctant\w*|might|may|could|would|should|must|need\w*|requir\w*|please|ensure|sure|` +
		`consider\w*|recommend\w*|suggest\w*|todo|later|follow-?up|caveats?|note|nits?|minor|beware|careful|caution|` +
		`fix\w*|add|remove|revert\w*|revis\w*|reject\w*|block\w*|fail\w*|hold|stop\w*|abort\w*|retract\w*|ignor\w*|skip\w*|skim\w*|` +
		`truncat\w*|cut|omit\w*|limit\w*|exceed\w*|timed out|timeout|fallback|default\w*|placeholder|example|dry|` +
		`miss\w*|lack\w*|wrong|bad|broke\w*|break\w*|crash\w*|panic\w*|leak\w*|inject\w*|expos\w*|bypass\w*|race|deadlock|overflow\w*|` +
		`hard-?coded|plaintext|logged|critical|severe|danger\w*|vulnerab\w*|insecure|incorrect|invalid|un\w+(?:ed|afe|ound|ad|able)|offline|empty|mock\w*|stub\w*|0 (?:files|lines|tokens)|\d+ of \d+|` +
		faultWords + `)\b|` +
		`n't\b|\b(?:exit|status|code|rc)\W+[1-9]|\.\w+:\d|(?:^|[^/])\.\.\.|[?…"` + alarms + `]`)

	// approval and telemetry are what a plain clause is about.
	approval = lazy.Regexp(`(?i)\b(?:reassured|pass(?:es|ed)?|good|fine|great|nice(?:ly)?|well|clean|clear|sound|solid|safe|correct|` +
		`ok|okay|lgtm|approved?|ready|green|ship it|go ahead|thanks?|thank you|cheers|regards|done|straightforward|trivial)\b`)
	telemetry = lazy.Regexp(`(?i)^(?:\S+ ){0,3}(?:tokens?|usage|cost|model|session|request|run|trace|id|elapsed|duration|latency|` +
		`took|time|seconds|finished|completed?|exit|version|generated|powered|sent|reviewed|checked|reviewer|wrapper|bot|` +
		`saved|transcript|report|end|input|output|cached|total|confidence: high)\b`)
	// figure is a measure or a name, such as "3 s", "$0.02" or "gpt-5.5".
	figure = lazy.Regexp(`^(?:\S+-\S+ )?(?:\S*\d\S*(?: (?:ms|s|secs?|min|m|in|out|files?|lines?|USD))? ?)+$`)

	remarkBreak = lazy.Regexp(`[.!;,]+(?: |$)|[\n()\[\]|—–·∙•]| -+ `)
)

func isNotWord(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func hasCondition(text string) bool { return condition().MatchString(text) }

// HasHint reports whether text has any word of a condition, a doubt or an objection.
func HasHint(text string) bool {
	text = reassurance().ReplaceAllString(text, "reassured")
	return hasCondition(text) || doubt().MatchString(text)
}

// isPlain reports whether what follows a PASS leaves it as it is. To have no
// hint is not enough: each clause must be seen to approve, or to be a footer.
func isPlain(remark string) bool {
	if len(remark) > longestRemark || HasHint(remark) {
		return false
	}
	parts := remarkBreak().Split(reassurance().ReplaceAllString(remark, "reassured"), -1)
	return !slices.ContainsFunc(parts, func(part string) bool {
		part = strings.TrimFunc(part, isNotWord)
		return part != "" && !approval().MatchString(part) && !isFooter(part)
	})
}

func isFooter(clause string) bool {
	const mostWords = 8
	if len(strings.Fields(clause)) > mostWords || statement().MatchString(clause) {
		return false
	}
	return telemetry().MatchString(clause) || figure().MatchString(clause)
}

// statement finds the marks of a sentence, such as "the token is public", which no footer has.
var statement = lazy.Regexp(`(?i)^(?:the|a|an|any|every|your|it|its|that)\b|\b(?:is|are|can|will|has|have|gets?|goes|lets?|allows?)\b`)

var (
	sentenceBreak = lazy.Regexp(`[.!:;]+(?: |$)|—`)
	intention     = lazy.Regexp(`(?i)^(?:(?:ok|okay|first|next|now|then|sure),? )*(?:$|ok$|okay$|sure$|let me|let's|i'll|i will|i'm going to|i need to|` +
		`(?:i'm |i am )?(?:start|read|look|check|inspect|review|examin|analy[sz]|open|search|runn|work|think|load|connect)ing)`)
	// aside is a statement that rides on an intention, as in "Looking at the diff, the check is gone".
	aside = lazy.Regexp(`(?i), (?:the|this|that|it|there|i (?:see|can))\b|\b(?:since|because|but|which|(?:is|are) (?:gone|missing|wrong|broken|not))\b|` +
		`\b(?:the|this|that) (?:[\w-]+ ){0,3}(?:injection|bug|leak|race|flaw|defect|regression|vulnerab\w+|removed|missing|broken|unsafe)\b`)
	finding = lazy.Regexp(`(?i)\.[a-z]\w*:\d+(?::\d+)?:? \pL|\bi (?:found|noticed?|spotted|see)\b`)
)

// OnlyAnnounces reports whether text says nothing of the work, but at most what the model is about to do.
func OnlyAnnounces(text string) bool {
	for _, l := range split(text) {
		for _, sentence := range sentenceBreak().Split(l.all, -1) {
			if !intention().MatchString(strings.TrimFunc(sentence, isNotWord)) || aside().MatchString(sentence) {
				return false
			}
		}
	}
	return !Judges(text)
}

// Judges reports whether text has a verdict of any kind, or points at a place in the work.
func Judges(text string) bool {
	isVerdict := func(m mark) bool { return m.labelled || m.voice == voiceOwn && !m.givesUp }
	return slices.ContainsFunc(findMarks(split(text)), isVerdict) || finding().MatchString(text)
}
