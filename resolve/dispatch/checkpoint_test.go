package dispatch_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestACheckpointKeepsWorkThatFinishedAsTheCancelCame(t *testing.T) {
	t.Parallel()
	project := dispatchtest.NewProject(t, agentsmode.HostClaude)
	providers := dispatchtest.New(t, project.Config)
	ctx, cancel := context.WithCancel(t.Context())
	done := dispatchtest.Reply{Answer: "Done.", Files: map[string]string{"a.go": "a"}, CostUSD: 2, Do: func(provider.Job) { cancel() }}
	providers.Script(dispatchtest.Match{}, done, dispatchtest.Reply{Answer: "Another.", Files: map[string]string{"b.go": "b"}})
	req := resolve.Request{Lane: agentsmode.LaneDefaultImplementation}
	task := dispatch.Task{Prompt: "Add a.", Base: "main", Checkpoint: &dispatch.Checkpoint{}}

	if _, err := dispatch.Do(ctx, project.Config, req, task, providers.Options()); !errors.Is(err, context.Canceled) {
		t.Fatalf("the first run gave %v", err)
	}
	project.Git("add", "a.go")
	project.Git("commit", "--message", "Add a")
	got, err := dispatch.Do(t.Context(), project.Config, req, task, providers.Options())
	if err != nil || got.Gate != resolve.VerdictPass || got.Runs[0].Answer != "Done." || got.Runs[0].CostUSD != 0 {
		t.Errorf("the repeat gave %+v, %v", got.Runs, err)
	}

	task.Prompt = "Add b."
	got, err = dispatch.Do(t.Context(), project.Config, req, task, providers.Options())
	if err != nil || !slices.Equal(got.Changed, []string{"b.go"}) {
		t.Errorf("another task changed %v, %v", got.Changed, err)
	}
}
