package audit

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const dotGit = ".git"

// repo is where git keeps a work tree's state. The two folders differ in a linked work tree.
type repo struct {
	private string // HEAD and the index
	common  string // refs, config and hooks
}

func enclosingRepo(dir string) (top string, r repo, ok bool) {
	for ; ; dir = filepath.Dir(dir) {
		if r, ok := openRepo(filepath.Join(dir, dotGit)); ok || filepath.Dir(dir) == dir {
			return dir, r, ok
		}
	}
}

// openRepo takes a git folder, or a file that points to one.
func openRepo(path string) (repo, bool) {
	if target, ok := strings.CutPrefix(readLine(path), "gitdir: "); ok {
		path = from(filepath.Dir(path), target)
	}
	private, err := filepath.EvalSymlinks(path)
	if err != nil {
		return repo{}, false
	}
	r := repo{private, from(private, readLine(filepath.Join(private, "commondir")))}
	for _, needed := range []string{filepath.Join(r.private, "HEAD"), filepath.Join(r.common, "objects"), filepath.Join(r.common, "refs")} {
		if _, err := os.Lstat(needed); err != nil {
			return repo{}, false
		}
	}
	return r, true
}

// reposOf opens each repository once, with its submodules, checked out or not.
func reposOf(dotGits []string) []repo {
	var repos []repo
	var add func(path string)
	add = func(path string) {
		r, ok := openRepo(path)
		if ok && slices.Contains(repos, r) {
			return
		}
		if ok {
			repos, path = append(repos, r), filepath.Join(r.private, "modules")
		}
		entries, _ := os.ReadDir(path) // record reports a folder that cannot be read
		for _, entry := range entries {
			if entry.IsDir() {
				add(filepath.Join(path, entry.Name()))
			}
		}
	}
	for _, path := range dotGits {
		add(path)
	}
	return repos
}

// siblings returns the private folders of the repository's other work trees.
// Any that it cannot find are given no leeway, so errors can be dropped.
func (r repo) siblings() []string {
	dirs := []string{r.common}
	names, _ := namesIn(filepath.Join(r.common, "worktrees"))
	for _, name := range names {
		dirs = append(dirs, filepath.Join(r.common, "worktrees", name))
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == r.private })
}

func (r repo) otherWorkTrees() []string {
	var tops []string
	for _, private := range r.siblings() {
		pointer := from(private, readLine(filepath.Join(private, "gitdir")))
		// The record may be stale, and an ordinary folder stand there now.
		if other, ok := openRepo(pointer); ok && other.private == private && filepath.Base(pointer) == dotGit {
			tops = append(tops, filepath.Dir(pointer))
		}
	}
	return tops
}

// otherBranches returns the refs that other work trees have checked out, and this one has not.
func (r repo) otherBranches() []string {
	var refs []string
	for _, private := range r.siblings() {
		refs = append(refs, branchOf(private))
	}
	own := branchOf(r.private)
	return slices.DeleteFunc(refs, func(ref string) bool { return ref == own || !strings.HasPrefix(ref, "refs/heads/") })
}

func branchOf(private string) string {
	if ref, ok := strings.CutPrefix(readLine(filepath.Join(private, "HEAD")), "ref: "); ok {
		return ref
	}
	return readLine(filepath.Join(private, "rebase-merge", "head-name"))
}

// readLine returns what one of git's one-line files says, or "".
func readLine(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	line, _ := io.ReadAll(io.LimitReader(file, 32<<10))
	return strings.TrimRight(string(line), "\r\n")
}

// from returns the real place of a path that may be relative to dir.
func from(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return filepath.Clean(path)
}
