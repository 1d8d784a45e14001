package plan

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/phrase"
)

// merge is one attempt to bring a worker into main.
type merge struct {
	Target string `json:"target"` // main's branch
	Base   string `json:"base"`   // main's commit
	Tip    string `json:"tip"`    // the worker's commit
	Commit string `json:"commit"`
	// Trial is what the gate runs on: Commit, less any plan or progress that
	// would overwrite the worker's untracked copy.
	Trial string `json:"trial"`
	// Plan is the plan in Commit, and Displaced what main's index held before that was staged.
	Plan      git.Entry  `json:"plan"`
	Displaced *git.Entry `json:"displaced,omitempty"`
}

func (m *merge) targetName() string { return strings.TrimPrefix(m.Target, "refs/heads/") }

// compute makes the merge commit without touching a checkout. files is the worker's inventory.
func (in *integration) compute(ctx context.Context, m *merge, files map[string]string) error {
	out, err := in.main.Run(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", m.Base, m.Tip)
	fields := git.Fields(out)
	if err != nil && (git.ExitCode(err) != 1 || len(fields) == 0) {
		return err
	}
	tree, conflicts, clean := fields[0], fields[1:], err == nil
	plan, own, log := planFile(in.slug), progressFile(in.slug), progressFile("")
	entries, err := in.main.List(ctx, tree, plan, own, log)
	if err != nil {
		return err
	}
	m.Plan = entries[plan]
	// Git cannot join two copies of the plan unless the worker's came by a commit.
	if planOnly := slices.Equal(conflicts, []string{plan}); m.Plan.IsFile() && (planOnly || clean && isLoose(files[plan])) {
		joined, whole, err := in.joinPlans(ctx, m)
		if err != nil {
			return err
		}
		if clean = clean || whole; whole {
			if tree, m.Plan, err = in.put(ctx, tree, plan, joined); err != nil {
				return err
			}
		}
	}
	if !clean {
		in.result.Conflicts = conflicts
		in.stop(OutcomeConflict, "it conflicts with "+m.targetName()+" in "+cmp.Or(phrase.Few(conflicts), "how folders were moved"),
			"in the worker, run `git merge "+m.targetName()+"`, settle the conflicts and commit; then integrate again")
		return nil
	}
	if tree, err = in.withProgress(ctx, tree, entries[log].IsFile(), m.Plan.IsFile()); err != nil {
		return err
	}
	if m.Commit, err = in.commit(ctx, m, tree); err != nil {
		return err
	}
	trial := tree
	for _, name := range []string{plan, own} {
		if isLoose(files[name]) && entries[name] != (git.Entry{}) {
			if trial, err = in.main.Put(ctx, trial, name, git.Entry{}); err != nil {
				return err
			}
		}
	}
	if m.Trial = m.Commit; trial != tree {
		m.Trial, err = in.commit(ctx, m, trial)
	}
	return err
}

// joinPlans merges the plan that main has committed with the worker's.
func (in *integration) joinPlans(ctx context.Context, m *merge) (joined []byte, whole bool, err error) {
	theirs, there, err := readIfThere(in.inWorker(planFile(in.slug)))
	if !there {
		return nil, false, err
	}
	ours, err := in.main.Load(ctx, m.Base, planFile(in.slug))
	if git.ExitCode(err) > 0 { // main has deleted it
		return nil, false, nil
	}
	joined, whole = mergePlans(in.Seed, ours, theirs)
	return joined, whole, err
}

// withProgress adds the worker's progress to a tracked progress.md, or to a new one if the plan is tracked.
// Either way it finds a file that cannot be read before main has moved.
func (in *integration) withProgress(ctx context.Context, tree string, tracked, planTracked bool) (string, error) {
	name := progressFile("")
	own, errOwn := readProgress(in.inWorker(progressFile(in.slug)))
	_, errMain := readProgress(in.path(name))
	isNew := planTracked && !tracked && !layout.Exists(in.path(name)) && !layout.Exists(in.inWorker(name)) &&
		!in.main.Ignored(ctx, []string{name})[name]
	err := cmp.Or(errOwn, errMain)
	if err != nil || !tracked && !isNew {
		return tree, err
	}
	var data []byte
	if tracked {
		data, err = in.main.Load(ctx, tree, name)
	}
	if err != nil {
		return "", err
	}
	log, err := parseProgress(in.path(name), data)
	if err != nil {
		return "", err
	}
	if grown := log.absorb(in.slug, own); !bytes.Equal(grown, data) {
		tree, _, err = in.put(ctx, tree, name, grown)
	}
	return tree, err
}

func (in *integration) put(ctx context.Context, tree, name string, data []byte) (string, git.Entry, error) {
	entry, err := in.main.Store(ctx, name, data)
	if err == nil {
		tree, err = in.main.Put(ctx, tree, name, entry)
	}
	return tree, entry, err
}

func (in *integration) commit(ctx context.Context, m *merge, tree string) (string, error) {
	args := []string{"commit-tree", tree, "-p", m.Base, "-p", m.Tip, "-m", "Merge branch '" + branchName(in.slug) + "'"}
	if sign, _ := in.main.Run(ctx, "config", "--type=bool", "commit.gpgSign"); sign == "true" { // it fails if that is unset
		args = append(args, "-S")
	}
	return in.main.Run(ctx, args...)
}
