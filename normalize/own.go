package normalize

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// isOwnKey reports whether a dotted key can be a program's own: it is not ours, and no near miss of ours.
func isOwnKey(key string) bool {
	names := strings.Split(key, ".")
	_, ours := overlay.MapDepth(names[0])
	return !ours && !slices.Contains(names, "") && overlay.MeantAsOurs(names[0]) == "" && overlay.MeantAsOurs(key) == ""
}

// trail is the way to a dotted key among a file's unknown keys.
type trail struct {
	found   []yamlsrc.Pair // the entries that are there, the outermost first
	missing []string       // the names below them that are not
}

// follow walks a dotted key. A name may hold dots itself, so the longest one that is there wins.
func follow(pairs []yamlsrc.Pair, key string) trail {
	var t trail
	for {
		best := -1
		for i, pair := range pairs {
			name := pair.Key.Name()
			if strings.HasPrefix(key+".", name+".") && (best < 0 || len(name) > len(pairs[best].Key.Name())) {
				best = i
			}
		}
		if best < 0 {
			t.missing = strings.Split(key, ".")
			return t
		}
		entry := pairs[best]
		t.found = append(t.found, entry)
		if entry.Key.Name() == key {
			return t
		}
		key = key[len(entry.Key.Name())+1:]
		pairs = entry.Value.Pairs
	}
}

func (t trail) last() yamlsrc.Pair { return t.found[len(t.found)-1] }

// value returns what the key holds, or nil.
func (t trail) value() *yamlsrc.Node {
	if len(t.missing) > 0 || t.last().Value.Kind == yamlsrc.Null {
		return nil
	}
	return t.last().Value
}

// with returns pairs, where the trail starts, with value at its end. A nil value removes the entry.
func (t trail) with(pairs []yamlsrc.Pair, value *yamlsrc.Node) []yamlsrc.Pair {
	pairs = slices.Clone(pairs)
	if len(t.found) == 0 {
		return append(pairs, yamlsrc.Nest(t.missing, value).Pairs...)
	}
	i := slices.Index(pairs, t.found[0])
	if below := (trail{t.found[1:], t.missing}); len(below.found)+len(below.missing) > 0 {
		old := pairs[i].Value
		value = &yamlsrc.Node{Kind: yamlsrc.Map, Tag: old.Tag, Pairs: below.with(old.Pairs, value)}
	}
	if value == nil {
		return slices.Delete(pairs, i, i+1)
	}
	pairs[i].Value = value
	return pairs
}

// ownSetting gives a program's own key a value.
type ownSetting struct {
	key, text string
	layers    func() (*agentsmode.Config, error) // the others, which may know the key's type
}

func (s ownSetting) mend(broken *overlay.File, place overlay.Place) []byte {
	value, err := s.typed(broken.Doc, follow(broken.Unknown, s.key))
	if err != nil {
		return nil
	}
	return mending{slot{s.key, true}, value.Flow()}.apply(broken, place)
}

func (s ownSetting) edit(d *draft, fresh bool) error {
	d.addMarker = fresh
	t := follow(d.unknown, s.key)
	if err := s.checkShape(d.file.Doc, t); err != nil {
		return err
	}
	value, err := s.typed(d.file.Doc, t)
	if err != nil {
		return err
	}
	if old := t.value(); old != nil && sameValue(old, value) {
		return nil
	}
	d.changed(diag.CodeEdited, 0, "set %s, which is not a key of agents-mode, to %s", s.key, value.Flow())
	return d.changeOwn(s.key, t, value)
}

// checkShape refuses to drop a value to make room for a nested one. A top-level value is replaced whole.
func (s ownSetting) checkShape(doc *yamlsrc.Doc, t trail) error {
	if len(t.found)+len(t.missing) > yamlsrc.MaxDepth {
		return diag.Errorf(diag.CodeLimit, "the key has more than %d levels", yamlsrc.MaxDepth).
			At(doc.Path, 0).WithRemedy("use a shorter key")
	}
	if len(t.found) == 0 || len(t.found)+len(t.missing) == 1 {
		return nil
	}
	at := t.last()
	refuse := func(why, remedy string) error {
		return doc.Place(at.Key, diag.Errorf(diag.CodeWrongShape, "%.200s cannot be set, because %.80s %s",
			s.key, at.Key.Name(), why).WithRemedy(remedy))
	}
	const byHand = "unset it first, or make the change by hand"
	switch kind := at.Value.Kind; {
	case len(t.missing) > 0 && (kind == yamlsrc.List || kind == yamlsrc.Scalar):
		return refuse("holds "+kind.String(), byHand)
	case len(t.missing) > 0:
		return nil
	case kind == yamlsrc.Map:
		return refuse("holds a map", "set one of its entries, or unset it first")
	case at.Value.Tag != "":
		return refuse("has the tag "+at.Value.Tag, byHand)
	default:
		return nil
	}
}

// typed returns the text as a number, a boolean or a list if the key holds one, in this file or else in another layer.
func (s ownSetting) typed(doc *yamlsrc.Doc, t trail) (*yamlsrc.Node, error) {
	at, old := &yamlsrc.Node{}, t.value()
	if old != nil {
		at = t.last().Key
	} else {
		old = s.inOtherLayers()
	}
	word := strings.TrimSpace(s.text)
	refuse := func(kind, remedy string) error {
		problem := diag.Errorf(diag.CodeInvalidValue, "%.200s holds %s, and %.80q is not one", s.key, kind, s.text)
		return doc.Place(at, problem.WithRemedy(remedy+"; to change its type, edit the file that sets it"))
	}
	list, isList := overlay.ReadList(word)
	isNested := len(t.found)+len(t.missing) > 1
	holdsList := old != nil && old.Kind == yamlsrc.List
	switch {
	case isList && (holdsList || old == nil && isNested):
		return list, nil
	case holdsList && isNested:
		return nil, refuse("a list", "write it in brackets, such as [a, b]")
	case old == nil || old.Kind != yamlsrc.Scalar:
	case old.Text == "0" && !isNumber(word) && isDuration(word): // 0 is also how a duration of nothing is written
	case isNumber(string(old.JSON())):
		if !isNumber(word) {
			return nil, refuse("a number", "use a number such as 5 or 0.25")
		}
		return &yamlsrc.Node{Kind: yamlsrc.Scalar, Plain: true, Text: word}, nil
	case slices.Contains([]string{"true", "false"}, string(old.JSON())):
		literal, ok := overlay.ReadBool(word)
		if !ok {
			return nil, refuse("a boolean", "use true or false")
		}
		return &yamlsrc.Node{Kind: yamlsrc.Scalar, Plain: true, Text: literal}, nil
	}
	return yamlsrc.String(s.text), nil
}

// isNumber takes only JSON's spellings, since readers of YAML disagree on others, such as 010.
func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && json.Valid([]byte(text))
}

func isDuration(text string) bool {
	_, err := time.ParseDuration(text)
	return err == nil
}

// inOtherLayers returns the key's effective value, or nil.
func (s ownSetting) inOtherLayers() *yamlsrc.Node {
	cfg, err := s.layers()
	if err != nil {
		return nil // a broken layer must not keep this one from being edited
	}
	data, err := json.Marshal(cfg.Unknown())
	if err != nil {
		return nil
	}
	return follow(yamlsrc.Parse("", data, overlay.MapDepth).Root.Pairs, s.key).value()
}

// unsetOwn removes an unknown key, and each map that held nothing else. It reports whether the key was there.
func (d *draft) unsetOwn(key string) (bool, error) {
	t := follow(d.unknown, key)
	if len(t.missing) > 0 {
		return false, nil
	}
	for len(t.found) > 1 && len(t.found[len(t.found)-2].Value.Pairs) == 1 {
		t.found = t.found[:len(t.found)-1]
	}
	return true, d.changeOwn(key, t, nil)
}

// changeOwn puts value at the end of a trail, or removes that entry if value is nil.
func (d *draft) changeOwn(key string, t trail, value *yamlsrc.Node) error {
	want := t.with(d.unknown, value)
	if len(t.found) == 0 || len(t.found)+len(t.missing) == 1 {
		d.unknown = want // a whole top-level entry comes or goes
		return nil
	}
	// The entry keeps its lines, so the change is made in the text. Canonical text has no typing slips left.
	tidy, err := d.checked(d.render(keptBlocks(d.file, d.unknown)))
	if err != nil {
		return err
	}
	before := overlay.Parse(d.file.Doc.Path, tidy, d.place)
	inTidy := follow(before.Unknown, key)
	inTidy.found = inTidy.found[:len(t.found)]
	after := overlay.Parse(d.file.Doc.Path, inTidy.splice(before.Doc, value), d.place)
	if i := slices.IndexFunc(after.Diags, func(p diag.Diagnostic) bool { return p.Code == diag.CodeLimit }); i >= 0 {
		return after.Diags[i]
	}
	if after.Diags.Err() != nil || !sameEntries(want, after.Unknown) || lostComment(before.Doc, after.Doc) != "" {
		return d.file.Doc.Place(t.last().Key, unsafeOwnEdit(key, before.Doc))
	}
	d.file = after
	d.unknown = after.Unknown
	return nil
}

func unsafeOwnEdit(key string, doc *yamlsrc.Doc) diag.Diagnostic {
	problem := diag.Errorf(diag.CodeUnsafe, "the file is left as it is, because %.200s cannot be changed alone", key)
	if slices.ContainsFunc(doc.Blocks, func(b yamlsrc.Block) bool { return len(b.Aliases) > 0 }) {
		return problem.WithRemedy("if an anchor shares it, write each alias out in full; or make the change by hand")
	}
	return problem.WithRemedy("make the change by hand, or write this entry more simply")
}

// splice returns the text of doc with value at the end of the trail.
func (t trail) splice(doc *yamlsrc.Doc, value *yamlsrc.Node) []byte {
	s := newSplicer(doc)
	switch {
	case value == nil:
		s.set(t.last().Key, "")
	case len(t.missing) == 0:
		s.set(t.last().Key, value.Flow())
	default:
		s.add(t.last(), yamlsrc.Nest(t.missing, value).Pairs[0])
	}
	return s.bytes(false)
}

// sameEntries compares two maps in any order, since a merge key's entries come last.
func sameEntries(a, b []yamlsrc.Pair) bool {
	byName := make(map[string]*yamlsrc.Node, len(b))
	for _, pair := range b {
		byName[pair.Key.Name()] = pair.Value
	}
	return len(a) == len(b) && !slices.ContainsFunc(a, func(pair yamlsrc.Pair) bool {
		other := byName[pair.Key.Name()]
		return other == nil || !sameValue(pair.Value, other)
	})
}

func sameValue(a, b *yamlsrc.Node) bool {
	if a.Kind == yamlsrc.Map && b.Kind == yamlsrc.Map {
		return a.Tag == b.Tag && sameEntries(a.Pairs, b.Pairs)
	}
	return yamlsrc.Equal(a, b) && slices.Equal(a.JSON(), b.JSON())
}
