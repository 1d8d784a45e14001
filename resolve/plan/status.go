package plan

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/layout"
)

// WorktreeState says where a plan's worker stands.
type WorktreeState string

// The states of a worker.
const (
	WorktreeNone     WorktreeState = "none"
	WorktreeActive   WorktreeState = "active"              // also with no commit yet
	WorktreeMerged   WorktreeState = "merged-but-unpruned" // main has all its commits
	WorktreeOrphaned WorktreeState = "orphaned"            // a branch with no worktree
	WorktreeDangling WorktreeState = "dangling-marker"     // its marker or its plan is gone, or they do not match
)

// RunState says where [Queue.Run] stands in a worker.
type RunState string

// The states of a run. There is none before the first, or between two tasks.
const (
	RunRunning     RunState = "running"
	RunStopped     RunState = "stopped"     // by itself, such as with a question
	RunInterrupted RunState = "interrupted" // by a kill or a cancel
)

// Status is the queue at a glance.
type Status struct {
	Plans       []Summary `json:"plans"`       // the active ones, and workers whose plan is gone, by slug
	Staged      []string  `json:"staged"`      // slugs
	Diagnostics diag.List `json:"diagnostics"` // an error for each file that could not be read, and the plans' warnings
}

// Summary is where one plan stands. While it has a worker, that is by the worker's copy.
type Summary struct {
	Slug         string        `json:"slug"`
	Title        string        `json:"title"`
	Phase        Phase         `json:"phase"` // done, if all its tasks are
	Done         int           `json:"done"`
	Total        int           `json:"total"`
	LastProgress string        `json:"lastProgress"`
	Worktree     WorktreeState `json:"worktree"`
	WorktreePath string        `json:"worktreePath"`
	Run          RunState      `json:"run,omitzero"`
	// Stopped says why a run stopped, and Question is the worker's, if it had one.
	Stopped  string `json:"stopped,omitzero"`
	Question string `json:"question,omitzero"`
}

// Status surveys the queue. It writes nothing, not even git's index, and waits for no lock.
func (q *Queue) Status(ctx context.Context) (Status, error) {
	slugs, errActive := slugsIn(q.path(harness))
	staged, errStaged := slugsIn(filepath.Dir(q.path(stagedFile(""))))
	err := cmp.Or(errActive, errStaged)
	var workers map[string]worker
	if err == nil && layout.Exists(q.path(".git")) {
		workers, err = q.workers(ctx)
	}
	if err != nil {
		return Status{}, err
	}
	slugs = slices.AppendSeq(slugs, maps.Keys(workers))
	slices.Sort(slugs)
	status := Status{Plans: []Summary{}, Staged: staged, Diagnostics: diag.List{}}
	for _, slug := range slices.Compact(slugs) {
		w := workers[slug]
		summary, problems := q.summarize(slug, w)
		if summary.Worktree, err = q.state(ctx, slug, w); err != nil {
			return Status{}, err
		}
		if w.present() {
			problems = append(problems, diag.From(summary.addRun(ctx))...)
		}
		status.Plans, status.Diagnostics = append(status.Plans, summary), append(status.Diagnostics, problems...)
	}
	return status, nil
}

func (q *Queue) summarize(slug string, w worker) (Summary, diag.List) {
	s := Summary{Slug: slug}
	var problems diag.List
	trees := []string{q.main.Dir}
	if w.present() {
		s.WorktreePath, trees = w.Path, []string{w.Path, q.main.Dir}
	}
	if i := slices.IndexFunc(trees, func(tree string) bool { return layout.Exists(filepath.Join(tree, planFile(slug))) }); i >= 0 {
		p, _, err := load(trees[i], slug)
		s.Title, s.Phase, s.Done, s.Total = p.Title, p.Phase, p.Ticked(), len(p.Tasks)
		problems = slices.Concat(diag.From(err), p.Warnings)
		if s.Total > 0 && s.Done == s.Total {
			s.Phase = PhaseDone
		}
	}
	for _, tree := range trees {
		if log, err := readProgress(filepath.Join(tree, progressFile(slug))); err != nil {
			problems = append(problems, diag.From(err)...)
		} else if s.LastProgress = lastLine(log.lines); s.LastProgress != "" {
			return s, problems
		}
	}
	if log, err := readProgress(q.path(progressFile(""))); err == nil {
		s.LastProgress = lastLine(log.section(slug))
	}
	return s, problems
}

// addRun says where the worker's runner stands.
func (s *Summary) addRun(ctx context.Context) error {
	record, err := readRun(ownGitDir(s.WorktreePath))
	if record.State == stateIdle {
		return err
	}
	unlock, err := lockRunner(ctx, s.WorktreePath, 50*time.Millisecond)
	if errors.Is(err, diag.CodeLocked) {
		s.Run = RunRunning
		return nil
	}
	if err != nil {
		return err
	}
	unlock()
	p, _, _ := load(s.WorktreePath, s.Slug) // its errors are reported already
	switch next, _ := p.nextForAgent(); {
	case !record.isOn(next) && record.State != stateCommitting && record.State != stateInTurn: // a person has finished that task
	case record.Stopped == "":
		s.Run = RunInterrupted
	default:
		s.Run, s.Stopped, s.Question = RunStopped, record.Stopped, record.Question
	}
	return nil
}

func (q *Queue) state(ctx context.Context, slug string, w worker) (WorktreeState, error) {
	if !w.present() {
		if w.tip != "" {
			return WorktreeOrphaned, nil
		}
		return WorktreeNone, nil
	}
	if bound, _, _ := readMarker(w.Path); bound != slug || !layout.Exists(q.path(planFile(slug))) || !layout.Exists(filepath.Join(w.Path, planFile(slug))) {
		return WorktreeDangling, nil
	}
	if w.tip == "" {
		return WorktreeActive, nil
	}
	merged, err := q.main.Contains(ctx, "HEAD", w.tip)
	if merged {
		merged, err = q.hasWorked(ctx, slug, w.tip)
	}
	if merged {
		return WorktreeMerged, nil
	}
	return WorktreeActive, err
}

// hasWorked tells a merged worker from a fresh one: main holds the tip of either.
func (q *Queue) hasWorked(ctx context.Context, slug, tip string) (bool, error) {
	log, err := q.main.Run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", branchRef(slug), "--")
	switch {
	case err != nil || strings.Contains(log, tip+" branch: Created"):
		return false, err
	case strings.Contains(log, tip+" commit"):
		return true, nil
	}
	// A worker that only caught up with main is on main's own line.
	line, err := q.main.Run(ctx, "rev-list", "--first-parent", "HEAD", "--not", tip+"^@", "--")
	return err == nil && !strings.Contains(line, tip), err
}
