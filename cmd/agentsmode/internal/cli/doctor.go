package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/normalize"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

type checkup struct {
	OK bool `json:"ok"`
	agentsmode.Location
	Files       []agentsmode.File `json:"files"`
	Providers   []provider.Status `json:"providers"`
	Diagnostics diag.List         `json:"diagnostics"`
}

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check files, masked values, providers, trust and cooldowns",
		Long: "Check the files, the values that they mask, hosts that disagree, the providers, trust and cooldowns.\n" +
			"It starts no provider and writes nothing. An error or a warning exits 1.",
		Example: "  agentsmode doctor",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts, err := a.options()
			if err != nil {
				return err
			}
			c, err := examine(cmd.Context(), opts)
			if err != nil {
				return err
			}
			emit(a, c, func() { a.printCheckup(c) })
			return answer(c.OK)
		},
	}
}

func examine(ctx context.Context, opts agentsmode.Options) (checkup, error) {
	at, err := agentsmode.Locate(opts)
	if err != nil {
		return checkup{}, err
	}
	c := checkup{Location: at, Files: []agentsmode.File{}, Providers: []provider.Status{}}
	cfg, err := agentsmode.Load(opts)
	if err != nil {
		c.Diagnostics = diag.From(err)
		return c, nil
	}
	c.Files, c.Providers = cfg.Files(), provider.Inspect(cfg, provider.Options{})
	c.Diagnostics = slices.Concat(warningsAndLint(cfg), brokenLinks(c.Files), untidyFiles(ctx, opts), maskedValues(cfg), otherHosts(cfg, opts), providerProblems(cfg, c.Providers))
	c.OK, c.Diagnostics = len(c.Diagnostics.Filter(diag.SeverityError, diag.SeverityWarning)) == 0, append(diag.List{}, c.Diagnostics...)
	return c, nil
}

// brokenLinks reports the links to nowhere, which a load takes for absent files.
func brokenLinks(files []agentsmode.File) diag.List {
	var found diag.List
	for _, f := range files {
		target, notLink := os.Readlink(f.Path)
		if _, err := os.Stat(f.Path); notLink == nil && errors.Is(err, fs.ErrNotExist) {
			found = append(found, diag.Warningf(diag.CodeUnreadable, "this link leads to %s, which does not exist", target).
				At(f.Path, 0).WithRemedy("restore that file, or delete the link"))
		}
	}
	return found
}

func untidyFiles(ctx context.Context, opts agentsmode.Options) diag.List {
	reports, err := normalize.Layers(ctx, normalize.FileOptions{Options: opts})
	found := diag.From(err)
	for _, r := range reports {
		if r.Changed {
			found = append(found, diag.Notef(diag.CodeNotCanonical, "this file is not in canonical form").At(r.Path, 0).WithRemedy("run `agentsmode normalize --write`"))
		}
	}
	return found
}

// maskedValues reports each choice in a file that a higher file overrules. A value equal to the default was likely just filled in.
func maskedValues(cfg *agentsmode.Config) diag.List {
	var found diag.List
	for _, leaf := range cfg.Leaves("") {
		shadows := cfg.Origin(leaf.Key).Shadows
		for _, low := range shadows {
			builtin := shadows[len(shadows)-1]
			if low.Path != "" && low.Value != leaf.Value && (builtin.Rank != agentsmode.RankDefaults || low.Value != builtin.Value) {
				found = append(found, diag.Notef(diag.CodeMasked, "%s: %s is masked by %s from %s", leaf.Key, low.Value, leaf.Value, ranked(leaf.Source)).
					At(low.Path, low.Line).WithRemedy("if that is not meant, unset the key in the higher layer"))
			}
		}
	}
	return found
}

// otherHosts reports where a host with a file of its own would follow another policy here.
func otherHosts(cfg *agentsmode.Config, opts agentsmode.Options) diag.List {
	var found diag.List
	opts.Project = cmp.Or(cfg.Location().Project, opts.Project)
	for _, opts.Host = range agentsmode.Hosts() {
		other, err := agentsmode.Load(opts)
		if err != nil {
			found = append(found, diag.From(err).Filter(diag.SeverityError)...)
			continue
		}
		if !slices.ContainsFunc(other.Files(), func(f agentsmode.File) bool { return f.Found && !slices.Contains(cfg.Files(), f) }) {
			continue
		}
		var differences []string
		for _, theirs := range other.Leaves("") {
			if ours, ok := cfg.Lookup(theirs.Key); ok && ours.Value != theirs.Value {
				differences = append(differences, fmt.Sprintf("%s is %s, not %s", theirs.Key, theirs.Value, ours.Value))
			}
		}
		if len(differences) > 0 {
			found = append(found, diag.Notef(diag.CodeHostsDisagree, "host %s disagrees with %s: there, %s", opts.Host, cfg.Host(), strings.Join(differences, "; ")).
				WithRemedy("to have one policy for every host, keep it in the scope project or shared"))
		}
	}
	return found
}

// providerProblems reports the providers that some lane could be routed to, and those from the project.
func providerProblems(cfg *agentsmode.Config, statuses []provider.Status) diag.List {
	trusting := resolve.Facts{Trusted: map[agentsmode.Provider]bool{}}
	for _, s := range statuses {
		trusting.Trusted[s.Provider] = true
	}
	decisions, err := resolve.Table(cfg, resolve.Request{}, trusting)
	found, used := diag.From(err), map[agentsmode.Provider]bool{}
	for _, d := range decisions {
		for _, r := range slices.Concat(d.Routes, d.Standby) {
			used[r.Provider] = true
		}
	}
	for _, tier := range cfg.Settings().Routing {
		used[tier.Adapter] = true
	}
	for _, s := range statuses {
		if used[s.Provider] || s.FromProject {
			found = append(found, s.Diagnostics...)
		}
	}
	return found
}

func (a *app) printCheckup(c checkup) {
	a.stdout.line("%s", hostLine(c.Location, false))
	var rows [][]string
	for _, f := range c.Files {
		if f.Found {
			rows = append(rows, []string{"file", string(f.Rank), short(f.Path)})
		}
	}
	for _, s := range c.Providers {
		state := short(s.Executable)
		switch {
		case s.Executable == "":
			state = "not installed"
		case s.FromProject && s.Trusted:
			state = strings.Join(s.Command, " ") + " (from the project, trusted)"
		case s.FromProject:
			state = strings.Join(s.Command, " ") + " (from the project, not trusted)"
		}
		if !s.CooldownUntil.IsZero() {
			state += ", cooling down"
		}
		rows = append(rows, []string{"provider", string(s.Provider), state})
	}
	a.stdout.table(rows)
	a.report(c.Diagnostics)
	a.stdout.line("%s", tally(c.Diagnostics))
}
