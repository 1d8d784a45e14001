package cli

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // for machines that have none
)

func TestParseSince(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	now := time.Date(2026, 10, 26, 15, 0, 0, 0, berlin) // the clocks went back the day before
	for text, want := range map[string]string{
		"7d": "2026-10-19 15:00", " 7 Days ago ": "2026-10-19 15:00", "2w": "2026-10-12 15:00", "48h": "2026-10-24 16:00",
		"90m": "2026-10-26 13:30", "0.5d": "2026-10-26 03:00", "7d12h": "2026-10-19 03:00", "1 month": "2026-09-26 15:00",
		"1y": "2025-10-26 15:00", "today": "2026-10-26 00:00", "Yesterday": "2026-10-25 00:00", "all": "0001-01-01",
		"2026-10-01": "2026-10-01 00:00", "2026/9/3": "2026-09-03 00:00", "2026-10": "2026-10-01 00:00",
		"2026-10-01 09:30": "2026-10-01 09:30", "2026-10-01T09:30:00Z": "2026-10-01 11:30",
		"": "neither", "7": "neither", "-7d": "neither", "7d!": "neither", "7 fortnights": "neither", "01/02/2026": "neither",
		"2026-02-30": "neither", "1.5mo": "neither", "9999y": "neither", "999999999999h": "neither", "2027-01-01": "future",
	} {
		since, err := parseSince(text, now)
		got := since.In(berlin).Format("2006-01-02 15:04")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gave %s, want %s", text, got, want)
		}
	}
}

func FuzzParseSince(f *testing.F) {
	f.Add("1d12h ago")
	f.Add("99999mo")
	f.Add("2026-10-01T09:30:00Z")
	now := time.Date(2026, 10, 26, 15, 0, 0, 0, time.UTC)
	f.Fuzz(func(t *testing.T, text string) {
		since, err := parseSince(text, now)
		if _, unprintable := since.MarshalJSON(); err == nil && (since.After(now) || unprintable != nil) {
			t.Errorf("%q gave %v", text, since)
		}
	})
}
