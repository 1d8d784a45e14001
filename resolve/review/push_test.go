package review_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/review"
)

const authRule = `externalRequirements: {review.security: {paths: ["auth/**"]}}`

// newPusher has main checked out, with auth/base.go, as a remote of some name has it.
func newPusher(t testing.TB, remote string, policy ...string) *world {
	w := newWorld(t, policy...)
	w.Git("switch", "main")
	w.Commit("auth/base.go", "package auth\n\none\n\n\n\n\n\n\n\ntwo\n")
	w.addRemote(remote)
	w.Git("push", remote, "main")
	return w
}

func (w *world) addRemote(name string) {
	url := filepath.Join(w.t.TempDir(), name+".git")
	w.Git("init", "--bare", "--initial-branch=main", url)
	w.Git("remote", "add", name, url)
}

func (w *world) branch(name, from, file string) {
	w.Git("switch", "--no-track", "--create", name, from)
	w.Commit(file, "by "+name+"\n")
}

func (w *world) tryPush(remote, source, destination string) ([]review.Denial, error) {
	if !strings.HasPrefix(destination, "refs/") {
		destination = "refs/heads/" + destination
	}
	push := review.Push{Remote: remote, URL: remote, Refs: []review.PushedRef{{Source: source, Destination: destination}}}
	return review.CheckPush(w.t.Context(), w.Options, push)
}

func (w *world) mayPush(remote, source, destination string) {
	w.t.Helper()
	if denials := must(w.tryPush(remote, source, destination)); len(denials) > 0 {
		w.t.Errorf("%s to %s: %s", source, destination, denials[0])
	}
}

// denied returns the options that the one denial's command stands for.
func (w *world) denied(remote, source, destination string, words ...string) review.Options {
	w.t.Helper()
	denials := must(w.tryPush(remote, source, destination))
	if len(denials) != 1 {
		w.t.Fatalf("%s to %s: want one denial, got %v", source, destination, denials)
	}
	for _, word := range words {
		if !strings.Contains(denials[0].String(), word) {
			w.t.Errorf("no %q in:\n%s", word, denials[0])
		}
	}
	opts, args := review.Options{Head: "HEAD"}, strings.Fields(denials[0].Command)
	for i, arg := range args {
		if field := map[string]*string{"--head": &opts.Head, "--base": &opts.Base, "--from": &opts.From, "--project": &opts.Dir}[arg]; field != nil {
			*field = strings.Trim(args[i+1], "'")
		}
	}
	return opts
}

func (w *world) pass(opts review.Options) {
	w.t.Helper()
	equal(w.t, true, must(w.try(w.t.Context(), w.config(), opts, replies{"": pass})).Passed())
}

// needsReview holds a push to be denied until the denial's command has passed.
func (w *world) needsReview(remote, source, destination string, words ...string) {
	w.t.Helper()
	w.pass(w.denied(remote, source, destination, words...))
	w.mayPush(remote, source, destination)
}

var committed = review.Options{Head: "HEAD"}

func TestAPushIsMeasuredAgainstWhereItGoes(t *testing.T) {
	t.Parallel()
	w := newPusher(t, "github", authRule)
	w.Commit("auth/login.go", "package auth\n")
	w.Git("tag", "--annotate", "--message", "One", "v1")
	w.Write("untracked.txt", "It is not sent.\n")
	w.denied("github", "main", "main", "auth/login.go", "--base github/main")
	w.denied("github", "refs/tags/v1", "refs/tags/v1", "--head v1")
	equal(t, "github/main", w.checked(review.Options{}).Base)

	// A fork's main is nothing to upstream.
	w.addRemote("upstream")
	w.Git("push", "upstream", "main~:refs/heads/main")
	w.Git("push", "github", "main")
	w.mayPush("github", "main", "other")
	w.needsReview("upstream", "main", "other", "--base upstream/main")
}

func TestAFirstPushHasOnlyNewFiles(t *testing.T) {
	t.Parallel()
	w := newWorld(t, authRule)
	w.addRemote("origin")
	w.mayPush("origin", "topic", "topic")
	w.Git("switch", "main")
	w.Commit("auth/login.go", "package auth\n")
	w.branch("docs", "main", "docs.md")
	w.needsReview("origin", "docs", "docs", "first push", "--no-verify")
}

func TestOthersCommitsAreNotCounted(t *testing.T) {
	t.Parallel()
	w := newPusher(t, "origin", authRule)
	w.addRemote("upstream")
	w.branch("theirs", "main", "auth/upstream.go")
	w.Git("push", "upstream", "theirs:main")
	w.branch("develop", "main", "auth/develop.go")
	w.Git("push", "origin", "develop")

	w.branch("a", "origin/develop", "a.md")
	w.mayPush("origin", "a", "a")
	w.mayPush("origin", "a", "develop")
	w.denied("origin", "a", "main", "auth/develop.go")
	w.Git("switch", "develop")
	w.Commit("auth/develop.go", "It has moved on.\n")
	w.Git("push", "origin", "develop")
	w.mayPush("origin", "a", "a")

	w.branch("b", "upstream/main", "b.md")
	w.mayPush("origin", "b", "b")
	equal(t, "upstream/main", w.checked(review.Options{}).Base)
	w.mayPush("origin", "upstream/main", "main")
	w.Git("switch", "main")
	w.Commit("auth/fork.go", "Only the fork has this.\n")
	w.Git("push", "origin", "main")
	w.Git("merge", "--no-edit", "upstream/main")
	w.mayPush("origin", "main", "main")

	// Only one's own file is asked for, and an objection to another's does not hold it.
	w.branch("c", "origin/develop", "auth/c.go")
	theirs := hole
	theirs.File = "auth/develop.go"
	w.run(review.Options{Base: "origin/main"}, revises(theirs), "REVISE", 2)
	w.needsReview("origin", "c", "c", "auth/c.go", "--from")
}

func TestWhatIsNoStateOfTheProjectMayGo(t *testing.T) {
	t.Parallel()
	w := newPusher(t, "origin", `externalRequirements: {review.pre-pr: {paths: ["**"]}}`)
	w.Git("notes", "add", "--message", "A note.")
	w.mayPush("origin", "refs/notes/commits", "refs/notes/commits")
	w.Git("tag", "key", "main:README.md")
	w.mayPush("origin", "refs/tags/key", "refs/tags/key")
	w.mayPush("origin", "", "main")
	w.Commit("README.md", "A typo.\n")
	w.denied("origin", "main", "refs/notes/smuggled")
	w.needsReview("origin", "main", "main")

	w = newPusher(t, "origin", authRule)
	w.Git("switch", "--orphan", "gh-pages")
	w.Commit("index.html", "A page.\n")
	w.mayPush("origin", "gh-pages", "gh-pages")
	w.denied("origin", "gh-pages", "main", "auth/base.go")
	w.Commit("auth/page.html", "Another.\n")
	w.needsReview("origin", "gh-pages", "gh-pages")
}

func TestARewindCounts(t *testing.T) {
	t.Parallel()
	w := newPusher(t, "origin", authRule)
	w.Commit("auth/base.go", "It is mended.\n")
	w.Commit("docs.md", "Words.\n")
	w.Git("push", "origin", "main")
	w.mayPush("origin", "main~", "main")
	w.needsReview("origin", "main~2", "main", "--from")

	// Only the tip of a branch has had to pass.
	w.branch("a", "main", "auth/a.go")
	w.Commit("auth/a.go", "It is mended.\n")
	w.Git("push", "origin", "a")
	w.denied("origin", "a~", "a")
	w.denied("origin", "a~", "b")
}

func TestPassesCoverAPushFromAnyBase(t *testing.T) {
	t.Parallel()
	w := newPusher(t, "origin", authRule)
	for _, name := range []string{"a", "b", "c"} {
		w.branch(name, "main", "auth/"+name+".go")
		w.pass(committed)
	}
	w.branch("stacked", "a", "auth/stacked.go")
	w.pass(review.Options{Base: "a"})
	w.Commit("README.md", "A typo.\n")
	w.mayPush("origin", "stacked", "main")

	for _, merges := range [][]string{{"merge --no-ff --no-edit a", "merge --no-edit b"}, {"merge --no-edit a b c"}, {"cherry-pick a b"}} {
		w.Git("switch", "--detach", "main")
		for _, merge := range merges {
			w.Git(strings.Fields(merge)...)
		}
		w.mayPush("origin", "HEAD", "main")
		w.Write("auth/b.go", "It is slipped in.\n")
		w.Git("commit", "--all", "--amend", "--no-edit")
		w.denied("origin", "HEAD", "main")
	}

	// Steps do not get round an objection to the whole.
	w.Git("switch", "stacked")
	w.run(committed, revises(hole), "REVISE", 2)
	w.denied("origin", "stacked", "main", hole.Title, "dispute")
}

func TestUndoingTheBasesMendIsNotCovered(t *testing.T) {
	t.Parallel()
	w := newPusher(t, "origin", authRule)
	text := func(one, two string) string { return "package auth\n\n" + one + "\n\n\n\n\n\n\n\n" + two + "\n" }
	w.Git("switch", "--create", "a")
	w.Commit("auth/base.go", text("one", "mine"))
	w.pass(committed)
	w.Git("switch", "main")
	w.Commit("auth/base.go", text("mended", "two"))
	w.Git("push", "origin", "main")

	w.Git("switch", "--detach", "a")
	w.Git("merge", "--no-edit", "main")
	w.mayPush("origin", "HEAD", "main")
	w.Git("switch", "--detach", "a")
	w.Git("merge", "--no-edit", "--strategy=ours", "main")
	w.denied("origin", "HEAD", "main")

	// From before the mend, a review shows a new edit of its line, but not its undoing.
	w.Git("switch", "--detach", "main")
	w.Commit("auth/base.go", text("mended again", "other"))
	w.pass(review.Options{Base: "main~"})
	w.mayPush("origin", "HEAD", "main")
	w.Commit("auth/base.go", text("one", "other"))
	w.pass(review.Options{Base: "main~"})
	w.needsReview("origin", "HEAD", "main")
}

func TestTheRulesOfTheDefaultBranchAlwaysCount(t *testing.T) {
	t.Parallel()
	w := newPusher(t, "origin", authRule)
	w.Git("switch", "--create", "a")
	w.Commit(".agents-mode.yaml", "externalReview: {exclude: ['**']}\n")
	w.mayPush("origin", "a", "a")
	w.Git("push", "origin", "a")
	w.Commit("auth/a.go", "package auth\n")
	w.needsReview("origin", "a", "a")

	// One that has come since the last fetch counts too.
	w.Git("switch", "main")
	w.Commit(".agents-mode.yaml", `externalRequirements: {review.security: {paths: ["db/**"]}}`)
	w.Git("push", "origin", "main")
	w.Git("update-ref", "refs/remotes/origin/main", "main~")
	w.branch("b", "main~", "db/b.sql")
	w.needsReview("origin", "b", "b")
}

func TestEachProjectOfARepositoryIsGuarded(t *testing.T) {
	t.Parallel()
	w := newPusher(t, "origin")
	w.Commit("fixtures/.agents-mode.yaml", "mcpMode: [broken\n")
	w.Commit("shop/.agents-mode.yaml", authRule)
	w.Git("push", "origin", "main")
	w.mayPush("origin", "topic", "topic")
	w.branch("a", "main", "shop/auth/a.go")
	w.denied("origin", "a", "a", filepath.Join("project", "shop"))

	w.Git("switch", "topic")
	w.mayPush("origin", "topic", "topic")
	_, err := w.tryPush("origin", "a", "a")
	equal(t, true, strings.Contains(diag.From(err).Text(), "mkdir -p"))
	must(0, os.Mkdir(filepath.Join(w.Dir, "shop"), 0o777))
	w.denied("origin", "a", "a")
}

func TestWhatCannotBeToldIsAnError(t *testing.T) {
	w := newPusher(t, "origin", authRule)
	w.Git("rm", "-r", "auth")
	w.Git("commit", "--message", "Delete it")
	w.run(committed, replies{"": broken}, "BLOCKED", 6)
	w.denied("origin", "main", "main", "ended without all the opinions")
	t.Setenv("TMPDIR", filepath.Join(w.Dir, "none"))
	t.Setenv("TMP", filepath.Join(w.Dir, "none")) // as Windows calls it
	_, err := w.tryPush("origin", "main", "main")
	equal(t, true, err != nil)
}

func TestTheGuardOverwritesNoOtherHook(t *testing.T) {
	t.Parallel()
	w := newWorld(t, authRule)
	install := func() (review.Guard, error) {
		return review.InstallGuard(t.Context(), w.Config, w.Options.Env, "/opt/it's/agentsmode")
	}
	hook := func(name, text string) {
		w.Write(name, text)
		must(0, os.Chmod(filepath.Join(w.Dir, name), 0o755))
	}
	refused := func() {
		t.Helper()
		guard, err := install()
		equal(t, true, errors.Is(err, diag.CodeExists) && guard.Needed && !guard.Installed)
	}
	const other = "#!/bin/sh\n# agentsmode hook pre-push\nexit 0\n"
	hook(".git/hooks/pre-push", other)
	refused()
	path := filepath.Join(w.Dir, ".git", "hooks", "pre-push")
	equal(t, other, string(must(os.ReadFile(path))))
	must(0, os.Remove(path))
	equal(t, true, must(install()).Installed)

	worktree := w.Options
	worktree.Project = filepath.Join(t.TempDir(), "worktree")
	w.Git("worktree", "add", worktree.Project, "main")
	equal(t, true, must(review.FindGuard(t.Context(), must(agentsmode.Load(worktree)), worktree.Env)).Installed)

	w.Git("config", "core.hooksPath", ".husky/_")
	refused()
	hook(".husky/_/pre-push", other)
	w.Write(".husky/pre-push", "agentsmode hook pre-push \"$@\"\n")
	equal(t, true, must(install()).Installed)
}

func TestTheHostsOwnVendorServesOnlyToMeetARequirement(t *testing.T) {
	t.Parallel()
	for requirement, calls := range map[string]int{"vendors: 2": 2, "opinions: 1": 1} {
		w := newWorld(t, "externalRequirements: {review.pre-pr: {"+requirement+"}}")
		w.Options.Host = agentsmode.HostCodex
		r := w.passes(calls)
		equal(t, calls == 2, strings.Contains(r.Markdown(), "own vendor"))
		w.check(review.Options{}, "PASS")
	}
}

func TestWhatTheRemoteHasDroppedIsNoStart(t *testing.T) {
	t.Parallel()
	for _, branch := range []string{"main", "develop"} {
		w := newPusher(t, "origin", authRule)
		w.branch("a", "main", "auth/dropped.go")
		w.Git("push", "origin", "a:"+branch)
		w.Git("-C", w.Git("remote", "get-url", "origin"), "update-ref", "refs/heads/"+branch, branch+"~")
		w.Commit("README.md", "A typo.\n")
		w.needsReview("origin", "a", "a")
	}
}

func TestAForkMayBeRebasedOntoUpstream(t *testing.T) {
	t.Parallel()
	w := newPusher(t, "origin", authRule)
	w.addRemote("upstream")
	w.branch("theirs", "main", "auth/upstream.go")
	w.Git("push", "upstream", "theirs:main")
	w.Git("switch", "main")
	w.Commit("auth/fork.go", "Only the fork has this.\n")
	w.Commit("auth/base.go", "The fork has mended this.\n")
	w.Git("push", "origin", "main")
	w.Git("rebase", "upstream/main")
	w.mayPush("origin", "main", "main")
	w.denied("origin", "main~", "main")
}

func TestADenialNamesTheHostWhoseOwnFileRequiresIt(t *testing.T) {
	t.Parallel()
	w := newPusher(t, "origin")
	w.Write(".gemini/.agents-mode.yaml", authRule)
	w.Commit("auth/login.go", "package auth\n")
	w.denied("origin", "main", "main", "--host gemini")
}

func TestTheRemedyFetchesTheBaseIntoACloneOfOneBranch(t *testing.T) {
	t.Parallel()
	for _, base := range []string{"", "refs/heads/main"} {
		w := newPusher(t, "origin", authRule)
		w.branch("docs", "main", "README.md")
		w.Git("push", "origin", "docs")
		w.Git("remote", "set-branches", "origin", "docs")
		w.Git("update-ref", "-d", "refs/remotes/origin/main")
		request := review.Push{Remote: "origin", IsPullRequest: true, Refs: []review.PushedRef{{Source: "docs", Destination: base}}}
		_, err := review.CheckPush(t.Context(), w.Options, request)
		for command := range strings.SplitSeq(strings.Split(diag.From(err)[0].Remedy, "`")[1], " && ") {
			w.Git(strings.Fields(strings.ReplaceAll(command, "'", ""))[1:]...)
		}
		equal(t, 0, len(must(review.CheckPush(t.Context(), w.Options, request))))
	}
}

func TestAnEditElsewhereLiftsNoObjection(t *testing.T) {
	t.Parallel()
	w := newPusher(t, "origin", authRule)
	w.branch("login", "main", "auth/login.go")
	w.pass(committed)
	w.Commit("README.md", "one\n")
	objection := `{"verdict": "REVISE", "findings": [{"severity": "high", "file": "auth/login.go", "line": 1, "title": "It lets all in"}]}`
	must(w.try(t.Context(), w.config(), committed, replies{"": {Answer: objection}}))
	w.Commit("README.md", "two\n")
	w.needsReview("origin", "login", "main", "It lets all in")
}

func TestACleanMergeDoesNotBringAFileAsItWasObjectedTo(t *testing.T) {
	t.Parallel()
	w := newPusher(t, "origin", authRule)
	w.Git("switch", "--create", "login")
	w.Commit("auth/base.go", "package auth\n\nONE\n\n\n\n\n\n\n\ntwo\n")
	w.pass(committed)
	w.Git("tag", "passed")
	w.Git("switch", "main")
	w.Commit("auth/base.go", "package auth\n\none\n\n\n\n\n\n\n\nTWO\n")
	w.Git("push", "origin", "main")
	w.Git("rebase", "main", "login")
	found := hole
	found.File, found.Line = "auth/base.go", 3
	must(w.try(t.Context(), w.config(), committed, revises(found)))
	w.Git("switch", "main")
	w.Commit("README.md", "one\n")
	w.Git("merge", "--no-edit", "passed")
	w.needsReview("origin", "main", "main", hole.Title)
}
