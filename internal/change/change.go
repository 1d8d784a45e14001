// Package change takes a change out of git, so that each changed file is either shown or named with a reason.
//
// But for a [Snapshot], it writes only to a temporary folder. It runs no diff driver. The working tree counts as a commit
// would store it, which is after git has converted line ends and run clean filters.
package change

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/git"
)

// Change is the files that differ from a base.
type Change struct {
	// Files are in the order of their paths from the repository's top.
	Files []File
	// Digest is "sha256:" and a hash of each file's path from the top, modes and content ids.
	// It leaves out records, untracked secrets, and untracked files outside the project.
	Digest string
	// Conflicts lists the files that git has not merged yet, from the top.
	Conflicts []string
	// Ordinary says that a plain `git show COMMIT` shows the same content. Only Read sets it, and not with [Spec.Omit].
	Ordinary bool
}

// File is one changed file, or one folder that was not entered.
type File struct {
	// Path and OldPath are slash-separated, from the project. OldPath is set only for a rename.
	Path, OldPath string
	// Patch is the file's part of a unified diff, in valid UTF-8 without NUL. A record has none.
	// Lines that begin with "# ", before the hunks, say what is not shown, or is not shown as it is stored.
	Patch string
	// Unseen is "" if the content is shown.
	Unseen Reason
	// Before and After name its mode and its content on each side. They are "" where there is no file.
	Before, After string
	// IsUntracked says that git does not know the file. Only Read sets it.
	IsUntracked bool
}

// IsWork reports whether the file is part of the work, and so of the digest.
func (f File) IsWork() bool { return f.Unseen != Record && !f.Unseen.comesAndGoes() }

// Reason says why a file's content is not shown.
type Reason string

// The reasons.
const (
	Attribute        Reason = "attribute"         // the base marks it -diff or binary
	Generated        Reason = "generated"         // the base marks it linguist-generated; only for Spec.Omit
	LockFile         Reason = "lock-file"         // only from Spec.Omit
	Excluded         Reason = "excluded"          // only from Spec.Omit
	Binary           Reason = "binary"            // it is not mostly text
	LFS              Reason = "lfs"               // git holds only a Git LFS pointer
	Submodule        Reason = "submodule"         // a submodule's commits, or uncommitted work in it
	NestedRepository Reason = "nested-repository" // an untracked repository
	Unreadable       Reason = "unreadable"        // no permission, or nothing that git can store
	OutsideProject   Reason = "outside-project"   // untracked, and not in the project
	Secret           Reason = "secret"            // untracked, and named like a store of secrets
	Undone           Reason = "undone"            // only in Subject.Undone
	Record           Reason = "record"            // a ledger or one of our files beside it, or a plan's ticks and progress
)

// comesAndGoes reports whether such a file lies beside the work, and no commit is expected to take it.
func (r Reason) comesAndGoes() bool { return r == OutsideProject || r == Secret }

// List returns the files and the digest. It looks for no renames, so a renamed file is there under each name.
// Of the reasons it gives those that need no content: all but Attribute, Binary and LFS.
func (s Spec) List(ctx context.Context) (Change, error) {
	w, err := open(ctx, s)
	if err != nil {
		return Change{}, err
	}
	defer w.close()
	entries, err := w.entries(ctx)
	if err != nil {
		return Change{}, err
	}
	c := Change{Digest: digest(entries), Conflicts: w.conflicts}
	for _, e := range entries {
		c.Files = append(c.Files, File{Path: w.fromProject(e.path), Unseen: e.unseen(), Before: e.old.name(), After: e.after()})
	}
	return c, nil
}

// Read returns the whole change. The error is diag.CodeLimit if the patches exceed limit bytes.
func (s Spec) Read(ctx context.Context, limit int) (Change, error) {
	w, err := open(ctx, s)
	if err != nil {
		return Change{}, err
	}
	defer w.close()
	w.keepContent = true
	entries, err := w.entries(ctx)
	if err != nil {
		return Change{}, err
	}
	files, err := w.patches(ctx, entries, limit)
	if err != nil {
		return Change{}, err
	}
	ordinary, err := w.ordinary(ctx, entries)
	if err != nil {
		return Change{}, err
	}
	return Change{Files: files, Digest: digest(entries), Ordinary: ordinary, Conflicts: w.conflicts}, nil
}

// The modes of what is no regular file.
const (
	modeAbsent    = "000000"
	modeSymlink   = "120000"
	modeSubmodule = "160000"
)

// side is a file before or after the change. The zero value stands for none.
type side struct {
	mode, id string
	hidden   Reason
	encoding string // what it was decoded from, if anything
	link     string // a symbolic link's target
	// discounted stands for the mode and the id in the digest, if it is set.
	discounted string
}

func (s side) exists() bool { return s.mode != "" }
func (s side) isFile() bool { return strings.HasPrefix(s.mode, "100") }
func (s side) shown() bool  { return s.exists() && s.hidden == "" }
func (s side) name() string { return strings.TrimSpace(s.mode + " " + s.id) }

// entry is one path that differs. It has no sides if all that we know is its mark.
type entry struct {
	path      string // from the repository's top
	old, new  side
	mark      Reason // what the working tree holds there besides, which has no content id
	inner     string // the digest of the uncommitted work in a submodule
	record    bool
	untracked bool
}

func (e *entry) after() string {
	return strings.TrimSpace(e.new.name() + " " + string(e.mark) + e.inner)
}

func (e *entry) unseen() Reason {
	switch {
	case e.record:
		return Record
	case e.mark != "":
		return e.mark
	case e.old.mode == modeSubmodule || e.new.mode == modeSubmodule:
		return Submodule
	case e.new.exists():
		return e.new.hidden
	default:
		return e.old.hidden
	}
}

// entries returns what differs, in the order of paths.
func (w *workspace) entries(ctx context.Context) ([]*entry, error) {
	var byPath map[string]*entry
	var err error
	if w.Commit == "" {
		byPath, err = w.workingTree(ctx)
	} else {
		byPath, err = w.compare(ctx, "diff-tree", "-r", w.Base, w.Commit)
	}
	if err != nil {
		return nil, err
	}
	entries := slices.SortedFunc(maps.Values(byPath), func(a, b *entry) int { return strings.Compare(a.path, b.path) })
	err = w.lookIntoSubmodules(ctx, entries)
	if err != nil {
		return nil, err
	}
	return entries, errors.Join(w.findRecords(ctx, entries), w.discountTicks(ctx, entries))
}

// lookIntoSubmodules takes the digest of the uncommitted work in each, so that a second edit there is another change.
func (w *workspace) lookIntoSubmodules(ctx context.Context, entries []*entry) (err error) {
	for _, e := range entries {
		if e.mark == Submodule {
			e.inner, err = w.workIn(ctx, e.path)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// workIn returns "" for a submodule that is not checked out.
func (w *workspace) workIn(ctx context.Context, submodule string) (digest string, err error) {
	if isAbsent(w.onDisk(submodule + "/.git")) {
		return "", nil
	}
	repo := git.Repo{Dir: w.onDisk(submodule), Env: w.Repo.Env}
	head, err := repo.Commit(ctx, "HEAD")
	if err != nil {
		return "", err
	}
	work, err := Spec{Repo: repo, Base: head}.List(ctx)
	return work.Digest, err
}

// compare runs one of git's low-level diff commands, which ignore the settings for `git diff`.
func (w *workspace) compare(ctx context.Context, command string, args ...string) (map[string]*entry, error) {
	flags := []string{command, "--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none"}
	out, err := w.git.Pipe(ctx, "", slices.Concat(flags, args, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	entries := map[string]*entry{}
	for pair := range slices.Chunk(git.Fields(out), 2) {
		words := strings.Fields(strings.TrimPrefix(pair[0], ":")) // two modes, two ids and a status
		e := &entry{path: pair[1]}
		if words[0] != modeAbsent {
			e.old = side{mode: words[0], id: words[2]}
		}
		if words[1] != modeAbsent {
			e.new = side{mode: words[1], id: words[3]}
		}
		entries[e.path] = e
	}
	return entries, nil
}

func digest(entries []*entry) string {
	hash := sha256.New()
	for _, e := range entries {
		mark := e.mark
		if mark.comesAndGoes() {
			mark = ""
		}
		if !e.record && (e.old.exists() || e.new.exists() || mark != "") {
			fmt.Fprintf(hash, "%s\x00%s %s %s%s\x00", e.path, e.old.inDigest(), e.new.inDigest(), mark, e.inner)
		}
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}
