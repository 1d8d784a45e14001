package plan

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/markdown"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/resolve/loop"
)

// runRecord is what a runner keeps of the task that it is on, in the worktree's own git folder. The zero value is for none.
type runRecord struct {
	Version int    `json:"version"`
	Number  int    `json:"number,omitzero"`
	Title   string `json:"title,omitzero"`
	Stage   stage  `json:"stage,omitzero"`
	// Head is the commit that the agent's turn began at, or that ours is to follow.
	Head string `json:"head,omitzero"`
	// Open holds the titles of the open tasks, while the agent has its turn.
	Open []string `json:"open,omitzero"`
	// Files holds a hash of each uncommitted file, as the runner stopped or the task passed. After a kill it is nil.
	Files map[string]string `json:"files,omitzero"`
	// Litter names those of them that the agent did not make, such as the gate's output.
	Litter []string `json:"litter,omitzero"`
	// Stopped says why the runner stopped by itself.
	Stopped  string     `json:"stopped,omitzero"`
	Question string     `json:"question,omitzero"`
	Answers  []exchange `json:"answers,omitzero"`
}

type exchange struct {
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

// stage says how far a task has come.
type stage string

const (
	stageWorking stage = "working"
	stageWorked  stage = "worked" // the gate and the review are next
	stagePassed  stage = "passed" // the tick and the commit are next
)

func (r runRecord) isOn(t Task) bool { return r.Number == t.Number && r.Title == t.Title }

// runner is the one process that works through a plan.
type runner struct {
	*Queue
	checkout
	gitDir string // the worktree's own
	unlock func()
	record runRecord

	cfg    *agentsmode.Config
	opts   RunOptions
	tokens int
	// inherited holds the work on this task that an earlier run left.
	inherited []string
	// isCommitted says that a person has committed the work that the last run left.
	isCommitted bool
}

func runFile(gitDir string) statefile.File[runRecord] {
	return statefile.File[runRecord]{State: gitDir, Kind: "agentsmode", Name: "run"}
}

// ownGitDir returns the git folder of a linked worktree, or "".
func ownGitDir(tree string) string { return layout.Pointer(filepath.Join(tree, ".git"), "gitdir: ") }

// lockRunner keeps runners out of a worker. The error is [diag.CodeLocked] if one is at work.
func lockRunner(ctx context.Context, tree string, patience time.Duration) (unlock func(), err error) {
	gitDir := ownGitDir(tree)
	if !layout.Exists(gitDir) {
		return func() {}, nil
	}
	unlock, err = safefile.TryHold(ctx, gitDir, "", patience)
	if errors.Is(err, diag.CodeLocked) {
		err = diag.Errorf(diag.CodeLocked, "`agentsmode worker run` is at work in this worker, and does that itself").At(tree, 0).
			WithRemedy("wait for it to end, or stop it")
	}
	return unlock, err
}

// presentWorker returns the checkout of a worker that is there, and on its branch.
func (q *Queue) presentWorker(ctx context.Context, slug string) (checkout, error) {
	if err := checkSlug(slug); err != nil {
		return checkout{}, err
	}
	workers, err := q.workers(ctx)
	if err != nil {
		return checkout{}, err
	}
	w := workers[slug]
	if !w.present() || w.Path == q.main.Dir {
		return checkout{}, diag.Errorf(diag.CodeNotFound, "the plan %q has no worker", slug).At(q.main.Dir, 0).
			WithRemedy("make one with `agentsmode worker spawn " + slug + "`")
	}
	return checkout{slug, git.Repo{Dir: w.Path, Env: q.main.Env}}, nil
}

func (q *Queue) newRunner(ctx context.Context, slug string) (*runner, error) {
	c, err := q.presentWorker(ctx, slug)
	if err != nil {
		return nil, err
	}
	r := &runner{Queue: q, checkout: c, gitDir: ownGitDir(c.tree.Dir)}
	r.unlock, err = lockRunner(ctx, c.tree.Dir, time.Second)
	if err != nil {
		return nil, err
	}
	r.record, err = runFile(r.gitDir).Read()
	if err != nil {
		r.unlock()
		return nil, err
	}
	return r, nil
}

func (r *runner) save(ctx context.Context, record runRecord) error {
	record.Version = statefile.Version
	r.record = record
	return runFile(r.gitDir).Update(ctx, func() (runRecord, error) { return record, nil })
}

// recover puts right what a kill has left, and refuses work that is not the runner's own.
func (r *runner) recover(ctx context.Context) error {
	// A commit of ours outlives a kill.
	for deadline := time.Now().Add(patience); r.record.Stage == stagePassed && time.Now().Before(deadline); {
		if !layout.Exists(filepath.Join(r.gitDir, "index.lock")) {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	if _, err := r.head(ctx); err != nil {
		return err
	}
	if r.record.Open != nil {
		if err := r.afterTurn(ctx); err != nil {
			return err
		}
	}
	files, err := r.hashes(ctx)
	if err != nil || r.record.Number > 0 && r.record.Files == nil {
		return err
	}
	if foreign := pick(files, func(name, hash string) bool { return r.record.Files[name] != hash }); len(foreign) > 0 {
		return diag.Errorf(diag.CodeUnsafe, "the worker has uncommitted work that is not its runner's: %s", phrase.Few(foreign)).At(r.tree.Dir, 0).
			WithRemedy("commit it there, or move it away")
	}
	head, _ := r.head(ctx) // it was read above
	edited := pick(r.record.Files, func(name, hash string) bool { return r.hash(name) != hash })
	r.isCommitted = head != r.record.Head && len(r.record.Files) > len(r.record.Litter) && len(edited) == 0
	if head == r.record.Head && len(files) < len(r.record.Files) {
		r.record.Stage = stageWorking // some of the work is gone
		return r.untick(ctx, []string{r.record.Title})
	}
	return nil
}

func (r *runner) hasUncommitted(ctx context.Context) bool {
	names, _ := r.uncommitted(ctx) // without them, the turn is taken again
	return len(names) > 0
}

func (r *runner) hashes(ctx context.Context) (map[string]string, error) {
	names, err := r.uncommitted(ctx)
	hashes := make(map[string]string, len(names))
	for _, name := range names {
		hashes[name] = r.hash(name)
	}
	return hashes, err
}

func (r *runner) hash(name string) string {
	data, _ := os.ReadFile(r.inWorker(name)) // what is deleted, or no file, counts as empty
	return fmt.Sprintf("%x", sha256.Sum256(data))[:16]
}

func (r *runner) beforeTurn(ctx context.Context) error {
	p, _, errPlan := load(r.tree.Dir, r.slug)
	head, errHead := r.head(ctx)
	record := r.record
	record.Stage, record.Head, record.Question, record.Open = stageWorking, head, "", []string{}
	for _, t := range p.Tasks {
		if !t.Done {
			record.Open = append(record.Open, t.Title)
		}
	}
	if err := cmp.Or(errPlan, errHead); err != nil {
		return err
	}
	return r.save(ctx, record)
}

// afterTurn takes back the agent's ticks, and leaves what it committed as uncommitted work.
func (r *runner) afterTurn(ctx context.Context) error {
	head, err := r.head(ctx)
	if err != nil {
		return err
	}
	if head != r.record.Head {
		if err := r.checkHistory(ctx, head); err != nil {
			return err
		}
		if err := r.tree.Change(ctx, "reset", "--quiet", r.record.Head, "--"); err != nil {
			return err
		}
	}
	if err := r.untick(ctx, r.record.Open); err != nil {
		return err
	}
	record := r.record
	record.Open = nil
	return r.save(ctx, record)
}

// checkHistory refuses a branch that has lost commits in the agent's turn, or gained those of another branch.
func (r *runner) checkHistory(ctx context.Context, head string) error {
	goesOn, errOld := r.tree.Contains(ctx, head, r.record.Head)
	all, errAll := r.tree.Run(ctx, "rev-list", head, "^"+r.record.Head)
	own, errOwn := r.tree.Run(ctx, "rev-list", head, "^"+r.record.Head, "--not", "--exclude="+branchName(r.slug), "--branches")
	if err := cmp.Or(errOld, errAll, errOwn); err != nil || goesOn && all == own {
		return err
	}
	return diag.Errorf(diag.CodeUnsafe, "the agent has rewritten the worker's branch, or merged another into it").At(r.tree.Dir, 0).
		WithRemedy(fmt.Sprintf("look at what it did, and go back with `git reset --keep %.12s` there", r.record.Head))
}

// untick opens a task for each of the titles. To take a task out of the plan would finish it too, so that is refused.
func (r *runner) untick(ctx context.Context, titles []string) error {
	unlock, err := lockHarness(ctx, r.tree.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	p, data, err := load(r.tree.Dir, r.slug)
	if err != nil {
		return err
	}
	// Of tasks with one title, the open ones were the last.
	left := slices.Clone(p.Tasks)
	slices.Reverse(left)
	for _, title := range titles {
		i := slices.IndexFunc(left, func(t Task) bool { return t.Title == title })
		if i < 0 {
			return diag.Errorf(diag.CodeUnsafe, "the open task %.80q left the plan during the agent's turn", title).At(p.Path, 0).
				WithRemedy("put it back or, if that is meant, delete " + runFile(r.gitDir).Path() + " and commit the work")
		}
		if left[i].Done {
			data, err = setBox(p.Path, data, left[i], false)
		}
		if err != nil {
			return err
		}
		left = slices.Delete(left, i, i+1)
	}
	return write(p.Path, data)
}

// pause notes why the runner stops, and which work it leaves.
func (r *runner) pause(ctx context.Context, result loop.Result) (err error) {
	if r.record.Open != nil {
		return nil // the agent's turn could not be put right, so the next run tries again
	}
	record := r.record
	record.Files, err = r.hashes(ctx)
	record.Litter = r.litter(record.Files, result)
	if result.Reason != loop.ReasonInterrupted {
		record.Stopped, record.Question = result.Detail, result.Question
	}
	if result.Gate == "" && len(record.Files) == 0 && len(record.Answers) == 0 {
		record = runRecord{} // it never began
	}
	return cmp.Or(err, r.save(ctx, record))
}

// litter returns the files that neither an earlier run's agent made, nor this one's.
func (r *runner) litter(files map[string]string, result loop.Result) []string {
	made := slices.Clone(r.inherited)
	for _, round := range result.Rounds {
		if round.Work != nil && round.Work.Changed == nil {
			return nil // they could not be listed
		} else if round.Work != nil {
			made = append(made, round.Work.Changed...)
		}
	}
	return pick(files, func(name, _ string) bool { return !slices.Contains(made, name) })
}

// commit ticks the task and commits it. Each step can be taken twice.
func (r *runner) commit(ctx context.Context, task Task) (string, error) {
	if r.record.Stage != stagePassed {
		record := r.record
		head, errHead := r.head(ctx)
		files, errFiles := r.hashes(ctx)
		record.Stage, record.Head, record.Files = stagePassed, head, files
		if err := cmp.Or(errHead, errFiles, r.save(ctx, record)); err != nil {
			return "", err
		}
	}
	logPath := r.inWorker(progressFile(r.slug))
	log, err := readProgress(logPath)
	if err == nil && !strings.HasSuffix(lastLine(log.lines), doneEntry(task)) {
		err = r.untick(ctx, []string{task.Title}) // a kill came between the tick and its line
	}
	if err == nil {
		_, err = recordDone(ctx, r.tree.Dir, r.slug, task)
	}
	if err != nil {
		return "", err
	}
	if err := r.commitAll(ctx, task); err != nil {
		record := r.record
		record.Stage, record.Stopped = stageWorked, "git would not commit it"
		undone := errors.Join(r.untick(ctx, []string{task.Title}), write(logPath, log.data), r.save(ctx, record))
		return "", errors.Join(diag.Errorf(diag.CodeFailed, "the task has passed, but git would not commit it: %s", cmp.Or(gitSaid(err), "a hook refused")).
			At(r.tree.Dir, 0).WithRemedy("see to that, and run it again"), undone)
	}
	head, err := r.head(ctx)
	return head, cmp.Or(err, r.save(ctx, runRecord{}))
}

// commitAll takes the plan and its progress along only if git tracks the plan.
func (r *runner) commitAll(ctx context.Context, task Task) error {
	files, err := r.inventory(ctx)
	if err != nil {
		return err
	}
	names := pick(files, func(name, code string) bool {
		return code != git.Ignored && name != markerFile && (!r.isOurs(name) || !isLoose(files[planFile(r.slug)]))
	})
	if len(names) == 0 {
		return nil
	}
	untracked := slices.DeleteFunc(names, func(name string) bool { return files[name] != git.Untracked })
	if len(untracked) > 0 {
		_, err := r.tree.Pipe(ctx, strings.Join(untracked, "\x00"), "add", "--pathspec-from-file=-", "--pathspec-file-nul")
		if err != nil {
			return err
		}
	}
	body := fmt.Sprintf("Task %d of the plan %s.", task.Number, r.slug)
	return r.tree.Change(ctx, "commit", "--quiet", "--all", "--cleanup=whitespace", "-m", cmp.Or(task.Title, body), "-m", body)
}

func doneEntry(task Task) string {
	return fmt.Sprintf("task %d done: %s", task.Number, markdown.Text(task.Title))
}
