// Package proptest runs property tests from a fixed seed, so that every run
// tries the same cases. The flag -rapid.seed or RAPID_SEED picks another seed.
package proptest

import (
	"flag"
	"math"
	"os"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

const (
	seedFlag = "rapid.seed"
	seed     = "1"
)

// fixSeed goes through the flag, since rapid takes no seed for a single test.
var fixSeed = sync.OnceValue(func() error {
	chosen := os.Getenv("RAPID_SEED") != ""
	flag.Visit(func(f *flag.Flag) { chosen = chosen || f.Name == seedFlag })
	if chosen {
		return nil
	}
	return flag.Set(seedFlag, seed)
})

// Check is [rapid.Check] with a fixed seed, unless the user chose one.
// A chosen seed of 0 means a random one.
func Check(t *testing.T, prop func(*rapid.T)) {
	t.Helper()
	if err := fixSeed(); err != nil {
		t.Fatalf("fixing the seed: %v", err)
	}
	rapid.Check(t, prop)
}

// Few is [Check] with fewer cases, for a property that is slow. If -rapid.checks is given, that counts.
func Few(t *testing.T, cases int, prop func(*rapid.T)) {
	t.Helper()
	flag.Visit(func(f *flag.Flag) {
		if f.Name == "rapid.checks" {
			cases = math.MaxInt
		}
	})
	Check(t, func(t *rapid.T) {
		if cases == 0 {
			return
		}
		left := cases - 1
		cases = math.MaxInt // if it fails, it is shrunk and replayed in full
		prop(t)
		cases = left
	})
}

// Sweep skips a slow test of many cases, unless AGENTSMODE_TEST_SWEEPS is set. It must be
// the test's first line, by which .ci/run finds it.
func Sweep(t *testing.T) {
	t.Helper()
	if os.Getenv("AGENTSMODE_TEST_SWEEPS") == "" {
		t.Skip("a slow sweep, which AGENTSMODE_TEST_SWEEPS=1 runs")
	}
}
