package audit

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// repoState is one look at git's own state. It goes by content, since git
// rewrites its files when nothing in them has changed.
type repoState struct {
	repo
	env     []string
	files   map[string]content
	refs    map[string]string // by the path of the loose file
	index   digest            // of the entries and their flags
	movable []string          // the refs that other work trees commit to
}

type content struct {
	mode fs.FileMode
	sum  digest
}

// shared is what counts in the common folder. The rest of it belongs to the main work tree.
var shared = []string{
	"config", "hooks", "info", "shallow", "commondir", "worktrees", "reftable",
	"logs/refs/stash", "objects/info/alternates",
}

// unwatched is what does not count in the private folder: what is compared in
// another way, and what git writes when it only reads, or works in another work tree.
// Nor do the notes that agent CLIs keep there.
var unwatched = sync.OnceValue(func() []glob.Pattern {
	return glob.ExactAll(append([]string{
		"index", "index.lock", "sharedindex.*", "refs", "packed-refs", "packed-refs.lock", "logs/refs",
		"objects", "lfs", "rr-cache", "info/refs", "gc.pid", "gc.log", "fsmonitor--daemon*",
	}, adapter.GitFiles()...)...)
})

func (r repo) record(ctx context.Context, env []string) (*repoState, error) {
	s := &repoState{repo: r, env: env}
	for _, ref := range r.otherBranches() {
		s.movable = append(s.movable, filepath.Join(r.common, ref))
	}
	if err := s.readFiles(ctx); err != nil {
		return nil, err
	}
	return s, s.askGit(ctx)
}

// addChanges looks again in the same folders, wherever .git may point by now.
func (s *repoState) addChanges(ctx context.Context, found map[string]Change, exempt []string) error {
	now := &repoState{repo: s.repo, env: s.env}
	if err := now.readFiles(ctx); err != nil {
		return err
	}
	changes := map[string]Change{}
	addDifferences(changes, s.files, now.files)
	maps.DeleteFunc(changes, func(path string, _ Change) bool {
		return slices.ContainsFunc(exempt, func(dir string) bool { return within(path, dir) || within(dir, path) })
	})
	maps.Copy(found, changes)
	if r, ok := openRepo(s.private); !ok || r != s.repo {
		if len(changes) == 0 {
			found[s.private] = ChangeModified
		}
		return nil
	}
	if err := now.askGit(ctx); err != nil {
		return err
	}
	for _, ref := range s.movable {
		if _, ok := now.refs[ref]; ok {
			delete(now.refs, ref)
			if old, ok := s.refs[ref]; ok {
				now.refs[ref] = old
			}
		}
	}
	addDifferences(found, s.refs, now.refs)
	if now.index != s.index {
		found[filepath.Join(s.private, "index")] = ChangeModified
	}
	return nil
}

func (s *repoState) readFiles(ctx context.Context) error {
	s.files = map[string]content{}
	var h hasher
	for _, name := range shared {
		if err := s.addFile(ctx, &h, s.common, name); err != nil {
			return err
		}
	}
	return s.addFolder(ctx, &h, s.private, "")
}

func (s *repoState) addFolder(ctx context.Context, h *hasher, base, dir string) error {
	names, err := namesIn(filepath.Join(base, dir))
	if err != nil {
		return err
	}
	for _, name := range names {
		name = strings.TrimPrefix(dir+"/"+name, "/")
		if glob.Any(unwatched(), name) {
			continue
		}
		if err := s.addFile(ctx, h, base, name); err != nil {
			return err
		}
	}
	return nil
}

// addFile reads through links, as git does: hooks are often kept elsewhere.
func (s *repoState) addFile(ctx context.Context, h *hasher, base, name string) error {
	path := filepath.Join(base, name)
	if _, seen := s.files[path]; seen {
		return nil
	}
	target, notLink := os.Readlink(path)
	if notLink == nil {
		s.files[path] = content{fs.ModeSymlink, sha256.Sum256([]byte(target))}
	}
	info, err := os.Stat(path)
	switch {
	case textfile.Missing(err):
		return nil
	case err != nil:
		return err
	case info.Mode().IsRegular():
		sum, err := h.file(ctx, path)
		if textfile.Missing(err) {
			return nil
		}
		s.files[path] = content{info.Mode(), sha256.Sum256(append(sum[:], target...))}
		return err
	case !info.IsDir():
		s.files[path] = content{mode: info.Mode()}
		return nil
	case notLink == nil && !slices.Contains(shared, name):
		return nil // it could lead in a circle
	}
	if _, isRepo := openRepo(path); isRepo || filepath.Dir(path) == filepath.Join(s.common, "worktrees") {
		s.files[path] = content{mode: fs.ModeDir} // a submodule's or another work tree's
		return nil
	}
	return s.addFolder(ctx, h, base, name)
}

// askGit reads the refs and the index. The config may be the executor's by now, so
// these commands are ones that run no hook, filter or pager. Package git turns the
// file monitor off, and a partial clone is left no way to fetch.
func (s *repoState) askGit(ctx context.Context) error {
	cli := git.Repo{Dir: s.private, Env: s.env}.
		WithEnv("GIT_DIR=.", "GIT_WORK_TREE=.", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	index, err := cli.Index(ctx)
	if err != nil {
		return err
	}
	hash := sha256.New()
	for _, e := range index {
		fmt.Fprintln(hash, e.Mode, e.ID, e.Stage, e.Skipped, e.Assumed, len(e.Path), e.Path)
	}
	s.index = digest(hash.Sum(nil))
	refs, err := cli.Run(ctx, "for-each-ref", "--format=%(refname) %(if)%(symref)%(then)%(symref)%(else)%(objectname)%(end)")
	s.refs = map[string]string{}
	for line := range strings.Lines(refs) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		s.refs[filepath.Join(s.common, name)] = value
	}
	return err
}
