package agentsmode_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
)

// These tests use real files and a fake clock. synctest.Test fails if a
// goroutine outlives it, so each one also checks for leaks.

const (
	watchedFile = "home/project/.claude/.agents-mode.yaml"
	watchPoll   = 250 * time.Millisecond
)

type watchCall struct {
	cfg *agentsmode.Config
	err error
}

type watcher struct {
	t     *testing.T
	opts  agentsmode.Options
	calls chan watchCall
}

func startWatch(t *testing.T, opts agentsmode.Options) watcher {
	w := watcher{t, opts, make(chan watchCall, 100)}
	done := make(chan error)
	go func() {
		done <- agentsmode.Watch(t.Context(), opts, func(cfg *agentsmode.Config, err error) { w.calls <- watchCall{cfg, err} })
	}()
	t.Cleanup(func() {
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("Watch returned %v", err)
		}
	})
	synctest.Wait()
	return w
}

// expect lets time pass, and checks how many calls came meanwhile.
func (w watcher) expect(calls int, within time.Duration) {
	w.t.Helper()
	time.Sleep(within)
	synctest.Wait()
	if len(w.calls) != calls {
		w.t.Fatalf("%d calls within %v, want %d", len(w.calls), within, calls)
	}
}

// next expects exactly one call, which agrees with Load.
func (w watcher) next() watchCall {
	w.t.Helper()
	w.expect(1, 2*watchPoll)
	w.expect(1, 4*watchPoll)
	call := <-w.calls
	want, err := agentsmode.Load(w.opts)
	equal(w.t, "errors", diag.From(err), diag.From(call.err))
	if err == nil {
		equal(w.t, "leaves", want.Leaves(""), call.cfg.Leaves(""))
		equal(w.t, "files", want.Files(), call.cfg.Files())
		equal(w.t, "warnings", want.Warnings(), call.cfg.Warnings())
		equal(w.t, "location", want.Location(), call.cfg.Location())
	}
	return call
}

func (w watcher) nextMode(want agentsmode.Mode) *agentsmode.Config {
	w.t.Helper()
	call := w.next()
	if call.err != nil {
		w.t.Fatal(call.err)
	}
	equal(w.t, "delegationMode", want, call.cfg.Settings().DelegationMode)
	return call.cfg
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWatchSeesEveryLayerComeAndGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDisk(t)
		opts := d.options(agentsmode.HostClaude)
		opts.Override.MCPMode, opts.Program.ParallelMode = agentsmode.ModeForce, agentsmode.ModeForce
		w := startWatch(t, opts)
		w.expect(1, 10*time.Millisecond)
		files := w.nextMode(agentsmode.ModeManual).Files()
		if len(files) < 6 {
			t.Fatalf("only %v are looked for", files)
		}
		if entries, err := os.ReadDir(opts.Project); err != nil || len(entries) > 0 {
			t.Errorf("the project holds %v, error %v", entries, err)
		}
		for _, f := range files {
			succeed(t, os.MkdirAll(filepath.Dir(f.Path), 0o755))
			succeed(t, os.WriteFile(f.Path, []byte(`{"defaultReasoningEffort": "high"}`), 0o644))
			equal(t, "rank", f.Rank, w.next().cfg.Origin("defaultReasoningEffort").Rank)
			succeed(t, os.Remove(f.Path))
			equal(t, "no file", true, w.next().cfg.NoFile())
		}
	})
}

func TestWatchGoesByContent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDisk(t)
		path, stamp := d.path(watchedFile), time.Unix(1e9, 0)
		d.write(watchedFile, "delegationMode: force\n")
		succeed(t, os.Chtimes(path, stamp, stamp))
		w := startWatch(t, d.options(agentsmode.HostClaude))
		w.nextMode(agentsmode.ModeForce)

		d.write(watchedFile, "delegationMode:  auto\n") // the same size
		succeed(t, os.Chtimes(path, stamp, stamp))
		w.nextMode(agentsmode.ModeAuto)

		d.write("new", "delegationMode: force\n")
		succeed(t, os.Rename(d.path("new"), path))
		w.nextMode(agentsmode.ModeForce)

		d.write("new", "delegationMode: force\n")
		succeed(t, os.Rename(d.path("new"), path))
		succeed(t, os.Chtimes(path, stamp, stamp))
		d.write("home/project/.agents/.agents-mode.yaml", "delegationMode: auto\n") // another host's
		w.expect(0, 10*watchPoll)

		d.write(watchedFile, "# the origin moves\ndelegationMode: force\n")
		equal(t, "line", 2, w.nextMode(agentsmode.ModeForce).Origin("delegationMode").Line)

		d.write(watchedFile, "")
		equal(t, "no file", false, w.nextMode(agentsmode.ModeManual).NoFile())
	})
}

func TestWatchFollowsLinks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDisk(t)
		d.write("a", "delegationMode: force\n")
		d.write("b", "delegationMode: auto\n")
		d.write("home/.agents-mode.yaml", "delegationMode: auto\n")
		d.link(watchedFile, "a")
		w := startWatch(t, d.options(agentsmode.HostClaude))
		w.nextMode(agentsmode.ModeForce)
		for _, target := range []string{"b", "home/.agents-mode.yaml", "missing"} {
			succeed(t, os.Remove(d.path(watchedFile)))
			d.link(watchedFile, target)
			w.nextMode(agentsmode.ModeAuto)
		}
		d.write("missing", "delegationMode: force\n")
		w.nextMode(agentsmode.ModeForce)
	})
}

func TestWatchPassesOverASaveInProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const whole = "mcpMode: force\ndelegationMode: force\n"
		d := newDisk(t)
		d.write(watchedFile, "") // caught at the very start
		w := startWatch(t, d.options(agentsmode.HostClaude))
		d.write(watchedFile, whole)
		w.nextMode(agentsmode.ModeForce)

		// Each state lasts for one look. The first two parse, and the third does not.
		for _, part := range []string{"", "mcpMode: force\n", "mcpMode: force\ndelegationMode: fo", whole} {
			d.write(watchedFile, part)
			w.expect(0, watchPoll)
		}
		succeed(t, os.Remove(d.path(watchedFile)))
		w.expect(0, watchPoll)
		d.write(watchedFile, "delegationMode: auto\n")
		w.nextMode(agentsmode.ModeAuto)
	})
}

func TestWatchKeepsTheLastGoodConfig(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDisk(t)
		d.write(watchedFile, "delegationMode: [\n")
		w := startWatch(t, d.options(agentsmode.HostClaude))
		broken := func(code diag.Code, want *agentsmode.Config) {
			t.Helper()
			if call := w.next(); call.cfg != want || !errors.Is(call.err, code) {
				t.Errorf("got %p and %v, want %p and %s", call.cfg, call.err, want, code)
			}
		}
		broken(diag.CodeSyntax, nil)
		d.write(watchedFile, "delegationMode: force\n")
		good := w.nextMode(agentsmode.ModeForce)

		d.write(watchedFile, "delegationMode: forse\n")
		broken(diag.CodeInvalidValue, good)
		succeed(t, os.Remove(d.path(watchedFile)))
		d.mkdir(watchedFile)
		broken(diag.CodeUnreadable, good)

		succeed(t, os.Remove(d.path(watchedFile)))
		d.write(watchedFile, "delegationMode: force\n")
		w.nextMode(agentsmode.ModeForce) // the caller must hear that the error is over
	})
}

func TestWatchKeepsItsHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDisk(t)
		w := startWatch(t, d.options(""))
		at := w.next().cfg.Location()
		d.write("home/project/.agents/.agents-mode.yaml", "delegationMode: force\n")
		equal(t, "a new load's host", agentsmode.HostCodex, mustLoad(t, w.opts).Host())
		d.write("home/.agents-mode.yaml", "mcpMode: force\n")
		w.expect(1, 2*watchPoll)
		equal(t, "location", at, (<-w.calls).cfg.Location())
	})
}

func TestWatchReturnsWithoutACall(t *testing.T) {
	d := newDisk(t)
	never := func(*agentsmode.Config, error) { t.Error("update was called") }
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := agentsmode.Watch(ended, d.options(agentsmode.HostClaude), never); !errors.Is(err, context.Canceled) {
		t.Errorf("an ended context gave %v", err)
	}
	opts := d.options(agentsmode.HostClaude)
	opts.Project = d.path("missing")
	if err := agentsmode.Watch(t.Context(), opts, never); !errors.Is(err, diag.CodeUnreadable) {
		t.Errorf("a missing project gave %v", err)
	}
}

func TestWatchWithConcurrentDecisions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDisk(t)
		save := func(mode agentsmode.Mode) {
			d.write(watchedFile, fmt.Sprintf("delegationMode: %s\nparallelMode: %[1]s\n", mode))
		}
		save(agentsmode.ModeForce)
		ctx, cancel := context.WithCancel(t.Context())
		var (
			running sync.WaitGroup
			current atomic.Pointer[agentsmode.Config]
		)
		defer running.Wait()
		defer cancel()
		running.Go(func() {
			_ = agentsmode.Watch(ctx, d.options(agentsmode.HostClaude), func(cfg *agentsmode.Config, _ error) { current.Store(cfg) })
		})
		time.Sleep(watchPoll)
		for range 4 {
			running.Go(func() {
				for ; ctx.Err() == nil; time.Sleep(watchPoll / 25) {
					got, err := resolve.Decide(current.Load(), resolve.Request{Lane: agentsmode.LaneSecurityReview}, resolve.Facts{})
					if err != nil || got.Modes.Delegation == agentsmode.ModeManual || got.Modes.Parallel != got.Modes.Delegation {
						t.Errorf("decided on %+v, error %v", got.Modes, err)
						return
					}
				}
			})
		}
		for i := range 10 {
			mode := []agentsmode.Mode{agentsmode.ModeAuto, agentsmode.ModeForce}[i%2]
			d.write(watchedFile, "delegationMode: "+string(mode)+"\n")
			time.Sleep(watchPoll)
			d.write(watchedFile, "delegationMode: [\n")
			time.Sleep(2 * watchPoll)
			save(mode)
			time.Sleep(2 * watchPoll)
			equal(t, "delegationMode", mode, current.Load().Settings().DelegationMode)
		}
	})
}
