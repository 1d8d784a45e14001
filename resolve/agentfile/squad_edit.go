package agentfile

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/squad"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve/effort"
)

// EffortEdit tells what [SetEffort] or [ClearEffort] did.
type EffortEdit struct {
	Path string `json:"path"`
	// Key is the dotted key, as [agentsmode.Config.Lookup] takes it.
	Key string `json:"key"`
	// Effort is the value as stored. It is empty after a clear.
	Effort agentsmode.Effort `json:"effort"`
	// Written is false if the file already said so.
	Written bool `json:"written"`
}

// SetEffort stores an agent's override, or the default if agent is empty, in the
// .squad/config.json of at.Project, which it creates if need be. Squad does not
// know max, so that is stored as xhigh.
//
// The write is locked and atomic. On any error the file is as it was: that goes
// for an invalid effort, a file that is not a JSON object, and a link that leads
// out of the project.
func SetEffort(ctx context.Context, at agentsmode.Location, agent string, value agentsmode.Effort) (EffortEdit, error) {
	value, err := effort.Parse(string(value))
	if err != nil {
		return EffortEdit{}, err
	}
	if value == agentsmode.EffortMax {
		value = agentsmode.EffortXHigh
	}
	if agent != "" {
		// What is written must load again.
		if err := (effort.Agent{Name: agent}).Validate(); err != nil {
			return EffortEdit{}, err
		}
		if err := new(agentsmode.Settings).Set(squad.Effort.Key(agent), string(value)); err != nil {
			return EffortEdit{}, err
		}
	}
	return editEffort(ctx, at, agent, value)
}

// ClearEffort removes what [SetEffort] stores, with the same care. It never creates the file.
func ClearEffort(ctx context.Context, at agentsmode.Location, agent string) (EffortEdit, error) {
	if agent != "" {
		if err := (effort.Agent{Name: agent}).Validate(); err != nil {
			return EffortEdit{}, err
		}
	}
	return editEffort(ctx, at, agent, "")
}

func editEffort(ctx context.Context, at agentsmode.Location, agent string, value agentsmode.Effort) (EffortEdit, error) {
	if at.Project == "" {
		return EffortEdit{}, diag.Errorf(diag.CodeBadRequest, "there is no project to hold Squad's file").
			WithRemedy("change to a project's folder, or name one")
	}
	project, err := filepath.Abs(at.Project)
	if err != nil {
		return EffortEdit{}, safefile.Failure(at.Project, err)
	}
	agent = strings.TrimSpace(agent)
	edit := EffortEdit{Path: layout.SquadFile(project), Key: squad.Effort.Key(agent), Effort: value}
	destination, inside := follow(project, edit.Path)
	if !inside {
		return edit, leadsOut(edit.Path, destination).WithRemedy("change that file directly, or replace the link with a file")
	}
	if value == "" && !layout.Exists(destination) {
		return edit, nil
	}
	unlock, err := safefile.MakeAndLock(ctx, destination, at.State, lockPatience)
	if err != nil {
		return edit, err
	}
	defer unlock()
	file, err := readSquad(edit.Path)
	if err != nil {
		return edit, err
	}
	data, err := file.Edit(squad.Effort, agent, string(value))
	if err != nil || data == nil {
		return edit, err
	}
	if len(data) > squad.MaxBytes {
		return edit, textfile.TooLarge(edit.Path, squad.MaxBytes)
	}
	err = safefile.Replace(destination, data, 0o666)
	edit.Written = err == nil
	return edit, err
}
