package normalize

import (
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/own"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// trail is the way to a dotted key among a file's unknown keys.
type trail struct {
	found   []yamlsrc.Pair // the entries that are there, the outermost first
	missing []string       // the names below them that are not
}

func follow(pairs []yamlsrc.Pair, key string) trail {
	entriesOf := func(p yamlsrc.Pair) []yamlsrc.Pair { return p.Value.Pairs }
	nameOf := func(p yamlsrc.Pair) string { return p.Key.Name() }
	found, missing := own.Follow(yamlsrc.Pair{Value: &yamlsrc.Node{Pairs: pairs}}, key, entriesOf, nameOf)
	return trail{found, missing}
}

func (t trail) depth() int { return len(t.found) + len(t.missing) }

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
	if t.depth() > 1 {
		below := trail{t.found[1:], t.missing}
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
	file      file
}

func (s ownSetting) mend(broken *overlay.File) (mending, error) {
	value, err := s.typed(broken.Doc, follow(broken.Unknown, s.key))
	if err != nil {
		return mending{}, err
	}
	return mending{slot{s.key, true}, value.Flow()}, nil
}

func (s ownSetting) apply(d *draft) error {
	d.addMarker = d.isNew()
	t := follow(d.unknown, s.key)
	if err := s.checkShape(d.text.Doc, t); err != nil {
		return err
	}
	value, err := s.typed(d.text.Doc, t)
	if err != nil {
		return err
	}
	if old := t.value(); old != nil && sameValue(old, value) {
		return nil
	}
	d.note(diag.CodeEdited, 0, "set %s, which is not a key of agents-mode, to %s", s.key, value.Flow())
	return d.changeOwn(s.key, t, value)
}

// checkShape refuses to drop a value to make room for a nested one. A top-level value is replaced whole.
func (s ownSetting) checkShape(doc *yamlsrc.Doc, t trail) error {
	if t.depth() > yamlsrc.MaxDepth {
		return diag.Errorf(diag.CodeLimit, "the key has more than %d levels", yamlsrc.MaxDepth).
			At(doc.Path, 0).WithRemedy("use a shorter key")
	}
	if len(t.found) == 0 || t.depth() == 1 {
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

// typed reads the text by the type that the key has in this file, or else in another layer.
func (s ownSetting) typed(doc *yamlsrc.Doc, t trail) (*yamlsrc.Node, error) {
	at, old := &yamlsrc.Node{}, &yamlsrc.Node{}
	if t.value() != nil {
		at, old = t.last().Key, t.value()
	} else if cfg, err := s.file.config(); err == nil { // a broken layer must not keep this one from being edited
		old = policy.Of(cfg).Own.Find(s.key).Merged()
	}
	value, err := own.Assign(s.key, s.text, old, t.depth() > 1)
	if err != nil {
		return nil, doc.Place(at, diag.From(err)[0])
	}
	return value, nil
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
	if len(t.found) == 0 || t.depth() == 1 {
		d.unknown = want // a whole top-level entry comes or goes
		return nil
	}
	// The entry keeps its lines, so the change is made in the text. Canonical text has no typing slips left.
	tidy, err := d.checked(d.render(d.keptBlocks()).bytes())
	if err != nil {
		return err
	}
	before := d.parse(tidy)
	inTidy := follow(before.Unknown, key)
	inTidy.found = inTidy.found[:len(t.found)]
	after := d.parse(inTidy.splice(before.Doc, value))
	if i := slices.IndexFunc(after.Diags, func(p diag.Diagnostic) bool { return p.Code == diag.CodeLimit }); i >= 0 {
		return after.Diags[i]
	}
	d.unknown = want
	if d.difference(after) != "" {
		return d.text.Doc.Place(t.last().Key, unsafeOwnEdit(key, before.Doc))
	}
	d.text, d.unknown = after, after.Unknown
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
