package audit

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/internal/textfile"
)

// tree is one look at the files of a work tree, by absolute path.
type tree struct {
	started time.Time
	stamps  map[string]stamp
	digests map[string]digest // of the files whose stamps are doubtful
	links   map[string]link
	dotGits []string // each .git that leads to a repository
}

// link is where a symbolic link ends.
type link struct {
	target   string
	toFolder bool
}

// scan follows no link, and enters neither git's folders nor those in skip.
func scan(ctx context.Context, top string, skip []string) (*tree, error) {
	t := &tree{started: time.Now(), stamps: map[string]stamp{}, digests: map[string]digest{}, links: map[string]link{}}
	return t, t.add(ctx, top, skip)
}

func (t *tree) add(ctx context.Context, path string, skip []string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	s, err := stampOf(path)
	if textfile.Missing(err) {
		return nil
	} else if err != nil {
		return err
	}
	t.stamps[path] = s
	if s.isLink() {
		info, err := os.Stat(path)
		t.links[path] = link{follow(path), err == nil && info.IsDir()}
	}
	if filepath.Base(path) == dotGit {
		if _, ok := openRepo(path); ok {
			t.dotGits = append(t.dotGits, path)
			return nil
		}
	}
	if !s.mode.IsDir() || slices.Contains(skip, path) {
		return nil
	}
	names, err := namesIn(path)
	if err != nil {
		return err
	}
	prefix := strings.TrimSuffix(path, separator) + separator
	for _, name := range names {
		if err := t.add(ctx, prefix+name, skip); err != nil {
			return err
		}
	}
	return nil
}

// namesIn lists a folder. One that is gone is empty.
func namesIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !textfile.Missing(err) {
		return nil, err
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, nil
}

// follow returns where a write to a link would land, even if nothing is there yet.
// It returns "" if that cannot be told.
func follow(path string) string {
	const maxHops = 40
	for range maxHops {
		target, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if !filepath.IsAbs(target) {
			// Not Join, which would cancel a ".." against a link before it.
			target = filepath.Dir(path) + separator + target
		}
		dir, name := filepath.Split(strings.TrimRight(target, separator))
		if dir, err = filepath.EvalSymlinks(dir); err != nil || !filepath.IsAbs(dir) {
			return ""
		}
		path = filepath.Join(dir, name)
	}
	return ""
}

func (t *tree) hashDoubtful(ctx context.Context) error {
	var h hasher
	for path, s := range t.stamps {
		if !s.doubtful(t.started) {
			continue
		}
		sum, err := h.file(ctx, path)
		if err != nil && !textfile.Missing(err) {
			return err
		}
		t.digests[path] = sum
	}
	return nil
}

// changesTo compares t with a later look, which did not enter the folders in skip.
func (t *tree) changesTo(ctx context.Context, now *tree, skip []string) (map[string]Change, error) {
	changes := map[string]Change{}
	addDifferences(changes, t.stamps, now.stamps)
	var h hasher
	for path, old := range t.digests {
		if changes[path] != "" {
			continue
		}
		sum, err := h.file(ctx, path)
		if err != nil && !textfile.Missing(err) {
			return nil, err
		}
		if sum != old {
			changes[path] = ChangeModified
		}
	}
	for path, old := range t.links {
		if changes[path] == "" && t.stamps[path].ctime == 0 && now.links[path].target != old.target {
			changes[path] = ChangeModified
		}
	}
	for path := range changes {
		// A skipped folder may come and go, and a skipped file may change, but nothing else may take their place.
		old, existed := t.stamps[path]
		s, exists := now.stamps[path]
		stillAFile := existed && old.mode.IsRegular() && s.mode.IsRegular()
		if withinAny(path, skip) && (!exists || s.mode.IsDir() || stillAFile) {
			delete(changes, path)
		}
	}
	return changes, nil
}

func addDifferences[V comparable](changes map[string]Change, before, after map[string]V) {
	for path, old := range before {
		if value, ok := after[path]; !ok {
			changes[path] = ChangeDeleted
		} else if value != old {
			changes[path] = ChangeModified
		}
	}
	for path := range after {
		if _, ok := before[path]; !ok {
			changes[path] = ChangeCreated
		}
	}
}
