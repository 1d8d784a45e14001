package peerbench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/normalize"
	"github.com/agentsmode/agents-mode/preset"
)

// layers is three files on disk.
type layers struct {
	opts  agentsmode.Options
	paths []string // the lowest first
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// canonical returns the text of a whole canonical file, with a preset's values.
func canonical(tb testing.TB, p preset.Preset) string {
	opts := agentsmode.Options{Host: agentsmode.HostCodex, Project: tb.TempDir(), Home: tb.TempDir(), Env: []string{}}
	return string(must(normalize.Install(tb.Context(), normalize.InstallOptions{EditOptions: normalize.EditOptions{Options: opts}, Preset: p}))[0].After)
}

// handEdited returns the same values as a person might have left them: a wider
// indent, quotes, block lists and comments. The canonical reader takes none of it.
func handEdited(text string) string {
	var b strings.Builder
	b.WriteString("---\n# edited by hand\n")
	for line := range strings.Lines(text) {
		code, comment, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "  #")
		comment += "\n"
		indent := strings.Repeat("  ", len(code)-len(strings.TrimLeft(code, " ")))
		switch key, value, _ := strings.Cut(strings.TrimSpace(code), ":"); {
		case strings.HasPrefix(key, "review.") && strings.Contains(value, "["):
			fmt.Fprintf(&b, "%s%s: #%s", indent, key, comment)
			for item := range strings.SplitSeq(strings.Trim(value, " []"), ", ") {
				fmt.Fprintf(&b, "%s  - %s\n", indent, item)
			}
		case strings.HasSuffix(key, "Mode"):
			fmt.Fprintf(&b, "\n%s: %q #%s", key, strings.TrimSpace(value), comment)
		default:
			fmt.Fprintf(&b, "%s%s:%s #%s", indent, key, value, comment)
		}
	}
	return b.String()
}

func writeLayers(tb testing.TB, restyle func(string) string) layers {
	l := layers{opts: agentsmode.Options{Host: agentsmode.HostCodex, Project: tb.TempDir(), Home: tb.TempDir(), Env: []string{}}}
	for i, dir := range []string{l.opts.Home, filepath.Join(l.opts.Home, ".codex"), filepath.Join(l.opts.Project, ".agents")} {
		path := filepath.Join(dir, ".agents-mode.yaml")
		text := canonical(tb, []preset.Preset{preset.Default, preset.MaxSpeed, preset.CorrectnessFirst}[i])
		must(0, os.MkdirAll(dir, 0o777))
		must(0, os.WriteFile(path, []byte(restyle(text)), 0o666))
		l.paths = append(l.paths, path)
	}
	return l
}

func unchanged(text string) string { return text }

// withKeys returns a canonical file with factor times the keys. The new ones are
// profiles and counts of the user's own, in the proportions of the shipped ones.
func withKeys(text string, factor int) string {
	var profiles, counts strings.Builder
	for added, team := 0, 0; added < (factor-1)*strings.Count(text, "\n"); added, team = added+38, team+1 {
		for _, profile := range []string{"fast", "careful"} {
			fmt.Fprintf(&profiles, "  team-%d-%s:\n", team, profile)
			for i := range 12 {
				lane := fmt.Sprintf("%s.topic-%d-%d", []string{"review", "worker", "worker"}[i%3], team, i)
				fmt.Fprintf(&profiles, "    %s: [claude, codex]  # the reason for this order\n", lane)
				if profile == "fast" {
					fmt.Fprintf(&counts, "  %s: 1  # the reason for this count\n", lane)
				}
			}
		}
	}
	text = strings.Replace(text, "externalOpinionCounts:", profiles.String()+"externalOpinionCounts:", 1)
	return strings.Replace(text, "externalCodexWorkdirMode:", counts.String()+"externalCodexWorkdirMode:", 1)
}
