package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/normalize"
	"github.com/agentsmode/agents-mode/preset"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
)

func (a *app) compareCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "compare OLD [NEW]",
		Short: "Say exactly what a change of policy does",
		Long: "Decide every lane and role under two policies, on each host, for each tier and each\n" +
			"outage, and say what differs. A side is a git ref, a file, or preset:NAME. NEW is the\n" +
			"policy in force unless given, and takes the -c values. It never writes.",
		Example: "  agentsmode compare origin/main --check\n  agentsmode compare preset:default preset:max-speed",
		Args:    cobra.RangeArgs(1, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.ContainsFunc(args, func(side string) bool { return strings.TrimSpace(side) == "" }) {
				return usage("a side is blank", "name a git ref, a file, or preset:NAME")
			}
			result, err := a.compare(cmd.Context(), args[0], strings.Join(args[1:], ""))
			if err != nil {
				return err
			}
			emit(a, result, func() { a.printComparison(result) })
			return answer(!check || !result.Weaker)
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "exit 1 if anything is weaker")
	return cmd
}

func (a *app) compare(ctx context.Context, oldSide, newSide string) (resolve.Comparison, error) {
	opts, err := a.options()
	if err != nil {
		return resolve.Comparison{}, err
	}
	hosts := agentsmode.Hosts()
	if a.host != "" {
		host, err := agentsmode.ParseHost(a.host)
		if err != nil {
			return resolve.Comparison{}, err
		}
		hosts = []agentsmode.Host{host}
	}
	var result resolve.Comparison
	var warnings diag.List
	for _, opts.Host = range hosts {
		oldOpts := opts
		oldOpts.Override = agentsmode.Settings{}
		before, err := loadSide(ctx, oldSide, oldOpts)
		if err != nil {
			return result, blameSide("OLD", oldSide, err)
		}
		after, err := loadSide(ctx, newSide, opts)
		if err != nil {
			return result, blameSide("NEW", newSide, err)
		}
		one, err := resolve.Compare(before, after, resolve.Facts{Roles: agentfile.ReadDefinitions(after).Roles()})
		if err != nil {
			return result, err
		}
		result = result.Join(one)
		warnings = append(warnings, slices.DeleteFunc(after.Warnings(), func(w diag.Diagnostic) bool { return slices.Contains(warnings, w) })...)
	}
	a.reportBriefly(warnings)
	return result, nil
}

// loadSide loads a preset or a file alone over the defaults, a ref with the home folder's files, or the policy in force for "".
func loadSide(ctx context.Context, side string, opts agentsmode.Options) (*agentsmode.Config, error) {
	if side == "" {
		return agentsmode.Load(opts)
	}
	layer := agentsmode.Layer{Rank: agentsmode.RankSharedProject, Path: side}
	if name, isPreset := strings.CutPrefix(side, "preset:"); isPreset {
		p, err := preset.Parse(name)
		if err != nil {
			return nil, err
		}
		layer.Settings = p.Settings(opts.Host)
	} else if info, err := os.Stat(side); err != nil || info.IsDir() {
		return normalize.LoadAt(ctx, side, opts)
	} else if layer.Data, err = readSide(side); err != nil {
		return nil, err
	}
	opts.Layers, opts.NoFiles = []agentsmode.Layer{layer}, true
	return agentsmode.Load(opts)
}

// readSide reads enough of a file for the loader to refuse one that is too large.
func readSide(path string) ([]byte, error) {
	const enough = 16 << 20
	file, err := os.Open(path)
	if err != nil {
		return nil, diag.Errorf(diag.CodeUnreadable, "%v", err).WithRemedy("check its permissions")
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, enough))
}

func blameSide(which, side string, err error) error {
	problems := diag.From(err)
	for i, problem := range problems {
		problems[i].Message = fmt.Sprintf("%s (%s): %s", which, cmp.Or(side, "the policy in force"), problem.Message)
		if problem.Code == diag.CodeNotFound {
			problems[i].Remedy = "name a git ref, a file, or preset:NAME; " + problem.Remedy
		}
	}
	return problems
}

func (a *app) printComparison(c resolve.Comparison) {
	if len(c.Changes) == 0 {
		a.stdout.line("nothing changes")
	}
	c.Changes = slices.Clone(c.Changes)
	for i := range c.Changes {
		c.Changes[i].Origin.Path = short(c.Changes[i].Origin.Path)
	}
	a.stdout.prose(c.Text())
}
