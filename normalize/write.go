package normalize

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/safefile"
)

// Report says what became of one file.
type Report struct {
	Path string `json:"path"`
	// Changed says that After differs from what was at Path, and Written that it is there now.
	Changed bool `json:"changed"`
	Written bool `json:"written"`
	// Backup is the copy of the old bytes, if the write discarded any.
	Backup string `json:"backup,omitzero"`
	// Changes holds one diagnostic for each change. Their lines are those of the old file.
	Changes diag.List `json:"changes"`
	// Diagnostics holds whatever else the user should know, such as a layer that masks an edit.
	Diagnostics diag.List `json:"diagnostics"`
	// Before is nil for a new file.
	Before []byte `json:"-"`
	After  []byte `json:"-"`
}

// How long a writer waits for another. A read must not keep a decision waiting.
const (
	readPatience = 2 * time.Second
	editPatience = time.Minute
)

// edit revises a file and writes it.
func (f file) edit(ctx context.Context, c change) (Report, error) {
	d, err := f.revise(ctx, c)
	if err != nil {
		return Report{}, err
	}
	return d.write(ctx, c, editPatience)
}

// write stores a draft under the lock. If the file has changed meanwhile, it makes the change again.
func (d *draft) write(ctx context.Context, c change, patience time.Duration) (Report, error) {
	if !d.Changed {
		return d.Report, nil
	}
	f, destination := d.file, layout.RealPath(d.Path)
	if err := f.checkDestination(destination); err != nil {
		return d.Report, err
	}
	unlock, err := safefile.MakeAndLock(ctx, destination, f.stack.At.State, patience)
	if err != nil {
		return d.Report, err
	}
	defer unlock()
	source, data, err := f.read()
	if err != nil || source != d.source || !bytes.Equal(data, d.data) {
		d, err = f.revise(ctx, c)
		if err != nil {
			return Report{}, err
		}
	}
	if d.Changed {
		err = d.replace(destination)
	}
	return d.Report, err
}

// replace puts the draft in its file's place, after a backup if that discards anything.
func (d *draft) replace(destination string) (err error) {
	if d.Before != nil && (d.mended || d.lossy || d.discardsUnasked()) {
		d.Backup, err = safefile.Backup(d.file.stack.At.State, destination, d.Before)
		if err != nil {
			return err
		}
	}
	perm := os.FileMode(0o666)
	if legacy, err := os.Stat(d.source); err == nil {
		perm = legacy.Mode().Perm() | 0o200 // what is carried forward stays as private as it was
	}
	err = safefile.Replace(destination, d.After, perm)
	if err != nil && d.Backup != "" {
		_ = os.Remove(d.Backup) // the original is still in place
		d.Backup = ""
	}
	d.Written = err == nil
	return err
}

// checkDestination refuses to follow a link out of the project, or onto a legacy file.
func (f file) checkDestination(destination string) error {
	switch {
	case contract.InProject(f.Rank) && !layout.Within(layout.RealPath(f.stack.At.Project), destination):
		return diag.Errorf(diag.CodeUnwritable, "this project file leads out of the project, to %s", destination).At(f.Path, 0).
			WithRemedy("change that file directly, or replace the link with a file")
	case f.Rank == contract.RankSquad || layout.IsSquadFile(destination):
		return diag.Errorf(diag.CodeUnwritable, "Squad's file is never normalized").At(f.Path, 0).
			WithRemedy("change it with `agentsmode effort set`")
	case filepath.Base(destination) == contract.LegacyFileName:
		return diag.Errorf(diag.CodeUnwritable, "a legacy file is never written").At(f.Path, 0).
			WithRemedy("move what it holds into a " + contract.FileName + " of its own, and delete it")
	default:
		return nil
	}
}
