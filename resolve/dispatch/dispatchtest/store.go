package dispatchtest

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
)

// Store keeps the records of package review in memory. The zero value is ready to use, and safe for concurrent use.
type Store struct {
	mu      sync.Mutex
	records map[[2]string][]json.RawMessage
}

// Load returns the entries of a record.
func (s *Store) Load(_ context.Context, repository, key string) ([]json.RawMessage, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.records[[2]string{repository, key}]), nil
}

// Append adds an entry to a record.
func (s *Store) Append(_ context.Context, repository, key string, entry json.RawMessage) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.records == nil {
		s.records = map[[2]string][]json.RawMessage{}
	}
	name := [2]string{repository, key}
	s.records[name] = append(s.records[name], slices.Clone(entry))
	return nil
}
