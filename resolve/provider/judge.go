package provider

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/internal/proc"
)

// judge gives a run its outcome.
func (r *run) judge(result proc.Result) {
	failure := result.Failure(r.opts.Timeout)
	switch result.End {
	case proc.TimedOut:
		r.fail(OutcomeTimeout, failure, "allow it more time, or give it a smaller task")
		return
	case proc.Cancelled:
		r.fail(OutcomeCancelled, failure, "run it again")
		return
	case proc.Flooded:
		r.fail(OutcomeFailed, failure, "check what it prints, and ask for less output")
		return
	case proc.PipeHeld:
		r.fail(OutcomeFailed, failure, "have it wait for what it starts, or redirect that process's output")
		return
	}

	said := r.setup.read(result.Stdout)
	if said.garbled && r.setup.replaced { // another command need not print the built-in one's format
		said = readText(result.Stdout)
	}
	r.Tokens, r.Deviations = said.tokens, append(r.Deviations, said.deviations...)
	answer := strings.TrimSpace(said.answer)
	switch {
	case said.failure != "":
		r.failAs(said.failure, OutcomeFailed, said.failure)
	case failure != "":
		// Standard output is searched only if it is no structured answer, which may merely talk of limits.
		complaint := tail(result.Stderr)
		if said.garbled || said.answer == result.Stdout {
			complaint += " " + tail(result.Stdout)
		}
		r.failAs(complaint, OutcomeFailed, strings.TrimSuffix(failure+": "+strings.TrimSpace(complaint), ": "))
	case said.cutShort:
		r.fail(OutcomeFailed, "its output ends before its turn was completed", "run it again")
	case result.Truncated && (said.garbled || said.answer == result.Stdout):
		r.fail(OutcomeFailed, fmt.Sprintf("its answer is longer than %d MiB", proc.MaxKept>>20), "ask for a shorter answer")
	case said.garbled || strings.ContainsRune(answer, 0):
		r.fail(OutcomeFailed, "its output is not in the expected format: "+tail(result.Stdout), "check its version; the adapters key can change its flags")
	case !strings.ContainsFunc(answer, unicode.IsPrint):
		r.failAs(tail(result.Stderr), OutcomeEmpty, strings.TrimSuffix("it gave no answer: "+tail(result.Stderr), ": "))
	default:
		r.accept(answer)
	}
}

// failAs fails with the outcome that the CLI's complaint shows, or else with fallback.
func (r *run) failAs(complaint string, fallback Outcome, detail string) {
	switch outcome := classify(complaint); outcome {
	case OutcomeRateLimited:
		r.fail(outcome, detail, "wait for the limit to reset, or raise it")
	case OutcomeNotAuthenticated:
		r.fail(outcome, detail, r.setup.signIn)
	default:
		r.fail(fallback, detail, "run it again; if it goes on failing, try the command that a dry run prints")
	}
}

func (r *run) accept(answer string) {
	r.Outcome, r.Answer, r.Verdict = OutcomeOK, answer, ParseVerdict(answer)
	if r.setup.reviewsNatively(r.job) {
		r.Verdict = cmp.Or(codexReviewVerdict(answer), r.Verdict)
	}
	if r.Verdict == "" && r.job.NeedsVerdict {
		r.fail(OutcomeNoVerdict, "its answer has no verdict line", "read the answer, or run it again")
	}
}

// tail returns the end of some output, where a CLI gives its reason.
func tail(output string) string {
	const length = 500
	output = strings.TrimSpace(output)
	if len(output) > length {
		// Cut at a space: half a secret would slip past the redaction.
		output = strings.TrimLeftFunc(output[len(output)-length:], func(r rune) bool { return !unicode.IsSpace(r) })
	}
	return strings.TrimSpace(output)
}
