package git

import (
	"context"
	"strings"
)

// Entry is a file or folder in a tree. The zero value stands for none.
type Entry struct{ Mode, Kind, ID string }

// IsFile reports whether e is a regular file.
func (e Entry) IsFile() bool { return strings.HasPrefix(e.Mode, "100") }

// IsSubmodule reports whether e is a commit of another repository.
func (e Entry) IsSubmodule() bool { return e.Mode == "160000" }

// List returns the entries of a tree at the given paths, or else all at its top.
func (r Repo) List(ctx context.Context, tree string, paths ...string) (map[string]Entry, error) {
	return r.list(ctx, append([]string{"ls-tree", "-z", "--", tree}, paths...))
}

// ListAll is [Repo.List] with each folder replaced by all that it holds.
func (r Repo) ListAll(ctx context.Context, tree string, paths ...string) (map[string]Entry, error) {
	return r.list(ctx, append([]string{"ls-tree", "-z", "-r", "--", tree}, paths...))
}

func (r Repo) list(ctx context.Context, args []string) (map[string]Entry, error) {
	out, err := r.Run(ctx, args...)
	entries := map[string]Entry{}
	for _, field := range Fields(out) {
		if words, path := splitRow(field); len(words) == 3 {
			entries[path] = Entry{words[0], words[1], words[2]}
		}
	}
	return entries, err
}

func splitRow(row string) (words []string, path string) {
	about, path, _ := strings.Cut(row, "\t")
	return strings.Fields(about), path
}

// Staged is an entry of the index. Its Kind is always "blob".
type Staged struct {
	Entry
	Path    string
	Stage   string // "0", or the side of a conflict
	Skipped bool   // git was told to skip the file on disk
	Assumed bool   // git was told to assume it unchanged
}

// Index returns the entries of the index at the given paths, or else all below the repo's folder.
func (r Repo) Index(ctx context.Context, paths ...string) ([]Staged, error) {
	out, err := r.Run(ctx, append([]string{"ls-files", "-z", "-v", "--stage", "--"}, paths...)...)
	rows := Fields(out)
	entries := make([]Staged, 0, len(rows))
	for _, row := range rows {
		if words, path := splitRow(row); len(words) == 4 {
			tag := words[0]
			entries = append(entries, Staged{
				Entry: Entry{words[1], "blob", words[2]}, Path: path, Stage: words[3],
				Skipped: tag == "S" || tag == "s", Assumed: tag[0] >= 'a', // a small letter
			})
		}
	}
	return entries, err
}

// Load returns a file of a tree as a checkout would write it.
func (r Repo) Load(ctx context.Context, tree, path string) ([]byte, error) {
	out, err := r.Pipe(ctx, "", "cat-file", "--filters", tree+":"+path)
	return []byte(out), err
}

// Store saves data as a commit of the file at path would or, with no path, as it is.
func (r Repo) Store(ctx context.Context, path string, data []byte) (Entry, error) {
	filters := "--no-filters"
	if path != "" {
		filters = "--path=" + path
	}
	out, err := r.Pipe(ctx, string(data), "hash-object", "-w", "--stdin", filters)
	return Entry{"100644", "blob", strings.TrimSpace(out)}, err
}

// Put returns a tree like the given one, with entry at path. The path's folder must be in the tree.
func (r Repo) Put(ctx context.Context, tree, path string, entry Entry) (string, error) {
	entries, err := r.List(ctx, tree)
	if err != nil {
		return "", err
	}
	name, rest, nested := strings.Cut(path, "/")
	if nested {
		id, err := r.Put(ctx, entries[name].ID, rest, entry)
		if err != nil {
			return "", err
		}
		entry = Entry{"040000", "tree", id}
	}
	entries[name] = entry
	return r.MakeTree(ctx, entries)
}

// MakeTree stores a tree of some entries, by their names.
func (r Repo) MakeTree(ctx context.Context, entries map[string]Entry) (string, error) {
	var listing strings.Builder
	for name, e := range entries {
		if e != (Entry{}) {
			listing.WriteString(e.Mode + " " + e.Kind + " " + e.ID + "\t" + name + "\x00")
		}
	}
	out, err := r.Pipe(ctx, listing.String(), "mktree", "-z")
	return strings.TrimSpace(out), err
}
