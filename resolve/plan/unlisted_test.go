package plan_test

import (
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/resolve/plan"
)

// withSubmodule commits the submodule vendor/lib. A new worker has only its empty folder.
const withSubmodule = `git config --global protocol.file.allow always
	git init -q ../lib; echo one > ../lib/f; git -C ../lib add f; git -C ../lib commit -qm one
	git submodule -q add "$HOME/lib" vendor/lib; mkdir src; echo old > src/f`

// Each case leaves "mine" in a file that git's status does not show, or shows only as ignored.
func TestAWorkerStaysForFilesThatGitDoesNotList(t *testing.T) {
	proptest.Sweep(t)
	const commitAll = "git init -q; git add -A; git commit -qm mine"
	for name, c := range map[string]struct{ before, file, after, kept string }{
		"an empty submodule":   {"", "vendor/lib/notes", "", "vendor/lib/notes"},
		"deep in one":          {"", "vendor/lib/a/b/x.local", "", "vendor/lib/a/b/x.local"},
		"one that is ignored":  {`echo vendor/ >> "$M/.git/info/exclude"`, "vendor/lib/notes", "", "vendor/lib/notes"},
		"one that is skipped":  {"git sparse-checkout set src .harness", "vendor/lib/notes", "", "vendor/lib/notes"},
		"a checked-out one":    {"git submodule -q update --init", "vendor/lib/x.local", "", "vendor/lib/"},
		"a tracked repository": {"(cd src; " + commitAll + ")", "src/.git/notes", "", "src/.git/"},
		"a broken repository":  {"", "new/.git/notes", "", "new/.git/"},
		"another letter case":  {"git config core.ignoreCase true", "OTHER", "", "OTHER"},
		"ignored, unpushed":    {"", "deps.local/x/f", "cd deps.local/x; " + commitAll, "deps.local/x/"},
		"ignored, uncommitted": {`git clone -q "$HOME/lib" x.local`, "x.local/f", "", "x.local/"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, withSubmodule)
			p.work("-A")
			p.sh(`echo '*.local' > "$HOME/ignore"; git config core.excludesFile "$HOME/ignore"`)
			if c.file == "OTHER" && p.sh("test -e OTHER || echo distinct") == "" {
				t.Skip("this file system ignores letter case")
			}
			p.sh(`cd "$W"; ` + c.before)
			put(t, p.worker, c.file, "mine")
			p.sh(`cd "$W"; ` + c.after)
			for round := range 2 {
				result := must(p.Integrate(t.Context(), "a", plan.IntegrateOptions{Gate: shell("true"), Prune: true}))
				if round == 0 {
					equal(t, strings.Contains(c.before, "sparse"), strings.Contains(result.Warnings.Text(), "is sparse"))
				}
				equal(t, plan.OutcomeMerged, result.Outcome)
				equal(t, []string{c.kept}, result.Kept)
				equal(t, "mine", read(t, p.worker, c.file))
			}
		})
	}
}

func TestWhatHoldsNoWorkDoesNotKeepAWorker(t *testing.T) {
	p := newProject(t, withSubmodule)
	p.work("-A")
	p.sh(`cd "$W"; mkdir -p vendor/lib/empty; mkfifo pipe; git clone -q "$HOME/lib" deps.local/lib`)
	equal(t, []string{"vendor/lib/log", "deps.local/"}, must(p.integrate("echo x > vendor/lib/log")).Kept)
	p.sh(`rm "$W/vendor/lib/log"`)
	equal(t, true, must(p.Integrate(t.Context(), "a", plan.IntegrateOptions{Prune: true})).Removed)
	p.wantMerged()
}

// One side puts a file in the place of a folder, and the other has saved something there.
func TestAMergeOverwritesNoFileThatGitDoesNotList(t *testing.T) {
	proptest.Sweep(t)
	const drop = "git rm -q --cached vendor/lib; rm -rf vendor/lib; "
	for name, c := range map[string]struct{ replace, file string }{
		"a submodule by a file":   {drop + "echo x > vendor/lib", "vendor/lib/notes"},
		"a submodule by its copy": {drop + "mkdir vendor/lib; echo x > vendor/lib/notes", "vendor/lib/notes"},
		"a repository by a file":  {"rm -r src; echo x > src", "src/.git/notes"},
	} {
		for _, side := range []string{"main", "worker"} {
			t.Run(name+"/"+side, func(t *testing.T) {
				p := newProject(t, withSubmodule)
				p.work("-A")
				saver, replacer := p.main, p.worker
				if side == "worker" {
					saver, replacer = replacer, saver
				}
				p.sh(`git submodule -q deinit --all; cd "` + replacer + `"; ` + c.replace)
				p.sh(`cd "` + replacer + `"; git add vendor src; git commit -qm replace`)
				put(t, saver, c.file, "mine")
				result := must(p.integrate("true"))
				equal(t, "mine", read(t, saver, c.file))
				folder, _, _ := strings.Cut(c.file, "/")
				if result.Outcome != plan.OutcomeBlocked || !strings.Contains(result.Detail, folder) {
					t.Errorf("%+v", result)
				}
			})
		}
	}
}
