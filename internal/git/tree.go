package git

import (
	"context"
	"strings"
)

// Entry is a file or folder in a tree. The zero value stands for none.
type Entry struct{ Mode, Kind, ID string }

// IsFile reports whether e is a regular file.
func (e Entry) IsFile() bool { return strings.HasPrefix(e.Mode, "100") }

// List returns the entries of a tree at the given paths, or else all at its top.
func (r Repo) List(ctx context.Context, tree string, paths ...string) (map[string]Entry, error) {
	out, err := r.Run(ctx, append([]string{"ls-tree", "-z", tree, "--"}, paths...)...)
	entries := map[string]Entry{}
	for _, field := range Fields(out) {
		about, path, _ := strings.Cut(field, "\t")
		if words := strings.Fields(about); len(words) == 3 {
			entries[path] = Entry{words[0], words[1], words[2]}
		}
	}
	return entries, err
}

// Load returns a file of a tree as a checkout would write it.
func (r Repo) Load(ctx context.Context, tree, path string) ([]byte, error) {
	out, err := r.Pipe(ctx, "", "cat-file", "--filters", tree+":"+path)
	return []byte(out), err
}

// Store saves data as a commit of the file at path would.
func (r Repo) Store(ctx context.Context, path string, data []byte) (Entry, error) {
	out, err := r.Pipe(ctx, string(data), "hash-object", "-w", "--stdin", "--path="+path)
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
	var listing strings.Builder
	for name, e := range entries {
		if e != (Entry{}) {
			listing.WriteString(e.Mode + " " + e.Kind + " " + e.ID + "\t" + name + "\x00")
		}
	}
	out, err := r.Pipe(ctx, listing.String(), "mktree", "-z")
	return strings.TrimSpace(out), err
}
