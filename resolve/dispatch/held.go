package dispatch

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/truepath"
)

// holding keeps a panel's answers out of the project until the panel ends, so
// that no reviewer comes upon another's. A copy in the state folder outlasts a kill.
type holding struct {
	dir     string // "" if there is no copy
	release func()
	answers map[string]string // by the name of their file
}

// heldIn returns the state folder's places for a work item's answers, if it has any.
// Each new panel has a folder in the first.
func heldIn(at agentsmode.Location, workItem string) []string {
	if at.State == "" || workItem == "" {
		return nil
	}
	var places []string
	for _, key := range truepath.Keys(realPath(workItem)) {
		places = append(places, filepath.Join(at.State, "answers", fmt.Sprintf("%x", sha256.Sum256([]byte(key)))[:32]))
	}
	return places
}

// newHolding holds a panel's folder, which shows that the panel is alive.
func newHolding(ctx context.Context, at agentsmode.Location, workItem, panel string) *holding {
	h := &holding{answers: map[string]string{}, release: func() {}}
	places := heldIn(at, workItem)
	if len(places) == 0 {
		return h
	}
	dir := filepath.Join(places[0], panel)
	release, err := safefile.TryHold(ctx, dir, at.State, time.Second)
	if err == nil {
		h.dir, h.release = dir, release
	}
	return h
}

// keep takes an answer, and returns the text that stands in for it meanwhile.
func (h *holding) keep(name, answer string) string {
	const standIn = "This answer is held back until the other opinions are in."
	h.answers[name] = answer
	path := filepath.Join(h.dir, name)
	if h.dir == "" || safefile.Replace(path, []byte(answer), 0o600) != nil {
		return standIn
	}
	return standIn + " If the run was killed, it is in " + path + ", and the next run on this work item puts it here."
}

// close gives up the folder, and deletes it if the answers are in their place.
func (h *holding) close(saved bool) {
	h.release()
	if h.dir != "" && saved {
		_ = os.RemoveAll(h.dir)            // a later run would only save them again
		_ = os.Remove(filepath.Dir(h.dir)) // only if it is empty
	}
}

// recoverAnswers puts the answers of panels that were killed into their work item. What fails waits for the next run.
func recoverAnswers(ctx context.Context, at agentsmode.Location, workItem string) {
	for _, parent := range heldIn(at, workItem) {
		recoverFrom(ctx, at, parent, workItem)
	}
}

func recoverFrom(ctx context.Context, at agentsmode.Location, parent, workItem string) {
	const patience = 50 * time.Millisecond
	panels, _ := os.ReadDir(parent)
	for _, panel := range panels {
		h := holding{dir: filepath.Join(parent, panel.Name())}
		files, _ := os.ReadDir(h.dir)
		if len(files) == 0 {
			continue
		}
		var err error
		h.release, err = safefile.TryHold(ctx, h.dir, at.State, patience)
		if err != nil {
			continue
		}
		log := journal{dir: workItem}
		for _, file := range files {
			if answer, err := os.ReadFile(filepath.Join(h.dir, file.Name())); err == nil {
				log.save(file.Name(), string(answer))
			}
		}
		h.close(log.err == nil)
	}
}

func realPath(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	return layout.RealPath(path)
}
