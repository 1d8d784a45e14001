package review_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// crew has a remote whose main lists the keys of lead and mate, and not that of stranger. Each has a clone with topic checked out.
type crew struct {
	lead, mate, stranger *world
	url, keys            string
}

func newCrew(t testing.TB) crew {
	if _, err := exec.LookPath("ssh-keygen"); err != nil {
		t.Skip("sharing needs ssh-keygen")
	}
	w := newWorld(t, "externalReview: {signers: signers}")
	c := crew{keys: t.TempDir()}
	for _, name := range []string{"lead", "mate", "stranger"} {
		must(exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(c.keys, name)).Output())
	}
	w.Git("switch", "main")
	w.Commit("signers", "\ufeff# As Notepad saves it.\r\n"+strings.ReplaceAll(c.line("lead")+c.line("mate"), "\n", "\r\n"))
	w.Git("rebase", "main", "topic")
	w.addRemote("origin")
	w.Git("push", "origin", "main", "topic")
	c.url = w.Git("remote", "get-url", "origin")
	c.lead, c.mate, c.stranger = c.clone(t, "lead"), c.clone(t, "mate"), c.clone(t, "stranger")
	return c
}

func (c crew) line(name string) string {
	return name + "@example.com " + string(must(os.ReadFile(filepath.Join(c.keys, name+".pub"))))
}

// clone has no key if it has no name.
func (c crew) clone(t testing.TB, name string) *world {
	w := &world{Project: dispatchtest.NewProject(t, agentsmode.HostGemini), t: t}
	w.Git("remote", "add", "origin", c.url)
	w.Git("fetch", "origin")
	w.Git("reset", "--hard", "origin/topic")
	w.Git("branch", "--force", "main", "origin/main")
	if name != "" {
		w.Git("config", "user.signingKey", filepath.Join(c.keys, name))
	}
	return w
}

func (w *world) tryShare(env ...string) (review.Shared, error) {
	var opts review.Options
	opts.Dispatch.Provider.Env = append(env, w.Options.Env...)
	return review.Share(w.t.Context(), w.config(), "", opts)
}

func (w *world) share() review.Shared { return must(w.tryShare()) }

func (w *world) fetch() review.Fetched {
	return must(review.Fetch(w.t.Context(), w.config(), "", w.Options.Env))
}

func (w *world) fetchAndCheck(gate string, warning string) {
	w.t.Helper()
	refused := w.fetch().Warnings
	r := w.checked(review.Options{})
	text := append(refused, r.Warnings...).Text()
	if r.Status() != gate || !strings.Contains(text, warning) || warning == "" && text != "" {
		w.t.Errorf("want %s and %q, got:\n%s\n%s", gate, warning, r.Markdown(), text)
	}
}

func TestASharedPassHoldsInAFreshClone(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	c.lead.Commit("second.txt", "More.\n")
	c.lead.Git("push", "origin", "topic")
	c.lead.passes(1)
	shared := c.lead.share()
	equal(t, "1 0 []", fmt.Sprint(shared.Opinions, len(shared.Warnings), shared.Findings))

	ci := c.clone(t, "")
	ci.Git("switch", "--detach")
	ci.check(review.Options{}, "has not been reviewed")
	ci.fetchAndCheck("PASS", "")
	equal(t, "lead@example.com", ci.checked(review.Options{}).Lanes[0].Opinions[0].Signer)
	equal(t, 0, len(ci.fetch().Updated))

	ci.Git("reset", "--soft", "origin/main")
	ci.Git("commit", "--message", "Squashed")
	c.mate.Git("switch", "main")
	c.mate.Commit("unrelated.txt", "Elsewhere.\n")
	c.mate.Git("push", "origin", "main")
	ci.Git("pull", "--rebase", "origin", "main")
	ci.fetchAndCheck("PASS", "")
	ci.Options.Override.ExternalRequirements = map[agentsmode.Lane]agentsmode.Requirement{"review.pre-pr": {Opinions: 2, Paths: []string{"**"}}}
	ci.fetchAndCheck("stale", "")
	ci.Options.Override.ExternalRequirements["review.pre-pr"] = agentsmode.Requirement{Paths: []string{"**"}}
	ci.mayPush("origin", "HEAD", "main")
	ci.Commit("second.txt", "Edited.\n")
	ci.fetchAndCheck("not reviewed", "")
}

func TestAKeyThatTheBaseDoesNotListIsPassedOver(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	c.stranger.Commit("signers", c.line("stranger"))
	c.stranger.Git("push", "origin", "topic")
	c.stranger.run(review.Options{}, revises(hole), "REVISE", 1)
	c.stranger.run(review.Options{Again: true}, replies{"": pass}, "PASS", 1)
	equal(t, true, strings.Contains(c.stranger.share().Warnings.Text(), "not listed in origin/main:signers"))
	c.stranger.fetchAndCheck("PASS", "")

	c.lead.Git("pull", "origin", "topic")
	c.lead.fetchAndCheck("not reviewed", "passed over, 4 in all")
	c.lead.Commit("more.txt", "More.\n")
	c.lead.passes(1)
	c.lead.told("!" + hole.Title)

	compared, _, err := review.ComparePolicies(t.Context(), "origin/main", "", c.lead.Options)
	equal(t, true, err == nil && compared.Weaker && strings.Contains(compared.Text(), "stranger@example.com"))
	c.lead.Write("signers", "# Fewer.\n"+c.line("mate"))
	compared, _, _ = review.ComparePolicies(t.Context(), "origin/main", "", c.lead.Options)
	equal(t, false, compared.Weaker)
}

func TestATeammateGoesOnFromASharedRecord(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	c.lead.Git("switch", "--create", "private", "main")
	c.lead.Commit("private.txt", "A hole.\n")
	secret := hole
	secret.File, secret.Title = "private.txt", "A secret hole"
	c.lead.dismiss(c.lead.run(review.Options{}, revises(secret), "REVISE", 1).Findings[0].ID, "PASS")

	c.lead.Git("switch", "topic")
	c.lead.Commit("large.txt", strings.Repeat("Seen once.\n", 100))
	c.lead.Git("push", "origin", "topic")
	id := c.lead.run(review.Options{}, revises(hole), "REVISE", 1).Findings[0].ID
	equal(t, "["+"[high] change.txt:1: "+hole.Title+"]", fmt.Sprint(c.lead.share().Findings))
	c.mate.Git("pull", "origin", "topic")
	c.mate.fetchAndCheck("REVISE", "")
	equal(t, id, must(review.OpenFindings(t.Context(), c.mate.config()))[0].ID)

	c.lead.dismiss(id, "PASS")
	shared := c.lead.share()
	equal(t, 1, shared.Dismissals)
	equal(t, finding.StatusDismissed, shared.Findings[0].Status)
	equal(t, false, strings.Contains(c.lead.Git("show", shared.Ref), secret.Title))
	c.mate.fetchAndCheck("PASS", "")
	c.lead.undo(id, "REVISE")
	c.lead.share()
	c.mate.fetchAndCheck("REVISE", "")

	c.mate.Commit("change.txt", "Mended.\n")
	c.mate.passes(1)
	c.mate.told(hole.Title, "+Mended.", "!Seen once.")
	equal(t, 1, c.mate.share().Opinions)

	// Sharing another branch keeps what was shared.
	c.lead.Git("switch", "private")
	c.lead.share()
	c.clone(t, "").fetchAndCheck("REVISE", "")
}

func TestAShareSaysWhichFindingsAreWithdrawn(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	id := c.lead.run(review.Options{}, revises(hole), "REVISE", 1).Findings[0].ID
	c.lead.dispute(id, "It is a test door.", replies{"": pass}, "PASS", 1)
	equal(t, finding.StatusWithdrawn, c.lead.share().Findings[0].Status)
}

func TestATeammatesObjectionIsNamed(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	c.lead.run(review.Options{}, revises(hole), "REVISE", 1)
	c.lead.share()

	c.mate.Options.Override.ExternalRequirements = map[agentsmode.Lane]agentsmode.Requirement{"review.pre-pr": {Paths: []string{"**"}}}
	c.mate.Git("switch", "--create", "other")
	c.mate.Commit("note.txt", "A note.\n")
	c.mate.denied("origin", "other", "main", "review fetch")
	c.mate.fetch()
	denial := must(c.mate.tryPush("origin", "other", "main"))[0].String()
	if !strings.Contains(denial, hole.Title) || strings.Contains(denial, "review fetch") {
		t.Errorf("after a fetch:\n%s", denial)
	}

	c.mate.Git("switch", "topic")
	c.mate.run(review.Options{Again: true}, replies{"": pass}, "PASS", 1)
	c.mate.fetchAndCheck("PASS", "which lead@example.com signed")
}

func TestTwoWhoShareAtOnceLoseNothing(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	c.lead.run(review.Options{}, revises(hole), "REVISE", 1)
	c.mate.run(review.Options{Again: true}, replies{"": pass}, "PASS", 1)
	done := make(chan review.Shared)
	go func() { done <- c.lead.share() }()
	c.mate.share()
	<-done
	c.mate.fetchAndCheck("REVISE", "")
	equal(t, 1, c.mate.share().Opinions)
	c.stranger.fetchAndCheck("REVISE", "")
}

// forge puts a list with another tree, and the old signature, under its ref.
func (w *world) forge(ref, tree string) {
	object := w.Git("cat-file", "commit", ref) + "\n"
	w.Write(".git/forged", strings.Replace(object, w.Git("rev-parse", ref+"^{tree}"), tree, 1))
	w.Git("update-ref", ref, w.Git("hash-object", "-w", "-t", "commit", ".git/forged"))
}

func TestADamagedShareIsRefusedAndHarmsNothing(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	c.lead.passes(1)
	ref := c.lead.share().Ref
	passed := c.lead.Git("rev-parse", ref)
	c.lead.run(review.Options{Again: true}, revises(hole), "REVISE", 1)
	c.lead.share()
	c.mate.fetchAndCheck("REVISE", "")
	plant := func(object string) { c.lead.Git("push", "--force", "origin", object+":"+ref) }

	plant(passed)
	c.mate.fetchAndCheck("REVISE", "older than")
	c.lead.forge(ref, c.lead.Git("rev-parse", passed+"^{tree}"))
	plant(ref)
	c.mate.fetchAndCheck("REVISE", "signature does not hold")
	c.stranger.fetchAndCheck("not reviewed", "signature does not hold")
	c.stranger.Git("fetch", "origin", "refs/agentsmode/*:refs/agentsmode/*")
	c.stranger.check(review.Options{}, "has not been reviewed")

	for _, junk := range []string{"main", "main:README.md"} {
		plant(junk)
		c.mate.fetchAndCheck("REVISE", "no signed list")
	}
	c.lead.Commit("large", strings.Repeat("x", 17<<20))
	c.lead.forge(ref, c.lead.Git("rev-parse", "HEAD^{tree}"))
	plant(ref)
	c.mate.fetchAndCheck("REVISE", "larger than 16 MiB")
	equal(t, ref, c.mate.Git("for-each-ref", "--format=%(refname)", "refs/agentsmode*/**"))
}

func TestAShareCountsOnlyInItsOwnRepository(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	c.lead.passes(1)
	c.lead.share()
	c.mate.Git("checkout", "--orphan", "other", "main")
	c.mate.Git("commit", "--message", "Another first commit")
	c.mate.Git("update-ref", "refs/remotes/origin/main", "HEAD")
	c.mate.Git("cherry-pick", "topic")
	c.mate.fetchAndCheck("not reviewed", "another repository")
}

func TestOnlyAPersonWithAKeyShares(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	equal(t, "", c.lead.share().Ref)
	c.lead.passes(1)
	_, err := c.lead.tryShare("CLAUDECODE=1")
	equal(t, true, errors.Is(err, diag.CodeDenied))
	c.lead.Git("config", "--unset", "user.signingKey")
	_, err = c.lead.tryShare()
	equal(t, true, strings.Contains(diag.From(err).Text(), "user.signingKey"))
	equal(t, "", c.lead.Git("ls-remote", "origin", "refs/agentsmode/*"))
}

// BenchmarkSharedCheck checks a change whose record has 100 entries, where they were made and where they were fetched.
func BenchmarkSharedCheck(b *testing.B) {
	c := newCrew(b)
	command := buildCommand(b)
	for _, w := range []*world{c.lead, c.mate} {
		w.Options.State = filepath.Join(w.Options.State, "agentsmode")
	}
	for range 50 {
		c.lead.run(review.Options{Again: true}, replies{"": pass}, "PASS", 1)
	}
	ref := c.lead.share().Ref
	c.lead.Git("update-ref", "-d", ref)
	c.mate.fetch()
	var local, shared time.Duration
	for b.Loop() {
		local += c.lead.timed(command, "review", "--check")
		shared += c.mate.timed(command, "review", "--check")
	}
	b.ReportMetric(float64(shared)/float64(local), "×local")
}

func TestAFrozenShareOpensAndGoesOn(t *testing.T) {
	t.Parallel()
	const frozen = "testdata/frozen/share-1"
	c := newCrew(t)
	c.url = filepath.Join(t.TempDir(), "remote.git")
	c.lead.Git("clone", "--mirror", must(filepath.Abs(frozen+"/remote.bundle")), c.url)
	w := c.clone(t, "lead")
	w.fetchAndCheck("PASS", "")
	dismissed := w.checked(review.Options{}).Dismissed[0]
	equal(t, "db406d407f test@example.com", dismissed.ID+" "+dismissed.Signer)

	name := statefile.Hash(must(filepath.EvalSymlinks(filepath.Join(w.Dir, ".git"))), c.url)
	must(0, os.MkdirAll(filepath.Join(w.Options.State, "shares"), 0o700))
	must(0, os.WriteFile(filepath.Join(w.Options.State, "shares", name+".json"), must(os.ReadFile(frozen+"/list.json")), 0o600))
	w.undo(dismissed.ID, "REVISE")
	list := w.Git("show", w.share().Ref)
	equal(t, true, strings.Contains(list, "Sequence: 2") && strings.Contains(list, "It is a test door."))
}

func TestAnEditElsewhereDoesNotGetPastAnObjectionThatWasNotFetched(t *testing.T) {
	t.Parallel()
	editElsewhere(t, "reset --soft main", hole.File)
	editElsewhere(t, "switch --create other", hole.File)
	editElsewhere(t, "status", "no/such/file")
}

// editElsewhere has the mate give up the objected commit, or else its branch's name.
func editElsewhere(t *testing.T, command, file string) {
	c := newCrew(t)
	hole := hole
	hole.File = file
	c.mate.Git(strings.Fields(command)...)
	c.lead.run(review.Options{}, revises(hole), "REVISE", 1)
	c.lead.share()
	c.mate.Commit("note.txt", "A note.\n")
	c.mate.Git("push", "--force", "origin", "HEAD:topic")
	c.mate.passes(1)
	c.mate.share()

	ci := c.clone(t, "")
	ci.Git("switch", "--detach")
	ci.fetchAndCheck("stale", "The door is left open")
	c.mate.fetchAndCheck("stale", "The door is left open")
	c.mate.passes(1)
	c.mate.told(hole.Title, "+A change to review.")
	c.mate.share()
	ci.fetchAndCheck("PASS", "")
}

func TestAShareFromARestoredBackupErasesNothing(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	c.lead.passes(1)
	c.lead.share()
	backup := filepath.Join(t.TempDir(), "state")
	must(0, os.CopyFS(backup, os.DirFS(c.lead.Options.State)))
	c.lead.run(review.Options{Again: true}, revises(hole), "REVISE", 1)
	newer := c.lead.share().Ref
	c.lead.Options.State = backup
	equal(t, true, c.lead.share().Ref != newer)
	c.mate.fetchAndCheck("REVISE", "")
}

func TestAnObjectionUnderAnotherNameOutlastsAnAmend(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	c.mate.passes(1)
	c.mate.Commit("note.txt", "A note.\n")
	c.mate.Git("push", "origin", "topic")
	c.lead.Git("fetch")
	id := c.lead.run(review.Options{Head: "origin/topic"}, revises(hole), "REVISE", 1).Findings[0].ID
	opts := review.Options{Head: "origin/topic"}
	opts.Dispatch.Provider.Env = c.lead.Options.Env
	must(review.Share(t.Context(), c.lead.config(), "", opts))

	c.mate.Git("reset", "--hard", "HEAD~")
	c.mate.fetchAndCheck("stale", hole.Title)
	c.mate.Git("push", "--force", "origin", "topic")
	c.mate.share()
	c.clone(t, "").fetchAndCheck("stale", hole.Title)
	c.mate.Commit("note.txt", "Another note.\n")
	c.mate.run(review.Options{}, revises(hole), "REVISE", 1)
	c.mate.told(hole.Title)

	// A pass that rests on a dismissal shows it.
	c.mate.Git("reset", "--hard", "HEAD~")
	opts = review.Options{}
	opts.Dispatch.Provider.Env = c.mate.Options.Env
	result := must(review.Dismiss(t.Context(), c.mate.config(), review.Answer{ID: id, Reason: "It is a test door.", By: "Test"}, opts))
	equal(t, true, result.Passed() && len(result.Dismissed) == 1)
}

func TestAMergeBringsFindingsAlongAfterTheBaseHasMoved(t *testing.T) {
	t.Parallel()
	w := newPusher(t, "origin", authRule)
	w.Git("switch", "--create", "login")
	w.Commit("auth/base.go", "package auth\n\nONE\n\n\n\n\n\n\n\ntwo\n")
	found := hole
	found.File, found.Line = "auth/base.go", 3
	must(w.try(t.Context(), w.config(), committed, revises(found)))
	w.Git("switch", "main")
	w.Commit("auth/base.go", "package auth\n\none\n\n\n\n\n\n\n\nTWO\n")
	w.Git("push", "origin", "main")
	w.Git("merge", "--no-edit", "login")
	w.pass(committed)
	w.told(hole.Title)
}

func TestAnObjectionToOneCommitIsSharedAndHoldsItsBranch(t *testing.T) {
	t.Parallel()
	c := newCrew(t)
	c.lead.Commit("second.txt", "More.\n")
	c.lead.Git("push", "origin", "topic")
	c.lead.passes(1)
	found := hole
	found.File, found.Line = "second.txt", 1
	c.lead.run(review.Options{Commit: "HEAD"}, revises(found), "REVISE", 1)
	equal(t, 1, len(c.lead.share().Findings))
	c.clone(t, "").fetchAndCheck("stale", hole.Title)
}
