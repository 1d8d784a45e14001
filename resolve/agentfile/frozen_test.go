package agentfile_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
)

// The sample is as the first release installs it. Never change it.
func TestARoleOfTheFirstReleaseIsStillKnownAsOurs(t *testing.T) {
	project := t.TempDir()
	if err := os.CopyFS(filepath.Join(project, ".claude", "agents"), os.DirFS("testdata/frozen")); err != nil {
		t.Fatal(err)
	}
	cfg, err := agentsmode.Load(agentsmode.Options{Project: project, Home: t.TempDir(), Env: []string{}})
	if err != nil {
		t.Fatal(err)
	}
	if roles := agentfile.ReadDefinitions(cfg).Roles(); len(roles) != 1 || roles[0].Err != nil || roles[0].Writes() {
		t.Errorf("read as %+v", roles)
	}
	installed, err := agentfile.InstallRoles(t.Context(), cfg)
	if err != nil || slices.ContainsFunc(installed, func(i agentfile.Installed) bool { return i.Outcome == agentfile.InstallKept }) {
		t.Errorf("got %+v, %v", installed, err)
	}
}
