// Package statefile keeps JSON files in the state folder. Each has a format version, and is replaced whole under a lock.
package statefile

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// Version is the format of every such file. T has it in the field "version".
const Version = 1

// maxSize is the most bytes that are read of a file.
const maxSize = 64 << 20

// File is one file, in the folder of its kind.
type File[T any] struct{ State, Kind, Name string }

// Hash returns a file's name for some texts.
func Hash(texts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(texts, "\x00"))))[:32]
}

// Path returns where the file is.
func (f File[T]) Path() string { return filepath.Join(f.State, f.Kind, f.Name+".json") }

// Read returns the zero value if there is no such file.
func (f File[T]) Read() (value T, err error) {
	if f.State == "" {
		return value, nil
	}
	data, _, err := textfile.Read(f.Path(), maxSize)
	if textfile.Missing(err) {
		return value, nil
	}
	if err != nil {
		return value, err
	}
	var header struct{ Version int }
	text, _ := textfile.Decode(f.Path(), data) // what is not text is not JSON either
	data = []byte(text.Body)
	if json.Unmarshal(data, &header) != nil || header.Version != Version || json.Unmarshal(data, &value) != nil {
		return *new(T), diag.Errorf(diag.CodeSyntax, "this %s file is damaged, or was written by a later release", f.Kind).
			At(f.Path(), 0).WithRemedy("delete it, or upgrade agentsmode")
	}
	return value, nil
}

// Update replaces the file with what change returns, under its lock.
func (f File[T]) Update(ctx context.Context, change func() (T, error)) error {
	if f.State == "" {
		return safefile.NoState()
	}
	if err := os.MkdirAll(filepath.Dir(f.Path()), 0o700); err != nil {
		return safefile.Failure(f.Path(), err)
	}
	unlock, err := safefile.Lock(ctx, f.Path(), f.State, 10*time.Second)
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
	return safefile.Replace(f.Path(), append(data, '\n'), 0o600)
}
