package agentfile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/squad"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve/effort"
)

// ReadTeam reads the models in a project's .squad/config.json, and the charters
// of the named agents, or of all if none is named. Names are matched as
// in [effort.Query], and an agent with no charter is left out.
//
// Whatever cannot be used is passed over with a warning. The efforts in
// config.json are not part of the team: they are a layer of the config.
func ReadTeam(project string, agents ...string) (effort.Team, diag.List) {
	if project == "" {
		return effort.Team{}, diag.List{}
	}
	path := layout.SquadFile(project)
	team, warnings := readModels(path)
	charters, more := readCharters(filepath.Join(filepath.Dir(path), "agents"), agents)
	team.Agents = charters
	return team, append(diag.List{}, append(warnings, more...)...)
}

func readModels(path string) (effort.Team, diag.List) {
	var team effort.Team
	file, err := readSquad(path)
	if err != nil {
		return team, squad.PassOver(err)
	}
	warnings := file.Each(squad.Model, func(v squad.Value) error {
		model := strings.TrimSpace(v.Text)
		if v.Agent == "" {
			if err := checkModel(model); err != nil {
				return err
			}
			team.DefaultModel = model
			return nil
		}
		if err := (effort.Agent{Name: v.Agent, Model: model}).Validate(); err != nil {
			return err
		}
		if team.ModelOverrides == nil {
			team.ModelOverrides = map[string]string{}
		}
		team.ModelOverrides[v.Agent] = model
		return nil
	})
	return team, warnings
}

func checkModel(model string) error { return effort.Team{DefaultModel: model}.Validate() }

// readSquad takes a missing file for a blank one.
func readSquad(path string) (*squad.File, error) {
	data, _, err := textfile.Read(path, squad.MaxBytes)
	if textfile.Missing(err) {
		data = []byte(squad.Blank)
	} else if err != nil {
		return nil, err
	}
	return squad.Parse(path, data)
}

// readCharters matches names against the folder's entries, so no name ever becomes a path.
func readCharters(dir string, names []string) (agents []effort.Agent, warnings diag.List) {
	entries, err := os.ReadDir(dir)
	if err != nil && !textfile.Missing(err) {
		warnings = squad.PassOver(unlistable(dir))
	}
	for _, entry := range entries {
		isThis := func(name string) bool { return suggest.Same(name, entry.Name()) }
		if len(names) > 0 && !slices.ContainsFunc(names, isThis) {
			continue
		}
		path := filepath.Join(dir, entry.Name(), "charter.md")
		switch text, err := readCharter(dir, path); {
		case textfile.Missing(err):
		case err != nil:
			warnings = append(warnings, squad.PassOver(err)...)
		default:
			agent, problems := parseCharter(path, text)
			agent.Name = entry.Name()
			agents, warnings = append(agents, agent), append(warnings, problems...)
		}
	}
	return agents, warnings
}

const maxCharterBytes = 1 << 20

func readCharter(dir, path string) (string, error) {
	if _, inside := follow(dir, path); !inside && layout.Exists(path) {
		return "", diag.Errorf(diag.CodeUnsafe, "the charter is a link that leads out of .squad/agents").At(path, 0).
			WithRemedy("replace the link with a copy")
	}
	data, _, err := textfile.Read(path, maxCharterBytes)
	if err != nil {
		return "", err
	}
	// A legacy code page spoils some prose, but not the two fields, which are ASCII.
	text, err := textfile.Decode(path, data)
	if strings.ContainsRune(text.Body, 0) {
		return "", err
	}
	return strings.ToValidUTF8(text.Body, " "), nil
}
