package proc

import (
	"net/url"
	"slices"
	"strings"
)

// Redactor returns what replaces each secret of an environment with its variable's name.
func Redactor(env []string) *strings.Replacer {
	const shortest = 6 // anything shorter would match ordinary words
	var secrets [][2]string
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if !namesSecret(name) {
			address, err := url.Parse(value)
			if err != nil {
				continue
			}
			value, _ = address.User.Password()
		}
		if value = strings.TrimSpace(value); len(value) >= shortest {
			secrets = append(secrets, [2]string{value, "[redacted " + name + "]"})
		}
	}
	// Of two secrets that start alike, the longer must win.
	slices.SortFunc(secrets, func(a, b [2]string) int { return len(b[0]) - len(a[0]) })
	var pairs []string
	for _, s := range secrets {
		pairs = append(pairs, s[0], s[1])
	}
	return strings.NewReplacer(pairs...)
}

func namesSecret(name string) bool {
	words := strings.Split(strings.ToUpper(name), "_")
	if slices.Contains([]string{"SOCK", "FILE", "PATH", "DIR"}, words[len(words)-1]) {
		return false
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"AUTH", "PASS", "PAT", "COOKIE", "HEADERS"}, word) ||
			slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "CREDENTIALS"},
				func(suffix string) bool { return strings.HasSuffix(word, suffix) })
	})
}
