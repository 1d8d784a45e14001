package gate

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Kind says what a file is to the gate. The greater is the graver to change.
type Kind uint8

// The kinds.
const (
	Input   Kind = iota + 1 // it may be what the task is about
	Program                 // it is executable, or starts with #!
	Runs                    // the command runs it
)

// File is one that the gate's command names.
type File struct {
	Kind Kind   `json:"kind"`
	Hash string `json:"hash"`
}

// Watch is the content of each file that a gate's command names, by its path from where that runs. Git has no say in it.
type Watch map[string]File

// NewWatch reads the files.
func NewWatch(argv []string, top string) Watch {
	l := parse(argv)
	w := Watch{}
	for _, pattern := range l.paths(l.names(), top) {
		for _, name := range expand(top, pattern) {
			file, isFile := read(filepath.Join(top, name))
			if isFile {
				w[name] = file
			}
		}
	}
	for _, name := range matching(l.paths(l.scripts(), top), slices.Collect(maps.Keys(w))) {
		w[name] = File{Runs, w[name].Hash}
	}
	return w
}

// expand passes over an absolute path, which is there from the top too.
func expand(top, pattern string) []string {
	if filepath.IsAbs(pattern) {
		return nil
	}
	escaped := strings.NewReplacer("[", "[[]", "*", "[*]", "?", "[?]").Replace(top)
	matches, _ := filepath.Glob(filepath.Join(escaped, pattern)) // a word need not be a pattern
	names := []string{pattern}
	for _, match := range matches {
		name, _ := filepath.Rel(top, match) // it was found from there
		names = append(names, filepath.ToSlash(name))
	}
	return names
}

func read(path string) (File, bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return File{}, false
	}
	f := File{Kind: Input, Hash: "unreadable"}
	if info.Mode()&0o111 != 0 {
		f.Kind = Program
	}
	file, err := os.Open(path)
	if err != nil {
		return f, true
	}
	defer file.Close()
	start := make([]byte, 2)
	_, _ = file.ReadAt(start, 0) // a shorter file is no script
	if string(start) == "#!" {
		f.Kind = Program
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	if err == nil {
		f.Hash = fmt.Sprintf("%x", hash.Sum(nil))
	}
	return f, true
}

// Edited returns the scripts and programs that have other content by now, as they are now.
func (w Watch) Edited(top string) Watch {
	edited := Watch{}
	for name, before := range w {
		now, isFile := read(filepath.Join(top, name))
		if isFile && before.Kind != Input && now.Hash != before.Hash {
			edited[name] = File{before.Kind, now.Hash}
		}
	}
	return edited
}

// Changes returns the files that a later watch has otherwise, each with the graver of its kinds.
func (w Watch) Changes(later Watch) map[string]Kind {
	changes := map[string]Kind{}
	for _, watch := range []Watch{w, later} {
		for name := range watch {
			if w[name].Hash != later[name].Hash {
				changes[name] = max(w[name].Kind, later[name].Kind)
			}
		}
	}
	return changes
}
