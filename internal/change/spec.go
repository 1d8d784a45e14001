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
}

// Since names all that the working tree has changed since the merge base of ref and HEAD.
func Since(ctx context.Context, repo git.Repo, ref string) (Spec, error) {
	commit, err := resolve(ctx, repo, ref)
	if err != nil {
		return Spec{}, err
	}
	base, err := unreplaced(repo).Run(ctx, "merge-base", commit, "HEAD")
	if git.ExitCode(err) == 1 {
		return Spec{}, diag.Errorf(diag.CodeNotFound, "%q and HEAD have no common ancestor", ref).At(repo.Dir, 0).
			WithRemedy("name another base or, in a shallow clone, run `git fetch --unshallow`")
	}
	if err != nil {
		return Spec{}, err
	}
	return Spec{Repo: repo, Base: base}, nil
}

// Of names what one commit changes from its first parent.
func Of(ctx context.Context, repo git.Repo, ref string) (Spec, error) {
	commit, err := resolve(ctx, repo, ref)
	if err != nil {
		return Spec{}, err
	}
	// Only the object itself names the parent that a shallow clone lacks.
	object, err := unreplaced(repo).Run(ctx, "cat-file", "commit", commit)
	if err != nil {
		return Spec{}, err
	}
	_, afterTree, _ := strings.Cut(object, "\n")
	line, _, _ := strings.Cut(afterTree, "\n")
	parent, hasParent := strings.CutPrefix(line, "parent ")
	var base string
	if hasParent {
		base, err = unreplaced(repo).Resolve(ctx, parent+"^{commit}")
	} else {
		base, err = repo.Run(ctx, "hash-object", "-t", "tree", "--stdin")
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

// resolve turns a ref, as it was typed, into a commit's hash.
func resolve(ctx context.Context, repo git.Repo, ref string) (string, error) {
	if repo.Dir == "" {
		return "", diag.Errorf(diag.CodeBadRequest, "there is no project to take a diff of").
			WithRemedy("run it in a git repository, or name the project")
	}
	unknown := diag.Errorf(diag.CodeNotFound, "%q is no commit of this repository", ref).At(repo.Dir, 0).
		WithRemedy("check the name, or fetch it; in CI a branch is often origin/NAME, and needs the whole history")
	ref = strings.TrimSpace(ref)
	if strings.HasPrefix(ref, "-") || strings.HasPrefix(ref, "^") {
		return "", unknown
	}
	hash, err := unreplaced(repo).Resolve(ctx, ref+"^{commit}")
	if err == nil && hash == "" {
		return "", unknown
	}
	return hash, err
}

// unreplaced sees the objects that a push would send, and no replacements or grafts.
func unreplaced(repo git.Repo) git.Repo {
	return repo.WithEnv("GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE=").WithConfig("core.useReplaceRefs=false")
}
