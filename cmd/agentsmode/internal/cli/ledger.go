package cli

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
	"github.com/agentsmode/agents-mode/resolve/ledger"
)

func (a *app) ledgerCommand() *cobra.Command {
	return parent("ledger", "Record a work item's runs, and see whether it may close",
		a.ledgerStatusCommand(), a.ledgerCheckCommand(), a.ledgerAppendCommand())
}

func (a *app) ledgerAppendCommand() *cobra.Command {
	var (
		e        ledger.Event
		evidence []string
	)
	flags := pflag.NewFlagSet("event", pflag.ContinueOnError)
	flags.StringVar(&e.Role, "role", "", "the `role` that did the work")
	flags.StringArrayVar(&e.Scope, "scope", nil, "`text` that says what the run covers; may be repeated")
	flags.StringVar((*string)(&e.Status), "status", "", "the run's `state`: planned, running, completed, revise, blocked or cancelled")
	flags.StringVar((*string)(&e.Gate), "gate", "none", "the `verdict`: PASS, REVISE, BLOCKED:dependency, BLOCKED:prerequisite, RETURN(role) or advisory")
	flags.StringVar((*string)(&e.ExecutionRole), "execution-role", "main", "the `capacity`: main, lead, internal, consultant, external-worker, external-reviewer or external-brigade")
	flags.StringVar(&e.RunID, "run-id", "", "the run's `id`; repeat it to end a running one (default: a new one)")
	flags.StringVar(&e.WorkItem, "work-item-name", "", "the item's `name` (default: the folder's)")
	flags.StringVar(&e.AssignedRole, "assigned-role", "", "the `role` that the run stood in for")
	flags.StringVar(&e.Provider, "provider", "", "the provider's `name`")
	flags.StringVar(&e.Model, "model", "", "the model's `name`")
	flags.StringVar(&e.PromptFile, "prompt-file", "", "the prompt's `path`, from DIR")
	flags.StringVar(&e.Artifact, "artifact", "", "the result's `path`, from DIR")
	flags.StringVar(&e.Notes, "notes", "", "any `text`")
	flags.StringArrayVar(&evidence, "evidence", nil, "`kind:ref`, where kind is command, artifact, visual, review, manual-check or log; may be repeated")
	cmd := &cobra.Command{
		Use:   "append DIR",
		Short: "Add one event",
		Long: "Add one event to DIR/" + ledger.FileName + ", and print its runId. The event comes from the flags\n" +
			"or, when none is given, from a JSON object on standard input. It warns of an event that\n" +
			"cannot close what it names, or that the packs' validator would refuse, and writes it all the same.",
		Example: "  agentsmode ledger append work/login --role qa --scope src/login --status completed \\\n" +
			"    --gate PASS --artifact qa.md --evidence 'command:go test ./...'\n" +
			"  agentsmode ledger append work/login < event.json",
		Args: cobra.ExactArgs(1),
		RunE: a.respond(func(c call) (_ reply, err error) {
			fromFlags := false
			flags.VisitAll(func(f *pflag.Flag) { fromFlags = fromFlags || f.Changed })
			if fromFlags {
				e.Evidence, err = parseEvidence(evidence)
			} else {
				e, err = a.readEvent()
			}
			if err != nil {
				return reply{}, err
			}
			warnings := ledger.Lint(c.args[0], e)
			written, err := ledger.Append(c.Context(), c.args[0], e)
			if err != nil {
				return reply{}, err
			}
			return reply{warnings: warnings, json: written, text: func() { a.stdout.line("%s", written.RunID) }}, nil
		}),
	}
	cmd.Flags().AddFlagSet(flags)
	return cmd
}

func parseEvidence(typed []string) ([]ledger.Evidence, error) {
	var list []ledger.Evidence
	for _, text := range typed {
		kind, ref, ok := strings.Cut(text, ":")
		if !ok {
			return nil, usage("--evidence "+text+" has no kind", "write it as kind:ref, such as 'command:go test'")
		}
		list = append(list, ledger.Evidence{Kind: ledger.EvidenceKind(strings.TrimSpace(kind)), Ref: strings.TrimSpace(ref)})
	}
	return list, nil
}

func (a *app) ledgerCheckCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "check DIR",
		Short:   "Say whether the ledger is sound and the item may close",
		Long:    "Say whether the ledger is sound and the item may close. A bad line, an unproven PASS,\nan unfinished run or a standing objection exits 1. It warns if a change has moved since it passed.",
		Example: "  agentsmode ledger check work/login",
		Args:    cobra.ExactArgs(1),
		RunE: a.respond(func(c call) (reply, error) {
			report, err := ledger.Check(c.args[0])
			if err != nil {
				return reply{}, err
			}
			at, _ := agentsmode.Locate(agentsmode.Options{Project: a.project, Home: a.home}) // a ledger needs no project
			moved := dispatch.StaleReviews(c.Context(), at.Project, dispatch.Options{WorkItem: c.args[0]})
			report.Diagnostics = append(report.Diagnostics, moved...)
			return reply{json: report, no: !report.OK, text: func() {
				a.report(report.Diagnostics)
				a.stdout.line("%s, %s: %s", phrase.Count(report.Events, "event"), phrase.Count(len(report.Diagnostics), "problem"), closing(report.OK))
			}}, nil
		}),
	}
}

func closing(closable bool) string {
	if closable {
		return "the item may close"
	}
	return "the item cannot close"
}

func (a *app) ledgerStatusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status DIR",
		Short:   "Show where to resume: the stage, the last accepted artifact and what is still open",
		Example: "  agentsmode ledger status work/login",
		Args:    cobra.ExactArgs(1),
		RunE: a.respond(func(c call) (reply, error) {
			summary, err := ledger.Status(c.args[0])
			return reply{json: summary, text: func() { a.printLedgerSummary(summary) }}, err
		}),
	}
}

func (a *app) printLedgerSummary(s ledger.Summary) {
	a.report(s.Diagnostics)
	stage := "none"
	if e := s.Stage; e != nil {
		stage = e.Role + ", " + string(e.Status) + ", gate " + string(e.Gate)
	}
	a.stdout.table([][]string{{"stage", stage}, {"last accepted", cmp.Or(s.LastAccepted, "none")}})
	if len(s.Open) > 0 {
		rows := [][]string{{}, {"OPEN", "LINE", "RUN", "ROLE", "GATE", "SCOPE"}}
		for _, o := range s.Open {
			rows = append(rows, []string{string(o.Reason), strconv.Itoa(o.Line), o.RunID, o.Role, string(o.Gate), phrase.List(o.Scope)})
		}
		a.stdout.table(append(rows, nil))
	}
	a.stdout.line("%s: %s", phrase.Count(s.Events, "event"), closing(s.Closable))
}
