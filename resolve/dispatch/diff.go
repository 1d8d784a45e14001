package dispatch

import (
	"cmp"
	"context"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/resolve"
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
	UnseenSecret           UnseenReason = "secret"            // untracked, and named like a store of secrets
	UnseenUndone           UnseenReason = "undone"            // a commit or the index changes it, and the working tree undoes that
	UnseenRecord           UnseenReason = "record"            // a work item's ledger, or a file of ours beside it
)

// findSubject turns the item's ref, if it has one, into hashes.
func findSubject(ctx context.Context, cfg *agentsmode.Config, item Item, opts Options) (change.Subject, error) {
	repo := git.Repo{Dir: item.project(cfg), Env: opts.Provider.Env}
	if item.Base == "" && item.Commit == "" {
		return change.Subject{}, nil
	}
	return change.Find(ctx, repo, change.Target{Base: item.Base, Commit: item.Commit})
}

// readSubject returns the item's change, if it has one.
func readSubject(ctx context.Context, cfg *agentsmode.Config, item Item, opts Options) (change.Subject, error) {
	s, err := findSubject(ctx, cfg, item, opts)
	if err != nil || !s.Exists() {
		return s, err
	}
	err = s.ReadContent(ctx, maxDiff)
	if err == nil && s.Diff() == "" {
		message := "there is nothing to review: the diff for " + cmp.Or(item.Base, item.Commit) + " is empty"
		err = fault.BadRequest(message, "name another base or commit").At(s.Repo.Dir, 0)
	}
	return s, err
}

// judges reports whether a decision's routes judge the diff. To a worker it is only something to know.
func judges(d resolve.Decision) bool { return d.ExecutionRole != resolve.ExecutionExternalWorker }

// describe names the change, or returns nil if there is none.
func describe(s change.Subject) *Change {
	if !s.Exists() {
		return nil
	}
	return &Change{Base: s.Base, Commit: s.Commit, Digest: s.Digest}
}

func unseenOf(s change.Subject) []Unseen {
	unseen := []Unseen{}
	for _, f := range s.Unseen() {
		unseen = append(unseen, Unseen{f.Path, UnseenReason(f.Unseen)})
	}
	return unseen
}
