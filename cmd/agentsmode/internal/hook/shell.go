package hook

import (
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// These keep the parser, which recurses, far from the end of its stack. An overflow would exit with 2.
	maxCommand, maxBrackets = 256 << 10, 20_000
	// maxNesting limits scripts within scripts, and maxValue a variable or a folder's path.
	maxNesting, maxValue = 8, 4 << 10
	// unknown stands in a word for what only running the command would tell. No real word holds a NUL.
	unknown = "\x00"
)

func isKnown(word string) bool { return !strings.Contains(word, unknown) }

// effect is what the commands before a push may do to what it sends. The graver is the greater.
type effect uint8

const (
	effectNone    effect = iota
	effectCommits        // they commit some of what the working tree holds now
	effectUnknown        // they move a ref, or commit what is not written yet
)

// scope is what a subshell cannot change for its parent.
type scope struct {
	dir       string
	variables []string // as NAME=value, the latest last
}

// reader follows a command in the order in which the shell would run it. It runs nothing.
type reader struct {
	scope
	nesting    int
	bytesRead  int
	hasWritten bool // a file may have changed
	effect     effect
	sends      []send
	// hasSwitchedHooks says that it has set a variable by which git may skip its hooks, and isMalformed that it is not all Bash.
	hasSwitchedHooks, isMalformed bool
}

// readCommand returns the pushes and pull requests of a command that starts in dir.
func readCommand(command, dir string) []send {
	r := reader{scope: scope{dir, os.Environ()}}
	r.script(command)
	if r.isMalformed { // on Windows, Codex gives PowerShell's commands under Bash's name
		return append(r.sends, readPowerShell(command, dir)...)
	}
	return r.sends
}

func isTooLarge(script string) bool {
	return len(script) > maxCommand || strings.Count(script, "(")+strings.Count(script, "[") > maxBrackets
}

func (r *reader) script(text string) {
	r.bytesRead += len(text)
	if r.nesting == maxNesting || r.bytesRead > 2*maxCommand || isTooLarge(text) {
		return
	}
	// The shell too runs the lines before a syntax error.
	file, err := syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(text, unknown, "$?")), "")
	r.isMalformed = r.isMalformed || err != nil && r.nesting == 0
	r.nesting++
	r.children(file)
	r.nesting--
}

func (r *reader) children(parent syntax.Node) {
	syntax.Walk(parent, func(node syntax.Node) bool {
		if node != nil && node != parent {
			r.follow(node)
		}
		return node == parent
	})
}

func (r *reader) follow(node syntax.Node) {
	before, first := r.scope, len(r.sends)
	switch n := node.(type) {
	case *syntax.Stmt:
		r.statement(n)
	case *syntax.Assign:
		r.children(n)
		r.assign(n)
	case *syntax.WordIter:
		r.children(n)
		r.set(n.Name.Value, unknown)
	case *syntax.Subshell, *syntax.CmdSubst, *syntax.ProcSubst:
		r.children(n)
		r.scope = before
	case *syntax.BinaryCmd:
		r.pair(n)
	case *syntax.IfClause, *syntax.CaseItem:
		r.children(n)
		r.doubt(before)
	case *syntax.WhileClause, *syntax.ForClause:
		r.children(n)
		r.doubt(before)
		r.raise(first, r.effect) // the next round comes after all of this one
	case *syntax.FuncDecl:
		r.children(n)
		r.doubt(before)
		r.raise(first, effectUnknown) // it may be called after anything
	default:
		r.children(n)
	}
}

func (r *reader) statement(n *syntax.Stmt) {
	before := r.scope
	r.children(n)
	for _, redirect := range n.Redirs {
		if writesFile(redirect) {
			r.hasWritten = true
			r.noteHookFile(r.word(redirect.Word))
		}
	}
	if call, ok := n.Cmd.(*syntax.CallExpr); ok && len(call.Args) > 0 {
		r.run(r.words(call.Args), r.input(n))
		if len(call.Assigns) > 0 {
			r.variables = before.variables // they held for this command alone
		}
	}
	if n.Background {
		r.scope = before
	}
}

func (r *reader) pair(n *syntax.BinaryCmd) {
	isPipe := n.Op == syntax.Pipe || n.Op == syntax.PipeAll
	before := r.scope
	r.follow(n.X)
	if isPipe {
		r.scope = before
	}
	between := r.scope
	r.follow(n.Y)
	if isPipe {
		r.scope = before
	} else if n.Op == syntax.OrStmt {
		r.doubt(between)
	}
}

// doubt forgets what was set since before, by commands that may not have run.
func (r *reader) doubt(before scope) {
	if r.dir != before.dir {
		r.dir = unknown
	}
	for i := len(before.variables); i < len(r.variables); i++ {
		name, _, _ := strings.Cut(r.variables[i], "=")
		r.variables[i] = name + "=" + unknown
	}
}

// raise gives at least an effect to the sends from an index on.
func (r *reader) raise(first int, e effect) {
	for i := first; i < len(r.sends); i++ {
		r.sends[i].after = max(r.sends[i].after, e)
	}
}

func writesFile(redirect *syntax.Redirect) bool {
	writers := []syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrClob, syntax.RdrAll, syntax.AppAll}
	return slices.Contains(writers, redirect.Op) && redirect.Word.Lit() != "/dev/null"
}

// input returns a statement's here-document or here-string.
func (r *reader) input(stmt *syntax.Stmt) string {
	for _, redirect := range stmt.Redirs {
		if redirect.Hdoc != nil {
			return r.expand(redirect.Hdoc.Parts, true)
		}
		if redirect.Op == syntax.WordHdoc {
			return r.word(redirect.Word)
		}
	}
	return ""
}
