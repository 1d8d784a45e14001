package normalize_test

import (
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/normalize"
)

// packFile has comments in the packs' form, and values from their later versions.
const packFile = `delegationMode: auto  # allowed: auto | manual | force; default: auto
externalProvider: grok  # allowed here: grok | kimi | auto; default: auto; the first two only by name
externalPriorityProfiles: {}
externalCodexProfile: gpt-5.6-luna  # allowed: gpt-5.6-luna | default; default: gpt-6.2-sol-xhigh
`

func TestAReadLeavesAPacksFileAlone(t *testing.T) {
	const shared = "mcpMode: force  # allowed: auto | force; default: auto\n"
	for name, content := range map[string]string{
		"as written":            packFile,
		"saved on Windows":      "\uFEFF" + strings.ReplaceAll(packFile, "\n", "\r\n"),
		"with a user's changes": "# ours\n" + strings.ReplaceAll(packFile, "\n", " # why\n") + "mcp_mode:  Force",
		"with a comment of ours": packFile +
			"consultantMode: internal  # allowed: disabled | internal | external; default: disabled\n",
		"with only a comment that both write": shared,
	} {
		t.Run(name, func(t *testing.T) {
			for _, file := range []string{localFile, globalFile, sharedFile} {
				w := newWorld(t, file, content)
				_, reports, err := normalize.Load(t.Context(), w.opts)
				w.must(err)
				w.equal(0, len(reports))
				w.equal(map[string]string{file: content}, w.files())
			}
		})
	}
}

func TestAReadTidiesWhatOnlyLooksLikeAPacksFile(t *testing.T) {
	for name, content := range map[string]string{
		"it needs a migration": packFile + "externalGeminiWorkdirMode: neutral\n",
		"a user's own list":    "mcpMode: force  # allowed: alice | bob\n",
		"an unknown key's":     "mcpMode: force\nteamMode: auto  # allowed: force | auto; default: auto\n",
		"our own comments": "mcpMode: force  # allowed: auto | force; default: auto\n" +
			"consultantMode: internal  # allowed: disabled | internal | external; default: disabled\n",
		"our marker": markerLine + "mcp_mode: force  # allowed: auto | force; default: auto\n",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, localFile, content)
			w.load()
			w.wantCanonical(localFile)
		})
	}
}

func TestAPacksFileIsRewrittenOnlyOnRequest(t *testing.T) {
	w := newWorld(t, localFile, packFile)
	report, err := normalize.File(t.Context(), w.path(localFile), normalize.FileOptions{Options: w.opts})
	w.must(err)
	w.wantDiagnostic(report.Diagnostics, diag.SeverityNote, diag.CodeNotCanonical, "a read leaves it as it is")

	_, err = normalize.Layers(t.Context(), normalize.FileOptions{Options: w.opts, Write: true})
	w.must(err)
	w.wantText(localFile, "externalProvider: grok", "externalCodexProfile: gpt-5.6-luna", "parallelMode", "!allowed here")
}

func TestTidyingOnReadCanBeTurnedOff(t *testing.T) {
	variable := func(value string) func(*world) {
		return func(w *world) { w.opts.Env = append(w.opts.Env, "AGENTSMODE_NO_WRITE="+value) }
	}
	for name, c := range map[string]struct {
		prepare func(*world)
		tidies  bool
	}{
		"in a lower file":       {func(w *world) { w.write(sharedFile, "tidy_on_read: No\n") }, false},
		"by the program":        {func(w *world) { w.opts.Program.TidyOnRead = agentsmode.ToggleOff }, false},
		"by the variable":       {variable("1"), false},
		"not by a variable's 0": {variable("0"), true},
		"not by the process's variable, if Env is given": {func(w *world) { w.Setenv("AGENTSMODE_NO_WRITE", "1") }, true},
		"by the process's variable, if Env is nil": {func(w *world) {
			w.Setenv("AGENTSMODE_NO_WRITE", "1")
			w.opts.Env = nil
		}, false},
		"on again in a higher layer": {func(w *world) {
			w.write(sharedFile, "tidyOnRead: false\n")
			w.opts.Override.TidyOnRead = agentsmode.ToggleOn
		}, true},
		"by the variable, whatever the files say": {func(w *world) {
			w.write(sharedFile, "tidyOnRead: true\n")
			variable("1")(w)
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, localFile, untidy, globalLegacy, "parallelMode: force\n")
			c.prepare(w)
			before := w.files()
			w.load()
			if c.tidies {
				w.wantCanonical(localFile)
				return
			}
			w.equal(before, w.files())
			w.equal(true, w.set(normalize.ScopeLocal, "mcpMode", "auto").Written)
		})
	}
}
