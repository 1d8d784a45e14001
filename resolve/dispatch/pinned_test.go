package dispatch_test

import (
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/snapshot"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
)

func TestAReviewersPromptIsAsItWas(t *testing.T) {
	t.Parallel()
	project := dispatchtest.NewProject(t, agentsmode.HostClaude)
	providers := dispatchtest.New(t, project.Config)
	providers.Script(dispatchtest.Match{}, dispatchtest.Pass())
	req := resolve.Request{Role: "security-reviewer"}
	if _, err := dispatch.Do(t.Context(), project.Config, req, dispatch.Task{Base: "main"}, providers.Options()); err != nil {
		t.Fatal(err)
	}
	snapshot.Golden(t, "testdata/golden/reviewer.md", providers.Jobs()[0].Prompt)
}
