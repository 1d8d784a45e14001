package phrase

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:=+"

// Command joins words into a line that a shell splits into the same words.
func Command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		switch {
		case !utf8.ValidString(word) || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsGraphic(r) }):
			quoted[i] = spelledOut(word)
		case word == "" || strings.Trim(word, plain) != "":
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// spelledOut has the shell make a word that cannot be printed as it is.
func spelledOut(word string) string {
	var format strings.Builder
	for _, c := range []byte(word) {
		if strings.IndexByte(plain, c) >= 0 && c != '-' {
			format.WriteByte(c)
		} else {
			fmt.Fprintf(&format, `\%03o`, c)
		}
	}
	return `"$(printf '` + format.String() + `')"`
}
