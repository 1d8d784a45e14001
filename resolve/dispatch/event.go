package dispatch

import (
	"time"

	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// Event is one thing that happened while a decision was carried out. The ledger and the saved answers follow from these.
type Event struct {
	Type EventType `json:"type"`
	Time time.Time `json:"time"`
	provider.Work
	// AttemptID and Route are set on all but the gate. In a ledger, AttemptID is the attempt's runId.
	AttemptID string        `json:"attemptId,omitzero"`
	Route     resolve.Route `json:"route,omitzero"`

	// Activity, Attempt and Result are set for [EventActivity], [EventEnded] and [EventGate].
	Activity *provider.Activity `json:"activity,omitzero"`
	Attempt  *Attempt           `json:"attempt,omitzero"`
	Result   *Result            `json:"result,omitzero"`
}

// EventType says what happened. Later releases may add types.
type EventType string

// The types. Each attempt starts, may have activity, and ends. The gate follows a decision's last attempt.
const (
	EventStarted  EventType = "started"
	EventActivity EventType = "activity"
	EventEnded    EventType = "ended"
	EventGate     EventType = "gate"
)

// Progress is the start or the end of one attempt.
//
// Deprecated: Use [Event], which says more.
type Progress struct {
	// Item is the ID of the brigade's item, or empty.
	Item  string
	Route resolve.Route
	// Ended is nil at the start.
	Ended *Attempt
}
