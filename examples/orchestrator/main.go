// Orchestrator serves two tenants whose policies are bytes, and two projects whose
// policies are files, with a role, a lane and a section of its own. It edits the
// policies, and logs the decisions that follow. It starts no agent, and writes
// only in a temporary folder.
//
//	go run ./examples/orchestrator
package main

import (
	"context"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode"
)

func main() {
	log := slog.New(slog.NewTextHandler(os.Stdout, nil))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, log)
	stop()
	if err != nil {
		log.Error("stopped", "error", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, log *slog.Logger) error {
	root, err := os.MkdirTemp("", "orchestrator-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(root) }()
	if err := serveTenants(root, log); err != nil {
		return err
	}

	var watchers sync.WaitGroup
	defer watchers.Wait()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)

	var projects []*project
	for _, name := range []string{"shop", "blog"} {
		dir := filepath.Join(root, name)
		if err := os.Mkdir(dir, 0o755); err != nil {
			return err
		}
		p := newProject(dir, filepath.Join(root, "home"), log.With("project", name))
		watchers.Go(func() { cancel(p.watch(ctx)) })
		if err := awaitReload(ctx, p); err != nil {
			return err
		}
		projects = append(projects, p)
	}
	return play(ctx, projects)
}

// play acts as the first project's user, and asks every project for an audit after each step.
func play(ctx context.Context, projects []*project) error {
	file := filepath.Join(projects[0].opts.Project, ".agents-mode.yaml")
	for _, step := range []struct {
		edit func() error
		down map[agentsmode.Candidate]string
	}{
		{},
		{edit: func() error {
			return os.WriteFile(file, []byte("externalOpinionCounts:\n  review.licenses: 2\n"), 0o644)
		}},
		{down: map[agentsmode.Candidate]string{agentsmode.CandidateCodex: "usage limit reached"}},
		{edit: func() error { return os.WriteFile(file, []byte("delegationMode: forse\n"), 0o644) }},
		{edit: func() error { return os.Remove(file) }},
	} {
		if step.edit != nil {
			if err := step.edit(); err != nil {
				return err
			}
			if err := awaitReload(ctx, projects[0]); err != nil {
				return err
			}
		}
		for _, p := range projects {
			if err := assign(p.config.Load(), p.log, "license-auditor", step.down); err != nil {
				return err
			}
		}
	}
	return nil
}

func awaitReload(ctx context.Context, p *project) error {
	select {
	case <-p.reloaded:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
