package agentsmode_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// read reads text as Codex's project file.
func read(text string) (*agentsmode.Config, error) {
	return agentsmode.New(agentsmode.HostCodex, agentsmode.Layer{Rank: agentsmode.RankLocal, Path: "f.yaml", Data: []byte(text)})
}

func mustRead(t *testing.T, text string) *agentsmode.Config {
	t.Helper()
	cfg, err := read(text)
	if err != nil {
		t.Fatalf("%.300q: %v", text, err)
	}
	return cfg
}

func mustNew(t *testing.T, host agentsmode.Host, layers ...agentsmode.Layer) *agentsmode.Config {
	t.Helper()
	cfg, err := agentsmode.New(host, layers...)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func mustLoad(t *testing.T, opts agentsmode.Options) *agentsmode.Config {
	t.Helper()
	cfg, err := agentsmode.Load(opts)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

type values = map[string]string

// setValues returns the leaves that do not come from the defaults.
func setValues(cfg *agentsmode.Config) values {
	set := values{}
	for _, leaf := range cfg.Leaves("") {
		if leaf.Rank != agentsmode.RankDefaults {
			set[leaf.Key] = leaf.Value
		}
	}
	return set
}

func unknownValues(cfg *agentsmode.Config) values {
	unknown := values{}
	for key, value := range cfg.Unknown() {
		unknown[key] = string(value)
	}
	return unknown
}

// places returns "line:column code" for each diagnostic.
func places(list diag.List) (all []string) {
	for _, d := range list {
		all = append(all, fmt.Sprintf("%d:%d %s", d.Line, d.Column, d.Code))
	}
	return all
}

// disk is a temporary folder, with a home folder and a project inside that.
type disk struct {
	t    *testing.T
	root string
}

func newDisk(t *testing.T) disk {
	d := disk{t, t.TempDir()}
	d.mkdir("home/project")
	return d
}

func (d disk) path(name string) string { return filepath.Join(d.root, filepath.FromSlash(name)) }

func (d disk) options(host agentsmode.Host) agentsmode.Options {
	return agentsmode.Options{Host: host, Project: d.path("home/project"), Home: d.path("home"), Env: []string{}}
}

func (d disk) mkdir(name string) {
	d.t.Helper()
	if err := os.MkdirAll(d.path(name), 0o755); err != nil {
		d.t.Fatal(err)
	}
}

func (d disk) write(name, text string) {
	d.t.Helper()
	d.mkdir(filepath.Dir(name))
	if err := os.WriteFile(d.path(name), []byte(text), 0o644); err != nil {
		d.t.Fatal(err)
	}
}

func (d disk) link(name, target string) {
	d.t.Helper()
	d.mkdir(filepath.Dir(name))
	if err := os.Symlink(d.path(target), d.path(name)); err != nil {
		d.t.Skipf("cannot make links here: %v", err)
	}
}
