//go:build unix

package normalize_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/agentsmode/agents-mode/normalize"
)

const nobody = 65534

// TestWriterProcess is the body of the processes that the tests below start.
func TestWriterProcess(t *testing.T) {
	root := os.Getenv("WRITER_ROOT")
	if root == "" {
		t.Skip("runs only as a child of another test")
	}
	w := &world{t, root, optionsAt(root)}
	switch os.Getenv("WRITER_HINDRANCE") {
	case "full disk":
		w.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: 100}))
	case "read-only folder":
		if os.Getuid() == 0 {
			w.must(errors.Join(syscall.Setgid(nobody), syscall.Setuid(nobody)))
		}
	}
	_, _ = io.Copy(io.Discard, os.Stdin) // the parent lets all writers go at once
	_, err := normalize.Set(t.Context(), os.Getenv("WRITER_KEY"), "2", w.in(""))
	fmt.Println("result:", err)
	syscall.Exit(0) // at once: a hindered process cannot write its coverage
}

func (w *world) writer(key, hindrance string) *exec.Cmd {
	cmd := exec.CommandContext(w.Context(), os.Args[0], "-test.run=^TestWriterProcess$")
	cmd.Env = []string{"WRITER_ROOT=" + w.root, "WRITER_KEY=" + key, "WRITER_HINDRANCE=" + hindrance}
	return cmd
}

func TestConcurrentWritersLoseNothing(t *testing.T) {
	w := newWorld(t)
	gate, release, err := os.Pipe()
	w.must(err)
	writers := map[string]*exec.Cmd{}
	for i := range 32 {
		key := fmt.Sprintf("externalOpinionCounts.review.lane-%d", i)
		cmd := w.writer(key, "")
		cmd.Stdin, cmd.Stdout = gate, new(strings.Builder)
		w.must(cmd.Start())
		writers[key] = cmd
	}
	w.must(errors.Join(gate.Close(), release.Close()))
	for _, cmd := range writers {
		w.must(cmd.Wait())
		w.equal("result: <nil>\n", fmt.Sprint(cmd.Stdout))
	}
	values := w.values(w.opts.Host)
	for key := range writers {
		w.equal(key+"=2", key+"="+values[key])
	}
	w.wantOnly(localFile)
	w.wantCanonical(localFile)
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	for hindrance, cause := range map[string]error{"full disk": syscall.EFBIG, "read-only folder": syscall.EACCES} {
		t.Run(hindrance, func(t *testing.T) {
			const old = "mcpMode: force\n"
			w := newWorld(t, localFile, old)
			if folder := filepath.Dir(w.path(localFile)); hindrance == "read-only folder" {
				w.must(errors.Join(os.Chmod(filepath.Dir(w.root), 0o755), os.Chmod(w.root, 0o755), os.Chmod(folder, 0o555)))
				t.Cleanup(func() { w.must(os.Chmod(folder, 0o755)) })
			}
			out, err := w.writer("externalOpinionCounts.review.security", hindrance).CombinedOutput()
			if err != nil || !strings.Contains(string(out), "cannot write the file: "+cause.Error()) {
				t.Errorf("the writer ended with %v:\n%s", err, out)
			}
			w.equal(map[string]string{localFile: old}, w.files())
		})
	}
}

func TestModeAndOwnerAreKept(t *testing.T) {
	access := func(w *world, name string) []any {
		info, err := os.Stat(w.path(name))
		w.must(err)
		return []any{info.Mode(), info.Sys().(*syscall.Stat_t).Uid, info.Sys().(*syscall.Stat_t).Gid}
	}
	for _, mode := range []os.FileMode{0o600, 0o666, 0o750} {
		w := newWorld(t, localFile, untidy)
		w.must(os.Chmod(w.path(localFile), mode))
		if os.Getuid() == 0 {
			w.must(os.Chown(w.path(localFile), nobody, nobody))
		}
		before := access(w, localFile)
		w.equal(true, w.set("", "mcpMode", "auto").Written)
		w.equal(before, access(w, localFile))
	}
	w := newWorld(t, localLegacy, untidy)
	w.must(os.Chmod(w.path(localLegacy), 0o600))
	w.load()
	w.equal(access(w, localLegacy), access(w, localFile))
}
