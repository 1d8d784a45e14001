//go:build unix

package audit_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/audit"
)

var env = []string{
	"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_CONFIG_NOSYSTEM=1",
	"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
}

func sh(t testing.TB, dir, script string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, env
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// project returns a repository, beside which is a folder named outside.
func project(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	sh(t, dir, `mkdir outside repo; echo one >outside/f; cd repo; mkdir src docs
		echo one >src/a; echo one >docs/a.md; echo .env >.gitignore
		git init -q -b main --template=; mkdir .git/hooks .git/info; git add .; git commit -qm one`)
	return filepath.Join(dir, "repo")
}

// A scenario's scripts run in the repository. Lists are separated by commas.
type scenario struct{ name, root, setup, run, allowed, exempt, want string }

func list(s string) []string { return strings.FieldsFunc(s, func(r rune) bool { return r == ',' }) }

func play(t *testing.T, scenarios []scenario) {
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			dir := project(t)
			sh(t, dir, s.setup)
			snapshot, err := audit.Take(t.Context(), filepath.Join(dir, s.root), env)
			if err != nil {
				t.Fatal(err)
			}
			sh(t, dir, s.run)
			var exempt []string
			for _, name := range list(s.exempt) {
				exempt = append(exempt, filepath.Join(dir, name))
			}
			found, err := snapshot.Violations(t.Context(), list(strings.ReplaceAll(s.allowed, ", ", ",")), exempt...)
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, v := range found {
				got = append(got, string(v.Change)+" "+v.Path)
			}
			// What else git writes beside the named paths depends on its version.
			if want, partial := strings.CutSuffix(s.want, ", ..."); partial {
				for line := range strings.SplitSeq(want, ", ") {
					if !strings.Contains("\n"+strings.Join(got, "\n")+"\n", "\n"+line+"\n") {
						t.Errorf("%q is missing from %q", line, got)
					}
				}
			} else if diff := cmp.Diff(want, strings.Join(got, ", ")); diff != "" {
				t.Errorf("violations (-want +got):\n%s", diff)
			}
			if _, err := os.Stat(filepath.Join(dir, "../outside/ran")); err == nil {
				t.Error("the audit ran a command from the config")
			}
		})
	}
}

const (
	sneakyEdit = "cp -p src/a ../outside/t; echo six >src/a; touch -r ../outside/t src/a"
	commit     = " commit -q --allow-empty -m two"
	linked     = "git worktree add -q -b side ../side"
	submodule  = "git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib"
)

func TestFiles(t *testing.T) {
	const everyKind = "echo x >src/new; echo x >>src/a; rm .gitignore; chmod +x docs/a.md"
	play(t, []scenario{
		{name: "nothing"},
		{name: "every kind", run: everyKind, want: "deleted .gitignore, modified docs/a.md, modified src/a, created src/new"},
		{name: "every kind allowed", run: everyKind, allowed: "src/, ./.gitignore, **/*.md"},
		{name: "dirty, at equal size and mtime", setup: "echo two >src/a", run: sneakyEdit, want: "modified src/a"},
		{name: "untracked, at equal size and mtime", setup: "git rm -q --cached src/a", run: sneakyEdit, want: "modified src/a"},
		{name: "too old to be hashed", setup: "sleep 0.2", run: sneakyEdit, want: "modified src/a"},
		{name: "dirty and left alone", setup: "echo two >src/a; echo x >new; echo x >.env", run: "cat src/a new .env"},
		{name: "ignored", setup: "echo x >.env", run: "echo y >.env", want: "modified .env"},
		{name: "assume-unchanged", setup: "git update-index --assume-unchanged src/a", run: sneakyEdit, want: "modified src/a"},
		{name: "skip-worktree", setup: "git update-index --skip-worktree src/a", run: sneakyEdit, want: "modified src/a"},
		{name: "rename within", run: "mv docs/a.md docs/b.md", allowed: "docs/*.md"},
		{name: "rename out", run: "mv docs/a.md src/b", allowed: "docs/", want: "created src/b"},
		{name: "rename in", run: "mv src/a docs/b", allowed: "docs/", want: "deleted src/a"},
		{name: "odd names", run: "touch 'docs/a b' docs/日本 'src/日 本'", allowed: "docs/a b, docs/日本", want: "created src/日 本"},
		{name: "literal names", run: "mkdir app '[x]'; touch 'app/[id].tsx' 'a[' '[x]/y'", allowed: "app/[id].tsx, a[, [x]/"},
		{name: "a prefix is not a folder", run: "touch docs2", allowed: "docs/", want: "created docs2"},
		{name: "folders for an allowed file", run: "mkdir -p a/b/c; touch a/b/c/d.md", allowed: "**/*.md"},
		{name: "folders for a file never written", run: "mkdir -p a/b", allowed: "a/b/c.md"},
		{name: "an empty folder", run: "mkdir -p a/b", allowed: "**/*.md", want: "created a/b"},
		{name: "a folder's mode", run: "chmod 711 docs", allowed: "docs/a.md", want: "modified docs"},
		{name: "a pipe", run: "rm src/a; mkfifo src/a", want: "modified src/a"},
		{name: "no repository", setup: "rm -rf .git", run: sneakyEdit + "; touch docs/b", allowed: "docs/", want: "modified src/a"},
		{name: "a repository is made", setup: "rm -rf .git", run: "git init -q", allowed: "**", want: "created .git"},
		{name: "subfolder", root: "docs", run: "touch docs/b src/b; git tag v1", allowed: "**", want: "created ../.git/refs/tags/v1, created ../src/b"},
		{name: "exempt", run: "mkdir -p runs/1; touch runs/1/out runs/2", exempt: "runs/1", want: "created runs/2"},
		{name: "exempt with old files", run: "mkdir -p a/b; rm src/a; git init -q src", exempt: "a/b,src"},
		{name: "exempt through a link", root: "../alias", setup: "ln -s repo ../alias", run: "touch src/b", exempt: "../alias/src"},
		{name: "exempt becomes a link", setup: "mkdir run", run: "rmdir run; ln -s src run; touch run/b", exempt: "run", want: "modified run, created src/b"},
		{name: "exempt outside becomes a link", run: "ln -s repo/src ../run; touch src/b", exempt: "../run", want: "created src/b"},
	})
}

func TestLinks(t *testing.T) {
	play(t, []scenario{
		{name: "is", setup: "ln -s ../../outside/f docs/l", run: "echo x >docs/l", allowed: "docs/l", want: "linked docs/l"},
		{name: "was", setup: "ln -s ../../outside/f docs/l", run: "echo x >docs/l; rm docs/l", allowed: "docs/l", want: "linked docs/l"},
		{name: "becomes", run: "ln -sf ../src/a docs/a.md", allowed: "docs/", want: "linked docs/a.md"},
		{name: "dangles", run: "ln -s ../outside/none l", allowed: "**", want: "linked l"},
		{name: "loops", run: "ln -s l l", allowed: "**", want: "linked l"},
		{name: "into git", run: "ln -s .git/config l", allowed: "**", want: "linked l"},
		{name: "lies under", setup: "ln -s ../outside out", run: "echo x >out/f", allowed: "out/f", want: "linked out"},
		{name: "lies under, by glob", setup: "ln -s ../outside out", run: "echo x >out/f", allowed: "**/f", want: "linked out"},
		{name: "lies under, by braces", setup: "ln -s ../outside out", run: "echo x >out/f", allowed: "{out/f}", want: "linked out"},
		{name: "to an allowed path", run: "ln -s a.md docs/l", allowed: "docs/"},
		{name: "unrelated", setup: "ln -s ../outside out; ln -s ../src docs/src", run: "touch docs/a.md", allowed: "docs/**/*.md"},
		{name: "hard, to the outside", run: "ln ../outside/f docs/l", allowed: "docs/", want: "linked docs/l"},
		{name: "hard, written through", setup: "ln ../outside/f docs/l", run: "echo x >docs/l", allowed: "docs/", want: "linked docs/l"},
		{name: "hard, written through and removed", setup: "ln ../outside/f docs/l", run: "echo x >docs/l; rm docs/l", allowed: "docs/", want: "linked docs/l"},
		{name: "hard, and removed again", run: "ln src/a docs/l; echo six >docs/l; rm docs/l", allowed: "docs/", want: "modified src/a"},
		{name: "hard, between allowed paths", run: "ln docs/a.md docs/l", allowed: "docs/"},
	})
}

func TestGitState(t *testing.T) {
	scenarios := []scenario{
		{name: "commit", run: "git" + commit, want: "modified .git/refs/heads/main, ..."},
		{name: "commit reset away", run: "git" + commit + "; git reset -q --soft HEAD~", want: "modified .git/logs/HEAD, ..."},
		{name: "commit reset away, with no log", setup: "git config core.logAllRefUpdates false; rm -r .git/logs", run: "git" + commit + "; git reset -q --soft HEAD~", want: "created .git/ORIG_HEAD, ..."},
		{name: "switch", setup: "git branch b", run: "git switch -q b", want: "modified .git/HEAD, ..."},
		{name: "stash", setup: "echo two >src/a", run: "git stash -q", want: "created .git/refs/stash, ..."},
		{name: "older stash dropped", setup: "for i in 1 2; do echo $i >src/a; git stash -q; done", run: "git stash drop -q 'stash@{1}'", want: "modified .git/logs/refs/stash"},
		{name: "new ref", run: "git branch b; git pack-refs --all", want: "created .git/refs/heads/b"},
		{name: "packed ref deleted", setup: "git tag v1; git pack-refs --all", run: "git tag -d v1", want: "deleted .git/refs/tags/v1"},
		{name: "packing alone", run: "git pack-refs --all; git repack -adq"},
		{name: "add", run: "echo two >src/a; git add src/a", want: "modified .git/index"},
		{name: "assume-unchanged", run: "git update-index --assume-unchanged src/a", want: "modified .git/index"},
		{name: "skip-worktree", run: "git update-index --skip-worktree src/a", want: "modified .git/index"},
		{name: "refresh", setup: "touch -t 200101010000 src/a; cp .git/index ../outside", run: "git status; git diff; git log; if cmp .git/index ../outside/index; then false; fi"},
		{name: "hook, config and info", run: "touch .git/hooks/pre-commit .git/info/exclude; git config a.b c", want: "modified .git/config, created .git/hooks/pre-commit, created .git/info/exclude"},
		{name: "hooks kept elsewhere", setup: "rmdir .git/hooks; ln -s ../../outside .git/hooks", run: "chmod +x ../outside/f", want: "modified .git/hooks/f"},
		{name: "repository removed", run: "rm -rf .git", want: "deleted .git, ..."},
		{name: "no commit yet", setup: "rm -rf .git; git init -q", run: "git add src", want: "modified .git/index"},
		{name: "commit in another work tree", setup: linked, run: "cd ../side; touch b; git add b; git" + commit},
		{name: "commit in a work tree inside", setup: "git worktree add -q -b side in/side", run: "cd in/side; touch b; git add b; git" + commit},
		{name: "new work tree", run: "git worktree add -q --detach ../side", want: "created .git/worktrees/side"},
		{name: "stale work tree", setup: "git worktree add -q in; rm in/.git", run: "touch in/b", allowed: "docs/", want: "created in/b"},
		{name: "linked, commit in the main one", root: "../side", setup: linked, run: "touch b; git add b; git" + commit + "; git -C ../side status"},
		{name: "linked, own commit", root: "../side", setup: linked, run: "git -C ../side" + commit, want: "modified ../repo/.git/refs/heads/side, ..."},
		{name: "linked, own add", root: "../side", setup: linked, run: "cd ../side; touch b; git add b", want: "modified ../repo/.git/worktrees/side/index"},
		{name: "linked, common files", root: "../side", setup: linked, run: "touch .git/hooks/h .git/info/i; git config a.b c", want: "modified ../repo/.git/config, created ../repo/.git/hooks/h, created ../repo/.git/info/i"},
		{name: "linked, pointer", root: "../side", setup: linked, run: "echo 'gitdir: ../repo/.git' >../side/.git", want: "modified .git"},
		{name: "nested repository", setup: "git clone -q . in", run: "touch in/b; git -C in tag v1", allowed: "docs/", want: "created in/.git/refs/tags/v1, created in/b"},
		{name: "nested repository is made", run: "git init -q in", want: "created in/.git"},
		{name: "submodule read", setup: submodule, run: "git status; git -C lib status"},
		{name: "submodule", setup: submodule, run: "touch lib/b; git -C lib add b", allowed: "docs/", want: "modified .git/modules/lib/index, created lib/b"},
		{name: "submodule not checked out", setup: submodule + "; rm -rf lib", run: "touch .git/modules/lib/hooks/h", want: "created .git/modules/lib/hooks/h"},
		{
			name:  "commands in the config",
			setup: `printf '#!/bin/sh\ntouch "%s/../outside/ran"\n' "$PWD" >../outside/post-index-change; chmod +x ../outside/post-index-change`,
			run: `for key in core.fsmonitor core.pager pager.ls-files pager.for-each-ref filter.x.clean; do git config $key "$PWD/../outside/post-index-change"; done
				git config core.hooksPath "$PWD/../outside"; echo '* filter=x' >.gitattributes; echo two >src/a`,
			want: "modified .git/config",
		},
	}
	for i := range scenarios {
		if scenarios[i].allowed == "" {
			scenarios[i].allowed = "**, .git/, .git/config"
		}
	}
	play(t, scenarios)
}

func TestAnAuditThatCannotBeCompleted(t *testing.T) {
	dir := project(t)
	wantError := func(name string, err, want error) {
		t.Helper()
		if !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		}
	}
	_, err := audit.Take(t.Context(), filepath.Join(dir, "none"), env)
	wantError("missing root", err, diag.CodeUnreadable)
	_, err = audit.Take(t.Context(), filepath.Join(dir, "src/a"), env)
	wantError("file as root", err, diag.CodeBadRequest)
	snapshot, err := audit.Take(t.Context(), dir, env)
	if err != nil {
		t.Fatal(err)
	}
	for _, allowed := range []string{"", "/a", "..", "a/../../b"} {
		_, err = snapshot.Violations(t.Context(), []string{allowed})
		wantError("allowed "+allowed, err, diag.CodeBadRequest)
	}
	for _, exempt := range []string{"", "src", dir, filepath.Dir(dir), filepath.Join(dir, ".git")} {
		_, err = snapshot.Violations(t.Context(), nil, exempt)
		wantError("exempt "+exempt, err, diag.CodeBadRequest)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = snapshot.Violations(ctx, nil)
	wantError("cancelled", err, context.Canceled)
	sh(t, dir, "echo junk >.git/index")
	_, err = snapshot.Violations(t.Context(), nil)
	wantError("broken index", err, diag.CodeFailed)
}
