// Package agentsmodetest builds configs, decisions, opinions and folders for
// the tests of programs that embed agents-mode.
//
// Everything comes from the real loader and resolver, so a fixture cannot be a
// value that they would never give. Nothing here reads the environment or the
// real home folder, and all of it works in parallel tests.
package agentsmodetest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/preset"
)

// Local returns the host's file in the project, with some lines of YAML.
func Local(lines ...string) agentsmode.Layer { return file(agentsmode.RankLocal, lines) }

// Global returns the host's file in the home folder, with some lines of YAML.
func Global(lines ...string) agentsmode.Layer { return file(agentsmode.RankGlobal, lines) }

func file(rank agentsmode.Rank, lines []string) agentsmode.Layer {
	return agentsmode.Layer{Rank: rank, Path: string(rank) + ".yaml", Data: []byte(strings.Join(lines, "\n") + "\n")}
}

// Preset returns a preset's values as the lowest file, below [Local] and [Global].
// An unknown preset fails the test.
func Preset(t testing.TB, host agentsmode.Host, p preset.Preset) agentsmode.Layer {
	t.Helper()
	p, err := preset.Parse(string(p))
	check(t, err)
	return agentsmode.Layer{Rank: agentsmode.RankSharedGlobal, Path: string(p) + ".yaml", Settings: p.Settings(host)}
}

// Config merges layers as [agentsmode.New] does, and fails the test on an error.
// It logs any warning, such as one for a misspelled key.
func Config(t testing.TB, host agentsmode.Host, layers ...agentsmode.Layer) *agentsmode.Config {
	t.Helper()
	cfg, err := agentsmode.New(host, layers...)
	check(t, err)
	if warnings := cfg.Warnings(); len(warnings) > 0 {
		t.Logf("agentsmodetest: %s", warnings.Text())
	}
	return cfg
}

// Project lays out a temporary project and home folder, writes each layer to
// the file of its rank, and returns the options that load them and nothing
// else. The text is not checked, so it may be broken on purpose. A rank that
// has no file, or comes twice, fails the test.
func Project(t testing.TB, host agentsmode.Host, layers ...agentsmode.Layer) agentsmode.Options {
	t.Helper()
	host, err := agentsmode.ParseHost(string(host))
	check(t, err)
	root := t.TempDir()
	project, home := filepath.Join(root, "project"), filepath.Join(root, "home")
	check(t, os.Mkdir(project, 0o755))
	check(t, os.Mkdir(home, 0o755))
	opts := agentsmode.Options{Host: host, Project: project, Dir: project, Home: home, State: filepath.Join(root, "state"), Env: []string{}}
	for i, layer := range layers {
		if slices.ContainsFunc(layers[:i], func(other agentsmode.Layer) bool { return other.Rank == layer.Rank }) {
			t.Fatalf("agentsmodetest: two layers have the rank %q, which is one file; join them", layer.Rank)
		}
		Write(t, opts, layer)
	}
	return opts
}

// Write creates or replaces the file of a layer's rank, among the folders that
// [Project] returned. Use it to test a reload.
func Write(t testing.TB, opts agentsmode.Options, layer agentsmode.Layer) {
	t.Helper()
	host, err := agentsmode.ParseHost(string(opts.Host))
	check(t, err)
	files := layout.Files(string(host), opts.Project, opts.Home)
	i := slices.IndexFunc(files, func(f layout.File) bool { return f.Rank == string(layer.Rank) })
	if i < 0 {
		t.Fatalf("agentsmodetest: the rank %q has no file; use Local or Global, or set Program or Override in the options", layer.Rank)
	}
	data := layer.Data
	if data == nil {
		data, err = json.MarshalIndent(layer.Settings, "", "  ") // JSON is YAML
		check(t, err)
	}
	check(t, os.MkdirAll(filepath.Dir(files[i].Path), 0o755))
	check(t, os.WriteFile(files[i].Path, data, 0o644))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("agentsmodetest: %s", diag.From(err).Text())
	}
}
