// Package answer reads the verdict in what a model wrote.
//
// A pass needs positive evidence, so only one shape of answer passes. A no is
// looked for everywhere. What is neither is unclear, and is never a yes.
package answer

import (
	"slices"
	"strings"
)

// MaxBytes is the longest answer that is read. It is some 128,000 tokens.
const MaxBytes = 512 << 10

// Verdict is what an answer says. The zero value is none.
type Verdict uint8

// The verdicts.
const (
	Pass Verdict = iota + 1
	Revise
	Blocked
)

// Rules say what was asked of the model, and how its answer ended.
type Rules struct {
	// NeedsVerdict makes an answer with no verdict unclear.
	NeedsVerdict bool
	// Strict makes more answers unclear. If a verdict is needed, that is a PASS
	// with even a plain remark. If none is, it is a verdict that is unknown or hedged.
	Strict bool
	// CutOff says that the end of the answer may be missing.
	CutOff bool
	// WantsReport says that findings were asked for, in JSON. They are then also looked for outside the claims, and
	// an answer cannot pass if it has a trace of such an object that is no claim of its own.
	WantsReport bool
}

// Reading is what an answer comes to. It has a verdict, or a doubt, or neither if none was needed.
type Reading struct {
	Verdict Verdict
	// Doubt says why the answer is unclear.
	Doubt string
	// Remark is the plain text that followed a PASS.
	Remark string
	// GivesUp says that its no is only a sentence such as "unable to connect", which an error message may be too.
	GivesUp bool
	// Silent says that the answer is whole, and has nothing like a verdict of its own.
	Silent bool
	// Ends says that its last line is a verdict line that objects. CutOff says that it is seen not to be whole.
	Ends, CutOff bool
	// Items are the findings outside its claims, if a report was wanted. They have no part in the verdict.
	Items []Item
}

// Objects reports whether the answer is a no.
func (r Reading) Objects() bool { return r.Verdict == Revise || r.Verdict == Blocked }

// Read reads an answer, which is Markdown. Any claims are in the order of their spans.
func Read(text string, rules Rules, claims ...Claim) Reading {
	if len(text) > MaxBytes {
		return Reading{Doubt: "its answer is too long to be read"}
	}
	lines := split(text, claims...)
	rules.CutOff = rules.CutOff || endsInThought(lines)
	reading := weigh(lines, findMarks(lines), rules)
	if rules.WantsReport && !reading.Objects() {
		if !rules.CutOff && slices.ContainsFunc(lines, line.hasStrayObject) {
			reading = Reading{Doubt: "its JSON is not valid, or not an object of its own"}
		}
		reading.Items = findItems(lines)
	}
	reading.CutOff = rules.CutOff
	return reading
}

// OwnVerdict returns that of an answer's last verdict line, or none. Prose that only sounds like one has no say.
func OwnVerdict(text string) Verdict {
	if len(text) > MaxBytes {
		return 0
	}
	for _, m := range slices.Backward(findMarks(split(text))) {
		isLine := m.labelled && m.voice == voiceOwn
		switch {
		case isLine && m.verdict == Pass && !HasHint(m.remark), isLine && m.isNo() && m.leads:
			return m.verdict
		case isLine && m.verdict != 0:
			return 0
		}
	}
	return 0
}

func weigh(lines []line, marks []mark, rules Rules) Reading {
	lastPass := -1
	for i, m := range marks {
		if m.verdict == Pass && m.voice == voiceOwn {
			lastPass = i
		}
	}
	before, after := marks[:max(lastPass, 0)], marks[lastPass+1:]

	no := objection(after, voiceCited)
	if rules.NeedsVerdict {
		no = reviewersObjection(marks, lastPass)
	}
	// A reviewer who says in prose that it could not judge has no verdict yet.
	if no.verdict != 0 && (!no.givesUp || !rules.NeedsVerdict) {
		return Reading{Verdict: no.verdict, GivesUp: no.givesUp, Ends: no.leads && no.line == len(lines)-1}
	}
	overruled := objection(before, voiceOwn)
	silent := !slices.ContainsFunc(marks, func(m mark) bool { return m.voice == voiceOwn })
	switch {
	case overruled.verdict != 0 && rules.NeedsVerdict:
		return Reading{Doubt: "its answer both objects and passes"}
	case overruled.labelled: // a worker's earlier prose may tell of trouble that it then got past
		return Reading{Verdict: overruled.verdict}
	case rules.CutOff:
		return Reading{Doubt: "its answer was cut off"}
	case silent && !rules.NeedsVerdict:
		return Reading{Silent: true}
	case !rules.NeedsVerdict:
		return readOptional(marks[max(lastPass, 0):], rules)
	case lastPass < 0:
		return Reading{Doubt: "its answer has no verdict line", Silent: silent}
	case slices.ContainsFunc(before, func(m mark) bool { return hasCondition(m.remark) }):
		return Reading{Doubt: "its answer has a verdict with a condition, before its PASS"}
	case slices.ContainsFunc(after, func(m mark) bool { return m.isNo() || lines[m.line].claim != nil }):
		return Reading{Doubt: "its answer names another verdict after its PASS"}
	default:
		return readPass(marks[lastPass], lines, rules)
	}
}

// endsInThought reports whether a model that prints its reasoning never got to its answer.
func endsInThought(lines []line) bool {
	closes := func(l line) bool { return strings.Contains(l.all, "</think>") }
	return len(lines) > 0 && strings.HasPrefix(lines[0].all, "<think>") && !slices.ContainsFunc(lines, closes)
}

// reviewersObjection returns the no that counts after a reviewer's last PASS. With no yes to go by, any
// trace of one does, but for a word in passing. Beside a yes, one that is merely named does not. Nor does
// one in the prose above a yes such as "Verdict: APPROVED", which leaves the answer unclear.
func reviewersObjection(marks []mark, lastPass int) mark {
	lastYes := -1
	for i, m := range marks {
		if m.approves() {
			lastYes = i
		}
	}
	if lastYes < 0 {
		return objection(marks, voiceMentioned)
	}
	var counted []mark
	for i := lastPass + 1; i < len(marks); i++ {
		if i > lastYes || marks[i].leads {
			counted = append(counted, marks[i])
		}
	}
	return objection(counted, voiceShown)
}

// objection returns the last no that is at least as loud as weakest.
func objection(marks []mark, weakest voice) mark {
	found := mark{givesUp: true}
	for _, m := range marks {
		if m.isNo() && m.voice >= weakest && m.weight() >= found.weight() {
			found = m
		}
	}
	return found
}

// readPass judges the last PASS of an answer that objects nowhere.
func readPass(pass mark, lines []line, rules Rules) Reading {
	if !pass.bare {
		return Reading{Doubt: "its PASS is not a line of its own"}
	}
	trailing := []string{pass.remark}
	for _, l := range lines[pass.line+1:] {
		trailing = append(trailing, l.all)
	}
	remark := strings.TrimSpace(strings.Join(trailing, "\n"))
	switch {
	case remark == "":
		return Reading{Verdict: Pass}
	case rules.Strict:
		return Reading{Doubt: "its answer goes on after its PASS"}
	case !isPlain(remark):
		return Reading{Doubt: "what follows its PASS may be a condition, a doubt or an objection"}
	default:
		return Reading{Verdict: Pass, Remark: remark}
	}
}

// readOptional judges an answer that needs no verdict, by its marks from the last PASS on.
func readOptional(marks []mark, rules Rules) Reading {
	var reading Reading
	for _, m := range marks {
		switch {
		case m.voice != voiceOwn || m.retracts && reading.Verdict != Pass:
		case m.verdict == Pass && !HasHint(m.remark):
			reading.Verdict = Pass
		case rules.Strict:
			return Reading{Doubt: "its verdict is unknown, or has a condition"}
		default:
			return Reading{}
		}
	}
	return reading
}
