package change

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/internal/truepath"
)

// Target names a change as a user does. With a Base alone, it reaches to the working tree.
type Target struct {
	// Base is the ref that the change goes into, and Head the ref whose commits it is.
	Base, Head string
	// From names the very commit that the change starts from, in place of the merge base.
	From string
	// Commit names one commit, in place of them all.
	Commit string
}

// head returns a name that cannot read as a flag.
func (t Target) head() string {
	head := strings.TrimSpace(t.Head)
	if head == "" || strings.HasPrefix(head, "-") {
		return "HEAD"
	}
	return head
}

// Subject is what is reviewed: a repository, a change in it, and each file's content before and after.
// The zero value stands for none.
type Subject struct {
	Spec
	// Change is empty until [Subject.ReadNames] or [Subject.ReadContent].
	Change
	Target Target

	// GitDir is the same in all the worktrees of a repository.
	GitDir string
	// Folder is the project's path from the top, or "" at the top.
	Folder string
	// Branch is the full name of the branch that the target names, if it names one.
	Branch string
	// Undone lists the files that a commit or a push would send, although the working tree has them as the base does.
	Undone []File

	isMerging bool // so HEAD is not what the working tree is made from
}

// Find turns a target into hashes. It reads no file yet.
func Find(ctx context.Context, repo git.Repo, target Target) (Subject, error) {
	s := Subject{Target: target}
	var at git.Location
	var errPlace, err error
	var wg sync.WaitGroup
	lent, _ := ctx.Value(takenKey{}).(Spec)
	isLent := lent.taken != nil && lent.Repo.Dir == repo.Dir && target.Head == "" && target.Commit == ""
	if isLent {
		at = *lent.at
	} else {
		wg.Go(func() { at, errPlace = repo.Locate(ctx, target.head()) })
	}
	switch {
	case target.Commit != "":
		s.Spec, err = Of(ctx, repo, target.Commit)
	case target.From != "":
		s.Spec, err = from(ctx, repo, target.From, target.Head)
	case target.Head != "":
		s.Spec, err = Between(ctx, repo, target.Base, target.Head)
	default:
		s.Spec, err = Since(ctx, repo, target.Base)
	}
	wg.Wait()
	merging := mergeHeads(at)
	s.isMerging = s.Commit == "" && len(merging) > 0
	if err == nil && s.isMerging && target.From == "" {
		s.Spec, err = since(ctx, repo, target.Base, append(merging, "HEAD")...)
	}
	s.place(at)
	if isLent {
		s.taken = lent.taken
	}
	if at.IsBare && target.Head == "" && target.Commit == "" {
		return Subject{}, fault.BadRequest("a bare repository has no working tree to review", "name a head or a commit").At(repo.Dir, 0)
	}
	if err != nil {
		return Subject{}, err
	}
	return s, errPlace
}

// mergeHeads returns the commits that are being merged into HEAD, if any are.
func mergeHeads(at git.Location) []string {
	data, _ := os.ReadFile(filepath.Join(filepath.Dir(at.Index), "MERGE_HEAD")) // most often there is none
	return slices.DeleteFunc(strings.Fields(string(data)), func(word string) bool { return !hashPattern().MatchString(word) })
}

// At is [Find] for a change whose hashes are known.
func At(ctx context.Context, spec Spec) (Subject, error) {
	s := Subject{Spec: spec}
	at, err := spec.Repo.Locate(ctx, "HEAD")
	s.place(at)
	return s, err
}

func (s *Subject) place(at git.Location) {
	s.at, s.Folder = &at, strings.TrimSuffix(at.Prefix, "/")
	s.GitDir = truepath.Of(filepath.FromSlash(at.CommonDir))
	if s.Target.Commit == "" && strings.HasPrefix(at.Ref, "refs/heads/") {
		s.Branch = at.Ref
	}
}

// Exists reports whether there is a change.
func (s Subject) Exists() bool { return s.Base != "" }

// IsLent reports whether the change ends in a snapshot of [Folder.Lend].
func (s Subject) IsLent() bool { return s.taken != nil }

// ReadNames fills in the files and the digest, as [Spec.List] does.
func (s *Subject) ReadNames(ctx context.Context) (err error) {
	s.Change, err = s.List(ctx)
	return err
}

// ReadContent fills in the whole change, as [Spec.Read] does, and what is undone.
func (s *Subject) ReadContent(ctx context.Context, limit int) (err error) {
	s.Change, err = s.Read(ctx, limit)
	if err != nil || s.Commit != "" || s.isMerging {
		return err
	}
	committed, err := s.Repo.Run(ctx, "diff-tree", "-r", "-z", "--name-only", s.Base, "HEAD", "--")
	if err != nil {
		return err
	}
	staged := ""
	if s.taken == nil || s.taken.hasStaged {
		staged, err = s.Repo.Run(ctx, "diff-index", "--cached", "--ita-invisible-in-index", "-z", "--name-only", s.Base, "--")
	}
	named := map[string]bool{}
	for _, f := range s.Files {
		named[path.Join(s.Folder, f.Path)] = true
		named[path.Join(s.Folder, f.OldPath)] = true
	}
	s.Undone = nil
	for _, name := range git.Fields(committed + staged) {
		if !named[name] {
			fromProject, _ := filepath.Rel(s.Folder, name) // both start at the top
			s.Undone = append(s.Undone, File{Path: filepath.ToSlash(fromProject), Unseen: Undone})
		}
		named[name] = true
	}
	return err
}

// Committed returns what HEAD has made of each file that it changes, as in [File.After], by its path from the project.
func (s Subject) Committed(ctx context.Context) (map[string]string, error) {
	if s.isMerging {
		return nil, nil
	}
	w := workspace{git: s.Repo.Unreplaced(), prefix: s.Folder}
	entries, err := w.compare(ctx, "diff-tree", "-r", s.Base, "HEAD")
	committed := map[string]string{}
	for _, e := range entries {
		committed[w.fromProject(e.path)] = e.after()
	}
	return committed, err
}

// Paths returns the files that are part of the work, with both names of one that is renamed.
func (s Subject) Paths() []string {
	var paths []string
	for _, f := range s.Files {
		if f.IsWork() {
			paths = append(paths, f.Path)
		}
		if f.OldPath != "" {
			paths = append(paths, f.OldPath)
		}
	}
	return paths
}

// Unseen returns the files whose content is not shown.
func (s Subject) Unseen() []File {
	return slices.DeleteFunc(slices.Concat(s.Files, s.Undone), func(f File) bool { return f.Unseen == "" })
}

// Diff returns all the patches.
func (s Subject) Diff() string {
	var b strings.Builder
	for _, f := range s.Files {
		b.WriteString(f.Patch)
	}
	return b.String()
}

// HasMoved reports whether the working tree or HEAD, whichever the target follows, has another
// digest now. One that cannot be read any more has. A ref or a commit that was named stays put.
func (s Subject) HasMoved(ctx context.Context) bool {
	followsHead := strings.TrimSpace(s.Target.Head) == "HEAD"
	if !s.Exists() || s.Commit != "" && !followsHead {
		return false
	}
	spec := s.Spec
	spec.taken = nil
	var err error
	if followsHead {
		var found Subject
		found, err = Find(ctx, s.Repo, s.Target)
		spec = found.Spec
	}
	if err == nil && followsHead && spec.Commit == s.Commit {
		return false
	}
	var now Change
	if err == nil {
		now, err = spec.List(ctx)
	}
	return ctx.Err() == nil && (err != nil || now.Digest != s.Digest)
}

// Contents returns some files as the change leaves them. One that is there, but cannot be read or is above the limit, is nil.
func (s Subject) Contents(ctx context.Context, files []string, limit int) map[string][]byte {
	if s.Commit != "" && len(files) > 0 {
		stored, _ := s.Repo.Files(ctx, s.Commit, files, limit) // a caller knows which files the change has
		return stored
	}
	contents := map[string][]byte{}
	for _, file := range files {
		data, _, err := textfile.Read(filepath.Join(s.Repo.Dir, file), limit)
		if !textfile.Missing(err) {
			contents[file] = data
		}
	}
	return contents
}
