package dispatch

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/internal/parts"
)

// maxDiff keeps a prompt below the 1 MiB that Codex accepts.
const maxDiff = 768 << 10

// Change names the diff that went with a task.
type Change struct {
	// Base is the commit that it starts from.
	Base string `json:"base"`
	// Commit is where it ends, or empty for the working tree.
	Commit string `json:"commit,omitzero"`
	// Digest is a hash of each changed file's path, and of its content before and after.
	Digest string `json:"digest"`
	// Moved says that the working tree had another digest by the end of the review, or of its brigade.
	Moved bool `json:"moved"`
}

// Unseen is a changed file whose content the reviewers were not shown.
type Unseen struct {
	// Path is slash-separated, and starts from the project.
	Path   string       `json:"path"`
	Reason UnseenReason `json:"reason"`
}

// UnseenReason says why a file was not shown. Later releases may add reasons.
type UnseenReason string

// The reasons.
const (
	UnseenAttribute        UnseenReason = "attribute"         // the base marks it -diff or binary
	UnseenGenerated        UnseenReason = "generated"         // the base marks it linguist-generated; only in package review
	UnseenLockFile         UnseenReason = "lock-file"         // a package manager's; only in package review
	UnseenExcluded         UnseenReason = "excluded"          // the caller left it out; only in package review
	UnseenBinary           UnseenReason = "binary"            // it is not mostly text
	UnseenLFS              UnseenReason = "lfs"               // git holds only a Git LFS pointer
	UnseenSubmodule        UnseenReason = "submodule"         // a submodule's commits, or uncommitted work in it
	UnseenNestedRepository UnseenReason = "nested-repository" // an untracked repository
	UnseenUnreadable       UnseenReason = "unreadable"        // no permission, or nothing that git can store
	UnseenOutsideProject   UnseenReason = "outside-project"   // untracked, and not in the project's folder
	UnseenUndone           UnseenReason = "undone"            // a commit or the index changes it, and the working tree undoes that
	UnseenRecord           UnseenReason = "record"            // a work item's ledger, or a file of ours beside it
)

// diff is a change as it was read. The zero value stands for none.
type diff struct {
	change.Change
	spec   change.Spec
	folder string // of the project, from the top of the repository
	branch string // that is checked out, unless the diff is of a commit that it lacks
	head   string // the last commit of the change, if it has any
	undone []change.File
}

func (d diff) exists() bool { return d.spec.Base != "" }

// judgedBy returns d, or none if the work is a worker's, to whom a diff is only something to know.
func (d diff) judgedBy(decision resolve.Decision) diff {
	if decision.ExecutionRole == resolve.ExecutionExternalWorker {
		return diff{spec: change.Spec{Repo: d.spec.Repo}}
	}
	return d
}

// findChange turns the item's ref, if it has one, into hashes.
func findChange(ctx context.Context, cfg *agentsmode.Config, item Item, opts Options) (change.Spec, error) {
	repo := git.Repo{Dir: item.project(cfg), Env: opts.Provider.Env}
	switch {
	case item.Base != "":
		return change.Since(ctx, repo, item.Base)
	case item.Commit != "":
		return change.Of(ctx, repo, item.Commit)
	default:
		return change.Spec{Repo: repo}, nil
	}
}

func readDiff(ctx context.Context, cfg *agentsmode.Config, item Item, opts Options) (diff, error) {
	if review := parts.Of(&opts); review != nil && opts.WorkItem != "" {
		return newDiff(ctx, review.Spec, review.Change)
	} else if review != nil {
		return diff{Change: review.Change, spec: review.Spec}, nil // only a ledger needs the rest
	}
	spec, err := findChange(ctx, cfg, item, opts)
	if err != nil || spec.Base == "" {
		return diff{spec: spec}, err
	}
	read, err := spec.Read(ctx, maxDiff)
	if err != nil {
		return diff{}, err
	}
	if !slices.ContainsFunc(read.Files, func(f change.File) bool { return f.Patch != "" }) {
		message := "there is nothing to review: the diff for " + cmp.Or(item.Base, item.Commit) + " is empty"
		return diff{}, fault.BadRequest(message, "name another base or commit").At(spec.Repo.Dir, 0)
	}
	return newDiff(ctx, spec, read)
}

func newDiff(ctx context.Context, spec change.Spec, read change.Change) (d diff, err error) {
	d = diff{Change: read, spec: spec}
	d.folder, err = folderOf(ctx, spec.Repo)
	if err == nil {
		err = d.findBranch(ctx)
	}
	if err == nil {
		d.undone, err = spec.Undone(ctx, read, d.folder)
	}
	return d, err
}

func (d *diff) findBranch(ctx context.Context) error {
	head, branch, err := d.spec.Repo.Head(ctx)
	if err != nil {
		return err
	}
	if last := cmp.Or(d.spec.Commit, head); last != d.spec.Base {
		d.head = last
	}
	onBranch := d.spec.Commit == "" || d.spec.Commit == head
	if !onBranch {
		onBranch, _ = d.spec.Repo.Contains(ctx, "HEAD", d.spec.Commit) // a branch with no commit holds none
	}
	if onBranch {
		d.branch = branch
	}
	return nil
}

func folderOf(ctx context.Context, repo git.Repo) (string, error) {
	prefix, err := repo.Run(ctx, "rev-parse", "--show-prefix")
	return strings.TrimSuffix(prefix, "/"), err
}

func (d diff) text() string {
	var b strings.Builder
	for _, f := range d.Files {
		b.WriteString(f.Patch)
	}
	return b.String()
}

func (d diff) unseen() []Unseen {
	unseen := []Unseen{}
	for _, f := range slices.Concat(d.Files, d.undone) {
		if f.Unseen != "" {
			unseen = append(unseen, Unseen{f.Path, UnseenReason(f.Unseen)})
		}
	}
	return unseen
}

func isShown(f change.File) bool { return f.Unseen == "" }

func isOnlyNamed(f change.File) bool { return f.Unseen != "" && f.IsWork() }

// paths returns the paths of some of the files, from the top of the repository. A renamed file has two.
func (d diff) paths(wanted func(change.File) bool) []string {
	paths := []string{}
	for _, f := range d.Files {
		for _, name := range []string{f.OldPath, f.Path} {
			if name != "" && wanted(f) {
				paths = append(paths, path.Join(d.folder, name))
			}
		}
	}
	return paths
}

// describe names the change, or returns nil if there is none.
func (d diff) describe() *Change {
	if !d.exists() {
		return nil
	}
	return &Change{Base: d.spec.Base, Commit: d.spec.Commit, Digest: d.Digest}
}

func (d diff) hasMoved(ctx context.Context) bool { return d.exists() && d.spec.HasMoved(ctx, d.Digest) }
