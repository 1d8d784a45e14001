package agentfile

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve/role"
)

const (
	maxDefinitionBytes = 1 << 20
	maxEntries         = 10_000 // a link may lead to a whole disk
)

// Definitions is the role definitions of a project, broken ones included.
type Definitions []Definition

func definitionsDir(project string) string { return filepath.Join(project, ".claude", "agents") }

// ReadDefinitions reads the Markdown files in and below the project's .claude/agents,
// or else the given files and folders. cfg says which lanes there are.
// Markdown with no front matter is passed over, unless it is given by name.
// A broken file stops no other, and two that define one name are both broken.
func ReadDefinitions(cfg *agentsmode.Config, paths ...string) Definitions {
	w := walker{cfg: cfg, seen: map[string]bool{}, found: Definitions{}}
	if project := cfg.Location().Project; len(paths) == 0 && project != "" && layout.Exists(definitionsDir(project)) {
		paths = []string{definitionsDir(project)}
	}
	for _, path := range paths {
		w.visit(path, true)
	}
	for i := range w.found {
		d := &w.found[i]
		if j := slices.IndexFunc(w.found, func(other Definition) bool { return other.Path != d.Path && other.Is(d.Name) }); j >= 0 {
			d.add(diag.Errorf(diag.CodeDuplicateKey, "the role %s is also defined in %s", d.Name, w.found[j].Path).At(d.Path, d.nameLine).
				WithRemedy("rename or delete one of the two"))
		}
	}
	return w.found
}

// Roles returns what to route by. A broken definition gives a role that it is an error to ask for.
func (ds Definitions) Roles() []role.Role {
	roles := make([]role.Role, len(ds))
	for i, d := range ds {
		roles[i] = d.Role
	}
	return roles
}

// Lint returns every error and warning, and also warns of spellings that Claude Code does not forgive.
func (ds Definitions) Lint() diag.List {
	all := diag.List{}
	for _, d := range ds {
		all = append(all, d.Diagnostics...)
		all = append(all, d.spellings...)
	}
	return all
}

// Warnings returns what to tell someone who asks for the named roles: their own
// warnings, and as warnings, the errors of the other definitions.
func (ds Definitions) Warnings(asked ...string) diag.List {
	all := diag.List{}
	for _, d := range ds {
		if slices.ContainsFunc(asked, d.Is) {
			all = append(all, d.Diagnostics.Filter(diag.SeverityWarning)...)
		} else {
			all = append(all, fault.AsWarnings(d.Diagnostics.Filter(diag.SeverityError))...)
		}
	}
	return all
}

// walker follows links, since definitions are often shared that way, and visits each file once.
type walker struct {
	cfg   *agentsmode.Config
	lanes []agentsmode.Lane
	seen  map[string]bool
	found Definitions
}

func (w *walker) visit(path string, asked bool) {
	info, err := os.Stat(path)
	isDir := err == nil && info.IsDir()
	if !asked && !isDir && !isDefinitionName(filepath.Base(path)) {
		return
	}
	absolute, _ := filepath.Abs(path) // it fails only where reading does too
	target := layout.RealPath(absolute)
	if w.seen[target] || len(w.seen) > maxEntries {
		return
	}
	w.seen[target] = true
	switch {
	case len(w.seen) > maxEntries:
		w.fail(path, diag.Errorf(diag.CodeLimit, "there are more than %d definitions and folders", maxEntries).At(path, 0).
			WithRemedy("move what is no definition out of the folder"))
	case isDir:
		w.readFolder(path)
	default:
		w.readFile(path, asked)
	}
}

func isDefinitionName(name string) bool {
	name = strings.ToLower(name)
	return filepath.Ext(name) == ".md" && !slices.Contains([]string{"readme.md", "claude.md", "agents.md"}, name)
}

func (w *walker) readFolder(dir string) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		w.fail(dir, unlistable(dir))
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			w.visit(filepath.Join(dir, entry.Name()), false)
		}
	}
}

func (w *walker) readFile(path string, asked bool) {
	data, _, err := textfile.Read(path, maxDefinitionBytes)
	if err != nil {
		w.fail(path, textfile.NotFound(path, err))
		return
	}
	if w.lanes == nil {
		w.lanes = w.cfg.Lanes()
	}
	if d := parseDefinition(path, data, w.lanes); asked || !d.isProse {
		w.found = append(w.found, d)
	}
}

func (w *walker) fail(path string, err error) {
	d := named(path)
	d.add(diag.From(err)...)
	w.found = append(w.found, d)
}
