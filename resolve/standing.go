package resolve

import "github.com/agentsmode/agents-mode/agentsmode"

// Stance is what a standing mode demands in one situation.
type Stance string

// The stances.
const (
	StanceForbidden Stance = "forbidden"
	StanceAllowed   Stance = "allowed"
	StanceRequired  Stance = "required"
	// StanceUnavailable is required but impossible. It must be disclosed, not worked around.
	StanceUnavailable Stance = "required-but-unavailable"
)

// Situation is what the caller knows about one chance to delegate, to work in
// parallel, or to use an MCP server.
type Situation struct {
	Asked       bool // the user asked for it
	Declined    bool // the user asked to go without
	Unavailable bool // there is no specialist, no safe split, or no working server
}

// Standing applies delegationMode, parallelMode or mcpMode to a situation.
// What the user said wins over the mode, and a refusal wins over a request.
// An unknown mode counts as manual.
func Standing(mode agentsmode.Mode, s Situation) Stance {
	required := s.Asked || mode == agentsmode.ModeForce
	switch {
	case s.Declined:
		return StanceForbidden
	case required && s.Unavailable:
		return StanceUnavailable
	case required:
		return StanceRequired
	case mode == agentsmode.ModeAuto:
		return StanceAllowed
	default:
		return StanceForbidden
	}
}
