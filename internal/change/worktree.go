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
	"github.com/agentsmode/agents-mode/internal/lazy"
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
	s := newStaging(w)
	err := s.stage(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := w.compare(ctx, "diff-index", "--cached", w.Base)
	if err != nil {
		return nil, err
	}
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
	return entries, nil
}

func (s staging) stage(ctx context.Context) error {
	err := s.distrustIndex(ctx)
	if err != nil {
		return err
	}
	touched, err := s.compare(ctx, "diff-files")
	if err != nil {
		return err
	}
	var gone, present []string
	submodules := false
	for path, e := range touched {
		becameRepository := e.new.mode == modeSubmodule && e.old.exists() && e.old.mode != modeSubmodule
		if !e.new.exists() || becameRepository {
			gone = append(gone, path)
			continue
		}
		present = append(present, path)
		submodules = submodules || e.new.mode == modeSubmodule
	}
	// Removals come first, since git lists no untracked folder in a tracked file's place.
	err = s.update(ctx, s.git, gone, "--force-remove", "--stdin")
	if err != nil {
		return err
	}
	untracked, err := s.untracked(ctx)
	if err != nil {
		return err
	}
	err = s.add(ctx, slices.Concat(present, untracked))
	if err == nil && submodules {
		err = s.markDirtySubmodules(ctx)
	}
	if err == nil && s.prefix != "" {
		err = s.markOutside(ctx)
	}
	return err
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
	s.unusual = s.unusual || len(flagged) > 0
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

var closedFolder = lazy.Regexp(`(?s)warning: could not open directory '(.+?)/': `)

// others lists what git neither tracks nor ignores, and marks the folders that it cannot open.
func (s staging) others(ctx context.Context, args ...string) ([]string, error) {
	var out strings.Builder
	warnings, err := s.git.Stream(ctx, "", func(r io.Reader) error {
		_, err := io.Copy(&out, r)
		return err
	}, append([]string{"ls-files", "-z", "--others", "--exclude-standard"}, args...)...)
	for _, match := range closedFolder().FindAllStringSubmatch(warnings, -1) {
		s.marks[match[1]] = Unreadable
	}
	return git.Fields(out.String()), err
}

// untracked returns the project's untracked files, and marks its nested repositories and its secrets.
func (s staging) untracked(ctx context.Context) ([]string, error) {
	paths, err := s.others(ctx, "--", "./"+s.prefix)
	var files []string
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
	s.unusual = s.unusual || len(paths) > 0
	return files, err
}

// markOutside runs once the project's files are in the index, so that no folder above them counts as untracked.
func (s staging) markOutside(ctx context.Context) error {
	inside := maps.Clone(s.marks)
	paths, err := s.others(ctx, "--directory", "--no-empty-directory")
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
