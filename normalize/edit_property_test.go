package normalize_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
	"github.com/agentsmode/agents-mode/normalize"
)

type verb uint8

const (
	verbSet verb = iota
	verbUnset
	verbFork // of the profile key, under the name value
)

type edit struct {
	verb       verb
	key, value string
}

func set(key, value string) edit { return edit{verbSet, key, value} }

func unset(key string) edit { return edit{verb: verbUnset, key: key} }

func (e edit) onBytes(src []byte, opts normalize.Options) ([]byte, diag.List, error) {
	switch e.verb {
	case verbSet:
		return normalize.SetSource(src, e.key, e.value, opts)
	case verbUnset:
		return normalize.UnsetSource(src, e.key, opts)
	default:
		return normalize.ForkSource(src, agentsmode.Profile(e.key), agentsmode.Profile(e.value), opts)
	}
}

// onFile sets or unsets.
func (e edit) onFile(w *world, scope normalize.Scope) error {
	if e.verb == verbUnset {
		_, err := normalize.Unset(w.Context(), e.key, w.in(scope))
		return err
	}
	_, err := normalize.Set(w.Context(), e.key, e.value, w.in(scope))
	return err
}

// subject returns the key that the edit is about, and whether it is one of ours.
func (e edit) subject() (string, bool) {
	key := e.key
	if e.verb == verbFork {
		key = "externalPriorityProfiles." + e.value
	}
	if canonical, err := agentsmode.ParseKey(key); err == nil {
		return canonical, true
	}
	return key, false
}

func TestInvariantsOfGeneratedEdits(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		opts := normalize.Options{Host: drawOne(t, append(agentsmode.Hosts(), "")...)}
		opts.Sparse = rapid.Bool().Draw(t, "sparse")
		if rapid.Bool().Draw(t, "layer") {
			opts.Below = []agentsmode.Layer{{Rank: agentsmode.RankGlobal, Data: []byte(drawFile(t).String())}}
		}
		file := drawFile(t)
		if rapid.Bool().Draw(t, "section") {
			file = drawOwnSections(t)
		}
		src := drawEncoding(t, file.String())
		for range 3 {
			e := drawEdit(t, src)
			out, err := checkEdit(t, src, e, opts)
			if errors.Is(err, diag.CodeUnsafe) && !strings.Contains(file.String(), "*a") {
				t.Fatalf("%v is refused, though nothing is shared: %v\n%s", e, err, src)
			}
			if err == nil {
				src = out
			}
		}
	})
}

func TestGeneratedFileWithAnErrorTakesNoOtherEdit(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		valid := drawFile(t).String()
		src := drawEncoding(t, valid+drawOne(t, "externalModelMode: sometimes\n", "broken: [1,\n", "broken: *nowhere\n"))
		e := drawEdit(t, []byte(valid))
		if out, err := checkEdit(t, src, e, normalize.Options{}); err == nil {
			t.Fatalf("%v made %q of %q", e, out, src)
		}
	})
}

// drawOwnSections returns a file of nested own keys, which drawFile gives but seldom.
func drawOwnSections(t *rapid.T) *genFile {
	f := &genFile{t: t, step: drawOne(t, "  ", "    ", " ", "\t")}
	section := func(string) genEntry {
		return genEntry{entries: drawEntries(t, 4, []string{"limits", "'a key'", "a.b", "leaf"}, func(string) genEntry {
			return drawTopValue(t, "own")
		})}
	}
	f.block(drawEntries(t, 2, []string{"team", "zone"}, section), "", true)
	return f
}

// drawEdit returns an edit of one of our keys, or at or near an own key of src.
func drawEdit(t *rapid.T, src []byte) edit {
	if rapid.IntRange(0, 3).Draw(t, "ours") == 3 {
		return drawOne(t, set("mcp_mode", "force"), set("reserveResolver", "disabled"), set("routing.MID.model", "m"),
			set("externalOpinionCounts.review.pre-pr", "4"), unset("mcpMode"), unset("routing"), unset("adapters.mine"),
			edit{verbFork, "balanced", "copy"}, edit{verbFork, "mine", "copy"})
	}
	cfg, err := agentsmode.New(agentsmode.HostCodex, agentsmode.Layer{Data: src})
	if err != nil {
		t.Fatalf("%q does not load: %v", src, err)
	}
	names := strings.Split(drawOne(t, append(slices.Sorted(maps.Keys(ownLeaves(cfg))), "team.new")...), ".")
	names = names[:max(1, len(names)-drawOne(t, 0, 0, 1, 2))]
	key := strings.Join(names, ".") + drawOne(t, "", "", ".new", ".new.deeper")
	if rapid.IntRange(0, 2).Draw(t, "unset") == 2 {
		return unset(key)
	}
	return set(key, drawOne(t, "5", "true", "-0.5", "word", "", "a: b # c", "x\ny", "}, {", "*b", "null", "日本"))
}

// FuzzEdit checks the four invariants for an edit. The bits of setup pick the verb and the options.
func FuzzEdit(f *testing.F) {
	for i, src := range awkwardSources {
		f.Add([]byte(src), "x.k", "5", uint8(i))
		f.Add([]byte(src), "mcpMode", "force", uint8(i))
	}
	for _, src := range []string{
		"x:\n  k: 1 # a\n  l:\n    - b\n  m: |+\n    c\n\n", "x: {k: true, l: {m: 'a, b'}} # c\n",
		"x: {\n  k: a, # b\n  l: ~\n}\n",
		"x: &a\n  k: 1\ny:\n  <<: *a\n  l: 2\n",
	} {
		for setup := range uint8(2) {
			f.Add([]byte(src), "x.k", "5", setup)
			f.Add([]byte(src), "x.l.n", "a: b", setup)
		}
	}
	f.Add([]byte("externalPriorityProfiles: {mine: {review.docs: [codex]}} # c\n"), "mine", "copy", uint8(verbFork))
	f.Fuzz(func(t *testing.T, src []byte, key, value string, setup uint8) {
		host := []agentsmode.Host{"", "codex", "claude", "qwen"}[setup>>2&3]
		opts := normalize.Options{Host: host, Sparse: setup>>4 != 1}
		_, _ = checkEdit(t, src, edit{verb(setup & 3 % 3), key, value}, opts) // a refusal is a fair result
	})
}

// checkEdit makes an edit on bytes, and checks the four invariants.
func checkEdit(t invariantT, src []byte, e edit, opts normalize.Options) ([]byte, error) {
	t.Helper()
	original := string(src)
	out, changes, err := e.onBytes(src, opts)
	if string(src) != original {
		t.Fatalf("%v wrote to its input %q", e, original)
	}
	if err != nil {
		if out != nil || len(changes) > 0 {
			t.Fatalf("%v on %q: the error %v came with the output %q and the changes %v", e, src, err, out, changes)
		}
		return nil, err
	}
	checkCommentsKept(t, src, out)
	_, _, errBefore := normalize.Source(src, opts)
	again, _, errAfter := normalize.Source(out, opts)
	if errBefore != nil && !errors.Is(errBefore, diag.CodeUnsafe) {
		count := func(err error) int { return len(diag.From(err).Filter(diag.SeverityError)) }
		if count(errAfter) >= count(errBefore) {
			t.Fatalf("%v made %q of %q, and mended nothing", e, out, src)
		}
		return out, nil
	}
	changed := string(out) != original
	if changed != (len(changes) > 0) {
		t.Fatalf("%v made %q of %q, with the changes %v", e, out, src, changes)
	}
	if (changed || e.verb != verbUnset) && (errAfter != nil || !bytes.Equal(again, out)) {
		t.Fatalf("%v made %q of %q, which is not canonical: %q, %v", e, out, src, again, errAfter)
	}
	if twice, _, err := e.onBytes(out, opts); e.verb == verbSet && (err != nil || !bytes.Equal(twice, out)) {
		t.Fatalf("%v made %q of %q, and then %q, %v", e, out, src, twice, err)
	}
	checkOurValues(t, src, out, e, opts)
	checkOwnValues(t, src, out, e)
	return out, nil
}

func mustLoad(t invariantT, data []byte, opts normalize.Options) *agentsmode.Config {
	t.Helper()
	host := opts.Host
	if host == "" {
		host = agentsmode.HostCodex
	}
	top := agentsmode.Layer{Rank: agentsmode.RankLocal, Data: data}
	cfg, err := agentsmode.New(host, append(slices.Clone(opts.Below), top)...)
	if err != nil {
		t.Fatalf("%q does not load: %v", data, err)
	}
	return cfg
}

func isAtOrBelow(key, top string) bool { return strings.HasPrefix(key+".", top+".") }

func checkOurValues(t invariantT, src, out []byte, e edit, opts normalize.Options) {
	t.Helper()
	subject, ours := e.subject()
	others := func(cfg *agentsmode.Config) []string {
		var values []string
		for _, leaf := range cfg.Leaves("") {
			isSubject := isAtOrBelow(leaf.Key, subject) || leaf.Value == "{}" && isAtOrBelow(subject, leaf.Key)
			// A lane's default count comes and goes with the lane, and reserve leaves the orders once it is disabled.
			follows := strings.HasPrefix(subject, "externalPriorityProfiles") && leaf.Value == "1" ||
				subject == "reserveResolver" && strings.HasPrefix(leaf.Key, "externalPriorityProfiles.")
			if !ours || !isSubject && !follows {
				values = append(values, leaf.Key+"="+leaf.Value)
			}
		}
		return values
	}
	after := mustLoad(t, out, opts)
	if diff := cmp.Diff(others(mustLoad(t, src, opts)), others(after)); diff != "" {
		t.Fatalf("%v made %q of %q, which changes other values:\n%s", e, out, src, diff)
	}
	isOwnLeaf := func(l agentsmode.Leaf) bool { return l.Rank == agentsmode.RankLocal }
	if ours && slices.ContainsFunc(after.Leaves(subject), isOwnLeaf) != (e.verb != verbUnset) {
		t.Fatalf("%v made %q of %q, and had no effect", e, out, src)
	}
}

func checkOwnValues(t invariantT, src, out []byte, e edit) {
	t.Helper()
	subject, ours := e.subject()
	// The maps above the key may come and go, so they count only by what else they hold.
	others := func(leaves map[string][]string) map[string][]string {
		leaves = maps.Clone(leaves)
		maps.DeleteFunc(leaves, func(key string, values []string) bool {
			isEmpty := slices.Contains(values, "<nil> <nil>") || slices.Contains(values, "{}")
			return !ours && (isAtOrBelow(key, subject) || isEmpty && isAtOrBelow(subject, key))
		})
		return leaves
	}
	before, after := ownLeaves(mustLoad(t, src, normalize.Options{})), ownLeaves(mustLoad(t, out, normalize.Options{}))
	if diff := cmp.Diff(others(before), others(after)); diff != "" {
		t.Fatalf("%v made %q of %q, which changes other own keys:\n%s", e, out, src, diff)
	}
	switch old, now := before[subject], after[subject]; {
	case ours || len(old) > 1 || len(now) > 1: // dotted names can give two entries one key
	case e.verb == verbUnset && now != nil, e.verb == verbSet && (now == nil || !isValueOf(now[0], e.value, old)):
		t.Fatalf("%v made %q of %q, where %q became %q", e, out, src, old, now)
	}
	want, ok := ownLeavesByYAMLv3(src)
	// To yaml.v3, a block scalar at the very end gains a line end once anything follows it.
	doc := yamlsrc.Parse("", src, overlay.MapDepth)
	if !ok || parsersDiffer(doc) || !strings.HasSuffix(doc.Text.Body, "\n") {
		return
	}
	if got, ok := ownLeavesByYAMLv3(out); !ok || !cmp.Equal(others(want), others(got)) {
		t.Fatalf("%v made %q of %q, in which another parser finds other values:\n%s", e, out, src, cmp.Diff(want, got))
	}
}

// isValueOf reports whether a leaf holds text, with the type that it had. A new one may have another layer's type.
func isValueOf(leaf, text string, old []string) bool {
	kind, _, _ := strings.Cut(leaf, " ")
	if list := []any{}; kind == "[]interface" {
		return yaml.Unmarshal([]byte(text), &list) == nil && leaf == fmt.Sprintf("%T %v", list, list)
	}
	if _, err := time.ParseDuration(text); len(old) > 0 && (old[0] != "json.Number 0" || err != nil) {
		was, _, _ := strings.Cut(old[0], " ")
		if slices.Contains([]string{"string", "bool", "json.Number"}, was) && was != kind {
			return false
		}
	}
	if kind == "bool" {
		isTrue := strings.ContainsAny(text, "tTyYnN") // true, yes and on; of the others, only no has such a letter
		return leaf == fmt.Sprint("bool ", isTrue && !strings.Contains(strings.ToLower(text), "no"))
	}
	return leaf == "string "+text || leaf == "json.Number "+strings.TrimSpace(text)
}

// ownLeaves returns the type and value of each own leaf, by dotted key.
func ownLeaves(cfg *agentsmode.Config) map[string][]string {
	leaves := map[string][]string{}
	for name, data := range cfg.Unknown() {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		var value any
		if err := decoder.Decode(&value); err != nil {
			panic(err)
		}
		flatten(leaves, name, value)
	}
	return leaves
}

func ownLeavesByYAMLv3(data []byte) (map[string][]string, bool) {
	var root map[string]any
	if yaml.Unmarshal(data, &root) != nil {
		return nil, false
	}
	leaves := map[string][]string{}
	for name, value := range root {
		if _, ours := overlay.MapDepth(name); !ours && !flatten(leaves, name, value) {
			return nil, false
		}
	}
	return leaves, true
}

// flatten adds the leaves of a value. It reports false if a map has a key that is not text.
func flatten(leaves map[string][]string, key string, value any) bool {
	leaf := fmt.Sprintf("%T %v", value, value)
	switch value := value.(type) {
	case map[any]any:
		return false
	case map[string]any:
		for name, inner := range value {
			if !flatten(leaves, key+"."+name, inner) {
				return false
			}
		}
		if len(value) > 0 {
			return true
		}
		leaf = "{}"
	}
	leaves[key] = append(leaves[key], leaf)
	slices.Sort(leaves[key])
	return true
}

func TestRenderAndParseAreInverses(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		settings, _, err := agentsmode.ParseSettings([]byte(drawFile(t).String()))
		if err != nil {
			t.Fatal(err)
		}
		if rapid.Bool().Draw(t, "whole") {
			cfg, err := agentsmode.New(agentsmode.HostCodex, agentsmode.Layer{Settings: settings})
			if err != nil {
				t.Fatal(err)
			}
			settings = cfg.Settings()
		}
		out, err := normalize.Render(settings, normalize.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if again, _, err := normalize.Source(out, normalize.Options{}); err != nil || !bytes.Equal(again, out) {
			t.Fatalf("not canonical (%v):\n%s", err, out)
		}
		got, _, err := agentsmode.ParseSettings(out)
		if diff := cmp.Diff(settings, got); err != nil || diff != "" {
			t.Fatalf("%v\n%s\n%s", err, diff, out)
		}
	})
}

func TestRenderRefusesInvalidSettings(t *testing.T) {
	for _, settings := range []agentsmode.Settings{{MCPMode: "manual"}, {ExternalProvider: "claud"}} {
		if out, err := normalize.Render(settings, normalize.Options{}); err == nil {
			t.Errorf("%+v became %q", settings, out)
		}
	}
}
