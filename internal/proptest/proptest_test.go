package proptest_test

import (
	"flag"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/internal/proptest"
)

func TestCheckRepeatsItsCases(t *testing.T) {
	flag.Visit(func(f *flag.Flag) {
		if f.Name == "rapid.seed" && f.Value.String() == "0" {
			t.Skip("a random seed was asked for")
		}
	})
	draws := func() (all []int) {
		proptest.Check(t, func(t *rapid.T) { all = append(all, rapid.Int().Draw(t, "n")) })
		return all
	}
	first, second := draws(), draws()
	if diff := cmp.Diff(first, second); diff != "" || len(first) == 0 {
		t.Errorf("two runs of %d cases differ (-first +second):\n%s", len(first), diff)
	}
}
