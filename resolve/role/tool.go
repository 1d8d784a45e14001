package role

import (
	"slices"
	"strings"
)

// Tool names a tool as Claude Code does: "Read", "mcp__server__tool", or with an
// argument, "Bash(git log -3)". Letter case does not matter in the name.
//
// In a role's lists, "*" stands for any text, "mcp__server" for all of a server's
// tools, and an argument that ends in ":*" for a command with whatever words follow.
type Tool string

var writers = []Tool{"Write", "Edit", "MultiEdit", "NotebookEdit"}

func asTools(names []string) []Tool {
	if names == nil {
		return nil
	}
	tools := make([]Tool, len(names))
	for i, name := range names {
		tools[i] = Tool(name)
	}
	return tools
}

// Allows reports whether the role may use a tool. A bare name asks about every
// use of it, so a role with only "Bash(git log:*)" is allowed "Bash(git log -3)",
// but not "Bash". Where an argument could hide more than a pattern shows, as a
// chain of commands or a path with ".." can, the answer is no.
func (r Role) Allows(tool Tool) bool {
	name, argument := tool.split()
	if name == "" || tool.isWriter() && !r.Writes() {
		return false
	}
	opaque := argument == "" || strings.ContainsAny(argument, ";&|<>`$\n") || strings.Contains(argument, "../")
	for _, rule := range r.DisallowedTools {
		if _, pattern := rule.split(); rule.names(name) && (pattern == "" || opaque || matchArgument(pattern, argument)) {
			return false
		}
	}
	return r.Tools == nil || slices.ContainsFunc(r.Tools, func(rule Tool) bool {
		_, pattern := rule.split()
		return rule.names(name) && (pattern == "" || pattern == argument || !opaque && matchArgument(pattern, argument))
	})
}

// Writes reports whether the role may change files: it is not ReadOnly, and has
// Write, Edit, MultiEdit or NotebookEdit. Bash and MCP tools do not count. A role
// that only inherits its tools stops writing once Write and Edit are disallowed.
func (r Role) Writes() bool {
	inherits := r.Tools == nil || slices.Contains(r.Tools, "*")
	return !r.ReadOnly && (r.listedWriter() != "" || inherits && (!r.disallows("Write") || !r.disallows("Edit")))
}

// listedWriter returns the first writing tool that the role names and keeps, or "".
func (r Role) listedWriter() Tool {
	for _, tool := range r.Tools {
		if name, _ := tool.split(); tool.isWriter() && !r.disallows(name) {
			return tool
		}
	}
	return ""
}

// disallows reports whether every use of a tool is taken away.
func (r Role) disallows(name string) bool {
	return slices.ContainsFunc(r.DisallowedTools, func(rule Tool) bool {
		_, pattern := rule.split()
		return pattern == "" && rule.names(name)
	})
}

func (t Tool) isWriter() bool {
	name, _ := t.split()
	return slices.ContainsFunc(writers, func(w Tool) bool { return strings.EqualFold(string(w), name) })
}

// split returns no argument for one that limits nothing.
func (t Tool) split() (name, argument string) {
	name, argument, _ = strings.Cut(strings.TrimSpace(string(t)), "(")
	name, argument = strings.TrimSpace(name), strings.TrimSpace(strings.TrimSuffix(argument, ")"))
	if argument == "*" {
		argument = ""
	}
	if strings.EqualFold(name, "Task") { // its former name
		name = "Agent"
	}
	return name, argument
}

// names reports whether a rule is about the tool with a name.
func (t Tool) names(name string) bool {
	own, _ := t.split()
	switch {
	case strings.EqualFold(own, name):
		return true
	case strings.Contains(own, "*"):
		return matchStars(strings.ToLower(own), strings.ToLower(name))
	default:
		isServer := strings.HasPrefix(own, "mcp__") && strings.Count(own, "__") == 1
		return isServer && strings.HasPrefix(strings.ToLower(name), strings.ToLower(own)+"__")
	}
}

func matchArgument(pattern, argument string) bool {
	argument = strings.Join(strings.Fields(argument), " ")
	for _, anyWords := range []string{":*", " *"} {
		if command, ok := strings.CutSuffix(pattern, anyWords); ok {
			return matchStars(command, argument) || matchStars(command+" *", argument)
		}
	}
	return matchStars(pattern, argument)
}

// matchStars differs from path.Match in that "*" crosses slashes, and nothing else is special.
func matchStars(pattern, text string) bool {
	parts := strings.Split(pattern, "*")
	text, ok := strings.CutPrefix(text, parts[0])
	if !ok || len(parts) == 1 {
		return ok && text == ""
	}
	for _, part := range parts[1 : len(parts)-1] {
		_, text, ok = strings.Cut(text, part)
		if !ok {
			return false
		}
	}
	return strings.HasSuffix(text, parts[len(parts)-1])
}
