package contracttest_test

import (
	"github.com/agentsmode/agents-mode/internal/contracttest"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// usage returns what a record holds after some requests to the mock.
func usage(requests int) provider.Tokens {
	return provider.Tokens{
		Input:  requests * contracttest.InputTokens,
		Cached: requests * contracttest.CachedTokens,
		Output: requests * contracttest.OutputTokens,
	}
}
