package provider

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
)

const (
	defaultCooldown = 5 * time.Minute
	longestCooldown = 32 * 24 * time.Hour // anything beyond was misread
)

type cooldownRecord struct {
	Version int       `json:"version"`
	Until   time.Time `json:"until"`
	Detail  string    `json:"detail"`
}

// cooldownFile is shared by all projects for a built-in command, since a limit is the account's.
func (s setup) cooldownFile() stateFile[cooldownRecord] {
	name := string(s.name)
	if s.replaced || s.name == agentsmode.ProviderWrapper {
		name = hashName(s.executable + "\x00" + strings.Join(s.Command, "\x00"))
	}
	return stateFile[cooldownRecord]{s.at.State, "cooldowns", name}
}

func (s setup) coolDown(complaint string, now time.Time) error {
	until := announcedReset(complaint, now)
	if !until.After(now) || until.Sub(now) > longestCooldown {
		until = now.Add(defaultCooldown)
	}
	// It is saved even if the caller has given up by now.
	return s.cooldownFile().update(context.Background(), func() (cooldownRecord, error) {
		return cooldownRecord{stateVersion, until.UTC().Truncate(time.Second), complaint}, nil
	})
}

// announcedReset returns when a complaint says that the limit ends, or the zero time.
func announcedReset(complaint string, now time.Time) time.Time {
	if m := regexp.MustCompile(`limit reached\|(\d{10})\b`).FindStringSubmatch(complaint); m != nil {
		seconds, _ := strconv.ParseInt(m[1], 10, 64)
		return time.Unix(seconds, 0)
	}
	m := regexp.MustCompile(`(?i)(?:try again|retry|resets?)\b[ -]*(?:at|on|in|after)?:? *(.{1,80})`).FindAllStringSubmatch(complaint, -1)
	for _, match := range m {
		if wait := readWait(match[1]); wait > 0 {
			return now.Add(wait)
		}
		if at := readClock(match[1], now); !at.IsZero() {
			return at
		}
	}
	return time.Time{}
}

// readWait reads the "2 hours 5 minutes" or "1m30s" that text starts with.
func readWait(text string) time.Duration {
	units := map[byte]time.Duration{'d': 24 * time.Hour, 'h': time.Hour, 'm': time.Minute, 's': time.Second}
	part := regexp.MustCompile(`^[ ,]*(?:and )?(\d{1,6}(?:\.\d+)?) ?(days?|hours?|hrs?|minutes?|mins?|seconds?|secs?|[dhms])(\d|\W|$)`)
	var wait time.Duration
	for text = strings.ToLower(text); ; {
		m := part.FindStringSubmatch(text)
		if m == nil {
			return wait
		}
		n, _ := strconv.ParseFloat(m[1], 64)
		wait += time.Duration(n * float64(units[m[2][0]]))
		text = text[len(m[0])-len(m[3]):]
	}
}

// readClock reads the "3:45 PM", "Dec 27th, 2026 3pm (Europe/Berlin)" or RFC 3339 time that text starts with, as its next occurrence.
func readClock(text string, now time.Time) time.Time {
	word, _, _ := strings.Cut(text, " ")
	if at, err := time.Parse(time.RFC3339, strings.TrimRight(word, ".,)")); err == nil {
		return at
	}
	m := regexp.MustCompile(`(?i)^(?:([a-z]{3})[a-z]* (\d{1,2})(?:st|nd|rd|th)?,? (?:(\d{4}),? )?(?:at )?)?(\d{1,2})(?::(\d\d))? ?([ap]m)?(?: \(([\w/+-]+)\))?`).FindStringSubmatch(text)
	if m == nil || m[5] == "" && m[6] == "" {
		return time.Time{}
	}
	number := func(i int) int {
		n, _ := strconv.Atoi(m[i])
		return n
	}
	if zone, err := time.LoadLocation(m[7]); err == nil && m[7] != "" {
		now = now.In(zone)
	}
	hour := number(4)
	if m[6] != "" {
		if hour %= 12; strings.EqualFold(m[6], "pm") {
			hour += 12
		}
	}
	year, month, day := now.Date()
	named, err := time.Parse("Jan", m[1])
	if err == nil {
		year, month, day = max(year, number(3)), named.Month(), number(2)
	}
	at := time.Date(year, month, day, hour, number(5), 0, 0, now.Location())
	switch {
	case at.After(now):
		return at
	case err == nil:
		return at.AddDate(1, 0, 0)
	case now.Sub(at) < defaultCooldown: // it is just now, rounded down
		return time.Time{}
	default:
		return at.AddDate(0, 0, 1)
	}
}
