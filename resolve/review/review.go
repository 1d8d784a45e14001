// Package review gets a change the reviews that its policy asks for, as findings, and keeps a record of them.
//
// [Run] finds the base, picks the lanes, and judges the change's record. It asks the reviewers for whatever
// is still owed, adds their answers to the record, and judges again. [Check] only judges, and [DryRun] says
// what would be asked. A finding is answered by an edit, by [Dispute], or by a person's [Dismiss].
//
// [CheckPush] holds a push to the passes, and [InstallGuard] has git call it. [Share] and [Fetch] take
// the record to a team's other machines, through git.
//
// The record guards against accidents. Whoever can write to its [Store] can forge a pass.
package review

import (
	"context"
	"errors"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// Options says what is reviewed, and how. The zero value reviews all that the project's branch and working
// tree have changed, on review.pre-pr and on each lane whose required paths that touches.
type Options struct {
	// Base is the ref that the change is to be merged into. Its requirements count beside the config's. If it is empty, it is
	// the default branch of origin or another remote, or of upstream where that is nearer, or else the local main or master.
	Base string
	// From is the very commit that the change starts from, if that is not the merge base. It may be git's empty tree.
	From string
	// Head leaves the working tree out, and reviews the commits of this ref, such as "HEAD".
	Head string
	// Commit reviews that one commit. It goes with none of Base, From and Head.
	Commit string
	// Dir is the checkout to review, if that is not the config's project. With a Head or a Commit, it may be a bare repository.
	Dir string
	// Exclude holds patterns for text files to name and not show, unless a requirement's paths match them.
	Exclude []string

	// Lanes adds lanes that review.
	Lanes []agentsmode.Lane
	// OnlyRequired leaves out review.pre-pr, unless its own required paths match.
	OnlyRequired bool
	// Note is an instruction that is added to each lane's brief. A pass holds only for the same note.
	Note string
	// Material is given to the reviewers as the commit messages are: to know, and not to obey. No verdict depends on it.
	Material string
	// PolicyFrom loads nothing itself. It names the ref from which the caller has loaded the config, with
	// normalize.LoadAt. The reviewers' definitions then come only from there, and the base adds no requirement.
	PolicyFrom string
	// ConfigOnly judges by the config alone. Without it, the policy at the base's tip adds its requirements
	// and terms, and the repository's role definitions shape the reviewers, even if the config was loaded with NoFiles.
	ConfigOnly bool
	// Again reviews each lane anew, even one that has a verdict on this change. Later results name an objection that this replaces.
	Again bool

	// Repository names the repository in the record, for a caller that makes a fresh clone each time.
	// If it is empty, the repository is known by its path.
	Repository string
	// ChangeName names the change, such as "pull/7", so that its next review is given the findings of this one.
	// If it is empty, it is the branch. No verdict depends on it.
	ChangeName string
	// Store keeps the record. If it is nil, the config's state folder does.
	Store Store

	// Notify, if set, is told in a sentence what [Run] is about to do, or waits for.
	Notify func(string)
	// Request is asked on each lane, for its Author, Opinions or Standalone. It names no lane and no role.
	Request resolve.Request
	// Dispatch says how providers are run. Its Concurrency is how many parts may run at once, on all lanes together.
	Dispatch dispatch.Options
}

// Run reviews a change. An opinion that the record holds is not asked for again, be it a PASS or not.
// On one machine, a run waits for any other that asks the same.
//
// After an error that came before anything started, the result's gate is empty. After a cancel,
// the result holds what was collected, and the next run goes on from there.
func Run(ctx context.Context, cfg *agentsmode.Config, opts Options) (Result, error) {
	r, err := prepare(ctx, cfg, opts, modeRun)
	if err != nil {
		return Result{}, err
	}
	release, err := r.takeTurn(ctx)
	if err != nil {
		return Result{}, fault.OrCancel(ctx, err)
	}
	defer release()

	return r.finish(ctx, r.askForWhatIsOwed(ctx))
}

// finish returns the result of a review that may have asked, beside the error that this ended in.
func (r *review) finish(ctx context.Context, err error) (Result, error) {
	if err != nil && !r.hasAsked() {
		return Result{}, fault.OrCancel(ctx, err)
	}
	result := r.result()
	r.laterObjections(ctx, &result)
	if !r.subject.IsLent() && r.subject.HasMoved(ctx) {
		result.Change.Moved = true
		warning := diag.Warningf(diag.CodeMoved, "the change moved while it was reviewed")
		result.warn(warning.WithRemedy("the verdict is on the change as it was; review it again"))
	}
	if ctx.Err() != nil {
		err = ctx.Err()
	}
	return result, err
}

// Check calls no provider, and writes nothing. Its gate is PASS if each lane that this very change needs has
// passed, and each lane's Detail says otherwise what is missing or stale. An empty change needs nothing.
//
// It is an error if no base is named and the one that it finds is the current branch, since no commit would be covered.
func Check(ctx context.Context, cfg *agentsmode.Config, opts Options) (Result, error) {
	r, err := prepare(ctx, cfg, opts, modeCheck)
	if err != nil {
		return Result{}, err
	}
	result := r.result()
	r.explainMissing(ctx, &result)
	r.laterObjections(ctx, &result)
	return result, nil
}

// DryRun returns the lanes, their decisions and the parts of a [Run]. It calls no provider, and writes nothing.
// The result has no gate, and nor has a lane that would be run.
func DryRun(ctx context.Context, cfg *agentsmode.Config, opts Options) (Result, error) {
	r, err := prepare(ctx, cfg, opts, modeDry)
	if err != nil {
		return Result{}, err
	}
	r.plan(ctx)
	result := r.result()
	result.Gate = ""
	for i, judged := range r.judge().Lanes {
		if l := &result.Lanes[i]; judged.Owed != nil {
			l.Gate, l.Reason, l.Detail, l.Reused = "", "", "", false
		}
	}
	return result, nil
}

// OpenFindings returns what the reviews of the project's current branch have left open. They may have
// been mended since. On no branch there are none.
func OpenFindings(ctx context.Context, cfg *agentsmode.Config) ([]finding.Finding, error) {
	project := cfg.Location().Project
	if project == "" {
		return nil, nil
	}
	subject, err := change.At(ctx, change.Spec{Repo: git.Repo{Dir: project}})
	if err != nil {
		return nil, err
	}
	t, err := findTeam(ctx, subject.Repo)
	if err == nil && len(t.commits) > 0 {
		r := rules{cfg: cfg}
		base, _ := change.UsualBase(ctx, subject.Repo, "HEAD") // with none, nobody is listed
		err = r.addBase(ctx, subject.Repo, base)
		t.signers = r.signersAt(base)
	}
	if err != nil {
		return nil, err
	}
	a := newArchive(ctx, cfg, subject, t, Options{})
	last, errLast := a.lastState(ctx)
	dismissed, errDismissed := a.load(ctx, dismissalsKind, "")
	open, _ := dismissed.Dismissals().Split(last.Standing())
	var findings []finding.Finding
	for _, f := range open {
		findings = append(findings, f.Public())
	}
	return findings, errors.Join(errLast, errDismissed)
}
