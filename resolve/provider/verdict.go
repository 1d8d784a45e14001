package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/answer"
	"github.com/agentsmode/agents-mode/resolve"
)

// ParseVerdict returns the verdict of a reviewer's answer, or "" if that is unclear.
//
// It is PASS if the answer ends with a line such as "GATE: PASS", with at most a
// plain remark or footer after it, and objects nowhere outside quotations and code.
// It is REVISE or BLOCKED if the answer gives a no, in any usual word or place,
// and no PASS after that.
func ParseVerdict(text string) resolve.Verdict {
	return verdicts[answer.Read(text, answer.Rules{NeedsVerdict: true}).Verdict]
}

var verdicts = map[answer.Verdict]resolve.Verdict{
	answer.Pass: resolve.VerdictPass, answer.Revise: resolve.VerdictRevise, answer.Blocked: resolve.VerdictBlocked,
}

// conclude reads the answer, and settles the outcome and the verdict. Until now,
// the record's verdict is what a function or a report claimed beside the answer.
func (r *run) conclude() {
	r.Answer = r.redactor.Replace(trimLines(r.Answer))
	reading := r.reading()
	r.Verdict = ""
	switch {
	case reading.Objects() && (r.Outcome == OutcomeOK || !reading.GivesUp):
		r.stand(reading)
	case reading.Verdict == answer.Pass && r.Outcome == OutcomeTimeout && r.endsWithVerdict:
		r.stand(reading)
	case r.Outcome != OutcomeOK:
		if r.Outcome != OutcomeNoVerdict && !r.saysAnything() {
			r.Answer = ""
		}
	case isBlank(r.Answer) && !r.CutOff && r.unknownClaim == "":
		r.fail(OutcomeEmpty, "it gave no answer", "run it again")
	case reading.Doubt != "":
		r.fail(OutcomeNoVerdict, reading.Doubt, "read the answer, or run it again")
	default:
		r.stand(reading)
	}
}

// reading weighs the answer and the claim together. The graver of the two counts.
func (r *run) reading() answer.Reading {
	rules := answer.Rules{NeedsVerdict: r.job.NeedsVerdict, Strict: r.job.Strict, CutOff: r.CutOff}
	var reading answer.Reading
	if r.job.FailOn == "" {
		reading = answer.Read(r.Answer, rules)
	} else {
		reading = r.readFindings(rules)
	}
	if r.Verdict == "" {
		return reading
	}
	claim := answer.Read("GATE: "+string(r.Verdict), rules)
	switch {
	case reading.Objects() || claim.Objects():
		return answer.Reading{Verdict: max(reading.Verdict, claim.Verdict), GivesUp: !claim.Objects() && reading.GivesUp}
	case r.Verdict != resolve.VerdictPass:
		r.unknownClaim = r.Verdict
		return answer.Reading{Doubt: fmt.Sprintf("it gave the unknown verdict %q", r.Verdict)}
	case reading.Silent:
		return claim
	default:
		return reading
	}
}

// stand makes the answer an opinion, whatever went wrong after it came in.
func (r *run) stand(reading answer.Reading) {
	if r.Outcome != OutcomeOK {
		r.Deviations = append(r.Deviations, "its answer stands, although "+cmp.Or(r.Detail, "the run ended as "+string(r.Outcome)))
	}
	// A function may return the record of a CLI, which has this already.
	remark := fmt.Sprintf("its PASS came with a remark: %.200q", reading.Remark)
	if reading.Remark != "" && !slices.Contains(r.Deviations, remark) {
		r.Deviations = append(r.Deviations, remark)
	}
	r.Outcome, r.Verdict = OutcomeOK, verdicts[reading.Verdict]
	r.Detail, r.Remedy, r.Transient = "", "", false
}

// saysAnything reports whether the text of a failed run may be about the work, and so must not be passed over.
func (r *run) saysAnything() bool {
	// A script or a function may have put its own error where the answer goes.
	return !answer.OnlyAnnounces(r.Answer) && (r.fromModel || !isErrorMessage(r.Answer))
}

var (
	startsLikeError = pattern(`^\W*(?:(?:\w+ )?error|fatal|panic|traceback|exception|usage:|failed to|cannot|could not|unable to|connection|\S+: )`)
	startsLikeProse = pattern(`^\W*(?:the|this|these|there|it|i|a|an|no)\b|\b(?:bugs?|leaks?|injection|unsafe|vulnerab\w+)\b`)
)

// isErrorMessage reports whether text is surely a program's complaint, and no remark on the work.
func isErrorMessage(text string) bool {
	const fewWords = 3
	if answer.Judges(text) {
		return false
	}
	if startsLikeError().MatchString(text) {
		return true
	}
	for line := range strings.Lines(text) {
		names := len(strings.Fields(line)) <= fewWords || classify(line) != causeUnknown
		isComplaint := firstSign(plainWords, line) != causeUnknown || names && !startsLikeProse().MatchString(line)
		if !isComplaint && !answer.OnlyAnnounces(line) {
			return false
		}
	}
	return true
}

// trimLines drops the blank lines around text. It keeps the first line's indent, which may make that line code.
func trimLines(text string) string {
	text = strings.TrimRight(text, " \t\r\n")
	indented := len(text) - len(strings.TrimLeft(text, " \t\r\n"))
	return text[strings.LastIndexAny(text[:indented], "\r\n")+1:]
}
