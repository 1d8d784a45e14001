package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/normalize"
	"github.com/agentsmode/agents-mode/preset"
)

type installation struct {
	agentsmode.Location
	Files []normalize.Report `json:"files"`
}

func (a *app) initCommand() *cobra.Command {
	var opts normalize.InstallOptions
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write your team's policy file, or one of your own",
		Long: "On a terminal, with no flags, ask which paths must pass a review, write that into\n" +
			"the team file, and offer the push guard. The first example writes the same file\n" +
			"without asking. The team file is --scope project; all other scopes are your own.\n\n" +
			"Otherwise write the file that --scope names, from a preset or the defaults, with\n" +
			"the -c values on top. On a terminal it asks for the preset. An existing file keeps\n" +
			"its values, unless --force lets the preset replace them. A local file leaves alone\n" +
			"what the team file sets now, but its defaults hide what the team sets later.",
		Example: teamExample + "  agentsmode init --preset correctness-first --scope global",
		Args:    cobra.NoArgs,
		RunE: handle(a, a.options, func(c call, shared agentsmode.Options) (reply, error) {
			at, err := agentsmode.Locate(shared)
			if err != nil {
				return reply{}, err
			}
			if len(shared.OverrideOwn) > 0 {
				return reply{}, usage("init writes only the keys of agents-mode", "check the spelling, or set a program's own key with `agentsmode set`")
			}
			opts.Values = shared.Override
			shared.Override = agentsmode.Settings{}
			opts.Options = shared
			canAsk := !a.json && isTerminal(a.stdin) && isTerminal(a.stderr.file)
			isBare := opts.Preset == "" && !opts.Force && !c.Flags().Changed("scope") && len(a.overrides) == 0
			if canAsk && isBare && at.Project != "" {
				return a.setUpTeam(c, shared)
			}
			// Values for the team file say all that it is to hold.
			isSpelledOut := opts.Scope == normalize.ScopeProject && len(a.overrides) > 0
			if canAsk && opts.Preset == "" && !isSpelledOut && (opts.Force || !installed(opts.EditOptions)) {
				err := dialogue{bufio.NewScanner(a.stdin), a.stderr}.run(at, !c.Flags().Changed("scope"), &opts)
				if err != nil {
					return reply{}, err
				}
			}
			reports, err := normalize.Install(c.Context(), opts)
			return reply{json: installation{at, reports}, text: func() { a.printInstalled(opts.Scope, reports) }}, err
		}),
	}
	cmd.Flags().StringVar((*string)(&opts.Preset), "preset", "", "the `name` of a preset: "+phrase.List(preset.All()))
	cmd.Flags().BoolVar(&opts.Force, "force", false, "let the preset replace an existing file's values")
	a.flags(cmd).complete("preset", fixed(preset.All()...))
	a.addScope(cmd, &opts.Scope)
	return cmd
}

// printInstalled prints what init wrote, and what follows from that.
func (a *app) printInstalled(scope normalize.Scope, reports []normalize.Report) {
	for _, r := range reports {
		a.printReport(r)
	}
	isFilled := func(change diag.Diagnostic) bool { return change.Code == diag.CodeFilled }
	switch {
	case scope == normalize.ScopeProject:
		a.stdout.line("Commit this file. Each teammate then runs `agentsmode hook install` once, to guard their pushes.")
	case scope == normalize.ScopeLocal && slices.ContainsFunc(reports[0].Changes, isFilled):
		a.stdout.line("This file is your own, and its defaults will hide what your team sets later. `agentsmode unset --defaults` removes them.")
		a.stdout.line("To write the team file, see `agentsmode init --help`.")
	}
}

// installed reports whether asking for a preset would be in vain: the scope has a file already, or a broken one.
func installed(opts normalize.EditOptions) bool {
	ranks := map[normalize.Scope][]agentsmode.Rank{
		normalize.ScopeLocal:   {agentsmode.RankLocal, agentsmode.RankLocalLegacy},
		normalize.ScopeProject: {agentsmode.RankSharedProject},
		normalize.ScopeGlobal:  {agentsmode.RankGlobal, agentsmode.RankGlobalLegacy},
		normalize.ScopeShared:  {agentsmode.RankSharedGlobal},
	}[opts.Scope]
	cfg, err := agentsmode.Load(opts.Options)
	return err != nil || slices.ContainsFunc(cfg.Files(), func(f agentsmode.File) bool {
		isInherited := f.Rank.InProject() && !strings.HasPrefix(f.Path, cfg.Location().Project+string(filepath.Separator))
		return f.Found && !isInherited && slices.Contains(ranks, f.Rank)
	})
}

// dialogue asks a person for the values of a first file.
type dialogue struct {
	in  *bufio.Scanner
	out *stream
}

// ask repeats a question until accept takes the answer. An empty answer means fallback.
func (d dialogue) ask(question, fallback string, accept func(string) error) error {
	for {
		fmt.Fprintf(d.out, "%s [%s]: ", question, fallback)
		if !d.in.Scan() {
			d.out.line("")
			return usage("the input ended, so nothing was written", "answer the questions, or see `agentsmode init --help` for the flags")
		}
		err := accept(cmp.Or(strings.TrimSpace(d.in.Text()), fallback))
		if err == nil {
			return nil
		}
		d.out.line("  %v", err)
	}
}

// confirm asks for a yes or a no. An empty answer is a yes.
func (d dialogue) confirm(question string) (yes bool, err error) {
	err = d.ask(question, "y", func(typed string) error {
		typed = strings.ToLower(typed)
		yes = typed == "y" || typed == "yes"
		if !yes && typed != "n" && typed != "no" {
			return diag.Errorf(diag.CodeInvalidValue, "answer y or n")
		}
		return nil
	})
	return yes, err
}

func (d dialogue) askScope(at agentsmode.Location, opts *normalize.InstallOptions) error {
	menu := [][]string{
		{string(normalize.ScopeLocal), "you, with " + string(at.Host) + ", in this project"},
		{string(normalize.ScopeProject), "the whole team, with every host, in this project; commit it"},
		{string(normalize.ScopeGlobal), "you, with " + string(at.Host) + ", in every project"},
		{string(normalize.ScopeShared), "you, with every host, in every project"},
	}
	if at.Project == "" {
		menu = menu[2:]
	}
	d.out.line("")
	d.out.line("The scope says whom the file is for.")
	d.out.table(menu)
	return d.ask("Scope", menu[0][0], func(typed string) error {
		opts.Scope = normalize.Scope(strings.ToLower(typed))
		if !slices.ContainsFunc(menu, func(row []string) bool { return row[0] == string(opts.Scope) }) {
			return diag.Errorf(diag.CodeInvalidValue, "answer with one of the names above")
		}
		return nil
	})
}

func (d dialogue) run(at agentsmode.Location, asksScope bool, opts *normalize.InstallOptions) error {
	if err := d.askValues(at.Host, opts); err != nil || !asksScope {
		return err
	}
	return d.askScope(at, opts)
}

func (d dialogue) askValues(host agentsmode.Host, opts *normalize.InstallOptions) error {
	var menu [][]string
	for i, p := range preset.All() {
		menu = append(menu, []string{strconv.Itoa(i + 1), string(p), p.Purpose()})
	}
	d.out.table(menu)
	err := d.ask("Preset", string(preset.Default), func(typed string) (err error) {
		if n, notNumber := strconv.Atoi(typed); notNumber == nil && n >= 1 && n <= len(menu) {
			typed = menu[n-1][1]
		}
		opts.Preset, err = preset.Parse(typed)
		return err
	})
	if err != nil {
		return err
	}
	asItIs, err := d.confirm("Use it as it is (y), or go through it key by key (n)?")
	if err != nil || asItIs {
		return err
	}
	return d.askKeys(host, opts)
}

func (d dialogue) askKeys(host agentsmode.Host, opts *normalize.InstallOptions) error {
	cfg, err := agentsmode.New(host, agentsmode.Layer{Settings: opts.Values}, agentsmode.Layer{Settings: opts.Preset.Settings(host)})
	if err != nil {
		return err
	}
	shared := setByTheProject(opts.EditOptions)
	for _, key := range agentsmode.Keys() {
		leaves := slices.DeleteFunc(cfg.Leaves(key.Name), func(l agentsmode.Leaf) bool {
			return l.Rank == agentsmode.RankDefaults || shared[l.Key] // the defaults left are the shipped orders
		})
		for i, leaf := range leaves {
			if i == 0 {
				d.out.line("")
				d.out.line("%s", key.Doc)
				d.out.line("  %s", strings.Trim(strings.Join(append(key.Values, key.Pattern), " | "), " |"))
			}
			if err := d.ask(leaf.Key, leaf.Value, func(typed string) error { return opts.Values.Set(leaf.Key, typed) }); err != nil {
				return err
			}
		}
	}
	return nil
}

// setByTheProject returns the keys of the team file, if the scope lies above it.
// To accept a suggestion is no reason to overrule those.
func setByTheProject(opts normalize.EditOptions) map[string]bool {
	cfg, err := agentsmode.Load(opts.Options)
	if err != nil || opts.Scope != normalize.ScopeLocal {
		return nil
	}
	isShared := func(l agentsmode.Leaf) bool { return l.Rank == agentsmode.RankSharedProject }
	keys := map[string]bool{}
	for _, leaf := range cfg.Leaves("") {
		keys[leaf.Key] = isShared(leaf) || slices.ContainsFunc(cfg.Origin(leaf.Key).Shadows, isShared)
	}
	return keys
}
