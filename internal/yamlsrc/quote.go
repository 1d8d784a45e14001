package yamlsrc

import (
	"strconv"
	"strings"
)

// Quote returns text as a YAML scalar that every reader takes for that very
// string, as a key or a value, in block or flow style. It adds quotes only
// where they are needed.
func Quote(text string) string {
	if isWord(text) && !isTyped(text) && !isKeyword(text) {
		return text
	}
	// Go's escapes are a subset of YAML's, but for \x, which names a character there and not a byte.
	return strconv.Quote(strings.ToValidUTF8(text, "\uFFFD"))
}

// isWord reports whether text needs no quotes for the sake of syntax.
func isWord(text string) bool {
	if text == "" || text == "-" || strings.HasPrefix(text, "---") || strings.HasPrefix(text, "...") ||
		text[0] == ':' || text[len(text)-1] == ':' {
		return false
	}
	for i := range len(text) {
		if !isNameByte(text[i]) && text[i] != '/' && text[i] != ':' && text[i] != '+' && (text[i] != '=' || i == 0) {
			return false
		}
	}
	return true
}

func isNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || isDigit(c) || c == '-' || c == '_' || c == '.'
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// isTyped reports whether a reader may take unquoted text for a number or a date.
func isTyped(text string) bool {
	digits := strings.TrimLeft(text, "+-.")
	if digits == "" || !isWord(text) {
		return false
	}
	if len(digits) < len(text) && (strings.EqualFold(digits, "inf") || strings.EqualFold(digits, "nan")) {
		return true
	}
	return isDigit(digits[0]) || digits[0] == '_' && len(digits) < len(text)
}

// isKeyword reports whether YAML 1.1 or 1.2 takes unquoted text for a boolean or null.
func isKeyword(text string) bool {
	if len(text) > len("false") {
		return false
	}
	switch strings.ToLower(text) {
	case "true", "false", "yes", "no", "on", "off", "y", "n", "null":
		return true
	}
	return false
}
