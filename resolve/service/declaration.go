// Package service hands a chore to a cheap model, and checks what it wrote.
//
// A [Declaration] says where a kind of chore may ever write. [Catalog.Build]
// narrows that to the paths of one [Request], in a [Packet]. [Run] gives the
// packet to an executor and compares the repository before and after: any other
// change blocks, whatever the executor claims. That is an audit, not a sandbox.
package service

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// formatVersion is that of declarations and packets.
const formatVersion = 1

// Mode says whether a service writes.
type Mode string

// The modes.
const (
	ModeReadOnly     Mode = "read-only"
	ModeBoundedWrite Mode = "bounded-write"
)

// Execution is advice on who should run a service. It does not choose the executor.
type Execution struct {
	Style               string `json:"style"`
	PreferredModelClass string `json:"preferredModelClass"`
	Fallback            string `json:"fallback"`
}

// Declaration defines a service. Its file is named after its ID.
type Declaration struct {
	Version   int       `json:"version"`
	ID        string    `json:"id"`
	Label     string    `json:"label"`
	Mode      Mode      `json:"mode"`
	Purpose   string    `json:"purpose"`
	Execution Execution `json:"execution"`
	// AllowedWriteScopes holds globs from the project's root. A plain path also covers all below it.
	AllowedWriteScopes []string `json:"allowedWriteScopes"`
	RequiredChecks     []string `json:"requiredChecks"`
	// Path is the file that it came from, or empty if it is built in.
	Path string `json:"path,omitzero"`
}

// Catalog is the services of one project. It never changes, and is safe to share between goroutines.
type Catalog struct {
	project  string
	services map[string]Declaration
}

// Load returns the built-in services, those in the project's .agents/services,
// and those in each of dirs. Of two with one ID, the later counts. The error
// lists every problem of every file. With an empty project, nothing can be run.
func Load(project string, dirs ...string) (*Catalog, error) {
	c := &Catalog{services: map[string]Declaration{}}
	for _, d := range builtins() {
		c.services[d.ID] = d
	}
	if project != "" {
		var err error
		if c.project, err = filepath.Abs(project); err != nil {
			return nil, err
		}
		own := filepath.Join(c.project, ".agents", "services")
		if _, err := os.Lstat(own); !textfile.Missing(err) {
			dirs = append([]string{own}, dirs...)
		}
	}
	var problems diag.List
	for _, dir := range dirs {
		problems = append(problems, c.add(dir)...)
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return c, nil
}

func (c *Catalog) add(dir string) (problems diag.List) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		code := diag.CodeUnreadable
		if textfile.Missing(err) {
			code = diag.CodeNotFound
		}
		return diag.List{diag.Errorf(code, "cannot list the services: %v", err).At(dir, 0).WithRemedy("name a folder of <id>.json files")}
	}
	for _, entry := range entries {
		// Editors and archivers leave hidden files beside the real ones.
		if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".json") && name[0] != '.' {
			d, err := readFile(filepath.Join(dir, name), parseDeclaration)
			c.services[d.ID], problems = d, append(problems, diag.From(err)...)
		}
	}
	return problems
}

// Services returns the declarations, sorted by ID. They are the caller's own.
func (c *Catalog) Services() []Declaration {
	var all []Declaration
	for _, id := range c.ids() {
		d := c.services[id]
		d.AllowedWriteScopes, d.RequiredChecks = list(d.AllowedWriteScopes), list(d.RequiredChecks)
		all = append(all, d)
	}
	return all
}

func (c *Catalog) ids() []string { return slices.Sorted(maps.Keys(c.services)) }

// list joins lists into a new one, which is never nil.
func list(parts ...[]string) []string { return append([]string{}, slices.Concat(parts...)...) }

func parseDeclaration(o object) Declaration {
	o.require("version", "id", "label", "mode", "purpose", "execution", "allowedWriteScopes", "requiredChecks")
	d := Declaration{
		Version: o.version(), ID: o.words("id"), Label: o.words("label"), Mode: o.mode(), Purpose: o.words("purpose"),
		Execution: o.execution(), AllowedWriteScopes: o.texts("allowedWriteScopes"), RequiredChecks: o.texts("requiredChecks"),
		Path: o.source.path,
	}
	if name := strings.TrimSuffix(filepath.Base(d.Path), filepath.Ext(d.Path)); !isPlainName(d.ID) {
		o.fail("id", diag.CodeInvalidValue, "is not a plain name", plainNameRemedy)
	} else if d.ID != name {
		o.fail("id", diag.CodeInvalidValue, "is not the name of its file", "rename the file to "+d.ID+".json, or change the id")
	}
	o.checkCount("allowedWriteScopes", d.Mode, d.AllowedWriteScopes)
	for i, scope := range d.AllowedWriteScopes {
		field := item("allowedWriteScopes", i)
		_, err := glob.Exact(scope)
		if o.checkPath(field, scope) && err != nil {
			o.fail(field, diag.CodeInvalidValue, "is not a valid glob", err.Error())
		}
	}
	return d
}

func (o object) version() int {
	var n float64
	if o.decode("version", &n, "a number") && n != formatVersion {
		o.fail("version", diag.CodeInvalidValue, "is not supported", "write 1, or upgrade agentsmode")
	}
	return int(n)
}

func (o object) mode() Mode { return choice(o, "mode", ModeReadOnly, ModeBoundedWrite) }

func (o object) execution() Execution {
	e := o.child("execution")
	e.require("style", "preferredModelClass", "fallback")
	return Execution{e.words("style"), e.words("preferredModelClass"), e.words("fallback")}
}
