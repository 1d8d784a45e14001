package agentsmode

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/stack"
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
// The maps and slices in opts must not change until Watch returns. For other
// [Options.Layers], end it and watch again.
func Watch(ctx context.Context, opts Options, update func(*Config, error)) error {
	at, err := Locate(opts)
	if err != nil {
		return err
	}
	var (
		previous, reported sighting
		good               *Config
	)
	previous = look(at, opts)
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
		current := look(at, opts)
		if current.equal(previous) && (interval == startInterval || !current.equal(reported)) {
			cfg, err := opts.load(at, current.readings) // reading again could catch a save that began since
			if err == nil {
				good = cfg
			}
			update(good, err)
			reported, interval = current, pollInterval
		}
		previous = current
	}
}

// sighting is the layers' files at one moment.
type sighting struct {
	readings []stack.Reading
	targets  []string // of the files that were found, with links followed
}

func look(at Location, opts Options) sighting {
	s := sighting{readings: opts.read(at)}
	for _, r := range s.readings {
		if r.Data != nil {
			s.targets = append(s.targets, layout.RealPath(r.Path))
		}
	}
	return s
}

func (s sighting) equal(other sighting) bool {
	return slices.Equal(s.targets, other.targets) && slices.EqualFunc(s.readings, other.readings, func(a, b stack.Reading) bool {
		return a.File == b.File && a.Failure == b.Failure && bytes.Equal(a.Data, b.Data)
	})
}
