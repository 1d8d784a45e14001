package cli

import (
	"bytes"
	"context"
	"slices"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/normalize"
)

type normalizeFlags struct{ check, diff, write, sparse bool }

type normalization struct {
	Files       []normalized `json:"files"`
	Diagnostics diag.List    `json:"diagnostics"`
}

type normalized struct {
	normalize.Report
	Content string `json:"content,omitzero"`
	Diff    string `json:"diff,omitzero"`
}

func (a *app) normalizeCommand() *cobra.Command {
	var f normalizeFlags
	cmd := &cobra.Command{
		Use:   "normalize [FILE...|-]",
		Short: "Bring files into canonical form, keeping every comment",
		Long: "Print each named file, standard input, or else the host's layers, in canonical form.\n" +
			"--check and --diff exit 1 if a file is not canonical.",
		Example: "  agentsmode normalize --diff\n  agentsmode normalize --write .agents-mode.yaml",
		RunE: handle(a, a.options, func(c call, opts agentsmode.Options) (reply, error) {
			reports, err := a.normalize(c.Context(), c.args, opts, f)
			if err != nil && len(reports) == 0 {
				return reply{}, err
			}
			r := normalization{Files: []normalized{}, Diagnostics: diag.From(err)}
			isUntidy := false
			for _, report := range reports {
				r.Files = append(r.Files, f.shown(report))
				isUntidy = isUntidy || report.Changed
			}
			return reply{json: r, text: func() { a.printNormalized(r, f) }, no: isUntidy && (f.check || f.diff), failed: err != nil}, nil
		}),
	}
	cmd.Flags().BoolVar(&f.check, "check", false, "only list the files that are not canonical")
	cmd.Flags().BoolVar(&f.diff, "diff", false, "print the changes as a unified diff")
	cmd.Flags().BoolVarP(&f.write, "write", "w", false, "replace the files")
	cmd.Flags().BoolVar(&f.sparse, "sparse", false, "fill in no defaults")
	cmd.MarkFlagsMutuallyExclusive("check", "diff", "write")
	return cmd
}

func (a *app) normalize(ctx context.Context, paths []string, opts agentsmode.Options, f normalizeFlags) ([]normalize.Report, error) {
	fileOpts := normalize.FileOptions{Options: opts, Write: f.write, Sparse: f.sparse}
	switch {
	case len(paths) == 0:
		return normalize.Layers(ctx, fileOpts)
	case slices.Contains(paths, "-") && (f.write || len(paths) > 1):
		return nil, usage("standard input goes with neither --write nor other files", "give - alone, and redirect the output")
	case paths[0] == "-":
		return a.normalizeInput(opts.Host, f.sparse)
	}
	var (
		reports  []normalize.Report
		problems diag.List
	)
	for _, path := range paths {
		report, err := normalize.File(ctx, path, fileOpts)
		problems = append(problems, diag.From(err)...)
		if err == nil {
			reports = append(reports, report)
		}
	}
	return reports, problems.Err()
}

// normalizeInput takes a host only from --host: a guess could cost the text a key.
func (a *app) normalizeInput(host agentsmode.Host, sparse bool) ([]normalize.Report, error) {
	const beyondLimit = 1 << 20
	src, err := readInput(a.stdin, beyondLimit)
	if err != nil {
		return nil, err
	}
	out, changes, err := normalize.Source(src, normalize.Options{Host: host, Path: stdinName, Sparse: sparse})
	if err != nil {
		return nil, err
	}
	return []normalize.Report{{Path: stdinName, Changed: !bytes.Equal(src, out), Changes: changes, Diagnostics: diag.List{}, Before: src, After: out}}, nil
}

// shown adds to a report the text that the flags ask for.
func (f normalizeFlags) shown(r normalize.Report) normalized {
	switch {
	case f.diff:
		return normalized{Report: r, Diff: string(diff.Diff(short(r.Path)+".orig", r.Before, short(r.Path), r.After))}
	case f.check || f.write:
		return normalized{Report: r}
	default:
		return normalized{Report: r, Content: string(r.After)}
	}
}

func (a *app) printNormalized(r normalization, f normalizeFlags) {
	if len(r.Files) == 0 {
		a.stderr.line("there is no file to normalize; `agentsmode init` writes one")
	}
	for _, file := range r.Files {
		switch {
		case f.write:
			a.printReport(file.Report)
		case f.check && file.Changed:
			a.stdout.line("%s is not canonical", short(file.Path))
		case !f.check:
			a.reportBriefly(file.Changes.Filter(diag.SeverityWarning))
			if len(r.Files) > 1 && !f.diff {
				a.stderr.line("==> %s", short(file.Path))
			}
			a.stdout.document(file.Content + file.Diff)
		}
	}
	a.report(r.Diagnostics)
}
