package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
)

var explanations = map[Reason]string{
	Attribute:        "the base's attributes mark it -diff or binary",
	Generated:        "the base's attributes mark it as generated",
	LockFile:         "it is a lock file",
	Excluded:         "it was left out on request",
	Binary:           "it is binary",
	LFS:              "it is stored in Git LFS",
	Submodule:        "it lies in a submodule",
	NestedRepository: "it is an untracked repository",
	Unreadable:       "it cannot be read",
	Secret:           "it is untracked, and may hold secrets",
	OutsideProject:   "it is untracked, and outside the project",
}

// patches returns the files, with the two entries of a rename joined.
func (w *workspace) patches(ctx context.Context, entries []*entry, limit int) ([]File, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	sections, err := w.sections(ctx, entries, limit)
	if errors.Is(err, errTooLarge) {
		return nil, w.tooLarge(ctx, entries, limit)
	}
	if err != nil {
		return nil, err
	}
	moved := map[int]bool{}
	for to, s := range sections {
		if s.from != to {
			moved[s.from] = true
		}
	}
	var files []File
	size := 0
	for i, original := range entries {
		e := *original
		if moved[i] && e.mark == "" {
			continue
		}
		if moved[i] { // only its mark is left to tell of
			e.old = side{}
		}
		f := File{Path: w.fromProject(e.path), IsUntracked: e.untracked}
		s, found := sections[i]
		if found && s.from != i {
			e.old = entries[s.from].old
			f.OldPath = w.fromProject(entries[s.from].path)
		}
		f.Unseen, f.Before, f.After = e.unseen(), e.old.name(), e.after()
		if !e.record {
			f.Patch = header(f, &e, s.similarity) + w.body(f, &e, s.hunks)
		}
		size += len(f.Patch)
		if size > limit {
			return nil, w.tooLarge(ctx, entries, limit)
		}
		files = append(files, f)
	}
	return files, nil
}

func (f File) labels() (before, after string) {
	return quote("a/" + cmp.Or(f.OldPath, f.Path)), quote("b/" + f.Path)
}

func header(f File, e *entry, similarity string) string {
	var b strings.Builder
	before, after := f.labels()
	fmt.Fprintf(&b, "diff --git %s %s\n", before, after)
	switch {
	case e.old.mode == e.new.mode:
	case !e.old.exists():
		fmt.Fprintf(&b, "new file mode %s\n", e.new.mode)
	case !e.new.exists():
		fmt.Fprintf(&b, "deleted file mode %s\n", e.old.mode)
	default:
		fmt.Fprintf(&b, "old mode %s\nnew mode %s\n", e.old.mode, e.new.mode)
	}
	if f.OldPath != "" {
		fmt.Fprintf(&b, "%srename from %s\nrename to %s\n", similarity, quote(f.OldPath), quote(f.Path))
	}
	if e.old.id != e.new.id {
		fmt.Fprintf(&b, "index %.7s..%.7s", cmp.Or(e.old.id, "0000000"), cmp.Or(e.new.id, "0000000"))
		if e.old.mode == e.new.mode {
			b.WriteString(" " + e.new.mode)
		}
		b.WriteString("\n")
	}
	return b.String()
}

// body returns the notes and the hunks.
func (w *workspace) body(f File, e *entry, hunks string) string {
	if !e.old.shown() && !e.new.shown() {
		hunks = "" // they compare stand-ins
	}
	var b strings.Builder
	for _, note := range notes(e) {
		b.WriteString("# " + note + "\n")
	}
	if hunks == "" {
		return b.String()
	}
	shown := visible(hunks)
	if shown != hunks {
		w.unusual = true
		b.WriteString("# ␀ stands for a NUL, and \uFFFD with two hex digits for a byte that is not UTF-8.\n")
	}
	before, after := f.labels()
	fmt.Fprintf(&b, "--- %s\n+++ %s\n%s", label(before, e.old), label(after, e.new), shown)
	return b.String()
}

func label(name string, s side) string {
	switch {
	case !s.exists():
		return "/dev/null"
	case strings.Contains(name, " "):
		return name + "\t" // so git marks the end of such a name
	default:
		return name
	}
}

// notes says what the hunks do not.
func notes(e *entry) []string {
	var all []string
	if e.unseen() != "" {
		all = append(all, "This changed, but its content is not shown: "+explanations[e.unseen()]+".")
	}
	if e.old.hidden != "" && e.new.shown() {
		all = append(all, "The old content is not shown: "+explanations[e.old.hidden]+".")
	}
	if e.old.shown() && e.new.hidden != "" {
		all = append(all, "Only the old content is shown.")
	}
	if e.old.exists() && e.old.mode != modeSymlink && e.new.mode == modeSymlink {
		all = append(all, "It is now a symbolic link to "+quote(e.new.link)+".")
	}
	switch {
	case e.old.encoding == "" && e.new.encoding == "":
	case e.old.encoding == e.new.encoding || !e.old.shown() || !e.new.shown():
		all = append(all, "The text is decoded from "+cmp.Or(e.new.encoding, e.old.encoding)+".")
	default:
		all = append(all, fmt.Sprintf("The encoding changed from %s to %s. The text is decoded.",
			cmp.Or(e.old.encoding, "UTF-8"), cmp.Or(e.new.encoding, "UTF-8")))
	}
	return all
}
