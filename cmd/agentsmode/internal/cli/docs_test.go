//go:build unix

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/internal/markdown"
	"github.com/agentsmode/agents-mode/internal/standin"
)

const (
	checkout    = "../../../.."
	modulePath  = "github.com/agentsmode/agents-mode"
	hostTests   = "internal/contracttest/hosts_test.go" // TestRecipes, under .ci/contract
	pluginTests = "internal/contracttest/plugin_test.go"
)

// runElsewhere lists the lines and samples that need a real agent CLI, the network or a release,
// each with the file that runs it and the words in that file that do.
var runElsewhere = []struct{ pattern, file, proof string }{
	{`^(claude|codex) mcp add .* --host \w+$`, hostTests, "`^%s mcp add .* --host %[1]s\\n$`"},
	{`^claude mcp add .* --allow-run$`, hostTests, "recipe(t, `^claude mcp add .*--allow-run`)"},
	{`(?s)^\[mcp_servers.*env_vars`, hostTests, "recipe(t, `env_vars`)"},
	{`(?s)^\[mcp_servers.*approval_mode`, hostTests, "recipe(t, `coding_agent_run]`)"},
	{`(?s)"SessionStart".*hook --host (claude|codex)`, hostTests, `recipe(t, "(?s)SessionStart.*hook --host "+string(host))`},
	{`^(claude|codex) plugin `, pluginTests, `recipe(t, "^"+string(host)+" plugin marketplace add")`},
	{`^\[plugins\.`, pluginTests, "recipe(t, `^\\[plugins`)"},
	{`^\.ci/contract\b`, ".ci/run", "\n.ci/contract\n"},
	{`^\.ci/api\b`, ".ci/run", "\n.ci/api\n"},
	{`^\.ci/outside\b`, ".ci/run", "\n.ci/outside\n"},
	{`^\.ci/release\b`, ".ci/outside", `/.ci/release" "$version"`},
	{`^go install \S+/cmd/agentsmode@`, ".ci/outside", `go install "$module/cmd/agentsmode@$version"`},
}

func isRunElsewhere(t *testing.T, text string) bool {
	for _, e := range runElsewhere {
		if regexp.MustCompile(e.pattern).MatchString(text) {
			return strings.Contains(textOf(t, e.file), e.proof)
		}
	}
	return false
}

// TestDocsBlocks holds each fenced block to account. A page's blocks run in order, in one git
// project, with stand-ins for the providers. testdata/docs/PAGE.txtar may hold:
//
//	shop/FILE    a file of the project's first commit
//	before TEXT  a script to run ahead of the block that holds TEXT
//	check TEXT   a script that puts the sample holding TEXT to use; $sample is its path
//	failures     the agentsmode commands that must not exit with 0
//
// A text block must be part of what its check prints. YAML with no check must be a valid policy.
func TestDocsBlocks(t *testing.T) {
	t.Parallel()
	running := runningGo(t)
	for _, page := range docPages(t) {
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			r := newReader(t, page)
			for _, b := range fencedBlocks(t, textOf(t, page)) {
				r.place = fmt.Sprintf("%s:%d", page, b.line)
				if script, ok := r.take("before ", b.text); ok {
					r.sh(script)
				}
				r.follow(b, running)
			}
			r.finish()
		})
	}
}

type fenced struct {
	line           int
	language, text string
}

func fencedBlocks(t *testing.T, page string) (blocks []fenced) {
	var open *fenced
	var indent, fence string
	opening := regexp.MustCompile("^([ >]*)(```+|~~~+)([^`]*)$")
	for i, line := range strings.Split(page, "\n") {
		switch m := opening.FindStringSubmatch(line); {
		case open == nil && m != nil:
			open, indent, fence = &fenced{line: i + 1, language: m[3]}, m[1], m[2]
		case open != nil && line == indent+fence:
			blocks, open = append(blocks, *open), nil
		case open != nil:
			open.text += strings.TrimPrefix(line, indent) + "\n"
		}
	}
	if open != nil {
		t.Errorf("the block at line %d does not end", open.line)
	}
	return blocks
}

// reader does what a page says, at a shell.
type reader struct {
	t                *testing.T
	work, dir, place string
	printed          string
	env              []string
	fixture          []txtar.File // the parts not used yet
}

func newReader(t *testing.T, page string) *reader {
	work, bin := surely(filepath.EvalSymlinks(t.TempDir())), standin.New(t)
	r := &reader{t: t, work: work, dir: work, place: page, env: bin.Env("HOME="+work+"/home", "TMPDIR="+work, "work="+work, "sample="+work+"/sample",
		"bin="+bin.Dir, "real="+filepath.Dir(surely(exec.LookPath("agentsmode"))), "checkout="+surely(filepath.Abs(checkout)), "GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0")}
	for _, tool := range []string{"cp", "mktemp", "sed", "xargs"} {
		succeed(t, os.Symlink(surely(exec.LookPath(tool)), filepath.Join(bin.Dir, tool)))
	}
	bin.Script("codex", standin.CodexAnswers("Fine.\n\nGATE: PASS"))
	bin.Script("claude", `[ ! -e "$work/claude-does" ] || . "$work/claude-does"`+"\n"+standin.ClaudeAnswers("Fine.\n\nGATE: PASS"))
	// Exit codes are noted here and judged by finish, so that an expected failure does not end its block.
	standin.WriteScript(t, filepath.Join(bin.Dir, "agentsmode"), standin.Quote(surely(exec.LookPath("agentsmode")))+` "$@"; echo "exit $?: $*" >>"$work/calls"`)

	succeed(t, os.Mkdir(work+"/shop", 0o777))
	archive, err := txtar.ParseFile("testdata/docs/" + strings.TrimSuffix(filepath.Base(page), ".md") + ".txtar")
	if errors.Is(err, fs.ErrNotExist) {
		archive, err = &txtar.Archive{}, nil
	}
	succeed(t, err)
	for _, f := range archive.Files {
		if _, err := exec.LookPath("ssh-keygen"); err != nil && strings.Contains(string(f.Data), "ssh-keygen") {
			t.Skip("this page needs ssh-keygen")
		}
		if path := filepath.Join(work, f.Name); strings.HasPrefix(f.Name, "shop/") {
			succeed(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, f.Data, 0o777)))
		} else {
			r.fixture = append(r.fixture, f)
		}
	}
	r.sh(`mkdir home; : >calls; printf '[user]\nname = Test\nemail = test@example.com\n' >home/.gitconfig
		cd shop; git init -q -b main; git add -A; git commit -q --allow-empty -m First`)
	return r
}

// take uses up the first part of the fixture that is named kind plus some of text.
func (r *reader) take(kind, text string) (string, bool) {
	for i, f := range r.fixture {
		if part, ok := strings.CutPrefix(f.Name, kind); ok && strings.Contains(text, part) {
			r.fixture = slices.Delete(r.fixture, i, i+1)
			return string(f.Data), true
		}
	}
	return "", false
}

// sh runs a script in the folder where the last one ended, and returns all that it printed.
func (r *reader) sh(script string) string {
	cmd := exec.CommandContext(r.t.Context(), "/bin/sh", "-ec", `trap 'pwd >"$work/dir"' EXIT`+"\n"+script)
	cmd.Dir, cmd.Env = r.dir, r.env
	out, err := cmd.CombinedOutput()
	r.printed += string(out)
	if err != nil {
		r.t.Fatalf("%s: %v from:\n%s\n%s", r.place, err, script, out)
	}
	r.dir = strings.TrimSpace(string(surely(os.ReadFile(r.work + "/dir"))))
	return string(out)
}

func (r *reader) follow(b fenced, runningGo string) {
	succeed(r.t, os.WriteFile(r.work+"/sample", []byte(b.text), 0o666))
	check, hasCheck := r.take("check ", b.text)
	switch {
	case b.language == "go":
		if !strings.Contains(runningGo, unindented(b.text)) {
			r.t.Errorf("%s: this is no excerpt of an example with output, an example program or a test", r.place)
		}
	case b.language == "sh":
		var script strings.Builder
		for line := range strings.Lines(b.text) {
			if command := strings.TrimSpace(line); goLine.MatchString(command) {
				checkGoLine(r.t, r.place, command)
			} else if !isRunElsewhere(r.t, command) {
				script.WriteString(line)
			}
		}
		r.sh(script.String())
		if hasCheck {
			r.sh(check)
		}
	case b.language == "console" && strings.HasPrefix(b.text, "$ "):
		clock := regexp.MustCompile(`\d{4}-\d\d-\d\d \d\d:\d\dZ`)
		for _, step := range regexp.MustCompile(`(?m)^\$ `).Split(b.text, -1)[1:] {
			command, want, _ := strings.Cut(step, "\n")
			if diff := gocmp.Diff(clock.ReplaceAllString(want, "TIME"), clock.ReplaceAllString(r.sh(command), "TIME")); diff != "" {
				r.t.Errorf("%s: %s (-page +got):\n%s", r.place, command, diff)
			}
		}
	case hasCheck:
		if out := r.sh(check); b.language == "text" && !strings.Contains(out, b.text) {
			r.t.Errorf("%s: the output is instead:\n%s", r.place, out)
		}
	case b.language == "yaml":
		r.sh(`agentsmode validate --strict "$sample"; agentsmode normalize "$sample" >/dev/null`)
	case b.language == "text" && strings.Contains(b.text, "─▶"): // a diagram
	case !isRunElsewhere(r.t, b.text):
		r.t.Errorf("%s: no rule covers this %q block; give it a check in testdata/docs", r.place, b.language)
	}
}

func (r *reader) finish() {
	var got strings.Builder
	for i, call := range strings.Split(strings.ReplaceAll(string(surely(os.ReadFile(r.work+"/calls"))), r.work, "$work"), "\n") {
		if call != "" && !strings.HasPrefix(call, "exit 0:") {
			fmt.Fprintf(&got, "call %d, %s\n", i+1, call)
		}
	}
	if want, _ := r.take("failures", ""); got.String() != want {
		r.t.Errorf("these commands failed:\n%swant:\n%sthe page printed:\n%s", &got, want, r.printed)
	}
	for _, f := range r.fixture {
		r.t.Errorf("no block uses %q of the fixture", f.Name)
	}
}

func unindented(code string) string {
	return regexp.MustCompile(`\n[ \t]+`).ReplaceAllString("\n"+code, "\n")
}

// runningGo returns the example programs, the tests and the examples with output.
func runningGo(t *testing.T) string {
	var all strings.Builder
	for _, path := range sourceFiles(t, ".go") {
		text := textOf(t, path)
		if strings.HasPrefix(path, "examples/") {
			all.WriteString(text)
		} else if strings.HasSuffix(path, "_test.go") {
			file := surely(parser.ParseFile(token.NewFileSet(), path, text, parser.SkipObjectResolution))
			for _, decl := range file.Decls {
				code := text[decl.Pos()-file.FileStart : decl.End()-file.FileStart]
				if _, ok := decl.(*ast.FuncDecl); ok && (strings.HasPrefix(code, "func Test") || strings.HasPrefix(code, "func Example") && strings.Contains(code, "// Output:")) {
					all.WriteString(code + "\n")
				}
			}
		}
	}
	return unindented(all.String())
}

var goLine = regexp.MustCompile(`^(?:\(?cd (\S+) && )?go (?:-C (\S+) )?(run|test|install|generate) (?:-C (\S+) )?(.*?)\)?$`)

// checkGoLine checks that a go command names packages, tests and benchmarks that exist.
func checkGoLine(t *testing.T, place, line string) {
	m := goLine.FindStringSubmatch(line)
	verb, args := m[3], shellWords(m[5])
	var source strings.Builder
	for _, arg := range args {
		pkg, _, _ := strings.Cut(strings.Replace(arg, modulePath, ".", 1), "@")
		if pkg != "." && !strings.HasPrefix(pkg, "./") {
			continue
		}
		dir, below := strings.CutSuffix(pkg, "/...")
		dir = filepath.Join(cmp.Or(m[1], m[2], m[4]), dir)
		size := source.Len()
		for _, path := range sourceFiles(t, ".go") {
			if filepath.Dir(path) == dir || below && (dir == "." || strings.HasPrefix(path, dir+"/")) {
				source.WriteString(textOf(t, path))
			}
		}
		if source.Len() == size {
			t.Errorf("%s: %s: there is no package %s", place, line, arg)
		}
	}
	// A program is run by its own test, and an install from the module proxy by .ci/outside.
	needs := map[string]string{"run": `(?ms)^func main\(.*^func (Test|Example)`, "install": `(?m)^func main\(`, "test": `(?m)^func (Test|Example|Benchmark)`, "generate": `(?m)^//go:generate`}
	if !regexp.MustCompile(needs[verb]).MatchString(source.String()) || strings.Contains(line, "@") && !isRunElsewhere(t, line) {
		t.Errorf("%s: %s: nothing there to %s, or no test that does", place, line, verb)
	}
	for _, flag := range regexp.MustCompile(`-(run|bench|fuzz)[ =](\S+)`).FindAllStringSubmatch(strings.Join(args, " "), -1) {
		kind := map[string]string{"run": "Test|Example", "bench": "Benchmark", "fuzz": "Fuzz"}[flag[1]]
		names := regexp.MustCompile(`(?m)^func ((?:`+kind+`)\w*)`).FindAllStringSubmatch(source.String(), -1)
		top, _, _ := strings.Cut(flag[2], "/")
		for pattern := range strings.SplitSeq(top, "|") {
			matches := regexp.MustCompile(strings.Trim(pattern, "()")).MatchString
			if pattern != "^$" && !slices.ContainsFunc(names, func(name []string) bool { return matches(name[1]) }) {
				t.Errorf("%s: %s: no %s matches %s", place, line, kind, pattern)
			}
		}
	}
}

// TestDocsNameRealCommands covers inline code, the examples in the help, and messages and roles in the source.
func TestDocsNameRealCommands(t *testing.T) {
	root := (&app{}).root()
	root.InitDefaultHelpCmd()
	check := func(place, line string) {
		if err := knownCommand(root, shellWords(line)); err != nil {
			t.Errorf("%s: agentsmode %s: %v", place, line, err)
		}
	}
	isDeclared := declaredNames(t)
	for _, page := range docPages(t) {
		for _, m := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(proseOf(t, page), -1) {
			code := strings.Join(strings.Fields(m[1]), " ")
			first, rest, _ := strings.Cut(code, " ")
			switch {
			case first == "agentsmode":
				check(page, rest)
			case goLine.MatchString(code):
				checkGoLine(t, page, code)
			case !isDeclared(code):
				t.Errorf("%s: the source declares no %s", page, code)
			case slices.ContainsFunc(root.Commands(), func(c *cobra.Command) bool { return c.Name() == first }):
				check(page, code)
			}
		}
	}
	walk(root, func(cmd *cobra.Command) {
		for _, m := range regexp.MustCompile(`(?m)(?:^ +|-- |\()agentsmode ([^)\n]*)`).FindAllStringSubmatch(strings.ReplaceAll(cmd.Example, "\\\n", ""), -1) {
			check("the help of "+cmd.CommandPath(), m[1])
		}
	})
	spliced, quoted := regexp.MustCompile(`" ?\+[^"\n]*\+ ?"`), regexp.MustCompile("`agentsmode ([^`]*)`")
	for _, path := range append(sourceFiles(t, ".go"), sourceFiles(t, ".md")...) {
		if !strings.HasSuffix(path, "_test.go") && !slices.Contains(docPages(t), path) {
			for _, m := range quoted.FindAllStringSubmatch(spliced.ReplaceAllString(textOf(t, path), "X"), -1) {
				check(path, m[1])
			}
		}
	}
}

// declaredNames returns a test that fails code such as resolve.Decide or Options.Env if no public package has that name.
func declaredNames(t *testing.T) func(code string) bool {
	source := map[string]string{} // by package; "" has them all
	for _, path := range sourceFiles(t, ".go") {
		if !regexp.MustCompile(`^(internal|examples|cmd)/|_test\.go$`).MatchString(path) {
			source[filepath.Base(filepath.Dir(path))] += textOf(t, path)
			source[""] += textOf(t, path)
		}
	}
	qualified := regexp.MustCompile(`^(?:([a-z]+)|[A-Z][a-z]\w*)\.([A-Z][a-z]*\w*)`)
	return func(code string) bool {
		m := qualified.FindStringSubmatch(code)
		return m == nil || source[m[1]] == "" ||
			regexp.MustCompile(`\n(\t(\w+, )*|func (\(.*?\) )?|type |var |const )`+m[2]+`[ (,]`).MatchString(source[m[1]])
	}
}

func knownCommand(root *cobra.Command, args []string) error {
	cmd, rest, err := root.Find(args)
	if err != nil {
		return err
	}
	cmd.InitDefaultHelpFlag()
	cmd.InitDefaultVersionFlag()
	if cmd.HasSubCommands() && len(rest) > 0 && !strings.HasPrefix(rest[0], "-") {
		if err := cmd.ValidateArgs(rest[:1]); err != nil {
			return err
		}
	}
	for _, arg := range rest {
		name, _, _ := strings.Cut(arg, "=")
		switch long, isLong := strings.CutPrefix(name, "--"); {
		case arg == "--":
			return nil
		case isLong && cmd.Flag(long) == nil,
			!isLong && len(name) > 1 && name[0] == '-' && cmd.Flags().ShorthandLookup(name[1:2]) == nil:
			return fmt.Errorf("there is no flag %s", name)
		}
	}
	return nil
}

// shellWords returns the words of the first command in a line.
func shellWords(line string) (words []string) {
	for _, word := range regexp.MustCompile(`'[^']*'|"[^"]*"|\S+`).FindAllString(line, -1) {
		if slices.Contains([]string{"|", "<", ">", "&&", "||", "#"}, word) {
			break
		}
		words = append(words, strings.Trim(word, `'"`))
	}
	return words
}

func TestDocsLinksResolve(t *testing.T) {
	t.Parallel()
	for _, page := range docPages(t) {
		for _, m := range regexp.MustCompile(`\]\(([^)#:]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(proseOf(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), cmp.Or(m[1], filepath.Base(page)))
			if _, err := os.Stat(filepath.Join(checkout, target)); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, target)
			} else if m[2] != "" && !slices.Contains(anchorsOf(t, target), m[2]) {
				t.Errorf("%s links to #%s, but %s has only %q", page, m[2], target, anchorsOf(t, target))
			}
		}
	}
}

// anchorsOf spells a page's headings as GitHub does.
func anchorsOf(t *testing.T, page string) (anchors []string) {
	for _, m := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(proseOf(t, page), -1) {
		anchors = append(anchors, strings.ReplaceAll(regexp.MustCompile(`[^\pL\pN _-]`).ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return anchors
}

func proseOf(t *testing.T, page string) string {
	var prose strings.Builder
	for _, line := range markdown.Prose(textOf(t, page)) {
		prose.WriteString(line + "\n")
	}
	return prose.String()
}

func docPages(t *testing.T) []string {
	pages, _ := fs.Glob(os.DirFS(checkout), "docs/*.md") // the pattern is well formed
	if len(pages) == 0 {
		t.Fatal("docs holds no page")
	}
	return append(pages, "README.md", "CONTRIBUTING.md")
}

func sourceFiles(t *testing.T, extension string) (paths []string) {
	succeed(t, fs.WalkDir(os.DirFS(checkout), ".", func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && (d.Name() == "testdata" || path != "." && d.Name()[0] == '.') {
			return fs.SkipDir
		}
		if filepath.Ext(path) == extension {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(checkout, path))
	succeed(t, err)
	return string(data)
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func surely[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
