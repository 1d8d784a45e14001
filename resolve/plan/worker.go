package plan

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/safefile"
)

// gitMinor is the first version 2.x of git that can merge without a checkout.
const gitMinor = 38

// worker is what git knows of one. Either part may be missing.
type worker struct {
	git.Worktree
	tip string // of its branch
}

func (w worker) present() bool { return w.Path != "" && layout.Exists(filepath.Join(w.Path, ".git")) }

// workers returns by slug the worker branches, and the worktrees that are in a worker's place or on its branch.
func (q *Queue) workers(ctx context.Context) (map[string]worker, error) {
	branches, err := q.main.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname)", branchRef(""))
	if err != nil {
		return nil, err
	}
	trees, err := q.main.Worktrees(ctx)
	if err != nil {
		return nil, err
	}
	workers := map[string]worker{}
	for line := range strings.Lines(branches) {
		tip, slug, _ := strings.Cut(strings.TrimSpace(line), " "+branchRef(""))
		if checkSlug(slug) != nil {
			continue
		}
		w := worker{tip: tip}
		i := slices.IndexFunc(trees, func(t git.Worktree) bool { return t.Ref == branchRef(slug) })
		if i < 0 {
			i = slices.IndexFunc(trees, func(t git.Worktree) bool { return t.Path == q.workerDir(slug) })
		}
		if i >= 0 {
			w.Worktree = trees[i]
		}
		workers[slug] = w
	}
	for _, t := range trees {
		if slug := filepath.Base(t.Path); t.Path == q.workerDir(slug) && workers[slug].tip == "" && layout.Exists(filepath.Join(t.Path, markerFile)) {
			workers[slug] = worker{Worktree: t}
		}
	}
	return workers, nil
}

func (q *Queue) workerDir(slug string) string {
	return filepath.Join(layout.RealPath(q.main.Dir+workersSuffix), slug)
}

// record is what we keep of a worker in git's folder, to carry on after a kill.
type record struct {
	Seed     []byte `json:"seed"`               // the plan as the worker got it
	Spawning string `json:"spawning,omitempty"` // the commit that an unfinished spawn starts from
	Merge    *merge `json:"merge,omitempty"`    // an unfinished integration
}

// job is a spawn or an integration, which holds its lock.
type job struct {
	*Queue
	record
	checkout
	gitDir string
	unlock func()
}

// begin locks a folder under git's, which leaves no file behind, and reads the worker's record.
func (q *Queue) begin(ctx context.Context, slug, lockDir string, wait time.Duration) (*job, error) {
	if err := checkSlug(slug); err != nil {
		return nil, err
	}
	if !layout.Exists(q.path(".git")) {
		return nil, diag.Errorf(diag.CodeNotFound, "workers need a git repository").At(q.main.Dir, 0).WithRemedy("run `git init`, and make a first commit")
	}
	if err := q.main.Require(ctx, gitMinor); err != nil {
		return nil, err
	}
	j := &job{Queue: q, checkout: checkout{slug, git.Repo{Dir: q.workerDir(slug), Env: q.main.Env}}}
	var err error
	if j.gitDir, err = q.main.Run(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir"); err != nil {
		return nil, err
	}
	if j.unlock, err = safefile.Lock(ctx, filepath.Join(j.gitDir, lockDir, "agentsmode"), "", wait); err != nil {
		return nil, err
	}
	data, there, err := readIfThere(j.recordPath())
	if there && json.Unmarshal(data, &j.record) != nil {
		err = diag.Errorf(diag.CodeSyntax, "the worker's record is damaged").At(j.recordPath(), 0).WithRemedy("delete the file, and try again")
	}
	if err != nil {
		j.unlock()
		return nil, err
	}
	return j, nil
}

func (j *job) recordPath() string {
	return filepath.Join(j.gitDir, "agentsmode-workers", j.slug+".json")
}

func (j *job) save() error {
	data, err := json.Marshal(j.record)
	if err != nil {
		return err
	}
	return write(j.recordPath(), data)
}

// forget ends a worker whose worktree is gone. Git deletes the branch only if it is still at tip.
func (j *job) forget(ctx context.Context, tip string) error {
	if tip != "" {
		if err := j.main.Change(ctx, "update-ref", "-d", branchRef(j.slug), tip); err != nil {
			return err
		}
	}
	_ = os.Remove(filepath.Dir(j.workerDir(j.slug))) // only if it is empty
	err := remove(j.recordPath())
	_ = os.Remove(filepath.Dir(j.recordPath()))
	return err
}

// reattach says how to give the worker's branch a worktree again.
func (j *job) reattach() string {
	return "run `git worktree prune`, then `git worktree add` with the path " + j.tree.Dir + " and " + branchName(j.slug)
}

// pick returns the sorted names of the files that match.
func pick(files map[string]string, match func(name, code string) bool) []string {
	names := []string{}
	for name, code := range files {
		if match(name, code) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// gitSaid returns git's own words for a failure, on one line.
func gitSaid(err error) string {
	if failed := new(git.Error); errors.As(err, &failed) {
		said, _, _ := strings.Cut(strings.TrimPrefix(failed.Stderr, "error: "), "\nPlease ")
		return fmt.Sprintf("%.500s", strings.Join(strings.Fields(said), " "))
	}
	return err.Error()
}
