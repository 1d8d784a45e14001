package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/resolve"
)

type codexEvent struct {
	Type    string
	Message string
	Error   struct{ Message string }
	Item    struct{ Type, Text, Status string }
	Usage   usage
}

// readCodex reads JSON Lines.
func readCodex(stdout string) reply {
	var r reply
	for raw := range jsonValues(stdout) {
		var e codexEvent
		if decode(raw, &e) {
			e.addTo(&r)
		}
	}
	return r
}

func (e codexEvent) addTo(r *reply) {
	switch e.Type {
	case "thread.started", "turn.started":
		r.complete = false
	case "item.completed":
		e.addItemTo(r)
	case "turn.completed":
		r.complete = true
		r.tokens = e.Usage.tokens()
	case "turn.failed":
		r.failure = cmp.Or(e.Error.Message, r.retrying, "the turn failed")
		r.cutOff = strings.HasPrefix(r.failure, "Incomplete response returned")
	case "error": // it may yet reconnect
		r.retrying = e.Message
	default:
		return
	}
	r.format = formatOwn
}

func (e codexEvent) addItemTo(r *reply) {
	const silence = "Review was interrupted. Please re-run /review" // its own words for a reviewer that said nothing
	switch item := e.Item; {
	case item.Type == "agent_message" && !strings.HasPrefix(item.Text, silence):
		r.say(item.Text)
		r.retrying = ""
	case item.Type == "file_change" && item.Status == "failed":
		r.deny("apply_patch")
	case item.Type == "command_execution" && item.Status == "declined":
		r.deny("shell")
	}
}

// codexRefusesPatch is what Codex logs to standard error, and nowhere else, when its sandbox stops a patch.
const codexRefusesPatch = "error=patch rejected"

// codexReviewVerdict returns what the report of Codex's own review says apart from its verdict line, or "".
func codexReviewVerdict(answer string) resolve.Verdict {
	var report struct {
		Findings    []json.RawMessage
		Correctness string `json:"overall_correctness"`
	}
	decode([]byte(answer), &report)
	lower := strings.ToLower(answer)
	switch {
	case len(report.Findings) > 0 || report.Correctness == "patch is incorrect":
		return resolve.VerdictRevise
	case strings.Contains(lower, "review comment:") || strings.Contains(lower, "full review comments:"):
		return resolve.VerdictRevise
	case report.Findings != nil && report.Correctness == "patch is correct":
		return resolve.VerdictPass
	default:
		return ""
	}
}

// codexTierDeviation reports a service tier that the installed Codex does not list for the model.
func codexTierDeviation(ctx context.Context, spec proc.Spec, route resolve.Route) string {
	spec.Argv, spec.Stdin, spec.Timeout = []string{spec.Argv[0], "debug", "models", "--bundled"}, "", min(spec.Timeout, 10*time.Second)
	type tier struct{ ID, Name string }
	var catalog struct {
		Models []struct {
			Slug         string
			ServiceTiers []tier   `json:"service_tiers"`
			SpeedTiers   []string `json:"additional_speed_tiers"`
		}
	}
	if result, err := proc.Run(ctx, spec); err != nil || json.Unmarshal([]byte(result.Stdout), &catalog) != nil {
		return fmt.Sprintf("could not check that codex lists the tier %s for %s", route.ServiceTier, route.Model)
	}
	isAsked := func(t tier) bool { return t.ID == route.ServiceTier || strings.EqualFold(t.Name, route.ServiceTier) }
	for _, m := range catalog.Models {
		if m.Slug == route.Model && (slices.ContainsFunc(m.ServiceTiers, isAsked) || slices.Contains(m.SpeedTiers, route.ServiceTier)) {
			return ""
		}
	}
	return fmt.Sprintf("the installed codex does not list the tier %s for %s", route.ServiceTier, route.Model)
}
