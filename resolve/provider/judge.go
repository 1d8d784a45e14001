package provider

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/answer"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/resolve"
)

// format says what shape a CLI's output had.
type format uint8

const (
	formatUnknown format = iota // nothing, or not the CLI's format
	formatOwn
	formatText // the answer itself
)

func (s *stream) format() format {
	switch {
	case s.Recognized:
		return formatOwn
	case s.mayBeText: // another command need not print the built-in one's format
		return formatText
	default:
		return formatUnknown
	}
}

// judge says how a CLI's run ended, and keeps what the model said, however it ended. It does not read the verdict.
func (r *run) judge(said *stream, result proc.Result) {
	r.keep(said, result)
	failure, retrying := spell(said.Failure), spell(said.Retrying)
	lingered := result.End == proc.TimedOut || result.End == proc.PipeHeld && result.Code == 0
	// A CLI may report a cut-off as an error.
	onlyCutOff := said.CutOff && result.End == proc.Exited && (result.Code == 0 || failure != "") && classify(failure) == causeUnknown
	switch {
	case result.End == proc.Cancelled:
		r.fail(OutcomeCancelled, result.Failure, "run it again")
	case result.End == proc.Flooded:
		r.fail(OutcomeFailed, result.Failure, "check what it prints, and ask for less output")
	case onlyCutOff:
		r.Outcome = OutcomeOK
	case failure != "":
		r.failAs(failure, OutcomeFailed, failure)
	case lingered && r.isWhole:
		r.Deviations = append(r.Deviations, "its answer stands, although "+result.Failure)
		r.judgeOutput(said, result)
	case result.End == proc.TimedOut:
		r.timeOut(result.Failure, cmp.Or(retrying, tail(result.Stderr)))
		r.endsWithVerdict = said.format() == formatText && !result.Truncated
	case result.Failure != "":
		r.judgeCrash(said, result)
	default:
		r.judgeOutput(said, result)
	}
}

// keep puts into the record what the output held.
func (r *run) keep(said *stream, result proc.Result) {
	if sign := r.setup.RefusesWrite; sign != "" && strings.Contains(result.Stderr, sign) {
		said.Deny("that writes files")
	}
	for _, tool := range said.Denied {
		r.Deviations = append(r.Deviations, "it was denied the tool "+tool)
	}
	if said.FailedCommands > 0 && !said.HasRunCommand {
		r.Deviations = append(r.Deviations, adapter.NoCommandWorked)
	}
	r.DeniedWrite = said.DeniedWrite()
	r.Tokens = Tokens{Input: said.Usage.Input, Output: said.Usage.Output, Cached: said.Usage.Cached}
	r.CostUSD = said.Usage.CostUSD
	r.ActualModel = said.Model
	r.fromModel = said.Recognized
	if r.setup.SchemaBindsNotes && r.setup.takesSchema(r.job) {
		said.dropNotes()
	}
	exited := result.Code == 0 && (result.End == proc.Exited || result.End == proc.PipeHeld)
	completed := said.Complete && said.Failure == adapter.Complaint{}
	r.isWhole = completed && !said.CutOff || said.format() == formatText && exited
	r.isTooLong = said.overflowed() || result.Truncated && !said.Recognized
	r.CutOff = said.CutOff
	r.Answer = answerIn(said, result)
	if r.setup.reviewsNatively(r.job) {
		switch hasFindings, isClean := r.setup.Review.Judge(r.Answer); {
		case hasFindings:
			r.Verdict = resolve.VerdictRevise
		case isClean:
			r.Verdict = resolve.VerdictPass
		}
	}
}

func answerIn(said *stream, result proc.Result) string {
	switch {
	case said.format() == formatOwn:
		// A CLI may put the model's last words where its error goes.
		if reading := answer.Read(ends(said.Failure.Message), answer.Rules{}); reading.Objects() && !reading.GivesUp {
			said.Say(said.Failure.Message)
		}
		return said.Answer()
	case said.format() == formatText && !result.Truncated:
		return result.Stdout
	}
	// This cannot pass, but it may object. That is said at one end or the other.
	if text := strings.ReplaceAll(ends(result.Stdout), `\n`, "\n"); answer.Judges(text) {
		return text
	}
	return ""
}

// judgeCrash judges a CLI that ended badly, and reported no error in its format.
func (r *run) judgeCrash(said *stream, result proc.Result) {
	reason := cmp.Or(spell(said.Retrying), tail(result.Stderr))
	// An answer may merely talk of limits, so it is not searched.
	if !said.Recognized && isErrorMessage(ends(r.Answer)) {
		reason = strings.TrimSpace(reason + " " + tail(result.Stdout))
	}
	r.failAs(reason, OutcomeFailed, withReason(result.Failure, reason))
}

// judgeOutput judges a CLI that ended well.
func (r *run) judgeOutput(said *stream, result proc.Result) {
	garbled := said.format() == formatUnknown && strings.TrimSpace(result.Stdout) != ""
	switch retrying := spell(said.Retrying); {
	case r.isTooLong:
		r.Outcome = OutcomeOK // until the answer is read, and refused
	case said.Recognized && !said.Complete:
		r.failAs(retrying, OutcomeFailed, withReason("its output ends before its turn was completed", retrying))
	case garbled || strings.ContainsRune(r.Answer, 0):
		r.fail(OutcomeFailed, "its output is not in the expected format: "+tail(result.Stdout),
			"check its version; the adapters key can change its flags")
	case isBlank(r.Answer):
		r.failAs(tail(result.Stderr), OutcomeEmpty, withReason("it gave no answer", tail(result.Stderr)))
	default:
		r.Outcome = OutcomeOK
	}
}

// timeOut names a run by the refusal that it was retrying, if more time would not have helped.
func (r *run) timeOut(ending, retrying string) {
	if kind := classify(retrying); kind != causeUnknown && !kind.transient() {
		r.failAs(retrying, OutcomeFailed, withReason(ending, retrying))
		return
	}
	r.fail(OutcomeTimeout, withReason(ending, retrying), "allow it more time, or give it a smaller task")
	r.Transient = true
}

// failAs fails with the outcome that the CLI's complaint shows, or else with fallback.
func (r *run) failAs(complaint string, fallback Outcome, detail string) {
	kind := classify(complaint)
	switch kind {
	case causeLimit:
		r.fail(OutcomeRateLimited, detail, "wait for the limit to reset, or raise it")
	case causeCredit:
		r.fail(OutcomeRateLimited, detail, "add credit to the account, or raise its quota")
	case causeSignIn:
		r.fail(OutcomeNotAuthenticated, detail, r.setup.SignIn)
	case causeTooLong:
		r.fail(OutcomeFailed, detail, shortenIt)
	case causeServer:
		r.fail(OutcomeFailed, detail, "the fault is the server's: try again later")
	default:
		remedy := "run it again; if it goes on failing, try the command that a dry run prints"
		if unknownModel().MatchString(complaint) {
			remedy = r.modelRemedy()
		}
		r.fail(fallback, detail, remedy)
	}
	r.Transient = kind.transient()
}

func withReason(what, reason string) string { return strings.TrimSuffix(what+": "+reason, ": ") }

func isBlank(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsPrint(r) && !unicode.IsSpace(r) })
}

// tail returns the end of some output, where a CLI gives its reason.
func tail(output string) string { return strings.TrimSpace(last(strings.TrimSpace(output), 500)) }

// ends returns output without its middle, if it is long.
func ends(output string) string {
	const length = 32 << 10
	if len(output) <= 2*length {
		return output
	}
	return strings.TrimRightFunc(output[:length], isNotSpace) + "\n…\n" + last(output, length)
}

// last cuts at a space, since half a secret would slip past the redaction.
func last(output string, length int) string {
	if len(output) <= length {
		return output
	}
	return strings.TrimLeftFunc(output[len(output)-length:], isNotSpace)
}

func isNotSpace(r rune) bool { return !unicode.IsSpace(r) }
