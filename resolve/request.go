package resolve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/resolve/complexity"
	"github.com/agentsmode/agents-mode/resolve/effort"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// Request describes a piece of work. It needs a lane, a role, or both.
type Request struct {
	// Lane defaults to the role's usual one. With no role, the request asks
	// only who would serve the lane externally.
	Lane agentsmode.Lane `json:"lane,omitzero"`
	Role string          `json:"role,omitzero"`
	// Provider asks for one route on that provider, in place of the profile's order.
	Provider agentsmode.Provider `json:"provider,omitzero"`
	// Placement beats the config's preference.
	Placement Placement `json:"placement,omitzero"`
	// Opinions replaces the lane's count, if it is not 0. It cannot go below the lane's requirement.
	Opinions int `json:"opinions,omitzero"`
	// Author is the vendor that wrote the work, or one of its providers. Its
	// candidates go to the back of the order, ahead only of reserve.
	Author agentsmode.Vendor `json:"author,omitzero"`
	// SlotsFull says that the host can start no more helpers of its own.
	// Work then spills out, unless delegationMode is manual.
	SlotsFull bool `json:"slotsFull,omitzero"`
	// Standalone says that the caller is no agent itself, so the host's own
	// provider may serve. It is implied when the host was only guessed,
	// unless [agentsmode.Location.Inside] is set.
	Standalone bool `json:"standalone,omitzero"`

	// Task is the work in words. If the config has a routing key, its tier may
	// put an adapter at the front of a worker lane's order.
	Task string `json:"task,omitzero"`
	// Tier is used instead of classifying Task.
	Tier agentsmode.Tier `json:"tier,omitzero"`
	// ByTier has a [complexity.Router] name the provider of a worker lane, with no
	// profile and no standby. Provider is then only the fixed router's adapter.
	// If nothing names an adapter and the default one is unavailable, the usual routing applies.
	ByTier bool `json:"byTier,omitzero"`
	// Agent is whose effort applies. It defaults to the role.
	Agent string `json:"agent,omitzero"`
	// Effort is the one given at spawn time; see package effort for what beats it.
	Effort agentsmode.Effort `json:"effort,omitzero"`
	// Model beats every model that the config chooses. It is for the named provider, or else for
	// the first route; those on standby keep their own. With several opinions it is an error.
	Model string `json:"model,omitzero"`
}

// Placement says where a request wants its work done. The zero value leaves it to the config.
type Placement string

// The placements.
const (
	PlacementExternal Placement = "external"
	PlacementInternal Placement = "internal"
)

// Facts is what the caller knows of the world. In the zero value every
// candidate is available, and nothing that comes from the project is trusted.
type Facts struct {
	// Unavailable gives the reason why a candidate cannot run now.
	// When claude cannot, nor can a reserve that runs on it.
	Unavailable map[agentsmode.Candidate]string
	// Cooldowns makes providers unavailable too, or only some of their models.
	Cooldowns []Cooldown
	// Trusted says whether a provider's command may run. Without an entry it
	// may, unless the config shows that it comes from the project.
	Trusted map[agentsmode.Provider]bool
	// Supplied lists the providers that the calling program serves in its own process. They count
	// as defined wherever an adapter may be named, and need neither a command nor trust.
	Supplied []agentsmode.Provider
	// Roles adds to the built-in roles, or replaces them by name.
	Roles []role.Role
	// Team holds the agents' charters or definitions.
	Team effort.Team
	// Models says which efforts each model supports. Nil is the built-in table.
	Models effort.Table
	// Classifier replaces [complexity.Classify].
	Classifier complexity.Classifier `json:"-"`
}

// canonicalize puts the request into canonical spelling, or returns what makes it meaningless.
func (r *Request) canonicalize(cfg *agentsmode.Config, supplied []agentsmode.Provider) error {
	var err error
	if r.Provider != "" {
		r.Provider, err = findProvider(cfg, supplied, r.Provider)
		if err != nil {
			return err
		}
	}
	r.Tier = agentsmode.Tier(strings.TrimSpace(string(r.Tier)))
	if r.Tier != "" {
		r.Tier, err = complexity.ParseTier(string(r.Tier))
		if err != nil {
			return err
		}
	}
	r.Model = strings.TrimSpace(r.Model)
	switch {
	case r.Model != "" && !contract.IsWord(r.Model):
		return diag.Errorf(diag.CodeInvalidValue, "%.80q is not a valid model", r.Model).WithRemedy(contract.ModelRule)
	case r.Lane == "" && r.Role == "":
		return fault.BadRequest("the request names neither a lane nor a role", "name one of them")
	case r.Opinions < 0:
		return fault.BadRequest("the number of opinions is negative", "ask for 1 or more")
	case r.Placement != "" && r.Placement != PlacementExternal && r.Placement != PlacementInternal:
		return fault.BadRequest("unknown placement "+string(r.Placement), "use external or internal")
	case r.Placement == PlacementInternal && r.Provider != "":
		return fault.BadRequest("the request asks for internal work, but names a provider", "drop one of the two")
	case r.Placement == PlacementInternal && r.Role == "":
		return fault.BadRequest("a lane with no role asks who serves it externally, so it cannot be internal", "name a role")
	}
	return nil
}

// check refuses a name that would match no candidate, and so be passed over in silence.
func (f *Facts) check() error {
	for name := range f.Unavailable {
		if canonical := strings.ToLower(strings.TrimSpace(string(name))); canonical != string(name) {
			return fault.BadRequest(fmt.Sprintf("the facts name the candidate %q", name), "spell it "+canonical)
		}
	}
	for _, name := range f.Supplied {
		switch canonical := adapter.Canonical(string(name)); {
		case !contract.IsAdapterName(canonical):
			return fault.BadRequest(fmt.Sprintf("the facts supply the provider %q", name), contract.AdapterRule)
		case canonical != string(name):
			return fault.BadRequest(fmt.Sprintf("the facts supply the provider %q", name), "spell it "+canonical)
		}
	}
	return nil
}

// findProvider returns the adapter that a request names, or "" if it leaves the choice open.
func findProvider(
	cfg *agentsmode.Config, supplied []agentsmode.Provider, typed agentsmode.Provider,
) (agentsmode.Provider, error) {
	name := adapter.Canonical(string(typed))
	switch {
	case name == "" || name == contract.Auto:
		return "", nil
	case adapter.IsBuiltIn(name):
		return agentsmode.Provider(name), nil
	}
	names := phrase.Strings(append(cfg.Providers(), supplied...))
	if !slices.Contains(names, name) {
		return "", diag.Errorf(diag.CodeInvalidValue, "%q is not a provider", typed).WithRemedy(suggest.Remedy(name, names))
	}
	return agentsmode.Provider(name), nil
}

// findLane returns a lane that some profile has, in canonical spelling.
func findLane(cfg *agentsmode.Config, typed agentsmode.Lane) (agentsmode.Lane, error) {
	if contract.LaneIndex(string(typed)) >= 0 {
		return typed, nil
	}
	names := phrase.Strings(cfg.Lanes())
	name := strings.ToLower(strings.TrimSpace(string(typed)))
	if lane, ok := suggest.Match(name, names); ok {
		return agentsmode.Lane(lane), nil
	}
	remedy := suggest.Remedy(name, names)
	if successor, _ := contract.Successor(name); successor != "" {
		remedy = "it is retired: use " + successor
	} else if r, err := role.Find(name); err == nil {
		remedy = r.Name + " is a role: name it as one"
	}
	return "", diag.Errorf(diag.CodeUnknownLane, "unknown lane %q", typed).WithRemedy(remedy)
}
