package change

import (
	"context"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// staging brings the working tree into the scratch index.
type staging struct {
	*workspace
	marks       map[string]Reason // what cannot go into the index
	largeBinary map[string]bool   // what goes in by its id alone
	isUntracked map[string]bool
	links       map[string]bool // to other repositories, as the index has them
}

func newStaging(w *workspace) staging {
	return staging{workspace: w, marks: map[string]Reason{}, largeBinary: map[string]bool{}, isUntracked: map[string]bool{}, links: map[string]bool{}}
}

// workingTree returns what differs between the base and the files on disk.
func (w *workspace) workingTree(ctx context.Context) (map[string]*entry, error) {
	if w.taken != nil {
		w.conflicts = w.taken.staged.conflicts
		entries, err := w.compare(ctx, "diff-tree", "-r", w.Base, w.taken.Tree)
		if err != nil {
			return nil, err
		}
		return w.taken.staged.annotate(entries), nil
	}
	s := newStaging(w)
	_, err := s.stage(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := w.compare(ctx, "diff-index", "--cached", w.Base)
	if err != nil {
		return nil, err
	}
	return s.annotate(entries), nil
}

// annotate adds to the entries what no index or tree can say.
func (s staging) annotate(entries map[string]*entry) map[string]*entry {
	for path, e := range entries {
		if s.largeBinary[path] && e.new.id != e.old.id {
			e.new.hidden = Binary
		}
		e.untracked = s.isUntracked[path]
	}
	for path, mark := range s.marks {
		switch {
		case entries[path] == nil:
			entries[path] = &entry{path: path, mark: mark}
		case mark != Secret: // one that was taken out of git shows as deleted
			entries[path].mark = mark
		}
	}
	return entries
}

// stage returns the status that it has gone by.
func (s staging) stage(ctx context.Context) (status, error) {
	err := s.distrustIndex(ctx)
	if err != nil {
		return status{}, err
	}
	found, err := s.status(ctx)
	if err != nil {
		return found, err
	}
	err = s.update(ctx, s.git, found.gone, "--force-remove", "--stdin")
	// Git lists no untracked repository in a tracked file's place until that file is removed.
	isReplaced := func(path string) bool { return !isAbsent(s.onDisk(path)) }
	if err == nil && slices.ContainsFunc(found.gone, isReplaced) {
		found, err = s.status(ctx)
	}
	if err != nil {
		return found, err
	}
	s.mark(s.inProject(found.closedFolders), Unreadable)
	untracked := s.sortUntracked(s.inProject(found.untracked))
	err = s.add(ctx, slices.Concat(found.edited, untracked))
	if err == nil && found.hasSubmodules {
		err = s.markDirtySubmodules(ctx)
	}
	if err == nil && s.prefix != "" {
		err = s.markOutside(ctx)
	}
	return found, err
}

func (s staging) inProject(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !strings.HasPrefix(path+"/", s.prefix) })
}

func (s staging) mark(paths []string, reason Reason) {
	for _, path := range paths {
		s.marks[path] = reason
	}
}

// distrustIndex has git look at the files that it was told to assume unchanged or to skip.
// It also marks files in the folder of a submodule that is not checked out, where git never looks.
func (s staging) distrustIndex(ctx context.Context) error {
	index, err := s.git.Index(ctx)
	if err != nil {
		return err
	}
	var flagged, absent []string
	for _, e := range index {
		if e.IsSubmodule() {
			s.links[e.Path] = true
		}
		if e.IsSubmodule() && holdsStrayFiles(s.onDisk(e.Path)) {
			s.marks[e.Path] = Submodule
		}
		if e.Stage != "0" && !slices.Contains(s.conflicts, e.Path) {
			s.conflicts = append(s.conflicts, e.Path)
		}
		switch {
		case e.Skipped && isAbsent(s.onDisk(e.Path)):
			absent = append(absent, indexInfo(e))
		case e.Skipped || e.Assumed && e.Stage == "0":
			flagged = append(flagged, indexInfo(e))
		}
	}
	if len(absent) > 0 {
		sparse, err := s.Repo.Run(ctx, "config", "--type=bool", "--default=false", "core.sparseCheckout")
		if err != nil {
			return err
		}
		if sparse != "true" {
			flagged = append(flagged, absent...)
		}
	}
	return s.update(ctx, s.git, flagged, "--index-info") // an entry that is made anew has no flags
}

func indexInfo(e git.Staged) string { return e.Mode + " " + e.ID + " " + e.Stage + "\t" + e.Path }

func isAbsent(name string) bool {
	_, err := os.Lstat(name)
	return textfile.Missing(err)
}

func holdsStrayFiles(submodule string) bool {
	files, _ := os.ReadDir(submodule)
	return len(files) > 0 && !slices.ContainsFunc(files, func(f fs.DirEntry) bool { return f.Name() == ".git" })
}

// sortUntracked returns the files that may be shown, and marks the nested repositories and the secrets.
func (s staging) sortUntracked(paths []string) (files []string) {
	for _, path := range paths {
		folder, isFolder := strings.CutSuffix(path, "/")
		switch {
		case isFolder:
			s.marks[folder] = NestedRepository
		case MayHoldSecrets(path):
			s.marks[path] = Secret
		default:
			files, s.isUntracked[path] = append(files, path), true
		}
	}
	return files
}

// markOutside runs once the project's files are in the index, so that no folder above them counts as untracked.
func (s staging) markOutside(ctx context.Context) error {
	inside := maps.Clone(s.marks)
	paths, closedFolders, err := s.walk(ctx, "ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory")
	s.mark(closedFolders, Unreadable)
	for _, path := range paths {
		path := strings.TrimSuffix(path, "/")
		if !strings.HasPrefix(path+"/", s.prefix) && inside[path] == "" {
			s.marks[path] = OutsideProject
		}
	}
	return err
}

// markDirtySubmodules runs once the index has each submodule's commit. One that still differs has uncommitted work.
func (s staging) markDirtySubmodules(ctx context.Context) error {
	touched, err := s.compare(ctx, "diff-files")
	for path, e := range touched {
		if e.new.mode == modeSubmodule {
			s.marks[path] = Submodule
		}
	}
	return err
}

// add puts files into the index. It marks those that would make git give up on all of them.
func (s staging) add(ctx context.Context, paths []string) error {
	var stored, hashed []string
	for _, path := range paths {
		name := s.onDisk(path)
		info, err := os.Lstat(name)
		switch {
		case textfile.Missing(err): // it has gone since, and --remove sees to that
			hashed = append(hashed, path)
		case err != nil || !canStore(name, info):
			s.marks[path] = Unreadable
		case !s.keepContent:
			hashed = append(hashed, path)
		case !s.keepBinaries && info.Size() > sampleSize && judge(sampleFile(name)).hidden == Binary:
			s.largeBinary[path] = true
			hashed = append(hashed, path)
		default:
			stored = append(stored, path)
		}
	}
	// Git compresses a large file even if it is to keep nothing.
	hashing := s.git.WithConfig("pack.compression=0")
	err := s.update(ctx, hashing, hashed, "--add", "--remove", "--replace", "--info-only", "--stdin")
	if err != nil {
		return err
	}
	return s.update(ctx, s.git, stored, "--add", "--remove", "--replace", "--stdin")
}

func canStore(name string, info fs.FileInfo) bool {
	if !info.Mode().IsRegular() {
		return info.IsDir() || info.Mode()&fs.ModeSymlink != 0
	}
	file, err := os.Open(name)
	if err == nil {
		file.Close()
	}
	return err == nil
}

// update changes the scratch index, and marks the paths that git refuses by their name, such as ".GIT/x".
func (s staging) update(ctx context.Context, repo git.Repo, lines []string, flags ...string) error {
	if len(lines) == 0 {
		return nil
	}
	slices.Sort(lines) // git inserts fastest in order
	args := append([]string{"update-index", "-z"}, flags...)
	warnings, err := repo.Stream(ctx, terminated(lines), func(io.Reader) error { return nil }, args...)
	if !strings.Contains(warnings, "Ignoring path ") {
		return err
	}
	for _, path := range lines {
		if strings.Contains(warnings, "Ignoring path "+path+"\n") {
			s.marks[path] = Unreadable
		}
	}
	return err
}
