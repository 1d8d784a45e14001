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

// readCodex reads JSON Lines. Only a completed turn has an answer.
func readCodex(stdout string) reply {
	type event struct {
		Type    string
		Message string
		Error   struct{ Message string }
		Item    struct{ Type, Text string }
		Usage   usage
	}
	var (
		r                reply
		began, completed bool
		lastError        string
	)
	for e := range jsonLines[event](stdout) {
		began = began || e.Type == "turn.started" || e.Type == "item.completed"
		switch e.Type {
		case "item.completed":
			if e.Item.Type == "agent_message" {
				r.answer = e.Item.Text
			}
		case "turn.completed":
			completed, r.tokens = true, e.Usage.tokens()
		case "turn.failed":
			r.failure = cmp.Or(e.Error.Message, lastError, "the turn failed")
		case "error": // it may yet reconnect
			lastError = e.Message
		}
	}
	if strings.HasPrefix(r.answer, "Review was interrupted. Please re-run /review") { // its own words for a reviewer's silence
		r.answer = ""
	}
	if !completed {
		r.failure = cmp.Or(r.failure, lastError)
		r.cutShort = began
		r.garbled = !began && r.failure == "" && strings.TrimSpace(stdout) != ""
	}
	return r
}

// codexReviewVerdict reads the answer of Codex's own review. Findings outweigh its verdict line.
func codexReviewVerdict(answer string) resolve.Verdict {
	var review struct{ Findings *[]json.RawMessage }
	lower := strings.ToLower(answer)
	switch isJSON := json.Unmarshal([]byte(answer), &review) == nil && review.Findings != nil; {
	case isJSON && len(*review.Findings) == 0:
		return resolve.VerdictPass
	case isJSON || strings.Contains(lower, "review comment:") || strings.Contains(lower, "full review comments:"):
		return resolve.VerdictRevise
	default:
		return ParseVerdict(answer)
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
