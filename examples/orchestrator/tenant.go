package main

import (
	"log/slog"
	"path/filepath"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/normalize"
)

// limits is this program's own section of a policy, under the key orchestrator.
type limits struct {
	MaxRounds int           `yaml:"maxRounds"`
	Timeout   time.Duration `yaml:"timeout"`
}

// tenant is a customer whose policy lives in a database.
type tenant struct {
	name   string
	policy []byte
	root   string // holds its state folder
	log    *slog.Logger

	config *agentsmode.Config
}

// adopt puts a policy in force, unless it is broken.
func (t *tenant) adopt(policy []byte) error {
	cfg, err := agentsmode.Load(agentsmode.Options{
		Host:    agentsmode.HostClaude,
		Project: t.root,
		State:   filepath.Join(t.root, "state", t.name), // trust and cooldowns are the tenant's own
		Env:     []string{},
		NoFiles: true,
		Layers:  []agentsmode.Layer{{Rank: agentsmode.RankSharedProject, Path: t.name, Data: policy, Untrusted: true}},
		Program: defaults,
	})
	if err != nil {
		return err
	}
	own := limits{MaxRounds: 3, Timeout: 10 * time.Minute}
	err = agentsmode.Decode(cfg, "orchestrator", &own, agentsmode.DecodeOptions{RefuseUnknown: true})
	if err != nil {
		return err
	}
	if t.config == nil || cfg.UnknownDigest("orchestrator") != t.config.UnknownDigest("orchestrator") {
		t.log.Info("limits set", "maxRounds", own.MaxRounds, "timeout", own.Timeout)
	}
	t.policy = policy
	t.config = cfg
	return nil
}

// set changes one key of the policy, and keeps the tenant's comments.
func (t *tenant) set(key, value string) error {
	below := []agentsmode.Layer{{Settings: defaults}}
	edited, _, err := normalize.SetSource(t.policy, key, value, normalize.Options{Path: t.name, Below: below, Sparse: true})
	if err != nil {
		return err
	}
	return t.adopt(edited)
}

const (
	bankPolicy = `# Agreed with our auditors.
externalOpinionCounts:
  review.licenses: 2
orchestrator:
  maxRounds: 2 # each round costs money
`
	cafePolicy = "orchestrator: {timeout: 90s}\n"
)

// serveTenants loads two tenants, and edits the first one's policy three times.
func serveTenants(root string, log *slog.Logger) error {
	bank := &tenant{name: "bank", policy: []byte(bankPolicy), root: root, log: log.With("tenant", "bank")}
	cafe := &tenant{name: "cafe", policy: []byte(cafePolicy), root: root, log: log.With("tenant", "cafe")}
	for _, t := range []*tenant{bank, cafe} {
		if err := t.adopt(t.policy); err != nil {
			return err
		}
		if err := assign(t.config, t.log, "license-auditor", nil); err != nil {
			return err
		}
	}
	for _, edit := range []struct{ key, value string }{
		{"orchestrator.maxRounds", "5"},
		{"orchestrator.timeout", "soon"},
		{"externalOpinionCounts.review.licenses", "1"},
	} {
		if err := bank.set(edit.key, edit.value); err != nil {
			bank.log.Error("edit refused", "error", err)
		}
	}
	bank.log.Info("policy stored", "policy", string(bank.policy))
	return assign(bank.config, bank.log, "license-auditor", nil)
}
