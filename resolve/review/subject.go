package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

// findSubject finds the repository, the base and the change's hashes.
func (r *review) findSubject(ctx context.Context) (err error) {
	repo := git.Repo{Dir: r.cfg.Location().Project, Env: r.opts.Dispatch.Provider.Env}
	if r.opts.Dir != "" {
		repo.Dir, _ = filepath.Abs(r.opts.Dir) // git reports a folder that cannot be found
	}
	if repo.Dir == "" {
		return fault.BadRequest("there is no project to review", "run it in a git repository, or name the project")
	}
	r.baseRef = strings.TrimSpace(r.opts.Base)
	if r.baseRef == "" {
		r.baseRef, err = change.UsualBase(ctx, repo, r.opts.Head)
	}
	if err != nil {
		return err
	}
	target := change.Target{Base: r.baseRef, From: strings.TrimSpace(r.opts.From), Head: r.opts.Head, Commit: r.opts.Commit}
	switch {
	case target.Commit != "":
	case target.From != "":
		r.base = target.From
	case target.Base != "":
		r.base = git.ShortName(target.Base)
	default:
		return diag.Errorf(diag.CodeNotFound, "there is no default branch of a remote, and no main or master, to take for the base").At(repo.Dir, 0).
			WithRemedy("name one with --base. In a new repository, make a first commit; in CI, fetch the whole history")
	}
	r.subject, err = change.Find(ctx, repo, target)
	return err
}

// readChange gets the rules and the change. What is shown depends on the rules, but a check needs only names and hashes.
func (r *review) readChange(ctx context.Context) error {
	var errRules, errTeam, errNames, errCommitted error
	var committed map[string]string
	var wg sync.WaitGroup
	cfg, found := r.cfg, r.subject
	wg.Go(func() { r.rules, errRules = readRules(ctx, cfg, found.Repo, r.baseRef, r.opts) })
	wg.Go(func() { r.team, errTeam = findTeam(ctx, found.Repo) })
	if r.mode == modeCheck && found.Commit == "" {
		wg.Go(func() { committed, errCommitted = found.Committed(ctx) })
	}
	if !r.mode.mayAsk() {
		errNames = r.subject.ReadNames(ctx)
	}
	wg.Wait()
	for _, err := range []error{errRules, errTeam, errNames, errCommitted} {
		if err != nil {
			return err
		}
	}
	r.compareWithHead(committed)
	r.terms, r.team.signers = r.readTerms(), r.signersAt(r.policyRef())

	// An empty change may hide a commit that the working tree undoes, which only the content tells.
	if r.mode.mayAsk() || len(r.subject.Paths()) == 0 {
		r.subject.Omit = r.omit
		err := r.subject.ReadContent(ctx, maxParts*maxPart)
		if errors.Is(err, diag.CodeLimit) {
			return diag.From(err)[0].WithRemedy(makeItSmaller)
		}
		if err != nil {
			return err
		}
	}
	if conflicts := r.subject.Conflicts; len(conflicts) > 0 {
		return fault.BadRequest("git has conflicts open in "+phrase.Few(conflicts), "resolve them and `git add` the files, or abort the merge")
	}
	return r.checkCoverage()
}

// policyRef is where the team's files come from. It may be empty.
func (r *review) policyRef() string { return cmp.Or(r.opts.PolicyFrom, r.baseRef) }

// compareWithHead warns of what a push would send, and the working tree does not hold.
func (r *review) compareWithHead(committed map[string]string) {
	for _, f := range r.subject.Files {
		if !f.IsWork() || committed[f.Path] == f.After {
			delete(committed, f.Path)
		}
	}
	if len(committed) > 0 {
		others := phrase.Few(slices.Sorted(maps.Keys(committed)))
		warning := diag.Warningf(diag.CodeRiskyValue, "this verdict is on the working tree, and HEAD holds another version of %s", others)
		r.warn(warning.WithRemedy("commit your edits before you push, or check the commits with --committed"))
	}
}

// checkCoverage keeps a review that covers no commit from reading as a pass of the branch.
func (r *review) checkCoverage() error {
	const remedy = "to review commits, switch to their branch, or name the commit before them with --base, as in `--base HEAD~1`"
	isEmpty := len(r.subject.Paths()) == 0
	if r.opts.From != "" {
		return nil
	}
	if r.subject.Branch != git.Branches+r.base {
		if isEmpty && r.opts.Base == "" && r.opts.Commit == "" && r.opts.Head == "" {
			r.warn(diag.Notef(diag.CodeRiskyValue, "there is nothing to review, since no work differs from %s", r.base).WithRemedy(remedy))
		}
		return nil
	}
	message := fmt.Sprintf("you are on %s itself, so a review covers only uncommitted work", r.base)
	if isEmpty {
		message += ", and there is none"
	}
	if r.opts.Base == "" && (r.mode == modeCheck || isEmpty && r.mode != modeAnswer) {
		return fault.BadRequest(message, remedy)
	}
	r.warn(diag.Notef(diag.CodeRiskyValue, "%s", message).WithRemedy(remedy))
	return nil
}

// unseen returns the files that are named and not shown. A check knows only of those that need no content.
func (r *review) unseen() []dispatch.Unseen {
	unseen := []dispatch.Unseen{}
	for _, f := range r.subject.Unseen() {
		unseen = append(unseen, dispatch.Unseen{Path: f.Path, Reason: dispatch.UnseenReason(f.Unseen)})
	}
	return unseen
}

// reasonsOf leaves out the files that are no part of the digest, since they may come and go.
func reasonsOf(unseen []dispatch.Unseen) map[string]change.Reason {
	reasons := map[string]change.Reason{}
	for _, u := range unseen {
		f := change.File{Unseen: change.Reason(u.Reason)}
		if f.IsWork() && f.Unseen != change.Undone {
			reasons[u.Path] = f.Unseen
		}
	}
	return reasons
}

func (r *review) describe() dispatch.Change {
	return dispatch.Change{Base: r.subject.Base, Commit: r.subject.Commit, Digest: r.subject.Digest}
}

// untracked returns the files that are shown, although git does not know them.
func (r *review) untracked() []string {
	var names []string
	for _, f := range r.subject.Files {
		if f.IsUntracked && f.Unseen == "" {
			names = append(names, f.Path)
		}
	}
	return names
}
