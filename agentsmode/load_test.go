package agentsmode_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

var hostFolders = []struct {
	host          agentsmode.Host
	project, home string
}{{"codex", ".agents", ".codex"}, {"claude", ".claude", ".claude"}, {"gemini", ".gemini", ".gemini"}, {"qwen", ".qwen", ".qwen"}}

func TestEachRankShadowsThoseBelow(t *testing.T) {
	const key = "externalOpinionCounts.review.security"
	counts := func(n int) agentsmode.Settings {
		return agentsmode.Settings{ExternalOpinionCounts: map[agentsmode.Lane]int{"review.security": n}}
	}
	for _, h := range hostFolders {
		d := newDisk(t)
		opts := d.options(h.host)
		below := []agentsmode.Leaf{{Key: key, Value: "1", Source: agentsmode.Source{Rank: "defaults"}}}
		for i, layer := range []struct {
			rank agentsmode.Rank
			file string
		}{
			{"program", ""},
			{"shared-global", "home/.agents-mode.yaml"},
			{"global-legacy", "home/" + h.home + "/.agents-mode"},
			{"global", "home/" + h.home + "/.agents-mode.yaml"},
			{"shared-project", "home/project/.agents-mode.yaml"},
			{"local-legacy", "home/project/" + h.project + "/.agents-mode"},
			{"local", "home/project/" + h.project + "/.agents-mode.yaml"},
			{"override", ""},
		} {
			want := agentsmode.Leaf{Key: key, Value: strconv.Itoa(i + 2), Source: agentsmode.Source{Rank: layer.rank}}
			switch layer.rank {
			case "program":
				opts.Program = counts(i + 2)
			case "override":
				opts.Override = counts(i + 2)
			default:
				d.write(layer.file, "externalOpinionCounts:\n  review.security: "+want.Value+"\n")
				want.Path, want.Line = d.path(layer.file), 2
			}
			cfg := mustLoad(t, opts)
			got, _ := cfg.Lookup(key)
			equal(t, "leaf", want, got)
			equal(t, "origin", agentsmode.Origin{Source: want.Source, Shadows: below}, cfg.Origin(key))
			equal(t, "no file", i == 0, cfg.NoFile())
			below = append([]agentsmode.Leaf{want}, below...)
		}
	}
}

func TestHostDetection(t *testing.T) {
	for _, c := range []struct{ given, env, folders, want string }{
		{"", "", "", "claude default"},
		{"QWEN", "AGENTSMODE_HOST=codex", "", "qwen given"},
		{"", "AGENTSMODE_HOST=Gemini CLAUDECODE=1", "", "gemini env"},
		{"", "CODEX_THREAD_ID=7", ".qwen", "codex marker"},
		{"", "CLAUDECODE=1", "", "claude marker"},
		{"", "GEMINI_CLI=1", "", "gemini marker"},
		{"", "QWEN_CODE=1 CLAUDECODE=", "", "qwen marker"},
		{"", "CLAUDECODE=1 CODEX_THREAD_ID=7", "", "codex marker ambiguous-host"},
		{"", "", ".agents", "codex project-file"},
		{"", "", ".agents .qwen", "claude default"},
		{"", "", ".", "claude default"},
	} {
		d := newDisk(t)
		for folder := range strings.FieldsSeq(c.folders) {
			d.write("home/project/"+folder+"/.agents-mode.yaml", "")
		}
		opts := d.options(agentsmode.Host(c.given))
		opts.Env = append(opts.Env, strings.Fields(c.env)...)
		cfg := mustLoad(t, opts)
		got := fmt.Sprint(cfg.Host(), " ", cfg.Location().HostChoice)
		for _, w := range cfg.Warnings() {
			got += " " + string(w.Code)
		}
		equal(t, fmt.Sprint(c), c.want, got)
	}
}

func TestNilEnvIsTheProcesss(t *testing.T) {
	t.Setenv("AGENTSMODE_HOST", "qwen")
	opts := newDisk(t).options("")
	equal(t, "empty", "claude", mustLoad(t, opts).Host())
	opts.Env = nil
	equal(t, "nil", "qwen", mustLoad(t, opts).Host())
}

func TestBadOptions(t *testing.T) {
	d := newDisk(t)
	for want, opts := range map[string]agentsmode.Options{
		`did you mean "claude"`:       d.options("cluade"),
		"$AGENTSMODE_HOST":            {Env: []string{"AGENTSMODE_HOST=vim"}},
		"the project is not a folder": {Project: d.path("nowhere"), Env: []string{}},
	} {
		if _, err := agentsmode.Load(opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func TestProjectDetection(t *testing.T) {
	for _, c := range []struct{ files, dir, want string }{
		{"home/a/.git/HEAD", "home/a/b/c", "home/a"},
		{"home/a/.git", "home/a/b", "home/a"},
		{"home/a/.git home/a/b/.claude/.agents-mode.yaml", "home/a/b/c", "home/a/b"},
		{"home/a/.claude/.agents-mode", "home/a/b", "home/a"},
		{"home/a/.agents-mode.yaml", "home/a/b", "home/a"},
		{"home/a/.git home/a/b/.qwen/.agents-mode.yaml", "home/a/b", "home/a"},
		{"home/.git home/.claude/.agents-mode.yaml", "home/a/b", "home/a/b"},
		{"home/.git", "home", ""},
	} {
		d := newDisk(t)
		d.mkdir(c.dir)
		for name := range strings.FieldsSeq(c.files) {
			d.write(name, "")
		}
		want := agentsmode.Location{Host: "claude", HostChoice: "given", Home: d.path("home")}
		if c.want != "" {
			want.Project = d.path(c.want)
		}
		got, err := agentsmode.Locate(agentsmode.Options{
			Host: "claude", Dir: d.path(c.dir), Env: []string{"HOME=" + want.Home, "USERPROFILE=" + want.Home},
		})
		if err != nil {
			t.Fatal(err)
		}
		equal(t, c.files, [2]string{want.Project, want.Home}, [2]string{got.Project, got.Home})
	}
}

func foundRanks(cfg *agentsmode.Config) (ranks []agentsmode.Rank) {
	for _, f := range cfg.Files() {
		if f.Found {
			ranks = append(ranks, f.Rank)
		}
	}
	return ranks
}

func TestOneFileIsOneLayer(t *testing.T) {
	d := newDisk(t)
	d.write("home/.claude/.agents-mode.yaml", "mcpMode: force\n")
	d.link("home/project/.claude", "home/.claude")
	d.link("home/.agents-mode.yaml", "home/.claude/.agents-mode.yaml")
	d.link("home/project/.agents-mode.yaml", "nowhere")
	d.link("alias", "home")
	opts := d.options("claude")
	equal(t, "through links", []agentsmode.Rank{"local"}, foundRanks(mustLoad(t, opts)))
	opts.Project = d.path("alias")
	equal(t, "home as the project", []agentsmode.Rank{"global"}, foundRanks(mustLoad(t, opts)))
}

func TestErrorsOfAllFilesComeTogether(t *testing.T) {
	d := newDisk(t)
	d.mkdir("home/project/.claude/.agents-mode.yaml")
	d.write("home/project/.agents-mode.yaml", "mcpMode: never\n")
	d.write("home/.agents-mode.yaml", strings.Repeat("#", maxBytes+1))
	_, err := agentsmode.Load(d.options("claude"))
	equal(t, "errors", []string{"0:0 unreadable", "1:10 invalid-value", "1:1 limit"}, places(diag.From(err)))
	equal(t, "path", d.path("home/project/.claude/.agents-mode.yaml"), diag.From(err)[0].Path)
}

func TestDeviceInTheFilesPlace(t *testing.T) {
	d := newDisk(t)
	if err := os.Symlink(os.DevNull, d.path("home/.agents-mode.yaml")); err != nil || !filepath.IsAbs(os.DevNull) {
		t.Skip("cannot link to a device here")
	}
	if _, err := agentsmode.Load(d.options("claude")); !errors.Is(err, diag.CodeUnreadable) || !strings.Contains(err.Error(), "device") {
		t.Errorf("got %v", err)
	}
}

func TestLoadFile(t *testing.T) {
	d := newDisk(t)
	for _, name := range []string{"project/.qwen/.agents-mode.yaml", "project/.agents-mode.yaml", ".qwen/.agents-mode.yaml", ".claude/.agents-mode", ".agents-mode.yaml", "draft.yaml"} {
		d.write("home/"+name, "mcpMode: force\n")
	}
	opts := d.options("claude")
	opts.Dir = d.path("home")
	for name, want := range map[string]string{
		"project/.qwen/.agents-mode.yaml": "qwen [local shared-project global shared-global]",
		"project/.agents-mode.yaml":       "claude [shared-project global-legacy shared-global]",
		".qwen/.agents-mode.yaml":         "qwen [global shared-global]",
		".agents-mode.yaml":               "claude [shared-global]",
		"draft.yaml":                      "claude [shared-project]",
	} {
		cfg, err := agentsmode.LoadFile(name, opts)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, name, want, fmt.Sprint(cfg.Host(), " ", foundRanks(cfg)))
		equal(t, name, d.path("home/"+name), cfg.Origin("mcpMode").Path)
	}
	if _, err := agentsmode.LoadFile("missing.yaml", opts); !errors.Is(err, diag.CodeNotFound) {
		t.Errorf("a missing file gives %v", err)
	}
}

func TestClaudeProfileIsCodexsAlone(t *testing.T) {
	const text = "externalClaudeProfile: sonnet-high\n"
	for _, h := range hostFolders {
		d := newDisk(t)
		file := "home/project/" + h.project + "/.agents-mode.yaml"
		d.write(file, text)
		d.write("home/.agents-mode.yaml", text)
		cfg := mustLoad(t, d.options(h.host))
		if h.host == "codex" {
			equal(t, "codex", values{"externalClaudeProfile": "sonnet-high"}, setValues(cfg))
			continue
		}
		equal(t, "values", values{}, setValues(cfg))
		equal(t, "steps", []string{"1:1 migrated"}, places(cfg.Migrations()))
		d.link("home/.codex/.agents-mode.yaml", file)
		equal(t, "steps once Codex reads it too", nil, places(mustLoad(t, d.options(h.host)).Migrations()))
	}
}

func TestRealFilesLoadOnEveryHost(t *testing.T) {
	files, _ := filepath.Glob("../../shared/data/agents-mode/*.yaml")
	if len(files) == 0 {
		t.Skip("the real files are not beside this checkout")
	}
	equal(t, "files", 13, len(files))
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, h := range hostFolders {
			d := newDisk(t)
			d.write("home/project/"+h.project+"/.agents-mode.yaml", string(data))
			cfg := mustLoad(t, d.options(h.host))
			// Each holds the defaults of its day, which migrate to today's.
			want := mustNew(t, h.host).Settings()
			if h.host == "codex" && strings.Contains(string(data), "\nexternalClaudeProfile:") {
				want.ExternalClaudeProfile = "sonnet-high"
			}
			equal(t, file, want, cfg.Settings())
			equal(t, file, "local", cfg.Origin("mcpMode").Rank)
			equal(t, file, values{}, unknownValues(cfg))
		}
	}
}
