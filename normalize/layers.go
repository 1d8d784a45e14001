package normalize

import (
	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/stack"
	"github.com/agentsmode/agents-mode/internal/typed"
)

// open returns the layers that opts gives besides the files.
func open(opts agentsmode.Options) (stack.Stack, error) {
	at, err := agentsmode.Locate(opts)
	if err != nil {
		return stack.Stack{}, err
	}
	s := stack.New(layout.Location{
		Host: string(at.Host), HostChoice: string(at.HostChoice), Inside: string(at.Inside),
		Project: at.Project, MainCheckout: at.MainCheckout, Home: at.Home, State: at.State,
	}, opts.Env)
	s.Docs, s.OverrideOwn = stack.Docs{}, opts.OverrideOwn
	s.AddEnv()
	addGiven(&s, agentsmode.Layer{Rank: agentsmode.RankOverride, Settings: opts.Override})
	addGiven(&s, opts.Layers...)
	addGiven(&s, agentsmode.Layer{Settings: opts.Program})
	return s, nil
}

func addGiven(s *stack.Stack, layers ...agentsmode.Layer) {
	for _, l := range layers {
		s.AddGiven(stack.Given{Rank: string(l.Rank), Path: l.Path, Data: l.Data, Settings: typed.Node(&l.Settings), Untrusted: l.Untrusted})
	}
}

// merge returns the config of a stack with some files added.
func merge(s stack.Stack, files []stack.Reading) (*agentsmode.Config, error) {
	s.AddFiles(files)
	cfg := new(agentsmode.Config)
	if err := s.Merge(policy.Of(cfg)); err != nil {
		return nil, err
	}
	return cfg, nil
}
