package agentsmode_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

func ExampleDecode() {
	cfg, err := agentsmode.New(agentsmode.HostClaude,
		agentsmode.Layer{Rank: agentsmode.RankLocal, Path: "tenant", Data: []byte("acme:\n  maxRounds: 5\n")},
		agentsmode.Layer{Path: "plan", Data: []byte("acme:\n  maxRounds: 3\n  timeout: 90s\n")})
	if err != nil {
		log.Fatal(err)
	}
	type settings struct {
		MaxRounds int           `yaml:"maxRounds"`
		Timeout   time.Duration `yaml:"timeout"`
		Queue     string        `yaml:"queue"`
	}
	acme := settings{Queue: "default"}
	if err := agentsmode.Decode(cfg, "acme", &acme, agentsmode.DecodeOptions{RefuseUnknown: true}); err != nil {
		log.Fatal(err)
	}
	fmt.Println(acme, cfg.Origin("acme.maxRounds").Place())
	// Output: {5 1m30s default} tenant:2
}

type Common struct{ Owner string }

type quota struct {
	Runs  uint8
	Ratio float64
}

type acme struct {
	*Common
	Version string `yaml:"version"`
	Rounds  int    `json:"max_rounds,omitempty"`
	Notify  bool
	Wait    time.Duration
	Level   slog.Level
	Quota   *quota
	Lanes   map[string]quota
	Ports   map[int]string
	Steps   []quota
	Extra   any
	Raw     json.RawMessage
	Secret  string `yaml:"-"`
	Events  chan int
}

func ownLayers(t *testing.T, texts ...string) *agentsmode.Config {
	t.Helper()
	var layers []agentsmode.Layer
	for i, text := range texts {
		layers = append(layers, agentsmode.Layer{Path: string(rune('a' + i)), Data: []byte(text)})
	}
	return mustNew(t, agentsmode.HostClaude, layers...)
}

func TestDecodeMergesLeafByLeaf(t *testing.T) {
	cfg := ownLayers(t,
		"\ufeffacme:\r\n  version: 1.10\r\n  max_rounds: \"010\"\r\n  NOTIFY: Yes\r\n  wait:\r\n  lanes: {review.security: {runs: 2}}\r\n"+
			"  steps: [{runs: 1}]\r\n  extra: {x: 1}\r\n  raw: {x: 1}\r\n  secret: s\r\n",
		"base: &b {runs: 0x10}\nacme:\n  owner: me\n  wait: 2m\n  level: warn\n  quota: *b\n  lanes: {review.security: {runs: 9, ratio: .5}}\n"+
			"  ports: {80: web}\n  steps: [{ratio: 1}, {runs: 3}]\n  extra: {y: [true]}\n  raw: {y: 2}\n")
	defaults := acme{Quota: &quota{Ratio: 2}, Lanes: map[string]quota{"own": {Runs: 7}}}
	got := defaults
	succeed(t, agentsmode.Decode(cfg, "acme", &got, agentsmode.DecodeOptions{}))
	equal(t, "decoded", acme{
		Common: &Common{"me"}, Version: "1.10", Rounds: 10, Notify: true, Wait: 2 * time.Minute, Level: slog.LevelWarn,
		Quota: &quota{16, 2}, Lanes: map[string]quota{"own": {Runs: 7}, "review.security": {2, 0.5}},
		Ports: map[int]string{80: "web"}, Steps: []quota{{Runs: 1}},
		Extra: map[string]any{"x": 1.0, "y": []any{true}}, Raw: json.RawMessage(`{"x":1,"y":2}`),
	}, got)
	equal(t, "the shared defaults", acme{Quota: &quota{Ratio: 2}, Lanes: map[string]quota{"own": {Runs: 7}}}, defaults)

	runs := 5
	succeed(t, agentsmode.Decode(cfg, "acme.absent", &runs, agentsmode.DecodeOptions{}))
	equal(t, "an unset key", 5, runs)
	succeed(t, agentsmode.Decode(cfg, "acme.lanes.review.security.runs", &runs, agentsmode.DecodeOptions{}))
	equal(t, "a nested key", 2, runs)
	if err := agentsmode.Decode(cfg, "mcpMode", new(string), agentsmode.DecodeOptions{}); !errors.Is(err, diag.CodeBadRequest) {
		t.Errorf("for a key of ours, the error is %v", err)
	}
}

func TestDecodeReportsEveryProblemAtItsLine(t *testing.T) {
	cfg := ownLayers(t,
		"acme:\n  max_rounds: 2.5\n  notfy: true\n  wait: 30\n  steps:\n    - runs: 1\n    - runs: 300\n  owner: me\n",
		"acme:\n  version: [1]\n  level: loud\n  quota: {ratio: NaN}\n  ports: {web: x}\n  lanes: none\n  Owner: you\n  events: 1\n")
	got := acme{Version: "kept"}
	err := agentsmode.Decode(cfg, "acme", &got, agentsmode.DecodeOptions{RefuseUnknown: true})
	var found []string
	for _, d := range diag.From(err) {
		found = append(found, fmt.Sprintf("%s:%d %s", d.Path, d.Line, d.Code))
		if d.Remedy == "" || !strings.Contains(d.Message, "acme.") {
			t.Errorf("incomplete: %+v", d)
		}
	}
	equal(t, "problems", []string{
		"a:2 invalid-value", "a:3 unknown-key", "a:4 invalid-value", "a:7 invalid-value", "b:2 wrong-shape", "b:3 invalid-value",
		"b:4 invalid-value", "b:5 invalid-value", "b:6 wrong-shape", "b:7 duplicate-key", "b:8 bad-request",
	}, found)
	equal(t, "the remedy for a typo", `did you mean "notify"?`, diag.From(err)[1].Remedy)
	equal(t, "the variable", acme{Version: "kept"}, got)
}

func TestDecodeBlamesTheLayerInTheMiddle(t *testing.T) {
	for text, code := range map[string]diag.Code{
		"acme: 5":              diag.CodeWrongShape,
		"acme: {quota: []}":    diag.CodeWrongShape,
		"acme: {Notify: true}": diag.CodeDuplicateKey,
		"Acme: {notify: true}": diag.CodeUnknownKey,
		"acme.notify: true":    diag.CodeUnknownKey,
	} {
		cfg := ownLayers(t, "acme: {quota: {runs: 1}}", text, "acme: {notify: false, quota: {ratio: 1}}")
		problems := diag.From(agentsmode.Decode(cfg, "acme", new(acme), agentsmode.DecodeOptions{RefuseUnknown: true}))
		if len(problems) != 1 || problems[0].Code != code || problems[0].Path != "b" {
			t.Errorf("%s: %v", text, problems)
		}
	}
}

func TestNestedOwnKeysHaveOrigins(t *testing.T) {
	cfg := ownLayers(t,
		"acme:\n  limits:\n    rounds: 5\n    review.security: {runs: 2}\n",
		"acme:\n  name: shop\n  limits: {rounds: 3, cost: 1}\n  cut: {a: 1}\n",
		"acme: {cut: off}", "acme: {cut: {b: 2}}")
	origin := cfg.Origin("acme.limits.rounds")
	equal(t, "origin", "a:3", origin.Place())
	equal(t, "shadows", "3 b:3", origin.Shadows[0].Value+" "+origin.Shadows[0].Place())
	equal(t, "below a scalar", agentsmode.Rank(""), cfg.Origin("acme.cut.b").Rank)
	for key, want := range map[string]string{
		"acme.limits.cost": "1", "acme.limits.review.security.runs": "2", "acme.cut": `{"a":1}`, "acme.name.x": "", "acme.limit": "",
	} {
		d, err := cfg.Describe(key)
		succeed(t, err)
		equal(t, key, want, string(d.Value(key)))
		equal(t, key+" has leaves", want != "", len(d.Leaves) > 0)
	}
}

func TestUnknownDigestFollowsTheMergedValue(t *testing.T) {
	first := ownLayers(t, "acme: {a: 1, b: [{x: 1, y: 2}]}\nother: 1")
	for text, same := range map[string]bool{
		"acme:\n  b: [{y: 2, x: 1}] # moved\n  a: 1\n  c:\nother: 2\nmcpMode: force": true,
		"acme: {a: 1}|acme: {a: 2, b: [{x: 1, y: 2}]}":                               true,
		"acme: {a: 2, b: [{x: 1, y: 2}]}":                                            false,
		"acme: {a: '1', b: [{x: 1, y: 2}]}":                                          false,
		"acme: {a: 1, b: [{x: 1}, {y: 2}]}":                                          false,
		"acme: {a: 01, b: [{x: 1, y: 2}]}":                                           false,
		"other: 1":                                                                   false,
	} {
		cfg := ownLayers(t, strings.Split(text, "|")...)
		equal(t, text, same, cfg.UnknownDigest("acme") == first.UnknownDigest("acme"))
	}
	equal(t, "Digest", first.Digest(), ownLayers(t, "acme: 2").Digest())
	equal(t, "an unset key", "", first.UnknownDigest("acme.c"))
}

func FuzzDecode(f *testing.F) {
	f.Add("acme: {owner: me, quota: {runs: 1}, lanes: {a.b: {ratio: 1}}, steps: [~], extra: [1]}", "acme:\n  wait: 1s\n  ports: {1: a}\n")
	f.Fuzz(func(t *testing.T, high, low string) {
		cfg, err := agentsmode.New(agentsmode.HostClaude, agentsmode.Layer{Path: "a", Data: []byte(high)}, agentsmode.Layer{Path: "b", Data: []byte(low)})
		if err != nil {
			return
		}
		for _, d := range diag.From(agentsmode.Decode(cfg, "acme", new(acme), agentsmode.DecodeOptions{RefuseUnknown: true})) {
			if d.Path == "" || d.Line == 0 || d.Remedy == "" {
				t.Errorf("incomplete: %+v", d)
			}
		}
		if _, err := cfg.Describe(""); err != nil {
			t.Error(err)
		}
	})
}

func TestTheLongestNameWinsADottedKey(t *testing.T) {
	for _, text := range []string{"t:\n  a: {b: 2, c: 3}\n  a.b: 1\n", "t:\n  a.b: 1\n  a: {b: 2, c: 3}\n", "t.a: {b: 1}\nt: {a: {b: 2, c: 3}}\n"} {
		cfg := mustRead(t, text)
		for key, want := range map[string]string{"t.a.b": "1", "t.a.c": "3"} {
			leaf, _ := cfg.Lookup(key)
			d, err := cfg.Describe(key)
			succeed(t, err)
			equal(t, text+key, []string{want, want}, []string{leaf.Value, string(d.Value(key))})
		}
	}
}

func TestTheLoadRefusesANearMissOfAFilesAdapter(t *testing.T) {
	d := newDisk(t)
	d.write("home/.agents-mode.yaml", "adapters: {mytool: {command: [x]}}\n")
	opts := d.options("claude")
	succeed(t, opts.SetOverride("externalProvider", "mytol"))
	if _, err := agentsmode.Load(opts); !errors.Is(err, diag.CodeInvalidValue) {
		t.Errorf("the near miss: %v", err)
	}
}

func TestAnOverrideTakesWhatSetDoes(t *testing.T) {
	d := newDisk(t)
	d.write("home/.agents-mode.yaml", "tool: {rounds: 3, on: true, name: a}\nadapters: {codex2: {command: [x]}}\n")
	opts := d.options("claude")
	for key, value := range (values{"tool.rounds": "5", "tool.on": "off", "tool.tags": "[a, b]", "flag": "7", "externalProvider": "codex2"}) {
		succeed(t, opts.SetOverride(key, value))
	}
	cfg := mustLoad(t, opts)
	equal(t, "own keys", values{"flag": `"7"`, "tool": `{"tags":["a","b"],"rounds":5,"on":false,"name":"a"}`}, unknownValues(cfg))
	equal(t, "origin", agentsmode.Source{Rank: agentsmode.RankOverride}, cfg.Origin("tool.rounds").Source)
	equal(t, "provider", "codex2", cfg.Settings().ExternalProvider)
	for key, value := range (values{"mcpMod": "force", "externalProvider": "codex3"}) {
		if opts.SetOverride(key, value) == nil {
			t.Errorf("%s=%s was taken", key, value)
		}
	}
	succeed(t, opts.SetOverride("tool.rounds", "many"))
	if _, err := agentsmode.Load(opts); !errors.Is(err, diag.CodeInvalidValue) {
		t.Errorf("a word for a number: %v", err)
	}
}
