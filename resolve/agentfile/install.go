package agentfile

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
	"github.com/agentsmode/agents-mode/resolve/role"
)

//go:embed roles/*.md
var roleBodies embed.FS

// InstallOutcome says what became of one role's file.
type InstallOutcome string

// The outcomes.
const (
	InstallCreated InstallOutcome = "created"
	InstallUpdated InstallOutcome = "updated" // it was another release's, and untouched
	InstallCurrent InstallOutcome = "current" // it needed no change
	InstallKept    InstallOutcome = "kept"    // the user wrote or changed it
)

// Installed is one role's file, after [InstallRoles].
type Installed struct {
	Name    string         `json:"name"`
	Path    string         `json:"path"`
	Outcome InstallOutcome `json:"outcome"`
}

// InstallRoles writes definitions of researcher, tech-lead, worker and
// project-manager into the project's .claude/agents. Each ends in a checksum,
// and only a file that still matches its own is ever replaced. A role that the
// project defines in another file is left to that file.
//
// If a link would take any of them out of the project, none is written.
// After any other error, the result holds those that were done.
func InstallRoles(ctx context.Context, cfg *agentsmode.Config) ([]Installed, error) {
	at, done := cfg.Location(), []Installed{}
	if at.Project == "" {
		return done, diag.Errorf(diag.CodeNotFound, "there is no project to install the roles in").WithRemedy("run this in a project, or name one")
	}
	defined := ReadDefinitions(cfg)
	var files []Installed
	for _, c := range contract.Coordinators {
		file := Installed{Name: c.Name, Path: filepath.Join(definitionsDir(at.Project), c.Name+".md")}
		if i := slices.IndexFunc(defined, func(d Definition) bool { return d.Is(c.Name) }); i >= 0 {
			file.Path = defined[i].Path
		}
		if target, inside := follow(at.Project, file.Path); !inside {
			if !layout.Exists(target) {
				return done, leadsOut(file.Path, target).WithRemedy("replace the link with a folder or a file of the project's own")
			}
			file.Outcome = InstallKept
		}
		files = append(files, file)
	}
	for _, file := range files {
		if file.Outcome == "" {
			var err error
			if file.Outcome, err = installRole(ctx, file, at.State); err != nil {
				return done, err
			}
		}
		done = append(done, file)
	}
	return done, nil
}

func installRole(ctx context.Context, file Installed, state string) (InstallOutcome, error) {
	want, err := definitionText(file.Name)
	if err != nil {
		return "", err
	}
	target := layout.RealPath(file.Path)
	unlock, err := safefile.MakeAndLock(ctx, target, state, lockPatience)
	if err != nil {
		return "", err
	}
	defer unlock()
	data, _, err := textfile.Read(target, maxDefinitionBytes)
	if textfile.Missing(err) {
		return InstallCreated, safefile.Replace(target, []byte(want), 0o666)
	} else if err != nil {
		return "", err
	}
	// Line ends are git's doing or an editor's, and no change.
	text, notText := textfile.Decode(target, data)
	switch end := strings.LastIndex(text.Body, sealStart); {
	case notText == nil && text.Body == want:
		return InstallCurrent, nil
	case notText == nil && end >= 0 && sealed(text.Body[:end]) == text.Body:
		return InstallUpdated, safefile.Replace(target, text.Encode(want), 0o666)
	default:
		return InstallKept, nil
	}
}

// sealStart and the checksum must stay as they are, or files of earlier releases count as the user's.
const sealStart = "<!-- agentsmode role install "

func sealed(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s%s%x -->\n", text, sealStart, sum[:8])
}

func definitionText(name string) (string, error) {
	r, err := role.Find(name)
	if err != nil {
		return "", err
	}
	body, err := roleBodies.ReadFile("roles/" + name + ".md")
	if err != nil {
		return "", err
	}
	var head strings.Builder
	for _, field := range [][2]string{
		{keyName, r.Name}, {keyDescription, yamlsrc.Quote(r.Description)}, {keyTools, phrase.List(r.Tools)},
		{keyFamily, string(r.Family)}, {keyLane, string(r.Lane)},
	} {
		if field[1] != "" {
			fmt.Fprintf(&head, "%s: %s\n", field[0], field[1])
		}
	}
	return sealed("---\n" + head.String() + "---\n\n" + strings.ReplaceAll(string(body), "\r\n", "\n") + "\n"), nil
}
