package resolve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/resolve/effort"
)

// Summary returns the decision on one line. Its wording may change.
func (d Decision) Summary() string {
	subject := string(d.Lane)
	if d.Role != "" {
		subject = strings.TrimSuffix(d.Role+" on "+subject, " on ")
	}
	return diag.Printable(subject + ": " + string(d.Status) + d.outcome())
}

func (d Decision) outcome() string {
	switch {
	case d.Status == StatusExternal:
		return ", served by " + joinRoutes(d.Routes, " and ")
	case d.Status == StatusInternal:
		return ", done by the host itself"
	case d.Reason == ReasonOpinionShortfall:
		return fmt.Sprintf(" (%s): wants %s, can get %d", d.Reason, opinions(fmt.Sprint(d.Opinions)), len(d.Routes))
	case d.Reason != "":
		return " (" + string(d.Reason) + ")"
	default:
		return ""
	}
}

// Explain returns the summary and then, one plain sentence a line, the steps
// that led to it, each with the place that it read. Its wording may change.
func (d Decision) Explain() string {
	lines := []string{d.hostSentence()}
	for _, step := range d.Steps {
		// That no provider is named goes without saying, unless a layer says it.
		unsaid := step.Code == StepProvider && step.Origin.Rank == agentsmode.RankDefaults
		if step.Candidate == "" && !unsaid {
			lines = append(lines, d.sentence(step)+step.place())
		}
	}
	for _, skip := range d.Skipped {
		line := fmt.Sprintf("%s is skipped: %s", skip.Candidate, skip.why())
		if skip.Reason == ReasonReserveDisabled {
			line += d.routeSteps(skip.Candidate)
		}
		if skip.Reason == ReasonDenied {
			line += d.denial(skip)
		}
		lines = append(lines, line)
	}
	verb := "runs"
	if d.Status != StatusExternal {
		verb = "would run"
	}
	if d.Status == StatusExternal && isProposal(d.Lane, d.Opinions) {
		lines = append(lines, "Several agents cannot edit one tree, so each only proposes a change")
	}
	for _, r := range d.Routes {
		lines = append(lines, fmt.Sprintf("%s %s %s%s", r.Candidate, verb, r.manner(), d.routeSteps(r.Candidate)))
		lines = append(lines, d.vendorSentence(r))
	}
	if len(d.Standby) > 0 {
		lines = append(lines, "On standby: "+joinRoutes(d.Standby, ", then "))
	}
	for _, r := range d.Standby {
		if d.countsVendors() {
			lines = append(lines, d.vendorSentence(r))
		}
	}
	if d.Remedy != "" {
		lines = append(lines, "Remedy: "+d.Remedy)
	}
	var b strings.Builder
	b.WriteString(d.Summary() + "\n")
	for _, line := range lines {
		if line != "" {
			b.WriteString("  " + diag.Printable(line) + ".\n")
		}
	}
	return b.String()
}

func (d Decision) countsVendors() bool { return d.Requirement != nil && d.Requirement.Vendors > 0 }

// vendorSentence is "" where the vendor is built in, or is unknown and does not matter.
func (d Decision) vendorSentence(r Route) string {
	for _, s := range d.Steps {
		if s.Code == StepVendor && s.Candidate == r.Candidate {
			return "The vendor of " + string(r.Candidate) + " is " + s.Value + s.place()
		}
	}
	if d.countsVendors() && r.Vendor() == "" {
		return "The vendor of " + string(r.Candidate) + " is not known, so it adds none"
	}
	return ""
}

func (d Decision) denial(skip Skip) string {
	for _, s := range d.Steps {
		if s.Code == StepDenied && s.Candidate == skip.Candidate {
			return s.place()
		}
	}
	return ""
}

func requirementSentence(s Step) string {
	switch s.Key[strings.LastIndex(s.Key, ".")+1:] {
	case contract.FieldOpinions:
		return "The lane requires at least " + opinions(s.Value)
	case contract.FieldVendors:
		return "The lane requires passes from at least " + vendors(s.Value)
	case contract.FieldFailOn:
		return "The lane requires that no finding be " + s.Value + " or graver"
	default:
		return "The lane is required for a change to " + s.Value
	}
}

func (d Decision) hostSentence() string {
	if d.Host == "" {
		return ""
	}
	sentence := "The host is " + string(d.Host)
	if d.HostChoice != "" {
		sentence += " (" + d.HostChoice.Describe() + ")"
	}
	if d.Inside != "" {
		sentence += "; the request comes from inside " + string(d.Inside) + ", which is not a host"
	}
	if d.Standalone && d.Profile != "" && !adapter.Find(string(d.Host)).Example {
		sentence += "; the request does not come from inside it, so " + string(d.Host) + " may serve too"
	}
	return sentence
}

func (d Decision) sentence(s Step) string {
	switch {
	case s.Code == StepRole:
		return fmt.Sprintf("%s is in the %s family", d.Role, s.Value)
	case s.Code == StepPlacement && s.Key == "":
		return "The request asks for " + s.Value + " work"
	case s.Code == StepSpill && s.Value == string(agentsmode.ModeManual):
		return fmt.Sprintf("The host's slots are full, but %s is %s, so nothing spills out", s.Key, s.Value)
	case s.Code == StepSpill:
		return fmt.Sprintf("The host's slots are full and %s is %s, so the work spills out", s.Key, s.Value)
	case s.Code == StepProvider && s.Key == "" && d.Tier != "":
		return "The tier router names " + s.Value + ", so no profile applies"
	case s.Code == StepProvider && s.Key == "":
		return "The request names " + s.Value + ", so no profile applies"
	case s.Code == StepProvider && s.Value == string(agentsmode.ProviderAuto):
		return s.Key + " is auto, so a profile decides"
	case s.Code == StepProvider:
		return s.Key + " names " + s.Value + ", so no profile applies"
	case s.Code == StepProfile && d.Reason == ReasonUnknownProfile:
		return "The active profile is " + s.Value + ", which no layer defines"
	case s.Code == StepProfile && d.Reason == ReasonLaneNotInProfile:
		return "The active profile is " + s.Value + ", which has no order for this lane"
	case s.Code == StepProfile:
		return "The active profile is " + s.Value
	case s.Code == StepOrder && s.Value == contract.EmptyList:
		return "Its order for this lane is empty"
	case s.Code == StepOrder:
		return "Its order for this lane is " + s.Value
	case s.Code == StepOpinions && s.Key == "":
		return "The request wants " + opinions(s.Value)
	case s.Code == StepOpinions:
		return "The lane wants " + opinions(s.Value)
	case s.Code == StepRequirement:
		return requirementSentence(s)
	case s.Code == StepRaised:
		return "The requirement raises the count to " + opinions(s.Value)
	case s.Code == StepAuthor:
		return "The work is by " + s.Value + ", whose candidates go to the back of the order"
	case s.Code == StepOverflow:
		return s.Key + " lists this lane"
	case s.Code == StepTier:
		return fmt.Sprintf("The task is %s (%s)", d.Tier, s.Value)
	case s.Code == StepTierFallback:
		return "Nothing names an adapter and the default, " + s.Value + ", is unavailable, so the usual routing applies"
	case s.Code == StepWorkdir && s.Key == "":
		return "a loop's agent runs in the checkout itself, whatever the workdir keys say"
	case s.Code == StepModel && s.Key == "":
		return "the request names that model"
	case s.Code == StepTierAdapter:
		return s.Key + " puts " + s.Value + " first"
	case s.Code == StepEffort && s.Key == "" && d.Effort != nil && d.Effort.Source == effort.SourceSpawn:
		return "The request asks for " + s.Value + " effort"
	case s.Code == StepEffort && s.Key == "":
		return "The agent's definition asks for " + s.Value + " effort"
	case s.Code == StepEffortUsed && s.Key == "":
		return "it takes the agent's effort"
	case s.Code == StepEffortUnused:
		return "the agent's " + s.Value + " effort does not apply to a pinned effort or a wrapper"
	case s.Code == StepEffortClamped:
		return "the model does not support " + s.Value
	case s.Code == StepSingle:
		return "An implementing role on an advisory lane wants 1 opinion, whatever the lane's count"
	default:
		return cmp.Or(s.Key, string(s.Code)) + " is " + s.Value
	}
}

func opinions(count string) string {
	if count == "1" {
		return "1 opinion"
	}
	return count + " opinions"
}

func (s Step) place() string {
	switch {
	case s.Origin == agentsmode.Source{}:
		return ""
	case s.Origin.Rank == agentsmode.RankDefaults:
		return " (built-in default)"
	default:
		return " (" + s.Origin.Place() + ")"
	}
}

// routeSteps returns the keys that shaped a route. Defaults that chose nothing are left out.
func (d Decision) routeSteps(candidate agentsmode.Candidate) string {
	var causes []string
	for i, s := range d.Steps {
		outranked := s.Code == StepModel && slices.ContainsFunc(d.Steps[i+1:], func(next Step) bool { return next.Code == s.Code && next.Candidate == candidate })
		quiet := s.Code == StepVendor || s.Code == StepWorkdir && s.Value == string(agentsmode.WorkdirNeutral)
		if s.Candidate == candidate && !outranked && !quiet {
			causes = append(causes, d.sentence(s)+s.place())
		}
	}
	if len(causes) == 0 {
		return ""
	}
	return ", since " + strings.Join(causes, " and ")
}

func (s Skip) why() string {
	switch s.Reason {
	case ReasonSelfBounce:
		return "it is the host itself, and external work must go to another"
	case ReasonReserveDisabled:
		return "it is switched off"
	case ReasonReserveIneligible:
		return "an implementing role may not use it"
	case ReasonExampleProvider:
		return "it is an example provider, and serves only when named"
	case ReasonUndefined:
		return "no layer gives it a command"
	case ReasonDenied:
		return "it is denied by " + contract.KeyDenied
	case ReasonUntrusted:
		return "its command comes from " + cmp.Or(s.Detail, "the project") + ", and is not trusted yet"
	case ReasonUnavailable:
		return strings.TrimSuffix("it is unavailable ("+s.Detail+")", " ()")
	default:
		return string(s.Reason)
	}
}

// String returns the candidate with whatever is pinned, as in "codex (gpt-5.5, xhigh)".
func (r Route) String() string {
	pinned := slices.DeleteFunc([]string{r.Command, r.Model, string(r.Effort), r.ServiceTier}, func(s string) bool { return s == "" })
	if string(r.Provider) != string(r.Candidate) && r.Command == "" && r.Provider != "" && len(pinned) > 0 {
		pinned[0] = string(r.Provider) + " " + pinned[0]
	}
	if r.SelfProvider {
		pinned = append(pinned, "the host's own provider")
	}
	if r.NotRecommended {
		pinned = append(pinned, "not recommended")
	}
	if len(pinned) == 0 {
		return string(r.Candidate)
	}
	return string(r.Candidate) + " (" + strings.Join(pinned, ", ") + ")"
}

func (r Route) manner() string {
	manner := "with write access"
	if r.ReadOnly {
		manner = "read-only"
	}
	switch {
	case r.Command != "":
		manner += " through " + r.Command
	case r.Model == "":
		manner += " on its own default model"
	default:
		manner += " on " + r.Model
	}
	if r.Effort != "" {
		manner += " at " + string(r.Effort) + " effort"
	}
	if r.ServiceTier != "" {
		manner += " in the " + r.ServiceTier + " tier"
	}
	if r.FallbackModel != "" {
		manner += " (or on " + r.FallbackModel + " after a usage limit)"
	}
	if r.Workdir == agentsmode.WorkdirProject {
		manner += ", in the project folder"
	}
	return manner
}

func joinRoutes(routes []Route, separator string) string {
	names := make([]string, len(routes))
	for i, r := range routes {
		names[i] = r.String()
	}
	return strings.Join(names, separator)
}
