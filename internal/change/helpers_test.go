package change_test

import (
	"encoding/binary"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/git"
)

const limit = 768 << 10

type (
	files   map[string]string
	reasons map[string]change.Reason
)

// repo is a real repository, with a home folder of its own.
type repo struct {
	git.Repo
	t testing.TB
}

// newRepo commits the files, and tags that commit "base".
func newRepo(t testing.TB, base files, initFlags ...string) repo {
	home := t.TempDir()
	r := repo{t: t, Repo: git.Repo{Dir: t.TempDir(), Env: []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}}}
	r.git(append([]string{"init", "--initial-branch=main"}, initFlags...)...)
	r.git("config", "gc.auto", "0")
	r.write(base)
	r.commit()
	r.git("tag", "base")
	return r
}

func (r repo) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r repo) path(name string) string { return filepath.Join(r.Dir, name) }

func (r repo) in(folder string) repo {
	r.Dir = r.path(folder)
	return r
}

func (r repo) git(args ...string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "git", args...)
	cmd.Dir = r.Dir
	cmd.Env = r.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (r repo) write(all files) {
	r.t.Helper()
	for name, content := range all {
		r.must(os.MkdirAll(filepath.Dir(r.path(name)), 0o777))
		r.must(os.WriteFile(r.path(name), []byte(content), 0o666))
	}
}

func (r repo) remove(names ...string) {
	r.t.Helper()
	for _, name := range names {
		r.must(os.RemoveAll(r.path(name)))
	}
}

func (r repo) commit() {
	r.t.Helper()
	r.git("add", "--all")
	r.git("commit", "--allow-empty", "--message=work")
}

func (r repo) clone(flags ...string) repo {
	r.t.Helper()
	clone := r
	clone.Dir = r.t.TempDir()
	r.git(append([]string{"clone", "file://" + filepath.ToSlash(r.Dir), clone.Dir}, flags...)...)
	return clone
}

func (r repo) spec() change.Spec {
	r.t.Helper()
	spec, err := change.Since(r.t.Context(), r.Repo, "base")
	r.must(err)
	return spec
}

// since reads the working tree against the tag "base".
func (r repo) since() result {
	r.t.Helper()
	return r.read(r.spec())
}

func (r repo) of(ref string) result {
	r.t.Helper()
	spec, err := change.Of(r.t.Context(), r.Repo, ref)
	r.must(err)
	return r.read(spec)
}

// read also checks what holds for every change.
func (r repo) read(spec change.Spec) result {
	r.t.Helper()
	read, err := spec.Read(r.t.Context(), limit)
	r.must(err)
	listed, err := spec.List(r.t.Context())
	r.must(err)
	if read.Digest != listed.Digest || len(read.Digest) != len("sha256:")+64 {
		r.t.Errorf("Read has the digest %s, and List %s", read.Digest, listed.Digest)
	}
	inRead := map[string]bool{}
	for _, f := range read.Files {
		inRead[f.Path] = true
		if f.OldPath != "" {
			inRead[f.OldPath] = true
		}
		wellFormed := strings.HasPrefix(f.Patch, "diff --git ") && strings.HasSuffix(f.Patch, "\n") &&
			utf8.ValidString(f.Patch) && !strings.Contains(f.Patch, "\x00")
		if f.Unseen == change.Record && f.Patch != "" || f.Unseen != change.Record && !wellFormed {
			r.t.Errorf("%s has the patch %q", f.Path, f.Patch)
		}
	}
	inList := map[string]bool{}
	for _, f := range listed.Files {
		inList[f.Path] = true
	}
	if diff := cmp.Diff(inRead, inList); diff != "" {
		r.t.Errorf("List names other files than Read:\n%s", diff)
	}
	return result{read, r.t}
}

// both checks the working tree, commits it, and checks that commit.
func (r repo) both(check func(result)) {
	r.t.Helper()
	before := r.since()
	check(before)
	r.commit()
	after := r.of("HEAD")
	check(after)
	if after.Digest != before.Digest || r.since().Digest != before.Digest {
		r.t.Error("the digest did not survive a commit")
	}
}

type result struct {
	change.Change
	t testing.TB
}

// has checks all the paths and their reasons.
func (c result) has(want reasons) {
	c.t.Helper()
	got := reasons{}
	for _, f := range c.Files {
		got[f.Path] = f.Unseen
	}
	if diff := cmp.Diff(want, got); diff != "" || len(c.Files) != len(want) {
		c.t.Errorf("%d files (-want +got):\n%s", len(c.Files), diff)
	}
}

func (c result) file(path string) change.File {
	c.t.Helper()
	for _, f := range c.Files {
		if f.Path == path {
			return f
		}
	}
	c.t.Fatalf("%q is not among %+v", path, c.Files)
	return change.File{}
}

func (c result) shows(path string, parts ...string) {
	c.t.Helper()
	patch := c.file(path).Patch
	for _, part := range parts {
		if !strings.Contains(patch, part) {
			c.t.Errorf("the patch lacks %q:\n%s", part, patch)
		}
	}
}

func (c result) text() string {
	var b strings.Builder
	for _, f := range c.Files {
		b.WriteString(f.Patch)
	}
	return b.String()
}

func wide(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func noise(seed byte, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return string(data)
}

func needsUnix(t testing.TB) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix names, modes, links or a shell")
	}
}
