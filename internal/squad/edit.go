package squad

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// Blank is the content that a new file starts from.
const Blank = "{\n  \"version\": 1\n}\n"

// Edit returns the file's bytes with an agent's override, or the default if
// agent is empty, set to value. An empty value removes it. The result is nil if
// nothing would change.
func (f *File) Edit(s Setting, agent, value string) ([]byte, error) {
	root := object{slices.Clone(f.root.members), f.root.tail}
	switch {
	case agent != "":
		if err := f.editOverride(&root, s, agent, value); err != nil {
			return nil, err
		}
	case value == "":
		root.remove(isKey(s.Default))
	default:
		setKey(&root, s.Default, quote(value))
	}
	if body := f.before + root.String() + f.after; body != f.text.Body {
		return f.text.Encode(body), nil
	}
	return nil, nil
}

func (f *File) editOverride(root *object, s Setting, agent, value string) error {
	var agents object
	isOverrides := isKey(s.Overrides)
	at := root.last(isOverrides)
	if at >= 0 {
		var err error
		if agents, err = s.agents(root.members[at]); err != nil {
			return f.text.Place(f.path, root.members[at].offset, diag.From(err)[0])
		}
	}
	isAgent := func(m member) bool { return suggest.Same(m.name, agent) }
	switch found := agents.last(isAgent) >= 0; {
	case value == "" && !found:
		return nil
	case value == "":
		agents.remove(isAgent)
	case found:
		agents.assign(isAgent, quote(value))
	default:
		agents.add(agent, quote(value), root.innerStyle())
	}
	// Without the last of two such keys, the first would come into force.
	if len(agents.members) == 0 && slices.IndexFunc(root.members, isOverrides) == at {
		root.remove(isOverrides)
	} else {
		setKey(root, s.Overrides, agents.String())
	}
	return nil
}

// assign gives every member that matches a value, so that all spellings of a name agree.
func (o *object) assign(matches func(member) bool, value string) {
	for i, m := range o.members {
		if matches(m) {
			o.members[i].value = value
		}
	}
}

// setKey sets a top-level key, in the one spelling that Squad reads.
func setKey(root *object, name, value string) {
	if i := root.last(isKey(name)); i >= 0 {
		root.members[i].key, root.members[i].value = quote(name), value
	} else {
		root.add(name, value, usualStyle)
	}
}

var usualStyle = style{lead: "\n  ", colon: ": ", tail: "\n"}

// innerStyle returns the spacing for a new object that stands in the file's root.
func (o object) innerStyle() style {
	outer := usualStyle
	if n := len(o.members); n > 0 {
		outer.lead, outer.colon = o.members[n-1].lead, o.members[n-1].colon
	}
	i := strings.LastIndexByte(outer.lead, '\n')
	if i < 0 {
		return style{colon: outer.colon}
	}
	indent := outer.lead[i+1:]
	return style{lead: "\n" + indent + indent, colon: outer.colon, tail: "\n" + indent}
}
