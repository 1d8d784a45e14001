package doctor_test

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/agentsmodetest"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/doctor"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

func project(t *testing.T, layers ...agentsmode.Layer) doctor.Options {
	t.Helper()
	return doctor.Options{Options: agentsmodetest.Project(t, agentsmode.HostClaude, layers...)}
}

func check(t *testing.T, opts doctor.Options) doctor.Report {
	t.Helper()
	report, err := doctor.Check(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// only returns the one diagnostic with a code.
func only(t *testing.T, all diag.List, code diag.Code) diag.Diagnostic {
	t.Helper()
	found := slices.DeleteFunc(slices.Clone(all), func(d diag.Diagnostic) bool { return d.Code != code })
	if len(found) != 1 {
		t.Fatalf("want one %s in:\n%s", code, all.Text())
	}
	return found[0]
}

// installed returns a folder with an empty executable for each provider that the defaults use.
func installed(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"codex", "claude", "cursor-agent", "agent"} {
		if runtime.GOOS == "windows" {
			name += ".exe"
		}
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestProvidersAreLookedForInTheGivenEnvironment(t *testing.T) {
	bin := installed(t)
	t.Setenv("PATH", bin)
	path := []string{"PATH=" + bin}
	for name, c := range map[string]struct {
		env, providerEnv []string
		ok               bool
	}{
		"not in the process's": {[]string{}, nil, false},
		"in the options'":      {path, nil, true},
		"in the provider's":    {[]string{}, path, true},
		"the provider's wins":  {path, []string{}, false},
	} {
		opts := project(t)
		opts.Env = c.env
		opts.Provider = provider.Options{Env: c.providerEnv}
		if report := check(t, opts); report.OK != c.ok {
			t.Errorf("%s: OK is %v:\n%s", name, report.OK, report.Diagnostics.Text())
		}
	}
}

func TestAMaskedValueNamesThePathFromTheGivenFolders(t *testing.T) {
	opts := project(t, agentsmodetest.Local("delegationMode: manual"), agentsmodetest.Global("delegationMode: force"))
	file := filepath.Join(".claude", ".agents-mode.yaml")
	expect := func(path string) {
		t.Helper()
		got := only(t, check(t, opts).Diagnostics, diag.CodeMasked)
		want := "delegationMode: force is masked by manual from local " + path + ":1"
		if got.Message != want || got.Path != filepath.Join(opts.Home, file) || got.Line != 1 {
			t.Errorf("got %s\nwant %s", got.Text(), want)
		}
	}
	expect(file)
	opts.Dir = opts.Home
	expect(filepath.Join(opts.Project, file))
	opts.Env = []string{"HOME=" + filepath.Dir(opts.Project), "USERPROFILE=" + filepath.Dir(opts.Project)}
	expect(filepath.Join("~", "project", file))
}

func TestNotesLeaveASetUpOKAndItsFilesAlone(t *testing.T) {
	opts := project(t, agentsmodetest.Local("mcpMode:   force"))
	opts.Env = []string{"PATH=" + installed(t)}
	codex := opts.Options
	codex.Host = agentsmode.HostCodex
	agentsmodetest.Write(t, codex, agentsmodetest.Local("mcpMode: auto"))

	report := check(t, opts)
	if !report.OK {
		t.Errorf("not OK:\n%s", report.Diagnostics.Text())
	}
	got := only(t, report.Diagnostics, diag.CodeHostsDisagree).Message
	if !strings.HasPrefix(got, "host codex disagrees with claude") || !strings.Contains(got, "mcpMode is auto, not force") {
		t.Errorf("got %s", got)
	}
	data, err := os.ReadFile(only(t, report.Diagnostics, diag.CodeNotCanonical).Path)
	if err != nil || string(data) != "mcpMode:   force\n" {
		t.Errorf("the untidy file is now %q, %v", data, err)
	}
}

func TestALinkToNowhereIsAWarning(t *testing.T) {
	opts := project(t)
	link := filepath.Join(opts.Project, ".agents-mode.yaml")
	if err := os.Symlink("gone.yaml", link); err != nil {
		t.Skip(err)
	}
	got := only(t, check(t, opts).Diagnostics, diag.CodeUnreadable)
	if got.Path != link || got.Severity != diag.SeverityWarning {
		t.Errorf("got %s", got.Text())
	}
}

func TestABrokenFileIsInTheReport(t *testing.T) {
	report := check(t, project(t, agentsmodetest.Local("mcpMode: loud")))
	if got := only(t, report.Diagnostics, diag.CodeInvalidValue); report.OK || got.Line != 1 {
		t.Errorf("OK is %v, with %s", report.OK, got.Text())
	}
}

func TestAWrongHostOrAnEndedContextIsAnError(t *testing.T) {
	opts := project(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := doctor.Check(ctx, opts); !errors.Is(err, context.Canceled) {
		t.Errorf("an ended context gave %v", err)
	}
	opts.Host = "nobody"
	if _, err := doctor.Check(t.Context(), opts); !errors.Is(err, diag.CodeInvalidValue) {
		t.Errorf("a wrong host gave %v", err)
	}
}

func TestAReportSurvivesJSON(t *testing.T) {
	want := check(t, project(t, agentsmodetest.Local("mcpMood: force")))
	data, err := json.Marshal(want)
	if err != nil {
		t.Fatal(err)
	}
	var got doctor.Report
	if err := json.Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAMistypedLaneIsWarnedOfOnce(t *testing.T) {
	cfg := agentsmodetest.Config(t, agentsmode.HostClaude, agentsmodetest.Local("externalOpinionCounts: {review.securty: 2}"))
	_ = only(t, cfg.Warnings(), diag.CodeUnknownLane) // the load warns of it too
	if got := only(t, doctor.Warnings(cfg), diag.CodeUnknownLane); !strings.Contains(got.Message, "no profile has") {
		t.Errorf("got %s", got.Text())
	}
}
