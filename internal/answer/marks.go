package answer

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/internal/lazy"
)

// mark is one place where an answer gives a verdict, or seems to.
type mark struct {
	line    int
	verdict Verdict // none if the word is unknown
	voice   voice
	// labelled says that it follows a label such as "GATE:", and is not just prose.
	labelled bool
	// leads says that its label starts the line, and so is not that of someone else's verdict.
	leads bool
	// bare says that a PASS has its line to itself, but for a remark.
	bare bool
	// remark is what follows a PASS, or all of an unknown verdict.
	remark string
	// These mark a sentence that gives the work up, and one that takes back what came before.
	givesUp, retracts bool
}

// weight orders the noes, so that a verdict line beats prose, and a refusal beats giving up.
func (m mark) weight() int {
	switch {
	case m.labelled:
		return 2
	case m.givesUp:
		return 0
	default:
		return 1
	}
}

func (m mark) isNo() bool { return m.verdict == Revise || m.verdict == Blocked }

// approves reports whether it is a verdict line that says yes, in our word or in another.
func (m mark) approves() bool {
	isOtherWord := m.verdict == 0 && approval().MatchString(m.remark) && !HasHint(m.remark)
	return m.voice == voiceOwn && (m.verdict == Pass || isOtherWord)
}

// voice says how surely a mark is the model's own word.
type voice uint8

const (
	voicePassing   voice = iota // a word amid a sentence, or a block quotation, that the answer goes on from
	voiceMentioned              // the same, where the answer ends on it
	voiceCited                  // in a code span, or between quotation marks
	voiceShown                  // in a code block
	voiceOwn
)

const (
	qualifier = `(?:(?:my|the|final|overall|review|gate|merge) )*`
	labelWord = `(?:gate|verdict)(?: (?:result|status|decision))?`
	label     = `\b` + labelWord + `["' ]*(?:[:=|>→—–]|- )`
	passLabel = qualifier + `(?:gate|verdict) ?(?::|—|–|- )`
	// A loose label also heads other things than verdicts.
	looseLabelWord = `(?:decision|recommendation|conclusion|result|status|outcome|assessment|review|overall|readiness)`
	// decoration is a heading mark, an emoji, or one of its modifiers.
	decoration = `[# \p{So}\x{1F3FB}-\x{1F3FF}]*`
	// alarms are the emoji that say something of their own.
	alarms = "❌❎⛔🚫🛑🔴🟥🟠🟡🚨🚩🚧👎🤔✖✗✘⚠❓❗\uFFFD"

	blockedWords = `block(?:ed|er|ing)?|cannot (?:judge|review)|unable to (?:judge|review)`
	reviseWords  = `revis(?:e|ion|ions)(?: (?:needed|required|requested))?|rework|fail(?:ed|ure)?|return ?\([\w -]+|reject(?:ed)?|den(?:y|ied)|` +
		`declined?|veto|nack|nak|no[ -]go|unsafe|unacceptable|disapproved?|` +
		`request(?:ed|ing|s)?[ -]changes?|(?:changes?|fix(?:es)?)[ -](?:requested|required|needed)|` +
		`(?:needs?|requires?)[ -](?:more )?(?:revisions?|changes?|work|rework|fix(?:es|ing)?)|` +
		`(?:do(?:es)? not|did not|don't|cannot|can't|not|no)[ -](?:a )?(?:pass(?:ed)?|approved?|merge|ship|ready|ok|lgtm|accept(?:ed|able)?)`
	noWords   = `(?:(` + blockedWords + `)|` + reviseWords + `)\b`
	clauseEnd = ` ?(?:[^\pL\pN ]|$)`
)

var (
	anyLabel    = lazy.Regexp(`(?i)` + label)
	labelAlone  = lazy.Regexp(`(?i)^[^\pL]*` + qualifier + `(?:(` + labelWord + `)|` + looseLabelWord + `)[^\pL\pN]*$`)
	lineLabel   = lazy.Regexp(`(?i)^[^\pL]*` + qualifier + label)
	looseLabel  = lazy.Regexp(`(?i)^[^\pL]*` + qualifier + looseLabelWord + `["' ]*(?:[:=|>→—–]|- )`)
	passLine    = lazy.Regexp(`(?i)^([^\pL]*(?:` + passLabel + decoration + `)+)pass\b(.*)`)
	labelOfPass = lazy.Regexp(`(?i)` + passLabel)
	passAlone   = lazy.Regexp(`(?i)^([^\pL]*)pass\b(.*)`)
	onlyDecor   = lazy.Regexp(`^` + decoration + `[.。]?` + decoration + `$`)

	startsWithNo   = lazy.Regexp(`(?i)^[^\pL]*(?:` + noWords + `|(?:no|hold|stop)` + clauseEnd + `)`)
	isJustNo       = lazy.Regexp(`(?i)^[^\pL]*(?:` + noWords + `|no)` + clauseEnd)
	lineIsNo       = lazy.Regexp(`(?i)^[^\pL]*` + noWords + `[^\pL\pN]*$`)
	shoutedNo      = lazy.Regexp(`^[^\pL]*(?:(BLOCKED)|REVISE|REJECT(?:ED)?|NACK)\b`)
	namesNo        = lazy.Regexp(`\b(?:(BLOCKED)|REVISE|REJECT(?:ED)?|NACK)\b`)
	headsAList     = lazy.Regexp(`(?i)blocking|blocker|failure|^[^\pL]*revisions?[^\pL]*$|unsafe|:$`)
	emptyList      = lazy.Regexp(`(?i)^[\pL -]{1,25}: (?:none|n/a|0)[^\pL\pN]*$`) // as in "Changes requested: none"
	reportsSpeech  = lazy.Regexp(`(?i)\b(?:if|once|when|unless|would|becomes?|wrote|said|says|reads|prints?|expects?|contains?|has|example|asked me|told me)\b[^.]*$`)
	leadsToVerdict = lazy.Regexp(`(?i)\b(?:verdict|gate|answer|decision|conclusion|result|summary|overall|therefore|so|hence|thus)\b[^.]*$`)
	namesVerdict   = lazy.Regexp(`\b(?:PASS|REVISE|BLOCKED)\b`)
	offersChoice   = lazy.Regexp(`(?i)\b(?:pass|revise|blocked)\b[^.]*(?: or |[|/]) ?(?:gate: ?)?(?:pass|revise|blocked)\b`)
)

// findMarks returns the marks of an answer, in order.
func findMarks(lines []line) []mark {
	var marks []mark
	for i, l := range lines {
		if l.claim != nil {
			l.claim.line = i
			marks = append(marks, *l.claim)
			continue
		}
		var above line
		if i > 0 {
			above = lines[i-1]
		}
		if i+1 < len(lines) && headsNothing(l, lines[i+1]) {
			continue
		}
		for _, m := range marksOf(l, above) {
			m.line = i
			if m.voice == voiceMentioned && (i < len(lines)-1 || !m.labelled && !concludes(l.all)) {
				m.voice = voicePassing
			}
			marks = append(marks, m)
		}
	}
	return marks
}

// headsNothing reports whether a line is the heading of an empty list.
func headsNothing(l, below line) bool {
	if !strings.HasPrefix(l.all, "#") || anyLabel().MatchString(l.all) {
		return false
	}
	rest, isNone := cutNone(below.all)
	return isNone && rest == ""
}

// concludes reports whether a line ends a clause on a no, as "I would call that a REVISE" does, and "the earlier REVISE" does not.
func concludes(text string) bool {
	endsOnNo := func(clause string) bool {
		last := clause[strings.LastIndexByte(clause, ' ')+1:]
		return (namesNo().MatchString(last) || lineIsNo().MatchString(clause)) && !tellsOfPast().MatchString(clause)
	}
	return slices.ContainsFunc(clauses(text), endsOnNo)
}

func marksOf(l, above line) []mark {
	var marks []mark
	if m, ok := ownVerdict(l, above); ok {
		marks = append(marks, m)
	}
	if isMenu(l.all) {
		return marks
	}
	shown := voiceCited
	switch {
	case l.quoted:
		shown = voiceMentioned
	case l.inCode:
		shown = voiceShown
	}
	add := func(verdict Verdict, v voice, labelled bool) {
		if verdict != 0 {
			leads := labelled && (lineLabel().MatchString(l.all) || isHeading(above))
			marks = append(marks, mark{verdict: verdict, voice: v, labelled: labelled, leads: leads})
		}
	}
	add(labelledNo(l.all, above.all), shown, true)
	add(labelledNo(l.own, above.own), voiceOwn, true)
	prose := emptyList().ReplaceAllString(l.own, "")
	if l.nested && !looseLabel().MatchString(prose) { // a list may just name states
		add(unlabelledNo(prose), voiceMentioned, false)
	} else {
		add(unlabelledNo(prose), voiceOwn, false)
	}
	marks = append(marks, proseMarks(prose)...)
	if len(marks) == 0 {
		add(matchNo(namesNo(), l.all), voiceMentioned, false)
	}
	return marks
}

// isMenu reports whether a line offers verdicts to choose from, as a prompt does.
func isMenu(text string) bool {
	return len(namesVerdict().FindAllString(text, 2)) == 2 && offersChoice().MatchString(text)
}

// ownVerdict finds a PASS, or a verdict in a word that is neither a yes nor a no.
func ownVerdict(l, above line) (mark, bool) {
	m := mark{voice: voiceOwn, labelled: true}
	if match := findPass(l, above); match != nil {
		m.verdict = Pass
		m.bare = !l.nested && !isHearsay(above) && isDecoration(labelOfPass().ReplaceAllString(match[1], ""))
		if !isDecoration(match[2]) {
			m.remark = match[2]
		}
		return m, true
	}
	head := lineLabel().FindString(l.own)
	if at := strings.LastIndex(l.own, "GATE:"); at >= 0 {
		head = l.own[:at+len("GATE:")]
	}
	if head == "" && !isHeading(above) {
		return m, false
	}
	m.remark = strings.TrimSpace(l.own[len(head):])
	if strings.Contains(head, "GATE") {
		return m, strings.ContainsFunc(m.remark, unicode.IsLetter) && !isPassInPassing(m.remark)
	}
	// "Verdict:" also leads into prose, which is no verdict.
	words := strings.Fields(m.remark)
	return m, len(words) == 1 || len(words) > 1 && (isShouted(words[0]) || head != "" && hasCondition(m.remark))
}

// findPass returns the submatches for what stands before a PASS that starts a line, and for what follows it.
func findPass(l, above line) []string {
	if match := passLine().FindStringSubmatch(l.own); match != nil {
		return match
	}
	match := passAlone().FindStringSubmatch(l.own)
	if match == nil || isHeading(above) {
		return match
	}
	// With no label, it must be the word alone, and not what the line above it leads up to.
	leadsUp := strings.HasSuffix(above.all, ":") || strings.HasPrefix(above.all, "#")
	if l.apart && !leadsUp && isDecoration(match[2]) {
		return match
	}
	return nil
}

// isHearsay reports whether a line leads up to what someone else said, or to what might be said later.
func isHearsay(l line) bool {
	ownLeadIn := leadsToVerdict().MatchString(l.all) && !reportsSpeech().MatchString(l.all)
	return strings.HasSuffix(l.all, ":") && !ownLeadIn
}

// isHeading reports whether a line is just "Verdict" or the like, so that the verdict is on the next.
func isHeading(l line) bool {
	match := labelAlone().FindStringSubmatch(l.own)
	return match != nil && match[1] != ""
}

func isDecoration(text string) bool {
	return onlyDecor().MatchString(text) && !strings.ContainsAny(text, alarms)
}

func isPassInPassing(value string) bool {
	match := passAlone().FindStringSubmatch(value)
	return match != nil && !HasHint(match[2])
}

func isShouted(word string) bool {
	return len(word) > 2 && word == strings.ToUpper(word) && word != strings.ToLower(word)
}

// labelledNo finds a no after a label, wherever in the line, or under one.
func labelledNo(text, above string) Verdict {
	const reach = 100 // of a verdict from its label
	var last Verdict
	for _, at := range anyLabel().FindAllStringIndex(text, -1) {
		if no := matchNo(startsWithNo(), text[at[1]:min(len(text), at[1]+reach)]); no != 0 {
			last = no
		}
	}
	if last == 0 && labelAlone().MatchString(above) {
		return matchNo(isJustNo(), text)
	}
	return last
}

// unlabelledNo finds a no that starts a line or follows a loose label.
func unlabelledNo(text string) Verdict {
	if head := looseLabel().FindString(text); head != "" {
		return max(matchNo(isJustNo(), text[len(head):]), matchNo(shoutedNo(), text[len(head):]))
	}
	// "Blocking" or "Failures" alone on a line heads a list, which may well be empty.
	if lineIsNo().MatchString(text) && !headsAList().MatchString(text) {
		return matchNo(lineIsNo(), text)
	}
	return matchNo(shoutedNo(), text)
}

// matchNo returns the no that a pattern finds. Its first group is for the words that mean BLOCKED.
func matchNo(re *regexp.Regexp, text string) Verdict {
	match := re.FindStringSubmatch(text)
	switch {
	case match == nil:
		return 0
	case match[1] != "":
		return Blocked
	default:
		return Revise
	}
}
