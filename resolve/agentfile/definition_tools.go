package agentfile

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// readTools settles the tools, and whether the role is read-only.
func (r *definitionReader) readTools(builtin role.Role) {
	r.Tools, r.DisallowedTools = r.toolList(keyTools), r.toolList(keyDisallowed)
	why := r.declaredReadOnly(builtin)
	switch {
	case why == "" || !r.Writes() || r.Err != nil:
	case r.Tools == nil:
		r.report(keyTools, diag.Warningf(diag.CodeRiskyValue, "%s is read-only, as %s, but lists no tools, so Claude Code gives it all", r.Name, why).
			WithRemedy("list its tools, or add \"readOnly: false\""))
		r.Tools = builtin.Tools
	case why == asBuiltIn && builtin.Family == role.FamilyOwner: // it never runs externally, so no route starts to write
		d := diag.Warningf(diag.CodeRiskyValue, "%s lists %s, and replaces a built-in role that is read-only",
			r.Name, r.writer())
		r.report(keyTools, d.WithRemedy("add \"readOnly: false\" if that is meant"))
		why = ""
	default:
		r.report(keyTools, diag.Errorf(diag.CodeInvalidValue, "%s is read-only, as %s, but lists %s, which writes",
			r.Name, why, r.writer()).WithRemedy("take that tool out, or set \"readOnly: false\""))
	}
	r.ReadOnly = why != "" || !r.Writes()
}

// writer returns the first listed tool that writes. There must be one.
func (r *definitionReader) writer() role.Tool {
	return r.Tools[slices.IndexFunc(r.Tools, func(t role.Tool) bool {
		return role.Role{Tools: []role.Tool{t}, DisallowedTools: r.DisallowedTools}.Writes()
	})]
}

// asBuiltIn is why a role is read-only that does not say so itself.
const asBuiltIn = "the built-in role is"

// declaredReadOnly says what declares the role read-only, or "" if nothing does.
func (r *definitionReader) declaredReadOnly(builtin role.Role) string {
	other := func(key, value string) bool { return suggest.Same(strings.Trim(string(r.Other[key]), `"`), value) }
	opening := strings.NewReplacer("-", "", "‑", "", " ", "", "*", "").Replace(strings.ToLower(r.Description))
	typed := r.text(keyReadOnly)
	stated, isSwitch := overlay.ReadBool(typed)
	if typed != "" && !isSwitch {
		r.refuse(keyReadOnly, diag.CodeInvalidValue, []string{"true", "false"})
	}
	switch {
	case stated == "false":
		return ""
	case stated != "":
		return "readOnly says"
	case other("mode", "read-only"):
		return "its mode says"
	case other("permissionMode", "plan"):
		return "its permissionMode is plan"
	case strings.HasPrefix(opening, "readonly"):
		return "its description says"
	case builtin.ReadOnly:
		return asBuiltIn
	default:
		return ""
	}
}

// toolList reads a list, or one string of names. It returns nil if the key has no value.
func (r *definitionReader) toolList(key string) []role.Tool {
	node := r.values[key]
	if node == nil {
		return nil
	}
	items := node.Items
	if node.Kind != yamlsrc.List {
		items = []*yamlsrc.Node{node}
	}
	var texts []string
	for _, item := range items {
		if item.Kind == yamlsrc.Map || item.Kind == yamlsrc.List {
			r.report(key, diag.Errorf(diag.CodeWrongShape, "%s must hold names, not %s", key, item.Kind).
				WithRemedy("write them as in \""+key+": Read, Grep\", and quote one that holds \": \""))
			return []role.Tool{}
		}
		if item.Kind == yamlsrc.Scalar {
			texts = append(texts, item.Text)
		}
	}
	text := strings.TrimSpace(strings.Join(texts, ","))
	if text == "" && node.Kind != yamlsrc.List {
		if key == keyTools {
			r.report(key, diag.Warningf(diag.CodeRiskyValue, "tools is blank, and counts as left out").WithRemedy("list the tools, write [] for none, or delete the line"))
		}
		return nil
	}
	if _, all := suggest.Match(text, []string{"all", "all tools"}); all {
		r.warnOfNames(key, []role.Tool{"all"})
		return []role.Tool{"*"}
	}
	tools, balanced := splitTools(text)
	r.warnOfNames(key, tools)
	if !balanced {
		r.report(key, diag.Errorf(diag.CodeSyntax, "the parentheses in %s do not pair up", key).WithRemedy("write a limit as in Bash(git log:*)"))
	}
	return tools
}

// splitTools cuts at commas, semicolons and spaces, except within parentheses.
func splitTools(text string) (tools []role.Tool, balanced bool) {
	depth, balanced := 0, true
	tools = []role.Tool{}
	var word []rune
	for _, c := range text + "," {
		switch {
		case c == '(':
			if len(word) == 0 && len(tools) > 0 { // as in "Bash (ls)"
				word, tools = []rune(tools[len(tools)-1]), tools[:len(tools)-1]
			}
			depth++
		case c == ')':
			depth--
			balanced = balanced && depth >= 0
		case depth == 0 && (unicode.IsSpace(c) || strings.ContainsRune(",，;\"'`“”‘’[]", c)):
			if len(word) > 0 {
				tools, word = append(tools, role.Tool(word)), nil
			}
			continue
		}
		word = append(word, c)
	}
	return tools, balanced && depth == 0
}
