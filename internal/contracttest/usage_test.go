package contracttest_test

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contracttest"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// usage returns what a record holds after some requests to the mock.
func usage(p agentsmode.Provider, requests int) provider.Tokens {
	if p == copilot {
		return provider.Tokens{} // its output has none
	}
	return provider.Tokens{
		Input:  requests * contracttest.InputTokens,
		Cached: requests * contracttest.CachedTokens,
		Output: requests * contracttest.OutputTokens,
	}
}

func TestCopilotWritesItsUsageToAFile(t *testing.T) {
	t.Parallel()
	w := contracttest.New(t, contracttest.Always(contracttest.Reply{Text: passes}))
	d := adapter.Find(string(copilot))
	file := filepath.Join(w.Home, "usage.json")
	args := slices.Concat(d.Command[1:], d.UsageArgs, []string{"-p", "Review it."})
	args[slices.Index(args, "{usageFile}")] = file
	w.Run(t, "copilot", args...)
	var reply adapter.Reply
	d.Read([]byte(read(t, file)), &reply)
	if want := (adapter.Usage{Input: 10_003, Cached: 10_000, Output: 7}); reply.Usage != want {
		t.Errorf("usage %+v, want %+v", reply.Usage, want)
	}
}
