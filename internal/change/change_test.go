package change_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/git"
)

var poem = strings.Repeat("a line that stays\n", 10)

func TestAnOrdinaryChangeReadsAsGitPrintsIt(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"sha1", "sha256"} {
		r := newRepo(t, files{
			"edited.go": "func main() {\n" + poem + "one\n", "gone": "old\n", "from.txt": poem + "moved\n",
			"same": "same\n", "emptied": "full\n", "with space": "a", ".gitignore": "*.log\n",
		}, "--object-format="+format)
		r.remove("gone", "from.txt")
		r.write(files{
			"edited.go": "func main() {\n" + poem + "two\n", "dir/to.txt": poem + "moved on\n", "same": "same\n",
			"emptied": "", "empty": "", "with space": "b", "ignored.log": "x",
			"new.diff": "diff --git a/old/0 b/new/0\n@@ -1 +1 @@\n",
		})
		var texts []string
		r.both(func(c result) {
			texts = append(texts, c.text())
			if c.file("dir/to.txt").OldPath != "from.txt" {
				t.Errorf("no rename in %+v", c.Files)
			}
		})
		want := r.git("diff", "base") + "\n"
		if diff := cmp.Diff([]string{want, want}, texts); diff != "" {
			t.Error(diff)
		}
	}
}

func TestOddNamesModesAndLinks(t *testing.T) {
	t.Parallel()
	needsUnix(t)
	r := newRepo(t, files{
		"tool": "x\n", "to-link": "target", "to-folder": "f\n", "to-file/a": "a\n", "linked/b": "b\n",
	})
	r.remove("to-link", "to-folder", "to-file", "linked")
	r.must(os.Chmod(r.path("tool"), 0o755))
	r.must(os.Symlink("target", r.path("to-link")))
	r.must(os.Symlink("to-folder", r.path("linked")))
	r.write(files{"to-folder/b": "inner\n", "to-file": "flat\n"})
	want := reasons{
		"tool": "", "to-link": "", "to-folder": "", "to-folder/b": "", "to-file": "", "to-file/a": "",
		"linked": "", "linked/b": "",
	}
	for _, name := range []string{"-rf", "a\nb", `"q"\`, "é 日本", "*", ":(top)x", "[a]?", "tab\t"} {
		r.write(files{name: "in " + name + "\n"})
		want[name] = ""
	}
	r.both(func(c result) {
		c.has(want)
		c.shows("tool", "old mode 100644\nnew mode 100755\n")
		c.shows("to-link", "new mode 120000\n", "symbolic link to target")
		c.shows("linked", "new file mode 120000\n", "+to-folder\n")
		c.shows("a\nb", `diff --git "a/a\nb" "b/a\nb"`, "+in a\n+b\n")
		c.shows(`"q"\`, `+++ "b/\"q\"\\"`)
		c.shows("é 日本", "+++ b/é 日本\t\n")
	})
}

func TestAnEmptyChangeIsNoError(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"a": "a\n"})
	r.write(files{"a": "staged, and then undone\n"})
	r.git("add", "a")
	r.write(files{"a": "a\n"})
	r.both(func(c result) { c.has(reasons{}) })
}

func TestHistories(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"first": "1\n"})
	r.git("switch", "-c", "side")
	r.write(files{"side": "s\n"})
	r.commit()
	r.git("switch", "main")
	r.write(files{"main": "m\n"})
	r.commit()
	spec, err := change.Since(t.Context(), r.Repo, " side\n")
	r.must(err)
	r.read(spec).has(reasons{"main": ""})
	r.git("merge", "side", "--no-edit")
	root, merge := r.of("base"), r.of("HEAD")
	root.has(reasons{"first": ""})
	merge.has(reasons{"side": ""})
	if !root.Ordinary || merge.Ordinary {
		t.Errorf("ordinary: the root %t, the merge %t", root.Ordinary, merge.Ordinary)
	}
	if merge.Digest != r.of("side").Digest {
		t.Error("the digest depends on the base's commit")
	}

	linked := r
	linked.Dir = filepath.Join(t.TempDir(), "linked")
	r.git("worktree", "add", "--detach", linked.Dir, "base")
	linked.write(files{"first": "2\n", "new": "n\n"})
	linked.since().has(reasons{"first": "", "new": ""})
	r.clone("--bare").of("side").has(reasons{"side": ""})
	r.clone("--filter=blob:none", "--no-checkout", "--upload-pack=git -c uploadpack.allowFilter upload-pack").
		of("origin/side").shows("side", "+s\n")

	shallow := r.clone("--depth=1", "--no-single-branch")
	_, err = change.Of(t.Context(), shallow.Repo, "HEAD")
	if !errors.Is(err, diag.CodeNotFound) || !strings.Contains(err.Error(), "--deepen") {
		t.Errorf("a boundary commit: %v", err)
	}
	_, err = change.Since(t.Context(), shallow.Repo, "origin/side")
	if !errors.Is(err, diag.CodeNotFound) || !strings.Contains(err.Error(), "--unshallow") {
		t.Errorf("no common ancestor: %v", err)
	}
}

func TestBadRequests(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"a": "a\n"})
	for _, ref := range []string{"nope", "--all", "^base", "", "base:a", "base..HEAD"} {
		_, since := change.Since(t.Context(), r.Repo, ref)
		_, of := change.Of(t.Context(), r.Repo, ref)
		if !errors.Is(since, diag.CodeNotFound) || !errors.Is(of, diag.CodeNotFound) {
			t.Errorf("%q: %v, %v", ref, since, of)
		}
	}
	_, err := change.Since(t.Context(), git.Repo{}, "base")
	if !errors.Is(err, diag.CodeBadRequest) {
		t.Errorf("no project: %v", err)
	}
	_, err = change.Spec{Repo: r.Repo, Base: "--output=x"}.List(t.Context())
	if !errors.Is(err, diag.CodeBadRequest) {
		t.Errorf("no hash: %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = r.spec().Read(cancelled, limit)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestTheLimitIsExact(t *testing.T) {
	t.Parallel()
	long := strings.Repeat(strings.Repeat("0123456789", 100)+"\n", 1100)
	r := newRepo(t, files{"long": long, "moved": "x" + long})
	r.remove("moved")
	r.write(files{"long": long + "more\n", "moved-here": "x" + long})
	size := len(r.since().text())
	for limit, want := range map[int]bool{size: false, size - 1: true, 0: true, math.MaxInt: false} {
		_, err := r.spec().Read(t.Context(), limit)
		if errors.Is(err, diag.CodeLimit) != want || !want && err != nil {
			t.Errorf("%d bytes under a limit of %d: %v", size, limit, err)
		}
	}
	for name, content := range map[string]string{
		"grown": long + long, "shrunk": "", "rewritten": strings.ReplaceAll(long, "0", "o"),
	} {
		r.write(files{"long": content})
		_, err := r.spec().Read(t.Context(), limit)
		if !errors.Is(err, diag.CodeLimit) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestEveryEditMovesTheDigest(t *testing.T) {
	t.Parallel()
	needsUnix(t)
	r := newRepo(t, files{"a": "a\n", "b": "b\n", ".gitattributes": "*.lock -diff\n"})
	seen := map[string]bool{}
	for i, edit := range []func(){
		func() {},
		func() { r.write(files{"a": "c\n"}) },
		func() { r.write(files{"a": "d\n"}) },
		func() { r.must(os.Chmod(r.path("a"), 0o755)) },
		func() { r.must(os.Rename(r.path("a"), r.path("c"))) },
		func() { r.remove("b") },
		func() { r.write(files{"empty": ""}) },
		func() { r.write(files{"x.lock": "1"}) },
		func() { r.write(files{"x.lock": "2"}) },
		func() { r.write(files{"x.bin": noise(1, 100)}) },
		func() { r.write(files{"x.bin": noise(2, 100)}) },
		func() { r.git("init", "nested") },
	} {
		edit()
		c, err := r.spec().List(t.Context())
		r.must(err)
		if seen[c.Digest] {
			t.Errorf("edit %d left the digest as it once was", i)
		}
		seen[c.Digest] = true
	}
}

func TestAProjectInASubfolder(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"apps/web/a": "a\n", "apps/web2/b": "b\n", "lib": poem, "ci": "1\n", ".gitignore": "*.log\n"})
	project := r.in("apps/web")
	r.write(files{"apps/web/a": "A\n", "apps/web/new/n": "n\n"})
	inside := project.since()
	r.remove("lib")
	r.write(files{"apps/web/lib": poem, "ci": "2\n", "apps/web2/b": "B\n"})
	fromTop := r.since()
	r.write(files{
		"secret": "SECRET", "mail/a/1": "SECRET", "mail/2": "SECRET", "apps/web2/c": "SECRET", "logs/x.log": "x",
	})
	c := project.since()
	c.has(reasons{
		"a": "", "new/n": "", "lib": "", "../../ci": "", "../web2/b": "",
		"../../secret": change.OutsideProject, "../../mail": change.OutsideProject, "../web2/c": change.OutsideProject,
	})
	c.shows("../../ci", "+++ b/../../ci\n", "+2\n")
	c.shows("lib", "rename from ../../lib\nrename to lib\n")
	if strings.Contains(c.text(), "SECRET") || c.Digest != fromTop.Digest || c.Digest == inside.Digest {
		t.Errorf("digests %s and %s for\n%s", c.Digest, fromTop.Digest, c.text())
	}
	r.commit()
	if project.of("HEAD").Ordinary || !r.of("HEAD").Ordinary {
		t.Error("only a commit that stays in the project is ordinary")
	}
}

func TestAProjectInAnUntrackedFolder(t *testing.T) {
	t.Parallel()
	needsUnix(t)
	r := newRepo(t, files{"a": "a\n"})
	r.write(files{"new/pro\nject*/b": "b\n", "new/pro\njects/c": "c\n"})
	link := r
	link.Dir = filepath.Join(t.TempDir(), "link")
	r.must(os.Symlink(r.path("new/pro\nject*"), link.Dir))
	link.since().has(reasons{"b": "", "../pro\njects": change.OutsideProject})
}

func TestTheRepositoryIsLeftAlone(t *testing.T) {
	needsUnix(t)
	r := newRepo(t, files{"a": "a\n", "b": "b\n", "c": "c\n"})
	r.git("config", "core.splitIndex", "true")
	r.git("update-index", "--assume-unchanged", "b")
	r.write(files{"a": "A\n", "b": "B\n", "new": "n\n", "big": noise(1, 2<<20), ".gitattributes": "* diff=loud\n"})
	r.remove("c")
	script := r.path(".git/hooks/post-index-change")
	r.write(files{".git/hooks/post-index-change": "#!/bin/sh\necho >>'" + r.path(".git/ran") + "'\n"})
	r.must(os.Chmod(script, 0o755))
	for _, key := range []string{"diff.external", "diff.loud.textconv", "diff.loud.command", "core.fsmonitor"} {
		r.git("config", key, script)
	}
	r.Env = append(r.Env, "GIT_EXTERNAL_DIFF="+script, "GIT_INDEX_FILE="+r.path(".git/index"))
	r.must(os.Mkdir(r.path("tmp"), 0o777))
	t.Setenv("TMPDIR", r.path("tmp"))
	snapshot := func() files {
		all := files{}
		r.must(filepath.WalkDir(r.Dir, func(name string, _ fs.DirEntry, err error) error {
			data, _ := os.ReadFile(name)
			all[name] = string(data)
			return err
		}))
		return all
	}
	before := snapshot()
	r.since().has(reasons{"a": "", "b": "", "c": "", "new": "", "big": change.Binary, ".gitattributes": ""})
	r.of("HEAD").shows("a", "+a\n")
	if diff := cmp.Diff(before, snapshot()); diff != "" {
		t.Error(diff)
	}
}

func TestMoreFilesNeedNoMoreProcesses(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"a": "a\n"})
	count := func(from, to int) int {
		for i := from; i < to; i++ {
			r.write(files{fmt.Sprint("f", i): fmt.Sprint(i), fmt.Sprint(i, "/agent-runs.jsonl"): event})
		}
		trace := filepath.Join(t.TempDir(), "trace")
		spec := r.spec()
		spec.Repo = spec.Repo.WithEnv("GIT_TRACE=" + trace)
		r.read(spec)
		data, err := os.ReadFile(trace)
		r.must(err)
		return strings.Count(string(data), "built-in: git")
	}
	few := count(0, 1)
	many := count(1, 50)
	if few == 0 || many != few {
		t.Errorf("%d processes for 2 files, and %d for 100", few, many)
	}
}

// BenchmarkList has 10,000 files, of which 100 are edited, and 100 untracked ones.
func BenchmarkList(b *testing.B) {
	base := files{}
	for i := range 10_000 {
		base[fmt.Sprintf("d%d/f%d", i%100, i)] = fmt.Sprintln(poem, i)
	}
	r := newRepo(b, base)
	time.Sleep(time.Second) // git distrusts a file that is as new as its index
	r.git("status")
	for i := range 100 {
		r.write(files{fmt.Sprintf("d%d/f%d", i, i): "edited\n", fmt.Sprintf("d%d/new", i): fmt.Sprintln(i)})
	}
	spec := r.spec()
	var ours, plain time.Duration
	for b.Loop() {
		start := time.Now()
		_, err := spec.List(b.Context())
		r.must(err)
		ours += time.Since(start)
		start = time.Now()
		r.git("status")
		r.git("diff", "base")
		plain += time.Since(start)
	}
	b.ReportMetric(float64(ours)/float64(plain), "x-status+diff")
}
