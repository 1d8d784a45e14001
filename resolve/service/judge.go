package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/answer"
	"github.com/agentsmode/agents-mode/internal/audit"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// auditTimeout bounds the audit, which a cancel does not stop.
const auditTimeout = 5 * time.Minute

// inAnswer stands for a path in the diagnostics of a printed result.
const inAnswer = "<the executor's answer>"

// collect reads the executor's last result. The lack of one is a fault only if it is due.
func (r *run) collect(output string, due bool) {
	data, err := r.folder.read(resultFile)
	var text textfile.Text
	if err == nil {
		text, err = textfile.Decode(r.folder.path(resultFile), data)
	}
	mayPrint := textfile.Missing(err) && r.packet.Mode == ModeReadOnly
	// A command may echo its input, whose words on the status are ours.
	output = strings.ReplaceAll(output, strings.TrimSpace(r.redactor.Replace(r.prompt())), "")
	last, found := lastResult(output, mayPrint)
	switch {
	case err == nil:
		r.accept(r.folder.path(resultFile), text.Body, due)
		// What it printed may be later than the file, so it can take a PASS back, and never give one.
		if r.Status == StatusPass && found && !last.agrees {
			r.acceptPrinted(last, due)
		}
	case mayPrint && found:
		r.acceptPrinted(last, due)
	case !due:
	case textfile.Missing(err):
		r.overrule(StatusFailed, "the executor left no result", "have it write to SERVICE_RESULT_PATH; "+retry)
	default:
		r.blockFor("the executor's result cannot be used", err)
	}
	if found {
		output = last.rest
	}
	if due && r.Status == StatusPass && takesBack(output, found) {
		r.overrule(StatusBlock, "the executor's result is a PASS, but its answer takes that back", retry)
	}
}

// takesBack reports whether prose objects or, where it is known to follow a PASS, leaves that in doubt.
func takesBack(prose string, followsPass bool) bool {
	var claims []answer.Claim
	if followsPass {
		claims = append(claims, answer.Claim{Verdict: string(StatusPass)})
	}
	if len(prose) > answer.MaxBytes { // a command may print a long log, and would say so at one end of it
		const half = answer.MaxBytes/2 - 1
		prose = prose[:half] + "\n" + prose[len(prose)-half:]
	}
	reading := answer.Read(prose, answer.Rules{Strict: true}, claims...)
	return reading.Objects() || reading.Doubt != ""
}

func (r *run) acceptPrinted(last printed, due bool) {
	if last.fault == "" {
		r.accept(inAnswer, last.text, due)
	} else if due {
		problem := diag.Errorf(diag.CodeWrongShape, "%s", last.fault).At(inAnswer, 0)
		r.blockForForm(diag.List{problem.WithRemedy("end the answer with the result, as one JSON object")})
	}
}

// accept takes a result as the executor's claim, if it is well formed.
func (r *run) accept(path, text string, due bool) {
	text = r.redactor.Replace(text)
	fmt.Fprintf(&r.transcript, "\n--- the result, as the executor gave it\n%s\n", text)
	claim, err := parse(path, []byte(text), parseResult)
	if err != nil {
		if due {
			r.blockForForm(diag.From(err))
		}
		return
	}
	r.Result = claim
	r.ClaimedStatus = claim.Status
	if claim.Status != StatusPass {
		noReason := fmt.Sprintf("the executor reported %s, and gave no reason", claim.Status)
		r.Diagnosis = cmp.Or(strings.TrimSpace(claim.Diagnosis), noReason)
		r.ProposedFix = cmp.Or(strings.TrimSpace(claim.ProposedFix), retry)
	}
}

// blockForForm points the lead to the transcript, since our report takes the place of a malformed result.
func (r *run) blockForForm(problems diag.List) {
	r.Diagnostics = append(r.Diagnostics, problems...)
	var faults []string
	for _, problem := range problems {
		faults = append(faults, problem.Message)
	}
	r.overrule(StatusBlock, "the executor's result cannot be used: "+strings.Join(faults, "; "),
		"read the result as it was given in transcript.txt, then run the packet again")
}

func (r *run) blockFor(what string, err error) {
	problems := diag.From(err)
	r.Diagnostics = append(r.Diagnostics, problems...)
	r.overrule(StatusBlock, what+": "+problems[0].WithRemedy("").Error(), cmp.Or(problems[0].Remedy, retry))
}

var changeNames = map[audit.Change]Change{
	audit.ChangeCreated: ChangeCreated, audit.ChangeModified: ChangeModified,
	audit.ChangeDeleted: ChangeDeleted, audit.ChangeLinked: ChangeLinked,
}

func (r *run) audit(ctx context.Context, before *audit.Snapshot, actor string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), auditTimeout)
	defer cancel()
	changes, err := before.Violations(ctx, r.packet.AllowedWrites, r.Dir)
	found, strayErr := r.folder.strays(r.packet.Digest != "")
	for _, c := range changes {
		found = append(found, Violation{c.Path, changeNames[c.Change]})
	}
	if err := cmp.Or(err, strayErr); err != nil {
		r.blockFor("the write audit could not be completed", err)
	}
	if len(found) == 0 {
		return
	}
	slices.SortStableFunc(found, func(a, b Violation) int { return cmp.Compare(a.Path, b.Path) })
	r.Violations = slices.CompactFunc(found, func(a, b Violation) bool { return a.Path == b.Path })
	var paths []string
	for _, v := range r.Violations {
		paths = append(paths, v.Path)
	}
	r.overrule(StatusBlock, fmt.Sprintf("while %s ran, %s changed outside allowedWrites", actor, phrase.First(paths, 1)),
		"undo those changes, which were not reverted, or build a packet that permits them")
}

// checkDenial fails a chore that should have written, was not allowed to, and changed nothing.
func (r *run) checkDenial(ctx context.Context, before *audit.Snapshot) {
	if !r.deniedWrite || r.packet.Mode == ModeReadOnly || r.Status != StatusPass {
		return
	}
	if changes, _ := before.Violations(ctx, nil, r.Dir); len(changes) == 0 {
		r.overrule(StatusFailed, "the executor was denied a write, and changed nothing",
			"check what its CLI's settings allow, and run it again")
	}
}

// verify settles each required check, and reports whether it ran a command.
func (r *run) verify(ctx context.Context) (ran bool) {
	passing := r.Status == StatusPass
	var faults []string
	fix := "have the executor put each check's exact name in checksRun, as text, or give the check a command"
	for _, name := range r.packet.RequiredChecks {
		state := CheckClaimed
		switch argv, ours := r.opts.Checks[name]; {
		case ours && !passing:
			state = CheckSkipped
		case ours:
			fmt.Fprintf(&r.transcript, "\n--- the check %q\n", name)
			state, ran = CheckPassed, true
			if _, failure, _ := r.command(ctx, argv, ""); failure != "" {
				fix = "read what the check printed in transcript.txt, mend the cause, and run the packet again"
				state, faults = CheckFailed, append(faults, fmt.Sprintf("the check %q failed: %s", name, failure))
			}
		case !slices.ContainsFunc(r.ChecksRun, func(claim string) bool { return strings.EqualFold(strings.TrimSpace(claim), strings.TrimSpace(name)) }):
			state, faults = CheckMissing, append(faults, fmt.Sprintf("no item of checksRun is %q", name))
		}
		r.Checks = append(r.Checks, Check{name, state})
	}
	if slices.ContainsFunc(r.Checks, func(c Check) bool { return c.State == CheckClaimed }) {
		r.Caveats = slices.Insert(r.Caveats, 0, "a check that is marked claimed is the executor's claim, and was not verified")
	}
	if passing && len(faults) > 0 {
		r.overrule(StatusBlock, strings.Join(faults, "; "), fix)
	}
	return ran
}
