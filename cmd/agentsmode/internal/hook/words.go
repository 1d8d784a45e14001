package hook

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// idioms maps the usual command substitutions to words that mean the same in a push.
var idioms = map[string]string{
	"git branch --show-current":       "HEAD",
	"git rev-parse --abbrev-ref HEAD": "HEAD",
	"git symbolic-ref --short HEAD":   "HEAD",
	"git rev-parse HEAD":              "HEAD",
	"git rev-parse --show-toplevel":   ".",
}

// words expands a command's words. One that the shell would split again is unknown.
func (r *reader) words(words []*syntax.Word) []string {
	expanded := make([]string, len(words))
	for i, w := range words {
		expanded[i] = r.word(w)
		if _, isBare := w.Parts[0].(*syntax.ParamExp); isBare && strings.ContainsAny(expanded[i], " \t\n") {
			expanded[i] = unknown
		}
	}
	return expanded
}

func (r *reader) word(w *syntax.Word) string {
	text := r.expand(w.Parts, false)
	if first, ok := w.Parts[0].(*syntax.Lit); ok && (first.Value == "~" || strings.HasPrefix(first.Value, "~/")) {
		return r.get("HOME") + text[1:]
	}
	return text
}

func (r *reader) expand(parts []syntax.WordPart, isQuoted bool) string {
	var b strings.Builder
	for _, part := range parts {
		if b.Len() > maxCommand {
			return unknown
		}
		switch p := part.(type) {
		case *syntax.Lit:
			b.WriteString(unescape(p.Value, isQuoted))
		case *syntax.SglQuoted:
			b.WriteString(p.Value)
		case *syntax.DblQuoted:
			b.WriteString(r.expand(p.Parts, true))
		case *syntax.ParamExp:
			b.WriteString(r.parameter(p))
		case *syntax.CmdSubst:
			b.WriteString(r.substitute(p))
		default:
			b.WriteString(unknown)
		}
	}
	return b.String()
}

func unescape(text string, isQuoted bool) string {
	var b strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (!isQuoted || strings.IndexByte("\"\\$`", text[i+1]) >= 0) {
			i++
		}
		b.WriteByte(text[i])
	}
	return b.String()
}

// parameter knows $NAME and ${NAME}, and no form with an operator.
func (r *reader) parameter(p *syntax.ParamExp) string {
	if p.Param == nil || int(p.End().Offset()-p.Pos().Offset()) > len("${}")+len(p.Param.Value) {
		return unknown
	}
	return r.get(p.Param.Value)
}

func (r *reader) substitute(s *syntax.CmdSubst) string {
	if len(s.Stmts) != 1 {
		return unknown
	}
	var words []string
	if call, ok := s.Stmts[0].Cmd.(*syntax.CallExpr); ok {
		for _, w := range call.Args {
			words = append(words, w.Lit())
		}
	}
	command := strings.Join(words, " ")
	if command == "pwd" {
		return r.dir
	}
	if word, ok := idioms[command]; ok {
		return word
	}
	return unknown
}

func (r *reader) assign(a *syntax.Assign) {
	switch {
	case a.Name == nil || a.Naked:
	case a.Value == nil || a.Append:
		r.set(a.Name.Value, unknown)
	default:
		r.set(a.Name.Value, r.word(a.Value))
	}
}

func (r *reader) set(name, value string) {
	if len(value) > maxValue {
		value = unknown
	}
	r.hasSwitchedHooks = r.hasSwitchedHooks || switchesHooks(name)
	r.variables = append(r.variables, name+"="+value)
}

// lookup returns a variable's value, and whether it has one.
func (r *reader) lookup(name string) (string, bool) {
	prefix := name + "="
	for _, variable := range slices.Backward(r.variables) {
		if value, ok := strings.CutPrefix(variable, prefix); ok {
			return value, true
		}
	}
	return unknown, false
}

// get takes a variable with no value for unknown, since the agent's shell may have it.
func (r *reader) get(name string) string {
	if name == "PWD" {
		return r.dir
	}
	value, _ := r.lookup(name)
	return value
}
