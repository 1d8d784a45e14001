package review_test

import (
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/review"
)

func TestComparePoliciesFindsAFileFromTheGivenFolder(t *testing.T) {
	project := dispatchtest.NewProject(t, agentsmode.HostClaude)
	project.Write("old.yaml", "externalDeniedProviders: [qwen]\n")
	opts := project.Options
	opts.Dir = project.Config.Location().Project
	got, _, err := review.ComparePolicies(t.Context(), "old.yaml", "main", opts)
	if err != nil || !got.Weaker {
		t.Errorf("got %+v, %v; want a lifted denial", got, err)
	}
}
