package main

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/role"
)

const laneLicenses agentsmode.Lane = "review.licenses"

// defaults lie below every file, so a user can change any of them.
var defaults = agentsmode.Settings{
	PreferExternalReviewer: agentsmode.ToggleOn,
	ExternalPriorityProfiles: map[agentsmode.Profile]map[agentsmode.Lane][]agentsmode.Candidate{
		agentsmode.ProfileBalanced:     {laneLicenses: {agentsmode.CandidateCodex, agentsmode.CandidateClaude}},
		agentsmode.ProfileQualityFirst: {laneLicenses: {agentsmode.CandidateClaude, agentsmode.CandidateCodex}},
	},
}

var roles = []role.Role{{Name: "license-auditor", Family: role.FamilyReviewer, Lane: laneLicenses}}

// project holds the current policy of one folder. Any goroutine may decide.
type project struct {
	opts     agentsmode.Options
	log      *slog.Logger
	config   atomic.Pointer[agentsmode.Config]
	reloaded chan struct{} // holds a signal after a reload, good or bad
}

func newProject(dir, home string, log *slog.Logger) *project {
	opts := agentsmode.Options{
		Host:    agentsmode.HostClaude,
		Project: dir,
		Home:    home,
		Env:     []string{}, // nil would mean this process's
		Program: defaults,
	}
	return &project{opts: opts, log: log, reloaded: make(chan struct{}, 1)}
}

// watch keeps the policy current until ctx ends.
func (p *project) watch(ctx context.Context) error {
	return agentsmode.Watch(ctx, p.opts, func(cfg *agentsmode.Config, err error) {
		p.config.Store(cfg) // with an error, this is the last good config, or nil
		p.report(cfg, err)
	})
}

func (p *project) report(cfg *agentsmode.Config, err error) {
	if err != nil {
		p.log.Error("policy not reloaded", "error", err)
	} else {
		p.log.Info("policy loaded", "digest", cfg.Digest())
		for _, warning := range cfg.Warnings() {
			p.log.Warn("policy is doubtful", "warning", warning)
		}
	}
	select {
	case p.reloaded <- struct{}{}:
	default:
	}
}

// assign logs who should do a role's work, given the candidates that are down.
func assign(cfg *agentsmode.Config, log *slog.Logger, roleName string, down map[agentsmode.Candidate]string) error {
	if cfg == nil {
		return errors.New("no valid policy has been loaded yet")
	}
	request := resolve.Request{Role: roleName, Standalone: true}
	d, err := resolve.Decide(cfg, request, resolve.Facts{Roles: roles, Unavailable: down})
	if err != nil {
		return err
	}
	log = log.With("role", d.Role, "lane", d.Lane, "status", d.Status, "digest", d.Digest)
	switch d.Status {
	case resolve.StatusExternal:
		log.Info("send out", "routes", d.Routes)
	case resolve.StatusInternal:
		log.Info("keep with the host")
	default:
		log.Warn("do not run", "reason", d.Reason, "remedy", d.Remedy)
	}
	return nil
}
