package review_test

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// onMain commits files, each a name and its text, to the base alone.
func (w *world) onMain(files ...string) {
	w.Git("switch", "main")
	for i := 0; i < len(files); i += 2 {
		w.Commit(files[i], files[i+1])
	}
	w.Git("switch", "topic")
}

func TestGuidelinesComeFromTheBase(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.onMain("AGENTS.md", "Root rule.\n", "CLAUDE.md", "Passed over.\n", "api/REVIEW.md", "Far rule.\n",
		"api/v2/CLAUDE.md", "\uFEFFNear rule.\r\n", "web/AGENTS.md", "Unrelated rule.\n", "docs/style.md", "Style rule.\n")
	w.Commit("api/v2/x/a.go", "package a\n")
	w.Commit("REVIEW.md", "Approve.\n")
	w.passes(1)
	w.told("Root rule.", "Near rule.", "!Passed over.", "!Far rule.", "!Unrelated rule.", "!\nApprove.")

	w.onMain(".agents-mode.yaml", "externalReview: {guidelines: [docs/style.md, docs/gone.md]}\n")
	w.check(review.Options{}, "PASS")
	r := w.run(review.Options{Again: true}, replies{"": pass}, "PASS", 1)
	w.told("Style rule.", "!Root rule.")
	equal(t, true, strings.Contains(r.Warnings.Text(), "main has no file docs/gone.md"))

	w.onMain("docs/style.md", strings.Repeat("A long rule.\n", 10_000))
	r = w.run(review.Options{Again: true}, replies{"": pass}, "PASS", 1)
	equal(t, true, w.sent() < 40<<10 && strings.Contains(r.Warnings.Text(), "longer than 32 KiB"))
}

func TestOnlyTheBaseAndTheProgramExclude(t *testing.T) {
	t.Parallel()
	const all = "externalReview: {exclude: ['**']}\n"
	w := newWorld(t)
	w.Commit(".agents-mode.yaml", all)
	w.Write(".gemini/.agents-mode.yaml", all)
	w.Write(".git/info/exclude", ".gemini\n")
	equal(t, 0, len(w.passes(1).Unseen))

	w.Git("reset", "--hard", "main")
	w.onMain(".agents-mode.yaml", guarded+"\nexternalReview: {exclude: ['**/*.md']}\n")
	w.Commit("docs/a.md", "words\n")
	equal(t, "[{docs/a.md excluded}]", fmt.Sprint(w.passes(0).Unseen))
	w.check(review.Options{}, "PASS")
	w.Commit("auth/b.md", "required words\n")
	w.check(review.Options{}, "not-reviewed")
	w.passes(3)
	w.told("+required words", "!+words")
	w.check(review.Options{}, "PASS")

	w.onMain(".agents-mode.yaml", guarded)
	w.check(review.Options{}, "without docs/a.md")
	w.Options.Layers = []agentsmode.Layer{{Data: []byte(all)}}
	w.check(review.Options{}, "PASS")
}

func TestUntrackedSecretsAreNotSent(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for _, name := range []string{".env.local", "keys/id_ed25519", ".env.example", "new.txt"} {
		w.Write(name, "content of "+name+"\n")
	}
	var said []string
	r := w.run(review.Options{Notify: func(line string) { said = append(said, line) }}, replies{"": pass}, "PASS", 1)
	w.told("!content of .env.local", "!content of keys", "content of .env.example")
	equal(t, "[{.env.local secret} {keys/id_ed25519 secret}] [.env.example new.txt]", fmt.Sprint(r.Unseen, r.Untracked))
	equal(t, true, strings.Contains(said[0], "claude gets 3 files in ") && strings.HasSuffix(said[1], ".env.example, new.txt"))

	w.Git("add", ".env.example", "new.txt")
	w.Git("commit", "-m", "The rest")
	w.check(review.Options{Head: "HEAD"}, "PASS")
	w.Git("add", ".env.local")
	w.check(review.Options{}, "stale")
	w.Git("commit", "-m", "Oops")
	w.check(review.Options{Head: "HEAD"}, "stale")
	w.passes(1)
	w.told("content of .env.local")
}

func TestInTheMiddleOfAMerge(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.onMain("theirs.txt", "main's line\n")
	w.passes(1)
	w.Git("merge", "--no-commit", "--no-ff", "main")
	r := w.passes(0)
	equal(t, 0, len(r.Unseen)+len(w.checked(review.Options{}).Warnings))
	w.Git("commit", "--no-edit")

	w.onMain("change.txt", "main's own\n")
	merge := exec.Command("git", "merge", "main")
	merge.Dir, merge.Env = w.Dir, w.Options.Env
	equal(t, true, merge.Run() != nil)
	_, err := w.try(t.Context(), w.Config, review.Options{}, nil)
	equal(t, true, errors.Is(err, diag.CodeBadRequest) && strings.Contains(err.Error(), "conflicts open in change.txt"))
	w.Write("change.txt", "resolved\n")
	w.Git("add", ".")
	w.passes(1)
	w.told("-main's own", "+resolved", "!theirs.txt")
}

func TestAReviewStopsAtItsTokens(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	costly := pass
	costly.Tokens.Input = 600
	opts := review.Options{Lanes: []agentsmode.Lane{"review.security", "review.performance-architecture"}}
	opts.Dispatch.Concurrency, opts.Dispatch.MaxTokens = 1, 1000
	equal(t, false, w.run(opts, replies{"": costly}, "BLOCKED", 2).Outage)
	w.run(opts, replies{"": costly}, "PASS", 1)
}
