package provider_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/agentsmode/agents-mode/internal/standin"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// refuse has Claude's stand-in report an error, and runs it on a model.
func (w *world) refuse(model, message string, status int) provider.Record {
	result, _ := json.Marshal(map[string]any{"type": "result", "is_error": true, "result": message, "api_error_status": status})
	w.Script("claude", standin.Print(string(result))+"exit 1")
	route := readOnly("claude")
	route.Model = model
	return w.run(route)
}

// cooldown returns how long Claude as a whole still cools down.
func (w *world) cooldown() time.Duration {
	for _, c := range provider.Probe(w.config(), w.opts).Cooldowns {
		if c.Model == "" {
			return time.Until(c.Until)
		}
	}
	return 0
}

func clock(from time.Duration) string { return time.Now().UTC().Add(from).Format("3:04pm") + " (UTC)" }

func TestFailuresAreNamed(t *testing.T) {
	const (
		limit, credit, signIn = "rate-limited, transient", "rate-limited", "not-authenticated"
		server, other         = "failed, transient", "failed"
		usual                 = 5 * time.Minute
	)
	for _, c := range []struct {
		message  string
		status   int
		want     string
		cooldown time.Duration
	}{
		{"The refresh token has been revoked. Please sign in again.", 0, signIn, 0},
		{"An administrator has turned this off.", 403, signIn, 0},
		{"Rate limit checks need a key.", 401, signIn, 0},
		{"The team is out of credits.", 0, credit, usual},
		{"No.", 402, credit, usual},
		{`{"error":{"type":"insufficient_quota"}}`, 429, credit, usual},
		{"Quota exceeded. See your billing details.", 0, credit, usual},
		{"Quota exceeded for requests per minute. Retry in 90s.", 0, limit, 90 * time.Second},
		{`{"error":{"type":"usage_limit_reached","resets_in_seconds":7200},"status_code":429}`, 0, limit, 2 * time.Hour},
		{"You are out of extra usage, which resets " + clock(4*time.Hour), 0, limit, 4 * time.Hour},
		{"You've hit your usage limit. Buy more credits, or try again in 2 days 3 hours.", 0, limit, 51 * time.Hour},
		{"Weekly limit reached, resets " + clock(-10*time.Minute), 0, limit, usual},
		{"Limit reached · resets " + clock(2*time.Hour), 0, limit, 2 * time.Hour},
		{"Retry limit exceeded: connection reset", 0, other, 0},
		{"5-hour limit reached, resets " + clock(9*time.Hour), 0, limit, usual},
		{"You have reached your API usage limits. You will regain access on " + time.Now().UTC().Add(72*time.Hour).Format("2006-01-02 at 15:04 UTC."), 400, limit, 72 * time.Hour},
		{"The team's budget is spent.", 429, credit, usual},
		{"proxy: invalid x-api-key", 500, signIn, 0},
		{"Missing environment variable: `SOME_API_KEY`.", 0, signIn, 0},
		{"Slow down.", 429, limit, usual},
		{"cannot save the log: Disk quota exceeded", 0, other, 0},
		{"settings.toml has an open quotation mark", 0, other, 0},
		{"panic in ratelimit.go:429", 0, other, 0},
		{"You hit your open file limit", 0, other, 0},
		{"unknown parameter: rate limit", 400, other, 0},
		{"The rate limit service is down.", 503, server, 0},
		{"unexpected status 502 Bad Gateway", 0, server, 0},
		{"We are seeing high demand.", 0, server, 0},
	} {
		t.Run(c.message, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			r := w.refuse("", c.message, c.status)
			got := string(r.Outcome)
			if r.Transient {
				got += ", transient"
			}
			if left := w.cooldown(); got != c.want || left > c.cooldown || left < c.cooldown*2/3-time.Minute || (left == 0) != (c.cooldown == 0) {
				t.Errorf("got %s and %v, want %s and %v", got, left, c.want, c.cooldown)
			}
		})
	}
}

func TestATooLongPromptHasItsRemedy(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for message, status := range map[string]int{"Prompt is too long (limit 200000)": 400, "No.": 413, "Request too large for this model's rate limit": 429} {
		if r := w.refuse("", message, status); !strings.Contains(r.Remedy, "shorten it") || r.Transient || w.cooldown() != 0 {
			t.Errorf("%s: %+v", message, r)
		}
	}
}

func TestACooldownIsNeverShortened(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.refuse("", "Usage limit; try again in 6 hours", 429)
	w.refuse("", "No.", 429)
	if left := w.cooldown(); left < 5*time.Hour {
		t.Errorf("%v is left", left)
	}
}

func TestALimitOnOneModelLeavesTheOthers(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.refuse("", "You've hit your Opus limit, which resets "+clock(time.Hour), 429)
	d, err := resolve.Decide(w.config(), resolve.Request{Lane: "review.security", Standalone: true}, provider.Probe(w.config(), w.opts))
	if err != nil || fmt.Sprint(d.Routes) != "[reserve (claude sonnet)]" || !d.Skipped[0].Transient || d.Skipped[1].Transient {
		t.Errorf("%v: %v, skipping %+v", err, d.Routes, d.Skipped)
	}
}

func TestATimeOutOnABadKeyIsABadKey(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.opts.Timeout = time.Second
	w.Script("codex", standin.Print(`{"type":"error","message":"Reconnecting... 1/5 (unexpected status 401)"}`)+"sleep 60")
	if r := w.run(readOnly("codex")); r.Outcome != provider.OutcomeNotAuthenticated || r.Transient {
		t.Errorf("got %+v", r)
	}
}

func TestAScriptsFindingIsNoComplaint(t *testing.T) {
	t.Parallel()
	for printed, isFinding := range map[string]bool{
		"This drops the rate limit on login.": true, "Anyone can log in.\n429 Too Many Requests": true,
		"Rate limit exceeded, slow down": false, "Error: the server said 503 Service Unavailable": false,
	} {
		w := newWorld(t)
		w.Script("ask", standin.Print(printed)+"exit 1")
		if r := w.run(wrapper("ask")); (r.Answer != "") != isFinding || r.Transient == isFinding {
			t.Errorf("%q: %+v", printed, r)
		}
	}
}
