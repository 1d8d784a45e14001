package service

import "strings"

// builtins is a function so that it costs nothing until a catalog is loaded.
func builtins() []Declaration {
	notes := []string{
		"**/HANDOFF*.md", "**/NOTES*.md", "**/PRIORITIES.md", "**/SESSION_LOG*.md", "**/STATUS*.md",
		"**/plans/**/*.md", "docs/**/*.md",
	}
	return []Declaration{
		builtin("commit-boundary-audit", "Say which staged and unstaged changes belong to the task, and which stray beyond it.",
			nil, "changes listed", "changes compared with the boundary"),
		builtin("doc-hygiene", "Find documentation that is out of date, and links or references that lead nowhere.",
			nil, "references resolved", "docs compared with the code"),
		builtin("evidence-collation", "Gather what shows that the work was done, briefly, and say where each piece is.",
			nil, "cited files exist"),
		builtin("handoff-compaction", "Shorten hand-off notes to the present state, and keep every decision as it was made.",
			notes, "decisions kept", "open items kept"),
		builtin("next-run-packet", "Draft the brief for the next step that the lead has chosen.",
			nil, "next step stated", "boundary stated"),
		builtin("regression-triage", "Say what kind of failure this is, where it probably comes from, and how to see it again.",
			nil, "failure output read", "cause classified"),
		builtin("result-contract-repair", "Bring malformed result files into their format, and leave their verdicts alone.",
			[]string{"**/result.json", "**/result.md"}, "result files parse", "verdicts unchanged"),
		builtin("run-summary", "Tell from a run's files what happened, what came of it, and what is left.",
			nil, "summary matches the results"),
		builtin("startup-context-audit", "Measure what an agent must read before it starts, and name what could be cut.",
			nil, "start-up files measured", "cuts proposed"),
		builtin("teardown-readiness", "Say whether a run can be closed, or what still holds it open.",
			nil, "no work in progress", "nothing left uncommitted"),
		builtin("wrap-execution", "Write a closeout that the lead has approved into the status documents. Never commit, and never finalize the run.",
			list(notes, []string{"**/CHANGELOG.md", "**/INDEX.md", "**/ROADMAP.md"}), "edits match the decision", "git diff --check"),
	}
}

func builtin(id, purpose string, scopes []string, checks ...string) Declaration {
	d := Declaration{
		Version: formatVersion, ID: id, Label: strings.ToUpper(id[:1]) + strings.ReplaceAll(id[1:], "-", " "),
		Mode: ModeReadOnly, Purpose: purpose, AllowedWriteScopes: scopes, RequiredChecks: checks,
		Execution: Execution{Style: "cheap-model", PreferredModelClass: "small", Fallback: "ask-lead"},
	}
	if len(scopes) > 0 {
		d.Mode = ModeBoundedWrite
	}
	return d
}
