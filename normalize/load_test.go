package normalize_test

import (
	"os"
	"testing"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/normalize"
)

const untidy = "# mine\nmcp_mode: Force\n"

func TestFillingLeavesLowerLayersVisible(t *testing.T) {
	for _, lower := range []string{localLegacy, projectFile, globalFile, globalLegacy, sharedFile} {
		t.Run(lower, func(t *testing.T) {
			w := newWorld(t, localFile, untidy, lower, markerLine+"delegationMode: force\nexternalOpinionCounts: {review.security: 2}\n")
			w.load()
			w.wantText(localFile, "# mine\nmcpMode: force", "\nparallelMode:", "review.pre-pr: 1", "!delegationMode", "!review.security: 1", "!externalClaudeProfile")
		})
	}
	t.Run("program", func(t *testing.T) {
		w := newWorld(t, localFile, untidy)
		w.must(w.opts.Program.Set("delegationMode", "force"))
		w.load()
		w.wantText(localFile, "parallelMode", "!delegationMode")
	})
	t.Run("a file linked into two hosts", func(t *testing.T) {
		w := newWorld(t, localFile, untidy, codexGlobal, "delegationMode: force\n")
		w.link(codexLocal, localFile)
		w.load()
		w.wantText(localFile, "parallelMode", "externalClaudeProfile", "!delegationMode")
	})
	t.Run("a new file in a folder that two hosts share", func(t *testing.T) {
		w := newWorld(t, "project/.claude/other", "", codexGlobal, "delegationMode: force\n")
		w.link("project/.agents", "project/.claude")
		w.install(normalize.InstallOptions{}, normalize.ScopeLocal)
		w.wantText(localFile, "parallelMode", "!delegationMode")
	})
	t.Run("a broken layer may set anything", func(t *testing.T) {
		w := newWorld(t, localFile, untidy, globalFile, "delegationMode: [\n")
		reports, err := normalize.Layers(t.Context(), normalize.FileOptions{Options: w.opts, Write: true})
		w.wantDiagnostic(diag.From(err), diag.SeverityError, diag.CodeSyntax, w.path(globalFile))
		w.equal(1, len(reports))
		w.wantText(localFile, "mcpMode: force", "!delegationMode")
	})
}

func TestSparseFilesAreTidiedButNotFilled(t *testing.T) {
	for name, content := range map[string]string{localFile: markerLine + untidy, projectFile: untidy} {
		w := newWorld(t, name, content)
		w.load()
		w.wantText(name, "mcpMode: force", "!parallelMode")
	}
	w := newWorld(t, localFile, untidy)
	_, err := normalize.Layers(t.Context(), normalize.FileOptions{Options: w.opts, Write: true, Sparse: true})
	w.must(err)
	w.load()
	w.wantText(localFile, markerLine, "mcpMode: force", "!parallelMode")
}

func TestANamedFileIsJudgedByItsPath(t *testing.T) {
	w := newWorld(t, codexLocal, untidy, "loose.yaml", untidy, codexGlobal, "delegationMode: force\n")
	for name, parts := range map[string][]string{
		codexLocal: {"externalClaudeProfile", "!delegationMode"}, "loose.yaml": {"!externalClaudeProfile", "delegationMode"},
	} {
		for _, write := range []bool{false, true} {
			w.equal(untidy, w.read(name))
			report, err := normalize.File(t.Context(), w.path(name), normalize.FileOptions{Options: w.opts, Write: write})
			w.must(err)
			w.equal([]bool{true, write}, []bool{report.Changed, report.Written})
		}
		w.wantText(name, parts...)
	}
}

func TestACanonicalFileIsNotWritten(t *testing.T) {
	w := newWorld(t, localFile, untidy, globalFile, "delegationMode: force\n")
	w.load()
	then := time.Unix(1e9, 0)
	w.must(os.Chtimes(w.path(localFile), then, then))
	w.must(os.Chtimes(w.path(globalFile), then, then))
	_, reports, err := normalize.Load(t.Context(), w.opts)
	w.must(err)
	w.equal(0, len(reports))
	w.equal(false, w.set(normalize.ScopeLocal, "mcpMode", "force").Written)
	for _, name := range []string{localFile, globalFile} {
		info, err := os.Stat(w.path(name))
		w.must(err)
		w.equal(then, info.ModTime())
	}
}

func TestLegacyFiles(t *testing.T) {
	for legacy, current := range map[string]string{localLegacy: localFile, globalLegacy: globalFile} {
		w := newWorld(t, legacy, untidy)
		w.equal(0, len(w.load()))
		w.wantText(current, "# mine\nmcpMode: force")
		w.wantCanonical(current)
		w.equal(0, len(w.load()))

		w.write(current, markerLine)
		w.wantDiagnostic(w.load(), diag.SeverityWarning, diag.CodeLegacyFile, "mcpMode")
		_, err := normalize.File(t.Context(), w.path(legacy), normalize.FileOptions{Options: w.opts, Write: true})
		w.wantDiagnostic(diag.From(err), diag.SeverityError, diag.CodeUnwritable, "legacy")
		w.equal(map[string]string{legacy: untidy, current: markerLine}, w.files())
	}
}

func TestAReadLeavesTrackedFilesAlone(t *testing.T) {
	for name, prepare := range map[string]func(*world){
		localFile:             func(w *world) { w.track("project") },
		localLegacy:           func(w *world) { w.track("project") },
		"dotfiles/claude.yml": func(w *world) { w.track("dotfiles"); w.link(globalFile, "dotfiles/claude.yml") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, name, untidy)
			prepare(w)
			w.wantDiagnostic(w.load(), diag.SeverityNote, diag.CodeNotCanonical, "normalize --write")
			w.equal(map[string]string{name: untidy}, w.files())

			_, err := normalize.Layers(t.Context(), normalize.FileOptions{Options: w.opts, Write: true})
			w.must(err)
			if name == localLegacy {
				name = localFile
			}
			w.wantText(name, "mcpMode: force", "!parallelMode")
			w.equal(0, len(w.load()))
		})
	}
	t.Run("an untracked file in a repository", func(t *testing.T) {
		w := newWorld(t, "project/README", "")
		w.track("project")
		w.write(localFile, untidy)
		w.load()
		w.wantText(localFile, "parallelMode")
	})
	t.Run("a tracked file that was deleted", func(t *testing.T) {
		w := newWorld(t, localFile, untidy)
		w.track("project")
		w.must(os.Rename(w.path(localFile), w.path(localLegacy)))
		w.load()
		w.wantOnly(localLegacy)
	})
}

func TestAReadTouchesOnlyFilesThatSupplyAValue(t *testing.T) {
	w := newWorld(t)
	w.load()
	w.wantOnly()

	w = newWorld(t, globalFile, untidy, sharedFile, untidy, codexGlobal, untidy)
	w.load()
	w.wantOnly(globalFile, sharedFile, codexGlobal)
	w.wantCanonical(globalFile)
	w.equal([]string{untidy, untidy}, []string{w.read(sharedFile), w.read(codexGlobal)})
}

func TestAReadWritesNothingIfALayerIsBroken(t *testing.T) {
	w := newWorld(t, globalFile, untidy, localFile, "delegation_mode: forse\n")
	before := w.files()
	_, _, err := normalize.Load(t.Context(), w.opts)
	w.wantDiagnostic(diag.From(err), diag.SeverityError, diag.CodeInvalidValue, "forse")
	w.equal(before, w.files())
}

func TestAReadGoesAheadWithoutWriting(t *testing.T) {
	t.Parallel()
	for code, hinder := range map[diag.Code]func(*world){
		diag.CodeUnwritable: func(w *world) { w.must(os.Chmod(w.path(localFile), 0o444)) },
		diag.CodeLocked: func(w *world) {
			unlock, err := safefile.Lock(w.Context(), w.path(localFile), w.opts.State, time.Second)
			w.must(err)
			w.Cleanup(unlock)
		},
	} {
		w := newWorld(t, localFile, untidy)
		hinder(w)
		w.wantDiagnostic(w.load(), diag.SeverityWarning, code, w.path(localFile))
		w.equal(map[string]string{localFile: untidy}, w.files())
	}
}

func TestBackups(t *testing.T) {
	const retired = "mcpMode: force\nexternalClaudeSecretMode: auto\n"
	w := newWorld(t, localFile, retired)
	_, reports, err := normalize.Load(t.Context(), w.opts)
	w.must(err)
	saved, err := os.ReadFile(reports[0].Backup)
	w.must(err)
	w.equal(retired, string(saved))
	w.wantOnly(localFile)
	w.equal("", w.set(normalize.ScopeLocal, "mcpMode", "auto").Backup) // only what was asked for changed
}

func TestLinks(t *testing.T) {
	for _, c := range []struct {
		name, link, target string
		scope              normalize.Scope
		written            bool
	}{
		{"a home file", globalFile, "dotfiles/claude.yml", normalize.ScopeGlobal, true},
		{"within the project", localFile, "project/policy.yml", normalize.ScopeLocal, true},
		{"out of the project", localFile, "elsewhere/policy.yml", normalize.ScopeLocal, false},
		{"onto a legacy file", globalFile, "home/.codex/.agents-mode", normalize.ScopeGlobal, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, c.target, untidy)
			w.link(c.link, c.target)
			warnings := w.load()
			_, err := normalize.Set(t.Context(), "delegationMode", "force", w.in(c.scope))
			w.wantOnly(c.target)
			if c.written {
				w.must(err)
				w.wantText(c.target, "delegationMode: force")
				return
			}
			w.wantDiagnostic(warnings, diag.SeverityWarning, diag.CodeUnwritable, "")
			w.wantDiagnostic(diag.From(err), diag.SeverityError, diag.CodeUnwritable, "")
			w.equal(untidy, w.read(c.target))
		})
	}
	t.Run("a folder out of the project", func(t *testing.T) {
		w := newWorld(t, "elsewhere/other", "")
		w.opts.Host = agentsmode.HostCodex
		w.link("project/.agents", "elsewhere")
		_, err := normalize.Set(t.Context(), "mcpMode", "force", w.in(""))
		w.wantDiagnostic(diag.From(err), diag.SeverityError, diag.CodeUnwritable, "out of the project")
		w.wantOnly("elsewhere/other")
	})
	t.Run("a file does not mask itself", func(t *testing.T) {
		w := newWorld(t, projectFile, untidy)
		w.link(localFile, projectFile)
		w.equal(diag.List{}, w.set(normalize.ScopeProject, "mcpMode", "auto").Diagnostics)
	})
}
