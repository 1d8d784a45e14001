package record_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

const digest, lane = "sha256:1", agentsmode.LanePrePRReview

var subject = change.Subject{Change: change.Change{Digest: digest}}

func policy(opinions int) []record.Policy {
	return []record.Policy{{
		Lane: lane, Brief: "usual", FailOn: "high", Wanted: record.Count{Opinions: opinions},
		Denies: func(resolve.Route) bool { return false },
	}}
}

func oneIn(t *rapid.T, n int, what string) bool { return rapid.IntRange(0, n-1).Draw(t, what) == n-1 }

// history has three machines review one change. Each knows only what it has asked or fetched, and has its own clock.
func history(t *rapid.T, wanted int) (machines [3]record.Record) {
	for review := range rapid.IntRange(1, 6).Draw(t, "reviews") {
		at := rapid.IntRange(0, 2).Draw(t, "machine")
		if oneIn(t, 2, "fetches") {
			machines[at] = record.Merge(machines[at], machines[(at+1)%3])
		}
		q := record.Question{
			Lane: lane, Brief: "usual", FailOn: "high", Wanted: record.Count{Opinions: wanted},
			Parts: rapid.IntRange(1, 2).Draw(t, "parts"), After: machines[at].After(lane), Again: oneIn(t, 2, "again"),
		}
		q.Split = fmt.Sprint(q.Parts)
		if oneIn(t, 5, "noted") {
			q.Brief = "noted"
		}
		for _, reviewer := range rapid.Permutation([]agentsmode.Provider{"claude", "codex", "copilot"}).Draw(t, "reviewers")[:wanted] {
			for q.Part = 1; q.Part <= q.Parts; q.Part++ {
				if oneIn(t, 12, "is out") {
					continue
				}
				machines[at] = append(machines[at], record.Entry{
					Version: record.Version, ID: record.ID(fmt.Sprint(review, reviewer, q.Part)), Digest: digest,
					Time: time.Unix(int64(rapid.IntRange(0, 5).Draw(t, "clock")), 0).UTC(), Opinion: answer(t, q, reviewer),
				})
			}
		}
	}
	return machines
}

func answer(t *rapid.T, q record.Question, reviewer agentsmode.Provider) *record.Opinion {
	o := &record.Opinion{Question: q, Route: resolve.Route{Candidate: agentsmode.Candidate(reviewer), Provider: reviewer}, Verdict: "PASS"}
	if oneIn(t, 6, "objects") {
		o.Verdict = rapid.SampledFrom([]resolve.Verdict{"REVISE", "REVISE", "BLOCKED"}).Draw(t, "verdict")
		o.CutOff = oneIn(t, 4, "breaks off")
	}
	if oneIn(t, 5, "finds") {
		severity := rapid.SampledFrom([]agentsmode.Severity{"low", "critical"}).Draw(t, "severity")
		o.Notes = []record.Note{{Note: finding.Note{Severity: severity, File: "a.go", Title: string(severity), Lane: lane}}}
	}
	return o
}

func objects(o *record.Opinion) bool {
	return o.Verdict == "REVISE" || len(o.Notes) > 0 && o.Notes[0].Severity == "critical"
}

// hasCount is the count, worked out apart from the judge.
func hasCount(entries record.Record, wanted int, counts func(*record.Opinion) bool) bool {
	seen := map[string]bool{}
	for _, e := range entries {
		if o := e.Opinion; counts(o) && !o.CutOff && o.Verdict != "BLOCKED" {
			seen[fmt.Sprint(o.Route.Candidate, o.Part, "/", o.Parts)] = true
		}
	}
	for _, half := range []string{"1/2", "2/2"} {
		count := 0
		for _, reviewer := range []string{"claude", "codex", "copilot"} {
			if seen[reviewer+"1/1"] || seen[reviewer+half] {
				count++
			}
		}
		if count < wanted {
			return false
		}
	}
	return true
}

func TestNoOrderMattersAndNoObjectionVanishes(t *testing.T) {
	gates := map[string]int{}
	proptest.Check(t, func(t *rapid.T) {
		for range 10 {
			wanted := rapid.IntRange(1, 2).Draw(t, "wanted")
			machines := history(t, wanted)
			all := record.Merge(machines[:]...)
			judged := record.Judge(policy(wanted), subject, all, nil)
			gates[fmt.Sprint(judged.Gate, len(judged.Lanes[0].Overruled) > 0)]++

			// A store may repeat entries, and give them in any order.
			var stored []json.RawMessage
			for _, e := range rapid.Permutation(slices.Concat(machines[2], machines[0], machines[1], machines[0])).Draw(t, "order") {
				stored = append(stored, e.Encode())
			}
			half := rapid.IntRange(0, len(stored)).Draw(t, "half")
			merged := slices.Concat(record.Decode(stored[half:]), record.Decode(stored[:half]))
			if diff := cmp.Diff(judged, record.Judge(policy(wanted), subject, merged, nil)); diff != "" {
				t.Fatalf("the order matters:\n%s", diff)
			}
			if judged.Gate == resolve.VerdictPass {
				checkPass(t, all, wanted, judged.Lanes[0])
			}
		}
	})
	for _, kind := range []string{"PASSfalse", "PASStrue", "REVISEfalse", "BLOCKEDfalse"} {
		if gates[kind] < 10 {
			t.Errorf("too few histories end as %s: %v", kind, gates)
		}
	}
}

func checkPass(t *rapid.T, all record.Record, wanted int, judged record.Lane) {
	if !hasCount(all, wanted, func(o *record.Opinion) bool { return o.Brief == "usual" && !objects(o) }) {
		t.Fatal("it passes without its count")
	}
	for _, e := range all {
		follows := func(o *record.Opinion) bool { return slices.Contains(o.After, e.ID) }
		answers := func(o *record.Opinion) bool {
			return follows(o) && (o.Again && o.Brief == e.Opinion.Brief || o.Brief != e.Opinion.Brief && o.Brief == "usual")
		}
		if objects(e.Opinion) && (!hasCount(all, wanted, answers) || len(judged.Overruled) == 0) {
			t.Fatalf("the objection %s has vanished", e.ID)
		}
		isFollowed := slices.ContainsFunc(all, func(later record.Entry) bool { return follows(later.Opinion) && later.Opinion.IsFinished() })
		if e.Opinion.Verdict == "BLOCKED" && !isFollowed {
			t.Fatalf("the BLOCKED %s has vanished", e.ID)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(`{"version":1,"id":"a","digest":"sha256:1","opinion":{"lane":"review.pre-pr","brief":"usual","failOn":"high","part":1,"parts":1,"verdict":"REVISE"}}`)
	f.Add(`{"version":1,"id":"a","digest":"sha256:1","request":{"earlier":[{"id":"x"}]}}`)
	f.Fuzz(func(t *testing.T, line string) {
		r := record.Decode([]json.RawMessage{json.RawMessage(line)})
		r.Standing()
		if record.Judge(policy(2), subject, r, nil).Gate == resolve.VerdictPass {
			t.Error("one entry passes for two opinions")
		}
	})
}
