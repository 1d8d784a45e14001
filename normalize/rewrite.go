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
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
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

// original is a file as it was read.
type original struct {
	source string // the file itself, or the legacy one that stands in for it
	data   []byte // nil if there is neither
}

func (t target) read() (original, error) {
	for _, path := range []string{t.path, t.legacyPath()} {
		if data, _, err := textfile.Read(path, yamlsrc.MaxBytes); !textfile.Missing(err) {
			return original{path, data}, err
		}
	}
	return original{source: t.path}, nil
}

// plan is a file's new content, not yet written.
type plan struct {
	Report
	from   original
	lossy  bool // the job discards something that it was not asked to
	before *overlay.File
	place  overlay.Place
}

func (w *workspace) plan(ctx context.Context, t target, j job) (plan, error) {
	from, err := t.read()
	if err != nil {
		return plan{}, err
	}
	p := plan{Report: Report{Path: t.path}, from: from, place: w.place(t, j.defining...)}
	if from.source == t.path {
		p.Before = from.data
	} else {
		j.mend = nil // a legacy file is never written
	}
	out, err := j.run(from, p.place, w.filler(ctx, t, from.source))
	if err != nil {
		return plan{}, err
	}
	p.After, p.Changes, p.Diagnostics = out.data, out.changes, out.errors
	p.lossy, p.before = out.lossy, out.drafted
	if from.source != t.path {
		carried := diag.Notef(diag.CodeLegacyFile, "carried forward into %s", t.path)
		p.Changes = append(p.Changes, carried.At(from.source, 0))
	}
	p.Changed = !bytes.Equal(p.Before, p.After) || from.source != t.path
	if p.Changed && len(out.errors) == 0 {
		w.lower[t.path] = overlay.Parse(t.path, p.After, p.place)
	}
	return p, nil
}

// discardsUnasked reports whether making a file canonical, with no edit, would discard any of it.
func discardsUnasked(file *overlay.File, place overlay.Place) bool {
	d := newDraft(file, place)
	canonical := d.render(keptBlocks(file, d.unknown))
	return len(d.changes) > 0 || discards(file.Doc, yamlsrc.Parse("", canonical, overlay.MapDepth))
}

// rewrite plans a job and carries it out.
func (w *workspace) rewrite(ctx context.Context, t target, j job) (Report, error) {
	p, err := w.plan(ctx, t, j)
	if err != nil || !p.Changed {
		return p.Report, err
	}
	return w.write(ctx, t, j, p, editPatience)
}

// write carries out a plan under the lock. If the file has changed meanwhile, it plans again.
func (w *workspace) write(ctx context.Context, t target, j job, p plan, patience time.Duration) (Report, error) {
	destination := layout.RealPath(t.path)
	if err := t.checkDestination(destination); err != nil {
		return p.Report, err
	}
	if err := os.MkdirAll(filepath.Dir(destination), 0o777); err != nil {
		return p.Report, safefile.Failure(t.path, err)
	}
	unlock, err := safefile.Lock(ctx, destination, w.at.State, patience)
	if err != nil {
		return p.Report, err
	}
	defer unlock()
	if now, err := t.read(); err != nil || now.source != p.from.source || !bytes.Equal(now.data, p.from.data) {
		if p, err = w.plan(ctx, t, j); err != nil || !p.Changed {
			return p.Report, err
		}
	}
	if p.Before != nil && (p.lossy || discardsUnasked(p.before, p.place)) {
		if p.Backup, err = safefile.Backup(w.at.State, destination, p.Before); err != nil {
			return p.Report, err
		}
	}
	perm := os.FileMode(0o666)
	if legacy, err := os.Stat(p.from.source); err == nil {
		perm = legacy.Mode().Perm() | 0o200 // what is carried forward stays as private as it was
	}
	if err = safefile.Replace(destination, p.After, perm); err != nil && p.Backup != "" {
		_ = os.Remove(p.Backup) // the original is still in place
		p.Backup = ""
	}
	p.Written = err == nil
	return p.Report, err
}

// checkDestination refuses to follow a link out of the project, or onto a legacy file.
func (t target) checkDestination(destination string) error {
	switch {
	case contract.InProject(t.rank) && !layout.Within(layout.RealPath(t.project), destination):
		return diag.Errorf(diag.CodeUnwritable, "this project file leads out of the project, to %s", destination).At(t.path, 0).
			WithRemedy("change that file directly, or replace the link with a file")
	case t.rank == contract.RankSquad || layout.IsSquadFile(destination):
		return diag.Errorf(diag.CodeUnwritable, "Squad's file is never normalized").At(t.path, 0).
			WithRemedy("change it with `agentsmode effort set`")
	case filepath.Base(destination) == contract.LegacyFileName:
		return diag.Errorf(diag.CodeUnwritable, "a legacy file is never written").At(t.path, 0).
			WithRemedy("move what it holds into a " + contract.FileName + " of its own, and delete it")
	default:
		return nil
	}
}
