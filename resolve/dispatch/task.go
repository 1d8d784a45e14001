package dispatch

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve"
)

// Task is what is asked. A review that has a Base or a Commit needs no Prompt.
type Task struct {
	Prompt string
	// Base adds the diff from the merge base with this ref to the working tree,
	// with untracked files, and without any work item's records.
	Base string
	// Commit adds the diff of one commit. A review with no Prompt then goes to
	// Codex's own review command, where the route is Codex, and no definition of the role has to go along.
	Commit string
	// Subject names what the task is about. In a ledger, a PASS closes only objections with the same subject.
	Subject string
	// FailOn asks a reviewer for findings, and says from which severity one holds the gate.
	// If it is empty, the reviewer is asked for prose and a verdict line.
	FailOn agentsmode.Severity
	// Dir is the checkout to work on, if that is not the config's project. The
	// policy and the trust stay the config's.
	Dir string
	// Checkpoint, if set, lets a repeat of this task reuse what this run finishes.
	Checkpoint *Checkpoint
}

func (t Task) item() Item {
	return Item{Prompt: t.Prompt, Base: t.Base, Commit: t.Commit, Subject: t.Subject, dir: t.Dir, failOn: t.FailOn}
}

// project returns the folder that an item works on, or "" if there is none.
func (item Item) project(cfg *agentsmode.Config) string {
	if item.dir == "" {
		return cfg.Location().Project
	}
	dir, _ := filepath.Abs(item.dir) // checkProject reports a folder that cannot be found
	return dir
}

const maxPrompt = 8 << 20

// ReadPrompt returns a prompt of up to 8 MiB as text, however an editor or a shell
// saved it. name is for errors.
func ReadPrompt(name string, r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxPrompt+1))
	switch {
	case err != nil:
		return "", diag.Errorf(diag.CodeUnreadable, "cannot read the prompt: %v", err).At(name, 0).WithRemedy("name a file that holds it")
	case len(data) > maxPrompt:
		return "", textfile.TooLarge(name, maxPrompt)
	}
	text, err := textfile.Decode(name, data)
	if err == nil && strings.TrimSpace(text.Body) == "" {
		err = fault.BadRequest("the prompt is empty", "write in it what is to be done").At(name, 0)
	}
	return text.Body, err
}

// check reports an item that cannot be run.
func (item Item) check(cfg *agentsmode.Config, d resolve.Decision, opts Options) error {
	err := item.checkTask(d)
	if err != nil {
		return err
	}
	return item.checkProject(cfg, d, opts)
}

// checkTask reports a task that cannot be put to a decision's routes.
func (item Item) checkTask(d resolve.Decision) error {
	switch {
	case item.Base != "" && item.Commit != "":
		return fault.BadRequest("there is both a base and a commit", "give one of the two")
	case item.failOn != "" && !slices.Contains(contract.Severities, string(item.failOn)):
		return fault.BadRequest("FailOn is no severity", "use one of: "+strings.Join(contract.Severities, ", "))
	case strings.TrimSpace(item.Prompt) != "":
		return nil
	case item.Base == "" && item.Commit == "":
		return fault.BadRequest("the prompt is empty", "give a prompt or, for a review, a base or a commit")
	case d.Status == resolve.StatusExternal && d.ExecutionRole != resolve.ExecutionExternalReviewer:
		return fault.BadRequest("the prompt is empty, and only a review can do with a diff alone", "give a prompt")
	default:
		return nil
	}
}

// checkProject refuses a folder that is not there, and a writer whose work would be deleted with its neutral folder.
func (item Item) checkProject(cfg *agentsmode.Config, d resolve.Decision, opts Options) error {
	project := item.project(cfg)
	if item.dir != "" {
		if info, err := os.Stat(project); err != nil || !info.IsDir() {
			return fault.BadRequest("the task's Dir is not a folder", "give the path of a checkout").At(item.dir, 0)
		}
	}
	if d.Status == resolve.StatusExternal && writes(d) && project == "" && opts.Launch == nil {
		return fault.BadRequest("there is no project for "+string(d.Routes[0].Candidate)+" to write in", "run it in a project's folder, or name one with --project")
	}
	return nil
}

func writes(d resolve.Decision) bool {
	return slices.ContainsFunc(d.Routes, func(r resolve.Route) bool { return !r.ReadOnly })
}
