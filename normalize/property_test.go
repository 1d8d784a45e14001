package normalize_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/proptest"
	"github.com/agentsmode/agents-mode/normalize"
)

func TestInvariantsOfGeneratedFiles(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		opts := normalize.Options{
			Host:   drawOne(t, append(agentsmode.Hosts(), "")...),
			Sparse: rapid.Bool().Draw(t, "sparse"),
		}
		for _, rank := range []agentsmode.Rank{agentsmode.RankGlobal, agentsmode.RankGlobalLegacy, agentsmode.RankSharedGlobal} {
			if rapid.Bool().Draw(t, "layer") {
				lower := drawFile(t)
				opts.Below = append(opts.Below, agentsmode.Layer{Rank: rank, Data: drawEncoding(t, lower.String())})
			}
		}
		file := drawFile(t)
		src := drawEncoding(t, file.String())
		out := checkInvariants(t, src, opts)
		if out == nil {
			_, _, err := normalize.Source(src, opts)
			t.Fatalf("a valid file is refused: %v\n%s", err, file)
		}
		for i := range file.notes {
			if n := strings.Count(string(out), numberedNote(i)); n != 1 {
				t.Fatalf("%q stands %d times in:\n%s\nmade from:\n%s", numberedNote(i), n, out, file)
			}
		}
	})
}

func TestGeneratedFileWithAnErrorGivesNoOutput(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		fault := drawOne(t, "externalModelMode: sometimes\n", "broken: [1,\n", "broken: 'open\n", "<<<<<<< HEAD\n", "twice: 1\ntwice: 2\n", "broken: *nowhere\n", "\x00")
		src := drawEncoding(t, drawFile(t).String()+fault)
		if out := checkInvariants(t, src, normalize.Options{}); out != nil {
			t.Fatalf("%q became %q", src, out)
		}
	})
}

func drawOne[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "one") }

// genEntry is a key with a scalar, a list, a map or a block scalar.
type genEntry struct {
	key, scalar string
	items       []string
	entries     []genEntry
	literal     bool
}

// drawEntries returns up to limit entries with different keys.
func drawEntries(t *rapid.T, limit int, keys []string, value func(key string) genEntry) []genEntry {
	entries := []genEntry{}
	for _, key := range rapid.Permutation(keys).Draw(t, "keys")[:rapid.IntRange(0, min(limit, len(keys))).Draw(t, "n")] {
		e := value(key)
		e.key = key
		entries = append(entries, e)
	}
	return entries
}

var (
	genScalars = map[string][]string{
		"consultantMode": {"external", "'Internal'", "null"}, "delegation_mode": {"FORCE", `"auto"`}, "MCP-Mode": {"force", "auto"},
		"preferExternalWorker": {"yes", "Off", "true"}, "externalPriorityProfile": {"gemini-crosscheck", "quality-first"},
		"reserveResolver": {"disabled", "'wrapper:./a#b'", "claude-wrapper"}, "externalClaudeProfile": {"sonnet-high"},
		"externalClaudeApiMode": {"disabled", "auto"}, "externalGeminiWorkdirMode": {"project"}, "defaultReasoningEffort": {"high"},
	}
	genLanes = []string{"review.pre-pr", "review.visual", "review.ui-visual-correctness", "review.licenses", "worker.long-autonomous",
		"worker.ui-surgical-patch-cleanup", "worker.ui-structural-modernization", "worker.default-implementation"}
	genTopKeys = []string{"consultantMode", "delegation_mode", "MCP-Mode", "preferExternalWorker", "externalPriorityProfile", "reserveResolver",
		"externalClaudeProfile", "externalClaudeApiMode", "externalGeminiWorkdirMode", "defaultReasoningEffort",
		"externalPriorityProfiles", "externalOpinionCounts", "routing", "adapters", "team", "x-notes", "'a key'", "zone"}
	genWords = []string{"word", "two words", "1.50", "007", "'007'", "true", "no", "~", "2026-01-02", `"a # b"`, "'it''s'", `"é\t\n"`, "a#b", "日本", "!!str 12", `""`}
)

func drawTopValue(t *rapid.T, key string) genEntry {
	scalar := func(choices ...string) func(string) genEntry {
		return func(string) genEntry { return genEntry{scalar: drawOne(t, choices...)} }
	}
	list := func(choices ...string) func(string) genEntry {
		return func(string) genEntry {
			return genEntry{items: rapid.SliceOfN(rapid.SampledFrom(choices), 1, 3).Draw(t, "items")}
		}
	}
	mapOf := func(value func(string) genEntry, keys ...string) func(string) genEntry {
		return func(string) genEntry { return genEntry{entries: drawEntries(t, 3, keys, value)} }
	}
	switch key {
	case "externalPriorityProfiles":
		return mapOf(mapOf(list("codex", "Claude", "reserve", "gemini", "claude-secret"), genLanes...), "balanced", "mine", "gemini-crosscheck", "'my other'")(key)
	case "externalOpinionCounts":
		return mapOf(scalar("1", "'2'", "3.0"), genLanes...)(key)
	case "routing":
		return mapOf(mapOf(scalar("high", "low", "null"), "model", "effort"), "ROUTINE", "mid", "COMPLEX")(key)
	case "adapters":
		return mapOf(mapOf(list("run", `"{model}"`, "'a # b'", "'x: y'", "12"), "command", "modelArgs"), "codex", "mine")(key)
	}
	if choices, ok := genScalars[key]; ok {
		return scalar(choices...)(key)
	}
	var unknown func(string) genEntry
	unknown = func(key string) genEntry {
		switch kind := rapid.IntRange(0, 3).Draw(t, "kind"); {
		case kind == 0:
			return list(genWords...)(key)
		case kind == 1:
			return genEntry{literal: true, scalar: "text"}
		case kind == 2 && key != "leaf":
			return mapOf(unknown, "leaf", "mcpMode")(key)
		default:
			return scalar(genWords...)(key)
		}
	}
	return unknown(key)
}

// genFile writes entries in a drawn style, with numbered comments wherever one may stand.
type genFile struct {
	strings.Builder
	t       *rapid.T
	step    string // one level of indent
	json    bool
	notes   int
	anchors []string // of values that an unknown key may repeat
	maps    []string // those of them that name a map
}

func numberedNote(i int) string { return fmt.Sprintf("note %d: it's \"mine\" [é].", i) }

func (f *genFile) chance(in int) bool { return rapid.IntRange(1, in).Draw(f.t, "chance") == in }

func (f *genFile) note() string {
	f.notes++
	return numberedNote(f.notes - 1)
}

// endLine ends a line, perhaps with a comment.
func (f *genFile) endLine() {
	if f.chance(3) {
		f.WriteString(drawOne(f.t, " # ", "  #", "\t## ", "  # allowed: auto | force; default: auto ", "  # allowed: false | true # ") + f.note())
	}
	f.WriteString("\n")
}

// between writes blank lines and whole lines of comment.
func (f *genFile) between(indent string) {
	for f.chance(3) {
		if !f.chance(3) {
			f.WriteString(drawOne(f.t, indent, "", indent+f.step) + "# " + f.note())
		}
		f.WriteString("\n")
	}
}

func drawFile(t *rapid.T) *genFile {
	f := &genFile{t: t, step: drawOne(t, "  ", "    ", " ", "\t")}
	entries := drawEntries(t, 10, genTopKeys, func(key string) genEntry { return drawTopValue(t, key) })
	f.between("")
	if f.chance(4) {
		f.WriteString("---")
		f.endLine()
	}
	switch drawOne(t, "block", "block", "indented", "flow", "json") {
	case "block":
		f.block(entries, "", true)
	case "indented":
		f.block(entries, f.step, true)
	case "json":
		f.json = true
		fallthrough
	default:
		f.flow(genEntry{entries: entries}, "")
		f.endLine()
	}
	f.between("")
	return f
}

func (f *genFile) block(entries []genEntry, indent string, root bool) {
	for _, e := range entries {
		f.between(indent)
		f.WriteString(indent + e.key + ":")
		anchor := ""
		if f.chance(4) {
			anchor = fmt.Sprint("a", f.Len())
			f.WriteString(" &" + anchor)
		}
		f.blockValue(e, indent)
		if anchor != "" {
			if f.anchors = append(f.anchors, anchor); len(e.entries) > 0 {
				f.maps = append(f.maps, anchor)
			}
		}
		if root && len(f.anchors) > 0 && f.chance(3) {
			f.alias(indent)
		}
	}
}

func (f *genFile) blockValue(e genEntry, indent string) {
	inner := indent + f.step
	switch {
	case e.literal:
		f.WriteString(" " + drawOne(f.t, "|", "|+", "|-", ">", ">+"))
		f.endLine()
		f.WriteString(inner + "text: [\n\n" + inner + "# not a comment\n" + drawOne(f.t, "", "\n", "\n\n"))
		f.WriteString(indent + "# " + f.note() + "\n") // ends the scalar, so that a deeper comment is not text
	case len(e.entries) > 0 && !f.chance(4):
		f.endLine()
		f.block(e.entries, inner, false)
	case len(e.items) > 0 && f.chance(2):
		f.endLine()
		at := drawOne(f.t, indent, inner)
		for _, item := range e.items {
			f.between(at)
			f.WriteString(at + "- " + item)
			f.endLine()
		}
	default:
		f.WriteString(" ")
		f.flow(e, inner)
		f.endLine()
	}
}

// alias writes an unknown key that repeats or merges an earlier value.
func (f *genFile) alias(indent string) {
	fmt.Fprintf(f, "%scopy%d:", indent, f.Len())
	if len(f.maps) > 0 && f.chance(2) {
		f.endLine()
		f.WriteString(indent + f.step + "<<: *" + drawOne(f.t, f.maps...))
	} else {
		f.WriteString(" *" + drawOne(f.t, f.anchors...))
	}
	f.endLine()
}

func (f *genFile) flow(e genEntry, indent string) {
	if e.entries == nil && e.items == nil {
		f.WriteString(f.word(e.scalar))
		return
	}
	brackets, parts := "{}", slices.Clone(e.entries)
	for _, item := range e.items {
		brackets, parts = "[]", append(parts, genEntry{scalar: item})
	}
	multiline := f.chance(2)
	gap := func() {
		if multiline {
			f.endLine()
			f.between(indent)
			f.WriteString(indent + f.step)
		}
	}
	f.WriteString(brackets[:1])
	for i, part := range parts {
		if i > 0 {
			f.WriteString(",")
		}
		if gap(); part.key != "" {
			f.WriteString(f.word(part.key) + ": ")
		}
		f.flow(part, indent+f.step)
	}
	gap()
	f.WriteString(brackets[1:])
}

func (f *genFile) word(text string) string {
	if !f.json || text == "null" || text == "true" || text[0] == '"' {
		return text
	}
	return `"` + strings.Trim(text, "'") + `"`
}

// drawEncoding saves text as one editor or another would.
func drawEncoding(t *rapid.T, text string) []byte {
	text = strings.ReplaceAll(drawOne(t, text, text, strings.TrimSuffix(text, "\n")), "\n", drawOne(t, "\n", "\n", "\r\n", "\r"))
	var order binary.AppendByteOrder
	switch drawOne(t, "plain", "plain", "bom", "utf-16le", "utf-16be") {
	case "plain":
		return []byte(text)
	case "bom":
		return []byte("\uFEFF" + text)
	case "utf-16le":
		order = binary.LittleEndian
	default:
		order = binary.BigEndian
	}
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}
