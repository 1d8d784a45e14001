package waves

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/internal/proptest"
)

func anyOverlap(these, those []scope) bool {
	return slices.ContainsFunc(these, func(a scope) bool { return slices.ContainsFunc(those, a.mayOverlap) })
}

// mayOverlap errs towards true: a false means that no path lies in both.
func (a scope) mayOverlap(b scope) bool {
	for i := range min(len(a), len(b)) {
		if spansFolders(a[i]) || spansFolders(b[i]) {
			return true
		}
		if !segmentsMayMatch(a[i], b[i]) {
			return false
		}
	}
	return true // one lies inside the other
}

// segmentsMayMatch compares the literal text before the first wildcard and after the last.
func segmentsMayMatch(a, b string) bool {
	if !strings.ContainsAny(a, glob.Wildcards) && !strings.ContainsAny(b, glob.Wildcards) {
		return a == b
	}
	headA, tailA := glob.LiteralEnds(a)
	headB, tailB := glob.LiteralEnds(b)
	return (strings.HasPrefix(headA, headB) || strings.HasPrefix(headB, headA)) &&
		(strings.HasSuffix(tailA, tailB) || strings.HasSuffix(tailB, tailA))
}

// plainPlan compares each item with all the scopes of each wave.
func plainPlan(order []Item, together bool) [][]string {
	waves := [][]string{}
	var scopes [][]scope
	waveOf := map[string]int{}
	for _, item := range order {
		own, wave := parseScopes(item.Scope), 0
		for _, id := range item.DependsOn {
			wave = max(wave, waveOf[id]+1)
		}
		for wave < len(waves) && (!together || anyOverlap(own, scopes[wave])) {
			wave++
		}
		if wave == len(waves) {
			waves = append(waves, nil)
			scopes = append(scopes, nil)
		}
		waves[wave] = append(waves[wave], item.ID)
		scopes[wave] = append(scopes[wave], own...)
		waveOf[item.ID] = wave
	}
	return waves
}

func drawItems(t *rapid.T) []Item {
	piece := rapid.SampledFrom(strings.Fields(`a b c ab B a b c / / / / * * ? ** [ab] [!a] {a,b} {a/b,c} . .. \ \* ]`))
	pattern := rapid.Map(rapid.SliceOfN(piece, 1, 6), func(pieces []string) string { return strings.Join(pieces, "") })
	// The larger counts fill more than one word of a set.
	items := make([]Item, rapid.SampledFrom([]int{2, 3, 8, 20, 150}).Draw(t, "items"))
	for i := range items {
		items[i] = Item{ID: strconv.Itoa(i), Scope: rapid.SliceOfN(pattern, 0, 3).Draw(t, "scope")}
		if after := rapid.IntRange(-20, i-1).Draw(t, "after"); after >= 0 {
			items[i].DependsOn = []string{strconv.Itoa(after)}
		}
	}
	return rapid.Permutation(items).Draw(t, "order")
}

func TestTheIndexAgreesWithComparingEveryPair(t *testing.T) {
	seen := map[bool]int{}
	proptest.Check(t, func(t *rapid.T) {
		items := drawItems(t)
		order, _ := dependenciesFirst(items)
		for _, together := range []bool{true, false} {
			got, err := Plan(context.Background(), items, together)
			if diff := cmp.Diff(plainPlan(order, together), got); err != nil || diff != "" {
				t.Fatalf("%v\n%s", err, diff)
			}
		}
		conflicts, _ := Conflicts(context.Background(), items)
		scopes := make([][]scope, len(items))
		for i, item := range items {
			scopes[i] = parseScopes(item.Scope)
			for j := range i {
				var earlier Set
				earlier.Add(j)
				want := anyOverlap(scopes[i], scopes[j])
				seen[want]++
				if earlier.Within(conflicts[i]) != want {
					t.Fatalf("%q and %q: want an overlap: %t", item.Scope, items[j].Scope, want)
				}
			}
		}
	})
	if seen[true] == 0 || seen[false] == 0 {
		t.Errorf("the cases were one-sided: %v", seen)
	}
}

func TestACancelEndsPlanning(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Plan(ctx, []Item{{ID: "a"}}, true); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
