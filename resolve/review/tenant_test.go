//go:build unix

package review_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/provider"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// server has stand-ins on its PATH, for the CLIs that a tenant may try to start.
type server struct {
	bin *standin.Bin
	cfg *agentsmode.Config
	env []string
}

var serversCLIs = []string{"claude", "codex", "other-tool"}

func newServer(t *testing.T, tenantPolicy string) server {
	bin, root := standin.New(t), t.TempDir()
	bin.Script("claude", standin.ClaudeAnswers("GATE: PASS"))
	bin.Script("codex", standin.CodexAnswers("GATE: PASS"))
	bin.Script("other-tool", standin.Print("GATE: PASS"))
	env := bin.Env("HOME="+root, "GIT_CONFIG_NOSYSTEM=1")
	layer := agentsmode.Layer{Rank: agentsmode.RankSharedProject, Data: []byte(tenantPolicy), Untrusted: true}
	opts := agentsmode.Options{Host: agentsmode.HostGemini, Project: t.TempDir(), Env: env, NoFiles: true, Layers: []agentsmode.Layer{layer}}
	return server{bin: bin, cfg: must(agentsmode.Load(opts)), env: env}
}

func (s server) started() string {
	var names []string
	for _, name := range serversCLIs {
		if len(s.bin.Calls(name)) > 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

// bareClone returns a repository in which the checked-out branch is pull request 7.
func (w *world) bareClone() string {
	clone := filepath.Join(w.t.TempDir(), "clone.git")
	w.Git("update-ref", "refs/pull/7/head", "HEAD")
	w.Git("clone", "--mirror", ".", clone)
	return clone
}

func TestOnlyAFunctionForTheOthersKeepsATenantFromEveryCLI(t *testing.T) {
	t.Parallel()
	const onlyReserve = "externalPriorityProfile: own\nexternalPriorityProfiles: {own: {review.pre-pr: [reserve]}}\n"
	for name, tenant := range map[string]struct{ policy, startsOtherwise string }{
		"no policy":        {"", "claude"},
		"a built-in CLI":   {"externalProvider: codex", "codex"},
		"the reserve":      {onlyReserve, "claude"},
		"its own adapter":  {"externalProvider: own\nadapters: {own: {command: [other-tool]}}", ""},
		"a replaced codex": {"externalProvider: codex\nadapters: {codex: {command: [other-tool]}}", ""},
		"a wrapper":        {onlyReserve + "reserveResolver: wrapper:other-tool", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newServer(t, tenant.policy)
			opts := review.Options{Dir: newWorld(t).bareClone(), Base: "main", Head: "refs/pull/7/head", Store: &dispatchtest.Store{}}
			opts.Dispatch.Provider.Env = s.env
			askModel := answer

			opts.Dispatch.Provider.Funcs = map[agentsmode.Provider]provider.Func{provider.Others: askModel}
			equal(t, "REVISE", must(review.Run(t.Context(), s.cfg, opts)).Gate)
			equal(t, "", s.started())

			opts.Dispatch.Provider.Funcs, opts.Store = nil, &dispatchtest.Store{}
			must(review.Run(t.Context(), s.cfg, opts))
			equal(t, tenant.startsOtherwise, s.started())
		})
	}
}

func TestABareRepositorysPolicyOnlyAddsRequirements(t *testing.T) {
	t.Parallel()
	tenant := newWorld(t, guarded, "externalProvider: own", "adapters: {own: {command: [other-tool]}}")
	tenant.Commit("auth/login.go", "package auth\n")
	clone, store := tenant.bareClone(), &dispatchtest.Store{}
	s := newServer(t, "")
	ctx, cfg := t.Context(), s.cfg

	opts := review.Options{
		Dir: clone, Base: "main", Head: "refs/pull/7/head",
		Repository: "acme/shop", ChangeName: "pull/7", Store: store,
	}
	opts.Dispatch.Provider.Env = s.env
	result, err := review.Run(ctx, cfg, opts)
	equal(t, nil, err)
	equal(t, true, result.Passed())
	equal(t, []agentsmode.Lane{"review.pre-pr", "review.security"}, lanesOf(result))
	equal(t, "claude codex", s.started())

	opts.ConfigOnly = true
	equal(t, []agentsmode.Lane{"review.pre-pr"}, lanesOf(must(review.Run(ctx, cfg, opts))))
}
