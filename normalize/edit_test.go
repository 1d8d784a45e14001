package normalize_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/normalize"
	"github.com/agentsmode/agents-mode/preset"
)

func TestEditsInEveryScope(t *testing.T) {
	for scope, name := range scopeFiles {
		t.Run(string(scope), func(t *testing.T) {
			w := newWorld(t)
			want := w.values(w.opts.Host)
			report, err := normalize.Unset(t.Context(), "mcpMode", w.in(scope))
			w.must(err)
			w.equal(false, report.Changed)
			w.wantOnly()

			w.equal(w.path(name), w.set(scope, "mcp-mode", "FORCE").Path)
			w.wantText(name, markerLine, "mcpMode: force", "!parallelMode")
			w.wantCanonical(name)

			_, err = normalize.Fork(t.Context(), "balanced", "mine", w.in(scope))
			w.must(err)
			for key, value := range maps.Clone(want) {
				if lane, ok := strings.CutPrefix(key, "externalPriorityProfiles.balanced."); ok {
					want["externalPriorityProfiles.mine."+lane] = value
				}
			}
			_, err = normalize.Unset(t.Context(), "mcpMode", w.in(scope))
			w.must(err)
			w.equal(want, w.values(w.opts.Host))
			w.wantCanonical(name)
			w.wantOnly(name)
		})
	}
}

func TestUnsetMakesAFileSparseAndNamesTheDecider(t *testing.T) {
	w := newWorld(t, localFile, "# why\nmcpMode: auto\ndelegationMode: force\n", globalFile, "mcpMode: force\n")
	w.wantDiagnostic(w.set(normalize.ScopeGlobal, "delegationMode", "auto").Diagnostics, diag.SeverityWarning, diag.CodeMasked, w.path(localFile))
	report, err := normalize.Unset(t.Context(), "mcpMode", w.in(""))
	w.must(err)
	w.wantDiagnostic(report.Diagnostics, diag.SeverityNote, diag.CodeMasked, w.path(globalFile))
	w.load()
	w.wantText(localFile, markerLine, "# why", "!mcpMode")
}

func TestAnEditWarnsOfAnUndefinedProfile(t *testing.T) {
	w := newWorld(t)
	w.wantDiagnostic(w.set("", "externalPriorityProfile", "balancd").Diagnostics, diag.SeverityWarning, diag.CodeUnknownProfile, `"balanced"`)
	_, err := normalize.Fork(t.Context(), "balanced", "mine", w.in(""))
	w.must(err)
	w.equal(diag.List{}, w.set("", "externalPriorityProfile", "mine").Diagnostics)
	report, err := normalize.Unset(t.Context(), "externalPriorityProfiles.mine", w.in(""))
	w.must(err)
	w.wantDiagnostic(report.Diagnostics, diag.SeverityWarning, diag.CodeUnknownProfile, "mine")
}

func TestAnEditCarriesALegacyFileForward(t *testing.T) {
	w := newWorld(t, localLegacy, untidy)
	w.set("", "delegationMode", "force")
	w.wantText(localFile, "# mine\nmcpMode: force", "delegationMode: force")
	w.equal(untidy, w.read(localLegacy))
}

func TestAnyValueStaysOneValue(t *testing.T) {
	w := newWorld(t, localFile, markerLine+"mcpMode: auto\n# about the note\nnote: old  # inline\n")
	for _, value := range []string{
		"a\nmcpMode: force", "a: b", "a # b", "#", `"`, "'", `it's "so"`, `\n`, "", " padded ", "\r\n", "\t", "\x00\x1b\x7f",
		"---", "...", "- a", "[a, b]", "{a: b}", "*a", "&a b", "!tag", "|", ">", "null", "~", "true", "no", "1", "0x1F", "1e3",
		"2026-01-01", "1:30", "<<", "=", "%", "@", "`", "?", "é\u0085\u2028\ufeff\u00a0😀", "# agents-mode: sparse",
	} {
		w.set("", "note", value)
		var got map[string]any
		w.must(yaml.Unmarshal([]byte(w.read(localFile)), &got))
		w.equal(map[string]any{"mcpMode": "auto", "note": value}, got)
		w.wantText(localFile, "# about the note\nnote:", "# inline")

		// A key of ours takes the text as one value too, or refuses it.
		before := w.read(localFile)
		if _, err := normalize.Set(t.Context(), "reserveResolver", "wrapper:tools/"+value+"x", w.in("")); err != nil {
			w.equal(before, w.read(localFile))
			continue
		}
		w.must(yaml.Unmarshal([]byte(w.read(localFile)), &got))
		w.equal(map[string]any{"mcpMode": "auto", "note": value, "reserveResolver": "wrapper:tools/" + value + "x"}, got)
		w.write(localFile, before)
	}
}

func TestAnInvalidEditChangesNothing(t *testing.T) {
	for _, files := range [][]string{nil, {localFile, untidy}} {
		w := newWorld(t, files...)
		before := w.files()
		refused := func(err error, text string) {
			t.Helper()
			if err == nil || !strings.Contains(diag.From(err).Text(), text) {
				t.Errorf("want an error with %q, got %v", text, err)
			}
			w.equal(before, w.files())
		}
		for _, c := range [][3]string{
			{"mcpMode", "forse", "force"}, {"mcpMode", "", "mcpMode"}, {"mcpMode", "force\nparallelMode: force", "mcpMode"},
			{"mcpMod", "force", "mcpMode"}, {"", "x", "key"}, {"note", "\xff", "UTF-8"},
			{"externalOpinionCounts.review.security", "0", "0"}, {"externalClaudeProfile", "opus-max", "codex"},
			{"externalPriorityProfiles.balanced.review.security", "codex", "fork"},
		} {
			_, err := normalize.Set(t.Context(), c[0], c[1], w.in(""))
			refused(err, c[2])
		}
		for _, c := range [][3]agentsmode.Profile{
			{"balanced", "Balanced", "in use"}, {"balanced", "gemini-crosscheck", "once shipped"},
			{"balancd", "mine", "balanced"}, {"balanced", "a.b", "a.b"}, {"balanced", "", "remedy"},
		} {
			_, err := normalize.Fork(t.Context(), c[0], c[1], w.in(""))
			refused(err, string(c[2]))
		}
		_, err := normalize.Set(t.Context(), "mcpMode", "force", w.in("globl"))
		refused(err, "global")
		_, err = normalize.Install(t.Context(), normalize.InstallOptions{EditOptions: w.in(""), Values: agentsmode.Settings{MCPMode: "forse"}})
		refused(err, "force")
	}
}

func TestAnEditMendsOneErrorOfSeveral(t *testing.T) {
	const (
		other = "parallelMode: nope # stays\n"
		count = "externalOpinionCounts.review.security"
		unset = ""
	)
	for _, c := range []struct{ name, key, value, before, after string }{
		{"scalar", "mcpMode", "force", "# a\nmcp_mode: forse  # b\n" + other, "# a\nmcp_mode: force  # b\n" + other},
		{"list", "mcpMode", "force", "mcpMode:\n- a # b\n- c\n" + other, "mcpMode: force\n# b\n" + other},
		{"block scalar", "mcpMode", "force", "mcpMode: |\n  a\n\n  # b\n" + other, "mcpMode: force\n" + other},
		{"trailing comma", "mcpMode", "force", "mcpMode: a, b,\n" + other, "mcpMode: force\n" + other},
		{"syntax", "mcpMode", "force", "mcpMode: a: b\n" + other, "mcpMode: force\n" + other},
		{"repeat", "mcpMode", "force", "mcpMode: auto\n" + other + "mcpMode: force # b\n", "mcpMode: force\n" + other + "# b\n"},
		{"CRLF", "mcpMode", "force", "\ufeffmcpMode: x\r\nparallelMode: y\r\n", "\ufeffmcpMode: force\r\nparallelMode: y\r\n"},
		{"nested", count, "2", "externalOpinionCounts:\n  review.security: 0\n  review.pre-pr: 0\n", "externalOpinionCounts:\n  review.security: 2\n  review.pre-pr: 0\n"},
		{"flow", count, "2", "externalOpinionCounts: {review.security: 0, review.pre-pr: 0} # a\n", "externalOpinionCounts: {review.security: 2, review.pre-pr: 0} # a\n"},
		{"flow value", "mcpMode", "force", `{mcpMode: {a: ["}", 'it''s, ]']}, parallelMode: x}` + "\n", "{mcpMode: force, parallelMode: x}\n"},
		{"flow repeat", "mcpMode", "force", "{mcpMode: x, mcpMode: y, parallelMode: x}\n", "{mcpMode: force, parallelMode: x}\n"},
		{"JSON", "mcpMode", "force", "{\n \"mcpMode\": [\n  1\n ],\n \"parallelMode\": 1\n}\n", "{\n \"mcpMode\": force,\n \"parallelMode\": 1\n}\n"},
		{"foreign", "note", "a: b", "note: a: b\n" + other, "note: \"a: b\"\n" + other},
		{"unset", "mcpMode", unset, "mcpMode: forse\n" + other, markerLine + other},
		{"unset in flow", "mcpMode", unset, "{mcpMode: x, parallelMode: x}\n", markerLine + "{parallelMode: x}\n"},
		{"unset a map", "externalOpinionCounts", unset, "externalOpinionCounts:\n  review.security: 0\n" + other, markerLine + other},
		{"unset in a fence", "mcpMode", unset, "```yaml\nmcpMode: x\n" + other + "```\n", "```yaml\n" + markerLine + other + "```\n"},
		{"refused: mends nothing", "mcpMode", "force", "mcpMode: auto\n" + other, ""},
		{"refused: key is absent", "mcpMode", "force", other, ""},
		{"refused: breaks an alias", "mcpMode", "force", "mcpMode: &a x\nnote: *a\n" + other, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, localFile, c.before)
			edit := func() (normalize.Report, error) { return normalize.Set(t.Context(), c.key, c.value, w.in("")) }
			if c.value == unset {
				edit = func() (normalize.Report, error) { return normalize.Unset(t.Context(), c.key, w.in("")) }
			}
			report, err := edit()
			if c.after == "" {
				w.wantDiagnostic(diag.From(err), diag.SeverityError, diag.CodeInvalidValue, "nope")
				w.equal(c.before, w.read(localFile))
				return
			}
			w.must(err)
			w.equal(c.after, w.read(localFile))
			w.equal(1, len(report.Diagnostics.Filter(diag.SeverityError)))
		})
	}
	t.Run("the last error", func(t *testing.T) {
		w := newWorld(t, localFile, "mcp_mode: forse # mine\n")
		w.set("", "mcpMode", "force")
		w.wantText(localFile, "# mine\nmcpMode: force")
		w.wantCanonical(localFile)
	})
}

func TestSetChangesOnlyThatKeysLines(t *testing.T) {
	w := newWorld(t, codexLocal, "# header\n\nmcpMode: auto # mine\nnote: |\n  text\n# footer\n")
	w.opts.Host = agentsmode.HostCodex
	w.load()
	_, err := normalize.Fork(t.Context(), "balanced", "mine", w.in(""))
	w.must(err)
	canonical := w.read(codexLocal)
	others := []string{"auto", "force", "true", "false", "2", "codex", "claude", "internal", "mine", "claude-wrapper", "project", "neutral",
		"pinned-top-pro", "runtime-default", "gpt-5.5-fast", "opus-max", "sonnet-high"}
	for key, old := range w.values(w.opts.Host) {
		if strings.HasPrefix(key, "externalPriorityProfiles.") && !strings.Contains(key, ".mine.") {
			continue // shipped orders cannot be set
		}
		i := slices.IndexFunc(others, func(value string) bool { return value != old && new(agentsmode.Settings).Set(key, value) == nil })
		if i < 0 {
			t.Fatalf("no other value for %s", key)
		}
		w.write(codexLocal, canonical)
		w.set("", key, others[i])
		before, after := strings.Split(canonical, "\n"), strings.Split(w.read(codexLocal), "\n")
		w.equal(len(before), len(after))
		var changed []string
		for n := range min(len(before), len(after)) {
			if name, _, _ := strings.Cut(strings.TrimSpace(after[n]), ":"); before[n] != after[n] {
				changed = append(changed, name)
			}
		}
		if len(changed) != 1 || !strings.HasSuffix(key, changed[0]) {
			t.Errorf("setting %s changed the lines of %q", key, changed)
		}
	}
	for key, value := range map[string]string{
		"externalOverflowLanes": "review.security", "defaultReasoningEffort": "high", "agentReasoningEffortOverrides.qa-engineer": "low", "extra": "x",
	} {
		w.write(codexLocal, canonical)
		w.set("", key, value)
		kept := slices.DeleteFunc(strings.SplitAfter(w.read(codexLocal), "\n"), func(line string) bool {
			name, _, isKey := strings.Cut(strings.TrimSpace(line), ":")
			return isKey && slices.Contains(strings.Split(key, "."), name)
		})
		w.equal(canonical, strings.Join(kept, ""))
	}
}

func TestDisablingReserveShowsInTheOrders(t *testing.T) {
	w := newWorld(t)
	installed := string(w.install(normalize.InstallOptions{}, "").After)
	resolver := w.value("reserveResolver")
	w.set("", "reserveResolver", "disabled")
	w.wantText(localFile, "!reserve]")
	w.set("", "reserveResolver", resolver)
	w.equal(installed, w.read(localFile))
}

func TestInstallInEveryScope(t *testing.T) {
	for scope, name := range scopeFiles {
		t.Run(string(scope), func(t *testing.T) {
			w := newWorld(t)
			want := w.values(w.opts.Host)
			want["mcpMode"] = "force"
			w.install(normalize.InstallOptions{Values: agentsmode.Settings{MCPMode: "force"}}, scope)
			w.equal(want, w.values(w.opts.Host))
			w.wantCanonical(name)
			w.equal(scope != normalize.ScopeProject, strings.Contains(w.read(name), "parallelMode"))
			if scope == normalize.ScopeGlobal {
				w.wantOnly(name, sharedFile)
				w.equal(markerLine, w.read(sharedFile))
			} else {
				w.wantOnly(name)
			}
			w.equal(false, w.install(normalize.InstallOptions{}, scope).Changed)
		})
	}
}

func TestInstallAPreset(t *testing.T) {
	w := newWorld(t, globalFile, "mcpMode: force\n")
	report := w.install(normalize.InstallOptions{Preset: preset.Default}, "")
	w.wantDiagnostic(report.Diagnostics, diag.SeverityNote, diag.CodeMasked, w.path(globalFile))
	w.equal("auto", w.value("mcpMode"))

	const own = untidy + "note: kept\nexternalPriorityProfiles: {mine: {review.docs: [codex]}}\nexternalOpinionCounts: {review.docs: 2, review.security: 2}\n"
	for _, name := range []string{localFile, localLegacy} {
		w := newWorld(t, name, own)
		report := w.install(normalize.InstallOptions{Preset: preset.Default}, "")
		w.wantDiagnostic(report.Diagnostics, diag.SeverityWarning, diag.CodeExists, "--force")
		w.equal("force", w.value("mcpMode"))

		report = w.install(normalize.InstallOptions{Preset: preset.Default, Force: true}, "")
		w.equal(true, strings.HasPrefix(report.Backup, w.opts.State))
		w.wantText(localFile, "# mine\nmcpMode: auto", "note: kept", "review.docs: [codex]", "review.docs: 2", "review.security: 1")
	}
}
