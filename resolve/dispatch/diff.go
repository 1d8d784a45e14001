package dispatch

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
)

// maxDiff keeps a prompt below the 1 MiB that Codex accepts.
const maxDiff = 768 << 10

// plainDiff undoes the settings that would run a program or change the format.
var plainDiff = []string{"--no-ext-diff", "--no-textconv", "--no-color", "--relative", "--find-renames",
	"--submodule=short", "--src-prefix=a/", "--dst-prefix=b/"}

// change is what is to be reviewed: one commit, all since a merge base, or nothing.
type change struct {
	repo         git.Repo
	ref          string // as it was typed
	commit, base string // full hashes
}

// findChange turns the item's ref into a hash, which cannot read as a flag.
func findChange(ctx context.Context, cfg *agentsmode.Config, item Item, opts Options) (change, error) {
	c := change{repo: git.Repo{Dir: cfg.Location().Project, Env: opts.Provider.Env}, ref: cmp.Or(item.Base, item.Commit)}
	if c.ref == "" {
		return c, nil
	}
	if c.repo.Dir == "" {
		return c, badRequest("there is no project to take a diff of", "run it in a git repository, or name the project")
	}
	unknown := diag.Errorf(diag.CodeNotFound, "%q is no commit of this repository", c.ref).At(c.repo.Dir, 0).
		WithRemedy("check the name, or fetch it; in CI a branch is often origin/NAME, and needs the whole history")
	ref := strings.TrimSpace(c.ref)
	if strings.HasPrefix(ref, "-") || strings.HasPrefix(ref, "^") {
		return c, unknown
	}
	hash, err := c.repo.Resolve(ctx, ref+"^{commit}")
	switch {
	case err == nil && hash == "":
		return c, unknown
	case err != nil || item.Commit != "":
		c.commit = hash
		return c, err
	}
	if c.base, err = c.repo.Run(ctx, "merge-base", hash, "HEAD"); git.ExitCode(err) == 1 {
		err = diag.Errorf(diag.CodeNotFound, "%q and HEAD have no common ancestor", c.ref).At(c.repo.Dir, 0).
			WithRemedy("name another base or, in a shallow clone, run `git fetch --unshallow`")
	}
	return c, err
}

func (c change) diff(ctx context.Context, workItem string) (diff string, err error) {
	switch {
	case c.commit != "":
		diff, err = c.read(ctx, nil, slices.Concat([]string{"show", "--format=", "--no-show-signature", "--root", "-m", "--first-parent"}, plainDiff, []string{c.commit, "--"}))
	case c.base != "":
		diff, err = c.sinceBase(ctx, workItem)
	default:
		return "", nil
	}
	if err == nil && strings.TrimSpace(diff) == "" {
		err = badRequest("there is nothing to review: the diff for "+c.ref+" is empty", "name another base or commit").At(c.repo.Dir, 0)
	}
	return strings.ToValidUTF8(diff, "\uFFFD"), err
}

// sinceBase brings untracked files into the diff by announcing them in a copy of the index.
func (c change) sinceBase(ctx context.Context, workItem string) (string, error) {
	index, err := c.repo.Run(ctx, "rev-parse", "--git-path", "index")
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(index) {
		index = filepath.Join(realPath(c.repo.Dir), index)
	}
	scratch, err := os.MkdirTemp("", "agentsmode-index-")
	if err != nil {
		return "", cannotCopy(index, err)
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // the diff stands either way
	copied := filepath.Join(scratch, "index")
	if err := copyIndex(index, copied); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", cannotCopy(index, err)
	}
	env := []string{"GIT_INDEX_FILE=" + copied}
	if _, err := c.read(ctx, env, []string{"-c", "core.splitIndex=false", "add", "--intent-to-add", "--", "."}); err != nil {
		return "", err
	}
	args := slices.Concat([]string{"--no-literal-pathspecs", "diff"}, plainDiff, []string{c.base, "--", "."})
	// Earlier answers lie there, and no reviewer may see another's.
	if rel, ok := within(c.repo.Dir, workItem); ok {
		for _, name := range ownFiles(rel) {
			args = append(args, ":(exclude,literal)"+filepath.ToSlash(name))
		}
	}
	return c.read(ctx, env, args)
}

// within returns the path of dir from the project, if it lies there.
func within(project, dir string) (string, bool) {
	rel, err := filepath.Rel(realPath(project), realPath(dir))
	return rel, dir != "" && err == nil && filepath.IsLocal(rel)
}

func realPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	return layout.RealPath(path)
}

func cannotCopy(index string, err error) error {
	return diag.Errorf(diag.CodeFailed, "cannot copy git's index to take the diff: %v", err).At(index, 0).
		WithRemedy("check that you can read it, and write to the temporary folder")
}

// copyIndex keeps the time too, by which git knows which entries to distrust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// read returns git's output, and stops it once that is too much to review.
func (c change) read(ctx context.Context, env, args []string) (string, error) {
	limited, stop := context.WithCancel(ctx)
	defer stop()
	var stderr strings.Builder
	cmd := c.repo.Command(limited, append([]string{"-c", "core.quotePath=false"}, args...)...)
	cmd.Env, cmd.Stderr = append(cmd.Env, env...), &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", err
	}
	out, err := io.ReadAll(io.LimitReader(stdout, maxDiff+1))
	if len(out) > maxDiff {
		stop()
	}
	switch err = errors.Join(err, cmd.Wait()); {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case len(out) > maxDiff:
		return "", diag.Errorf(diag.CodeLimit, "the diff for %s is larger than %d KiB", c.ref, maxDiff>>10).At(c.repo.Dir, 0).
			WithRemedy("review it commit by commit or as a brigade, and have git ignore generated files")
	case err != nil:
		return "", diag.Errorf(diag.CodeFailed, "git cannot take the diff (%v): %.500s", err, strings.Join(strings.Fields(stderr.String()), " ")).
			At(c.repo.Dir, 0).WithRemedy("mend what git reports, and try again")
	}
	return string(out), nil
}
