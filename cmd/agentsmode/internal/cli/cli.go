// Package cli is the agentsmode command. It parses flags, calls the public
// packages and prints; whatever it does, an importing program can do too.
package cli

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
)

// app holds the streams and the flags that all commands share.
type app struct {
	stdin          *os.File
	stdout, stderr *stream

	host, project, home   string
	overrides             []string
	json, noWrite, events bool

	flagChecks []flagCheck
	started    bool      // cobra has accepted the command line
	progress   *progress // is shown until the command has its reply
}

// Main runs the command line of this process, and returns its exit code.
func Main() int {
	a := &app{stdin: os.Stdin, stdout: &stream{file: os.Stdout}, stderr: &stream{file: os.Stderr}}
	cmd, err := a.root().ExecuteContextC(context.Background())
	var code exitCode
	if a.stdout.err != nil {
		a.report(diag.List{diag.Errorf(diag.CodeFailed, "cannot write the output: %v", a.stdout.err).
			WithRemedy("check where it is redirected to, and the free space")})
		return int(exitError)
	}
	if err == nil || errors.As(err, &code) {
		return int(code)
	}
	problems := diag.From(err)
	if !a.started {
		problems = diag.List{refusal(cmd, err)}
	}
	// A bad flag stops parsing, perhaps before --json.
	if a.json || slices.Contains(os.Args[1:], "--json") {
		printJSON(a.stdout, map[string]diag.List{"diagnostics": problems})
	} else {
		a.report(problems)
	}
	return int(exitError)
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:   "agentsmode",
		Short: "Have coding agents review and do work, by your team's policy",
		Long: "agentsmode has agent CLIs, such as Claude Code and Codex, review your changes and do\n" +
			"other work. A policy says who does what, and which reviews a change must pass.\n\n" +
			"You need no policy to start. Your team's is the .agents-mode.yaml at the project's\n" +
			"root, which is --scope project. The scopes local, global and shared are your own.\n\n" +
			"Exit codes: 0 it passed, 1 it did not, 2 bad input or another error, 3 the agents failed.",
		Example: "  # Review this branch and your uncommitted work.\n  agentsmode review\n" +
			"  # Write a team file that requires a review of every path.\n" + teamExample +
			"  # Hold back each push until its review passes.\n  agentsmode hook install",
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.start,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetHelpFunc(a.help)
	flags := root.PersistentFlags()
	flags.StringVar(&a.host, "host", "", "the `name` of the agent CLI that is in charge: "+phrase.List(agentsmode.Hosts())+" (default: detected)")
	flags.StringVar(&a.project, "project", "", "the project's root `dir` (default: found from the working folder)")
	flags.StringVar(&a.home, "home", "", "the `dir` that holds the global files (default: your home folder)")
	flags.StringArrayVarP(&a.overrides, "config", "c", nil, "override one `key=value` for this call; may be repeated")
	flags.BoolVar(&a.json, "json", false, "print one JSON object")
	flags.BoolVar(&a.noWrite, "no-write", false, "do not tidy the files while reading them (or AGENTSMODE_NO_WRITE=1)")
	flagSet{flags, root, a}.complete("host", fixed(agentsmode.Hosts()...))

	for _, group := range a.groups() {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
		root.SetHelpCommandGroupID(group.title) // the last one stays
	}
	return root
}

// start checks the flags, before anything is read or written.
func (a *app) start(cmd *cobra.Command, _ []string) error {
	err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
	if err != nil {
		return err
	}
	a.started = true
	a.stderr.jsonLines = a.events
	return a.checkFlags()
}

// specialists is the group whose commands the help only names.
const specialists = "For specialists"

type group struct {
	title    string
	commands []*cobra.Command
}

func (a *app) groups() []group {
	return []group{
		{"Everyday", []*cobra.Command{a.reviewCommand(), a.runCommand(), a.resolveCommand(), a.usageCommand()}},
		{"Set up and check", []*cobra.Command{
			a.initCommand(), a.hookCommand(), a.doctorCommand(), a.showCommand(), a.setCommand(), a.unsetCommand(),
			a.validateCommand(), a.compareCommand(),
		}},
		{specialists, []*cobra.Command{
			a.briefCommand(), a.brigadeCommand(), a.classifyCommand(), a.completionCommand(), a.effortCommand(), a.getCommand(),
			a.ledgerCommand(), a.mcpCommand(), a.normalizeCommand(), a.planCommand(), a.presetsCommand(), a.profileCommand(),
			a.roleCommand(), a.schemaCommand(), a.serviceCommand(), a.trustCommand(), a.versionCommand(), a.workerCommand(),
		}},
	}
}

// parent returns a command that only holds others. Without RunE, cobra would
// answer a mistyped subcommand with help and success.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: use, Short: short, Example: children[0].Example, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return usage(cmd.CommandPath()+" needs a subcommand", "see `"+cmd.CommandPath()+" --help`")
		},
	}
	cmd.AddCommand(children...)
	return cmd
}
