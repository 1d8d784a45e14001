package agentsmode_test

import (
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
)

func TestGivenLayersStandAtTheirRanks(t *testing.T) {
	d := newDisk(t)
	opts := d.options(agentsmode.HostClaude)
	writeFile(t, opts.Project, ".agents-mode.yaml", "delegationMode: manual\nmcpMode: force\nparallelMode: force\n")
	opts.Override.ParallelMode = agentsmode.ModeAuto
	opts.Layers = []agentsmode.Layer{
		{Rank: agentsmode.RankSharedProject, Path: "tenant", Data: []byte("\ndelegationMode: force\n")},
		{Rank: agentsmode.RankGlobal, Path: "plan", Data: []byte("mcpMode: auto\n")},
		{Rank: agentsmode.RankOverride, Path: "typed", Settings: agentsmode.Settings{ParallelMode: agentsmode.ModeManual}},
	}
	cfg := mustLoad(t, opts)
	equal(t, "above the file of its rank", "tenant:2", cfg.Origin("delegationMode").Place())
	equal(t, "below a higher file", "plan", cfg.Origin("mcpMode").Shadows[0].Path)
	equal(t, "below Override", "typed", cfg.Origin("parallelMode").Shadows[0].Path)

	writeFile(t, opts.Project, ".codex/.agents-mode.yaml", "delegationMode: [broken")
	opts.Host, opts.NoFiles = "", true
	alone := mustLoad(t, opts)
	equal(t, "without files", "plan:1", alone.Origin("mcpMode").Place())
	equal(t, "host", agentsmode.HostDefault, alone.Location().HostChoice)
	equal(t, "project", opts.Project, alone.Location().Project)
	equal(t, "state", cfg.Location().State, alone.Location().State)
	equal(t, "files", 2, len(alone.Files()))
}
