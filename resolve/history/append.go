// Package history keeps one line for each attempt in the state folder, and sums the lines up.
//
// A program opts in by setting [provider.Options.History] to [Append]. A line says who was asked, how that
// ended and what it used. It never holds a prompt, an answer or an error's text. [Summarize] reads the lines
// of every project and program that shares the state folder.
package history

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/jsonl"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

const (
	version = 1
	folder  = "history"
	// When the current file is full, it replaces the older one.
	currentFile = "attempts.jsonl"
	olderFile   = "attempts.old.jsonl"
	maxFile     = 32 << 20
	// patience is how long a lock is waited for. Nobody holds it for longer than a read of the files.
	patience = 5 * time.Second
)

// line is one attempt as it is stored.
type line struct {
	Version  int                 `json:"version"`
	Time     time.Time           `json:"time"` // of its end
	Project  string              `json:"project,omitzero"`
	Lane     agentsmode.Lane     `json:"lane,omitzero"`
	Role     string              `json:"role,omitzero"`
	Provider agentsmode.Provider `json:"provider"`
	Model    string              `json:"model,omitzero"`
	Outcome  provider.Outcome    `json:"outcome"`
	Verdict  resolve.Verdict     `json:"verdict,omitzero"`
	Duration time.Duration       `json:"durationNs"`
	Tokens   provider.Tokens     `json:"tokens,omitzero"`
	CostUSD  float64             `json:"costUsd,omitzero"`
	Digest   string              `json:"digest"`
}

// Append adds an attempt that has just ended to the history in the config's state folder.
// Any number of processes may call it at once. The oldest lines go, so that at most 64 MiB are kept.
//
// It does nothing if this process has AGENTSMODE_NO_HISTORY set to anything but "", "0" or "false".
func Append(ctx context.Context, cfg *agentsmode.Config, work provider.Work, record provider.Record) error {
	if !slices.Contains([]string{"", "0", "false"}, os.Getenv("AGENTSMODE_NO_HISTORY")) {
		return nil
	}
	state := cfg.Location().State
	if state == "" {
		return safefile.NoState()
	}
	data, err := json.Marshal(newLine(cfg, work, record))
	if err != nil {
		return err
	}
	path := filepath.Join(state, folder, currentFile)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return safefile.Failure(path, err)
	}
	unlock, err := safefile.Lock(ctx, path, state, patience)
	if err != nil {
		return err
	}
	defer unlock()
	if err := makeRoom(path, len(data)+2); err != nil { // a line end may go on either side
		return safefile.Failure(path, err)
	}
	return jsonl.File{Path: path, Limit: maxFile}.AppendLocked(0o600, data)
}

func newLine(cfg *agentsmode.Config, work provider.Work, r provider.Record) line {
	at := cfg.Location()
	return line{
		Version: version, Time: time.Now().UTC().Truncate(time.Second), Digest: cfg.Digest(),
		Project: cmp.Or(at.MainCheckout, at.Project), Lane: bounded(work.Lane), Role: bounded(work.Role),
		Provider: bounded(r.Provider), Model: bounded(cmp.Or(r.ActualModel, r.Model)),
		Outcome: bounded(r.Outcome), Verdict: bounded(r.Verdict),
		Duration: r.Duration.Round(time.Millisecond), Tokens: r.Tokens, CostUSD: r.CostUSD,
	}
}

// bounded keeps a line short, whatever a provider gives as a name.
func bounded[T ~string](name T) T { return T(textfile.Shorten(string(name), 200)) }

// makeRoom sets the file aside if so many more bytes would not fit. It needs the lock.
func makeRoom(path string, more int) error {
	info, err := os.Stat(path)
	isFull := err == nil && info.Size()+int64(more) > maxFile // appending reports a file that cannot be used
	if !isFull {
		return nil
	}
	return os.Rename(path, filepath.Join(filepath.Dir(path), olderFile))
}
