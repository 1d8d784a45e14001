package review

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/jsonl"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// Store keeps the records of reviews, for a program whose replicas share them in its own database.
//
// A record is a set of entries under a repository and a key. Each entry is a JSON object, which the store need
// not read. Their order does not matter, and nor does a repeat. To make room, drop all the entries of a key, and never
// some: the one that is missing may be an objection. Calls may come from several goroutines at once.
type Store interface {
	// Load returns the entries of a record, or none if there is no such record.
	Load(ctx context.Context, repository, key string) ([]json.RawMessage, error)
	// Append adds an entry to a record.
	Append(ctx context.Context, repository, key string, entry json.RawMessage) error
}

// maxEntry is far above what an opinion may hold, and leaves room for the names of a million files.
const maxEntry = 64 << 20

// stateStore is a state folder. A key starts with its kind, which is the folder of its file.
type stateStore string

func (s stateStore) file(repository, key string) jsonl.File {
	kind, _, _ := strings.Cut(key, "/")
	return jsonl.File{Path: filepath.Join(string(s), "reviews", kind, statefile.Hash(repository, key)+".jsonl"), Limit: maxEntry, Durable: true}
}

// Load implements [Store].
func (s stateStore) Load(_ context.Context, repository, key string) ([]json.RawMessage, error) {
	if s == "" {
		return nil, nil
	}
	var entries []json.RawMessage
	err := s.file(repository, key).Read(func(line jsonl.Line) bool {
		entries = append(entries, slices.Clone(line.Text))
		return true
	})
	if textfile.Missing(err) {
		return nil, nil
	}
	return entries, err
}

// Append implements [Store].
func (s stateStore) Append(ctx context.Context, repository, key string, entry json.RawMessage) error {
	if s == "" {
		return safefile.NoState()
	}
	return s.file(repository, key).Append(ctx, string(s), entry)
}

// prune drops the oldest records. The files of the first format go first, as the oldest of all.
func (s stateStore) prune() {
	const mostFiles, mostBytes = 2000, 64 << 20
	if s != "" {
		statefile.Prune(string(s), mostFiles, mostBytes, receiptsFolder, "reviews/"+changeKind)
		statefile.Prune(string(s), mostFiles, mostBytes, historyFolder, "reviews/"+nameKind)
	}
}
