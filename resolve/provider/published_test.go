package provider_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func TestPublishedReviews(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile("../../../shared/data/reviews/answers.jsonl")
	if err != nil {
		t.Skipf("the published reviews are not here: %v", err)
	}
	for _, failOn := range []agentsmode.Severity{"", "high"} {
		stated, read := map[string]int{}, map[string]int{}
		for line := range strings.Lines(string(data)) {
			var review struct{ Verdict, Text string }
			if err := json.Unmarshal([]byte(line), &review); err != nil {
				t.Fatal(err)
			}
			stated[review.Verdict]++
			job := provider.Job{NeedsVerdict: true, Strict: true, FailOn: failOn}
			first := answering(t, job, review.Text)
			job.Strict, job.Earlier = false, first.Findings
			second := answering(t, job, review.Text)
			read["first "+review.Verdict+" "+string(first.Verdict)]++
			read["second "+review.Verdict+" "+string(second.Verdict)]++
		}
		t.Logf("with FailOn %q: %v of %v", failOn, read, stated)
		for _, asking := range []string{"first", "second"} {
			wrongNoes := read[asking+" pass REVISE"] + read[asking+" pass BLOCKED"]
			if read[asking+" objection PASS"] > 0 || 100*wrongNoes > stated["pass"] || stated["objection"] == 0 {
				t.Errorf("with FailOn %q, on the %s asking: %v of %v", failOn, asking, read, stated)
			}
		}
	}
}
