package plan

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/phrase"
)

// listing is what git knows of a checkout: its index and its status.
type listing struct {
	dir        string
	names      map[string][]string // by their folded form; a folder stands for all that it holds
	submodules map[string]bool
}

// fold drops the differences between names that some file systems do not keep.
func fold(name string) string { return strings.ToLower(norm.NFC.String(name)) }

func (l listing) add(name string) {
	key := fold(name)
	l.names[key] = append(l.names[key], name)
}

func (l listing) has(name string) bool {
	return slices.ContainsFunc(l.names[fold(name)], func(known string) bool {
		return known == name || layout.SameFile(filepath.Join(l.dir, known), filepath.Join(l.dir, name))
	})
}

// unlisted returns what lies in a folder of a checkout, but is in neither git's index nor its status.
// Git deletes such files unasked. The name of a folder ends in a slash.
func unlisted(ctx context.Context, tree git.Repo, status map[string]string, folder string) ([]string, error) {
	index, err := tree.Index(ctx)
	if err != nil {
		return nil, err
	}
	known := listing{dir: tree.Dir, names: map[string][]string{}, submodules: map[string]bool{}}
	known.add(".git")
	for _, e := range index {
		if e.IsSubmodule() {
			known.submodules[e.Path] = true
		} else {
			known.add(e.Path)
		}
	}
	for name := range status {
		known.add(strings.TrimSuffix(name, "/"))
	}
	return known.others(folder), nil
}

// others returns what the listing does not account for, at or below a name. What cannot be read counts.
func (l listing) others(name string) []string {
	if l.has(name) {
		return nil
	}
	full := filepath.Join(l.dir, name)
	info, err := os.Lstat(full)
	switch {
	case err != nil:
		return []string{name}
	case info.Mode()&(fs.ModeSocket|fs.ModeNamedPipe) != 0: // it holds no data
		return nil
	case !info.IsDir():
		return []string{name}
	case path.Base(name) == ".git", l.submodules[name] && layout.Exists(filepath.Join(full, ".git")):
		return []string{name + "/"}
	}
	entries, err := os.ReadDir(full)
	if err != nil {
		return []string{name + "/"}
	}
	var found []string
	for _, entry := range entries {
		found = append(found, l.others(path.Join(name, entry.Name()))...)
	}
	return found
}

// refuseOverwrite returns an error if a checkout of the revision would put a file in
// the place of a folder that holds unlisted files. Git guards only those that it lists.
func refuseOverwrite(ctx context.Context, tree git.Repo, revision string) error {
	out, err := tree.Run(ctx, "diff-tree", "-r", "-z", "--diff-filter=AT", "--ignore-submodules=none",
		"HEAD", revision, "--")
	if err != nil {
		return err
	}
	for change := range slices.Chunk(git.Fields(out), 2) {
		coming := git.Entry{Mode: strings.Fields(change[0])[1]}
		name := change[1]
		info, err := os.Lstat(filepath.Join(tree.Dir, name))
		if err != nil || !info.IsDir() || coming.IsSubmodule() {
			continue
		}
		lost, err := unlisted(ctx, tree, nil, name)
		if err != nil {
			return err
		}
		if len(lost) > 0 {
			return overwriteError(lost)
		}
	}
	return nil
}

// overwriteError names the files that a checkout would delete.
type overwriteError []string

func (e overwriteError) Error() string { return "it would delete " + phrase.Few(e) }

// ignoredRepositories returns the repositories in ignored folders that hold work which exists nowhere else.
func ignoredRepositories(ctx context.Context, tree git.Repo, status map[string]string) []string {
	var found []string
	visit := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != ".git" {
			return nil //nolint:nilerr // what cannot be read cannot be deleted either
		}
		folder := path.Dir(name)
		if holdsOwnWork(ctx, git.Repo{Dir: filepath.Join(tree.Dir, folder), Env: tree.Env}) {
			found = append(found, folder+"/")
		}
		if entry.IsDir() {
			return fs.SkipDir
		}
		return nil
	}
	for _, name := range pick(status, func(_, code string) bool { return code == git.Ignored }) {
		if folder, isFolder := strings.CutSuffix(name, "/"); isFolder {
			_ = fs.WalkDir(os.DirFS(tree.Dir), folder, visit) // visit returns no failure
		}
	}
	return found
}

// holdsOwnWork reports whether a repository has uncommitted files, or commits that none of its remotes has.
// If git cannot say, it errs towards true.
func holdsOwnWork(ctx context.Context, repo git.Repo) bool {
	if _, err := repo.Run(ctx, "rev-parse", "--resolve-git-dir", ".git"); git.ExitCode(err) > 0 {
		return false // some caches hold a .git that is no repository
	}
	unpushed, err := repo.Run(ctx, "rev-list", "--max-count=1", "--all", "--not", "--remotes")
	if err != nil || unpushed != "" {
		return true
	}
	status, err := repo.Status(ctx)
	return err != nil || len(pick(status, func(_, code string) bool { return code != git.Ignored })) > 0
}
