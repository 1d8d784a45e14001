package service

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/audit"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// auditTimeout bounds the audit, which a cancel does not stop.
const auditTimeout = 5 * time.Minute

// Options says who executes a packet. The zero value is headless Cursor.
type Options struct {
	// Adapter is a built-in provider or one of the config's, and Model is passed to it.
	Adapter agentsmode.Provider
	Model   string
	// Command is an argv to run in place of an adapter.
	Command []string
	// Checks gives required checks, by name, an argv to run in place of taking
	// the executor's word. They run after a clean audit, and are audited too.
	Checks map[string][]string
	// Provider holds the environment, and the time limit of the executor and of each check.
	Provider provider.Options
}

// Run checks a packet, has it executed in the catalog's project, and audits
// the writes, however the executor ended. Nothing is reverted.
//
// An executor's failure is a status, and no error. If the error is a cancel, or
// a file that could not be saved, the report is valid too; otherwise nothing
// was started, and its status is empty.
func Run(ctx context.Context, cfg *agentsmode.Config, catalog *Catalog, p Packet, opts Options) (Report, error) {
	if cfg == nil || catalog == nil || catalog.project == "" {
		return Report{}, diag.Errorf(diag.CodeBadRequest, "a service needs a config, and a catalog with a project").WithRemedy("run it in a project")
	}
	if err := catalog.Check(p); err != nil {
		return Report{}, err
	}
	// A packet with no digest may have lost some.
	p.RequiredChecks = list(p.RequiredChecks)
	for _, name := range catalog.services[p.ServiceID].RequiredChecks {
		if !slices.Contains(p.RequiredChecks, name) {
			p.RequiredChecks = append(p.RequiredChecks, name)
		}
	}
	if p.Digest != "" {
		p.Digest = p.digest()
	}
	if err := cmp.Or(opts.check(cfg, p), ctx.Err()); err != nil {
		return Report{}, err
	}
	r := newRun(p, catalog.folderOf(p), opts)
	if err := os.MkdirAll(r.Dir, 0o777); err != nil {
		return Report{}, safefile.Failure(r.Dir, err)
	}
	// Two runs in one folder would read each other's result.
	unlock, err := safefile.Lock(ctx, r.folder.path(packetFile), cfg.Location().State, time.Second)
	if err != nil {
		return Report{}, err
	}
	defer unlock()
	if err := os.RemoveAll(r.folder.path(resultFile)); err != nil {
		return Report{}, safefile.Failure(r.folder.path(resultFile), err)
	}
	if err := r.folder.write(packetFile, marshal(p)); err != nil {
		return Report{}, err
	}
	r.perform(ctx, cfg)
	err = r.save()
	return r.Report, errors.Join(ctx.Err(), err)
}

func (o Options) check(cfg *agentsmode.Config, p Packet) error {
	var problems diag.List
	bad := func(message, remedy string) {
		problems = append(problems, diag.Errorf(diag.CodeBadRequest, "%s", message).WithRemedy(remedy))
	}
	if len(o.Command) > 0 && (o.Adapter != "" || o.Model != "") {
		bad("a command goes with neither an adapter nor a model", "give one or the other")
	} else if name := o.adapter(); !slices.Contains(contract.AdapterNames, string(name)) && len(cfg.Settings().Adapters[name].Command) == 0 {
		bad(fmt.Sprintf("there is no adapter %.80q", name), suggest.Remedy(string(name), contract.AdapterNames))
	}
	for _, name := range slices.Sorted(maps.Keys(o.Checks)) {
		if !slices.Contains(p.RequiredChecks, name) {
			bad(fmt.Sprintf("%s requires no check %q", p.ServiceID, name), suggest.Remedy(name, p.RequiredChecks))
		} else if len(o.Checks[name]) == 0 {
			bad(fmt.Sprintf("the check %q has no command", name), "give it one")
		}
	}
	return problems.Err()
}

// run holds a report while it is made.
type run struct {
	Report
	packet     Packet
	folder     folder
	opts       Options
	redactor   *strings.Replacer
	transcript bytes.Buffer
}

func newRun(p Packet, f folder, opts Options) *run {
	return &run{packet: p, folder: f, opts: opts, redactor: proc.Redactor(proc.Environ(opts.Provider.Env, nil)), Report: Report{
		Result:    Result{FilesChanged: list(), ChecksRun: list(), Evidence: list(), ResidualRisk: list()},
		ServiceID: p.ServiceID, PacketID: p.ID, Violations: []Violation{}, Checks: []Check{}, Diagnostics: diag.List{}, Dir: f.dir,
		Caveats: []string{"this is an audit, not a sandbox: it sees only the repository, and reverts nothing"},
	}}
}

func (r *run) perform(ctx context.Context, cfg *agentsmode.Config) {
	before, err := audit.Take(ctx, r.folder.project, r.opts.Provider.Env)
	if err != nil {
		r.blockFor("the write audit could not begin, so nothing was run", err)
		return
	}
	answer, failure, fix := r.execute(ctx, cfg)
	r.collect(answer, failure == "")
	if failure != "" {
		r.overrule(StatusFailed, "the executor failed: "+failure, fix)
	}
	r.audit(ctx, before, "the executor")
	if ran := r.verify(ctx); ran {
		r.audit(ctx, before, "a check's command") // it may have run what the executor wrote
	}
	if ctx.Err() != nil && r.Status == StatusPass {
		r.overrule(StatusFailed, "it was cancelled", "run it again")
	}
}

// collect reads the executor's result. The lack of one is a fault only if it is due.
func (r *run) collect(answer string, due bool) {
	path := r.folder.path(resultFile)
	data, err := r.folder.read(resultFile)
	if textfile.Missing(err) && r.packet.Mode == ModeReadOnly {
		if printed := printedResult(answer); printed != nil {
			path, data, err = "<the executor's answer>", printed, nil
		}
	}
	var text textfile.Text
	if err == nil {
		text, err = textfile.Decode(path, data)
	}
	var claim Result
	if err == nil {
		body := r.redactor.Replace(text.Body)
		fmt.Fprintf(&r.transcript, "\n--- the result, as the executor gave it\n%s\n", body)
		if claim, err = parse(path, []byte(body), parseResult); err != nil && due {
			r.blockForForm(diag.From(err))
			return
		}
	}
	switch {
	case err == nil:
		if r.Result, r.ClaimedStatus = claim, claim.Status; claim.Status != StatusPass {
			r.Diagnosis = cmp.Or(strings.TrimSpace(claim.Diagnosis), fmt.Sprintf("the executor reported %s, and gave no reason", claim.Status))
			r.ProposedFix = cmp.Or(strings.TrimSpace(claim.ProposedFix), retry)
		}
	case !due:
	case textfile.Missing(err):
		r.overrule(StatusFailed, "the executor left no result", "have it write to SERVICE_RESULT_PATH; "+retry)
	default:
		r.blockFor("the executor's result cannot be used", err)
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

func (r *run) audit(ctx context.Context, before *audit.Snapshot, actor string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), auditTimeout)
	defer cancel()
	changes, err := before.Violations(ctx, r.packet.AllowedWrites, r.Dir)
	found, strayErr := r.folder.strays(r.packet.Digest != "")
	for _, c := range changes {
		found = append(found, Violation{c.Path, Change(c.Change)})
	}
	if err := cmp.Or(err, strayErr); err != nil {
		r.blockFor("the write audit could not be completed", err)
	}
	if len(found) == 0 {
		return
	}
	slices.SortStableFunc(found, func(a, b Violation) int { return cmp.Compare(a.Path, b.Path) })
	r.Violations = slices.CompactFunc(found, func(a, b Violation) bool { return a.Path == b.Path })
	what := r.Violations[0].Path
	if more := len(r.Violations) - 1; more > 0 {
		what += fmt.Sprintf(" and %d more", more)
	}
	r.overrule(StatusBlock, fmt.Sprintf("while %s ran, %s changed outside allowedWrites", actor, what),
		"undo those changes, which were not reverted, or build a packet that permits them")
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

// save writes the packet again, in case the executor changed it, and leaves our judgement as the result.
func (r *run) save() error {
	err := cmp.Or(r.folder.write(packetFile, marshal(r.packet)), r.folder.write(transcriptFile, r.transcript.Bytes()),
		r.folder.write(resultFile, marshal(r.Report)))
	if err == nil {
		return nil
	}
	r.blockFor("the run's files could not be saved", err)
	if errors.Is(err, diag.CodeUnsafe) { // the executor's doing, and not a fault of the call
		return nil
	}
	return err
}
