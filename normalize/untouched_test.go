package normalize

import (
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/preset"
)

func TestTheQuickLookNeverPassesAnUntidyFile(t *testing.T) {
	answers := map[bool]int{}
	proptest.Check(t, func(r *rapid.T) {
		opts := agentsmode.Options{Host: rapid.SampledFrom(agentsmode.Hosts()[:2]).Draw(r, "host"), Project: t.TempDir(), Home: t.TempDir(), Env: []string{}}
		for _, scope := range rapid.SliceOfNDistinct(rapid.SampledFrom([]Scope{ScopeShared, ScopeProject, ScopeLocal}), 1, 2, rapid.ID).Draw(r, "scopes") {
			reports, err := Install(t.Context(), InstallOptions{EditOptions: EditOptions{opts, scope}, Preset: rapid.SampledFrom(append(preset.All(), "")).Draw(r, "preset")})
			if err != nil {
				r.Fatal(err)
			}
			lines := slices.Collect(strings.Lines(string(reports[0].After)))
			switch i := rapid.IntRange(0, len(lines)-1).Draw(r, "line"); rapid.IntRange(0, 6).Draw(r, "change") {
			case 0:
				lines[i] = ""
			case 1:
				lines[0], lines[i] = lines[i], lines[0]
			case 2:
				lines[i] = strings.ToUpper(lines[i])
			case 3:
				lines = []string{strings.Replace(strings.Join(lines, ""), ": claude-sonnet ", ": disabled ", 1)}
			}
			if err := os.WriteFile(reports[0].Path, []byte(strings.Join(lines, "")), 0o666); err != nil {
				r.Fatal(err)
			}
		}
		cfg, err := agentsmode.Load(opts)
		if err != nil {
			return
		}
		w, _ := open(opts)
		for _, file := range w.layers() {
			if _, err := os.Stat(file.path); err != nil {
				continue
			}
			quick := isUntouched(cfg, file)
			answers[quick]++
			if clear(w.lower); quick {
				if p, err := w.plan(t.Context(), file, job{}); err != nil || p.Changed {
					r.Fatalf("%s passed, but is not canonical (%v):\n%s", file.rank, err, p.Before)
				}
			}
		}
	})
	if !testing.Short() && min(answers[true], answers[false]) < 10 { // -short tries a fifth as many
		t.Errorf("too few of one answer: %v", answers)
	}
}
