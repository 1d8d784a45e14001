package contract

import (
	"strings"
	"unicode"
)

// MaxName is the longest name of a profile, lane, agent or adapter, in bytes.
const MaxName = 128

// How to name a model and an adapter, as remedies.
const (
	ModelRule   = "write a model's name as one word that does not start with -"
	AdapterRule = "name the adapter with one word that has no dot, and is not auto, reserve or wrapper"
)

// IsName reports whether s is short, and can be printed on one line.
func IsName(s string) bool {
	return s != "" && len(s) <= MaxName && !strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) })
}

// IsWord reports whether s is one word that no program can take for a flag.
func IsWord(s string) bool {
	breaksWord := func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }
	return s != "" && s[0] != '-' && !strings.ContainsFunc(s, breaksWord)
}

// IsAdapterName reports whether an adapter may have a name, which is in canonical spelling.
func IsAdapterName(name string) bool {
	reserved := name == Auto || name == Reserve || name == Wrapper
	return IsName(name) && IsWord(name) && !strings.ContainsAny(name, ".,") && !reserved
}
