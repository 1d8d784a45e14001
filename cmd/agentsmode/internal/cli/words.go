package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
)

// short returns a path as a person would type it: from the working folder, or else from ~.
func short(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	wd, _ := os.Getwd()
	home, _ := os.UserHomeDir()
	for _, base := range [][2]string{{wd, ""}, {home, "~"}} {
		if rel, err := filepath.Rel(base[0], path); err == nil && filepath.IsLocal(rel) && filepath.Dir(base[0]) != base[0] {
			return filepath.Join(base[1], rel)
		}
	}
	return path
}

// place returns where a value was set, briefly.
func place(s agentsmode.Source) string {
	s.Path = short(s.Path)
	return s.Place()
}

func hostLine(at agentsmode.Location, standalone bool) string {
	line := fmt.Sprintf("host %s (%s)", at.Host, at.HostChoice.Describe())
	switch {
	case standalone:
		line += ", standalone"
	case at.Inside != "":
		line += ", inside " + string(at.Inside)
	}
	return line
}

// ranked returns a source's rank, and its place if it has one.
func ranked(s agentsmode.Source) string {
	if s.Path == "" {
		return string(s.Rank)
	}
	return string(s.Rank) + " " + place(s)
}

// shownWords joins words so that a reader can tell where each ends.
func shownWords(words []string) string {
	shown := make([]string, len(words))
	for i, word := range words {
		if shown[i] = word; word == "" || strings.ContainsAny(word, " \t\n\"'") {
			shown[i] = strconv.Quote(word)
		}
	}
	return strings.Join(shown, " ")
}
