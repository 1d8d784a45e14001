package audit

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/glob"
)

// scope is where changes are allowed.
type scope struct {
	root, top string
	patterns  []glob.Pattern
	exempt    []string // spelled as the snapshot spells paths
}

func (s *Snapshot) newScope(allowed, exempt []string) (*scope, error) {
	sc := &scope{root: s.root, top: s.top, patterns: glob.ExactAll(allowed...)}
	for _, given := range allowed {
		clean := path.Clean(given)
		if given == "" || path.IsAbs(clean) || filepath.IsAbs(clean) || strings.HasPrefix(clean+"/", "../") {
			return nil, diag.Errorf(diag.CodeBadRequest, "the allowed path %q is not inside the project", given).
				At(s.root, 0).WithRemedy("give a path from the project's root, such as docs/notes.md")
		}
	}
	for _, given := range exempt {
		dir := s.locate(filepath.Clean(given))
		if !filepath.IsAbs(dir) || within(s.root, dir) || filepath.Base(dir) == dotGit {
			return nil, diag.Errorf(diag.CodeBadRequest, "cannot exempt %q from the write audit", given).
				At(s.root, 0).WithRemedy("give an absolute folder that holds neither the project nor its repository")
		}
		sc.exempt = append(sc.exempt, dir)
	}
	return sc, nil
}

// locate spells dir as the snapshot would. Inside the work tree it follows only
// the links that were there at the start, or a new one could widen an exemption.
func (s *Snapshot) locate(dir string) string {
	parent := filepath.Dir(dir)
	if parent == dir {
		return dir
	}
	parent = s.locate(parent)
	dir = filepath.Join(parent, filepath.Base(dir))
	if l := s.tree.links[dir]; l.target != "" {
		return l.target
	}
	if within(parent, s.top) {
		return dir
	}
	target, err := filepath.EvalSymlinks(dir)
	if err != nil || within(target, s.top) && !within(s.root, target) {
		return dir
	}
	return target
}

// judge returns the changes that are not allowed, and the links that lead out of the scope.
func (sc *scope) judge(changes map[string]Change, before, now *tree) map[string]Change {
	explained := map[string]bool{} // folders that are judged by what changed in them
	for file := range changes {
		explained[filepath.Dir(file)] = true
	}
	found := map[string]Change{}
	sharedBefore, sharedNow := sc.sharedOutside(before), sc.sharedOutside(now)
	for file, change := range changes {
		old, s := before.stamps[file], now.stamps[file]
		folderCameOrWent := change != ChangeModified && (old.mode.IsDir() || s.mode.IsDir())
		switch {
		case folderCameOrWent && (explained[file] || sc.needsFolder(file)):
		case !sc.allows(file):
			found[file] = change
		case sharedBefore[old.id] || sharedNow[s.id]:
			found[file] = ChangeLinked
		}
	}
	for _, t := range []*tree{before, now} {
		for file, l := range t.links {
			if found[file] == "" && !withinAny(file, sc.exempt) && sc.leadsOut(file, l) {
				found[file] = ChangeLinked
			}
		}
	}
	return found
}

// sharedOutside finds the allowed files that also have a name which is not allowed.
func (sc *scope) sharedOutside(t *tree) map[fileID]bool {
	allowedNames, outside := map[fileID]uint32{}, map[fileID]bool{}
	for file, s := range t.stamps {
		if s.links > 1 && sc.allows(file) {
			allowedNames[s.id]++
			outside[s.id] = allowedNames[s.id] < s.links
		}
	}
	return outside
}

// name returns a file's path from the root, if any pattern could allow it.
func (sc *scope) name(file string) (string, bool) {
	if len(sc.patterns) == 0 || file == sc.root || !within(file, sc.root) {
		return "", false
	}
	name := relative(sc.root, file)
	return name, !strings.Contains("/"+strings.ToLower(name)+"/", "/"+dotGit+"/")
}

func (sc *scope) allows(file string) bool {
	name, ok := sc.name(file)
	return ok && glob.Any(sc.patterns, name)
}

// above reports whether an allowed path could lie below file, and
// whether a pattern singles file out, by reaching it without "**".
func (sc *scope) above(file string) (could, singledOut bool) {
	name, ok := sc.name(file)
	if !ok {
		return false, false
	}
	for _, pattern := range sc.patterns {
		holds, singlesOut := pattern.Below(name)
		could, singledOut = could || holds, singledOut || singlesOut
	}
	return could, singledOut
}

// needsFolder reports whether dir is on the way to an allowed or exempt path.
func (sc *scope) needsFolder(dir string) bool {
	_, singledOut := sc.above(dir)
	return singledOut || slices.ContainsFunc(sc.exempt, func(exempt string) bool { return within(exempt, dir) })
}

// leadsOut reports whether an allowed path is this link or lies under it, and ends elsewhere.
func (sc *scope) leadsOut(file string, l link) bool {
	could, singledOut := sc.above(file)
	if sc.allows(file) || singledOut {
		return !sc.allows(l.target)
	}
	// A "**" passes through every link to a folder. Writes that stay in the work tree are seen there.
	return could && l.toFolder && !within(l.target, sc.top)
}
