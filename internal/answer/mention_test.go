package answer_test

import "testing"

func TestAMentionIsNoObjection(t *testing.T) {
	for want, answers := range map[string][]string{
		"pass": {"The earlier REVISE is dealt with.\n\nGATE: PASS"},
		"unclear": {
			"GATE: PASS\n\nNothing here calls for a REVISE.", "GATE: PASS\nThe `GATE: REVISE` of round 1 is dealt with.",
			"GATE: PASS\nreviewed NACK", "GATE: PASS\n> Verdict: veto, thanks", "The earlier REVISE is dealt with. Looks good.",
			"Round 1 ended in REVISE.\nBoth points are mended.", "This mends what led to the earlier REVISE.",
			"Round 1 verdict: REJECT. Both points are mended.\n\n## Verdict: APPROVED", "9 passed,\n0 failed.\n\nVerdict: LGTM",
			"## REVISE\nNo new issues. The lock still leaks.\n\nGATE: PASS", "Last verdict: REVISE\n\nGATE: PASS", "Do not merge.\n\nVerdict: APPROVED",
		},
		"objection": {
			"Round 1 verdict: REJECT.\n\nVerdict: DANGEROUS", "Do not merge.\n\nVerdict: GOOD but leaky",
			"GATE: REVISE\n\nVerdict: APPROVED", "## Verdict\nREJECT\n\nVerdict: OK", "Verdict: APPROVED\n\nWait. Do not merge this.",
			"Verdict: APPROVED\n\nOn reflection, GATE: REVISE", "So it is `GATE: REVISE` from me.\nThanks.", flaw + "That makes it a REVISE.",
		},
	} {
		for _, text := range answers {
			if got := kind(text); got != want {
				t.Errorf("%q: got %s, want %s", text, got, want)
			}
		}
	}
}
