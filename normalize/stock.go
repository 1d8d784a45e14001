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
		allowed := key.Allowed()
		if key.Kind == contract.ProviderName {
			allowed = key.Values // files that are canonical today must stay so
		}
		comments[key.Name] = "# allowed: " + strings.Join(allowed, " | ")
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

// ourStock gives, for the text of each of our stock comments, the key's name
// that it needs beside it to be known as ours, or anyKey.
var ourStock = sync.OnceValue(func() map[string]string {
	names := map[string]string{}
	for key, comment := range stockComments() {
		name := anyKey
		if strings.HasPrefix(key, contract.KeyProfiles+".") { // a plain phrase, which a user might well write elsewhere
			parts := strings.SplitN(key, ".", 3)
			name = "." + parts[len(parts)-1]
		}
		names[strings.TrimPrefix(comment, "# ")] = name
	}
	return names
})

// anyKey stands for a key that is gone or not known, beside which every stock text counts.
const anyKey = ""

func isOurStock(text, key string) bool {
	name, found := ourStock()[text]
	return found && (key == anyKey || strings.HasSuffix(key, name))
}

// withoutStock returns the part of a key's inline comment that the user wrote, or "".
func withoutStock(comment, key string) string {
	own := comment
	for own != "" {
		text := strings.TrimLeft(strings.TrimPrefix(own, "#"), " \t")
		n := stockLength(text, key)
		if n == 0 {
			break
		}
		own = strings.TrimLeft(text[n:], " \t;,")
	}
	if own == "" || own[0] == '#' {
		return own
	}
	return "# " + own
}

// stockLength returns the length of the stock comment that text starts with, or 0.
func stockLength(text, key string) int {
	if len(text) <= longestStock && isOurStock(text, key) {
		return len(text)
	}
	byGrammar := allowedLength(text)
	for n := min(len(text), longestStock); n > byGrammar && n >= shortestStock; n-- {
		if isWordEnd(text, n) && endsStock(text[n:]) && (isOurStock(text[:n], key) || slices.Contains(fingerprints, fingerprint(text[:n]))) {
			return n
		}
	}
	return byGrammar
}

// The lengths between which a stock comment is looked for.
const shortestStock, longestStock = 10, 160

func isWordEnd(text string, n int) bool { return text[n-1] != ' ' && text[n-1] != '\t' }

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
	length := len(m[0])
	if rest := text[length:]; m[2] != "" && (rest == "." || strings.HasPrefix(rest, ". ")) {
		length++
	}
	rest := text[length:]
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
	return length
}
