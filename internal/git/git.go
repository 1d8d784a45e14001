// Package git runs the git command.
package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// Repo is a folder to run git in.
type Repo struct {
	Dir string
	Env []string // nil for this process's

	variables, flags []string
}

// WithEnv returns r with more NAME=value variables. Unlike those in Env, they may point git elsewhere.
func (r Repo) WithEnv(variables ...string) Repo {
	r.variables = slices.Concat(r.variables, variables)
	return r
}

// WithConfig returns r with key=value settings that override the user's.
func (r Repo) WithConfig(settings ...string) Repo {
	r.flags = slices.Clone(r.flags)
	for _, setting := range settings {
		r.flags = append(r.flags, "-c", setting)
	}
	return r
}

// Error is a git command that ran and failed.
type Error struct {
	diag.Diagnostic
	ExitCode int
	Stderr   string
}

// Unwrap returns the diagnostic.
func (e *Error) Unwrap() error { return e.Diagnostic }

// ExitCode returns the exit code of a git command that failed, and otherwise -1.
func ExitCode(err error) int {
	if failed := new(Error); errors.As(err, &failed) {
		return failed.ExitCode
	}
	return -1
}

// redirects are the variables by which a git hook would point us at its own repository.
var redirects = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_OBJECT_DIRECTORY"}

// Command returns a git command that takes paths literally, speaks English,
// asks nothing, and does not refresh the index just by looking.
func (r Repo) Command(ctx context.Context, args ...string) *exec.Cmd {
	flags := []string{"--literal-pathspecs", "--no-optional-locks", "-c", "core.fsmonitor=false"}
	cmd := exec.CommandContext(ctx, "git", slices.Concat(flags, r.flags, args)...)
	cmd.Dir = r.Dir
	cmd.Env = slices.Concat(r.Environ(), r.variables, []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0"})
	cmd.WaitDelay = time.Second
	return cmd
}

// Environ returns the environment, less what would point git at another repository.
func (r Repo) Environ() []string {
	env := slices.Clone(r.Env)
	if r.Env == nil {
		env = os.Environ()
	}
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(redirects, name)
	})
}

// Run returns a command's standard output, without its last newline.
func (r Repo) Run(ctx context.Context, args ...string) (string, error) {
	out, err := r.output(ctx, r.Command(ctx, args...), args[0])
	return strings.TrimSuffix(out, "\n"), err
}

// Pipe gives a command its input, and returns its exact output.
func (r Repo) Pipe(ctx context.Context, input string, args ...string) (string, error) {
	cmd := r.Command(ctx, args...)
	cmd.Stdin = strings.NewReader(input)
	return r.output(ctx, cmd, args[0])
}

// Stream gives a command its input, and hands its output to read as it comes.
// If read fails, the command is stopped. Warnings are what it wrote to standard error.
func (r Repo) Stream(
	ctx context.Context, input string, read func(io.Reader) error, args ...string,
) (warnings string, err error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var stderr strings.Builder
	output, sink := io.Pipe()
	cmd := r.Command(running, args...)
	cmd.Stdin = strings.NewReader(input)
	cmd.Stdout = sink
	cmd.Stderr = &stderr
	ended := make(chan error, 1)
	go func() {
		err := cmd.Run()
		err = r.explain(ctx, err, args[0], stderr.String())
		sink.CloseWithError(err) // so read learns why the output ended early
		ended <- err
	}()
	readErr := read(output)
	if readErr != nil {
		stop()
	}
	_, _ = io.Copy(io.Discard, output) // its error is the command's
	err = <-ended
	return stderr.String(), cmp.Or(readErr, err)
}

// Change runs a command that must not stop halfway, such as a checkout.
// Neither the end of ctx nor a signal to our process group reaches it.
func (r Repo) Change(ctx context.Context, args ...string) error {
	ctx = context.WithoutCancel(ctx)
	cmd := r.Command(ctx, args...)
	cmd.SysProcAttr = shielded()
	_, err := r.output(ctx, cmd, args[0])
	return err
}

func (r Repo) output(ctx context.Context, cmd *exec.Cmd, verb string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	err = r.explain(ctx, err, verb, stderr.String())
	if err != nil && ExitCode(err) == -1 {
		return "", err
	}
	return stdout.String(), err
}

// explain turns the way that a command ended into our error.
func (r Repo) explain(ctx context.Context, err error, verb, stderr string) error {
	var exit *exec.ExitError
	switch {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &exit):
		said := strings.TrimSpace(stderr)
		return &Error{ExitCode: exit.ExitCode(), Stderr: said, Diagnostic: diag.Errorf(diag.CodeFailed,
			"git %s failed: %.500s", verb, strings.Join(strings.Fields(said), " ")).At(r.Dir, 0).WithRemedy("mend what git reports, and try again")}
	default:
		return diag.Errorf(diag.CodeFailed, "cannot run git: %v", err).At(r.Dir, 0).WithRemedy("install git, and check that the folder exists")
	}
}

// Tracks reports whether git tracks the file at a path with no links in it.
// If there is a repository but git cannot say, it errs towards true.
func Tracks(ctx context.Context, path string, env []string) bool {
	if !mayBeTracked(filepath.Dir(path)) {
		return false
	}
	out, err := Repo{Dir: filepath.Dir(path), Env: env}.Run(ctx, "ls-files", "--", filepath.Base(path))
	return !IsNoRepository(err) && (err != nil || out != "")
}

// IsNoRepository reports whether a command failed because its folder is in none.
func IsNoRepository(err error) bool {
	failed := new(Error)
	return errors.As(err, &failed) && strings.Contains(failed.Stderr, "not a git repository")
}

// mayBeTracked spares starting git where there is no index above dir.
func mayBeTracked(dir string) bool {
	if _, err := os.Stat(dir); err != nil {
		return false
	}
	for ; ; dir = filepath.Dir(dir) {
		if info, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			if _, err := os.Stat(filepath.Join(dir, ".git", "index")); err == nil || !info.IsDir() {
				return true
			}
		}
		if filepath.Dir(dir) == dir {
			return false
		}
	}
}
