package change

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/lazy"
)

// workspace is one look at a change, with a temporary folder that takes all that git writes.
type workspace struct {
	Spec
	git          git.Repo // runs at the repository's top, on the scratch index and objects
	prefix       string   // the project from the top: "", or a path that ends in a slash
	scratch      string
	keepContent  bool // store the working tree's files, and not only their ids
	keepBinaries bool // and the large ones that nobody is shown
	conflicts    []string
	unusual      bool // we show something that plain git would not
}

// settings override those of the user that would hide an edit, refuse a file or write to the repository.
var settings = []string{
	"core.ignoreStat=false", "core.trustCtime=true", "core.checkStat=default",
	"core.sparseCheckout=false", "index.sparse=false",
	"diff.ignoreSubmodules=none", "status.showUntrackedFiles=normal", // these two reach into submodules
	"core.safecrlf=false", "core.protectNTFS=false", "core.protectHFS=false",
	"core.splitIndex=false", "gc.auto=0", "maintenance.auto=false",
	"core.bigFileThreshold=1m", "core.looseCompression=1", "pack.compression=1", // git streams larger files
}

var hashPattern = lazy.Regexp(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

func open(ctx context.Context, s Spec) (*workspace, error) {
	if !hashPattern().MatchString(s.Base) || s.Commit != "" && !hashPattern().MatchString(s.Commit) {
		return nil, diag.Errorf(diag.CodeBadRequest, "the base %q or the commit %q is no full hash", s.Base, s.Commit).
			At(s.Repo.Dir, 0).WithRemedy("name them as `git rev-parse` prints them")
	}
	at, err := s.locate(ctx)
	if err != nil {
		return nil, err
	}
	return s.newWorkspace(at)
}

func (s Spec) newWorkspace(at git.Location) (*workspace, error) {
	project, err := filepath.Abs(s.Repo.Dir)
	if err != nil {
		return nil, cannotPrepare(err)
	}
	w := &workspace{Spec: s, prefix: at.Prefix}
	err = w.makeScratch(at.Index, at.Objects)
	if err != nil {
		w.close()
		return nil, cannotPrepare(err)
	}
	w.git = s.Repo.Unreplaced().WithConfig(settings...).WithConfig("core.hooksPath="+w.temp("none")).
		WithEnv("GIT_INDEX_FILE="+w.temp("index"), "GIT_OBJECT_DIRECTORY="+w.temp("objects"))
	w.git.Dir = filepath.Join(layout.RealPath(project), at.Up)
	return w, nil
}

func (w *workspace) makeScratch(index, objects string) error {
	parent, err := filepath.Abs(os.TempDir())
	if err != nil {
		return err
	}
	w.scratch, err = os.MkdirTemp(parent, "agentsmode-change-")
	if err != nil {
		return err
	}
	err = errors.Join(
		os.WriteFile(w.temp(".gitignore"), []byte("*\n"), 0o600), // the temporary folder may lie in the repository
		os.MkdirAll(w.temp("objects/info"), 0o700),
		os.WriteFile(w.temp("objects/info/alternates"), []byte(quote(objects)+"\n"), 0o600),
		os.Mkdir(w.temp("old"), 0o700),
		os.Mkdir(w.temp("new"), 0o700),
	)
	if err != nil || w.Commit != "" {
		return err
	}
	return copyIfThere(index, w.temp("index"))
}

// copyIfThere keeps the time too, by which git knows which entries of an index to distrust.
func copyIfThere(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

func cannotPrepare(err error) error {
	return diag.Errorf(diag.CodeFailed, "cannot prepare the diff: %v", err).
		WithRemedy("check that you can read git's index, and write to the temporary folder")
}

func (w *workspace) close() {
	_ = os.RemoveAll(w.scratch) // the change stands either way
}

func (w *workspace) temp(name string) string   { return filepath.Join(w.scratch, name) }
func (w *workspace) onDisk(path string) string { return filepath.Join(w.git.Dir, path) }

// fromProject turns a path from the repository's top into one from the project.
func (w *workspace) fromProject(path string) string { return relative(w.prefix, path) }

func relative(prefix, path string) string {
	rel, _ := filepath.Rel(prefix, path) // it cannot fail, as both start at the top
	return filepath.ToSlash(rel)
}

// neutral makes a repository with the user's objects, but with no settings or attributes of theirs.
func (w *workspace) neutral() (git.Repo, error) {
	env := slices.DeleteFunc(w.Repo.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "GIT_") && !strings.HasPrefix(entry, "GIT_ALTERNATE_OBJECT_DIRECTORIES=")
	})
	none := w.temp("none")
	repo := git.Repo{Dir: w.scratch, Env: env}.
		WithEnv("GIT_DIR="+w.scratch, "GIT_INDEX_FILE="+w.temp("base-index")).
		WithEnv("GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+none, "GIT_ATTR_NOSYSTEM=1").
		WithConfig("core.attributesFile="+none, "core.protectNTFS=false", "core.protectHFS=false")
	config := "[core]\nrepositoryformatversion = 1\nbare = true\n[extensions]\nobjectformat = " + w.objectFormat() + "\n"
	return repo, errors.Join(
		os.Mkdir(w.temp("refs"), 0o700),
		os.WriteFile(w.temp("HEAD"), []byte("ref: refs/heads/none\n"), 0o600),
		os.WriteFile(w.temp("config"), []byte(config), 0o600),
	)
}

// attribute is one of git's, on one path.
type attribute struct{ path, name string }

// attributes returns the value of each that args name: "unspecified", "set", "unset" or a text.
func attributes(ctx context.Context, repo git.Repo, entries []*entry, args ...string) (map[attribute]string, error) {
	var paths []string
	for _, e := range entries {
		paths = append(paths, e.path)
	}
	out, err := repo.Pipe(ctx, terminated(paths), append([]string{"check-attr", "-z", "--stdin"}, args...)...)
	values := map[attribute]string{}
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[3:] {
		values[attribute{fields[0], fields[1]}] = fields[2]
	}
	return values, err
}

// terminated makes the input of a command that is run with -z.
func terminated(fields []string) string {
	return strings.Join(append(slices.Clip(fields), ""), "\x00")
}

func (s Spec) locate(ctx context.Context) (git.Location, error) {
	if s.at != nil {
		return *s.at, nil
	}
	return s.Repo.Locate(ctx, "")
}
