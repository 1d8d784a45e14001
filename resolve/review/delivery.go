package review

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/phrase"
)

// delivery is a commit that goes to a remote, and what it may be measured from.
type delivery struct {
	remote
	source, commit string
	// onto is the tip of the branch that it is meant for, or "" if the remote has none.
	onto string
	// rewrites says that it replaces that tip, and does not contain it.
	rewrites bool
	// These are set for a ref that is not the default branch: its own tip, and the other tips in the commit's history.
	old  string
	tips []string
}

// errNoCode stands for a ref that sends no state of the project.
var errNoCode = errors.New("it sends no code")

func (to remote) deliveryOf(ctx context.Context, ref PushedRef, isPullRequest bool) (delivery, error) {
	d := delivery{remote: to, source: ref.Source, onto: to.Tips[to.Default]}
	err := d.findCommit(ctx, ref)
	if err != nil {
		return d, err
	}
	destination := cmp.Or(ref.Destination, to.Default)
	old := cmp.Or(ref.Old, to.Tips[destination])
	if isNone(old) {
		old = ""
	}
	switch {
	case isPullRequest && old == "":
		// A clone of one branch fetches no other by itself.
		fetch := phrase.Command("git", "fetch", to.Name, "+"+git.Branches+"*:"+to.Tracking("*"))
		if ref.Destination == "" {
			fetch += " && " + phrase.Command("git", "remote", "set-head", to.Name, "--auto")
		}
		return d, diag.Errorf(diag.CodeNotFound, "%s is not known to have the base of this pull request", to.Name).
			WithRemedy("check its name, and run `" + fetch + "`")
	case isPullRequest:
		d.onto = old
	case destination == to.Default && old != "":
		var contains bool
		contains, err = to.repo.Contains(ctx, d.commit, old)
		d.onto, d.rewrites = old, !contains
	default:
		err = d.findTips(ctx, destination, old)
	}
	return d, err
}

// isNone reports whether a hash is the one that git gives for no object.
func isNone(hash string) bool { return strings.Trim(hash, "0") == "" }

func (d *delivery) findCommit(ctx context.Context, ref PushedRef) (err error) {
	sent := cmp.Or(ref.New, ref.Source)
	if isNone(sent) {
		return errNoCode
	}
	d.commit, err = d.repo.Commit(ctx, sent)
	if errors.Is(err, diag.CodeNotFound) && d.isLoneObject(ctx, sent) {
		return errNoCode
	}
	isAboutCode := strings.HasPrefix(ref.Destination, "refs/notes/") || strings.HasPrefix(ref.Destination, sharedRefs)
	if err != nil || !isAboutCode {
		return err
	}
	base, err := d.baseOf(ctx, d.commit)
	if err == nil && base == "" {
		return errNoCode
	}
	return err
}

// isLoneObject reports whether a name stands for a blob or a tree, as a tag on a public key does.
func (d *delivery) isLoneObject(ctx context.Context, name string) bool {
	kind, _ := d.repo.Run(ctx, "cat-file", "-t", "--end-of-options", name+"^{}") // it fails if there is no such object
	return kind == "blob" || kind == "tree"
}

// baseOf returns a commit's merge base with the branch that the delivery is meant for, or "".
func (d *delivery) baseOf(ctx context.Context, commit string) (string, error) {
	if d.onto == "" {
		return "", nil
	}
	return d.repo.MergeBase(ctx, d.onto, commit)
}

// findTips takes only tips. No other commit of a branch has had to pass, and a later one may have mended it.
func (d *delivery) findTips(ctx context.Context, destination, old string) (err error) {
	const mostTips = 8
	if old != "" {
		d.old, err = d.repo.Resolve(ctx, old+"^{commit}") // we may lack it
	}
	if err != nil {
		return err
	}
	args := []string{"rev-list", "--topo-order", d.commit}
	if d.onto != "" {
		args = append(args, "^"+d.onto)
	}
	history, err := d.repo.Lines(ctx, append(args, "--")...)
	if err != nil {
		return err
	}
	isTip, err := d.formerTips(ctx, history, destination)
	for name, tip := range d.Tips {
		isTip[tip] = isTip[tip] || name != destination
	}
	d.tips = slices.DeleteFunc(history, func(commit string) bool { return !isTip[commit] })
	d.tips = d.tips[:min(len(d.tips), mostTips)]
	return err
}

// formerTips returns the tips at which a history left other branches of the remote, which may have moved on since.
func (d *delivery) formerTips(ctx context.Context, history []string, destination string) (map[string]bool, error) {
	tips := map[string]bool{}
	if len(d.fetched.Tips) == 0 || len(history) == 0 {
		return tips, nil
	}
	unsent, err := d.repo.Lines(ctx, "rev-list", d.commit, "--not", "--glob="+d.Tracking("*"), "--")
	if err != nil {
		return tips, err
	}
	slices.Sort(unsent)
	nearest := slices.IndexFunc(history, func(commit string) bool {
		_, isUnsent := slices.BinarySearch(unsent, commit)
		return !isUnsent
	})
	if nearest < 0 {
		return tips, nil
	}
	refs, err := d.repo.Lines(ctx, "for-each-ref", "--format=%(refname)", "--count=20", "--contains="+history[nearest], d.Tracking(""))
	for _, ref := range refs {
		branch := git.Branches + strings.TrimPrefix(ref, d.Tracking(""))
		if branch != destination && d.Tips[branch] != "" {
			tip, _ := d.repo.Run(ctx, "merge-base", "--fork-point", ref, d.commit) // it fails if the ref's log has none
			tips[tip] = tips[tip] || tip != "" && d.stillHas(ctx, branch, tip)
		}
	}
	return tips, err
}

// starts returns all that a commit of the delivery may be measured from, the usual one first.
func (d *delivery) starts(ctx context.Context, commit string) ([]string, error) {
	base, errBase := d.baseOf(ctx, commit)
	if d.rewrites {
		base = d.onto
	}
	upstream, errUpstream := d.leftUpstream(ctx, commit)
	var starts []string
	for _, start := range slices.Concat([]string{base, upstream}, d.tips, []string{d.old}) {
		if start != "" && !slices.Contains(starts, start) {
			starts = append(starts, start)
		}
	}
	err := errors.Join(errBase, errUpstream)
	if err != nil || len(starts) > 0 {
		return starts, err
	}
	// What a commit deletes does not show from the empty tree, so its history must really be its own.
	isShallow, err := d.repo.IsShallow(ctx)
	if err == nil && isShallow && d.onto != "" {
		err = diag.Errorf(diag.CodeNotFound, "this shallow clone has no ancestor that %s shares with %s", d.source, d.Name).
			WithRemedy("run `git fetch --unshallow`")
	}
	if err != nil {
		return nil, err
	}
	empty, err := d.repo.EmptyTree(ctx)
	return []string{empty}, err
}

// leftUpstream returns where a commit left upstream's default branch, or "" if the remote has come as far.
func (d *delivery) leftUpstream(ctx context.Context, commit string) (string, error) {
	if d.upstream == "" {
		return "", nil
	}
	left, err := d.repo.MergeBase(ctx, d.upstream, commit)
	if err != nil || left == "" || d.onto == "" {
		return left, err
	}
	isBehind, err := d.repo.Contains(ctx, d.onto, left)
	if isBehind {
		return "", err
	}
	return left, err
}
