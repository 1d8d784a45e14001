package change

import (
	"context"
	"io"
	"strings"

	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/lazy"
)

// status is where HEAD is, and how the files on disk differ from the scratch index. Its paths start from the top.
type status struct {
	head, branch string // as in [Snapshot]
	// gone has the tracked files that are deleted, or have a repository in their place.
	gone, edited []string
	// untracked has files, and repositories with a slash at the end.
	untracked     []string
	closedFolders []string
	hasSubmodules bool // among the edited
	hasStaged     bool // so the index differs from HEAD
}

func (s status) isClean() bool {
	return len(s.gone)+len(s.edited)+len(s.untracked)+len(s.closedFolders) == 0
}

func (w *workspace) status(ctx context.Context) (status, error) {
	var s status
	rows, closedFolders, err := w.walk(ctx, "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind",
		"--untracked-files=all", "--no-renames", "--ignore-submodules=none")
	if err != nil {
		return s, err
	}
	s.closedFolders = closedFolders
	for _, row := range rows {
		switch kind, rest, _ := strings.Cut(row, " "); kind {
		case "#":
			s.readHeader(rest)
		case "?":
			s.untracked = append(s.untracked, rest)
		case "1": // two letters, a submodule's state, the modes in HEAD, in the index and on disk, two ids and the path
			words := strings.SplitN(rest, " ", 8)
			s.hasStaged = s.hasStaged || !strings.HasPrefix(words[0], ".")
			if !strings.HasSuffix(words[0], ".") {
				s.addTracked(words[7], words[3], words[4])
			}
		case "u": // the same for a conflict, with three sides
			words := strings.SplitN(rest, " ", 10)
			s.addTracked(words[9], words[3], words[5])
		}
	}
	return s, nil
}

func (s *status) readHeader(header string) {
	switch name, value, _ := strings.Cut(header, " "); {
	case name == "branch.oid" && value != "(initial)":
		s.head = value
	case name == "branch.head" && value != "(detached)":
		s.branch = git.Branches + value
	}
}

func (s *status) addTracked(path, modeInIndex, modeOnDisk string) {
	becameRepository := modeOnDisk == modeSubmodule && modeInIndex != modeAbsent && modeInIndex != modeSubmodule
	if modeOnDisk == modeAbsent || becameRepository {
		s.gone = append(s.gone, path)
		return
	}
	s.edited = append(s.edited, path)
	s.hasSubmodules = s.hasSubmodules || modeOnDisk == modeSubmodule
}

var closedFolder = lazy.Regexp(`(?s)warning: could not open directory '(.+?)/': `)

// walk runs a command that goes through the working tree, and also returns the folders that git could not open.
func (w *workspace) walk(ctx context.Context, args ...string) (rows, closedFolders []string, err error) {
	var out strings.Builder
	warnings, err := w.git.Stream(ctx, "", func(r io.Reader) error {
		_, err := io.Copy(&out, r)
		return err
	}, args...)
	for _, match := range closedFolder().FindAllStringSubmatch(warnings, -1) {
		closedFolders = append(closedFolders, match[1])
	}
	return git.Fields(out.String()), closedFolders, err
}
