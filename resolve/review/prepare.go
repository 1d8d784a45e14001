package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

type mode uint8

const (
	modeRun mode = iota
	modeDry
	modeCheck
)

// review is one change, with all that is known of it before a provider is called.
type review struct {
	subject
	rules
	opts     Options
	mode     mode
	excluded []glob.Pattern

	change   change.Change // with no content, in a check
	unseen   []dispatch.Unseen
	parts    []part
	messages string // of the commits
	history  history
	lanes    []*lane
	warnings diag.List
}

func prepare(ctx context.Context, cfg *agentsmode.Config, opts Options, mode mode) (*review, error) {
	if ctx == nil || cfg == nil {
		return nil, fault.BadRequest("the context or the config is nil", "pass one of each")
	}
	r := &review{opts: opts, mode: mode, unseen: []dispatch.Unseen{}, warnings: diag.List{}}
	err := r.checkOptions()
	if err != nil {
		return nil, err
	}
	repo := git.Repo{Dir: cfg.Location().Project, Env: opts.Dispatch.Provider.Env}
	if opts.Dir != "" {
		repo.Dir, _ = filepath.Abs(opts.Dir) // git reports a folder that cannot be found
	}
	r.subject, err = findSubject(ctx, repo, opts)
	if err != nil {
		return nil, err
	}
	err = r.read(ctx, cfg)
	if err != nil {
		return nil, err
	}
	if err := r.checkCoverage(); err != nil {
		return nil, err
	}
	return r, r.findLanes(ctx)
}

func (r *review) checkOptions() error {
	switch opts := r.opts; {
	case opts.Commit != "" && (opts.Base != "" || opts.Head != ""):
		return fault.BadRequest("one commit is to be reviewed, and a branch too", "give a commit or a base, but not both")
	case opts.Request.Lane != "" || opts.Request.Role != "":
		return fault.BadRequest("the request names a lane or a role", "add lanes with Options.Lanes")
	case opts.Dispatch.Concurrency < 0:
		return fault.BadRequest("the concurrency is negative", "ask for 1 or more")
	case len(opts.Note) > maxBrief:
		return diag.Errorf(diag.CodeLimit, "the note is larger than %d KiB", maxBrief>>10).WithRemedy("shorten it")
	}
	for _, text := range r.opts.Exclude {
		pattern, err := glob.Parse(strings.TrimSpace(text))
		if err != nil {
			return diag.Errorf(diag.CodeInvalidValue, "%.80q is no pattern to exclude", text).WithRemedy(err.Error())
		}
		r.excluded = append(r.excluded, pattern)
	}
	return nil
}

// read gets the rules and the change. What is shown depends on the rules, but a check needs only names and hashes.
func (r *review) read(ctx context.Context, cfg *agentsmode.Config) error {
	var errRules, errChange error
	var wg sync.WaitGroup
	wg.Go(func() { r.rules, errRules = readRules(ctx, cfg, r.subject, r.opts.PolicyFrom) })
	if r.mode == modeCheck {
		r.change, errChange = r.spec.List(ctx)
	}
	wg.Wait()
	// An empty change may hide a commit that the working tree undoes, which only the content tells.
	if err := cmp.Or(errRules, errChange); err != nil || r.mode == modeCheck && len(r.paths()) > 0 {
		return err
	}
	return r.readContent(ctx)
}

func (r *review) readContent(ctx context.Context) (err error) {
	spec := r.spec
	spec.Omit = r.omit
	r.change, err = spec.Read(ctx, maxParts*maxPart)
	if errors.Is(err, diag.CodeLimit) {
		return diag.From(err)[0].WithRemedy(makeItSmaller)
	}
	if err != nil {
		return err
	}
	r.parts, err = split(r.change.Files)
	if err != nil {
		return err
	}
	undone, err := r.spec.Undone(ctx, r.change, r.folder)
	for _, f := range slices.Concat(r.change.Files, undone) {
		if f.Unseen != "" {
			r.unseen = append(r.unseen, dispatch.Unseen{Path: f.Path, Reason: dispatch.UnseenReason(f.Unseen)})
		}
	}
	return err
}

// paths returns the changed files, with both names of one that is renamed.
func (r *review) paths() []string {
	var paths []string
	for _, f := range r.change.Files {
		if f.IsWork() {
			paths = append(paths, f.Path)
		}
		if f.OldPath != "" {
			paths = append(paths, f.OldPath)
		}
	}
	return paths
}

// checkCoverage keeps a review that covers no commit from reading as a pass of the branch.
func (r *review) checkCoverage() error {
	const remedy = "to cover commits, name the commit before them with --base"
	if !r.isOwnBase {
		if r.opts.Base == "" && r.opts.Commit == "" && r.opts.Head == "" && len(r.paths()) == 0 {
			r.warnings = append(r.warnings, diag.Notef(diag.CodeRiskyValue, "nothing differs from %s, so nothing is covered", r.base).WithRemedy(remedy))
		}
		return nil
	}
	message := fmt.Sprintf("the base %s is the current branch, so only uncommitted work is covered", r.base)
	if r.opts.Base == "" && (r.mode == modeCheck || len(r.paths()) == 0) {
		return fault.BadRequest(message, remedy)
	}
	r.warnings = append(r.warnings, diag.Notef(diag.CodeRiskyValue, "%s", message).WithRemedy(remedy))
	return nil
}

// findLanes decides each lane that the change needs, and looks for its receipt.
func (r *review) findLanes(ctx context.Context) error {
	var wanted []LaneResult
	paths := r.paths()
	for _, required := range resolve.RequiredLanes(r.cfg, paths) {
		why := fmt.Sprintf("%s matches %s (%s)", required.Path, required.Pattern, required.Origin.Place())
		wanted = append(wanted, LaneResult{Lane: required.Lane, Why: why, Required: &required})
	}
	isUsual := func(l LaneResult) bool { return l.Lane == agentsmode.LanePrePRReview }
	if !r.opts.OnlyRequired && !slices.ContainsFunc(wanted, isUsual) {
		wanted = slices.Insert(wanted, 0, LaneResult{Lane: agentsmode.LanePrePRReview, Why: "it is the lane of every change"})
	}
	for _, name := range r.opts.Lanes {
		wanted = append(wanted, LaneResult{Lane: name, Why: "it was asked for"})
	}
	if err := r.decide(wanted); err != nil {
		return err
	}
	if len(paths) == 0 {
		r.lanes, r.parts = nil, nil
		return nil
	}
	r.readHistory()
	for _, l := range r.lanes {
		if err := r.writeBrief(l); err != nil {
			return err
		}
		r.consultReceipt(l)
	}
	if r.mode != modeRun {
		return nil
	}
	return r.readMessages(ctx)
}

func (r *review) decide(wanted []LaneResult) error {
	provided := r.opts.Dispatch
	facts, _ := dispatch.Gather(r.cfg, dispatch.GatherOptions{ // only roles draw warnings
		Env: provided.Provider.Env, Funcs: provided.Provider.Funcs, AssumeAvailable: provided.Launch != nil || r.mode != modeRun,
	})
	for _, l := range wanted {
		req := r.opts.Request
		req.Lane = l.Lane
		d, err := resolve.Decide(r.cfg, req, facts)
		if err != nil {
			return err
		}
		if d.Lane.Family() != contract.Review {
			return fault.BadRequest(string(d.Lane)+" is no lane that reviews", "name one that starts with review., or use `agentsmode run`")
		}
		l.Lane, l.Decision, l.Opinions, l.Runs = d.Lane, d, []Opinion{}, []dispatch.Attempt{}
		if !slices.ContainsFunc(r.lanes, func(other *lane) bool { return other.Decision.Lane == d.Lane }) {
			r.lanes = append(r.lanes, &lane{LaneResult: l})
		}
	}
	return nil
}
