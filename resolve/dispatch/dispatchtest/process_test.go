//go:build unix

package dispatchtest_test

import (
	"path/filepath"
	"testing"

	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
)

func TestNoCommandStartsWhateverTheConfigSays(t *testing.T) {
	t.Parallel()
	bin := standin.New(t)
	bin.Script("codex", standin.CodexAnswers("GATE: PASS"))
	bin.Script("own", "echo 'GATE: PASS'")
	own := filepath.Join(bin.Dir, "own")
	cfg := config(t, "adapters: {own: {command: ["+own+"]}}", "reserveResolver: wrapper:"+own,
		"externalPriorityProfile: mine", "externalPriorityProfiles: {mine: {review.security: [codex, own, reserve]}}")
	three := resolve.Request{Lane: "review.security", Task: "Look.", Opinions: 3}
	started := func() int { return len(bin.Calls("codex")) + len(bin.Calls("own")) }
	run := func(opts dispatch.Options) string {
		opts.Provider.Env = bin.Env()
		return story(do(t, cfg, three, opts))
	}

	r := record(t, func(tb testing.TB) {
		agents := dispatchtest.New(tb, config(tb)) // a config that knows none of those commands
		agents.Script(reserve, dispatchtest.Revise("A leak."))
		equal(t, "with the kit", "codex:refused own:refused reserve:ok REVISE", run(agents.Options()))
	})
	equal(t, "complaints", 2, len(r.said))
	equal(t, "commands started with the kit", 0, started())
	run(dispatch.Options{})
	equal(t, "commands started without it", 3, started())
}
