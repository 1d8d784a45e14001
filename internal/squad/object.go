package squad

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/jsonsrc"
)

const space = " \t\n"

// object is a JSON object cut into pieces that join to its exact text again.
type object struct {
	members []member
	tail    string // the space before the closing brace
}

// member is one entry of an object. All but name is source text.
type member struct {
	lead, key, colon, value, trail string

	name         string
	line, offset int // of the key and of the value, in the file
}

// split cuts up text, which must be a valid JSON object that starts at a line and offset of the file.
func split(text string, line, offset int) object {
	var o object
	at := 1
	for read := range jsonsrc.Members([]byte(text)) {
		m := member{name: read.Name}
		keyStart, keyEnd := at+strings.IndexByte(text[at:], '"'), read.NameEnd
		start, end := read.Start, read.End
		m.lead, m.key, m.colon, m.value = text[at:keyStart], text[keyStart:keyEnd], text[keyEnd:start], text[start:end]
		if trail, lead, follows := strings.Cut(m.lead, ","); follows {
			o.members[len(o.members)-1].trail, m.lead = trail, lead
		}
		m.line, m.offset = line+strings.Count(text[at:keyStart], "\n"), offset+start
		line, at = m.line+strings.Count(text[keyStart:end], "\n"), end
		o.members = append(o.members, m)
	}
	o.tail = text[at : len(text)-1]
	return o
}

// entries cuts up the member's value, and reports false if it is no object.
func (m member) entries() (object, bool) {
	if m.value[0] != '{' {
		return object{}, false
	}
	return split(m.value, m.line+strings.Count(m.colon, "\n"), m.offset), true
}

func (o object) String() string {
	var b strings.Builder
	b.WriteByte('{')
	for i, m := range o.members {
		if i > 0 {
			b.WriteString(o.members[i-1].trail + ",")
		}
		b.WriteString(m.lead + m.key + m.colon + m.value)
	}
	return b.String() + o.tail + "}"
}

// last returns the place of the member that counts among those that match, or -1.
func (o object) last(matches func(member) bool) int {
	for i, m := range slices.Backward(o.members) {
		if matches(m) {
			return i
		}
	}
	return -1
}

// add appends a member, spaced like the one before it, or else like first.
func (o *object) add(name, value string, first style) {
	like := first
	if n := len(o.members); n > 0 {
		like = style{lead: o.members[n-1].lead, colon: o.members[n-1].colon, tail: o.tail}
		if like.lead == "" && strings.HasSuffix(like.colon, " ") {
			like.lead = " "
		}
	}
	o.members, o.tail = append(o.members, member{name: name, lead: like.lead, key: quote(name), colon: like.colon, value: value}), like.tail
}

// remove deletes every member that matches.
func (o *object) remove(matches func(member) bool) {
	if o.last(matches) < 0 {
		return
	}
	lead := o.members[0].lead
	o.members = slices.DeleteFunc(o.members, matches)
	if len(o.members) == 0 {
		o.tail = ""
	} else {
		o.members[0].lead = lead
	}
}

// style is the spacing of an object's members.
type style struct{ lead, colon, tail string }

func quote(text string) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // any string can be encoded
	return strings.TrimSuffix(b.String(), "\n")
}
