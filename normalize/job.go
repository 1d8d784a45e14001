package normalize

import (
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/overlay"
)

// job says what to do to a file's bytes, besides making them canonical.
type job struct {
	sparse bool
	key    string // what an edit is about, in canonical spelling
	// defining holds the adapter that an edit is about to define, so that a file which awaits it can be opened.
	defining []string
	// edit, if set, changes the draft. fresh says that there is no file yet.
	edit func(d *draft, fresh bool) error
	// mend, if set, may return better bytes for a file that has errors.
	mend func(broken *overlay.File, place overlay.Place) []byte
}

// outcome is what a job makes of a file's bytes.
type outcome struct {
	data    []byte
	changes diag.List
	errors  diag.List     // those that remain in a file that was only mended
	lossy   bool          // the job discards something that it was not asked to
	drafted *overlay.File // what data was rendered from; nil if errors remain
}

// run does the job on the bytes of a file, which are nil if there is none yet. It touches no file.
func (j job) run(from original, place overlay.Place, may filler) (outcome, error) {
	out := outcome{data: from.data, changes: diag.List{}, errors: diag.List{}}
	file := overlay.Parse(from.source, from.data, place)
	if broken := file.Diags.Err(); broken != nil {
		if j.mend == nil {
			return outcome{}, broken
		}
		out.data = j.mend(file, place)
		if out.data == nil {
			return outcome{}, broken
		}
		out.lossy = true
		out.changes = diag.List{diag.Notef(diag.CodeEdited, "mended an entry that had an error").At(from.source, 0)}
		file = overlay.Parse(from.source, out.data, place)
		out.errors = file.Diags.Filter(diag.SeverityError)
		if len(out.errors) > 0 {
			return out, nil
		}
	}
	d := newDraft(file, place)
	if j.edit != nil {
		if err := j.edit(d, from.data == nil); err != nil {
			return outcome{}, err
		}
	}
	if !j.sparse {
		d.fill(may)
	}
	data, err := d.finish(out.data)
	if err != nil {
		return outcome{}, err
	}
	return outcome{data, append(out.changes, d.changes...), out.errors, out.lossy || d.lossy, file}, nil
}
