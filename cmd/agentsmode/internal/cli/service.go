package cli

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve/service"
)

// serviceCommands holds what the service commands share.
type serviceCommands struct {
	*app
	dirs []string
}

func (a *app) serviceCommand() *cobra.Command {
	s := &serviceCommands{app: a}
	cmd := parent("service", "Hand a chore to a cheap model, and audit what it writes", s.list(), s.validate(), s.build(), s.check(), s.run())
	cmd.PersistentFlags().StringArrayVar(&s.dirs, "services", nil, "also load the declarations in this `dir`; may be repeated")
	return cmd
}

func (s *serviceCommands) catalog() (*service.Catalog, error) {
	at, err := s.locate()
	if err != nil {
		return nil, err
	}
	return service.Load(at.Project, s.dirs...)
}

func (s *serviceCommands) list() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the services", Example: "  agentsmode service list", Args: cobra.NoArgs,
		RunE: handle(s.app, s.catalog, func(_ call, catalog *service.Catalog) (reply, error) {
			all := catalog.Services()
			rows := [][]string{{"SERVICE", "MODE", "FROM", "PURPOSE"}}
			for _, d := range all {
				rows = append(rows, []string{d.ID, string(d.Mode), cmp.Or(short(d.Path), "built in"), d.Purpose})
			}
			return reply{json: map[string][]service.Declaration{"services": all}, text: func() { s.stdout.table(rows) }}, nil
		}),
	}
}

func (s *serviceCommands) validate() *cobra.Command {
	return &cobra.Command{
		Use: "validate", Short: "Check the declarations", Example: "  agentsmode service validate --services team/services", Args: cobra.NoArgs,
		RunE: handle(s.app, s.locate, func(_ call, at agentsmode.Location) (reply, error) {
			catalog, err := service.Load(at.Project, s.dirs...)
			switch {
			case errors.Is(err, diag.CodeNotFound):
				return reply{}, err
			case err != nil:
				return s.checkReply("services", diag.From(err), false), nil
			default:
				return s.checkReply(phrase.Count(len(catalog.Services()), "service"), nil, false), nil
			}
		}),
	}
}

func (s *serviceCommands) build() *cobra.Command {
	var runDir, request string
	cmd := &cobra.Command{
		Use: "build ID", Short: "Turn a request into a packet, and print it", Args: cobra.ExactArgs(1),
		Long:    "Turn a request into a packet, print it, and save it as <run-dir>/services/<packet id>/packet.json.",
		Example: "  agentsmode service build handoff-compaction --run-dir .agents/runs/1 --request request.json",
		RunE: s.respond(func(c call) (reply, error) {
			catalog, loadErr := s.catalog()
			req, readErr := service.ReadRequest(request)
			if loadErr != nil || readErr != nil {
				return reply{}, append(diag.From(loadErr), diag.From(readErr)...)
			}
			packet, err := catalog.Build(c.args[0], runDir, req)
			return reply{json: packet, text: func() { printJSON(s.stdout, packet) }}, err
		}),
	}
	cmd.Flags().StringVar(&runDir, "run-dir", "", "the `dir` that keeps the run's packets, transcripts and results")
	cmd.Flags().StringVar(&request, "request", "", "the JSON `file` with the objective, allowedWrites and decision")
	_, _ = cmd.MarkFlagRequired("run-dir"), cmd.MarkFlagRequired("request") // both exist
	return cmd
}

func (s *serviceCommands) check() *cobra.Command {
	return &cobra.Command{
		Use: "check PACKET", Short: "Say whether a packet may run", Example: "  agentsmode service check packet.json", Args: cobra.ExactArgs(1),
		RunE: handle(s.app, s.catalog, func(c call, catalog *service.Catalog) (reply, error) {
			packet, err := service.ReadPacket(c.args[0])
			if err == nil {
				err = catalog.Check(packet)
			} else if errors.Is(err, diag.CodeNotFound) || errors.Is(err, diag.CodeUnreadable) {
				return reply{}, err
			}
			return s.checkReply(c.args[0], diag.From(err), false), nil
		}),
	}
}

func (s *serviceCommands) run() *cobra.Command {
	var (
		opts   service.Options
		checks []string
	)
	cmd := &cobra.Command{
		Use: "run PACKET [-- ARGV...]", Short: "Execute a packet, and audit the writes", Args: cobra.MinimumNArgs(1),
		Long: "Give a packet to an adapter, or to the command after --, and compare the repository before and after.\n\n" +
			"Exit codes: 0 PASS, 1 any other status, 2 bad input or a cancel.",
		Example: "  agentsmode service run packet.json --adapter claude --model haiku\n" +
			"  agentsmode service run packet.json --check 'decisions kept=make check-notes' -- ./compact.sh",
		PreRunE: func(cmd *cobra.Command, args []string) (err error) {
			opts.Command = args[1:]
			dashAt := -1 // the dashes come before a command, and nowhere else
			if len(opts.Command) > 0 {
				dashAt = 1
			}
			if cmd.ArgsLenAtDash() != dashAt {
				return usage("service run takes one packet, and a command only after --", "write it as: service run PACKET -- ARGV...")
			}
			opts.Checks, err = checkCommands(checks)
			return err
		},
		RunE: interruptible(handle(s.app, s.peek, func(c call, cfg *agentsmode.Config) (reply, error) {
			return s.execute(c, cfg, opts)
		})),
	}
	flags := s.flags(cmd)
	flags.StringVar((*string)(&opts.Adapter), "adapter", "", "the `name` of the provider that executes it (default: cursor if it is installed, else by the profile's order)")
	flags.StringVar(&opts.Model, "model", "", "the adapter's `model`")
	flags.StringArrayVar(&checks, "check", nil, "verify a required check with a shell command, as `name=command`; may be repeated")
	callsProviders(flags, &opts.Provider, "the time limit of the executor, and of each check")
	return cmd
}

func checkCommands(given []string) (map[string][]string, error) {
	commands := map[string][]string{}
	for _, check := range given {
		name, line, _ := strings.Cut(check, "=")
		name = strings.TrimSpace(name)
		if strings.TrimSpace(line) == "" || commands[name] != nil {
			return nil, usage("--check "+name+" needs exactly one command", "write it once, as --check 'name=command'")
		}
		commands[name] = shellCommand(line)
	}
	return commands, nil
}

func (s *serviceCommands) execute(c call, cfg *agentsmode.Config, opts service.Options) (reply, error) {
	catalog, loadErr := service.Load(cfg.Location().Project, s.dirs...)
	packet, readErr := service.ReadPacket(c.args[0])
	if loadErr != nil || readErr != nil {
		return reply{}, append(diag.From(loadErr), diag.From(readErr)...)
	}
	// A progress line in a log file of the project would count as a write.
	if isTerminal(s.stderr.file) {
		meter, began := s.startProgress(), time.Now()
		meter.begin(packet.ServiceID, packet.ServiceID+": started")
		defer func() { meter.end(packet.ServiceID, "ended", time.Since(began)) }()
	}
	report, err := service.Run(c.Context(), cfg, catalog, packet, opts)
	return reply{json: report, text: func() { s.printReport(report) }, no: report.Status != service.StatusPass, isJudged: report.Status != ""}, err
}

func (s *serviceCommands) printReport(r service.Report) {
	s.report(r.Diagnostics)
	s.stdout.line("%s: %s", r.ServiceID, r.Status)
	if r.ClaimedStatus != r.Status {
		s.stdout.field("the executor claimed", string(r.ClaimedStatus))
	}
	for _, v := range r.Violations {
		s.stdout.field("not allowed", v.Path+" ("+string(v.Change)+")")
	}
	for _, c := range r.Checks {
		s.stdout.field("check", c.Name+" ("+string(c.State)+")")
	}
	s.stdout.field("says it changed", r.FilesChanged...)
	s.stdout.field("evidence", r.Evidence...)
	s.stdout.field("risk", r.ResidualRisk...)
	s.stdout.field("diagnosis", r.Diagnosis)
	s.stdout.field("proposed fix", r.ProposedFix)
	s.stdout.field("next", r.NextAction)
	s.stdout.field("transcript", short(filepath.Join(r.Dir, "transcript.txt")))
	s.stdout.field("note", r.Caveats...)
}
