// Resolve prints three routing decisions with their reasons. It writes nothing.
//
//	go run ./examples/resolve          # from the two files below
//	go run ./examples/resolve FOLDER   # from that project's files, and your own
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
)

const globalFile = `preferExternalReviewer: true
externalCodexProfile: gpt-5.5-xhigh
reserveResolver: disabled
`

const projectFile = `externalCodexProfile: gpt-5.5-fast
externalOpinionCounts:
  review.security: 2
`

func main() {
	if err := run(os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprint(os.Stderr, diag.From(err).Text())
		os.Exit(1)
	}
}

func run(out io.Writer, args []string) error {
	cfg, err := load(args)
	if err != nil {
		return err
	}
	fmt.Fprint(out, cfg.Warnings().Text())
	for _, name := range []string{"backend-engineer", "qa-engineer", "security-reviewer"} {
		// A blocked decision is an answer; an error means that the request made no sense.
		decision, err := resolve.Decide(cfg, resolve.Request{Role: name}, resolve.Facts{})
		if err != nil {
			return err
		}
		fmt.Fprintln(out, decision.Explain()+decision.Warnings.Text())
	}
	return nil
}

func load(args []string) (*agentsmode.Config, error) {
	switch len(args) {
	case 0:
		return agentsmode.New(agentsmode.HostClaude,
			agentsmode.Layer{Rank: agentsmode.RankGlobal, Path: "~/.claude/.agents-mode.yaml", Data: []byte(globalFile)},
			agentsmode.Layer{Rank: agentsmode.RankLocal, Path: ".claude/.agents-mode.yaml", Data: []byte(projectFile)})
	case 1:
		return agentsmode.Load(agentsmode.Options{Project: args[0]})
	default:
		return nil, errors.New("give one folder, or none")
	}
}
