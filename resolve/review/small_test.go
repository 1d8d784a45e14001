package review_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/provider"
	"github.com/agentsmode/agents-mode/resolve/review"
)

func fileText(i, size int) string {
	var b strings.Builder
	for line := 0; b.Len() < size; line++ {
		fmt.Fprintf(&b, "\tvalue%d := compute(file%d, %d) // and so on\n", line, i, line)
	}
	return b.String()
}

func (w *world) writeFiles(count, size int) {
	for i := range count {
		w.Write(fmt.Sprintf("pkg/file%02d.go", i), fileText(i, size))
	}
}

func (w *world) sent() (bytes int) {
	for _, job := range w.jobs {
		bytes += len(job.Prompt)
	}
	return bytes
}

// secondReview returns the share of the first review's bytes that the one after a one-line fix sends.
func secondReview(w *world, files, size int) float64 {
	w.writeFiles(files, size)
	w.Commit("pkg/file07.go", fileText(7, size))
	must(w.try(w.t.Context(), w.Config, review.Options{}, revises(noted(func(n *finding.Note) { n.File = "pkg/file07.go" }))))
	first := w.sent()
	w.Write("pkg/file07.go", strings.Replace(fileText(7, size), "value0", "mended", 1))
	equal(w.t, 1, len(w.passes(1).Gone))
	return float64(w.sent()) / float64(first)
}

func TestTheSecondReviewIsSmall(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	if share := secondReview(w, 40, 75_000/40); share > 0.1 {
		t.Errorf("it sends %.2f of the first", share)
	}
	w.told("You have seen the rest", "+\tmended", "pkg/file39.go\n", hole.Title, "!compute(file8,")
	w.check(review.Options{}, "PASS")

	// A part of a passed change has not passed.
	must(0, os.Remove(filepath.Join(w.Dir, "pkg/file08.go")))
	w.check(review.Options{}, "stale")
	plan := must(review.DryRun(t.Context(), w.Config, w.person()))
	r := w.passes(1)
	w.told("no longer part of the change", "pkg/file08.go", "!```diff")
	equal(t, plan.Lanes[0].Sends, r.Lanes[0].Sends)
	equal(t, false, r.Lanes[0].Sends[0].Since.IsZero())

	w.Options.Layers = []agentsmode.Layer{{Data: []byte("externalReview: {incremental: false}")}}
	w.check(review.Options{}, "wants the whole change")
	w.passes(1)
	w.told("compute(file9,")
}

func BenchmarkSecondReview(b *testing.B) {
	for name, size := range map[string][2]int{"75KB": {40, 75_000 / 40}, "2MB": {400, 5000}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(secondReview(newWorld(b), size[0], size[1]), "×first-bytes")
			}
		})
	}
}

func TestWhenTheWholeChangeIsSent(t *testing.T) {
	t.Parallel()
	edit := func(w *world) { w.Write("pkg/file00.go", "edited\n") }
	for name, c := range map[string]struct {
		first reply
		then  func(*world)
		opts  review.Options
	}{
		"an objection with no file": {dispatchtest.Revise("It is all wrong."), edit, review.Options{}},
		"over half is new":          {pass, func(w *world) { w.writeFiles(4, 600) }, review.Options{}},
		"again":                     {pass, edit, review.Options{Again: true}},
		"another note":              {pass, edit, review.Options{Note: "Look closer."}},
		"another reviewer":          {pass, edit, review.Options{Request: resolve.Request{Author: "anthropic"}}},
		"another branch":            {pass, func(w *world) { edit(w); w.Git("switch", "-c", "other") }, review.Options{}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.writeFiles(6, 500)
			must(w.try(t.Context(), w.Config, review.Options{}, replies{"": c.first}))
			c.then(w)
			w.run(c.opts, replies{"": pass}, "PASS", 1)
			w.told("compute(file5,", "!You have seen the rest")
		})
	}
}

func TestStandbyGetsWhatItHasNotSeen(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.writeFiles(6, 500)
	w.passes(1)
	w.Write("pkg/file00.go", "edited\n")
	w.run(review.Options{}, replies{"claude": broken, "": pass}, "PASS", 2)
	equal(t, [2]bool{false, true}, [2]bool{strings.Contains(w.jobs[0].Prompt, "file5,"), strings.Contains(w.jobs[1].Prompt, "file5,")})

	// An answer that was not understood makes way for nobody.
	w.Write("pkg/file00.go", "edited again\n")
	w.run(review.Options{}, replies{"claude": {Answer: "Hmm."}, "": pass}, "BLOCKED", 2)
}

func TestARebaseIsCalledOne(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Git("switch", "main")
	w.Commit("long.txt", fileText(0, 900))
	w.Git("switch", "-C", "topic")
	w.writeFiles(6, 500)
	w.Commit("long.txt", fileText(0, 900)+"the end\n")
	w.passes(1)
	w.Git("switch", "main")
	w.Commit("long.txt", "the start\n"+fileText(0, 900))
	w.Git("rebase", "main", "topic")
	w.check(review.Options{}, "stale the change was rebased")
	equal(t, true, w.passes(1).Lanes[0].Sends[0].Rebased)
}

var (
	fileHeader = regexp.MustCompile(`^\+\+\+ b/(\S+)`)
	hunkHeader = regexp.MustCompile(`^@@ \S+ \+(\d+)`)
)

// objectsToMarks is a reviewer who objects exactly when it is shown that a marked line is added.
func objectsToMarks(_ context.Context, job provider.Job) provider.Record {
	_, diff, _ := strings.Cut(job.Prompt, "```diff\n")
	var notes []finding.Note
	file, number := "", 0
	for line := range strings.Lines(diff) {
		if m := fileHeader.FindStringSubmatch(line); m != nil {
			file = m[1]
		} else if m := hunkHeader.FindStringSubmatch(line); m != nil {
			number, _ = strconv.Atoi(m[1])
		} else if line[0] == '+' || line[0] == ' ' {
			if strings.HasPrefix(line, "+MARK") {
				notes = append(notes, finding.Note{Severity: "high", File: file, Line: number, Title: "Found " + line[1:6]})
			}
			number++
		}
	}
	verdict := resolve.VerdictPass
	if len(notes) > 0 {
		verdict = resolve.VerdictRevise
	}
	return provider.Record{Outcome: provider.OutcomeOK, Verdict: verdict, Summary: "I looked.", Findings: notes}
}

// play is one history of a branch.
type play struct {
	*world
	rt     *rapid.T
	opts   review.Options
	states []string // commits
	serial int
}

func (p *play) file() (name string, lines []string) {
	name = rapid.SampledFrom(strings.Fields(p.Git("ls-files", "src"))).Draw(p.rt, "file")
	return name, slices.Collect(strings.Lines(string(must(os.ReadFile(filepath.Join(p.Dir, name))))))
}

func (p *play) edit() {
	name, lines := p.file()
	at := rapid.IntRange(0, len(lines)-1).Draw(p.rt, "line")
	p.serial++
	switch marked := slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(l, "MARK") }); rapid.IntRange(0, 4).Draw(p.rt, "edit") {
	case 0:
		lines = slices.Insert(lines, at, fmt.Sprintln("plain", p.serial))
	case 1:
		lines = slices.Insert(lines, at, fmt.Sprintf("MARK%c %d\n", 'a'+p.serial%3, p.serial))
	case 2:
		lines[max(marked, 0)] = fmt.Sprintln("mended", p.serial)
	case 3:
		lines[max(marked, 0)] = strings.TrimSpace(lines[max(marked, 0)]) + " touched\n"
	case 4:
		p.Git("mv", name, fmt.Sprint("src/moved", p.serial))
		return
	}
	p.Write(name, strings.Join(lines, ""))
}

func (p *play) step(last review.Result) {
	ctx, answer := p.t.Context(), review.Answer{Reason: "So I say."}
	if len(last.Findings) > 0 {
		answer.ID = rapid.SampledFrom(last.Findings).Draw(p.rt, "finding").ID
	}
	switch step := rapid.SampledFrom([]string{"edit", "edit", "edit", "dismiss", "dismiss", "dispute", "undo", "revert", "rebase"}).Draw(p.rt, "step"); {
	case step == "dismiss" && answer.ID != "":
		must(review.Dismiss(ctx, p.Config, answer, p.opts))
	case step == "dispute" && answer.ID != "":
		must(review.Dispute(ctx, p.Config, answer, p.opts))
	case step == "undo" && len(last.Dismissed) > 0:
		must(review.UndoDismissal(ctx, p.Config, review.Answer{ID: last.Dismissed[0].ID}, p.opts))
	case step == "revert": // one file, or all
		state := rapid.SampledFrom(p.states).Draw(p.rt, "state")
		names := append(strings.Fields(p.Git("ls-tree", "-r", "--name-only", state, "src")), "src")
		p.Git("restore", "--staged", "--worktree", "--source", state, rapid.SampledFrom(names).Draw(p.rt, "restored"))
	case step == "rebase":
		p.serial++
		p.Git("switch", "main")
		p.Commit("src/old", fmt.Sprintln("upstream", p.serial)+fileText(99, 400))
		p.Git("rebase", "-X", "theirs", "--reapply-cherry-picks", "main", "topic")
	default:
		p.edit()
	}
	p.Git("commit", "--allow-empty", "-am", "Step")
	p.states = append(p.states, p.Git("rev-parse", "HEAD"))
}

// onlyDismissals is a store with another's dismissals, and no review.
type onlyDismissals struct {
	dispatchtest.Store
	of review.Store
}

func (s *onlyDismissals) Load(ctx context.Context, repository, key string) ([]json.RawMessage, error) {
	if strings.HasPrefix(key, "dismissals/") {
		return s.of.Load(ctx, repository, key)
	}
	return s.Store.Load(ctx, repository, key)
}

// Run it with -rapid.checks=1000 for more histories.
func TestSmallReviewsAgreeWithWholeOnes(t *testing.T) {
	proptest.Sweep(t)
	t.Parallel()
	kinds := map[string]int{}
	proptest.Few(t, 12, func(rt *rapid.T) {
		w := newWorld(t, fmt.Sprintf("externalOpinionCounts: {review.pre-pr: %d}", rapid.IntRange(1, 2).Draw(rt, "count")))
		defer func() { _ = os.RemoveAll(w.Dir) }()
		w.Git("switch", "main")
		w.Commit("src/old", fileText(99, 400))
		w.Git("switch", "-C", "topic")
		for i := range 5 {
			w.Write(fmt.Sprint("src/new", i), fileText(i, 400))
		}
		w.Git("add", ".")
		w.Commit("src/new0", "MARKz\n"+fileText(0, 400))
		p := play{world: w, rt: rt, opts: w.person(), states: []string{w.Git("rev-parse", "HEAD")}}
		p.opts.Store, p.opts.Dispatch.Provider.Funcs = &dispatchtest.Store{}, map[agentsmode.Provider]provider.Func{provider.Others: objectsToMarks}

		for range 7 {
			p.opts.Request.Author = rapid.SampledFrom([]agentsmode.Vendor{"", "", "", "anthropic"}).Draw(rt, "author")
			small := must(review.Run(t.Context(), w.Config, p.opts))
			fresh := p.opts
			fresh.Store = &onlyDismissals{of: p.opts.Store}
			whole := must(review.Run(t.Context(), w.Config, fresh))
			if small.Gate != whole.Gate || must(review.Check(t.Context(), w.Config, p.opts)).Gate != whole.Gate {
				rt.Fatalf("the small review:\n%s\nthe whole one:\n%s", small.Markdown(), whole.Markdown())
			}
			kinds[fmt.Sprint(small.Gate, " small=", small.Lanes[0].Opinions[0].Since != "", " dismissed=", len(small.Dismissed) > 0)]++
			p.step(small)
		}
	})
	t.Log(kinds)
	if kinds["PASS small=true dismissed=true"] == 0 || kinds["REVISE small=true dismissed=false"] == 0 {
		t.Errorf("the histories are too much alike: %v", kinds)
	}
}

func TestAFindingOutsideTheChangeBringsTheWholeChange(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Git("switch", "main")
	w.Commit("caller.go", "calls it\n")
	w.Git("switch", "-c", "callee")
	w.writeFiles(6, 500)
	w.run(review.Options{}, revises(noted(func(n *finding.Note) { n.File = "caller.go" })), "REVISE", 1)
	w.Write("pkg/file00.go", "edited\n")
	w.passes(1)
	w.told("compute(file5,", hole.Title)
}

func TestAMergedBranchBringsItsFindings(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.writeFiles(8, 500)
	w.Git("add", ".")
	w.Git("commit", "-m", "All")
	w.passes(1)
	w.Git("switch", "-c", "side")
	w.Commit("pkg/file00.go", "edited\n")
	w.run(review.Options{}, revises(noted(func(n *finding.Note) { n.File = "pkg/file05.go" })), "REVISE", 1)
	w.told("!compute(file5,")
	w.Git("switch", "-")
	w.Git("merge", "side")
	w.Commit("pkg/file01.go", "edited\n")
	equal(t, 1, len(w.passes(1).Gone))
	w.told("compute(file5,", hole.Title, "!compute(file4,")
	w.Commit("pkg/file02.go", "edited\n")
	w.passes(1)
	w.told("!compute(file5,", "!"+hole.Title)
}

func TestAFindingOutlastsItsLane(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.writeFiles(6, 500)
	w.passes(1)
	w.run(review.Options{Lanes: []agentsmode.Lane{"review.security"}}, revises(noted(func(n *finding.Note) { n.File = "pkg/file05.go" })), "REVISE", 1)
	w.Write("pkg/file00.go", "edited\n")
	w.passes(1)
	w.told("compute(file5,", hole.Title, "!compute(file4,")
}

func TestAFindingComesBackWithItsFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.Write("change.txt", "open\n")
	w.run(review.Options{}, revises(hole), "REVISE", 1)
	w.Write("change.txt", "shut\n")
	w.passes(1)
	w.Write("change.txt", "open\n")
	w.Write("other.txt", "new\n")
	w.passes(1)
	w.told(hole.Title)
	w.Write("other.txt", "newer\n")
	w.passes(1)
	w.told("!" + hole.Title)
}

func TestAnOlderPassNamesALaterObjectionToItsFile(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.passes(1)
	w.Commit("other.txt", "new\n")
	w.run(review.Options{}, revises(hole), "REVISE", 1)
	w.Git("reset", "--hard", "HEAD~")
	for _, r := range []review.Result{w.checked(review.Options{}), w.passes(0)} {
		equal(t, true, strings.Contains(r.Warnings.Text(), hole.Title))
	}
}
