// Package layout knows where each layer's file is, and which layer a given file is.
package layout

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/contract"
)

// Location is the host and the folders that layers are read for. Its fields are those of the public type.
type Location struct {
	Host, HostChoice, Inside           string
	Project, MainCheckout, Home, State string
}

// File is the place of one layer.
type File struct{ Rank, Path string }

// Files returns the files that a host reads, the highest first.
// An empty project or home folder has none.
func Files(host, project, home string) []File {
	h := contract.Hosts[slices.IndexFunc(contract.Hosts, func(h contract.Host) bool { return h.Name == host })]
	files := make([]File, 0, 7)
	if project != "" {
		files = append(files,
			File{contract.RankLocal, filepath.Join(project, h.ProjectDir, contract.FileName)},
			File{contract.RankLocalLegacy, filepath.Join(project, h.ProjectDir, contract.LegacyFileName)},
			File{contract.RankSharedProject, filepath.Join(project, contract.FileName)},
			File{contract.RankSquad, SquadFile(project)})
	}
	if home != "" {
		files = append(files,
			File{contract.RankGlobal, filepath.Join(home, h.HomeDir, contract.FileName)},
			File{contract.RankGlobalLegacy, filepath.Join(home, h.HomeDir, contract.LegacyFileName)},
			File{contract.RankSharedGlobal, filepath.Join(home, contract.FileName)})
	}
	return files
}

// SquadFile returns the path of Squad's config in a project.
func SquadFile(project string) string { return filepath.Join(project, contract.SquadFile) }

// IsSquadFile reports whether an absolute path is that of Squad's config in some project.
func IsSquadFile(path string) bool { return path == SquadFile(filepath.Dir(filepath.Dir(path))) }

// FindProject returns the nearest folder at or above dir that holds .git or a
// project file of one of the hosts, else dir. The search stops at a home folder.
// Squad's file marks no project, so that it never moves the other layers.
func FindProject(dir string, hosts []string, homes ...string) string {
	for at := dir; ; at = filepath.Dir(at) {
		if slices.ContainsFunc(homes, func(home string) bool { return SameFile(at, home) }) {
			return dir
		}
		if Exists(filepath.Join(at, ".git")) || HasPolicy(at, hosts) {
			return at
		}
		if filepath.Dir(at) == at {
			return dir
		}
	}
}

// HasPolicy reports whether a folder has a file that makes it the root of a project for one of the hosts.
func HasPolicy(dir string, hosts []string) bool {
	return slices.ContainsFunc(hosts, func(host string) bool {
		return slices.ContainsFunc(Files(host, dir, ""), func(f File) bool { return f.Rank != contract.RankSquad && Exists(f.Path) })
	})
}

// SoleHost returns the only host that has a file of its own, or "".
func SoleHost(filesOf func(host string) []File, exists func(path string) bool) string {
	hosts := slices.DeleteFunc(contract.HostNames(), func(host string) bool {
		return !slices.ContainsFunc(filesOf(host), func(f File) bool { return contract.PerHost(f.Rank) && exists(f.Path) })
	})
	if len(hosts) != 1 {
		return ""
	}
	return hosts[0]
}

// Spot is the layer that a file is, judging by its path.
type Spot struct {
	Rank    string
	Host    string // "" for a file that every host reads
	Project string // "" for a file in the home folder
}

// Identify returns the layer that the file at an absolute path is. It reports
// false for a file in no known place.
func Identify(path, home string) (Spot, bool) {
	dir := filepath.Dir(path)
	for _, root := range []string{filepath.Dir(dir), dir} {
		project, within := root, ""
		if SameFile(root, home) {
			project, within = "", root
		}
		for _, host := range contract.HostNames() {
			for _, f := range Files(host, project, within) {
				if f.Path != path {
					continue
				}
				if !contract.PerHost(f.Rank) {
					host = ""
				}
				return Spot{Rank: f.Rank, Host: host, Project: project}, true
			}
		}
	}
	return Spot{}, false
}

// NotForCodex reports whether a file really lies in another host's folder, and
// is not linked into Codex's layers either.
func (at Location) NotForCodex(path string) bool {
	folder := filepath.Base(filepath.Dir(RealPath(path)))
	others := slices.ContainsFunc(contract.Hosts, func(h contract.Host) bool { return h.Name != contract.Codex && h.HomeDir == folder })
	return others && !slices.ContainsFunc(Files(contract.Codex, at.Project, at.Home), func(f File) bool { return f.LeadsTo(path) })
}

// LeadsTo reports whether f is the file at a path, or would be once that is written.
func (f File) LeadsTo(path string) bool {
	_, err := os.Stat(path)
	if err == nil {
		return SameFile(f.Path, path)
	}
	return RealPath(f.Path) == RealPath(path)
}

// RealPath returns path with its links followed, as far as it exists. A link
// to a file that is not there yet leads to where that file would be.
func RealPath(path string) string {
	for range 40 { // a loop of links ends here
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return target
		}
		if filepath.Dir(path) == path {
			break
		}
		dir := RealPath(filepath.Dir(path))
		path = filepath.Join(dir, filepath.Base(path))
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = target
		if !filepath.IsAbs(target) {
			path = filepath.Join(dir, target)
		}
	}
	return path
}

// Within reports whether path is dir or lies below it, judging by the names alone.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// Exists reports whether anything, even a broken link, is at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// SameFile reports whether two paths lead to one file or folder.
func SameFile(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	if a == b {
		return true
	}
	x, errX := os.Stat(a)
	if errX != nil {
		return false
	}
	y, errY := os.Stat(b)
	return errY == nil && os.SameFile(x, y)
}

// Env is an environment in the form of [os.Environ]. Nil stands for this process's.
type Env []string

// Get returns a variable's value, or "". Of several entries the last counts.
func (e Env) Get(name string) string {
	if e == nil {
		return os.Getenv(name)
	}
	for _, entry := range slices.Backward(e) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// Names returns the names of the variables that start with prefix, sorted.
func (e Env) Names(prefix string) []string {
	if e == nil {
		e = os.Environ()
	}
	var names []string
	for _, entry := range e {
		name, _, _ := strings.Cut(entry, "=")
		if runtime.GOOS == "windows" {
			name = strings.ToUpper(name)
		}
		if strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Hosts returns those whose marker variable is set.
func (e Env) Hosts() []contract.Host {
	return slices.DeleteFunc(slices.Clone(contract.Hosts), func(h contract.Host) bool { return e.Get(h.Marker) == "" })
}

// Home returns the home folder that the environment names, or "".
func (e Env) Home() string {
	if runtime.GOOS == "windows" {
		return e.Get("USERPROFILE")
	}
	return e.Get("HOME")
}
