package main

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// folderStore is a [review.Store] with a file for each entry. In a database, each would be a row.
type folderStore string

func (s folderStore) record(repository, key string) string {
	return filepath.Join(string(s), "records", fmt.Sprintf("%x", sha256.Sum256([]byte(repository+"\x00"+key))))
}

// Load returns all the entries of a record.
func (s folderStore) Load(_ context.Context, repository, key string) ([]json.RawMessage, error) {
	files, err := os.ReadDir(s.record(repository, key))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var entries []json.RawMessage
	for _, file := range files {
		entry, err := os.ReadFile(filepath.Join(s.record(repository, key), file.Name()))
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, err
}

// Append writes the entry elsewhere first, so that no replica reads half of it.
func (s folderStore) Append(_ context.Context, repository, key string, entry json.RawMessage) error {
	name, record := rand.Text(), s.record(repository, key)
	draft := filepath.Join(string(s), name)
	err := errors.Join(os.MkdirAll(record, 0o700), os.WriteFile(draft, entry, 0o600))
	if err != nil {
		return err
	}
	return os.Rename(draft, filepath.Join(record, name))
}
