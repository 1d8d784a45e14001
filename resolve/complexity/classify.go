package complexity

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
)

const (
	longTask    = 1500 // characters of prose, beyond which a task is COMPLEX
	midStart    = 3    // the points that MID has before any sign
	midCeiling  = 7    // hard tasks name ordinary things too, so those cannot add up for ever
	choreVeto   = 4    // the points of hard work that rule out ROUTINE
	mostReasons = 6
)

// Classify gives the tier of a task from its English prose. It passes over
// file names, identifiers, URLs, quotations and pasted code or logs. Text in
// another language, or with no sign either way, is MID. The answer depends on
// the text alone, takes time in proportion to it, and has at least one reason.
func Classify(task string) Result {
	v := loadVocabulary()
	p := readProse(task, v)
	switch {
	case p.foreign > p.english:
		return Result{agentsmode.TierMid, []string{"the text is not in English"}}
	case p.length > longTask:
		return Result{agentsmode.TierComplex, []string{fmt.Sprintf("over %d characters of prose", longTask)}}
	}
	found := append(v.find(p.words), lengthSigns(len(p.words))...)
	points := map[agentsmode.Tier]int{}
	clearest := 0 // the weightiest sign of a chore
	for _, f := range found {
		points[f.tier] += f.weight
		if f.tier == agentsmode.TierRoutine {
			clearest = max(clearest, f.weight)
		}
	}
	hard, chore := points[agentsmode.TierComplex], points[agentsmode.TierRoutine]
	mid := min(midStart+points[agentsmode.TierMid], midCeiling)

	// Ties go up, and signs of hard work count against a chore more than the reverse.
	tier := agentsmode.TierMid
	switch {
	case chore-hard > mid && clearest > faintSign && hard < min(clearest, choreVeto):
		tier = agentsmode.TierRoutine
	case hard-chore/3 >= mid:
		tier = agentsmode.TierComplex
	}
	return Result{tier, reasons(tier, found)}
}

// lengthSigns weighs the number of words: a chore is soon said, and a hard task needs background.
func lengthSigns(words int) []finding {
	switch {
	case words == 0:
		return nil
	case words <= 12:
		return []finding{{agentsmode.TierRoutine, 1, "a short request"}}
	case words >= 26:
		return []finding{{agentsmode.TierComplex, min(words/13-1, 3), "a long request"}}
	}
	return nil
}

// reasons lists what spoke for a tier. MID may also come of signs that were too weak, or that cancelled out.
func reasons(tier agentsmode.Tier, found []finding) []string {
	slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(b.weight, a.weight) })
	var list []string
	for _, f := range found {
		if f.tier == tier && f.weight > 0 && len(list) < mostReasons && !slices.Contains(list, f.reason) {
			list = append(list, f.reason)
		}
	}
	switch {
	case len(list) > 0:
		return list
	case len(found) > 0 && found[0].weight > 1:
		return []string{fmt.Sprintf("%s is not enough for %s", found[0].reason, found[0].tier)}
	}
	return []string{"no clear sign of hard work or of a chore"}
}
