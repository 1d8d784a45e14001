package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// demonstrate starts a server on loopback, and has functions stand in for the two CLIs.
func demonstrate(ctx context.Context, opts dispatch.Options) (dispatch.Result, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "A canned review by %s.\nGATE: PASS\n", r.Header.Get("X-Model"))
	}))
	defer server.Close()
	cfg, err := agentsmode.New(agentsmode.HostClaude, agentsmode.Layer{Settings: policy})
	if err != nil {
		return dispatch.Result{}, err
	}
	opts.Provider.Funcs = map[agentsmode.Provider]provider.Func{
		"local":  overHTTP(server.URL),
		"claude": canned(provider.Record{Outcome: provider.OutcomeOK, Answer: "A canned review.\nGATE: PASS"}),
		"codex":  canned(provider.Record{Outcome: provider.OutcomeFailed, Detail: "a canned 503 Service Unavailable"}),
	}
	return dispatch.Do(ctx, cfg, request, dispatch.Task{Prompt: "Review the branch."}, opts)
}

func canned(record provider.Record) provider.Func {
	return func(context.Context, provider.Job) provider.Record { return record }
}
