package peerbench

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode"
)

// ownSection has 20 keys with a value.
const ownSection = `acme:
  name: shop
  region: north
  queue: reviews
  owner: platform
  rounds: 3
  workers: 8
  ratio: 0.25
  notify: true
  dryRun: false
  timeout: 90s
  labels: [ready, urgent]
  paths: [auth, billing]
  daily:
    runs: 100
    tokens: 2000000
    cost: 12.5
    hard: true
  monthly:
    runs: 2000
    tokens: 50000000
    cost: 300
    hard: false
`

type budget struct {
	Runs, Tokens int
	Cost         float64
	Hard         bool
}

type section struct {
	Name, Region, Queue, Owner string
	Rounds, Workers            int
	Ratio                      float64
	Notify, DryRun             bool
	Timeout                    time.Duration
	Labels, Paths              []string
	Daily, Monthly             budget
}

func withOwnSection(text string) string { return text + ownSection }

func (l layers) decode() (s section) {
	must(0, agentsmode.Decode(must(agentsmode.Load(l.opts)), "acme", &s, agentsmode.DecodeOptions{RefuseUnknown: true}))
	return s
}

func (l layers) decodeWithKoanf() (s section) {
	must(0, l.koanf().Unmarshal("acme", &s))
	return s
}

func TestBothDecodeTheSameStruct(t *testing.T) {
	l := writeLayers(t, withOwnSection)
	got := l.decode()
	if diff := cmp.Diff(l.decodeWithKoanf(), got); diff != "" || got.Monthly.Runs != 2000 {
		t.Errorf("%+v\n%s", got, diff)
	}
}

func BenchmarkDecode(b *testing.B) {
	l := writeLayers(b, withOwnSection)
	run(b, "agentsmode", func() { l.decode() })
	run(b, "koanf", func() { l.decodeWithKoanf() })
}
