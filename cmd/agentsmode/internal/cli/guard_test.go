//go:build unix

package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/internal/standin"
)

// pusher is a clone of a fork, with the guard. Each version of a required file is one line, which no other version has.
type pusher struct {
	*rapid.T
	work     string
	env      []string
	versions int
}

// try runs a script in the clone. The file seen has the lines that reviewers were shown, and those that others have sent.
func (p *pusher) try(script string) (string, bool) {
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = filepath.Join(p.work, "clone"), p.env
	out, err := cmd.CombinedOutput()
	p.Logf("$ %s\n%s", script, out)
	return string(out), err == nil
}

func (p *pusher) sh(script string) string {
	out, ok := p.try(script)
	if !ok {
		p.Fatalf("%s failed", script)
	}
	return out
}

func (p *pusher) pick(label string, choices ...string) string {
	return rapid.SampledFrom(choices).Draw(p.T, label)
}

func (p *pusher) edit() string {
	p.versions++
	file := p.pick("file", "auth/a", "auth/b", "auth/c", "docs/a", "docs/b")
	if p.pick("edit", "write", "write", "write", "delete") == "delete" {
		return fmt.Sprintf("git rm -q --ignore-unmatch %s; git commit -q --allow-empty -m v%d", file, p.versions)
	}
	return fmt.Sprintf("mkdir -p auth docs; echo v%d >%s; git add -A; git commit -qm v%[1]d", p.versions, file)
}

func (p *pusher) step() {
	refs := strings.Fields(p.sh("git for-each-ref --format='%(refname:short)' refs/heads refs/remotes"))
	switch p.pick("step", "commit", "commit", "commit", "branch", "join", "rewind", "review", "others", "push", "push", "push") {
	case "commit":
		p.sh(p.edit() + p.pick("amend", "", "", " --amend --allow-empty"))
	case "branch":
		p.sh("git switch -q --no-track -C " + p.pick("name", "main", "x", "y") + " " + p.pick("start", refs...))
	case "join":
		p.try("git " + p.pick("how", "merge --no-edit", "merge --no-edit -s ours", "merge --no-edit -X ours", "rebase") + " " + p.pick("ref", refs...) +
			" || git merge --abort || git rebase --abort")
	case "rewind":
		p.try("git reset -q --hard HEAD~")
	case "review":
		p.try("agentsmode review " + p.pick("flags", "--committed", "--commit HEAD", "--committed --base "+p.pick("base", refs...)))
	case "others":
		remote, branch := p.pick("remote", "hub", "upstream"), p.pick("branch", "main", "develop")
		p.sh(fmt.Sprintf(`(cd ../others; git fetch -q ../%[1]s %[2]s; git switch -q --detach FETCH_HEAD; %[3]s; git show >>../seen; git push -q ../%[1]s HEAD:%[2]s); %[4]s`,
			remote, branch, p.edit(), p.pick("then", "git fetch -q --all", "git fetch -q --all", ":")))
	case "push":
		p.push(p.pick("remote", "hub", "hub", "hub", "upstream"), p.pick("to", "heads/main", "heads/main", "heads/x", "heads/y", "heads/develop", "tags/v1"))
	}
}

func (p *pusher) linesOf(remote, ref string) []string {
	out, _ := p.try("git -C ../" + remote + " grep -h . " + ref + " -- auth")
	return strings.Fields(out)
}

func (p *pusher) push(remote, ref string) {
	before := p.linesOf(remote, "main")
	command := "git fetch -q " + remote + "; git push -q --force " + remote + " HEAD:refs/" + ref
	if out, ok := p.try(command); !ok {
		remedy := regexp.MustCompile("Run `(.*)`").FindStringSubmatch(out)
		if remedy == nil {
			p.Fatalf("the denial has no remedy")
		}
		if rapid.Bool().Draw(p.T, "gives up") {
			return
		}
		p.sh("cd /; " + remedy[1])
		p.sh(command)
	}
	seen, after := strings.Split(p.sh("exec cat ../seen"), "\n"), p.linesOf(remote, "refs/"+ref)
	for _, line := range after {
		if !slices.Contains(seen, "+"+line) {
			p.Fatalf("%s has arrived unreviewed", line)
		}
	}
	if ref != "heads/main" {
		return
	}
	// Any commit of a default branch may be a merge base, and a fork may give up its own lines for upstream's.
	p.sh("git log -p HEAD | grep '^+' >>../seen")
	if remote == "hub" && !p.holdsOnlyWhatTheForkHas() {
		return
	}
	for _, line := range before {
		if !slices.Contains(after, line) && !slices.Contains(seen, "-"+line) {
			p.Fatalf("%s has left main unreviewed", line)
		}
	}
}

// holdsOnlyWhatTheForkHas reports whether HEAD differs from upstream, and brought nothing of it to the fork's main.
func (p *pusher) holdsOnlyWhatTheForkHas() bool {
	_, ok := p.try(`! git diff --quiet upstream/main HEAD -- auth && git merge-base --is-ancestor "$(git merge-base upstream/main HEAD)" hub/main@{1}`)
	return ok
}

func TestNoUnreviewedContentArrivesAndEachRemedyLeadsToThePush(t *testing.T) {
	proptest.Sweep(t)
	t.Parallel()
	bin := standin.New(t)
	program, _ := exec.LookPath("agentsmode")
	if err := os.Symlink(program, filepath.Join(bin.Dir, "agentsmode")); err != nil {
		t.Fatal(err)
	}
	bin.Script("reviewer", `cat "$stdin" >>"$work/seen"; echo 'GATE: PASS'`)
	proptest.Few(t, 4, func(rt *rapid.T) {
		work := t.TempDir()
		p := &pusher{T: rt, work: work, env: bin.Env("HOME="+work, "work="+work, "GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0")}
		if err := os.Mkdir(filepath.Join(work, "clone"), 0o777); err != nil {
			t.Fatal(err)
		}
		p.sh(`printf '[user]\nname = T\nemail = t@example.com\n[init]\ndefaultBranch = main\n[maintenance]\nauto = false\n' >../.gitconfig
			echo 'adapters: {claude: {command: [reviewer]}, codex: {command: [reviewer]}}' >../.agents-mode.yaml
			git init -q; mkdir auth; echo v0 >auth/a; echo +v0 >../seen
			echo 'externalRequirements: {review.security: {paths: ["auth/**"]}}' >.agents-mode.yaml
			git add -A; git commit -qm First; git init -q ../others
			for remote in hub upstream; do git init -q --bare ../$remote; git remote add $remote "$work/$remote"; git push -q $remote main main:develop; done
			agentsmode hook install`)
		for range 24 {
			p.step()
		}
	})
}
