// Package overlay decodes and migrates one agents-mode file. Loading and
// normalizing both go through it, so they cannot disagree.
package overlay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// Place says what is known of where a file stands.
type Place struct {
	InProject bool // it comes with the project
	// NotForCodex, if set, reports whether it belongs to another host and Codex
	// never reads it. That takes a look at the disk, which few files need.
	NotForCodex func() bool
}

// File is one layer's content, after migration.
type File struct {
	Doc     *yamlsrc.Doc
	Leaves  []Leaf         // in the order found
	Unknown []yamlsrc.Pair // the top-level keys that are not ours
	Marks   []Mark         // in the order found
	Diags   diag.List      // by line; each step of the migration is a note

	mentions []mention // in the order found
}

// Mark ties a key as written to the key that it is now, so that comments can follow it.
type Mark struct {
	At  *yamlsrc.Node
	Key string // dotted; "" if the key is gone
}

// DecodeValue reads a file from a map that has no source text.
func DecodeValue(path string, root *yamlsrc.Node, place Place) *File {
	return Decode(&yamlsrc.Doc{Path: path, Root: root}, place)
}

// Decode reads a file from its syntax.
func Decode(doc *yamlsrc.Doc, place Place) *File {
	size := min(len(doc.Lines), yamlsrc.MaxKeys)
	d := decoder{
		File:  &File{Doc: doc, Diags: slices.Clone(doc.Diags), Leaves: make([]Leaf, 0, size), Marks: make([]Mark, 0, size)},
		place: place,
		seen:  make(map[string]int, size),
	}
	for _, pair := range doc.Root.Pairs {
		d.topLevel(pair)
	}
	d.migrate()
	slices.SortStableFunc(d.Diags, func(a, b diag.Diagnostic) int { return a.Line - b.Line })
	return d.File
}

// Release frees the file's syntax for a later parse, and with it the leaves'
// lines. Unknown values are syntax, so a file that has any keeps it.
func (f *File) Release() {
	if f.Doc == nil || len(f.Unknown) > 0 {
		return
	}
	for i := range f.Leaves {
		f.Leaves[i].At = nil
	}
	f.Marks = nil
	f.mentions = nil
	f.Doc.Release()
}

// StrictErr returns the file's errors, for a caller that cannot pass on warnings.
// A misspelt key and a changed shipped order count too, since they would have no effect.
func (f *File) StrictErr() error {
	found := slices.Clone(f.Diags)
	for i, d := range found {
		if d.Code == diag.CodeUnknownKey || d.Code == diag.CodeShippedOrder {
			found[i].Severity = diag.SeverityError
		}
	}
	return found.Err()
}

// Index returns the place of the leaf with a dotted key, or -1.
func Index(leaves []Leaf, key string) int {
	return slices.IndexFunc(leaves, func(l Leaf) bool { return l.Key == key })
}

// DisablesReserve reports whether a file's leaves set reserveResolver to disabled.
func DisablesReserve(leaves []Leaf) bool {
	i := Index(leaves, contract.KeyReserve)
	return i >= 0 && leaves[i].Value == contract.Disabled
}

var (
	keyNames     = contract.Names(contract.Keys)
	currentNames = suggest.Prepare(keyNames)
	topNames     = suggest.Prepare(slices.Concat(keyNames, contract.RetiredKeys))
)

// MapDepth is the [yamlsrc.MapDepth] of agents-mode files.
func MapDepth(key string) (depth int, ours bool) {
	name, ours := topNames.Match(key)
	if i := contract.KeyIndex(name); i >= 0 {
		depth = contract.Keys[i].Depth()
	}
	return depth, ours
}

type decoder struct {
	*File
	place          Place
	seen           map[string]int // the place of each key in Leaves
	unknown        map[string]yamlsrc.Pair
	cleanLanes     map[string]bool   // the user's own that are known to be valid, and no typos
	ownAdapters    map[string]string // for each name in mentions, the last key that has it
	hasRetiredLane bool
	apiModeOff     *yamlsrc.Node // the key of externalClaudeApiMode: disabled
}

// maxDiags bounds the work spent on a file made of nothing but mistakes.
const maxDiags = 2 * yamlsrc.MaxKeys

func (d *decoder) report(at *yamlsrc.Node, problem diag.Diagnostic) {
	if len(d.Diags) < maxDiags || problem.Severity == diag.SeverityError && len(d.Diags) < 2*maxDiags {
		d.Diags = append(d.Diags, d.Doc.Place(at, problem))
	}
}

func (d *decoder) topLevel(pair yamlsrc.Pair) {
	name, ours := topNames.Match(pair.Key.Name())
	switch {
	case !ours || pair.Key.Kind != yamlsrc.Scalar:
		d.keepUnknown(pair)
	case !d.dropKey(name, pair):
		d.entry(TopPath(name), pair)
	}
}

// entry decodes the value at a path.
func (d *decoder) entry(path Path, pair yamlsrc.Pair) {
	mark := Mark{pair.Key, currentKey(path)}
	d.Marks, d.hasRetiredLane = append(d.Marks, mark), d.hasRetiredLane || mark.Key != path.Key
	value := pair.Value
	switch {
	case value.Kind == yamlsrc.Null:
	case path.Shape.Depth() > 0:
		d.entries(path, pair)
	case path.Shape.IsList():
		if items, ok := d.list(path, value); ok {
			d.add(ListLeaf(path, items), pair.Key)
		}
	case value.Kind != yamlsrc.Scalar:
		d.wrongShape(path, value, "a single value", "write "+example(unsplitLane(path, value)))
	default:
		text, problem := readScalar(path.Shape, value.Text)
		if problem != nil {
			d.report(value, problem.about(path.Key, value.Text))
			return
		}
		d.add(Leaf{Path: path, Value: text}, pair.Key)
		d.warnOfRisk(path, text, value)
		if path.Shape.Kind == contract.ProviderName && isOwnAdapter(text) {
			d.mention(path, text, value)
		}
	}
}

// entries decodes a map or a record.
func (d *decoder) entries(path Path, pair yamlsrc.Pair) {
	if pair.Value.Kind != yamlsrc.Map {
		d.wrongShape(path, pair.Value, "a map", "put its entries on indented lines below it, as in "+example(path))
		return
	}
	before := len(d.Leaves)
	defaults := defaultsBelow()[path.Key]
	for i, entry := range pair.Value.Pairs {
		// Most of a canonical file repeats the defaults, which need no checking.
		if i < len(defaults) && defaults[i].spelledBy(entry) {
			d.Marks = append(d.Marks, Mark{entry.Key, defaults[i].Key})
			d.add(defaults[i], entry.Key)
			continue
		}
		if entry.Key.Kind != yamlsrc.Scalar {
			d.wrongShape(path, entry.Key, "a name for each entry", "write "+example(path))
			continue
		}
		if path.Shape.Names != nil && path.Shape.Names.Kind == contract.LaneName && d.cleanLanes[entry.Key.Text] {
			d.entry(path.Child(entry.Key.Text), entry)
			continue
		}
		name, problem := readName(path.Shape, entry.Key.Text)
		if problem != nil {
			d.report(entry.Key, problem.about("entry of "+path.Key, entry.Key.Text))
			continue
		}
		if path.Key == contract.KeyRequirements {
			d.noteRetiredLane(entry.Key, name)
		}
		if child := path.Child(name); !d.dropProfile(child, entry.Key) {
			d.warnOfTypo(child.namedLane(), entry.Key)
			d.entry(child, entry)
		}
	}
	// Migration may yet remove a retired lane, and leave the map empty.
	if keepsEmpty(path) && (len(d.Leaves) == before || d.hasRetiredLane) {
		d.add(Leaf{Path: path, Value: EmptyMap}, pair.Key)
	}
}

// keepsEmpty reports whether the map at a path means something even with no entries.
func keepsEmpty(p Path) bool {
	return p.Key == contract.KeyRouting ||
		p.TopName() == contract.KeyProfiles && p.Depth() == 1 && !slices.Contains(contract.Profiles, p.Names[0])
}

func (d *decoder) add(leaf Leaf, at *yamlsrc.Node) {
	leaf.At = at
	i, twice := d.seen[leaf.Key]
	if !twice {
		d.seen[leaf.Key] = len(d.Leaves)
		d.Leaves = append(d.Leaves, leaf)
	} else if first := d.Leaves[i]; first.Value != leaf.Value {
		d.report(at, setTwice(leaf.Key, first.At, first.Value, at, leaf.Value))
	}
}

func setTwice(key string, firstAt *yamlsrc.Node, first string, secondAt *yamlsrc.Node, second string) diag.Diagnostic {
	where := func(n *yamlsrc.Node) string {
		if n.Line == 0 {
			return ""
		}
		return fmt.Sprintf(" on line %d", n.Line)
	}
	return diag.Errorf(diag.CodeDuplicateKey, "%.200s is set twice: to %.60s%s, and to %.60s%s", key, first, where(firstAt), second, where(secondAt)).
		WithRemedy("delete the one that you do not want")
}

func (d *decoder) wrongShape(path Path, got *yamlsrc.Node, want, remedy string) {
	d.report(got, diag.Errorf(diag.CodeWrongShape, "%s takes %s, not %s", path.Key, want, got.Kind).WithRemedy(remedy))
}

// example returns a valid way to write the entry at a path.
func example(p Path) string {
	parts := p.Parts()
	return fmt.Sprintf("`%s: %s`", parts[len(parts)-1], exampleValue(p.Shape))
}

func exampleValue(s *contract.Shape) string {
	switch s.Kind {
	case contract.Map:
		return "{" + exampleValue(s.Names) + ": " + exampleValue(s.Elem) + "}"
	case contract.Record:
		return "{" + s.Fields[0].Name + ": " + exampleValue(&s.Fields[0].Shape) + "}"
	case contract.Count:
		return "2"
	case contract.Candidates:
		return "[claude, codex]"
	case contract.ProviderList:
		return "[cursor]"
	case contract.Globs:
		return `["auth/**", "**/*.sql"]`
	case contract.FilePaths:
		return "[docs/style.md]"
	case contract.FilePath:
		return "docs/file"
	case contract.LaneName, contract.ReviewLane:
		return "review.security"
	case contract.LaneList:
		return "[worker.default-implementation]"
	case contract.Args:
		return `[word, "{another}"]`
	case contract.AdapterName:
		return contract.Codex
	case contract.ProfileName:
		return "mine"
	case contract.AgentName, contract.ModelName, contract.VendorName:
		return "name"
	default:
		return s.Values[0]
	}
}

// list returns the items of a list, however it was typed.
func (d *decoder) list(path Path, value *yamlsrc.Node) ([]string, bool) {
	nodes := value.Items
	switch value.Kind {
	case yamlsrc.Map:
		d.wrongShape(path, value, "a list", "write "+example(unsplitLane(path, value)))
		return nil, false
	case yamlsrc.Scalar:
		nodes = []*yamlsrc.Node{value}
	}
	items, ok := make([]string, 0, len(nodes)), true
	var refused map[string]bool
	for _, node := range nodes {
		if node.Kind != yamlsrc.Scalar {
			d.wrongShape(path, node, "a list of words", "write "+example(path))
			return nil, false
		}
		if slices.Contains(path.Shape.Values, node.Text) {
			items = append(items, node.Text)
			continue
		}
		for _, word := range words(path.Shape, node) {
			if refused[word] || len(refused) > yamlsrc.MaxKeys || len(d.ownAdapters) > maxOwnAdapters {
				continue
			}
			item, problem := readItem(path.Shape, word)
			if path.Shape.Kind == contract.Candidates {
				problem = cmp.Or(refuseInShippedProfile(path, word, item), problem)
			}
			if problem == nil {
				items = append(items, item)
				if path.namesAdapters() && isOwnAdapter(item) {
					d.mention(path, item, wordIn(node, word))
				}
				continue
			}
			if ok {
				refused = map[string]bool{}
			}
			ok, refused[word] = false, true
			d.report(wordIn(node, word), problem.about("item of "+path.Key, word))
		}
	}
	if path.Names[1] == contract.FieldCommand && path.Shape.Kind == contract.Args && ok {
		if problem := checkCommand(items, value.Kind == yamlsrc.Scalar); problem != nil {
			d.report(value, problem.about(path.Key, strings.Join(items, " ")))
			return nil, false
		}
	}
	return items, ok
}

// wordIn returns a node for one word of a scalar, to point at.
func wordIn(node *yamlsrc.Node, word string) *yamlsrc.Node {
	at := *node
	at.Offset += max(0, strings.Index(node.Text[:min(len(node.Text), 1<<10)], word))
	return &at
}

// words splits "claude, codex" and "claude > codex". An argument is never split.
func words(shape *contract.Shape, node *yamlsrc.Node) []string {
	if shape.Kind == contract.Args {
		return []string{node.Text}
	}
	parts := strings.FieldsFunc(strings.ReplaceAll(node.Text, "->", ">"), func(r rune) bool { return r == ',' || r == '>' })
	if shape.Kind == contract.Globs || shape.Kind == contract.FilePaths {
		parts = glob.Split(node.Text)
	}
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	parts = slices.DeleteFunc(parts, func(p string) bool { return p == "" })
	if len(parts) == 0 {
		return []string{node.Text}
	}
	return parts
}
