package agentfile

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// This file warns of what we read as it was meant, and Claude Code does not. Nothing here changes the role.

// warnOfNames reports the names in a list of tools that are none of Claude Code's.
func (r *definitionReader) warnOfNames(key string, tools []role.Tool) {
	var wrong, meant []string
	for _, tool := range tools {
		name, _, _ := strings.Cut(string(tool), "(")
		known, _ := suggest.Match(name, contract.ClaudeTools)
		isMCP := strings.HasPrefix(name, "mcp__")
		switch {
		case known == name || isMCP:
		case known != "":
			wrong = append(wrong, name)
			meant = append(meant, known)
		case strings.IndexFunc(name, unicode.IsLower) == 0 || strings.EqualFold(name, "all"):
			wrong = append(wrong, name)
		}
	}
	if len(wrong) == 0 {
		return
	}
	remedy := "use its own names, such as Read, Grep and Bash"
	switch {
	case slices.ContainsFunc(wrong, func(name string) bool { return strings.EqualFold(name, "all") }):
		remedy = "for every tool, leave tools out; for none, write \"tools: []\""
	case len(meant) == len(wrong):
		remedy = "write " + phrase.Few(meant)
	}
	effect := "grants"
	if key == keyDisallowed {
		effect = "takes away"
	}
	r.report(key, diag.Warningf(diag.CodeRiskyValue, "Claude Code %s no tool for %.200s in %s",
		effect, phrase.Few(wrong), key).WithRemedy(remedy))
}

// warnOfMemory reports a memory in a read-only role, since Claude Code adds the tools to keep it.
func (r *definitionReader) warnOfMemory() {
	for _, pair := range r.doc.Root.Pairs {
		_, isScope := suggest.Match(pair.Value.Text, []string{"user", "project", "local"})
		if r.ReadOnly && pair.Key.Name() == "memory" && isScope {
			d := diag.Warningf(diag.CodeRiskyValue, "%s is read-only, but memory gives it Write and Edit in Claude Code",
				r.Name)
			r.add(r.doc.Place(pair.Key, d.WithRemedy("delete the line, if it must not write there")))
		}
	}
}

// noteSpelling keeps, for lint alone, a warning of a key that limits tools and that only we recognize.
func (r *definitionReader) noteSpelling(key string, typed *yamlsrc.Node) {
	if (key == keyTools || key == keyDisallowed) && typed.Name() != key {
		d := diag.Warningf(diag.CodeRiskyValue, "Claude Code ignores the key %.80q, and so sets no limit", typed.Name())
		r.spellings = append(r.spellings, r.doc.Place(typed, d.WithRemedy("write "+key)))
	}
}
