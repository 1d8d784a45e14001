package agentsmode

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

const (
	pollInterval = 250 * time.Millisecond
	// startInterval is shorter, because the caller has no config yet.
	startInterval = 10 * time.Millisecond
)

// Watch calls update with what [Load] would return, at once and again after
// each change to a layer's file, until ctx ends. It never writes.
//
//   - The host and the folders are found once, at the start. If that fails,
//     Watch returns the error and never calls update. Otherwise it returns ctx.Err().
//   - A change is a file that appears, goes, holds other bytes, or is a link
//     with a new target. Sizes and times play no part.
//   - The files are read four times a second, and count only when two reads in
//     a row agree, so a save in progress is passed over. The first reads are 10 ms apart.
//   - If a file is broken, update gets the error with the last good config,
//     which is nil if there has been none.
//
// update runs on the goroutine that called Watch, and no file is read meanwhile.
// The maps and slices in opts must not change until Watch returns.
func Watch(ctx context.Context, opts Options, update func(*Config, error)) error {
	at, warnings, err := locate(opts)
	if err != nil {
		return err
	}
	var (
		previous, reported []sighting
		good               *Config
	)
	previous = look(at)
	timer := time.NewTimer(startInterval)
	defer timer.Stop()
	for interval := startInterval; ; timer.Reset(interval) {
		select {
		case <-ctx.Done():
		case <-timer.C:
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		current := look(at)
		if slices.Equal(current, previous) && (reported == nil || !slices.Equal(current, reported)) {
			b := builder{location: at, diags: slices.Clone(warnings)}
			cfg, err := b.loadSighted(current, opts)
			if err == nil {
				good = cfg
			}
			update(good, err)
			reported, interval = current, pollInterval
		}
		previous = current
	}
}

// sighting is all that one file gives to a config, at one moment.
type sighting struct {
	File
	text        string
	target      string // the path, with links followed
	notForCodex bool
	failure     diag.Diagnostic // zero if the file was read, or is absent
}

// look reads every layer's file, and never returns nil. A file that is linked
// in twice counts at its highest rank.
func look(at Location) []sighting {
	files := layout.Files(string(at.Host), at.Project, at.Home)
	sightings := make([]sighting, len(files))
	var seen []fs.FileInfo
	for i, f := range files {
		s := sighting{File: File{Rank: Rank(f.Rank), Path: f.Path}}
		data, info, err := textfile.Read(f.Path, yamlsrc.MaxBytes)
		again := info != nil && slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) })
		if info != nil {
			seen = append(seen, info)
		}
		switch {
		case textfile.Missing(err) || again:
		case err != nil:
			s.failure = diag.From(err)[0]
		default:
			s.Found, s.text, s.target = true, string(data), layout.RealPath(f.Path)
			s.notForCodex = at.Host != HostCodex && layout.NotForCodex(f.Path, at.Project, at.Home)
		}
		sightings[i] = s
	}
	return sightings
}

// loadSighted builds from the bytes that were seen. Reading the files again
// could catch a save that began since.
func (b *builder) loadSighted(sightings []sighting, opts Options) (*Config, error) {
	b.add(Layer{Rank: RankOverride, Settings: opts.Override}, nil)
	for _, s := range sightings {
		switch {
		case s.Found:
			b.add(Layer{Rank: s.Rank, Path: s.Path, Data: []byte(s.text)}, func() bool { return s.notForCodex })
		case s.failure.Code != "":
			b.diags = append(b.diags, s.failure)
		default:
			b.files = append(b.files, s.File)
		}
	}
	b.add(Layer{Rank: RankProgram, Settings: opts.Program}, nil)
	return b.build()
}
