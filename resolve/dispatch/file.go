package dispatch

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

const (
	itemsKey    = "items"
	itemsRemedy = "write \"items:\" and below it a list, each entry with an id, a lane or role, and a prompt"
)

// ReadBrigade reads a brigade's items from a YAML or JSON file: a list, alone or
// under "items". The fields are those of [Item] in JSON. The items remember
// their lines, for the errors of [PlanBrigade] and [Brigade]. If a comment seems
// to cut an item's text short, that is among the warnings of its decision.
func ReadBrigade(path string) ([]Item, error) {
	data, _, err := textfile.Read(path, yamlsrc.MaxBytes)
	if err != nil {
		return nil, textfile.NotFound(path, err)
	}
	r := reader{doc: yamlsrc.ParseList(path, data)}
	if err := r.doc.Diags.Err(); err != nil {
		return nil, err
	}
	items := r.items()
	if err := r.problems.Err(); err != nil {
		return nil, err
	}
	return items, nil
}

type reader struct {
	doc      *yamlsrc.Doc
	problems diag.List
}

func (r *reader) refuse(at *yamlsrc.Node, d diag.Diagnostic, remedy string) {
	r.problems = append(r.problems, r.doc.Place(at, d.WithRemedy(remedy)))
}

// fields returns a map's entries by their proper names, and refuses unknown and repeated ones.
func (r *reader) fields(n *yamlsrc.Node, names []string) map[string]yamlsrc.Pair {
	found := map[string]yamlsrc.Pair{}
	for _, pair := range n.Pairs {
		name, known := suggest.Match(pair.Key.Name(), names)
		if earlier, repeated := found[name]; !known {
			r.refuse(pair.Key, diag.Errorf(diag.CodeUnknownKey, "unknown field %q", pair.Key.Name()), suggest.Remedy(pair.Key.Name(), names))
		} else if repeated && !yamlsrc.Equal(earlier.Value, pair.Value) {
			r.refuse(pair.Key, diag.Errorf(diag.CodeDuplicateKey, "%s is set twice", name), "keep one of the two, or start a new item with \"- \"")
		} else {
			found[name] = pair
		}
	}
	return found
}

func (r *reader) items() []Item {
	list := r.doc.Root
	if list.Kind == yamlsrc.Map {
		list = r.fields(list, []string{itemsKey})[itemsKey].Value
	}
	if list == nil || len(list.Items) == 0 {
		problem := diag.Errorf(diag.CodeWrongShape, "there is no list of items").WithRemedy(itemsRemedy)
		r.problems = append(r.problems, problem.At(r.doc.Path, 0))
		return nil
	}
	// By the JSON tags, so that a new field of a request needs no code here.
	paths := map[string][]int{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Item]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			paths[name] = field.Index
		}
	}
	names := slices.Sorted(maps.Keys(paths))
	items := make([]Item, len(list.Items))
	for i, n := range list.Items {
		if n.Kind != yamlsrc.Map {
			r.refuse(n, diag.Errorf(diag.CodeWrongShape, "item %d is %s, not a map", i+1, n.Kind), itemsRemedy)
			continue
		}
		items[i] = Item{path: r.doc.Path, lines: map[string]int{"": n.Line}}
		fields := r.fields(n, names)
		for _, name := range names {
			pair, ok := fields[name]
			if ok && slices.Contains(sentenceFields, name) {
				items[i].warnings = append(items[i].warnings, r.lostToComment(name, pair)...)
			}
			if !ok || pair.Value.Kind == yamlsrc.Null {
				continue
			}
			items[i].lines[name] = pair.Key.Line
			if wanted := store(reflect.ValueOf(&items[i]).Elem().FieldByIndex(paths[name]), pair.Value); wanted != "" {
				r.refuse(pair.Value, diag.Errorf(diag.CodeWrongShape, "%s of item %d cannot be %s", name, i+1, textfile.Shorten(pair.Value.Flow(), 60)), "write "+wanted)
			}
		}
	}
	return items
}

var sentenceFields = []string{"prompt", "task", "subject", "artifact", "gate"}

// lostToComment warns of a value whose end YAML takes for a comment, as in "Fix issue #42".
func (r *reader) lostToComment(name string, pair yamlsrc.Pair) diag.List {
	comment := r.doc.Lines[pair.Key.Line-1].Comment
	allLost := pair.Value.Kind == yamlsrc.Null && comment != "" && comment[1:] == strings.TrimSpace(comment[1:])
	if !pair.Value.Cut && !allLost {
		return nil
	}
	kept := textfile.Shorten(pair.Value.Text, 120)
	warning := diag.Warningf(diag.CodeRiskyValue, "a # starts a comment, so the %s is only %q", name, kept).
		WithRemedy(`put the whole text in quotes, or below "` + name + `: |"; before a real comment, put two spaces`)
	return diag.List{r.doc.Place(pair.Key, warning)}
}

var truths = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// store sets a field, or else returns what it would have taken.
func store(field reflect.Value, n *yamlsrc.Node) (wanted string) {
	switch target := field.Addr().Interface().(type) {
	case *bool:
		var ok bool
		if *target, ok = truths[strings.ToLower(strings.TrimSpace(n.Text))]; !ok {
			return "true or false"
		}
	case *int:
		if json.Unmarshal([]byte(strings.TrimSuffix(n.Text, ".0")), target) != nil {
			return "a whole number"
		}
	case *[]string:
		entries := n.Items
		if n.Kind != yamlsrc.List {
			entries = []*yamlsrc.Node{n}
		}
		for _, entry := range entries {
			// "a, b" taken for one path would let two writers of b run together.
			if entry.Kind != yamlsrc.Scalar || entry == n && strings.Contains(n.Text, ",") {
				return "a list, as in [a, b]"
			}
			*target = append(*target, entry.Text)
		}
	default:
		if field.Kind() == reflect.String && n.Kind == yamlsrc.Scalar {
			field.SetString(n.Text) // so that an id may be 1, and a commit 1234567
		} else if field.Kind() == reflect.String {
			return "text, in quotes if it holds a colon or a bracket"
		} else if json.Unmarshal(n.JSON(), target) != nil {
			return "it as the manual shows"
		}
	}
	return ""
}
