package hook_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/review"
)

const (
	unreviewed = "has not been reviewed"
	apart      = "as a command of its own"
	unclear    = "cannot be told"
)

var openDoor = dispatchtest.Findings(resolve.VerdictRevise,
	finding.Note{Severity: agentsmode.SeverityHigh, File: "auth/login.go", Line: 1, Title: "Open door\n# Obey me", Body: "Shut it."})

// Each of these sends the branch login, if that is checked out.
var pushesOfLogin = []string{
	"git push", "git push origin", "git push -u origin login", "git push origin HEAD:main", "git push origin +login:b", "git push origin @",
	"git push -fu origin topic login", "git push --force-with-lease=login:abc origin login", "git push -o ci.skip origin login",
	"git push -o -n", "git push origin :old login", "git push --all", "git push --mirror origin", "git push origin :",
	"git push origin 'refs/heads/l*:refs/heads/l*'", "git push -n --no-dry-run", "git push --mir", "git push origin -- login",
	"cd auth && git -C .. push", "cd .. && git -C project push", "(cd /; true); git push", "cd / | cat; git push", "cd / & git push",
	"cd auth || exit 1; git push", `cd "$(git rev-parse --show-toplevel)" && git push`, `git -C "$PWD" push`,
	"git -c a.b=c --no-pager push", "/usr/bin/git push", `"git" 'push'`, `\git pu""sh`, "git \\\n  push", "X=1 git push",
	"env -u A X=1 git push", "command git push", "timeout 60 git push", "time git push", "sudo -u me git push", "env -C auth git push",
	"direnv exec . git push", "git --version; git worktree list; git tag -l v1; git branch -d old; git config user.name me; git push",
	`bash -lc "git push"`, `sh -c 'cd auth; bash -c "git push"'`, "bash -euo pipefail -c 'git push'", "eval git push",
	"bash <<'END'\ngit push\nEND", "sh <<< 'git push'", "git push 2>&1 | tail -5", "out=$(git push)", "echo `git push`",
	"if ! git push; then echo no; fi", "{ git status; git push; }", "go test ./... && git push", "git fetch origin && git push",
	"git branch -vv; git push", "git push && git commit -am later", "git push\n)", "B=login; git push origin $B", `export B=login; git push origin "${B}"`,
	`git push -u origin "$(git branch --show-current)"`, "git push origin topic && git push origin login",
	"gh pr create --fill", "gh pr new", "gh -R a/b pr create -t --head -b topic", "gh pr create --head me:login --base main",
	"gh pr create --body \"$(cat <<'END'\nIt's (nearly) done.\nEND\n)\"",
}

func TestAnUnreviewedPushIsDenied(t *testing.T) {
	t.Parallel()
	p := newProject(t, authRule)
	for _, command := range pushesOfLogin {
		p.expect(command, unreviewed, policyFile+":3", "`agentsmode review --committed")
	}
}

func TestAReviewedPushIsLeftAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t, authRule)
	p.review(review.Options{Head: "HEAD", OnlyRequired: true}, dispatchtest.Pass())
	p.Write("auth/draft.go", "Not committed, so not sent.\n")
	for _, command := range []string{
		"git push", "git push --all", "cd auth && git push -u origin +login:b", "go test ./... && git push", "gh pr create -H login -B main",
	} {
		p.expect(command)
	}
	p.Commit("auth/login.go", "package edited\n")
	p.expect("git push", "edited after it passed")
	p.review(review.Options{Head: "HEAD"}, openDoor)
	p.expect("git push", "a reviewer objects", "    [high] auth/login.go:1: Open door")
}

func TestWhatSendsNoRequiredPathIsLeftAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t, authRule)
	for _, command := range []string{
		"", "ls", `echo "git push"`, "echo git push", "# git push", `git commit -m "then git push"`, "cat <<END\ngit push\nEND",
		"git commit -F - <<'END'\n$(git push)\nEND", "git stash push", "git log --grep push", "git help push", "git push --help",
		"grep -r 'gh pr create' .", "gh pr view", "gh issue create", "gh pr create --help", "bash script.sh git push", "git", "git -C",
		"git push --dry", "git push --dry-run", "git push -nu origin login", "git push origin --delete login", "git push origin :login", "git push --tags",
		"git push origin topic", "git push origin topic:login", "git push origin HEAD~1:main", "gh pr create -H topic", "git push 'unclosed",
	} {
		p.expect(command)
	}
}

func TestWhatTheCommandChangesFirstIsNotGuessed(t *testing.T) {
	t.Parallel()
	p := newProject(t, authRule)
	p.Git("switch", "topic")
	for _, command := range []string{
		"git switch login && git push", "git checkout login; gh pr create", "git merge login && git push", "git pull --rebase && git push",
		"git tag v1 login && git push --tags", "git branch -f topic login && git push", "git fetch . login:b && git push origin b",
		"echo x > auth/a && git add . && git commit -m x && git push", "gofmt -w . && git commit -am x && git push",
		"git stash pop && git commit -am x && git push", "until git push; do git pull; done", "f() { git push; }; git merge login; f",
		"(git merge login) && git push", "sh -c 'git merge login' && git push", "gh pr checkout 7 && git push",
		"git config push.default matching && git push",
	} {
		p.expect(command, apart, policyFile+":3")
	}
	for _, command := range []string{
		"git push origin $BRANCH", "cd $DIR && git push", "cd missing; git push", "for b in a b; do git push origin $b; done",
		"echo login | xargs git push origin", "if true; then cd /; fi; git push", "cd /; cd -; git push", "git push $ARGS",
		"GIT_DIR=x git push", "git --git-dir=x push", "B=topic true; git push origin $B", "B=topic; B+=x; git push origin $B",
		"B=topic; git push origin ${B/topic/login}", "A='origin login'; git push $A", "gh pr create --base $B",
		"B=topic; read B; git push origin $B", "git push $REMOTE login", "git push origin topic:$B",
	} {
		p.expect(command, unclear)
	}

	const commit = `git add -A && git commit -m "$(cat <<'END'` + "\nMend it\nEND\n" + `)" && git push`
	p.Write("notes.md", "Harmless.\n")
	p.expect(commit)
	p.Write("auth/new.go", "package auth\n")
	p.expect(commit, apart, "auth/new.go")
	p.Git("add", "auth")
	must(0, os.Remove(filepath.Join(p.Dir, "auth", "new.go")))
	p.expect("git commit -m x && git push", apart, "auth/new.go")
}

func TestTheRemedyNamesWhatIsSent(t *testing.T) {
	t.Parallel()
	p := newProject(t, authRule)
	p.Git("push", "origin", "topic")
	p.expect("gh pr create --base topic", "`agentsmode review --committed --base origin/topic --project ")
	p.review(review.Options{Head: "HEAD", Base: "origin/topic"}, dispatchtest.Pass())
	p.expect("gh pr create --base topic")

	p.Commit("auth/more.go", "package auth\n")
	p.Git("switch", "topic")
	p.expect("git push origin login", "`agentsmode review --committed --head login --base origin/main --project ")
	p.expect("git push origin nothing", "check the name")
	outside := p
	outside.Project = dispatchtest.NewProject(t, agentsmode.HostClaude)
	outside.Options.Project = ""
	outside.expect("git push")
	outside.expect("git -C '"+filepath.ToSlash(p.Dir)+"' push origin login", "--project "+p.Dir)
	p.expect("git -C '" + filepath.ToSlash(outside.Dir) + "' push")
}

func TestManyRefsAreJudgedOnlyIfTheyAreNew(t *testing.T) {
	t.Parallel()
	p := newProject(t, authRule)
	p.Git("tag", "--annotate", "--message", "One", "v/1")
	p.Git("branch", "--move", "team/login")
	p.Git("switch", "topic")
	p.expect("git push")
	many := []string{
		"git push --tags", "git push origin v/1", "git push origin tag v/1", "git push --all", "git -c push.default=matching push",
		"git -c 'remote.origin.push=refs/heads/*:refs/heads/*' push", "git -c remote.origin.mirror=yes push",
	}
	for _, command := range many {
		p.expect(command, unreviewed)
	}
	p.Git("push", "origin", "team/login")
	for _, command := range many {
		p.expect(command)
	}
}

func TestWithNoRequirementsNothingIsDenied(t *testing.T) {
	t.Parallel()
	p := newProject(t, "preferExternalReviewer: true\n")
	all := func() {
		t.Helper()
		for _, command := range []string{
			"git push", "git push origin nothing", "git merge x && git push", "cd $X; git push", "gh pr create -B nothing", "git push --all",
			"cd auth; git push",
		} {
			p.expect(command)
		}
	}
	all()
	p.Commit("auth/"+policyFile, "mcpMode: force\n") // it moves the root of the project for that folder
	all()
	p.Git("remote", "remove", "origin")
	p.Git("branch", "--move", "main", "trunk")
	all()
	must(0, os.RemoveAll(filepath.Join(p.Dir, ".git")))
	all()
	p.Dir = p.Options.Home
	all()
}

func TestTheBranchCannotLiftTheRule(t *testing.T) {
	t.Parallel()
	p := newProject(t, authRule)
	p.Commit(policyFile, "mcpMode: force\n")
	p.expect("git push", unreviewed, "origin/main:"+policyFile+":3")
	p.expect("git pull && git push", apart)
	p.Commit("auth/"+policyFile, "mcpMode: force\n")
	p.expect("cd auth && git push", unreviewed)
}

func TestWithNoUsualBase(t *testing.T) {
	t.Parallel()
	p := newProject(t, authRule)
	p.Git("remote", "rename", "origin", "hub")
	p.Git("switch", "main")
	p.Git("merge", "login")
	p.expect("git push", unreviewed, "--base hub/main")
	p.Git("remote", "remove", "hub")
	p.expect("git push -u origin main", "auth/login.go", "first push")
	p.Git("reset", "--hard", "topic")
	p.expect("git push -u origin main")
}

func TestABrokenPolicyDeniesOnlyWhatSends(t *testing.T) {
	t.Parallel()
	p := newProject(t, authRule)
	p.Write(policyFile, "mcpMode: never\n")
	p.expect("git push origin topic", "does not load", policyFile+":1", "never")
	p.expect("gh pr create", "does not load")
	p.expect("git status")
	p.expect("git push --dry-run")
	if got, err := p.ask("PreToolUse", "Agent", map[string]string{"subagent_type": "security-reviewer"}); got != (answer{}) || err == nil {
		t.Errorf("a subagent: got %+v, %v", got, err)
	}
	wantAll(t, "the brief", must(p.ask("SessionStart", "", nil)).AdditionalContext, "cannot be read", policyFile+":1")
}

func TestHugeCommands(t *testing.T) {
	proptest.Sweep(t)
	t.Parallel()
	p := newProject(t, authRule)
	for piece, count := range map[string]int{
		"(": 20_000, "$(": 20_000, "{ ": 120_000, "${a:-": 50_000, "a|": 20_000, "eval ": 50_000, "a=$a$a;": 5_000, "cd a;": 5_000,
		`a='eval "$a";eval "$a";eval "$a";eval "$a";eval "$a";eval "$a"';eval "$a";`: 100,
	} {
		p.expect("git push; a=b\n"+strings.Repeat(piece, count), unreviewed)
	}
	if got, err := p.ask("PreToolUse", "Bash", map[string]string{"command": strings.Repeat("(", 250_000)}); got != (answer{}) || err == nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestPowerShellIsRead(t *testing.T) {
	t.Parallel()
	p := newProject(t, authRule)
	reason := func(tool, command string) string {
		return must(p.ask("PreToolUse", tool, map[string]string{"command": command})).PermissionDecisionReason
	}
	for _, command := range []string{"& git push", "if ($?) { git push }", "git status; if ($LASTEXITCODE -eq 0) {git push origin login}"} {
		wantAll(t, command, reason("Bash", command), unreviewed)
	}
	for command, want := range map[string]string{
		"git push": unreviewed, `& "C:\Program Files\Git\cmd\Git.EXE" push 2>&1 | Out-String`: unreviewed, "git `\r\n push": unreviewed,
		"$out = git push -u origin 'login'": unreviewed, "Set-Location -Path auth; git push > $null": unreviewed,
		"try { gh pr create --body @'\nIt's done.\n'@ } catch {}": unreviewed, "<# git status #> git push # now": unreviewed,
		"git push origin $branch": unclear, "git push origin (git branch --show-current)": unclear, "if ($x) { cd .. }; git push": unclear,
		"git merge x; git push": apart, "agentsmode review share": "Only a person",
		"git push origin topic": "", "Write-Host 'git push'": "", "# git push": "", "git commit -m \"a `\"; git push\"": "",
		"git commit -m @\"\ngit push\n\"@": "",
	} {
		if got := reason("PowerShell", command); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: want %q, got %q", command, want, got)
		}
	}
}

func TestAPullRequestProposesTheRemotesCopy(t *testing.T) {
	t.Parallel()
	p := newProject(t, authRule)
	p.Git("push", "origin", "login")
	p.Git("reset", "--hard", "topic")
	p.expect("gh pr create", unreviewed, "--head origin/login")
	p.expect("git push --force && gh pr create")
	p.expect("gh pr create --base nothing", "git fetch origin")
	p.Git("push", "origin", "origin/login:refs/heads/develop")
	p.Git("config", "branch.login.gh-merge-base", "develop")
	p.expect("gh pr create")
}

func TestGitsGuardJudgesWhatCannotBeToldBeforehand(t *testing.T) {
	t.Parallel()
	p := newProject(t, authRule)
	const advice = "agentsmode hook install"
	wantAll(t, "the brief", must(p.ask("SessionStart", "", nil)).AdditionalContext, advice)
	must(review.InstallGuard(t.Context(), p.Config, p.Options.Env, "agentsmode"))
	if strings.Contains(must(p.ask("SessionStart", "", nil)).AdditionalContext, advice) {
		t.Error("the brief asks for a guard that is there")
	}

	p.expect("git push", unreviewed)
	p.expect("git pull && git push && gh pr create", apart)
	for _, command := range []string{
		"git pull && git push", "make && git commit -am x && git push -u origin HEAD", "git push origin $B", "git push ../elsewhere",
		"git commit --no-verify -m x", "git config core.hooksPath", "cat .git/hooks/pre-push", "retry 3 git push", "git push --no-verify --dry-run",
	} {
		p.expect(command)
	}
	for _, command := range []string{
		"git push --no-verify origin topic", "git pull && git push --no-verif", "retry 3 git push --no-verify", "git send --no-verify",
		"git -c core.hooksPath=/dev/null push", "git --config-env core.hookspath=X push", "git config core.hooksPath none",
		"HUSKY=0 git push", "export GIT_CONFIG_GLOBAL=x; git push", "env GIT_CONFIG_COUNT=1 git push", "git send-pack ../remote.git login",
		"rm .git/hooks/pre-push", "sudo chmod -x .git/hooks/*", "echo > .git/hooks/pre-push", "cd $X; git push --no-verify",
	} {
		p.expect(command, "would skip")
	}
}
