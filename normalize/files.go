package normalize

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// FileOptions says how [File] and [Layers] work. The zero value only reports.
type FileOptions struct {
	agentsmode.Options
	// Write replaces each file that is not canonical, even one that git tracks.
	Write bool
	// Sparse fills in nothing. With Write it also marks the file as sparse, if
	// the next read would otherwise fill it.
	Sparse bool
}

// File normalizes one named file. Its path decides its host and its lower
// layers; one in no known place has none. A legacy file is never written: if
// there is no current file beside it, it is carried forward into one.
func File(ctx context.Context, path string, opts FileOptions) (Report, error) {
	w, err := open(opts.Options)
	if err != nil {
		return Report{}, err
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(opts.Dir, path)
	}
	if path, err = filepath.Abs(path); err != nil {
		return Report{}, err
	}
	if _, err := os.Stat(path); textfile.Missing(err) {
		return Report{}, textfile.NotFound(path, err)
	}
	t := target{path: path, project: w.at.Project}
	if spot, known := layout.Identify(path, w.at.Home); known {
		if t.rank = spot.Rank; spot.Project != "" {
			t.project = spot.Project
		}
	}
	if t.isLegacy() && !layout.Exists(t.successor().path) {
		t = t.successor()
	}
	return w.normalize(ctx, t, opts)
}

// Layers normalizes each of the host's files, the lowest first. It goes on
// past a file with errors, and returns them all at the end.
func Layers(ctx context.Context, opts FileOptions) ([]Report, error) {
	w, err := open(opts.Options)
	if err != nil {
		return nil, err
	}
	var (
		reports  = []Report{}
		problems diag.List
	)
	for _, t := range w.layers() {
		seen := slices.ContainsFunc(reports, func(r Report) bool { return layout.SameFile(r.Path, t.path) })
		if from, err := t.read(); t.isLegacy() || seen || from.data == nil && err == nil {
			continue
		}
		report, err := w.normalize(ctx, t, opts)
		if err == nil {
			reports = append(reports, report)
		} else if ctx.Err() != nil {
			return reports, ctx.Err()
		}
		problems = append(problems, diag.From(err)...)
	}
	return reports, problems.Err()
}

func (w *workspace) normalize(ctx context.Context, t target, opts FileOptions) (Report, error) {
	j := job{sparse: opts.Sparse}
	if !opts.Write {
		p, err := w.plan(ctx, t, j)
		if p.Changed && p.belongsToAPack() {
			p.Diagnostics = append(p.Diagnostics, packNote(t.path))
		}
		return p.Report, err
	}
	if opts.Sparse {
		j.edit = func(d *draft, _ bool) error {
			d.fill(func(missing []overlay.Leaf) []overlay.Leaf {
				d.addMarker = len(w.filler(ctx, t, d.file.Doc.Path)(missing)) > 0
				return nil
			})
			return nil
		}
	}
	return w.rewrite(ctx, t, j)
}
