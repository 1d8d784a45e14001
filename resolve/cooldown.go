package resolve

import (
	"cmp"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
)

// DefaultModel stands, in a [Cooldown], for the model of a route that names none.
const DefaultModel = "default"

// Cooldown is a usage limit that a provider has hit. Deciding reads no clock, so list only those that hold now.
type Cooldown struct {
	Provider agentsmode.Provider `json:"provider"`
	// Model narrows it to the models that have this in their name, such as "opus".
	Model  string    `json:"model,omitzero"`
	Until  time.Time `json:"until"`
	Detail string    `json:"detail"`
	// Transient is false where waiting will not help, as with missing credit.
	Transient bool `json:"transient"`
}

func (c Cooldown) covers(r Route) bool {
	return c.Provider == r.Provider && strings.Contains(strings.ToLower(cmp.Or(r.Model, DefaultModel)), c.Model)
}
