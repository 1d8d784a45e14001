package complexity

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode"
)

// The files' format is described in CONTRIBUTING.md.
var (
	//go:embed vocabulary/complex.txt
	complexSigns string
	//go:embed vocabulary/mid.txt
	midSigns string
	//go:embed vocabulary/routine.txt
	routineSigns string
	//go:embed vocabulary/grammar.txt
	grammar string
)

// sign is a word or phrase that speaks for a tier.
type sign struct {
	tier    agentsmode.Tier
	weight  int
	steps   []step
	leading bool // only where a clause's verb stands
	always  bool // even as the topic of a chore
	gapped  bool
}

// step is one word of a sign: any of stems, after at most gap other words.
type step struct {
	stems []string
	gap   int
}

// class is a set of the roles that grammar.txt gives to words.
type class uint16

const (
	classEnglish class = 1 << iota
	classForeign
	classOpener
	classJoiner
	classContrast
	classDenier
	classFiller
	classLocator
	classProduct
	classUninflected
	classFramework
	classFault
	classReport
)

type vocabulary struct {
	signs   map[string][]*sign // by the stem of the first word
	classes map[string]class   // by the word in lower case
}

var loadVocabulary = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{signs: map[string][]*sign{}, classes: map[string]class{}}
	classes := map[string]class{
		"english": classEnglish, "foreign": classForeign, "opener": classOpener, "joiner": classJoiner, "contrast": classContrast,
		"denier": classDenier, "filler": classFiller, "locator": classLocator, "product": classProduct, "uninflected": classUninflected,
		"framework": classFramework, "fault": classFault, "report": classReport,
	}
	eachEntry(grammar, func(name, words string) {
		for w := range strings.FieldsSeq(words) {
			v.classes[w] |= classes[name]
		}
	})
	v.addSigns(agentsmode.TierComplex, complexSigns)
	v.addSigns(agentsmode.TierMid, midSigns)
	v.addSigns(agentsmode.TierRoutine, routineSigns)
	return v
})

// eachEntry visits the "key: value" lines of a file.
func eachEntry(file string, visit func(key, value string)) {
	for line := range strings.Lines(file) {
		if key, value, ok := strings.Cut(line, ":"); ok && line[0] != '#' {
			visit(key, value)
		}
	}
}

func mustAtoi(number string) int {
	n, err := strconv.Atoi(number)
	if err != nil {
		panic(err) // an embedded file is wrong, which any test shows
	}
	return n
}

func (v *vocabulary) addSigns(tier agentsmode.Tier, file string) {
	eachEntry(file, func(key, phrases string) {
		weight := mustAtoi(key)
		for phrase := range strings.SplitSeq(phrases, ",") {
			s := v.parseSign(strings.TrimSpace(phrase))
			s.tier, s.weight = tier, weight
			for _, first := range s.steps[0].stems {
				v.signs[first] = append(v.signs[first], s)
			}
		}
	})
}

func (v *vocabulary) parseSign(phrase string) *sign {
	s := &sign{}
	phrase, s.always = strings.CutPrefix(phrase, "!")
	phrase, s.leading = strings.CutPrefix(phrase, "^")
	var next step
	for field := range strings.FieldsSeq(phrase) {
		if field == ".." {
			next.gap, s.gapped = longestGap, true
			continue
		}
		for w := range strings.SplitSeq(field, "|") {
			next.stems = append(next.stems, v.stem(w))
		}
		s.steps, next = append(s.steps, next), step{}
	}
	return s
}

// stem maps the inflections and spellings of a lower-case word to one string, which need not be a word.
func (v *vocabulary) stem(w string) string {
	if len(w) <= 3 || v.classes[w]&classUninflected != 0 {
		return w
	}
	switch {
	case strings.HasSuffix(w, "ies"), strings.HasSuffix(w, "ied"):
		return w[:len(w)-3] + "y"
	case strings.HasSuffix(w, "s") && !strings.HasSuffix(w, "ss") && !strings.HasSuffix(w, "us"):
		return v.stem(w[:len(w)-1])
	}
	for _, suffix := range []string{"ing", "ed", "e"} {
		if base, ok := strings.CutSuffix(w, suffix); ok && len(base) >= 3 && strings.ContainsAny(base, "aeiouy") {
			w = base
			break
		}
	}
	if n := len(w); n > 3 && w[n-1] == w[n-2] {
		w = w[:n-1]
	}
	if base, ok := strings.CutSuffix(w, "is"); ok && len(base) > 3 {
		return base + "iz"
	}
	if base, ok := strings.CutSuffix(w, "isation"); ok {
		return base + "ization"
	}
	return w
}
