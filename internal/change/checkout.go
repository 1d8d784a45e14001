package change

import (
	"context"
	"crypto/sha256"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
)

// Checkout returns a folder in which the project is as the change leaves it, for reviewers to read.
// Unless the working tree is that already, it is a temporary repository, which remove deletes.
func (s Subject) Checkout(ctx context.Context) (dir string, remove func(), err error) {
	if s.Commit == "" || s.isCheckedOut(ctx) {
		return s.Repo.Dir, func() {}, nil
	}
	top, err := os.MkdirTemp("", "agentsmode-checkout-")
	if err != nil {
		return "", nil, cannotPrepare(err)
	}
	remove = func() { _ = os.RemoveAll(top) } // the review stands either way
	top, err = filepath.Abs(top)
	if err == nil {
		top = layout.RealPath(top)
		err = s.checkOutInto(ctx, top)
	}
	if err != nil {
		remove()
		return "", nil, err
	}
	return filepath.Join(top, s.Folder), remove, nil
}

// isCheckedOut says no where git cannot tell.
func (s Subject) isCheckedOut(ctx context.Context) bool {
	if s.at.IsBare {
		return false
	}
	head, _ := s.Repo.Commit(ctx, "HEAD")
	if head != s.Commit {
		return false
	}
	edits, err := Spec{Repo: s.Repo, Base: s.Commit}.List(ctx)
	return err == nil && !slices.ContainsFunc(edits.Files, File.IsWork)
}

// checkOutInto borrows the repository's objects, so that a reviewer can read the history too.
func (s Subject) checkOutInto(ctx context.Context, top string) error {
	gitDir := filepath.Join(top, ".git")
	_, err := git.Repo{Dir: top, Env: s.Repo.Env}.Run(ctx, "init", "--template=", "--object-format="+s.objectFormat())
	if err != nil {
		return err
	}
	err = errors.Join(
		os.WriteFile(filepath.Join(gitDir, "objects", "info", "alternates"), []byte(quote(filepath.Join(s.GitDir, "objects"))+"\n"), 0o600),
		os.WriteFile(filepath.Join(gitDir, "HEAD"), []byte(s.Commit+"\n"), 0o600),
		copyIfThere(filepath.Join(s.GitDir, "shallow"), filepath.Join(gitDir, "shallow")),
		os.MkdirAll(filepath.Join(top, s.Folder), 0o700),
	)
	if err != nil {
		return cannotPrepare(err)
	}
	// The repository itself writes the files, since only it can fetch what a partial clone lacks.
	// A link becomes a plain file, so that it leads no reviewer out of the folder.
	writer := s.Repo.Unreplaced().WithConfig("core.symlinks=false", "core.sparseCheckout=false", "core.splitIndex=false").
		WithConfig("submodule.recurse=false", "core.hooksPath="+filepath.Join(gitDir, "hooks")).
		WithEnv("GIT_DIR="+s.GitDir, "GIT_WORK_TREE="+top, "GIT_INDEX_FILE="+filepath.Join(gitDir, "index"), "GIT_LFS_SKIP_SMUDGE=1")
	writer.Dir = top
	_, err = writer.Run(ctx, "read-tree", "--reset", "-u", s.Commit)
	return err
}

func (s Spec) objectFormat() string {
	if len(s.Base) == sha256.Size*2 {
		return "sha256"
	}
	return "sha1"
}
