package complexity

import (
	"cmp"
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode"
)

//go:generate go test -run ^TestWeightsAreCurrent$ . -update

//go:embed vocabulary/weights.txt
var weights string

// The columns of scores, and of the weights' file.
const (
	hard = iota
	ordinary
	chore
)

var columns = [...]agentsmode.Tier{hard: agentsmode.TierComplex, ordinary: agentsmode.TierMid, chore: agentsmode.TierRoutine}

// scores has a number for each tier. They are whole numbers, so that every machine trains and decides alike.
type scores [len(columns)]int

const (
	wordValue   = 6  // a word's value as a feature, where a point of a sign has 1
	mostPoints  = 12 // beyond it, more signs say nothing new
	lengthStep  = 6  // words to a band of length
	mostTelling = 3  // how many of the model's words are given as reasons
)

// feature is something about a task that the model has weights for.
type feature struct {
	name  string
	value int
	words []word // what it was read from, if it can be quoted
}

// model is a linear model: each feature's weights, by its name.
type model map[string]scores

var loadModel = sync.OnceValue(func() model {
	m := model{}
	eachEntry(weights, func(name, numbers string) {
		var s scores
		for i, number := range strings.Fields(numbers) {
			s[i] = mustAtoi(number)
		}
		m[name] = s
	})
	return m
})

// wordFeatures returns each stem, leading stem and pair of stems once, unless it is negated.
func wordFeatures(words []word) []feature {
	var features []feature
	seen := map[string]bool{}
	add := func(name string, from []word) {
		if !seen[name] {
			seen[name] = true
			features = append(features, feature{name, wordValue, from})
		}
	}
	for i, w := range words {
		if w.negated {
			continue
		}
		add(w.stem, words[i:i+1])
		if w.leading {
			add("^"+w.stem, words[i:i+1])
		}
		if i > 0 && words[i-1].clause == w.clause && !words[i-1].negated {
			add(words[i-1].stem+" "+w.stem, words[i-1:i+1])
		}
	}
	return features
}

func (e evidence) signFeatures(words int) []feature {
	features := []feature{
		{name: "(any task)", value: 2 * wordValue},
		{name: "(length " + strconv.Itoa(min(words/lengthStep, 5)) + ")", value: wordValue},
	}
	for i, tier := range columns {
		features = append(features,
			feature{name: "(" + string(tier) + " points)", value: min(e.points[i], mostPoints)},
			feature{name: "(" + string(tier) + " highest)", value: e.highest[i]})
	}
	return features
}

func (m model) score(features []feature) scores {
	var sum scores
	for _, f := range features {
		for i, weight := range m[f.name] {
			sum[i] += weight * f.value
		}
	}
	return sum
}

// telling quotes the words that most favour a tier over MID.
func (m model) telling(features []feature, tier agentsmode.Tier) []string {
	column := slices.Index(columns[:], tier)
	pull := func(f feature) int { return m[f.name][column] - m[f.name][ordinary] }
	features = slices.DeleteFunc(slices.Clone(features), func(f feature) bool { return !slices.ContainsFunc(f.words, isContent) || pull(f) <= 0 })
	slices.SortStableFunc(features, func(a, b feature) int { return cmp.Compare(pull(b), pull(a)) })
	var list []string
	for _, f := range features[:min(len(features), mostTelling)] {
		list = append(list, quote(f.words))
	}
	return list
}

// isContent reports whether a word would mean something to the reader of a reason.
func isContent(w word) bool {
	return len(w.text) > 2 && w.stem != stemName && w.stem != stemValue && loadVocabulary().classes[w.text]&(classEnglish|classFiller) == 0
}
