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
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/audit"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Options says who executes a packet. The zero value is headless Cursor or,
// if that is not installed, the first provider in the profile's order for everyday work.
type Options struct {
	// Adapter is a built-in provider, or one of the config's or the program's, and Model is passed to it.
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
	// Two runs in one folder would read each other's result.
	unlock, err := safefile.MakeAndLock(ctx, r.folder.path(packetFile), cfg.Location().State, time.Second)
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
	}
	known := phrase.Strings(slices.AppendSeq(cfg.Providers(), maps.Keys(o.Provider.Funcs)))
	if name := adapter.Canonical(string(o.Adapter)); name != "" && !slices.Contains(known, name) {
		bad(fmt.Sprintf("there is no adapter %.80q", name), suggest.Remedy(name, known))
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
	// deniedWrite says that the executor was refused a tool that can write.
	deniedWrite bool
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
	r.checkDenial(ctx, before)
	if ran := r.verify(ctx); ran {
		r.audit(ctx, before, "a check's command") // it may have run what the executor wrote
	}
	if ctx.Err() != nil && r.Status == StatusPass {
		r.overrule(StatusFailed, "it was cancelled", "run it again")
	}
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
