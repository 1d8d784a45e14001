package provider

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/internal/answer"
	"github.com/agentsmode/agents-mode/internal/proc"
)

// judge says how a CLI's run ended, and keeps what the model said, however it ended. It does not read the verdict.
func (r *run) judge(result proc.Result) {
	said := r.setup.read(result.Stdout)
	if said.format == formatUnknown && r.setup.replaced { // another command need not print the built-in one's format
		said = readText(result.Stdout)
	}
	if strings.Contains(result.Stderr, codexRefusesPatch) {
		said.deny("apply_patch")
	}
	r.keep(said, result)
	if r.setup.reviewsNatively(r.job) {
		r.Verdict = codexReviewVerdict(r.Answer)
	}

	ending := result.Failure(r.opts.Timeout)
	lingered := result.End == proc.TimedOut || result.End == proc.PipeHeld && result.Code == 0
	whole := said.complete && !said.cutOff || said.format == formatText && result.End == proc.PipeHeld
	switch {
	case result.End == proc.Cancelled:
		r.fail(OutcomeCancelled, ending, "run it again")
	case result.End == proc.Flooded:
		r.fail(OutcomeFailed, ending, "check what it prints, and ask for less output")
	case said.cutOff && result.End == proc.Exited && (result.Success || said.failure != "") && classify(said.failure) == faultUnknown:
		r.Outcome = OutcomeOK
	case said.failure != "":
		r.failAs(said.failure, OutcomeFailed, said.failure)
	case lingered && whole:
		r.Deviations = append(r.Deviations, "its answer stands, although "+ending)
		r.judgeOutput(said, result)
	case result.End == proc.TimedOut:
		r.timeOut(ending, cmp.Or(said.retrying, tail(result.Stderr)))
		r.endsWithVerdict = said.format == formatText && !result.Truncated
	case ending != "":
		r.judgeCrash(said, result, ending)
	default:
		r.judgeOutput(said, result)
	}
}

// keep puts into the record what the output held.
func (r *run) keep(said reply, result proc.Result) {
	r.Answer, r.Tokens = said.answer(), said.tokens
	r.fromModel = said.format == formatOwn
	r.CutOff = said.cutOff || result.Truncated
	r.DeniedWrite = said.deniedWrite()
	for _, tool := range said.denied {
		r.Deviations = append(r.Deviations, "it was denied the tool "+tool)
	}
	if said.format == formatOwn || said.format == formatText && !result.Truncated {
		return
	}
	// This cannot pass, but it may object. That is said at one end or the other.
	r.Answer = strings.ReplaceAll(ends(result.Stdout), `\n`, "\n")
	if !answer.Judges(r.Answer) {
		r.Answer = ""
	}
}

// judgeCrash judges a CLI that ended badly, and reported no error in its format.
func (r *run) judgeCrash(said reply, result proc.Result, ending string) {
	reason := cmp.Or(said.retrying, tail(result.Stderr))
	// An answer may merely talk of limits, so it is not searched.
	if said.format != formatOwn && isErrorMessage(r.Answer) {
		reason = strings.TrimSpace(reason + " " + tail(result.Stdout))
	}
	r.failAs(reason, OutcomeFailed, withReason(ending, reason))
}

// judgeOutput judges a CLI that ended well.
func (r *run) judgeOutput(said reply, result proc.Result) {
	garbled := said.format == formatUnknown && strings.TrimSpace(result.Stdout) != ""
	switch {
	case said.format == formatOwn && !said.complete:
		r.failAs(said.retrying, OutcomeFailed, withReason("its output ends before its turn was completed", said.retrying))
	case result.Truncated && said.format != formatOwn:
		r.fail(OutcomeFailed, fmt.Sprintf("its answer is longer than %d MiB", proc.MaxKept>>20), "ask for a shorter answer")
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
	if kind := classify(retrying); kind != faultUnknown && !kind.transient() {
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
	case faultLimit:
		r.fail(OutcomeRateLimited, detail, "wait for the limit to reset, or raise it")
	case faultCredit:
		r.fail(OutcomeRateLimited, detail, "add credit to the account, or raise its quota")
	case faultSignIn:
		r.fail(OutcomeNotAuthenticated, detail, r.setup.signIn)
	case faultTooLong:
		r.fail(OutcomeFailed, detail, "the prompt is too long for the model: shorten it, or review a smaller change")
	case faultServer:
		r.fail(OutcomeFailed, detail, "the fault is the server's: try again later")
	default:
		r.fail(fallback, detail, "run it again; if it goes on failing, try the command that a dry run prints")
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
