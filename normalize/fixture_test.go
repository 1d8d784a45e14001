package normalize_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/normalize"
)

// The files of a world, by layer. The host is Claude.
const (
	localFile    = "project/.claude/.agents-mode.yaml"
	localLegacy  = "project/.claude/.agents-mode"
	projectFile  = "project/.agents-mode.yaml"
	globalFile   = "home/.claude/.agents-mode.yaml"
	globalLegacy = "home/.claude/.agents-mode"
	sharedFile   = "home/.agents-mode.yaml"
	codexLocal   = "project/.agents/.agents-mode.yaml"
	codexGlobal  = "home/.codex/.agents-mode.yaml"

	markerLine = "# agents-mode: sparse\n"
)

var scopeFiles = map[normalize.Scope]string{
	normalize.ScopeLocal: localFile, normalize.ScopeProject: projectFile,
	normalize.ScopeGlobal: globalFile, normalize.ScopeShared: sharedFile,
}

// world is a home folder, a project and a state folder under one root.
type world struct {
	*testing.T
	root string
	opts agentsmode.Options
}

func optionsAt(root string) agentsmode.Options {
	return agentsmode.Options{
		Host: agentsmode.HostClaude, Project: filepath.Join(root, "project"), Home: filepath.Join(root, "home"),
		State: filepath.Join(root, "state"), Env: []string{"GIT_CONFIG_NOSYSTEM=1", "HOME=" + filepath.Join(root, "home")},
	}
}

// newWorld takes names and contents in turn.
func newWorld(t *testing.T, files ...string) *world {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	w := &world{t, root, optionsAt(root)}
	w.must(errors.Join(err, os.Mkdir(w.opts.Project, 0o755), os.Mkdir(w.opts.Home, 0o755)))
	for file := range slices.Chunk(files, 2) {
		w.write(file[0], file[1])
	}
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) path(name string) string { return filepath.Join(w.root, name) }

func (w *world) write(name, content string) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.must(os.WriteFile(w.path(name), []byte(content), 0o644))
}

func (w *world) read(name string) string {
	w.Helper()
	data, err := os.ReadFile(w.path(name))
	w.must(err)
	return string(data)
}

func (w *world) link(name, target string) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	if err := os.Symlink(w.path(target), w.path(name)); err != nil {
		w.Skip("no symbolic links here:", err)
	}
}

// track makes dir a repository that tracks all that is in it.
func (w *world) track(dir string) {
	w.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		w.Skip("git is not installed")
	}
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}} {
		cmd := exec.CommandContext(w.Context(), "git", args...)
		cmd.Dir, cmd.Env = w.path(dir), w.opts.Env
		if out, err := cmd.CombinedOutput(); err != nil {
			w.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
}

// files returns the content of each regular file outside the state folder and .git.
func (w *world) files() map[string]string {
	w.Helper()
	files := map[string]string{}
	w.must(fs.WalkDir(os.DirFS(w.root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case name == "state" || entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type().IsRegular():
			files[name] = w.read(name)
		}
		return err
	}))
	return files
}

func (w *world) equal(want, got any) {
	w.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		w.Errorf("(-want +got):\n%s", diff)
	}
}

func (w *world) wantOnly(names ...string) {
	w.Helper()
	var got []string
	for name := range w.files() {
		got = append(got, name)
	}
	slices.Sort(got)
	w.equal(slices.Sorted(slices.Values(names)), got)
}

// wantText checks that a file holds each part, or lacks it if it starts with "!".
func (w *world) wantText(name string, parts ...string) {
	w.Helper()
	content := w.read(name)
	for _, part := range parts {
		if text, lacks := strings.CutPrefix(part, "!"); strings.Contains(content, text) == lacks {
			w.Errorf("want %q in %s:\n%s", part, name, content)
		}
	}
}

func (w *world) wantDiagnostic(list diag.List, severity diag.Severity, code diag.Code, text string) {
	w.Helper()
	if !slices.ContainsFunc(list, func(d diag.Diagnostic) bool {
		return d.Severity == severity && d.Code == code && strings.Contains(d.Text(), text)
	}) {
		w.Errorf("want %s %s with %q, got:\n%s", severity, code, text, list.Text())
	}
}

// values returns a host's effective values.
func (w *world) values(host agentsmode.Host) map[string]string {
	w.Helper()
	opts := w.opts
	opts.Host = host
	cfg, err := agentsmode.Load(opts)
	w.must(err)
	values := map[string]string{}
	for _, leaf := range cfg.Leaves("") {
		values[leaf.Key] = leaf.Value
	}
	return values
}

func (w *world) value(key string) string { w.Helper(); return w.values(w.opts.Host)[key] }

// load does a read with maintenance, checks that no host's values change, and returns its diagnostics.
func (w *world) load() []diag.Diagnostic {
	w.Helper()
	claude, codex := w.values(agentsmode.HostClaude), w.values(agentsmode.HostCodex)
	_, reports, err := normalize.Load(w.Context(), w.opts)
	w.must(err)
	w.equal(claude, w.values(agentsmode.HostClaude))
	w.equal(codex, w.values(agentsmode.HostCodex))
	var all diag.List
	for _, report := range reports {
		all = append(all, report.Diagnostics...)
	}
	return all
}

func (w *world) in(scope normalize.Scope) normalize.EditOptions {
	return normalize.EditOptions{Options: w.opts, Scope: scope}
}

func (w *world) set(scope normalize.Scope, key, value string) normalize.Report {
	w.Helper()
	report, err := normalize.Set(w.Context(), key, value, w.in(scope))
	w.must(err)
	return report
}

func (w *world) install(opts normalize.InstallOptions, scope normalize.Scope) normalize.Report {
	w.Helper()
	opts.EditOptions = w.in(scope)
	reports, err := normalize.Install(w.Context(), opts)
	w.must(err)
	return reports[0]
}

func (w *world) wantCanonical(name string) {
	w.Helper()
	report, err := normalize.File(w.Context(), w.path(name), normalize.FileOptions{Options: w.opts})
	w.must(err)
	w.equal(string(report.After), w.read(name))
}
