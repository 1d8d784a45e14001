package mcpserver

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

type runInput struct {
	inFolder
	Task     string          `json:"task,omitempty" jsonschema:"the whole task; the agent sees nothing else of this conversation. Only a review of a base or a commit can do without"`
	Profile  agentsmode.Tier `json:"profile,omitempty" jsonschema:"the task's tier, COMPLEX, MID or ROUTINE; classified from the task if absent"`
	Role     string          `json:"role,omitempty" jsonschema:"a role, such as security-reviewer"`
	Lane     agentsmode.Lane `json:"lane,omitempty" jsonschema:"a lane, such as review.pre-pr"`
	Base     string          `json:"base,omitempty" jsonschema:"add the diff from the merge base with this ref to the working tree"`
	Commit   string          `json:"commit,omitempty" jsonschema:"add the diff of this one commit"`
	WorkItem string          `json:"workItem,omitempty" jsonschema:"a folder, from the project's root, that keeps the ledger, the prompts and the answers"`
	Again    bool            `json:"again,omitempty" jsonschema:"start anew, and reuse nothing of an earlier call with the same arguments"`
}

func (s Server) run(ctx context.Context, c call, in runInput) (reply, error) {
	err := s.checkOwn(ctx, c.cfg.Location().Project)
	if err != nil {
		return reply{}, err
	}
	same := in
	same.Again = false
	turn, err := takeTurn(ctx, c, same)
	if err != nil {
		return reply{}, err
	}
	defer turn.end(ctx)
	if in.Again {
		turn.checkpoint = &dispatch.Checkpoint{}
	}

	req := resolve.Request{Task: in.Task, Tier: in.Profile, Role: in.Role, Lane: in.Lane}
	if in.Role == "" && in.Lane == "" {
		req.Lane, req.ByTier, req.Provider = agentsmode.LaneDefaultImplementation, true, s.Adapter
	}
	task := dispatch.Task{Base: in.Base, Commit: in.Commit, Checkpoint: turn.checkpoint}
	opts := dispatch.Options{Provider: s.Provider, Events: c.progress.update, WorkItem: in.workItem(c.cfg)}
	ran, failed := dispatch.Do(ctx, c.cfg, req, task, opts)
	if ran.Gate == "" {
		return reply{}, failed
	}
	if ctx.Err() != nil && len(ran.Changed) > 0 {
		c.calls.addNews(changedBeforeCancel(in, ran.Changed))
	}
	// What was collected matters beside a cancel, or a ledger that could not be written.
	ran.Warnings = slices.Concat(ran.Warnings, diag.From(failed), c.calls.takeNews(ctx))
	// An objection is an answer. Getting none is the tool's failure.
	isUnanswered := !ran.Gate.Clears() && ran.Reason != resolve.ReasonObjection
	return reply{json: ran, prose: []string{ran.Markdown(), ran.Decision.Warnings.Text()}, failed: failed != nil || isUnanswered}, nil
}

// workItem starts from the project, since a model does not know the server's folder.
func (in runInput) workItem(cfg *agentsmode.Config) string {
	dir := strings.TrimSpace(in.WorkItem)
	if dir == "" || filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(cfg.Location().Project, dir)
}

func changedBeforeCancel(in runInput, files []string) diag.Diagnostic {
	names := phrase.First(files, 50)
	return diag.Warningf(diag.CodeFailed, "an earlier call with the task %.60q was cancelled, and had changed %s", in.Task, names).
		WithRemedy("nothing was undone; look at those files, unless a repeat of the call has finished the work")
}
