package peerbench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/knadh/koanf/parsers/yaml"
	"github.com/knadh/koanf/providers/file"
	"github.com/knadh/koanf/v2"
	"github.com/spf13/viper"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/normalize"
	"github.com/agentsmode/agents-mode/resolve"
)

// Lanes hold dots, so the peers need another delimiter.
const delimiter = "/"

func (l layers) koanf() *koanf.Koanf {
	k := koanf.New(delimiter)
	for _, path := range l.paths {
		must(0, k.Load(file.Provider(path), yaml.Parser()))
	}
	return k
}

func (l layers) viper() *viper.Viper {
	v := viper.NewWithOptions(viper.KeyDelimiter(delimiter))
	for _, path := range l.paths {
		v.SetConfigFile(path)
		must(0, v.MergeInConfig())
	}
	return v
}

// The comparison is fair only if all three read the same values.
func TestAllReadTheSameValues(t *testing.T) {
	for _, restyle := range []func(string) string{unchanged, handEdited} {
		l := writeLayers(t, restyle)
		const order, count = "externalPriorityProfiles/balanced/review.security", "externalOpinionCounts/review.security"
		s, k, v := must(agentsmode.Load(l.opts)).Settings(), l.koanf(), l.viper()
		got := []string{
			fmt.Sprintln(s.MCPMode, s.ExternalPriorityProfiles["balanced"]["review.security"], s.ExternalOpinionCounts["review.security"]),
			fmt.Sprintln(k.String("mcpMode"), k.Strings(order), k.Int(count)),
			fmt.Sprintln(v.GetString("mcpMode"), v.GetStringSlice(order), v.GetInt(count)),
		}
		const want = "force [claude codex reserve] 2\n"
		if diff := cmp.Diff([]string{want, want, want}, got); diff != "" {
			t.Error(diff)
		}
	}
}

func run(b *testing.B, name string, work func()) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			work()
		}
	})
}

func benchmarkLoad(b *testing.B, l layers) {
	run(b, "agentsmode", func() { must(agentsmode.Load(l.opts)) })
	run(b, "koanf", func() { l.koanf() })
	run(b, "viper", func() { l.viper() })
}

func BenchmarkLoadCanonical(b *testing.B)  { benchmarkLoad(b, writeLayers(b, unchanged)) }
func BenchmarkLoadHandEdited(b *testing.B) { benchmarkLoad(b, writeLayers(b, handEdited)) }

func BenchmarkDecision(b *testing.B) {
	l := writeLayers(b, unchanged)
	cfg, v := must(agentsmode.Load(l.opts)), l.viper()
	run(b, "agentsmode", func() { must(resolve.Decide(cfg, resolve.Request{Lane: "review.security"}, resolve.Facts{})) })
	run(b, "viper", func() {
		v.GetString("externalProvider")
		v.GetString("externalPriorityProfile")
		v.GetStringSlice("externalPriorityProfiles/balanced/review.security")
		v.GetInt("externalOpinionCounts/review.security")
		v.GetString("externalClaudeProfile")
		v.GetString("reserveResolver")
	})
}

func BenchmarkScale(b *testing.B) {
	for _, factor := range []int{1, 10} {
		for style, restyle := range []func(string) string{unchanged, handEdited} {
			l := writeLayers(b, func(text string) string { return restyle(withKeys(text, factor)) })
			name := fmt.Sprintf("%s/%dx", []string{"canonical", "hand-edited"}[style], factor)
			run(b, "load/"+name, func() { must(agentsmode.Load(l.opts)) })
			run(b, "normalize/"+name, func() { must(normalize.Layers(b.Context(), normalize.FileOptions{Options: l.opts})) })
		}
	}
}

// BenchmarkProcess runs the real command, with maintenance on read, in turn with
// an empty program, so that both meet the same noise.
func BenchmarkProcess(b *testing.B) {
	bin, l := b.TempDir(), writeLayers(b, unchanged)
	for dir, pkg := range map[string]string{"../..": "./cmd/agentsmode", ".": "./testdata/empty"} {
		build := exec.Command("go", "build", "-o", bin+string(filepath.Separator), pkg)
		build.Dir, build.Env = dir, append([]string{"CGO_ENABLED=0"}, os.Environ()...) // as a release is built, unless told otherwise
		if build.Run() != nil {
			b.Fatalf("cannot build %s", pkg)
		}
	}
	timed := func(input, name string, args ...string) time.Duration {
		cmd := exec.Command(filepath.Join(bin, name), args...)
		cmd.Dir, cmd.Env = l.opts.Project, []string{"HOME=" + l.opts.Home}
		if input != "" {
			file := must(os.Open(input))
			defer file.Close()
			cmd.Stdin = file
		}
		start := time.Now()
		must(0, cmd.Run())
		return time.Since(start)
	}
	compare := func(name, input string, args ...string) {
		b.Run(name, func(b *testing.B) {
			var ours, empty []time.Duration
			for b.Loop() {
				ours = append(ours, timed(input, "agentsmode", args...))
				empty = append(empty, timed(input, "empty"))
			}
			median := func(times []time.Duration) float64 { return float64(slices.Sorted(slices.Values(times))[len(times)/2]) }
			b.ReportMetric(median(ours), "agentsmode-ns")
			b.ReportMetric(median(empty), "empty-ns")
			b.ReportMetric(median(ours)/median(empty), "ratio")
		})
	}
	compare("resolve", "", "resolve", "review.security")
	compare("hook", "testdata/idle.json", "hook", "--host", "claude")
}
