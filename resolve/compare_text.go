package resolve

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
)

// Text returns the changes for people, one a line and the weaker ones first.
// Lanes that change alike, and are not weaker, share a line. Its wording may change.
func (c Comparison) Text() string {
	type line struct {
		lanes []string
		rest  string
	}
	var weaker, others []line
	for _, change := range c.Changes {
		l := line{rest: change.condition(c.Hosts) + ": " + change.What}
		if change.Origin != (agentsmode.Source{}) {
			l.rest += " (" + change.Origin.Place() + ")"
		}
		if change.Lane != "" {
			l.lanes = []string{string(change.Lane)}
		}
		alike := slices.IndexFunc(others, func(other line) bool { return other.rest == l.rest })
		switch {
		case change.Weaker:
			l.rest = " is weaker" + l.rest
			weaker = append(weaker, l)
		case alike >= 0:
			others[alike].lanes = append(others[alike].lanes, l.lanes...)
		default:
			others = append(others, l)
		}
	}
	var b strings.Builder
	for _, l := range append(weaker, others...) {
		subject := "the policy"
		if len(l.lanes) > 0 {
			subject = phrase.Few(l.lanes)
		}
		b.WriteString(diag.Printable(strings.TrimPrefix(subject+l.rest, "the policy: ")) + "\n")
	}
	return b.String()
}

// condition says when a change shows, unless that is always.
func (c Change) condition(compared []agentsmode.Host) string {
	var text string
	if len(c.Roles) > 0 {
		text += ", for " + phrase.Few(c.Roles)
	}
	if len(c.Tiers) > 0 {
		text += ", for a task that is " + strings.Join(phrase.Strings(c.Tiers), " or ")
	}
	if len(c.Hosts) < len(compared) {
		text += ", on host " + strings.Join(phrase.Strings(c.Hosts), " or ")
	}
	if c.isStandalone() {
		text += ", standalone"
	}
	if down := phrase.Strings(c.down()); len(down) == 1 {
		text += ", when " + down[0] + " is down"
	} else if len(down) > 1 {
		text += ", when " + strings.Join(down, " and ") + " are down"
	}
	return text
}
