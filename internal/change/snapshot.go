package change

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
)

// Snapshot is the content of a checkout at one moment. Its paths start from the project.
type Snapshot struct {
	// Head and HeadTree are "" before the first commit, and Branch on a detached HEAD.
	Head, HeadTree, Branch string
	// Tree is what a commit of all would hold, but for the untracked stores of secrets. Whole has those too.
	Tree, Whole string
	// Untracked has each file that git does not know.
	Untracked map[string]bool
	// Unstored has what no tree holds: secrets, folders that cannot be read, uncommitted work in
	// submodules, and repositories that are no submodule, even if git was given a link to one.
	Unstored map[string]Reason
	// IsMerging says that a merge is begun, and not committed.
	IsMerging bool

	inner     map[string]string // the digest of the work in each submodule
	staged    staging
	hasStaged bool // in the user's own index
}

// Beside names what lies at a path beside what [Snapshot.Whole] holds, or returns "".
func (s Snapshot) Beside(path string) string {
	if s.Unstored[path] == Secret {
		return ""
	}
	return string(s.Unstored[path]) + s.inner[path]
}

// Folder is a project that snapshots are taken of. Their content goes into its repository, or into a temporary one if it has none.
type Folder struct {
	Repo git.Repo
	// IsRepository says that what is stored outlasts the folder's [Folder.Close].
	IsRepository bool

	at      git.Location
	private string
	// last has the index of the last snapshot, and index the user's own as it was then.
	last     *workspace
	snapshot Snapshot
	index    string
}

// OpenFolder returns one that must be closed.
func OpenFolder(ctx context.Context, repo git.Repo) (*Folder, error) {
	f := &Folder{Repo: repo, IsRepository: true}
	var err error
	f.at, err = repo.Locate(ctx, "")
	if !git.IsNoRepository(err) {
		return f, err
	}
	f.private, err = os.MkdirTemp("", "agentsmode-snapshots-")
	if err != nil {
		return f, cannotPrepare(err)
	}
	f.IsRepository = false
	_, err = repo.Run(ctx, "init", "--bare", "--template=", "--", f.private)
	if err != nil {
		return f, err
	}
	f.Repo = repo.WithEnv("GIT_DIR="+f.private, "GIT_WORK_TREE="+repo.Dir)
	f.at, err = f.Repo.Locate(ctx, "")
	return f, err
}

// Close deletes what is temporary.
func (f *Folder) Close() {
	f.keep(nil)
	_ = os.RemoveAll(f.private) // it is only temporary
}

func (f *Folder) keep(w *workspace) {
	if f.last != nil {
		f.last.close()
	}
	f.last = w
}

// workspace returns one on the whole repository, with a copy of the index. What it stores stays.
func (f *Folder) workspace() (*workspace, error) {
	w, err := Spec{Repo: f.Repo}.newWorkspace(f.at)
	if err != nil {
		return nil, err
	}
	w.git, w.prefix, w.keepContent, w.keepBinaries = w.git.WithEnv("GIT_OBJECT_DIRECTORY="+f.at.Objects), "", true, true
	return w, nil
}

func (f *Folder) fromProject(path string) string { return relative(f.at.Prefix, path) }

// Prefix returns the project's path from the top of its repository, which is "" at the top.
func (f *Folder) Prefix() string { return f.at.Prefix }

// OwnRepository is the error for a project in a subfolder that has become a repository, which git then takes in place of the real one.
func OwnRepository(project string) diag.Diagnostic {
	return diag.Errorf(diag.CodeUnsafe, "a git repository was made in the project's folder, and hides the one above it").
		At(project, 0).WithRemedy("delete the .git there, and run it again")
}

// Take returns an error if it could not look, which must never be taken for "nothing changed".
func (f *Folder) Take(ctx context.Context) (Snapshot, error) {
	f.keep(nil)
	if f.at.Prefix != "" && !isAbsent(filepath.Join(f.Repo.Dir, ".git")) {
		return Snapshot{}, OwnRepository(f.Repo.Dir)
	}
	index := f.readIndex()
	w, err := f.workspace()
	if err != nil {
		return Snapshot{}, err
	}
	s, err := f.take(ctx, w)
	if err != nil {
		w.close()
		return Snapshot{}, err
	}
	f.last, f.snapshot, f.index = w, s, index
	return s, nil
}

func (f *Folder) readIndex() string {
	data, _ := os.ReadFile(f.at.Index) // a new repository has none
	return string(data)
}

func (f *Folder) take(ctx context.Context, w *workspace) (Snapshot, error) {
	s := Snapshot{Untracked: map[string]bool{}, Unstored: map[string]Reason{}, inner: map[string]string{}, IsMerging: len(mergeHeads(f.at)) > 0}
	staged := newStaging(w)
	found, err := staged.stage(ctx)
	if err != nil {
		return s, err
	}
	s.Head, s.Branch, s.hasStaged, s.staged = found.head, found.branch, found.hasStaged, staged
	var secrets []string
	for path := range staged.isUntracked {
		s.Untracked[f.fromProject(path)] = true
	}
	for path, mark := range staged.marks {
		name := f.fromProject(path)
		s.Unstored[name], s.Untracked[name] = mark, mark == Secret || mark == NestedRepository
		switch mark {
		case Secret:
			secrets = append(secrets, path)
		case Submodule:
			s.inner[name], err = w.workIn(ctx, path)
		}
		if err != nil {
			return s, err
		}
	}
	for _, path := range staged.bareLinks(ctx) {
		s.Unstored[f.fromProject(path)] = NestedRepository
	}
	s.Tree, err = w.git.Run(ctx, "write-tree")
	if err != nil {
		return s, err
	}
	s.Whole = s.Tree
	s.HeadTree, err = f.headTree(ctx, found, s.Tree)
	if err != nil || len(secrets) == 0 {
		return s, err
	}
	err = staged.add(ctx, secrets)
	if err == nil {
		s.Whole, err = w.git.Run(ctx, "write-tree")
	}
	return s, err
}

// headTree asks git only if it must. onDisk is the tree of the files that the status was taken of.
func (f *Folder) headTree(ctx context.Context, found status, onDisk string) (string, error) {
	switch {
	case found.head == "":
		return "", nil
	case found.head == f.snapshot.Head:
		return f.snapshot.HeadTree, nil
	case found.isClean() && !found.hasStaged:
		return onDisk, nil
	default:
		return f.Repo.Unreplaced().Run(ctx, "rev-parse", found.head+"^{tree}")
	}
}

// bareLinks returns the repositories that the index links to, although no clone would know where to get them.
func (s staging) bareLinks(ctx context.Context) []string {
	if len(s.links) == 0 {
		return nil
	}
	listed, _ := s.git.Run(ctx, "config", "-z", "--file", ".gitmodules", "--get-regexp", `\.path$`) // it fails if there are none
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.links)), func(path string) bool { return strings.Contains(listed, "\n"+path+"\x00") })
}

// Retake is [Folder.Take] for when nothing is likely to have changed. It then starts one process.
func (f *Folder) Retake(ctx context.Context) (Snapshot, error) {
	s := f.snapshot
	if f.last == nil || len(s.Unstored) > 0 || f.readIndex() != f.index || s.IsMerging != (len(mergeHeads(f.at)) > 0) {
		return f.Take(ctx)
	}
	now, err := f.last.status(ctx)
	if err != nil || !now.isClean() || now.head != s.Head || now.branch != s.Branch {
		return f.Take(ctx)
	}
	return s, nil
}

type takenKey struct{}

// Lend returns a context in which [Find] takes the last snapshot for the working tree, and does not look again.
// So what is reviewed is that snapshot, and it is the lender who must see whether the files have moved since.
func (f *Folder) Lend(ctx context.Context) context.Context {
	if !f.IsRepository || f.at.Prefix != "" { // a snapshot also holds what is untracked outside the project
		return ctx
	}
	at, snapshot := f.at, f.snapshot
	at.Ref = snapshot.Branch
	return context.WithValue(ctx, takenKey{}, Spec{Repo: f.Repo, at: &at, taken: &snapshot})
}

// Diff returns the files that differ between two trees or commits, by their paths. Our own records are not among them.
// The first may be "" for the empty tree.
func (f *Folder) Diff(ctx context.Context, from, to string) (map[string]File, error) {
	files, err := f.DiffAll(ctx, from, to)
	maps.DeleteFunc(files, func(_ string, file File) bool { return !file.IsWork() })
	return files, err
}

// DiffAll is [Folder.Diff] with the records, such as a plan's ticks.
func (f *Folder) DiffAll(ctx context.Context, from, to string) (map[string]File, error) {
	files := map[string]File{}
	if from == to {
		return files, nil
	}
	var err error
	if from == "" {
		from, err = f.Repo.EmptyTree(ctx)
	}
	if err != nil {
		return nil, err
	}
	listed, err := Spec{Repo: f.Repo, Base: from, Commit: to, at: &f.at}.List(ctx)
	for _, file := range listed.Files {
		files[file.Path] = file
	}
	return files, err
}

// Changes returns the sorted paths of all that differs between two snapshots. A commit alone changes none.
func (f *Folder) Changes(ctx context.Context, before, after Snapshot) ([]string, error) {
	files, err := f.Diff(ctx, before.Whole, after.Whole)
	names := slices.AppendSeq([]string{}, maps.Keys(files))
	for _, s := range []Snapshot{before, after} {
		for name := range s.Unstored {
			if before.Unstored[name] != after.Unstored[name] || before.Beside(name) != after.Beside(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// TreeWithout returns a tree less some of its files.
func (f *Folder) TreeWithout(ctx context.Context, tree string, files []string) (string, error) {
	if len(files) == 0 {
		return tree, nil
	}
	w, err := f.workspace()
	if err != nil {
		return "", err
	}
	defer w.close()
	var paths []string
	for _, file := range files {
		paths = append(paths, filepath.ToSlash(filepath.Join(f.at.Prefix, file)))
	}
	_, err = w.git.Run(ctx, "read-tree", tree)
	if err == nil {
		err = newStaging(w).update(ctx, w.git, paths, "--force-remove", "--stdin")
	}
	if err != nil {
		return "", err
	}
	return w.git.Run(ctx, "write-tree")
}
