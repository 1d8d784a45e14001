package change

import (
	"context"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
)

// Spec names a change by hashes, which cannot read as flags.
type Spec struct {
	Repo   git.Repo // Dir is the project, which may be a subfolder of the repository
	Base   string   // the commit that the change starts from; for a commit its first parent, or the empty tree
	Commit string   // "" for the working tree, with untracked files that git does not ignore

	// Omit, if set, says which text files Read is to name and not show. It gets a path from
	// the project, and what the base's attributes mark the file as: "", Attribute or Generated.
	Omit func(path string, marked Reason) Reason

	at    *git.Location // of Repo, if that is known
	taken *Snapshot     // stands for the working tree, if it is set
}

// Since names all that the working tree has changed since the merge base of ref and HEAD.
func Since(ctx context.Context, repo git.Repo, ref string) (Spec, error) {
	return since(ctx, repo, ref, "HEAD")
}

// Between names all that the commits of head have changed since its merge base with ref.
func Between(ctx context.Context, repo git.Repo, ref, head string) (Spec, error) {
	commit, err := repo.Commit(ctx, head)
	if err != nil {
		return Spec{}, err
	}
	spec, err := since(ctx, repo, ref, commit)
	spec.Commit = commit
	return spec, err
}

// since takes several heads for the merge of them.
func since(ctx context.Context, repo git.Repo, ref string, heads ...string) (Spec, error) {
	base, err := repo.MergeBaseOf(ctx, ref, heads...)
	if err != nil {
		return Spec{}, err
	}
	if base == "" {
		return Spec{}, diag.Errorf(diag.CodeNotFound, "%q and %.12s have no common ancestor", ref, heads[0]).At(repo.Dir, 0).
			WithRemedy("name another base or, in a shallow clone, run `git fetch --unshallow`")
	}
	return Spec{Repo: repo, Base: base}, nil
}

// from names all that differs from a commit, or from the empty tree, in head or else in the working tree.
func from(ctx context.Context, repo git.Repo, start, head string) (Spec, error) {
	spec := Spec{Repo: repo}
	empty, err := repo.EmptyTree(ctx)
	spec.Base = empty
	if err == nil && start != empty {
		spec.Base, err = repo.Commit(ctx, start)
	}
	if err == nil && head != "" {
		spec.Commit, err = repo.Commit(ctx, head)
	}
	return spec, err
}

// Of names what one commit changes from its first parent.
func Of(ctx context.Context, repo git.Repo, ref string) (Spec, error) {
	commit, err := repo.Commit(ctx, ref)
	if err != nil {
		return Spec{}, err
	}
	// Only the object itself names the parent that a shallow clone lacks.
	object, err := repo.Unreplaced().Run(ctx, "cat-file", "commit", commit)
	if err != nil {
		return Spec{}, err
	}
	_, afterTree, _ := strings.Cut(object, "\n")
	line, _, _ := strings.Cut(afterTree, "\n")
	parent, hasParent := strings.CutPrefix(line, "parent ")
	var base string
	if hasParent {
		base, err = repo.Unreplaced().Resolve(ctx, parent+"^{commit}")
	} else {
		base, err = repo.EmptyTree(ctx)
	}
	if err != nil {
		return Spec{}, err
	}
	if base == "" {
		return Spec{}, diag.Errorf(diag.CodeNotFound, "the parent of %q is not in this clone", ref).At(repo.Dir, 0).
			WithRemedy("run `git fetch --deepen=1`, or in CI fetch the whole history")
	}
	return Spec{Repo: repo, Base: base, Commit: commit}, nil
}
