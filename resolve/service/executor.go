package service

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

const retry = "read transcript.txt, then run the packet again or build a narrower one"

func (o Options) adapter() agentsmode.Provider {
	return agentsmode.Provider(cmp.Or(contract.CanonicalAdapter(string(o.Adapter)), contract.FixedAdapter))
}

func (r *run) prompt() string {
	delivery := "Write your result to the file " + r.folder.path(resultFile) + "."
	if r.packet.Mode == ModeReadOnly {
		delivery = "Change no file. Give your result as your final answer."
	}
	return fmt.Sprintf(`Do the one chore in the packet below, in the repository at %s.

- Write only to the paths in allowedWrites. Afterwards every file is compared, ignored ones too, and any other change voids your work.
- Leave git as it is: do not add, commit, stash, switch or configure.
- oscarDecision is settled. The matters in forbiddenDecisions are not yours to decide: if the chore needs one, stop and say so.
- Do each of requiredChecks, and put its exact name in checksRun. If one fails, the status is BLOCK.

%s It is one JSON object with these fields:

- status: PASS, BLOCK, NEEDS_FOUNDER (the owner must decide something) or FAILED
- filesChanged, checksRun, evidence, residualRisk: lists of strings
- nextAction: a string
- diagnosis, proposedFix: strings, unless the status is PASS

The packet:

%s`, r.folder.project, delivery, marshal(r.packet))
}

// execute runs the executor, and returns its answer, or why it failed and what to do.
func (r *run) execute(ctx context.Context, cfg *agentsmode.Config) (answer, failure, fix string) {
	if len(r.opts.Command) > 0 {
		return r.command(ctx, r.opts.Command, r.prompt())
	}
	route := resolve.Route{
		Provider: r.opts.adapter(), Model: r.opts.Model, Workdir: agentsmode.WorkdirProject, ReadOnly: r.packet.Mode == ModeReadOnly,
	}
	record := provider.Run(ctx, cfg, provider.Job{
		Route: route, Prompt: r.prompt(), Project: r.folder.project, Env: r.variables(),
		Shared: []string{r.folder.dir}, Transcript: &r.transcript,
	}, r.opts.Provider)
	r.Caveats = append(r.Caveats, record.Deviations...)
	// One that wrote its result need not say anything.
	if record.Outcome == provider.OutcomeOK || record.Outcome == provider.OutcomeEmpty {
		return record.Answer, "", ""
	}
	return "", fmt.Sprintf("%s: %s", route.Provider, record.Detail), record.Remedy
}

func (r *run) variables() []string {
	return []string{"SERVICE_PACKET_PATH=" + r.folder.path(packetFile), "SERVICE_RESULT_PATH=" + r.folder.path(resultFile)}
}

// command runs a caller's argv in the project, and adds its output to the transcript.
func (r *run) command(ctx context.Context, argv []string, stdin string) (stdout, failure, fix string) {
	project, timeout := r.folder.project, cmp.Or(r.opts.Provider.Timeout, provider.DefaultTimeout)
	env := proc.Environ(r.opts.Provider.Env, nil, append(r.variables(), "AGENTSMODE_NO_WRITE=1", "PWD="+project)...)
	executable, found := proc.LookPath(argv[0], project, env)
	if !found {
		return "", argv[0] + " is not on PATH, or is no executable file of the project", "mend the command's name, or make it executable"
	}
	result, err := proc.Run(ctx, proc.Spec{Argv: list([]string{executable}, argv[1:]), Dir: project, Env: env, Stdin: stdin, Timeout: timeout})
	if err != nil {
		return "", r.redactor.Replace(diag.From(err)[0].Message), "check that the command runs by hand"
	}
	stdout, stderr := r.redactor.Replace(result.Stdout), r.redactor.Replace(result.Stderr)
	r.transcript.WriteString(stdout + stderr)
	failure, stderr = result.Failure(timeout), strings.TrimSpace(stderr)
	if failure != "" && stderr != "" {
		failure += ": " + textfile.Shorten(stderr[strings.LastIndexByte(stderr, '\n')+1:], 300)
	}
	if result.End == proc.TimedOut {
		return stdout, failure, "give it more time, or build a narrower packet"
	}
	return stdout, failure, retry
}
