package agentsmode_test

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
)

const cleanFile = `mcpMode: force # café
preferExternalWorker: true
preferExternalReviewer: false
externalPriorityProfiles:
  mine:
    review.security: [claude, codex]
    review.pre-pr: [codex]
externalOpinionCounts:
  review.security: 2
team: payments
`

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestFormsReadLikeTheCleanFile(t *testing.T) {
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanFile) }
	const asJSON = `{"mcpMode":"force","preferExternalWorker":true,"preferExternalReviewer":false,"externalPriorityProfiles":` +
		`{"mine":{"review.security":["claude","codex"],"review.pre-pr":["codex"]}},"externalOpinionCounts":{"review.security":2},"team":"payments"}`
	forms := values{
		"clean":             cleanFile,
		"no final newline":  strings.TrimSpace(cleanFile),
		"markers":           "%YAML 1.2\n--- # start\n" + cleanFile + "...\n---\n# nothing more\n",
		"one space":         with("  ", " "),
		"five spaces":       with("  ", "     "),
		"all indented":      "  " + with("\n", "\n  "),
		"tabs":              with("  ", "\t"),
		"tabs and spaces":   with("    review.pre", "\treview.pre"),
		"tab after colon":   with(": ", ":\t", " #", "\t#"),
		"trailing space":    with("\n", " \t\n"),
		"no-break spaces":   with(" ", "\u00a0"),
		"fence":             "\n```yaml\n" + cleanFile + "```\n\n",
		"no space":          with(": ", ":", ", ", ","),
		"space before":      with(":", " :"),
		"quotes":            with("mcpMode", `"mcpMode"`, "force", "'force'", "review.security", "'review.security'", "true", `"true"`, "codex", `"codex"`),
		"curly quotes":      with("force", "“force”"),
		"block lists":       with(" [claude, codex]", "\n    - claude\n    # or\n    - codex", " [codex]", "\n      - codex"),
		"flow maps":         with("\n  review.security: 2", " {review.security: 2}"),
		"flow, no space":    with("\n  review.security: 2", "{review.security:2}"),
		"flow over lines":   with("[claude, codex]", "[\nclaude, # first\n  codex,\n]"),
		"JSON":              asJSON,
		"JSON over lines":   strings.NewReplacer("{", "{\n\t", ",", ",\n\t", "}", "\n}").Replace(asJSON),
		"alias":             with("claude, codex", "claude, &c codex", "[codex]", "[*c]"),
		"merge keys":        with("mcpMode: force", "<<: {mcpMode: force, team: other}", "  review.security: 2", "  review.security: 2\n  <<: {review.security: 5}"),
		"letter case":       with("mcpMode", "MCPMODE", "force", "Force", "true", "TRUE", "review.security", "Review.SECURITY", "codex", "Codex"),
		"snake and kebab":   with("mcpMode", "mcp_mode", "externalOpinionCounts", "external-opinion-counts"),
		"yes and no":        with("true", "yes", "false", "No"),
		"on and off":        with("true", "ON", "false", "off"),
		"quoted count":      with("2", `"2"`),
		"decimal count":     with("2", "2.0"),
		"commas":            with("[", "", "]", ""),
		"arrows":            with("[claude, codex]", "claude > codex"),
		"same value twice":  cleanFile + "mcp-mode: FORCE\nteam: payments\n",
		"one map in pieces": with("    review.pre-pr", "externalPriorityProfiles:\n  mine:\n    review.pre-pr"),
	}
	want := values{
		"mcpMode": "force", "preferExternalWorker": "true", "preferExternalReviewer": "false",
		"externalPriorityProfiles.mine.review.security": "claude, codex",
		"externalPriorityProfiles.mine.review.pre-pr":   "codex",
		"externalOpinionCounts.review.security":         "2",
	}
	for form, text := range forms {
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		for saved, text := range (values{
			"LF": text, "CRLF": crlf, "CR": strings.ReplaceAll(text, "\n", "\r"), "mixed": strings.Replace(text, "\n", "\r\n", 3),
			"BOM": "\uFEFF" + text, "UTF-16LE": inUTF16(binary.LittleEndian, crlf), "UTF-16BE": inUTF16(binary.BigEndian, text),
		}) {
			t.Run(form+"/"+saved, func(t *testing.T) {
				cfg := mustRead(t, text)
				equal(t, "values", want, setValues(cfg))
				equal(t, "unknown", values{"team": `"payments"`}, unknownValues(cfg))
				equal(t, "remarks", nil, places(append(cfg.Warnings(), cfg.Migrations()...)))
			})
		}
	}
}

func TestEmptyFiles(t *testing.T) {
	for _, text := range []string{"", "\n \t\n", "# only\n  # comments", "\uFEFF", "\xff\xfe", "---\n", "---\n...\n", "{}", "null", "```\n```"} {
		cfg := mustRead(t, text)
		equal(t, text, values{}, setValues(cfg))
		equal(t, text, false, cfg.NoFile())
	}
}

func TestRepairsLeaveDataAlone(t *testing.T) {
	for text, want := range (values{
		"x:\n  - db:5432":               `["db:5432"]`,
		"x:\n  db:5432":                 `"db:5432"`,
		"x: {db:5432}":                  `{"db:5432":null}`,
		"x: a\u00a0b\u00a0#c":           "\"a\u00a0b\u00a0#c\"",
		"x: |\n  a\tb \n  \tmcpMode:no": `"a\tb \n\tmcpMode:no\n"`,
		"x: |\n\ta\n\t\tb":              `"a\n\tb\n"`,
		"x: |-\n  a\n\n # one\ny:":      `"a"`,
		"x: \"a\tb\\ud83d\\ude00\"":     `"a\tb😀"`,
		"x: 'a\n  mcpMode:no'":          `"a mcpMode:no"`,
		"x: [yes, Off, '2', 2.0]":       `["yes","Off","2",2.0]`,
	}) {
		equal(t, text, want, unknownValues(mustRead(t, text))["x"])
	}
}
