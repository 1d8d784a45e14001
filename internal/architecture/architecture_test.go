// Package architecture_test holds the layout of the module and the direction of its imports.
package architecture_test

import (
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const (
	module = "github.com/agentsmode/agents-mode/"
	root   = "../.."
	goccy  = "github.com/goccy/go-yaml"
	xtext  = "golang.org/x/text/"
)

var folders = []string{"agentsmode", "preset", "normalize", "resolve", "internal", "cmd", "examples"}

// guide is all that the root holds. It declares nothing, so it has no example.
const guide = "doc.go"

// helpers may be imported by any library package.
var helpers = []string{
	"agentsmode/diag", "internal/adapter", "internal/contract", "internal/fault", "internal/fold", "internal/glob",
	"internal/jsonsrc", "internal/layout", "internal/lazy", "internal/markdown", "internal/phrase", "internal/prompt", "internal/proptest",
	"internal/suggest", "internal/textfile", "internal/truepath", "internal/typed",
	"internal/waves",
}

// libraries says what each package may import besides the helpers. A public package
// in a row brings the public packages of its own row; internal ones must be named.
var libraries = map[string][]string{
	"agentsmode":                {"internal/overlay", "internal/own", "internal/policy", "internal/stack"},
	"agentsmode/diag":           {},
	"agentsmode/schema":         {"agentsmode"},
	"agentsmode/agentsmodetest": {"agentsmode", "preset", "resolve"},
	"preset":                    {"agentsmode", "internal/overlay"},
	"normalize":                 {"agentsmode", "preset", "internal/overlay", "internal/own", "internal/policy", "internal/stack", "internal/yamlsrc", "internal/safefile", "internal/git"},

	"resolve":            {"agentsmode", "resolve/role", "resolve/complexity", "resolve/effort", "internal/policy"},
	"resolve/role":       {"agentsmode"},
	"resolve/complexity": {"agentsmode"},
	"resolve/effort":     {"agentsmode"},
	"resolve/finding":    {"agentsmode", "internal/answer"},

	"resolve/agentfile":       {"resolve/role", "resolve/effort", "internal/overlay", "internal/safefile", "internal/squad", "internal/yamlsrc"},
	"resolve/provider":        {"resolve", "resolve/finding", "internal/statefile", "internal/proc", "internal/audit", "internal/safefile", "internal/answer", "internal/policy"},
	"resolve/dispatch":        {"resolve/internal/roles", "resolve/agentfile", "resolve/provider", "resolve/ledger", "internal/git", "internal/yamlsrc", "internal/proc", "internal/change", "internal/audit", "internal/answer", "internal/safefile"},
	"resolve/review":          {"resolve/dispatch", "normalize", "resolve/internal/budget", "resolve/internal/record", "internal/jsonl", "resolve/internal/roles", "internal/change", "internal/git", "internal/safefile", "internal/statefile", "internal/policy", "internal/answer", "internal/yamlsrc", "internal/stack"},
	"resolve/internal/budget": {"resolve/dispatch"},
	"resolve/internal/roles":  {"resolve/agentfile", "internal/change", "internal/git"},
	"resolve/internal/record": {"resolve", "resolve/finding", "internal/change"},
	"resolve/history":         {"resolve/provider", "internal/jsonl", "internal/safefile"},
	"resolve/loop":            {"resolve/review", "resolve/internal/budget", "resolve/internal/roles", "internal/answer", "internal/change", "internal/gate", "internal/git", "internal/proc", "internal/statefile"},
	"resolve/doctor":          {"resolve/review", "internal/git", "internal/policy"},
	"resolve/ledger":          {"internal/jsonl", "internal/safefile"},
	"resolve/service":         {"resolve/provider", "internal/policy", "internal/audit", "internal/proc", "internal/safefile", "internal/answer"},
	"resolve/plan":            {"resolve/loop", "internal/change", "internal/gate", "internal/statefile", "internal/git", "internal/safefile"},

	"resolve/dispatch/dispatchtest": {"resolve/dispatch", "agentsmode/agentsmodetest", "internal/git"},

	"internal/answer":       {},
	"internal/audit":        {"internal/git"},
	"internal/change":       {"internal/git", "internal/jsonl"},
	"cmd/internal/generate": {"agentsmode", "normalize", "resolve/service", "internal/overlay"},
	"internal/git":          {},
	"internal/jsonl":        {"internal/safefile"},
	"internal/overlay":      {"internal/yamlsrc"},
	"internal/own":          {"internal/overlay", "internal/yamlsrc"},
	"internal/policy":       {"internal/overlay", "internal/own"},
	"internal/stack":        {"internal/overlay", "internal/own", "internal/policy", "internal/squad", "internal/yamlsrc"},
	"internal/snapshot":     {},
	"internal/standin":      {},
	"internal/proc":         {},
	"internal/safefile":     {},
	"internal/statefile":    {"internal/safefile"},
	"internal/gate":         {"internal/git", "internal/proc"},
	"internal/squad":        {},
	"internal/typed":        {"internal/overlay", "internal/yamlsrc"},
	"internal/yamlsrc":      {},
}

// plumbing holds no rule of the product, so a front end may import it.
var plumbing = []string{"internal/fault", "internal/git", "internal/phrase", "internal/textfile", "internal/tick"}

// frontEnds says what each may import besides the public packages and the plumbing. Examples get public packages only.
var frontEnds = map[string][]string{
	"cmd/agentsmode/internal/cli":       {"cmd/agentsmode/internal/mcpserver", "cmd/agentsmode/internal/hook"},
	"cmd/agentsmode/internal/hook":      {},
	"cmd/agentsmode/internal/mcpserver": {},
}

func under(name, prefix string) bool { return name == prefix || strings.HasPrefix(name, prefix+"/") }

func isPublic(pkg string) bool {
	return !slices.Contains(strings.Split(pkg, "/"), "internal") && !under(pkg, "cmd") && !under(pkg, "examples")
}

func mayImport(from, to string) bool {
	extra, isFrontEnd := frontEnds[from]
	switch {
	case from == "cmd/agentsmode":
		return to == "cmd/agentsmode/internal/cli"
	case isFrontEnd:
		return isPublic(to) || slices.Contains(plumbing, to) || slices.Contains(extra, to)
	case under(from, "examples"):
		return isPublic(to)
	default:
		return slices.Contains(helpers, to) || slices.ContainsFunc(libraries[from], func(next string) bool {
			return next == to || isPublic(next) && isPublic(to) && mayImport(next, to)
		})
	}
}

type source struct {
	*ast.File
	path, pkg string
	test      bool
}

// sources parses every Go file, whichever platform it is for.
func sources(t *testing.T) []source {
	t.Helper()
	var all []source
	tree := os.DirFS(root)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == ".git" || entry.Name() == "testdata"):
			return fs.SkipDir
		case entry.IsDir() || path.Ext(name) != ".go":
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join(root, name), nil, parser.ParseComments|parser.SkipObjectResolution)
		all = append(all, source{file, name, path.Dir(name), strings.HasSuffix(name, "_test.go")})
		return err
	})
	if err != nil || len(all) == 0 {
		t.Fatalf("read %d Go files: %v", len(all), err)
	}
	return all
}

func TestGoFilesLieUnderTheSevenFolders(t *testing.T) {
	for _, src := range sources(t) {
		if top, _, _ := strings.Cut(src.path, "/"); !slices.Contains(folders, top) && src.path != guide {
			t.Errorf("%s is outside %v", src.path, folders)
		}
	}
}

func TestImportsKeepTheirDirection(t *testing.T) {
	soleImporters := map[string]string{goccy: "internal/yamlsrc", "github.com/invopop/jsonschema": "cmd/internal/generate"}
	for _, src := range sources(t) {
		if src.test || under(src.pkg, "internal/peerbench") { // a module of its own
			continue
		}
		for _, spec := range src.Imports {
			imported := strings.Trim(spec.Path.Value, "\"`")
			if to, ours := strings.CutPrefix(imported, module); ours && !mayImport(src.pkg, to) {
				t.Errorf("%s imports %s, which the tables in this file do not allow", src.path, to)
			}
			for library, importer := range soleImporters {
				if under(imported, library) && src.pkg != importer {
					t.Errorf("%s imports %s, which only %s may", src.path, imported, importer)
				}
			}
		}
	}
}

func TestInternalPackagesLieBelowTheLibrary(t *testing.T) {
	for pkg, imports := range libraries {
		for _, to := range slices.Concat(imports, helpers) {
			if under(pkg, "internal") && isPublic(to) && to != "agentsmode/diag" {
				t.Errorf("%s may import %s", pkg, to)
			}
		}
	}
}

func TestTheTablesRefuseWhatTheyShould(t *testing.T) {
	for _, edge := range [][2]string{
		{"agentsmode", "resolve"},
		{"resolve", "normalize"},
		{"resolve", "internal/overlay"},
		{"resolve/unlisted", "agentsmode"},
		{"cmd/agentsmode/internal/cli", "internal/contract"},
		{"cmd/agentsmode/internal/mcpserver", "cmd/agentsmode/internal/cli"},
		{"examples/resolve", "internal/suggest"},
		{"examples/resolve", "internal/phrase"},
		{"cmd/agentsmode", "resolve"},
	} {
		if mayImport(edge[0], edge[1]) {
			t.Errorf("%s may import %s", edge[0], edge[1])
		}
	}
}

func TestTheCoreLinksLittle(t *testing.T) {
	// Of x/text, only what the Unicode encodings and normal forms need. Other parts of it bring large tables.
	decoder := []string{
		"encoding", "encoding/internal", "encoding/internal/identifier", "encoding/unicode",
		"internal/utf8internal", "runes", "transform", "unicode/norm",
	}
	for _, goos := range []string{"linux", "darwin", "windows"} {
		cmd := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{.ImportPath}} {{.Standard}}",
			"./agentsmode", "./agentsmode/schema", "./preset", "./resolve")
		cmd.Dir, cmd.Env, cmd.Stderr = root, append(os.Environ(), "GOOS="+goos), t.Output()
		out, err := cmd.Output()
		if err != nil || !strings.Contains(string(out), goccy) {
			t.Fatalf("go list for %s: %v\n%s", goos, err, out)
		}
		for line := range strings.Lines(string(out)) {
			pkg, standard, _ := strings.Cut(strings.TrimSpace(line), " ")
			name, isText := strings.CutPrefix(pkg, xtext)
			isDecoder := isText && slices.Contains(decoder, name)
			outside := standard != "true" && !strings.HasPrefix(pkg, module) && !under(pkg, goccy) && !isDecoder
			if outside || pkg == "os/exec" || pkg == "net/http" {
				t.Errorf("on %s, the core links %s", goos, pkg)
			}
		}
	}
}

func TestTheFixturesStartNoProcess(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "list", "-deps", "./agentsmode/agentsmodetest")
	cmd.Dir = root
	out, err := cmd.Output()
	if err != nil || slices.Contains(strings.Fields(string(out)), "os/exec") {
		t.Errorf("agentsmodetest links os/exec, or go list failed: %v", err)
	}
}

func TestEveryPublicPackageHasARunnableExample(t *testing.T) {
	runnable := map[string]bool{}
	for _, src := range sources(t) {
		if isPublic(src.pkg) && src.path != guide {
			runnable[src.pkg] = runnable[src.pkg] || src.test &&
				slices.ContainsFunc(doc.Examples(src.File), func(e *doc.Example) bool { return e.Output != "" })
		}
	}
	for pkg, ok := range runnable {
		if !ok {
			t.Errorf("%s has no example with an Output comment", pkg)
		}
	}
}
