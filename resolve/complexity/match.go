package complexity

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
)

const (
	longestGap   = 5 // how many words ".." may stand for
	longestPlace = 3 // how many words may name the place of a chore
	sureChore    = 5 // the weight from which a chore silences the rest of its clause
	likelyChore  = 4 // the weight from which it silences faint signs
	plainSign    = 4 // the weight from which a sign needs no help from the model
	faintSign    = 2
)

// finding is one piece of evidence for a tier.
type finding struct {
	tier   agentsmode.Tier
	weight int
	reason string
	// isOrder says that it is worded as an instruction.
	isOrder bool
}

// match is a sign at words[start:end].
type match struct {
	*sign
	start, end int
}

// sighting is what counts only once: a sign, with the word that it began on.
type sighting struct {
	*sign
	stem string
}

// find returns the signs in a text, each once.
func (v *vocabulary) find(words []word) []finding {
	var found []finding
	seen := map[sighting]bool{}
	var phrase match         // the unbroken phrase that reaches furthest
	var clearest, clause int // the weight of the clause's clearest chore so far
	placeEnd := 0            // the end of the few words after its "in" or "about"
	var here []match
	for i, w := range words {
		if w.negated {
			continue
		}
		if w.clause != clause {
			clearest, clause, placeEnd = 0, w.clause, 0
		}
		if clearest > 0 && placeEnd == 0 && v.classes[w.text]&classLocator != 0 {
			placeEnd = i + 1 + longestPlace
		}
		here = here[:0]
		for _, s := range v.signs[w.stem] {
			if end, ok := s.matchAt(words, i); ok {
				here = append(here, match{s, i, end})
				if !s.gapped && end-i > 1 && end > phrase.end {
					phrase = match{s, i, end}
				}
			}
		}
		for _, m := range here {
			// A phrase settles what its words mean: "debug log" is no call to debug.
			overruled := len(m.steps) == 1 && i < phrase.end && phrase.tier != m.tier
			if overruled || m.isTopicOf(clearest, m.end <= placeEnd) || seen[sighting{m.sign, w.stem}] {
				continue
			}
			seen[sighting{m.sign, w.stem}] = true
			found = append(found, finding{m.tier, m.weight, quote(words[m.start:m.end]), m.isOrder(words)})
			if m.tier == agentsmode.TierRoutine {
				clearest = max(clearest, m.weight)
			}
		}
	}
	return found
}

// isTopicOf reports whether the sign only says where a chore of some weight is
// to be done, like the deadlock in "fix the typo in the deadlock warning".
func (s *sign) isTopicOf(clearest int, located bool) bool {
	switch s.tier {
	case agentsmode.TierComplex:
		return clearest >= sureChore && located && !s.always
	case agentsmode.TierMid:
		return clearest >= sureChore || clearest >= likelyChore && s.weight <= faintSign
	}
	return false
}

// matchAt reports where the sign ends, given that its first step is words[at].
func (s *sign) matchAt(words []word, at int) (end int, ok bool) {
	if s.leading && !words[at].leading {
		return 0, false
	}
	return matchSteps(s.steps[1:], words, at+1)
}

func matchSteps(steps []step, words []word, at int) (end int, ok bool) {
	if len(steps) == 0 {
		return at, true
	}
	for i := at; i <= at+steps[0].gap && i < len(words) && words[i].sentence == words[at-1].sentence; i++ {
		if slices.Contains(steps[0].stems, words[i].stem) {
			if end, ok := matchSteps(steps[1:], words, i+1); ok {
				return end, true
			}
		}
	}
	return 0, false
}

func quote(words []word) string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
		if w.text == stemName || w.text == stemValue {
			texts[i] = "<" + w.text[1:] + ">"
		}
	}
	return strconv.Quote(strings.Join(texts, " "))
}
