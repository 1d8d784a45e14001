package cli

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// parseSince returns the moment that a person's words name, or the zero time for all. Days are those of now's zone.
func parseSince(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	midnight := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, now.Location())
	switch strings.ToLower(text) {
	case "all":
		return time.Time{}, nil
	case "today":
		return midnight, nil
	case "yesterday":
		return midnight.AddDate(0, 0, -1), nil
	}
	since, ok := parseAge(strings.ToLower(text), now)
	if !ok {
		since, ok = parseDate(text, now.Location())
	}
	switch {
	case !ok || since.Year() < 1:
		return since, usage(fmt.Sprintf("--since %.40q is neither an age nor a date", text),
			"give an age such as 36h, 7d or 2w, a date such as 2026-12-01, or today, yesterday or all")
	case since.After(now):
		return since, usage("--since "+text+" lies in the future", "give an earlier date")
	default:
		return since, nil
	}
}

// parseAge reads one or more amounts with their units, as in "1d12h" or "2 weeks ago".
func parseAge(text string, now time.Time) (time.Time, bool) {
	part := regexp.MustCompile(`^(\d{1,5}(?:\.\d+)?) *([a-z]+) *`)
	rest := strings.TrimSuffix(text, " ago")
	for {
		m := part.FindStringSubmatch(rest)
		if m == nil {
			return now, false
		}
		amount, _ := strconv.ParseFloat(m[1], 64) // the pattern is that of a number
		earlier, ok := goBack(now, amount, m[2])
		rest = rest[len(m[0]):]
		if !ok || rest == "" {
			return earlier, ok
		}
		now = earlier
	}
}

// goBack counts days on the calendar, so that a change of the clocks moves nothing.
func goBack(from time.Time, amount float64, unit string) (time.Time, bool) {
	const day = 24 * time.Hour
	times := func(n float64, length time.Duration) time.Duration { return time.Duration(n * float64(length)) }
	days := func(n float64) time.Time { return from.AddDate(0, 0, -int(n)).Add(-times(n-float64(int(n)), day)) }
	whole := int(amount)
	switch unit {
	case "s", "sec", "secs", "second", "seconds":
		return from.Add(-times(amount, time.Second)), true
	case "m", "min", "mins", "minute", "minutes":
		return from.Add(-times(amount, time.Minute)), true
	case "h", "hr", "hrs", "hour", "hours":
		return from.Add(-times(amount, time.Hour)), true
	case "d", "day", "days":
		return days(amount), true
	case "w", "wk", "wks", "week", "weeks":
		return days(7 * amount), true
	case "mo", "month", "months":
		return from.AddDate(0, -whole, 0), amount == float64(whole)
	case "y", "year", "years":
		return from.AddDate(-whole, 0, 0), amount == float64(whole)
	default:
		return from, false
	}
}

// parseDate takes only dates that start with the year, since 01/02 has two readings.
func parseDate(text string, zone *time.Location) (time.Time, bool) {
	text = strings.NewReplacer("/", "-", "T", " ").Replace(text)
	for _, layout := range []string{"2006-1-2", "2006-1", "2006-1-2 15:04", "2006-1-2 15:04:05", "2006-1-2 15:04:05Z07:00"} {
		if date, err := time.ParseInLocation(layout, text, zone); err == nil {
			return date, true
		}
	}
	return time.Time{}, false
}
