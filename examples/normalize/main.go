// Normalize tidies an old file by reading it, and then edits it. It works in a
// temporary folder, which it removes.
//
//	go run ./examples/normalize
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/normalize"
)

const oldFile = `# Policy for the billing service.

ticket: {id: OPS-7}
mcp_mode: Force # the audit needs it
externalClaudeApiMode: disabled
externalOpinionCounts: {review.visual: 2}
`

func main() {
	if err := run(context.Background(), os.Stdout); err != nil {
		fmt.Fprint(os.Stderr, diag.From(err).Text())
		os.Exit(1)
	}
}

func run(ctx context.Context, out io.Writer) error {
	root, err := os.MkdirTemp("", "agentsmode-example")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(root) }()
	opts := agentsmode.Options{
		Host:    agentsmode.HostClaude,
		Home:    root,
		Project: filepath.Join(root, "billing"),
		State:   filepath.Join(root, "state"),
		Env:     []string{},
	}
	if err := os.Mkdir(opts.Project, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(opts.Project, ".agents-mode.yaml"), []byte(oldFile), 0o600); err != nil {
		return err
	}

	_, reports, err := normalize.Load(ctx, opts)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "== The file\n%s", oldFile)
	for _, report := range reports {
		show(out, "After a read", report)
	}

	report, err := normalize.Set(ctx, "delegationMode", "auto", normalize.EditOptions{Options: opts, Scope: normalize.ScopeProject})
	if err != nil {
		return err
	}
	show(out, "After an edit", report)
	return nil
}

func show(out io.Writer, title string, report normalize.Report) {
	fmt.Fprintf(out, "\n== %s\n%s\n", title, report.After)
	for _, change := range report.Changes {
		fmt.Fprintln(out, "-", change.Message)
	}
	if report.Backup != "" {
		fmt.Fprintln(out, "- the old bytes are in", report.Backup)
	}
	fmt.Fprint(out, report.Diagnostics.Text())
}
