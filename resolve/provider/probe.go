package provider

import (
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/resolve"
)

// Status is what can be known of a provider without starting it.
type Status struct {
	Provider agentsmode.Provider `json:"provider"`
	// Command is the executable, as configured, and its fixed arguments.
	Command []string `json:"command"`
	// Executable is empty if it was not found.
	Executable string `json:"executable"`
	// InProcess says that a function in [Options.Funcs] serves it, so it has no command.
	InProcess bool `json:"inProcess,omitzero"`
	// Audited says that its read-only mode is not proven, so the project is compared before and after such a run.
	Audited bool `json:"audited"`
	// FromProject says that its setting or its executable comes from the project, or its setting from a
	// layer that is marked [agentsmode.Layer.Untrusted]. Only then can Trusted be false.
	FromProject bool `json:"fromProject"`
	Trusted     bool `json:"trusted"`
	// CooldownUntil is zero unless it has hit a usage limit on all its models, which has not ended.
	CooldownUntil time.Time `json:"cooldownUntil,omitzero"`
	// Cooldowns holds that limit, and those on single models.
	Cooldowns []resolve.Cooldown `json:"cooldowns,omitzero"`
	// Diagnostics holds a warning for each thing that keeps it from running.
	Diagnostics diag.List `json:"diagnostics"`
}

// Inspect returns the status of each built-in provider, each of the config's
// own, each in [Options.Funcs], and the wrapper if there is one. It starts nothing.
func Inspect(cfg *agentsmode.Config, opts Options) []Status {
	var statuses []Status
	for _, s := range allSetups(cfg, opts) {
		status := s.status()
		warn := func(problem diag.Diagnostic) {
			problem.Severity = diag.SeverityWarning
			status.Diagnostics = append(status.Diagnostics, problem)
		}
		if !s.isInstalled() {
			warn(diag.Errorf(diag.CodeUnavailable, "%s", proc.NotFound(s.Command[0])).WithRemedy(s.Install))
		} else if err := s.checkTrust(); err != nil {
			warn(diag.From(err)[0])
		} else {
			status.Trusted = true
		}
		cooldowns, warnings := s.cooldowns(time.Now())
		status.Cooldowns = cooldowns
		status.Diagnostics = append(status.Diagnostics, warnings...)
		if len(cooldowns) > 0 && cooldowns[0].Model == "" {
			status.CooldownUntil = cooldowns[0].Until
		}
		statuses = append(statuses, status)
	}
	return statuses
}

func (s setup) status() Status {
	fromProject := s.fromProject()
	return Status{
		Provider: s.name, Command: append([]string{}, s.Command...), Executable: s.executable, InProcess: s.answer != nil,
		Audited: s.answer == nil && !s.Proven, FromProject: fromProject, Trusted: !fromProject, Diagnostics: diag.List{},
	}
}

// Probe returns the facts that [Inspect] finds: a provider is unavailable if its
// executable is missing or it is cooling down. It starts nothing.
func Probe(cfg *agentsmode.Config, opts Options) resolve.Facts {
	facts := resolve.Facts{Unavailable: map[agentsmode.Candidate]string{}, Trusted: map[agentsmode.Provider]bool{}}
	for _, status := range Inspect(cfg, opts) {
		facts.Trusted[status.Provider] = status.Trusted
		facts.Cooldowns = append(facts.Cooldowns, status.Cooldowns...)
		if status.InProcess && status.Provider != agentsmode.ProviderWrapper { // no policy can name the wrapper
			facts.Supplied = append(facts.Supplied, status.Provider)
		}
		candidate := agentsmode.Candidate(status.Provider)
		switch {
		case status.Executable == "" && !status.InProcess:
			facts.Unavailable[candidate] = status.Diagnostics[0].Message + "; " + status.Diagnostics[0].Remedy
		case !status.CooldownUntil.IsZero():
			facts.Unavailable[candidate] = status.Cooldowns[0].Detail
		}
	}
	return facts
}
