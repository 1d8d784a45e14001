package provider

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/answer"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// ParseVerdict returns the verdict of a reviewer's answer, or "" if that is unclear.
//
// It is PASS if the answer ends with a line such as "GATE: PASS", with at most a
// plain remark or footer after it, and objects nowhere outside quotations and code.
// It is REVISE or BLOCKED if the answer gives a no, in any usual word or place,
// and no PASS after that. An answer above 512 KiB is not read.
func ParseVerdict(text string) resolve.Verdict {
	return verdicts[answer.Read(text, answer.Rules{NeedsVerdict: true}).Verdict]
}

var verdicts = map[answer.Verdict]resolve.Verdict{
	answer.Pass: resolve.VerdictPass, answer.Revise: resolve.VerdictRevise, answer.Blocked: resolve.VerdictBlocked,
}

// conclude reads the answer, and settles the outcome and the verdict. Until now, the record's
// verdict, summary and findings are what a function or a CLI's own review gave beside the answer.
func (r *run) conclude() {
	given := finding.Report{Verdict: string(r.Verdict), Summary: r.Summary, Findings: r.Findings}
	r.Verdict, r.Summary, r.Findings = "", "", nil
	r.Answer = r.redactor.Replace(trimLines(r.Answer))
	given = r.refuseTooLong(given)
	reading := r.readReports(given)
	if isBlank(r.Answer) && (given.Summary != "" || given.Findings != nil) { // so that it is saved and shown as any other
		r.Answer = r.redactor.Replace(reportJSON(finding.Report{Verdict: given.Verdict, Summary: r.Summary, Findings: r.Findings}))
	}
	r.settle(reading, given)
	if r.Outcome == OutcomeOK || r.Outcome == OutcomeNoVerdict {
		r.keepEarlier(reading)
	}
	hasSpoken := r.Answer != "" || r.Verdict != ""
	r.CutOff = r.CutOff || hasSpoken && !r.isWhole
}

// refuseTooLong fails a run that has said more than is read. It keeps the two ends of that, where an objection would be.
func (r *run) refuseTooLong(given finding.Report) finding.Report {
	size := len(given.Summary)
	for _, n := range given.Findings {
		size += len(n.Severity) + len(n.File) + len(n.Title) + len(n.Body)
	}
	r.isTooLong = r.isTooLong || max(size, len(r.Answer)) > answer.MaxBytes
	if !r.isTooLong {
		return given
	}
	r.Answer, r.CutOff = cmp.Or(ends(r.Answer), "…"), true
	if r.Outcome == OutcomeOK || r.Outcome == OutcomeNoVerdict {
		r.fail(OutcomeFailed, fmt.Sprintf("its answer is longer than %d KiB", answer.MaxBytes>>10), "ask for a shorter answer")
	}
	return finding.Report{Verdict: given.Verdict}
}

func (r *run) settle(reading answer.Reading, given finding.Report) {
	r.CutOff = r.CutOff || reading.CutOff
	isEmpty := isBlank(r.Answer) && (given.Verdict == "" || given.Verdict == string(resolve.VerdictPass))
	showsItsEnd := r.Outcome == OutcomeTimeout && r.endsWithVerdict && (reading.Verdict == answer.Pass || reading.Ends)
	switch {
	case showsItsEnd:
		r.isWhole = true
		r.stand(reading)
	case reading.Objects() && (r.Outcome == OutcomeOK || !reading.GivesUp):
		r.stand(reading)
	case r.Outcome != OutcomeOK:
		if r.Outcome != OutcomeNoVerdict && !r.saysAnything() {
			r.Answer = ""
		}
	case isEmpty && !r.CutOff:
		r.fail(OutcomeEmpty, "it gave no answer", "run it again")
	case reading.Doubt != "":
		r.fail(OutcomeNoVerdict, reading.Doubt, "read the answer, or run it again")
	default:
		r.stand(reading)
	}
}

// readVerdict weighs the answer and the verdict that was given beside it together. The graver of the two counts.
func (r *run) readVerdict(given finding.Report, claims []answer.Claim) answer.Reading {
	rules := answer.Rules{NeedsVerdict: r.job.NeedsVerdict, Strict: r.job.Strict, CutOff: r.CutOff, WantsReport: r.job.FailOn != ""}
	reading := answer.Read(r.Answer, rules, claims...)
	if given.Verdict == "" {
		return reading
	}
	rules.CutOff = reading.CutOff
	claim := answer.Read("", rules, answer.Claim{Verdict: given.Verdict, Summary: given.Summary})
	claim.Items = append(reading.Items, claim.Items...)
	switch {
	case reading.Objects() || claim.Objects():
		reading.Verdict, reading.Doubt = max(reading.Verdict, claim.Verdict), ""
		reading.GivesUp = reading.GivesUp && !claim.Objects()
		return reading
	case given.Verdict != string(resolve.VerdictPass):
		claim.Verdict, claim.Doubt = 0, fmt.Sprintf("it gave the unknown verdict %.40q", given.Verdict)
		return claim
	case reading.Silent || claim.Doubt != "":
		return claim
	default:
		reading.Items = claim.Items
		return reading
	}
}

// stand makes the answer an opinion, whatever went wrong after it came in.
func (r *run) stand(reading answer.Reading) {
	if r.Outcome != OutcomeOK {
		r.Deviations = append(r.Deviations, "its answer stands, although "+cmp.Or(r.Detail, "the run ended as "+string(r.Outcome)))
	}
	if reading.Remark != "" && reading.Verdict == answer.Pass {
		r.noteOnce(fmt.Sprintf("its PASS came with a remark: %.200q", reading.Remark))
	}
	r.Outcome, r.Verdict = OutcomeOK, verdicts[reading.Verdict]
	r.Detail, r.Remedy, r.Transient = "", "", false
}

// noteOnce adds a deviation. A function may return the record of a CLI, which has it already.
func (r *run) noteOnce(deviation string) {
	if !slices.Contains(r.Deviations, deviation) {
		r.Deviations = append(r.Deviations, deviation)
	}
}

// saysAnything reports whether the text of a failed run may be about the work, and so must not be passed over.
func (r *run) saysAnything() bool {
	const longestComplaint = 64 << 10
	if r.isTooLong || len(r.Answer) > longestComplaint {
		return true
	}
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
