package review_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/review"
)

func (w *world) person() review.Options {
	return review.Options{Dispatch: dispatchtest.New(w.t, w.Config).Options()}
}

func (w *world) dismiss(id string, gate resolve.Verdict) review.Result {
	w.t.Helper()
	r := must(review.Dismiss(w.t.Context(), w.config(), review.Answer{ID: id, Reason: "It is a test door."}, w.person()))
	equal(w.t, gate, r.Gate)
	equal(w.t, gate, w.checked(review.Options{}).Gate)
	return r
}

func (w *world) undo(id string, gate resolve.Verdict) {
	w.t.Helper()
	equal(w.t, gate, must(review.UndoDismissal(w.t.Context(), w.config(), review.Answer{ID: id}, w.person())).Gate)
}

func (w *world) dispute(id, reason string, answers replies, gate resolve.Verdict, calls int) review.Result {
	w.t.Helper()
	providers := dispatchtest.New(w.t, w.Config)
	for name, answer := range answers {
		providers.Always(dispatchtest.Match{Candidate: name}, answer)
	}
	r := must(review.Dispute(w.t.Context(), w.config(), review.Answer{ID: id, Reason: reason}, review.Options{Dispatch: providers.Options()}))
	w.jobs = providers.Jobs()
	equal(w.t, fmt.Sprint(gate, calls), fmt.Sprint(r.Gate, len(w.jobs)))
	equal(w.t, gate, w.checked(review.Options{}).Gate)
	return r
}

func (w *world) told(words ...string) {
	w.t.Helper()
	for _, word := range words {
		absent, isAbsent := strings.CutPrefix(word, "!")
		if strings.Contains(w.jobs[0].Prompt, absent) == isAbsent {
			w.t.Errorf("want %q in:\n%s", word, w.jobs[0].Prompt)
		}
	}
}

func noted(change func(*finding.Note)) finding.Note {
	n := hole
	change(&n)
	return n
}

func revises(notes ...finding.Note) replies {
	return replies{"": dispatchtest.Findings("REVISE", notes...)}
}

func TestADismissalShowsInEveryFormatAndCanBeUndone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	nit := finding.Note{Severity: "low", File: "change.txt", Line: 1, Title: "A vague word"}
	r := w.run(review.Options{}, revises(hole, nit), "REVISE", 1)
	equal(t, 1, len(r.Blocking()))
	id := r.Findings[0].ID
	w.dismiss(id[:3], "PASS")
	w.dismiss(id, "PASS")

	r = w.passes(0)
	equal(t, "[[low] change.txt:1: A vague word]", fmt.Sprint(r.Findings))
	equal(t, [3]string{id, "Test <test@example.com>", "It is a test door."}, [3]string{r.Dismissed[0].ID, r.Dismissed[0].By, r.Dismissed[0].Reason})
	for _, report := range []string{r.Markdown(), r.GitHub(), string(r.SARIF())} {
		equal(t, true, strings.Contains(report, "It is a test door.") && strings.Contains(report, "test@example.com"))
	}
	equal(t, 1, len(must(validSARIF(r.SARIF())).Runs[0].Results[1].Suppressions))
	equal(t, false, strings.Contains(r.GitHub(), "::error"))
	equal(t, 1, len(must(review.OpenFindings(t.Context(), w.Config))))
	w.undo(id, "REVISE")
	w.dismiss(id, "PASS")
}

func TestEachFindingBehindAnObjectionNeedsItsAnswer(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("change.txt", strings.Repeat("a line\n", 30))
	medium := func(line int) finding.Note {
		return noted(func(n *finding.Note) { n.Severity, n.Line, n.EndLine = "medium", line, line })
	}
	found := w.run(review.Options{}, revises(medium(1), medium(20)), "REVISE", 1).Blocking()
	equal(t, found[0].ID+"-2", found[1].ID)
	equal(t, found[1].ID, w.dismiss(found[0].ID, "REVISE").Findings[0].ID)
	w.dismiss(found[1].ID, "PASS")
}

func TestAReviseWithNoFindingHasAnID(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "externalOpinionCounts: {review.pre-pr: 2}")
	answers := replies{"claude": dispatchtest.Revise("It lacks tests."), "codex": dispatchtest.Findings("REVISE")}
	found := w.run(review.Options{}, answers, "REVISE", 2).Blocking()
	equal(t, "[[high] A scripted review. [high] It lacks tests.]", sorted(found))
	w.dismiss(found[0].ID, "REVISE")
	w.dispute(found[1].ID, "They are elsewhere.", replies{"": pass}, "PASS", 1)

	// It covers that state of the change alone.
	w.Write("other.txt", "more\n")
	w.run(review.Options{}, answers, "REVISE", 2)
}

func sorted(findings []finding.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, f.String())
	}
	slices.Sort(lines)
	return fmt.Sprint(lines)
}

func TestWhatADismissalDoesNotPass(t *testing.T) {
	t.Parallel()
	cut := revise
	cut.CutOff = true
	for _, answer := range []reply{cut, dispatchtest.Findings("BLOCKED", hole)} {
		w := newWorld(t)
		r := must(w.try(t.Context(), w.Config, review.Options{}, replies{"": answer}))
		w.dismiss(r.Findings[0].ID, "BLOCKED")
		w.passes(1)
	}
}

func TestHowFarADismissalReaches(t *testing.T) {
	t.Parallel()
	const text = "one\ntwo\nthe door\nfour\n"
	at := func(line int, change func(*finding.Note)) finding.Note {
		return noted(func(n *finding.Note) { n.Line, n.EndLine = line, line; change(n) })
	}
	same := func(*finding.Note) {}
	for name, c := range map[string]struct {
		text string
		note finding.Note
		gate resolve.Verdict
	}{
		"moved lines":    {"zero\r\n" + text, at(4, func(n *finding.Note) { n.Title = "the door  is left OPEN" }), "PASS"},
		"less grave":     {text + "five\n", at(3, func(n *finding.Note) { n.Severity = "medium" }), "PASS"},
		"graver":         {text + "five\n", at(3, func(n *finding.Note) { n.Severity = "critical" }), "REVISE"},
		"like words":     {text + "five\n", at(3, func(n *finding.Note) { n.Title = "The door is left wide open" }), "REVISE"},
		"edited lines":   {"one\ntwo\nthe door!\nfour\n", at(3, same), "REVISE"},
		"the next line":  {text + "five\n", at(4, same), "REVISE"},
		"a copy of them": {"the door\n" + text, at(1, same), "REVISE"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.Write("change.txt", text)
			w.dismiss(w.run(review.Options{}, revises(at(3, same)), "REVISE", 1).Findings[0].ID, "PASS")
			w.Write("change.txt", c.text)
			w.run(review.Options{}, revises(c.note), c.gate, 1)
			hasLapsed := name == "edited lines" || name == "a copy of them"
			equal(t, !hasLapsed, strings.Contains(w.jobs[0].Prompt, "A person dismissed it: It is a test door."))
		})
	}
}

func TestAPassThatLeanedOnADismissalEndsWithIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.run(review.Options{}, replies{"": revise}, "REVISE", 1).Findings[0].ID
	w.Write("other.txt", "edited before the dismissal\n")
	must(review.Dismiss(t.Context(), w.Config, review.Answer{ID: id, Reason: "Fine.", By: "octocat"}, w.person()))
	equal(t, "octocat", w.passes(1).Dismissed[0].By)
	w.undo(id, "REVISE")
	w.run(review.Options{}, nil, "REVISE", 0)
}

func TestAnAgentCannotDismiss(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	answer := review.Answer{ID: w.run(review.Options{}, replies{"": revise}, "REVISE", 1).Findings[0].ID, Reason: "Fine."}
	for _, variable := range []string{"CLAUDECODE=1", "CODEX_THREAD_ID=x", "OPENCODE=1", "AGENTSMODE_AGENT=1", "AGENTSMODE_HOST=claude"} {
		opts := w.person()
		opts.Dispatch.Provider.Env = append(opts.Dispatch.Provider.Env, variable)
		_, err := review.Dismiss(t.Context(), w.Config, answer, opts)
		equal(t, variable != "AGENTSMODE_HOST=claude", errors.Is(err, diag.CodeDenied) && strings.Contains(err.Error(), "review dispute"))
	}
	for words, bad := range map[string]review.Answer{"needs a reason": {ID: answer.ID}, "use one of: " + answer.ID: {ID: "zz", Reason: "Fine."}} {
		w.undo(answer.ID, "REVISE")
		_, err := review.Dismiss(t.Context(), w.Config, bad, w.person())
		equal(t, true, strings.Contains(err.Error(), words))
		w.dismiss(answer.ID, "PASS")
	}
}

func TestADisputeGoesToThoseWhoRaisedIt(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "externalOpinionCounts: {review.pre-pr: 3}")
	w.Write("other.txt", "another file\n")
	other := finding.Note{Severity: "high", File: "other.txt", Line: 1, Title: "It is a second fault"}
	answers := replies{"claude": dispatchtest.Findings("REVISE", hole, other), "codex": revise, "reserve": pass}
	found := w.run(review.Options{}, answers, "REVISE", 3).Findings
	door, second := found[0].ID, found[1].ID
	w.Options.Host = "claude" // which does not keep claude from being asked

	cut := pass
	cut.CutOff = true
	for calls, unusable := range map[int]reply{2: broken, 4: cut} {
		r := w.dispute(door, "It is painted on.", replies{"": unusable}, "REVISE", calls)
		equal(t, true, strings.Contains(r.Warnings.Text(), "its finding stands") && len(r.Findings[0].Notes) == 2)
	}
	r := w.dispute(door, "It is painted on.", replies{"claude": pass, "codex": revise}, "REVISE", 2)
	w.told("It is painted on.", hole.Title, "+A change to review.", "!another file")
	equal(t, "[codex]", fmt.Sprint(r.Findings[0].Reviewers))
	w.dispute(door, "It is painted on.", nil, "REVISE", 0)
	r = w.dispute(door, "See the wall.", replies{"codex": pass}, "REVISE", 1)
	equal(t, finding.StatusWithdrawn, r.Gone[0].Status)

	// What a reviewer finds meanwhile is kept.
	third := finding.Note{Severity: "high", File: "other.txt", Line: 1, Title: "Nobody tests this"}
	r = w.dispute(second, "It is meant.", revises(third), "REVISE", 1)
	equal(t, "[[high] other.txt:1: Nobody tests this]", fmt.Sprint(r.Findings))
	w.dispute(r.Findings[0].ID, "They do.", replies{"": pass}, "PASS", 1)

	w.Options.Host = "gemini"
	w.Write("third.txt", "more\n")
	w.passes(3)
	w.told("Its reviewer withdrew it, after this argument: See the wall.", "!An earlier review of this branch")
}

func TestAFindingThatIsLeftOutIsNotGone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.run(review.Options{}, revises(hole), "REVISE", 1)
	equal(t, 0, len(w.run(review.Options{Exclude: []string{"change.txt"}}, replies{"": pass}, "PASS", 1).Gone))
	w.check(review.Options{}, "REVISE")
}

func TestRepeatingANeighbourDoesNotKeepADisputedFinding(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	back := noted(func(n *finding.Note) { n.Title = "The back door is left open" })
	found := w.run(review.Options{}, revises(hole, back), "REVISE", 1).Findings
	i := slices.IndexFunc(found, func(f finding.Finding) bool { return f.Title == hole.Title })
	left := w.dispute(found[i].ID, "It has a spring.", revises(back), "REVISE", 1).Findings
	equal(t, []string{back.Title}, []string{left[0].Title})
	equal(t, 1, len(left))
}

func TestAnObjectionOnAnAddedLaneIsNamed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.passes(1)
	w.run(review.Options{Lanes: []agentsmode.Lane{"review.security"}}, revises(hole), "REVISE", 1)
	r := w.checked(review.Options{})
	if !r.Passed() || !strings.Contains(r.Warnings.Text(), "review.security has objected") {
		t.Error(r.Markdown())
	}
}

func TestAGraverFindingDoesNotReleaseOneThatBlocked(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	mild := noted(func(n *finding.Note) { n.Severity = "medium" })
	w.run(review.Options{}, revises(mild), "REVISE", 1)
	w.Commit("roof.txt", "tiles\n")
	r := w.run(review.Options{}, revises(mild, finding.Note{Severity: "high", File: "roof.txt", Line: 1, Title: "The roof leaks"}), "REVISE", 1)
	w.dismiss(r.Findings[0].ID, "REVISE")
	w.dismiss(r.Findings[1].ID, "PASS")
}

func TestADismissalShowsAfterItsReviewerIsDenied(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	r := w.run(review.Options{}, revises(hole), "REVISE", 1)
	w.Options.Override.ExternalDeniedProviders = []agentsmode.Provider{agentsmode.Provider(r.Findings[0].Reviewers[0])}
	w.run(review.Options{}, replies{"": pass}, "REVISE", 1)
	equal(t, 1, len(w.dismiss(r.Findings[0].ID, "PASS").Dismissed))
}

func TestADismissalIsUndoneWhileItsLinesAreOut(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.run(review.Options{}, revises(hole), "REVISE", 1).Findings[0].ID
	w.dismiss(id, "PASS")
	w.Commit("change.txt", "Other words.\n")
	w.passes(1)
	w.undo(id[:4], "PASS")
	w.Git("reset", "--hard", "HEAD~")
	w.check(review.Options{}, "REVISE")
}

func TestADisputeDoesNotHideTheFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	id := w.run(review.Options{}, revises(hole), "REVISE", 1).Findings[0].ID
	providers := dispatchtest.New(t, w.Config)
	providers.Always(dispatchtest.Match{}, pass)
	opts := review.Options{Exclude: []string{"change.txt"}, Dispatch: providers.Options()}
	r := must(review.Dispute(t.Context(), w.config(), review.Answer{ID: id, Reason: "It is fine."}, opts))
	equal(t, 0, len(providers.Jobs()))
	equal(t, true, strings.Contains(r.Warnings.Text(), "left out now"))
	w.check(review.Options{}, "REVISE")
}

func TestOfTwoFindingsWithOneTitleEachKeepsItsID(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	rest := strings.Repeat("fine\n", 30) + "back door\n"
	w.Commit("change.txt", "front door\n"+rest)
	back := noted(func(n *finding.Note) { n.Line = 32 })
	first := w.run(review.Options{}, revises(hole, back), "REVISE", 1).Findings
	w.Commit("change.txt", "shut\n"+rest)
	r := w.run(review.Options{}, revises(back), "REVISE", 1)
	equal(t, [2]string{first[1].ID, first[0].ID}, [2]string{r.Findings[0].ID, r.Gone[0].ID})
}

func TestAReviseThatNothingElseAccountsForKeepsADisputedFinding(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("other.txt", "another file\n")
	accepted := finding.Note{Severity: "high", File: "other.txt", Line: 1, Title: "It is a second fault"}
	nit := finding.Note{Severity: "low", File: "other.txt", Line: 1, Title: "A test is missing"}
	found := w.run(review.Options{}, revises(hole, accepted), "REVISE", 1).Findings
	w.dismiss(found[1].ID, "REVISE")
	for _, other := range []finding.Note{accepted, nit} {
		r := w.dispute(found[0].ID, "Not as in "+other.Title, revises(other), "REVISE", 1)
		equal(t, found[0].ID, r.Blocking()[0].ID)
	}
}

func TestAFindingWhoseFileBecomesGeneratedIsNotGone(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.run(review.Options{}, revises(hole), "REVISE", 1)
	w.Git("switch", "main")
	w.Commit(".gitattributes", "change.txt linguist-generated\n")
	w.Git("rebase", "main", "topic")
	w.Commit("other.txt", "more\n")
	equal(t, 0, len(w.passes(1).Gone))
}

func TestAReviewerIsShownEveryNoteThatItMayClose(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	twin := noted(func(n *finding.Note) { n.Body = "Its key is under the mat." })
	w.run(review.Options{}, revises(hole, twin), "REVISE", 1)
	w.Commit("other.txt", "more\n")
	id := w.run(review.Options{}, revises(hole, twin), "REVISE", 1).Findings[0].ID
	w.told(hole.Body, twin.Body)
	w.dispute(id, "It has a spring.", replies{"": pass}, "PASS", 1)
	w.told(hole.Body, twin.Body)
}

func TestALaterObjectionToAPassedFileKeepsDrawingItsWarning(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.passes(1)
	w.Commit("other.txt", "more\n")
	w.run(review.Options{Again: true}, revises(hole), "REVISE", 1)
	w.Git("reset", "--hard", "HEAD~")
	warns := func(r review.Result) bool { return strings.Contains(r.Warnings.Text(), hole.Title) }
	equal(t, [3]bool{true, true, true}, [3]bool{warns(w.passes(0)), warns(w.passes(0)), warns(w.checked(review.Options{}))})
	w.run(review.Options{Again: true}, replies{"": pass}, "PASS", 1)
	equal(t, false, warns(w.checked(review.Options{})))
}
