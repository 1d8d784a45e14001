package cli

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch"
)

// requestFlags are the flags that describe a request and its facts.
type requestFlags struct {
	req                resolve.Request
	providers          repeatedFlag
	external, internal bool
	unavailable        []string
	probe              bool // really check what is installed and what is cooling down
}

const (
	authorUsage     = "the `vendor` that wrote the work; its providers go to the back of the order"
	standaloneUsage = "the caller is no agent, so the host's own provider may serve"
)

// repeatedFlag is a string flag that knows how often it was given.
type repeatedFlag struct {
	last  string
	times int
}

func (f *repeatedFlag) String() string { return f.last }
func (f *repeatedFlag) Type() string   { return "string" }

func (f *repeatedFlag) Set(value string) error {
	f.last = value
	f.times++
	return nil
}

func (f *requestFlags) add(flags flagSet) {
	flags.StringVar(&f.req.Role, "role", "", "the `role` that would do the work")
	flags.Var(&f.providers, "provider", "use this one `provider`, and not the profile's order")
	flags.text(&f.req.Model, "model", "use this `model` on the named provider, or else on the first route")
	flags.BoolVar(&f.external, "external", false, "ask for external work, whatever the config prefers")
	flags.BoolVar(&f.internal, "internal", false, "ask that the host do it, whatever the config prefers")
	flags.BoolVar(&f.req.SlotsFull, "slots-full", false, "the host can start no more helpers of its own")
	flags.BoolVar(&f.probe, "probe", false, "really check which providers are installed or cooling down; a real run always does")
	flags.count(&f.req.Opinions, "opinions", "want `n` opinions, and not the lane's count")
	flags.text((*string)(&f.req.Author), "author", authorUsage)
	flags.StringVar(&f.req.Task, "task", "", "the task's `text`, for routing by its tier")
	flags.StringVar((*string)(&f.req.Tier), "tier", "", "the task's `tier`, instead of classifying it: COMPLEX, MID or ROUTINE")
	flags.StringVar(&f.req.Agent, "agent", "", "the `name` of the agent whose effort applies (default: the role)")
	flags.StringVar((*string)(&f.req.Effort), "effort", "", "the reasoning `effort` asked for at spawn time")
	flags.BoolVar(&f.req.Standalone, "standalone", false, standaloneUsage)
	f.addUnavailable(flags)
	flags.cmd.MarkFlagsMutuallyExclusive("external", "internal")
	flags.complete("provider", flags.app.completeProviders)
	flags.complete("role", flags.app.completeRoles)
}

func (f *requestFlags) addUnavailable(flags flagSet) {
	flags.StringSliceVar(&f.unavailable, "unavailable", nil, "take these `providers` to be unavailable")
	flags.complete("unavailable", flags.app.completeProviders)
}

// request returns the request that the flags and a lane argument describe.
func (f *requestFlags) request(args []string) resolve.Request {
	req := f.req
	if len(args) > 0 {
		req.Lane = agentsmode.Lane(args[0])
	}
	req.Provider = agentsmode.Provider(f.providers.last)
	switch {
	case f.external:
		req.Placement = resolve.PlacementExternal
	case f.internal:
		req.Placement = resolve.PlacementInternal
	}
	return req
}

// facts gathers what the disk and the flags say for some requests, and prints the warnings.
func (a *app) facts(cfg *agentsmode.Config, f requestFlags, requests ...resolve.Request) (resolve.Facts, error) {
	facts, warnings := dispatch.Gather(cfg, dispatch.GatherOptions{AssumeAvailable: !f.probe}, requests...)
	if f.providers.times > 1 {
		warnings = append(warnings, diag.Warningf(diag.CodeBadRequest,
			"--provider is given %d times, and only the last counts: %s", f.providers.times, f.providers.last).
			WithRemedy("for several opinions, list the providers in an order of your own profile, and give --opinions"))
	}
	a.reportBriefly(warnings)
	for _, typed := range f.unavailable {
		name := providerName(typed)
		if known := append(phrase.Strings(cfg.Providers()), string(agentsmode.CandidateReserve)); !slices.Contains(known, name) {
			return facts, diag.Errorf(diag.CodeInvalidValue, "--unavailable names the unknown provider %q", typed).WithRemedy("use one of: " + phrase.List(known))
		}
		facts.Unavailable[agentsmode.Candidate(name)] = "named by --unavailable"
	}
	return facts, nil
}

// providerName spells a provider as a policy does, which reads claude-code as claude.
func providerName(typed string) string {
	var s agentsmode.Settings
	if s.Set("externalProvider", typed) != nil {
		return strings.ToLower(strings.TrimSpace(typed))
	}
	return string(s.ExternalProvider)
}
