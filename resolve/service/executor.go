package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

const retry = "read transcript.txt, then run the packet again or build a narrower one"

// route returns who executes the packet: the adapter that is named, or else the default
// one if it is installed and not denied, or else the first in the profile's order for everyday work.
func (r *run) route(cfg *agentsmode.Config) resolve.Route {
	named := agentsmode.Provider(adapter.Canonical(string(r.opts.Adapter)))
	route := resolve.Route{Provider: cmp.Or(named, contract.FixedAdapter)}
	isMissing := func(s provider.Status) bool {
		return s.Provider == route.Provider && s.Executable == "" && !s.InProcess
	}
	why := ""
	if policy.Of(cfg).Denial("", string(route.Provider), "") != nil {
		why = "denied"
	} else if slices.ContainsFunc(provider.Inspect(cfg, r.opts.Provider), isMissing) {
		why = "not installed"
	}
	if named == "" && why != "" {
		req := resolve.Request{Lane: agentsmode.LaneDefaultImplementation, Opinions: 1}
		if d, err := resolve.Decide(cfg, req, provider.Probe(cfg, r.opts.Provider)); err == nil && d.Status == resolve.StatusExternal {
			r.Caveats = append(r.Caveats,
				fmt.Sprintf("%s is %s, so %s ran, by the profile's order for %s", route.Provider, why, d.Routes[0], d.Lane))
			route = d.Routes[0]
		}
	}
	if r.opts.Model != "" { // an effort and a service tier go with their model
		route = resolve.Route{Provider: route.Provider, Model: r.opts.Model}
	}
	route.Model = cmp.Or(route.Model, cfg.Adapter(route.Provider).Model)
	route.Workdir, route.ReadOnly = agentsmode.WorkdirProject, r.packet.Mode == ModeReadOnly
	return route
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
		if e := policy.Of(cfg).Denial("", "", r.opts.Command[0]); e != nil {
			return "", r.opts.Command[0] + " is denied by " + contract.KeyDenied, "use another command"
		}
		return r.command(ctx, r.opts.Command, r.prompt())
	}
	route := r.route(cfg)
	record := provider.Run(ctx, cfg, provider.Job{
		Route: route, Prompt: r.prompt(), Project: r.folder.project, Env: r.variables(),
		Shared: []string{r.folder.dir}, Transcript: &r.transcript,
	}, r.opts.Provider)
	r.Caveats = append(r.Caveats, record.Deviations...)
	r.deniedWrite = record.DeniedWrite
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
	project := r.folder.project
	result, err := proc.Run(ctx, proc.Spec{
		Argv: argv, Dir: project, Stdin: stdin, Timeout: cmp.Or(r.opts.Provider.Timeout, provider.DefaultTimeout),
		Env: proc.Environ(r.opts.Provider.Env, nil, append(r.variables(), contract.NoWriteVariable+"=1", contract.AgentVariable+"=1", "PWD="+project)...),
	})
	if err != nil {
		problem := diag.From(err)[0]
		return "", r.redactor.Replace(problem.Message), problem.Remedy
	}
	r.transcript.WriteString(result.Stdout + result.Stderr)
	failure = result.Failure
	if stderr := strings.TrimSpace(result.Stderr); failure != "" && stderr != "" {
		failure += ": " + textfile.Shorten(stderr[strings.LastIndexByte(stderr, '\n')+1:], 300)
	}
	if result.End == proc.TimedOut {
		return result.Stdout, failure, "give it more time, or build a narrower packet"
	}
	return result.Stdout, failure, retry
}
