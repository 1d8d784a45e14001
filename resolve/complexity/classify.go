package complexity

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
)

const (
	longTask    = 1500 // characters of prose, beyond which a task is COMPLEX, unless it is a report
	midStart    = 3    // the points that MID has before any sign
	midCeiling  = 7    // hard tasks name ordinary things too, so those cannot add up for ever
	choreVeto   = 5    // the points of hard work that rule out ROUTINE
	choreLead   = 500  // how far ROUTINE must lead in the model; chosen by cross-validation
	mostReasons = 6
)

// Classify gives the tier of a task from its English prose. It passes over
// file names, identifiers, URLs, quotations and pasted code or logs. Text in
// another language, or with no sign either way, is MID. The answer depends on
// the text alone, takes time in proportion to it, and has at least one reason.
func Classify(task string) Result {
	v := loadVocabulary()
	p := readProse(task, v)
	isReport := v.isReport(p)
	switch {
	case p.foreign > p.english:
		return Result{agentsmode.TierMid, []string{"the text is not in English"}}
	case p.length > longTask && !isReport:
		return Result{agentsmode.TierComplex, []string{fmt.Sprintf("over %d characters of prose", longTask)}}
	}
	e, m := v.weigh(p.words), loadModel()
	tier := e.decide(m, choreLead)
	if tier == agentsmode.TierComplex && isReport && !e.plainlyHard() { // the model counts every word, so it leans on length
		return Result{agentsmode.TierMid, []string{"a report with no plain sign of hard work"}}
	}
	if tier == agentsmode.TierRoutine {
		if doubt := v.doubtOfChore(task, p, e); doubt != "" {
			return Result{agentsmode.TierMid, []string{doubt}}
		}
	}
	return Result{tier, e.reasons(m, tier)}
}

// evidence is all that a task's words show.
type evidence struct {
	found           []finding
	points, highest scores // the sum of each tier's signs, and its weightiest
	features        []feature
}

func (v *vocabulary) weigh(words []word) evidence {
	e := evidence{found: append(v.find(words), v.findNumbers(words)...)}
	for _, f := range e.found {
		column := slices.Index(columns[:], f.tier)
		e.points[column] += f.weight
		e.highest[column] = max(e.highest[column], f.weight)
	}
	e.features = append(wordFeatures(words), e.signFeatures(len(words))...)
	return e
}

// decide leaves plain cases to the signs, and the rest to the model. In doubt it takes the higher tier.
func (e evidence) decide(m model, lead int) agentsmode.Tier {
	if e.plainlyHard() {
		return agentsmode.TierComplex
	}
	s := m.score(e.features)
	switch {
	case s[chore]-max(s[hard], s[ordinary]) > lead && e.points[chore] >= faintSign && e.points[hard] < choreVeto:
		return agentsmode.TierRoutine
	case s[hard] >= s[ordinary] && s[hard] >= s[chore] && (e.points[hard] > 0 || s[hard]-s[ordinary] > lead):
		return agentsmode.TierComplex
	}
	return agentsmode.TierMid
}

func (e evidence) plainlyHard() bool {
	return e.highest[hard] >= plainSign && e.points[hard]-e.points[chore]/3 >= min(midStart+e.points[ordinary], midCeiling)
}

// reasons lists what spoke for a tier: its signs, and then the words that the model weighed most.
func (e evidence) reasons(m model, tier agentsmode.Tier) []string {
	slices.SortStableFunc(e.found, func(a, b finding) int { return cmp.Compare(b.weight, a.weight) })
	var list []string
	for _, f := range e.found {
		if f.tier == tier && f.weight > 0 && !slices.Contains(list, f.reason) {
			list = append(list, f.reason)
		}
	}
	if tier != agentsmode.TierMid && e.highest[slices.Index(columns[:], tier)] < plainSign {
		for _, reason := range m.telling(e.features, tier) {
			if !slices.Contains(list, reason) {
				list = append(list, reason)
			}
		}
	}
	switch {
	case len(list) > 0:
		return list[:min(len(list), mostReasons)]
	case tier != agentsmode.TierMid:
		return []string{"the length and wording of the request"}
	case len(e.found) > 0 && e.found[0].weight > 1:
		return []string{fmt.Sprintf("%s is not enough for %s", e.found[0].reason, e.found[0].tier)}
	}
	return []string{"no clear sign of hard work or of a chore"}
}
