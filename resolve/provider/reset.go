package provider

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// justPassed is how long ago a time of day may be, and still be taken for today's and not tomorrow's.
const justPassed = 3 * time.Hour

var (
	resetsAtSecond = pattern(`(?:limit reached\||resets_at\W{1,4})(\d{10})\b`)
	resetsInSecond = pattern(`(?:resets_in_seconds|retry[-_]after)\W{1,4}(\d{1,7})(?:[,}"]|$)`)
	resetsInWords  = pattern(`(?:try again|retry|resets?|regain access)\b[ -]*(?:at|on|in|after)?:? *(.{1,80})`)
	limitWindow    = pattern(`\b(\d{1,2})-hour limit`)
)

// announcedReset returns when a complaint says that the limit ends, or the zero time.
func announcedReset(complaint string, now time.Time) time.Time {
	if seconds, ok := numberIn(resetsInSecond(), complaint); ok {
		return now.Add(time.Duration(seconds) * time.Second)
	}
	if seconds, ok := numberIn(resetsAtSecond(), complaint); ok {
		return time.Unix(seconds, 0)
	}
	at := spelledReset(complaint, now)
	// A limit ends within its own length, so a later time is in another zone than ours.
	if hours, ok := numberIn(limitWindow(), complaint); ok && at.Sub(now) > time.Duration(hours)*time.Hour {
		return time.Time{}
	}
	return at
}

func numberIn(re *regexp.Regexp, text string) (int64, bool) {
	match := re.FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	n, err := strconv.ParseInt(match[1], 10, 64)
	return n, err == nil
}

func spelledReset(complaint string, now time.Time) time.Time {
	for _, match := range resetsInWords().FindAllStringSubmatch(complaint, -1) {
		if wait := readWait(match[1]); wait > 0 {
			return now.Add(wait)
		}
		if at := readClock(match[1], now); !at.IsZero() {
			return at
		}
	}
	return time.Time{}
}

var (
	waitPart = pattern(`^[ ,]*(?:and )?(\d{1,6}(?:\.\d+)?) ?` +
		`(days?|hours?|hrs?|minutes?|mins?|seconds?|secs?|milliseconds?|ms|[dhms])(\d|\W|$)`)
	clockTime = pattern(`^(?:([a-z]{3})[a-z]* (\d{1,2})(?:st|nd|rd|th)?,? (?:(\d{4}),? )?(?:at )?)?` +
		`(\d{1,2})(?::(\d\d))? ?([ap]m)?(?: \(([\w/+-]+)\))?`)
)

// readWait reads the "2 hours 5 minutes", "1m30s" or "820ms" that text starts with.
func readWait(text string) time.Duration {
	units := map[byte]time.Duration{'d': 24 * time.Hour, 'h': time.Hour, 'm': time.Minute, 's': time.Second}
	var wait time.Duration
	for text = strings.ToLower(text); ; {
		m := waitPart().FindStringSubmatch(text)
		if m == nil {
			return wait
		}
		n, _ := strconv.ParseFloat(m[1], 64)
		unit := units[m[2][0]]
		if m[2] == "ms" || strings.HasPrefix(m[2], "milli") {
			unit = time.Millisecond
		}
		wait += time.Duration(n * float64(unit))
		text = text[len(m[0])-len(m[3]):]
	}
}

// readClock reads the "3:45 PM", "Dec 27th, 2026 3pm (Europe/Berlin)" or RFC 3339 time that text starts with, as its next occurrence.
func readClock(text string, now time.Time) time.Time {
	word, _, _ := strings.Cut(text, " ")
	if at, err := time.Parse(time.RFC3339, strings.TrimRight(word, ".,)")); err == nil {
		return at
	}
	const dated = "2006-01-02 at 15:04 UTC"
	if at, err := time.Parse(dated, text[:min(len(text), len(dated))]); err == nil {
		return at
	}
	m := clockTime().FindStringSubmatch(text)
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
	case err != nil && now.Sub(at.AddDate(0, 0, -1)) < justPassed: // late yesterday
		return time.Time{}
	case at.After(now):
		return at
	case err == nil:
		return at.AddDate(1, 0, 0)
	case now.Sub(at) < justPassed:
		return time.Time{}
	default:
		return at.AddDate(0, 0, 1)
	}
}
