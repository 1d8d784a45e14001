package layout

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MainCheckout returns the folder that answers to project in the main checkout,
// or "" if project lies in no linked worktree.
func MainCheckout(project, home string) string {
	top, ok := repositoryTop(project)
	if !ok {
		return ""
	}
	// Anyone can write a .git file, so the main checkout must know of the worktree too.
	own := Pointer(filepath.Join(top, ".git"), "gitdir: ")
	if own == "" || !SameFile(filepath.Dir(Pointer(filepath.Join(own, "gitdir"), "")), top) {
		return ""
	}
	worktrees := filepath.Dir(own)
	common := filepath.Dir(worktrees)
	if filepath.Base(worktrees) != "worktrees" || filepath.Base(common) != ".git" {
		return "" // a bare repository has no checkout
	}
	below, _ := filepath.Rel(top, project) // top is above project
	main := filepath.Join(filepath.Dir(common), below)
	if SameFile(main, home) {
		return ""
	}
	return main
}

// repositoryTop returns the nearest folder at or above dir that holds .git.
func repositoryTop(dir string) (string, bool) {
	for dir != "" {
		if Exists(filepath.Join(dir, ".git")) {
			return dir, true
		}
		if filepath.Dir(dir) == dir {
			break
		}
		dir = filepath.Dir(dir)
	}
	return "", false
}

// Pointer returns the real path that one of git's one-line files names, or "".
func Pointer(file, prefix string) string {
	const longest = 8 << 10
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > longest {
		return ""
	}
	data, _ := os.ReadFile(file) // an unreadable file names nothing
	target, ok := strings.CutPrefix(strings.TrimRight(string(data), "\r\n"), prefix)
	if !ok || target == "" {
		return ""
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(RealPath(filepath.Dir(file)), target)
	}
	return RealPath(filepath.Clean(target))
}

// Stack is [Files] with the untracked files of the main checkout, each just below the project's own of its rank.
// The tracked ones are left out, since the worktree has them as its branch does.
func (at Location) Stack(host string) ([]File, error) {
	files := Files(host, at.Project, at.Home)
	inherited := slices.DeleteFunc(Files(host, at.MainCheckout, ""), func(f File) bool { return !Exists(f.Path) })
	if len(inherited) == 0 {
		return files, nil
	}
	tracked, err := trackedFiles(at.MainCheckout, inherited)
	if err != nil {
		return nil, err
	}
	for _, f := range inherited {
		if !tracked[f.Path] {
			own := slices.IndexFunc(files, func(own File) bool { return own.Rank == f.Rank })
			files = slices.Insert(files, own+1, f)
		}
	}
	return files, nil
}
