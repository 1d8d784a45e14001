package normalize

import (
	"crypto/sha256"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
)

// stockComments gives the comment that we write after each key that has one.
// A comment that is reworded must first be added to the fingerprints, or old
// files would keep it as their user's.
var stockComments = sync.OnceValue(func() map[string]string {
	comments := map[string]string{}
	for _, key := range contract.Keys {
		if key.Optional {
			continue
		}
		comments[key.Name] = "# allowed: " + strings.Join(key.Allowed(), " | ")
		if key.Default != "" {
			comments[key.Name] += "; default: " + key.Default
		}
	}
	for _, leaf := range overlay.Defaults() {
		switch lane := contract.LaneIndex(leaf.Lane()); leaf.TopName() {
		case contract.KeyProfiles:
			comments[leaf.Parent().Key] = "# " + contract.ProfileDocs[leaf.Names[0]]
			comments[leaf.Key] = "# " + contract.Lanes[lane].Doc
		case contract.KeyCounts:
			comments[leaf.Key] = "# opinions needed; default: 1"
		}
	}
	return comments
})

var ourStock = sync.OnceValue(func() map[string]bool {
	texts := map[string]bool{}
	for _, comment := range stockComments() {
		texts[strings.TrimPrefix(comment, "# ")] = true
	}
	return texts
})

// withoutStock returns the part of an inline comment that the user wrote, or "".
func withoutStock(comment string) string {
	for comment != "" {
		text := strings.TrimSpace(comment[1:])
		n := stockLength(text)
		if n == 0 {
			break
		}
		comment = strings.TrimLeft(text[n:], " \t;,")
		if comment != "" && comment[0] != '#' {
			comment = "# " + comment
		}
	}
	return comment
}

// stockLength returns the length of the stock comment that text starts with, or 0.
func stockLength(text string) int {
	if ourStock()[text] {
		return len(text)
	}
	const longestStock = 160
	byGrammar := allowedLength(text)
	for n := min(len(text), longestStock); n > byGrammar; n-- {
		if endsStock(text[n:]) && (ourStock()[text[:n]] || slices.Contains(fingerprints, fingerprint(text[:n]))) {
			return n
		}
	}
	return byGrammar
}

// endsStock reports whether rest is set off from what precedes it. Without that,
// a stock phrase may be just how the user's own sentence starts.
func endsStock(rest string) bool {
	next := strings.TrimLeft(rest, " \t")
	spaces := len(rest) - len(next)
	return next == "" || spaces > 1 || next[0] == '#' || next[0] == ';' ||
		spaces == 1 && slices.ContainsFunc([]string{"-", "(", "—", "–", "//", "<-"}, func(mark string) bool { return strings.HasPrefix(next, mark) })
}

func fingerprint(text string) uint64 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint64(sum[:])
}

var allowedForm = sync.OnceValue(func() *regexp.Regexp {
	const (
		provider = `(?:Claude|Codex|Gemini|Qwen)`
		value    = `(?:[\w.:-]*<[^<>|#]+>(?:-<[^<>|#]+>)?|[\w.-]*\w)`
	)
	return regexp.MustCompile(`^allowed(?: here| when ` + provider + ` is \w+)?: (` + value + `(?: \| ` + value + `)+)(; default: ` + value + `)?`)
})

// allowedLength returns the length of the "allowed: a | b; default: a" that text starts with, or 0.
func allowedLength(text string) int {
	if !strings.HasPrefix(text, "allowed") {
		return 0
	}
	m := allowedForm().FindStringSubmatch(text)
	if m == nil {
		return 0
	}
	rest := text[len(m[0]):]
	setOff := endsStock(rest) || m[2] != "" && strings.IndexByte(" \t,", rest[0]) >= 0
	// "allowed: alice | bob" has the grammar, but not our values.
	values := strings.Split(m[1], " | ")
	ours := slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		return !strings.Contains(value, "<") && value != contract.RetiredProfile &&
			!slices.ContainsFunc(contract.Keys, func(k contract.Key) bool { return slices.Contains(k.Values, value) || slices.Contains(k.Also, value) })
	})
	if !setOff || len(ours) < len(values) && (m[2] == "" || len(ours) == 0) {
		return 0
	}
	return len(m[0])
}
