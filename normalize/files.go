package normalize

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/layout"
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
	s, err := open(opts.Options)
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
	spot, _ := layout.Identify(path, s.At.Home)
	if spot.Project != "" {
		s.At.Project, s.At.MainCheckout = spot.Project, layout.MainCheckout(spot.Project, s.At.Home)
	}
	f := file{File: layout.File{Rank: spot.Rank, Path: path}, stack: s}
	if f.isLegacy() && !layout.Exists(f.successor().Path) {
		f = f.successor()
	}
	return f.normalize(ctx, opts)
}

// Layers normalizes each of the host's files, the lowest first. It goes on
// past a file with errors, and returns them all at the end.
func Layers(ctx context.Context, opts FileOptions) ([]Report, error) {
	s, err := open(opts.Options)
	if err != nil {
		return nil, err
	}
	var (
		reports  = []Report{}
		problems diag.List
	)
	unwritten := map[string][]byte{}
	for _, f := range hostFiles(s, opts.Options) {
		_, data, err := f.read()
		isAbsent := data == nil && err == nil
		seen := slices.ContainsFunc(reports, func(r Report) bool { return layout.SameFile(r.Path, f.Path) })
		if f.isLegacy() || isAbsent || seen {
			continue
		}
		f.unwritten = unwritten
		report, err := f.normalize(ctx, opts)
		if err == nil {
			reports = append(reports, report)
			unwritten[f.Path] = report.After
		} else if ctx.Err() != nil {
			return reports, ctx.Err()
		}
		problems = append(problems, diag.From(err)...)
	}
	return reports, problems.Err()
}

func (f file) normalize(ctx context.Context, opts FileOptions) (Report, error) {
	c := change{sparse: opts.Sparse}
	if opts.Write && opts.Sparse {
		c.apply = func(d *draft) error {
			d.addMarker = len(d.fillable(ctx)) > 0
			return nil
		}
	}
	if opts.Write {
		return f.edit(ctx, c)
	}
	d, err := f.revise(ctx, c)
	if err != nil {
		return Report{}, err
	}
	if d.Changed && d.belongsToAPack() {
		d.Diagnostics = append(d.Diagnostics, packNote(f.Path))
	}
	return d.Report, nil
}
