package loop

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/gate"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/internal/budget"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// loop is one call of [Run].
type loop struct {
	cfg    *agentsmode.Config
	task   Task
	opts   Options
	tree   git.Repo
	budget budget.Budget
	record record
	memory memory
	// inheritsWork says that an earlier run on this task has left some.
	inheritsWork bool
	// unfinished is the task before this one, if that has left work and has not passed.
	unfinished taskMemory
	// hasUnseenTurn says that no snapshot could be taken after the last turn.
	hasUnseenTurn bool

	folder     *change.Folder
	start, now change.Snapshot
	// made has the files that the worker has changed, left those of them that are still as it left them, and output the gate's own.
	made, left, output map[string]bool
	theirs             map[string]keepsake
	gateInputs         []string // that the worker has changed

	reviewing *review.Options // nil if there is no review
	roleText  string
	tier      agentsmode.Tier // of the last turn
	failure   string          // what is wrong, in a few words
	feedback  []string        // the same, for the worker
	replies   []string        // what the worker has said since the last review
	// disputable holds the findings that the worker was sent to mend, and argument its answer if it changed nothing.
	disputable []finding.Finding
	argument   string
	result     Result
}

func newLoop(cfg *agentsmode.Config, task Task, opts Options) (*loop, error) {
	if cfg == nil {
		return nil, fault.BadRequest("the config is nil", "pass one")
	}
	opts.Rounds = cmp.Or(opts.Rounds, DefaultRounds)
	opts.Dispatch.AllowOutage = false
	task.Request.Task = cmp.Or(task.Request.Task, task.Prompt)
	l := &loop{
		cfg: cfg, task: task, opts: opts,
		made: map[string]bool{}, left: map[string]bool{}, output: map[string]bool{}, theirs: map[string]keepsake{},
		tree:   git.Repo{Dir: cfg.Location().Project, Env: opts.Dispatch.Provider.Env},
		budget: budget.Budget{Limit: cmp.Or(opts.MaxTokens, opts.Dispatch.MaxTokens)},
		result: Result{Findings: []finding.Finding{}, Rounds: []Round{}, Warnings: diag.List{}},
	}
	if task.Dir != "" {
		l.tree.Dir, _ = filepath.Abs(task.Dir) // dispatch reports a folder that cannot be found
	}
	for _, name := range task.Changed {
		l.made[name], l.left[name] = true, true
	}
	return l, l.check()
}

// prepare finds what would stop the loop, before a worker has spent anything.
func (l *loop) prepare(ctx context.Context) error {
	d, err := l.decide()
	if err != nil {
		return err
	}
	if len(l.opts.Gate) > 0 && l.opts.Steps.Gate == nil {
		err = gate.Check(ctx, l.opts.Gate, l.tree)
	}
	if err != nil {
		return err
	}
	if l.isIgnored(ctx) {
		return fault.BadRequest("the repository above this project ignores it, so no work in it could be seen",
			"run `git init` in the project, or take it out of .gitignore").At(l.tree.Dir, 0)
	}
	l.start, err = l.folder.Take(ctx)
	if err != nil {
		return err
	}
	l.now, l.roleText = l.start, roleText(l.cfg, d.Role)
	err = l.recall(ctx)
	if err != nil {
		return err
	}
	err = l.prepareReview(ctx, d)
	l.record = newRecord(l.opts.Dispatch.WorkItem, d, l.task.Prompt, l.hasGate(), l.reviewing != nil)
	return err
}

// isIgnored reports whether git ignores the whole project.
func (l *loop) isIgnored(ctx context.Context) bool {
	if l.folder.Prefix() == "" {
		return false
	}
	parent, name := filepath.Split(layout.RealPath(l.tree.Dir))
	return git.Repo{Dir: parent, Env: l.tree.Env}.Ignored(ctx, []string{name})[name]
}

func (l *loop) check() error {
	reviews := l.opts.Review != nil || l.opts.Steps.Review != nil
	switch start := l.task.Start; {
	case !slices.Contains([]Step{"", StepWork, StepGate, StepReview}, start):
		return fault.BadRequest("unknown step "+string(start), "use work, gate or review")
	case start == StepReview && !reviews:
		return fault.BadRequest("the loop is to start at the review, and has none", "set Options.Review")
	case start != StepReview && strings.TrimSpace(l.task.Prompt) == "":
		return fault.BadRequest("the task is empty", "say what is to be done")
	case l.opts.Rounds < 0 || l.opts.MaxTokens < 0:
		return fault.BadRequest("the rounds or the tokens are negative", "ask for 1 or more")
	case l.tree.Dir == "":
		return fault.BadRequest("there is no project to work in", "run it in a project's folder, or name one with --project")
	case l.opts.Review != nil && (l.opts.Review.Commit != "" || l.opts.Review.Head != ""):
		return fault.BadRequest("the review leaves the working tree out, where the agent's changes are", "review the branch with its working tree")
	default:
		return nil
	}
}

// Assign is [dispatch.Assign] for the loop's worker. There is one, and it runs in the checkout itself, whatever the
// workdir keys say, so that the project's instructions for agents apply. A role or a lane that cannot write is an error.
func Assign(cfg *agentsmode.Config, req resolve.Request, facts resolve.Facts) (resolve.Decision, error) {
	if req.Role == "" && req.Lane == "" {
		req.Lane = agentsmode.LaneDefaultImplementation
	}
	req.Opinions = cmp.Or(req.Opinions, 1)
	d, err := dispatch.Assign(cfg, req, facts)
	if err != nil {
		return d, err
	}
	isReadOnly := func(r resolve.Route) bool { return r.ReadOnly }
	if d.ExecutionRole != resolve.ExecutionExternalWorker || slices.ContainsFunc(d.Routes, isReadOnly) {
		return d, fault.BadRequest("the loop needs one external agent that may write, and this is "+d.Summary(),
			"name a role that implements, such as backend-engineer, or a worker.* lane")
	}
	d.Steps = slices.DeleteFunc(d.Steps, func(s resolve.Step) bool { return s.Code == resolve.StepWorkdir })
	for _, routes := range [][]resolve.Route{d.Routes, d.Standby} {
		for i := range routes {
			routes[i].Workdir = agentsmode.WorkdirProject
			step := resolve.Step{Code: resolve.StepWorkdir, Candidate: routes[i].Candidate, Value: string(agentsmode.WorkdirProject)}
			d.Steps = append(d.Steps, step)
		}
	}
	return d, nil
}

// decide gathers the facts anew, since a cooldown may have begun.
func (l *loop) decide() (resolve.Decision, error) {
	provided := l.opts.Dispatch
	facts, warnings := dispatch.Gather(l.cfg, dispatch.GatherOptions{
		Env: provided.Provider.Env, Funcs: provided.Provider.Funcs, AssumeAvailable: provided.Launch != nil || l.opts.Steps.Work != nil,
	}, l.task.Request)
	d, err := Assign(l.cfg, l.task.Request, facts)
	l.warn(slices.Concat(warnings, d.Warnings)...)
	return d, err
}

func (l *loop) prepareReview(ctx context.Context, worker resolve.Decision) error {
	if l.opts.Review == nil && l.opts.Steps.Review == nil {
		return nil
	}
	opts := *cmp.Or(l.opts.Review, &review.Options{})
	opts.Dir, opts.Dispatch = l.task.Dir, l.opts.Dispatch
	opts.Request.Standalone = opts.Request.Standalone || l.task.Request.Standalone
	if l.task.Start == StepGate && len(worker.Routes) > 0 {
		opts.Request.Author = cmp.Or(opts.Request.Author, authorOf(worker.Routes[0]))
	}
	l.reviewing = &opts
	if l.opts.Steps.Review != nil {
		return nil
	}
	asGiven, hadBase := opts, l.memory.Base != ""
	err := l.pinBase(ctx, &opts)
	if err != nil {
		return err
	}
	if l.task.Start == StepReview && !hadBase { // so that it refuses what a plain review does
		_, err = review.DryRun(ctx, l.cfg, asGiven)
		return err
	}
	// With nothing changed yet, and no more than the usual asked for, only the base's policy can be at fault.
	if l.start.Whole == l.start.HeadTree && len(opts.Lanes)+len(opts.Exclude)+len(opts.Note) == 0 && opts.Dir == "" && opts.PolicyFrom == "" && !opts.ConfigOnly {
		_, err = review.Policy(ctx, l.cfg, opts.Base)
		return err
	}
	first, err := l.withLostFork(ctx, opts)
	if err != nil {
		return err
	}
	_, err = review.DryRun(ctx, l.cfg, first)
	return err
}

func authorOf(r resolve.Route) agentsmode.Vendor {
	return cmp.Or(r.Vendor(), agentsmode.Vendor(r.Provider))
}

func (l *loop) warn(warnings ...diag.Diagnostic) {
	for _, w := range warnings {
		if !slices.Contains(l.result.Warnings, w) {
			l.result.Warnings = append(l.result.Warnings, w)
		}
	}
}
