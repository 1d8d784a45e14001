package complexity

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
)

const (
	majorUpgradePoints = 6
	largeAmountPoints  = 2
)

// findNumbers returns the signs of hard work that lie in the size of a number.
func (v *vocabulary) findNumbers(words []word) []finding {
	var found []finding
	if slices.ContainsFunc(words, func(w word) bool { return isLarge(w.number) && !w.negated }) {
		found = append(found, finding{tier: agentsmode.TierComplex, weight: largeAmountPoints, reason: "a large amount"})
	}
	for i, w := range words {
		if v.classes[w.text]&classFramework != 0 && !w.negated && changesMajor(words[i+1:min(i+9, len(words))]) {
			return append(found, finding{tier: agentsmode.TierComplex, weight: majorUpgradePoints, reason: "a new major version of " + quote(words[i:i+1])})
		}
	}
	return found
}

// isLarge reports whether a number is written like 40k, 900M, 2TB or 10x.
func isLarge(number string) bool {
	switch strings.TrimLeft(number, "0123456789.,") {
	case "k", "K", "M", "B", "x", "TB", "tb", "PB":
		return true
	}
	return false
}

// changesMajor reports whether words hold two versions, as in "2.2 to 5.0", that differ before the dot.
func changesMajor(words []word) bool {
	from := -1
	for i, w := range words {
		digits, _, _ := strings.Cut(strings.TrimPrefix(w.number, "v"), ".")
		major, err := strconv.Atoi(digits)
		switch {
		case err != nil:
		case from < 0:
			from = major
		default:
			return major > from && slices.ContainsFunc(words[max(i-2, 0):i], func(w word) bool { return w.text == "to" })
		}
	}
	return false
}
