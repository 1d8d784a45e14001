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
	wd, _ := os.Getwd()
	if rel, isBelow := below(wd, path); isBelow {
		return rel
	}
	return fromHome(path)
}

func fromHome(path string) string {
	home, _ := os.UserHomeDir()
	if rel, isBelow := below(home, path); isBelow {
		return filepath.Join("~", rel)
	}
	return path
}

// below returns the way from dir to an absolute path in it. The root does not count as a folder.
func below(dir, path string) (string, bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsAbs(path) && filepath.IsLocal(rel) && filepath.Dir(dir) != dir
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
