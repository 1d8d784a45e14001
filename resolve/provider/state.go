package provider

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// stateVersion is the format of the files in the state folder.
const stateVersion = 1

// stateFile is one small JSON file in the state folder.
type stateFile[T any] struct{ state, kind, name string }

func hashName(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:32] }

func (f stateFile[T]) path() string { return filepath.Join(f.state, f.kind, f.name+".json") }

// read returns the zero value if there is no such file.
func (f stateFile[T]) read() (value T, err error) {
	if f.state == "" {
		return value, nil
	}
	data, _, err := textfile.Read(f.path(), 1<<20)
	if textfile.Missing(err) {
		return value, nil
	} else if err != nil {
		return value, err
	}
	var header struct{ Version int }
	text, _ := textfile.Decode(f.path(), data) // what is not text is not JSON either
	if json.Unmarshal([]byte(text.Body), &header) != nil || header.Version != stateVersion || json.Unmarshal([]byte(text.Body), &value) != nil {
		return *new(T), diag.Errorf(diag.CodeSyntax, "this %s file is damaged, or was written by a later release", f.kind).At(f.path(), 0).
			WithRemedy("delete it, or upgrade agentsmode")
	}
	return value, nil
}

// update replaces the file with what change returns, under its lock.
func (f stateFile[T]) update(ctx context.Context, change func() (T, error)) error {
	if f.state == "" {
		return safefile.NoState()
	}
	if err := os.MkdirAll(filepath.Dir(f.path()), 0o700); err != nil {
		return safefile.Failure(f.path(), err)
	}
	unlock, err := safefile.Lock(ctx, f.path(), f.state, 10*time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	value, err := change()
	if err != nil {
		return err
	}
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return safefile.Replace(f.path(), append(data, '\n'), 0o600)
}
