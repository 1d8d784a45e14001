package dispatch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve/ledger"
)

// filesSuffix ends the name of the file that lists what a run was shown. A ledger's line has no room for that.
const filesSuffix = ".files.json"

// shownFiles is that file.
type shownFiles struct {
	Version int      `json:"version"`
	Files   []string `json:"files"` // from the top of the repository
	// Unseen lists the changed files that were only named. A reviewer can object to those too.
	Unseen []string `json:"unseen,omitzero"`
	// Head is the last commit of the work, or empty if it had none.
	Head string `json:"head,omitzero"`
}

// diff is a subject, and where it lies among the branches.
type diff struct {
	change.Subject
	branch string // that is checked out, unless the diff is of a commit that it lacks
	head   string // the last commit of the change, if it has any
}

func newDiff(ctx context.Context, s change.Subject) diff {
	d := diff{Subject: s}
	if !s.Exists() {
		return d
	}
	head, branch, _ := s.Repo.Head(ctx) // a branch with no commit holds none
	last := cmp.Or(s.Commit, head)
	if last != s.Base {
		d.head = last
	}
	isOnBranch := last == head
	if !isOnBranch {
		isOnBranch, _ = s.Repo.Contains(ctx, "HEAD", last)
	}
	if isOnBranch {
		d.branch = branch
	}
	return d
}

func isShown(f change.File) bool { return f.Unseen == "" }

func isOnlyNamed(f change.File) bool { return f.Unseen != "" && f.IsWork() }

// paths returns the paths of some of the files, from the top of the repository. A renamed file has two.
func (d diff) paths(wanted func(change.File) bool) []string {
	paths := []string{}
	for _, f := range d.Files {
		for _, name := range []string{f.OldPath, f.Path} {
			if name != "" && wanted(f) {
				paths = append(paths, path.Join(d.Folder, name))
			}
		}
	}
	return paths
}

// cover notes the diff in the journal's events, with each open objection's diff that it includes.
func (j *journal) cover(ctx context.Context, s change.Subject) {
	d := newDiff(ctx, s)
	if d.Exists() {
		j.coverage.Base, j.coverage.Commit = d.Base, d.Commit
		j.coverage.Digest, j.coverage.Branch, j.coverage.Folder = d.Digest, d.branch, d.Folder
		list, _ := json.Marshal(shownFiles{1, d.paths(isShown), d.paths(isOnlyNamed), d.head}) // it is plain data
		j.save(j.name+filesSuffix, string(list))
	}
	open := j.openDiffs(ctx)
	for _, digest := range slices.Sorted(maps.Keys(open)) {
		if digest != d.Digest && j.includes(ctx, d, open[digest]) {
			j.coverage.Covers = append(j.coverage.Covers, digest)
		}
	}
}

// openDiffs returns, by the digest of its diff, an event that keeps the item open for the journal's role and scope.
func (j *journal) openDiffs(ctx context.Context) map[string]ledger.Event {
	history, obligations, _ := j.history(ctx) // with no ledger, nothing is open
	isOpen := map[string]bool{}
	for _, o := range obligations {
		isOpen[o.RunID] = o.RunID != j.base.RunID
	}
	events := map[string]ledger.Event{}
	for _, e := range history {
		coverage, _ := e.Coverage()
		if isOpen[e.RunID] && coverage.Digest != "" && e.Role == j.base.Role && slices.Equal(e.Scope, j.base.Scope) {
			events[coverage.Digest] = e
		}
	}
	return events
}

// includes reports whether d shows each file of an earlier event's diff that still differs from that diff's base.
// Where that cannot be told, it does not.
func (j *journal) includes(ctx context.Context, d diff, earlier ledger.Event) bool {
	data, _, err := textfile.Read(filepath.Join(j.dir, strings.TrimSuffix(earlier.PromptFile, promptSuffix)+filesSuffix), 8*maxDiff)
	text, _ := textfile.Decode("", data) // what is not text is not JSON either
	var list shownFiles
	if err != nil || json.Unmarshal([]byte(text.Body), &list) != nil || list.Version != 1 {
		return false
	}
	coverage, _ := earlier.Coverage()
	switch d.lineage(ctx, coverage.Branch, list.Head) {
	case followsIt:
		missed, err := missedFiles(ctx, list, coverage.Base, d)
		return err == nil && len(missed) == 0
	case mayFollowIt: // a file that does not differ here may still differ there
		seen := d.seenOf(list, coverage.Base)
		return !slices.ContainsFunc(list.all(), func(name string) bool { return !seen[name] })
	default:
		return false
	}
}

func (list shownFiles) all() []string { return slices.Concat(list.Files, list.Unseen) }

// seenOf returns the paths of which d shows as much as an earlier run saw, from its base.
func (d diff) seenOf(earlier shownFiles, base string) map[string]bool {
	seen := map[string]bool{}
	// From a later base, a file that was only renamed shows nothing of what was objected to.
	hasContent := func(f change.File) bool {
		return isShown(f) && (d.Base == base || f.OldPath == "" || strings.Contains(f.Patch, "\n@@ "))
	}
	for _, name := range d.paths(hasContent) {
		seen[name] = true
	}
	for _, name := range d.paths(isOnlyNamed) {
		seen[name] = slices.Contains(earlier.Unseen, name)
	}
	return seen
}

// lineage says how a diff stands to earlier work.
type lineage uint8

const (
	livesBesideIt lineage = iota
	mayFollowIt
	followsIt
)

// lineage places d against the work that was on a branch, and whose last commit was head. Either may be empty.
// Where git cannot say, the work lives on elsewhere.
func (d diff) lineage(ctx context.Context, branch, head string) lineage {
	repo := d.Repo
	named := strings.HasPrefix(branch, "refs/heads/")
	if named && branch == d.branch {
		return followsIt
	}
	if named {
		trees, errTrees := repo.Worktrees(ctx)
		tip, errTip := repo.Resolve(ctx, branch)
		isElsewhere := func(w git.Worktree) bool { return w.Ref == branch }
		if errTrees != nil || errTip != nil || slices.ContainsFunc(trees, isElsewhere) {
			return livesBesideIt
		}
		head = cmp.Or(tip, head)
	}
	if isHash(head) {
		if contained, _ := repo.Contains(ctx, cmp.Or(d.Commit, "HEAD"), head); contained {
			return followsIt
		}
		// It fails for a commit that this clone lacks, which no branch holds either.
		if holders, _ := repo.Run(ctx, "for-each-ref", "--contains", head, "refs/heads", "refs/remotes"); holders != "" {
			return livesBesideIt
		}
	}
	if named {
		return followsIt // the branch is deleted
	}
	return mayFollowIt
}

// missedFiles returns those of an earlier diff's files that still differ from its base,
// and that d does not show as they are now.
func missedFiles(ctx context.Context, earlier shownFiles, base string, d diff) ([]string, error) {
	files := earlier.all()
	shown := d.seenOf(earlier, base)
	outdated, err := outdatedIn(ctx, d)
	maps.DeleteFunc(shown, func(name string, _ bool) bool { return outdated[name] })
	if err != nil || !slices.ContainsFunc(files, func(name string) bool { return !shown[name] }) {
		return nil, err
	}
	if !isHash(base) || d.Repo.Dir == "" {
		return nil, errors.New("there is no such base")
	}
	renamed, errRenamed := d.Repo.RenamedSince(ctx, base)
	differing, errDiffering := d.differingFrom(ctx, base, "", d.Commit)
	wanted := map[string]bool{}
	for _, name := range files {
		wanted[name] = true
	}
	for _, rename := range renamed {
		wanted[rename.To] = wanted[rename.To] || wanted[rename.From]
	}
	var missed []string
	for name := range differing {
		if wanted[name] && !shown[name] {
			missed = append(missed, name)
		}
	}
	return missed, errors.Join(errRenamed, errDiffering)
}

// outdatedIn returns the files that have changed since d, if that is a commit of the branch that is checked out.
func outdatedIn(ctx context.Context, d diff) (map[string]bool, error) {
	if d.Commit == "" {
		return nil, nil
	}
	onBranch, err := d.Repo.Contains(ctx, "HEAD", d.Commit)
	if !onBranch {
		return nil, err
	}
	return d.differingFrom(ctx, d.Commit, "")
}

// differingFrom returns the paths, from the top, that differ from a base in any of the commits. "" is the working tree.
func (d diff) differingFrom(ctx context.Context, base string, commits ...string) (map[string]bool, error) {
	paths := map[string]bool{}
	for _, commit := range slices.Compact(commits) {
		now, err := change.Spec{Repo: d.Repo, Base: base, Commit: commit}.List(ctx)
		if err != nil {
			return nil, err
		}
		for _, f := range now.Files {
			paths[path.Join(d.Folder, f.Path)] = true
		}
	}
	return paths, nil
}

// isHash keeps a ledger's text from reaching git as a flag.
func isHash(text string) bool { return text != "" && strings.Trim(text, "0123456789abcdef") == "" }

// StaleReviews warns of each review in the ledger of [Options.WorkItem] whose latest
// gate passed a working tree that has changed since. It looks for the review's
// base in the repository that holds the work item, and then in project's.
func StaleReviews(ctx context.Context, project string, opts Options) diag.List {
	latest := map[string]ledger.Event{}
	for e, err := range ledger.Read(opts.WorkItem) {
		if _, ok := e.Coverage(); err == nil && ok && e.Provider == "" && e.Gate != ledger.GateNone {
			latest[fmt.Sprintf("%s on %s", e.Role, strings.Join(e.Scope, ", "))] = e
		}
	}
	warnings := diag.List{}
	for _, subject := range slices.Sorted(maps.Keys(latest)) {
		coverage, _ := latest[subject].Coverage()
		if latest[subject].Gate != ledger.GatePass || !isHash(coverage.Base) || coverage.Commit != "" {
			continue
		}
		digest, found := digestNow(ctx, coverage, opts.Provider.Env, opts.WorkItem, project)
		warning := diag.Warningf(diag.CodeMoved, "the change has moved since the PASS of %s", subject).WithRemedy("review it again")
		if !found {
			warning = diag.Notef(diag.CodeNotFound, "cannot tell whether the change has moved since the PASS of %s", subject).
				WithRemedy("check it in the project that was reviewed")
		}
		if digest != coverage.Digest {
			warnings = append(warnings, warning.At(filepath.Join(opts.WorkItem, ledger.FileName), 0))
		}
	}
	return warnings
}

// digestNow returns the digest of the working tree, in the first of the folders whose repository has the base.
func digestNow(ctx context.Context, coverage ledger.Coverage, env []string, folders ...string) (string, bool) {
	for _, dir := range folders {
		top, err := git.Repo{Dir: dir, Env: env}.Run(ctx, "rev-parse", "--show-toplevel")
		if dir == "" || err != nil || !filepath.IsLocal("./"+coverage.Folder) {
			continue
		}
		spec := change.Spec{Repo: git.Repo{Dir: filepath.Join(top, coverage.Folder), Env: env}, Base: coverage.Base}
		if now, err := spec.List(ctx); err == nil {
			return now.Digest, true
		}
	}
	return "", false
}
