package provider

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/internal/truepath"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// Prepare returns the command that [Run] would start. It starts nothing, and
// checks neither trust nor that the executable exists.
// A prompt above the provider's limit is an error with [diag.CodeLimit]. That limit is
// the CLI's own, or [agentsmode.Adapter.MaxPromptBytes], which says what is added to the job's prompt.
func Prepare(cfg *agentsmode.Config, job Job, opts Options) (Command, error) {
	s, err := setupFor(cfg, job, opts)
	if err != nil {
		return Command{}, err
	}
	if s.answer == nil {
		return s.command(job, opts.Env)
	}
	if err := s.checkLength(job.Prompt); err != nil {
		return Command{}, err
	}
	return Command{Argv: []string{}, SetEnv: []string{}, UnsetEnv: []string{}, Stdin: job.Prompt, Deviations: []string{}}, nil
}

// checkLength refuses a prompt, as it would be sent, that is above the policy's limit or the CLI's own.
func (s setup) checkLength(prompt string) error {
	if limit := s.own.MaxPromptBytes; limit > 0 && len(prompt) > limit {
		key := adapterKey(string(s.name), contract.FieldMaxPromptBytes)
		return diag.Errorf(diag.CodeLimit, "the prompt has %d bytes, and %s takes %d", len(prompt), s.name, limit).
			WithRemedy("shorten it, review a smaller change, or raise " + key)
	}
	length := utf8.RuneCountInString(prompt)
	if s.MaxPrompt > 0 && length > s.MaxPrompt && !s.replaced {
		return diag.Errorf(diag.CodeLimit, "the prompt has %d characters, and %s takes %d", length, s.name, s.MaxPrompt).WithRemedy(shortenIt)
	}
	return nil
}

func (s setup) project(job Job) string { return cmp.Or(job.Project, s.at.Project) }

// reviewsNatively reports whether the job goes to the CLI's own review command.
func (s setup) reviewsNatively(job Job) bool {
	return job.Commit != "" && s.Review != nil && !s.replaced
}

// takesSchema reports whether the CLI is given the schema of a report, if it has a way to be.
func (s setup) takesSchema(job Job) bool {
	return job.FailOn != "" && !s.replaced && !s.reviewsNatively(job)
}

func (s setup) command(job Job, env layout.Env) (Command, error) {
	route, project := job.Route, s.project(job)
	for _, value := range []string{route.Model, string(route.Effort), route.ServiceTier, job.Commit} {
		if !isPlainValue(value) {
			return Command{}, diag.Errorf(diag.CodeInvalidValue, "%.80q cannot be passed to %s", value, s.name).
				WithRemedy("use only letters, digits and ._-:/@+[] in a model's name, and do not start it with -")
		}
	}
	if project != "" && !filepath.IsAbs(project) {
		return Command{}, diag.Errorf(diag.CodeBadRequest, "the job's project %q is not an absolute path", project).WithRemedy("make it one")
	}
	c := Command{UnsetEnv: unsetEnv(), Deviations: []string{}}
	now := s.place(job, &c)
	if now&adapter.KeptOut != 0 {
		project = layout.RealPath(project) // the prompt must name the path that is granted
	}
	fixed, rest := s.arguments(job, now, &c)
	guards := s.safeguardsFor(now, slices.Concat(fixed, rest))
	// They go ahead of the route's own lists, so that a value in one of those has the last word.
	for _, g := range guards {
		fixed = append(fixed, g.Args...)
	}
	fill := strings.NewReplacer(
		"{model}", route.Model, "{effort}", string(route.Effort), "{tier}", route.ServiceTier, "{commit}", job.Commit,
		"{schema}", finding.Schema, "{brief}", escapeString(briefOf(job)),
		"{project}", project, "{escapedProject}", escapeString(layout.RealPath(project)),
		"{untrustedProject}", untrustedTable(project),
	)
	c.Argv = proc.Launcher(cmp.Or(s.executable, s.Command[0]), env)
	scripts := s.projectFiles()
	for _, arg := range slices.Concat(fixed, rest) {
		// A neutral folder is empty, so "./script" can only mean the project's.
		if len(scripts) > 0 && isScriptName(arg) {
			if file := s.fileNamed(arg, true); slices.Contains(scripts, file) {
				c.Argv = append(c.Argv, file)
				continue
			}
		}
		c.Argv = append(c.Argv, fill.Replace(arg))
	}
	c.SetEnv = slices.Concat(s.setEnv(guards, fill, env), job.Env)
	if s.reviewsNatively(job) {
		return c, nil
	}
	prompt := guardPrompt(guards, preamble(job, project, c.Dir)+job.Prompt)
	if err := s.checkLength(prompt); err != nil {
		return Command{}, err
	}
	if slices.ContainsFunc(c.Argv, func(arg string) bool { return strings.Contains(arg, promptFileMark) }) {
		c.PromptFile = prompt
	} else {
		c.Stdin = prompt
	}
	return c, nil
}

// promptFileMark stands, in a command, for a file that holds the prompt.
const promptFileMark = "{promptFile}"

// usageFileMark stands for a file to which the CLI writes its usage.
const usageFileMark = "{usageFile}"

// schemaFileMark stands for a file that holds the schema of the answer.
const schemaFileMark = "{schemaFile}"

// place chooses c's working folder, notes in c why if that is not the route's, and returns the run's situation.
func (s setup) place(job Job, c *Command) adapter.Situation {
	now := adapter.Writing
	if job.Route.ReadOnly || s.reviewsNatively(job) {
		now = adapter.Reading
	}
	project := s.project(job)
	enters := job.Route.Workdir == agentsmode.WorkdirProject || s.reviewsNatively(job)
	if project == "" {
		if job.Route.Workdir == agentsmode.WorkdirProject {
			c.Deviations = append(c.Deviations, "there is no project, so it runs in an empty folder")
		}
		return now
	}
	if (enters || s.GrantEnters) && !s.isForeign(now) {
		if settings := s.findProjectSettings(project); settings != "" {
			why := fmt.Sprintf("%s would obey %s, so it runs in an empty folder", s.name, settings)
			c.Deviations = append(c.Deviations, why)
			return now | adapter.KeptOut
		}
	}
	if !enters {
		return now
	}
	c.Dir = project
	return now | adapter.InProject
}

// briefOf returns what a CLI's own review is to look for, with a space after it, or "".
func briefOf(job Job) string {
	if job.Lane == "" {
		return ""
	}
	return strings.TrimSpace(contract.LaneBrief(string(job.Lane))+" "+contract.ReviewerBriefs[job.Role]) + " "
}

// untrustedTable returns the table of projects by which Codex distrusts one, however it spells the path.
func untrustedTable(project string) string {
	var entries []string
	for _, key := range adapter.CodexKeys(runtime.GOOS, project, truepath.Of(project)) {
		entries = append(entries, `"`+escapeString(key)+`"={trust_level="untrusted"}`)
	}
	return "{" + strings.Join(entries, ",") + "}"
}

// escapeString returns s as it is written between the quotes of a JSON or TOML string.
func escapeString(s string) string {
	quoted, _ := json.Marshal(s) // a string always encodes
	return string(quoted[1 : len(quoted)-1])
}

// isPlainValue reports whether no CLI can take s for a flag, and no shim's shell for syntax.
func isPlainValue(s string) bool {
	return !strings.HasPrefix(s, "-") && !strings.ContainsFunc(s, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("._-:/@+[]", r)
	})
}

// arguments returns all that follows the executable, but for safeguards: the command's own
// arguments, and the rest. It notes in c what the adapter cannot pass on.
func (s setup) arguments(job Job, now adapter.Situation, c *Command) (fixed, args []string) {
	route := job.Route
	fixed = slices.Clone(s.Command[1:])
	pin := func(what, value string, with []string) {
		if value != "" && len(with) == 0 {
			c.Deviations = append(c.Deviations, fmt.Sprintf("%s has no way to be given the %s %s", s.name, what, value))
		} else if value != "" {
			args = append(args, with...)
		}
	}
	mode, grant := s.WriteArgs, s.WriteGrant
	if route.ReadOnly {
		mode, grant = s.ReadOnlyArgs, s.ReadGrant
	}
	modelArgs := s.ModelArgs
	if s.reviewsNatively(job) {
		fixed, modelArgs = slices.Clone(s.Review.Args), s.Review.ModelArgs
	} else {
		args = append(args, mode...)
	}
	pin("model", route.Model, modelArgs)
	pin("effort", string(route.Effort), s.EffortArgs)
	pin("service tier", route.ServiceTier, s.TierArgs)
	if now&adapter.KeptOut != 0 && s.GrantEnters {
		grant = nil
	}
	if c.Dir == "" && s.project(job) != "" {
		args = append(args, grant...)
	}
	if s.takesSchema(job) {
		args = append(args, s.SchemaArgs...)
	}
	if !s.replaced && !s.reviewsNatively(job) {
		args = slices.Concat(args, s.UsageArgs, s.LastArgs)
	}
	return fixed, args
}

// unsetEnv returns the variables that would tell the child that it is our host, or overrule its route.
func unsetEnv() []string {
	names := []string{contract.HostVariable}
	for _, d := range adapter.All {
		names = append(names, d.UnsetEnv...)
	}
	return append(names, adapter.Markers()...)
}

// setEnv returns the child's variables. Of two entries with one name, the later holds.
func (s setup) setEnv(guards []adapter.Safeguard, fill *strings.Replacer, env layout.Env) []string {
	set := []string{contract.NoWriteVariable + "=1", contract.AgentVariable + "=1"}
	add := func(entry string) {
		name, _, _ := strings.Cut(entry, "=")
		set = slices.DeleteFunc(set, func(old string) bool { return strings.HasPrefix(old, name+"=") })
		set = append(set, fill.Replace(entry))
	}
	addDefaults := func(entries []string) {
		for _, entry := range entries {
			if name, _, _ := strings.Cut(entry, "="); env.Get(name) == "" {
				add(entry)
			}
		}
	}
	addDefaults(s.DefaultEnv)
	for _, g := range guards {
		addDefaults(g.DefaultEnv)
		for _, entry := range g.Env {
			add(entry)
		}
	}
	return set
}

// guardPrompt returns a prompt with the notes and the escapes of the safeguards.
func guardPrompt(guards []adapter.Safeguard, prompt string) string {
	for _, g := range guards {
		if g.EscapeAt && strings.Contains(prompt, "@") {
			prompt = "In what follows, a backslash was put before each at sign. Read it without that backslash.\n\n" +
				strings.ReplaceAll(prompt, "@", `\@`)
		}
		if g.Note != "" {
			prompt = g.Note + "\n\n" + prompt
		}
	}
	return prompt
}

func preamble(job Job, project, dir string) string {
	switch start := strings.TrimSpace(job.Prompt); {
	case dir == "" && project != "":
		return fmt.Sprintf("The project is in the folder %s. Your own working folder is empty, and will be deleted.\n\n", project)
	case strings.HasPrefix(start, "/") || strings.HasPrefix(start, "!"):
		return "The task:\n\n" // or the CLI would take it for one of its own commands
	default:
		return ""
	}
}
