package agentsmode_test

import "testing"

func TestMigration(t *testing.T) {
	const (
		mine, order   = "externalPriorityProfiles:\n mine:\n  ", "externalPriorityProfiles.mine."
		counts, count = "externalOpinionCounts:\n ", "externalOpinionCounts."
		balanced      = "externalPriorityProfiles:\n balanced:\n  "
		security      = "externalPriorityProfiles.balanced.review.security"
	)
	for _, c := range []struct {
		text  string
		want  values
		lines []int // of the steps reported
	}{
		{"externalClaudeSecretMode: a\nexternalGeminiWorkdirMode: b\nexternalGeminiFallbackMode: c", values{}, []int{1, 2, 3}},
		{"externalClaudeApiMode: force", values{}, []int{1}},
		{"externalClaudeApiMode: Disabled", values{"reserveResolver": "disabled"}, []int{1, 1}},
		{"externalClaudeApiMode: disabled\nreserveResolver:", values{"reserveResolver": "disabled"}, []int{1, 1}},
		{"externalClaudeApiMode: disabled\nreserveResolver: claude-wrapper", values{"reserveResolver": "claude-wrapper"}, []int{1}},
		{"externalPriorityProfile: gemini-crosscheck\nexternalPriorityProfiles:\n gemini-crosscheck: {a: [b]}", values{"externalPriorityProfile": "balanced"}, []int{1, 3}},

		{mine + "worker.ui-structural-modernization: [codex]", values{order + "worker.ui-implementation": "codex"}, []int{3}},
		{mine + "worker.ui-surgical-patch-cleanup: [codex]", values{order + "worker.ui-implementation": "codex"}, []int{3}},
		{counts + "worker.visual-icon-decorative: 3", values{count + "worker.visual-graphics-visualization": "3"}, []int{2}},
		{counts + "review.visual: 2", values{count + "review.ui-visual-correctness": "2"}, []int{2}},
		{counts + "worker.long-autonomous: 2", values{}, []int{2}},
		{mine + "worker.long-autonomous: [codex]", values{"externalPriorityProfiles.mine": "{}"}, []int{3}},
		{counts + "review.visual: 3\n review.ui-visual-correctness: 2", values{count + "review.ui-visual-correctness": "2"}, []int{2}},
		{mine + "worker.ui-surgical-patch-cleanup: [codex]\n  worker.ui-structural-modernization: [claude]", values{order + "worker.ui-implementation": "codex"}, []int{3, 4}},
		{counts + "worker.ui-surgical-patch-cleanup: 2\n worker.ui-structural-modernization: 10", values{count + "worker.ui-implementation": "10"}, []int{2, 3}},
		{counts + "worker.ui-surgical-patch-cleanup: 3\n worker.ui-structural-modernization: 2", values{count + "worker.ui-implementation": "3"}, []int{2, 3}},
		{"externalOverflowLanes: [worker.long-autonomous, worker.ui-surgical-patch-cleanup]", values{"externalOverflowLanes": "worker.ui-implementation"}, []int{1, 1}},

		{mine + "review.x: [codex, claude-secret]", values{order + "review.x": "codex, reserve"}, []int{3}},
		{mine + "review.x: [gemini, codex, qwen, codex]", values{order + "review.x": "codex"}, []int{3}},
		{mine + "review.x: [gemini]", values{order + "review.x": "[]"}, []int{3}},
		{mine + "worker.x: [codex, reserve]\n  design.x: [reserve]\n  x: [reserve]", values{order + "worker.x": "codex", order + "design.x": "[]", order + "x": "[]"}, []int{3, 4, 5}},
		{mine + "review.x: [codex, reserve]\nreserveResolver: disabled", values{order + "review.x": "codex", "reserveResolver": "disabled"}, []int{3}},
		{mine + "advisory.x: [reserve, codex, claude]", values{order + "advisory.x": "codex, claude, reserve"}, []int{3}},

		{balanced + "review.security: [claude, codex, reserve]", values{security: "claude, codex, reserve"}, nil},
		{balanced + "review.security: [claude, codex]", values{security: "claude, codex, reserve"}, []int{3}},
		{balanced + "review.security: [codex, claude]", values{security: "claude, codex, reserve"}, nil}, // a warning instead
	} {
		cfg := mustRead(t, c.text)
		var lines []int
		for _, step := range cfg.Migrations() {
			lines = append(lines, step.Line)
		}
		equal(t, c.text, c.want, setValues(cfg))
		equal(t, c.text, c.lines, lines)
		equal(t, c.text, values{}, unknownValues(cfg))
	}
}
