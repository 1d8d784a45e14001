package change_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/internal/change"
)

func TestIndexFlagsHideNothing(t *testing.T) {
	t.Parallel()
	names := []string{"assumed", "assumed-gone", "assumed-same", "skipped", "skipped-gone", "both"}
	base := files{"uncached": "u\n"}
	for _, name := range names {
		base[name] = name + "\n"
	}
	r := newRepo(t, base)
	r.git("update-index", "--assume-unchanged", "assumed", "assumed-gone", "assumed-same", "both")
	r.git("update-index", "--skip-worktree", "skipped", "skipped-gone", "both")
	r.git("rm", "--cached", "uncached")
	r.write(files{"assumed": "1\n", "skipped": "2\n", "both": "3\n", "intended": "4\n"})
	r.git("add", "--intent-to-add", "intended")
	r.git("config", "core.ignoreStat", "true")
	r.remove("assumed-gone", "skipped-gone")
	c := r.since()
	c.has(reasons{"assumed": "", "assumed-gone": "", "skipped": "", "skipped-gone": "", "both": "", "intended": ""})
	c.shows("both", "+3\n")
	c.shows("intended", "+4\n")
}

func TestASparseCheckoutDeletesNothing(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"--sparse-index", "--no-sparse-index"} {
		r := newRepo(t, files{"in/a": "a\n", "out/b": "b\n", "out/c": "c\n", "far/d": "d\n", "far/e": "e\n"})
		r.write(files{"far/d": "D\n"})
		r.commit()
		r.git("sparse-checkout", "set", "--cone", flag, "in")
		r.since().has(reasons{"far/d": ""})
		r.write(files{"in/a": "A\n", "out/b": "B\n", "out/new": "n\n"})
		r.since().has(reasons{"far/d": "", "in/a": "", "out/b": "", "out/new": ""})
	}
}

func TestAConflictShowsAsItStands(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"a": "a\n", "b": "b\n", "c": "c\n"})
	r.write(files{"a": "theirs\n", "b": "kept\n", "c": "edited\n"})
	r.commit()
	r.git("switch", "-c", "ours", "base")
	r.write(files{"a": "ours\n"})
	r.remove("b", "c")
	r.commit()
	_, err := r.Run(t.Context(), "merge", "main")
	if err == nil {
		t.Fatal("no conflict")
	}
	r.remove("c")
	c := r.since()
	c.has(reasons{"a": "", "b": "", "c": ""})
	c.shows("a", "+<<<<<<<", "+ours\n", "+theirs\n")
	c.shows("b", "+kept\n")
	c.shows("c", "deleted file")
}

func TestLineEndsCountAsACommitWouldStoreThem(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"lf": "a\nb\n", "crlf": "a\r\nb\r\n", "same": "s\n"})
	r.git("config", "core.autocrlf", "true")
	r.git("config", "core.safecrlf", "true")
	r.write(files{"lf": "a\r\nc\r\n", "crlf": "a\r\nc\r\n", "same": "s\r\n", "mixed": "a\r\nb\n"})
	r.since().shows("mixed", "+a\n+b\n")
	r.git("config", "core.safecrlf", "false")
	r.both(func(c result) {
		c.has(reasons{"lf": "", "crlf": "", "mixed": ""})
		c.shows("lf", " a\n-b\n+c\n")
		c.shows("crlf", " a\r\n-b\r\n+c\r\n")
	})
}

func TestSubmodules(t *testing.T) {
	t.Parallel()
	library := newRepo(t, files{"code": "1\n"})
	r := newRepo(t, files{"a": "a\n"})
	r.git("submodule", "add", library.Dir, "sub")
	r.git("config", "--file=.gitmodules", "submodule.sub.ignore", "all")
	r.commit()
	r.git("tag", "--force", "base")
	r.git("config", "diff.ignoreSubmodules", "all")
	r.git("config", "diff.submodule", "log")
	sub := r.in("sub")
	sub.git("config", "status.showUntrackedFiles", "no")
	r.since().has(reasons{})

	sub.write(files{"untracked": "u\n"})
	r.since().has(reasons{"sub": change.Submodule})
	sub.commit()
	bumped := r.since()
	sub.write(files{"code": "2\n"})
	if r.since().Digest == bumped.Digest {
		t.Error("uncommitted work after a bump left the digest alone")
	}
	sub.git("checkout", "code")
	r.git("update-index", "sub")
	r.git("commit", "--allow-empty", "--message=bump")
	for _, c := range []result{bumped, r.of("HEAD")} {
		c.has(reasons{"sub": change.Submodule})
		c.shows("sub", "-Subproject commit "+library.git("rev-parse", "HEAD"))
		c.shows("sub", "+Subproject commit "+sub.git("rev-parse", "HEAD"))
		if c.Ordinary || c.Digest != bumped.Digest {
			t.Errorf("%+v", c.Change)
		}
	}

	clone := r.clone()
	clone.git("tag", "--force", "base")
	clone.since().has(reasons{})
	clone.write(files{"sub/saved": "in a submodule that is not checked out\n"})
	clone.since().has(reasons{"sub": change.Submodule})
}

func TestNestedRepositoriesAreNamed(t *testing.T) {
	t.Parallel()
	r := newRepo(t, files{"was-a-file": "old\n", "was-one-too": "older\n"})
	r.remove("was-a-file", "was-one-too")
	want := reasons{"a": ""}
	hasCommit := map[string]bool{"new": false, "deep/full": true, "was-a-file": true, "was-one-too": false}
	for name, committed := range hasCommit {
		r.git("init", name)
		r.in(name).write(files{"inner": "INNER\n"})
		if committed {
			r.in(name).commit()
		}
		want[name] = change.NestedRepository
	}
	r.write(files{"a": "a\n"})
	c := r.since()
	c.has(want)
	c.shows("was-a-file", "-old\n")
	if strings.Contains(c.text(), "INNER") {
		t.Error(c.text())
	}
}

func TestWhatGitCannotStoreIsNamed(t *testing.T) {
	t.Parallel()
	needsUnix(t)
	r := newRepo(t, files{"pipe": "p\n"})
	r.remove("pipe")
	r.must(exec.CommandContext(t.Context(), "mkfifo", r.path("pipe")).Run())
	r.write(files{"x/.GIT/hook": "h\n", "git~1": "fine on Unix\n"})
	r.since().has(reasons{"pipe": change.Unreadable, "x/.GIT/hook": change.Unreadable, "git~1": ""})
}

func TestUnreadableFilesAreNamed(t *testing.T) {
	t.Parallel()
	needsUnix(t)
	if os.Geteuid() == 0 {
		t.Skip("root can read everything")
	}
	r := newRepo(t, files{"tracked": "t\n", "shut/old": "o\n"})
	r.write(files{"tracked": "edited\n", "untracked": "u\n", "closed/a": "a\n", "shut/old": "edited\n", "fine": "f\n"})
	want := reasons{"fine": ""}
	for _, name := range []string{"tracked", "untracked", "closed", "shut"} {
		r.must(os.Chmod(r.path(name), 0))
		t.Cleanup(func() { r.must(os.Chmod(r.path(name), 0o700)) })
		want[name] = change.Unreadable
	}
	r.since().has(want)
}
