package cli

import (
	"bufio"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/normalize"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// requiredPaths is the key that makes a change wait for the usual review.
const requiredPaths = "externalRequirements.review.pre-pr.paths"

// teamExample writes what the dialogue suggests.
const teamExample = "  agentsmode init --scope project \\\n    -c '" + requiredPaths + "=**'\n"

// setUpTeam is the dialogue of a bare init: it writes a short team file, and offers the push guard.
func (a *app) setUpTeam(c call, shared agentsmode.Options) (reply, error) {
	d := dialogue{bufio.NewScanner(a.stdin), a.stderr}
	opts := normalize.InstallOptions{EditOptions: normalize.EditOptions{Options: shared, Scope: normalize.ScopeProject}}
	cfg, err := agentsmode.Load(shared)
	if err != nil {
		return reply{}, err
	}
	isNew := !installed(opts.EditOptions)
	if isNew {
		err = d.askPaths(&opts.Values)
	} else {
		d.out.line("The team file is there already. To change it, use `agentsmode set KEY VALUE --scope project`.")
	}
	if err != nil {
		return reply{}, err
	}
	wantsGuard := false
	guard, err := review.FindGuard(c.Context(), cfg, nil)
	if err == nil && !guard.Installed { // outside a repository nothing is pushed
		wantsGuard, err = d.confirm("Install the push guard, which holds back a push until its review passes?")
		if err != nil {
			return reply{}, err
		}
	}

	if isNew {
		reports, err := normalize.Install(c.Context(), opts)
		if err != nil {
			return reply{}, err
		}
		a.printInstalled(opts.Scope, reports)
	}
	if !wantsGuard {
		return reply{text: func() {}}, nil
	}
	cfg, err = agentsmode.Load(shared)
	if err != nil {
		return reply{}, err
	}
	return a.installGuard(c, cfg)
}

func (d dialogue) askPaths(values *agentsmode.Settings) error {
	d.out.line("This writes .agents-mode.yaml, the policy that your team commits.")
	d.out.line(`Which paths must pass a review? Type ** for all, a list such as "auth, billing", or none.`)
	return d.ask("Paths", "**", func(typed string) error {
		if strings.EqualFold(typed, "none") {
			return nil
		}
		return values.Set(requiredPaths, typed)
	})
}
