package change

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/transform"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/lazy"
)

// section is git's comparison of one entry's old side with the new side of that entry or, in a rename, another.
type section struct {
	from       int // the old side's entry
	similarity string
	hunks      string
}

// sections compares what may be shown of the entries. The key is the index of the new side's entry, if it has one.
//
// Each side is written to old/INDEX or new/INDEX, and git compares the two folders, where no name,
// attribute or setting can sway it.
func (w *workspace) sections(ctx context.Context, entries []*entry, limit int) (map[int]section, error) {
	neutral, err := w.neutral()
	if err != nil {
		return nil, err
	}
	err = w.hideByAttributes(ctx, neutral, entries)
	if err != nil {
		return nil, err
	}
	room := min(int64(limit), math.MaxInt64/2)
	err = w.writeContent(ctx, entries, room)
	if err != nil {
		return nil, err
	}
	err = w.writeStandIns(entries)
	if err != nil {
		return nil, cannotPrepare(err)
	}
	const headerSize = 512 // more than git writes for a file, besides the hunks that we keep
	return compareFolders(ctx, neutral, room+headerSize*int64(len(entries)))
}

var errTooLarge = errors.New("the diff is too large")

// tooLarge names the largest of the files that would have been shown.
func (w *workspace) tooLarge(ctx context.Context, entries []*entry, limit int) error {
	var ids, paths []string
	for _, e := range entries {
		for _, s := range []side{e.old, e.new} {
			if e.compared() && s.shown() && s.isFile() {
				ids, paths = append(ids, s.id), append(paths, w.fromProject(e.path))
			}
		}
	}
	sizes := map[string]int{}
	for i, size := range w.git.Sizes(ctx, ids) {
		sizes[paths[i]] = max(sizes[paths[i]], size)
	}
	return diag.Errorf(diag.CodeLimit, "the diff is larger than %d KiB; %s", limit>>10, Largest(sizes)).At(w.Repo.Dir, 0).
		WithRemedy("review it with `agentsmode review`, which splits it into parts, and leaves lock files out")
}

// Largest says which few of some files have the most bytes.
func Largest(sizes map[string]int) string {
	const few = 5
	paths := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(sizes[b]-sizes[a], cmp.Compare(a, b)) })
	paths = paths[:min(len(paths), few)]
	for i, path := range paths {
		paths[i] = fmt.Sprintf("%s (%d KiB)", path, sizes[path]>>10)
	}
	return "its largest files are " + strings.Join(paths, ", ")
}

// compared reports whether there is content to compare, and not just a mode or a mark.
func (e *entry) compared() bool {
	return !e.record && (e.old.id != e.new.id || e.old.isFile() != e.new.isFile())
}

func (e *entry) side(folder string) *side {
	if folder == "old" {
		return &e.old
	}
	return &e.new
}

func (w *workspace) sideFile(folder string, index int) string {
	return w.temp(folder + "/" + strconv.Itoa(index))
}

// hideByAttributes hides the files that the base marks -diff or binary, or else those that the spec omits.
func (w *workspace) hideByAttributes(ctx context.Context, neutral git.Repo, entries []*entry) error {
	_, err := neutral.Run(ctx, "read-tree", w.Base)
	if err != nil {
		return err
	}
	values, err := attributes(ctx, neutral, entries, "--cached", "diff", "linguist-generated")
	for _, e := range entries {
		var reason Reason
		generated := values[attribute{e.path, "linguist-generated"}]
		switch {
		case values[attribute{e.path, "diff"}] == "unset":
			reason = Attribute
		case w.Omit != nil && (generated == "set" || generated == "true"):
			reason = Generated
		}
		if w.Omit != nil {
			reason = w.Omit(w.fromProject(e.path), reason)
		}
		for _, s := range []*side{&e.old, &e.new} {
			if reason != "" && e.compared() && s.isFile() {
				s.hidden = reason
			}
		}
	}
	return err
}

// writeContent judges the old sides and then the new, and writes those that are text.
// The patches hold at least as many bytes as the text has grown or shrunk by, so that must fit the room.
func (w *workspace) writeContent(ctx context.Context, entries []*entry, room int64) error {
	type target struct {
		folder string
		index  int
	}
	var ids []string
	var targets []target
	for _, folder := range []string{"old", "new"} {
		for i, e := range entries {
			s := e.side(folder)
			if e.compared() && s.shown() && s.mode != modeSubmodule {
				ids, targets = append(ids, s.id), append(targets, target{folder, i})
			}
		}
	}
	var growth int64
	err := w.git.Blobs(ctx, ids, func(i int, content io.Reader) error {
		folder, index := targets[i].folder, targets[i].index
		text, err := w.text(entries[index].side(folder), content)
		if text == nil {
			return err
		}
		if folder == "old" {
			written, err := writeFile(w.sideFile(folder, index), text)
			growth -= written
			return err
		}
		written, err := writeFile(w.sideFile(folder, index), io.LimitReader(text, room-growth+1))
		growth += written
		if growth > room {
			return errTooLarge
		}
		return err
	})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil && -growth > room:
		return errTooLarge
	default:
		return err
	}
}

func writeFile(name string, content io.Reader) (int64, error) {
	file, err := os.Create(name)
	if err != nil {
		return 0, cannotPrepare(err)
	}
	written, err := io.Copy(file, content)
	err = errors.Join(err, file.Close())
	if err != nil {
		return 0, cannotPrepare(err)
	}
	return written, nil
}

// text notes in s what its content is, and returns what to show of it, which may be nil.
func (w *workspace) text(s *side, content io.Reader) (io.Reader, error) {
	start, err := sample(content)
	if err != nil {
		return nil, err
	}
	whole := io.MultiReader(bytes.NewReader(start), content)
	if s.mode == modeSymlink {
		s.link = string(start)
		return whole, nil
	}
	v := judge(start)
	s.hidden = v.hidden
	s.encoding = v.encoding
	if v.hidden != "" {
		return nil, nil
	}
	w.unusual = w.unusual || v.encoding != "" || bytes.IndexByte(start, 0) >= 0
	if v.encoding != "" {
		return transform.NewReader(whole, decoder()), nil
	}
	return whole, nil
}

// writeStandIns writes the sides that have no text.
func (w *workspace) writeStandIns(entries []*entry) error {
	for i, e := range entries {
		for _, folder := range []string{"old", "new"} {
			s := e.side(folder)
			var text string
			switch {
			case !e.compared():
				continue
			case s.mode == modeSubmodule:
				text = "Subproject commit " + s.id + "\n"
			case s.hidden == "":
				continue
			case !e.old.shown() && !e.new.shown():
				text = s.id // by which git sees that it was moved
			}
			err := os.WriteFile(w.sideFile(folder, i), []byte(text), 0o600)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

var (
	sectionNames      = lazy.Regexp(`^a/(?:old|new)/(\d+) b/(?:old|new)/(\d+)\n`)
	sectionSimilarity = lazy.Regexp(`similarity index \d+%\n`)
)

func compareFolders(ctx context.Context, neutral git.Repo, room int64) (map[int]section, error) {
	var out strings.Builder
	_, err := neutral.Stream(ctx, "", func(r io.Reader) error {
		size, err := io.Copy(&out, io.LimitReader(r, room+1))
		if size > room {
			return errTooLarge
		}
		return err
	}, "diff", "--no-index", "--text", "--find-renames", "--no-ext-diff", "--no-textconv", "--", "old", "new")
	foundDifferences := git.ExitCode(err) == 1 && out.Len() > 0
	if err != nil && !foundDifferences {
		return nil, err
	}
	sections := map[int]section{}
	// Each line of a hunk has a prefix, so no content can pass for a header.
	for _, part := range strings.Split("\n"+strings.TrimSuffix(out.String(), "\n"), "\ndiff --git ")[1:] {
		header, hunks, hasHunks := strings.Cut(part+"\n", "\n@@ ")
		names := sectionNames().FindStringSubmatch(header)
		if names == nil {
			return nil, diag.Errorf(diag.CodeFailed, "cannot read git's diff at %.80q", header).
				WithRemedy("check that git is version 2.38 or later")
		}
		from, _ := strconv.Atoi(names[1])
		to, _ := strconv.Atoi(names[2])
		s := section{from: from, similarity: sectionSimilarity().FindString(header)}
		if hasHunks {
			s.hunks = "@@ " + hunks
		}
		sections[to] = s
	}
	return sections, nil
}
