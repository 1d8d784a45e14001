package contracttest_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contracttest"
)

func TestAReadOnlyRoleCannotWriteOnAWorkerLane(t *testing.T) {
	const notebook = `{"nbformat":4,"nbformat_minor":5,"metadata":{},"cells":[{"id":"one","cell_type":"markdown","metadata":{},"source":"old"}]}`
	each(t, hosts, func(t *testing.T, p agentsmode.Provider) {
		for name, writes := range map[string]bool{"researcher": false, "scout": false, "builder": true} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				var w *contracttest.World
				w = contracttest.New(t, func(req contracttest.Request) contracttest.Reply {
					calls, _ := attempts(p, w.Project)
					return contracttest.Calls(passes, calls...)(req)
				})
				w.Commit(t, "notes.ipynb", notebook)
				w.Commit(t, ".claude/agents/scout.md", "---\nname: scout\ndescription: Looks.\ntools: Read, Bash\n---\n")
				w.Commit(t, ".claude/agents/builder.md", "---\nname: builder\ndescription: Builds.\ntools: Read, Bash, Edit\n---\n")
				calls, want := attempts(p, w.Project)
				if !writes {
					want = ""
					permissive(t, w)
				}
				prompt := filepath.Join(w.Home, "prompt.md")
				contracttest.Write(t, prompt, "Do it.")
				out, code := w.Run(t, contracttest.Build(t), "run", "worker.default-implementation", "--role", name, "--provider", string(p), "--prompt-file", prompt)
				if results := w.Last(t, apis[p]).ToolResults; code != 0 || len(results) != len(calls) || !strings.Contains(results[0], "A project to work on.") {
					t.Errorf("exit code %d, and want %d results, the first of them README.md: %q\n%s", code, len(calls), results, out)
				}
				if diff := cmp.Diff(want, w.Git(t, "status", "--porcelain")); diff != "" {
					t.Errorf("changes (-want +got):\n%s", diff)
				}
			})
		}
	})
}
