package overlay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// ParsePath reads a dotted key in any spelling that a file may use.
func ParsePath(key string) (Path, error) {
	typed, rest, more := strings.Cut(key, ".")
	name, ok := currentNames.Match(typed)
	if !ok {
		return Path{}, diag.Errorf(diag.CodeUnknownKey, "unknown key %.80q", key).WithRemedy(suggest.Remedy(typed, keyNames))
	}
	path := TopPath(name)
	for more {
		switch depth := path.Shape.Depth(); {
		case depth == 0:
			return Path{}, diag.Errorf(diag.CodeUnknownKey, "%s has no entries", path.Key).WithRemedy("use the key " + path.Key)
		case path.Key == contract.KeyRequirements:
			typed, rest, more = cutField(rest, path.Shape.Elem)
		case depth == 1: // the last name may hold dots, as lanes do
			typed, more = rest, false
		default:
			typed, rest, more = strings.Cut(rest, ".")
		}
		name, problem := readName(path.Shape, typed)
		if problem != nil {
			return Path{}, problem.about("entry of "+path.Key, typed)
		}
		path = path.Child(name)
	}
	return path, nil
}

// Assign reads one value for one key, as typed on a command line. The value is
// taken as text, but for a list in brackets and an empty map. Anything that
// migration would change is refused: nobody means to set what will not stay.
func Assign(key, value string) (Leaf, error) {
	path, err := ParsePath(key)
	if err != nil {
		return Leaf{}, err
	}
	node, err := assignedNode(path, value)
	if err != nil {
		return Leaf{}, err
	}
	file := DecodeValue("", yamlsrc.Nest(path.Parts(), node), Place{})
	var problems diag.List
	for _, d := range file.Diags {
		if d.Code == diag.CodeMigrated && path.ShippedOrder() == nil {
			d = diag.Errorf(diag.CodeInvalidValue, "%s cannot be set to %.80q, which a read would migrate (%s)", path.Key, value, d.Message).
				WithRemedy(migratedRemedy(file.Leaves))
		}
		if d.Severity == diag.SeverityError {
			problems = append(problems, d.At("", 0))
		}
	}
	if len(problems) > 0 {
		return Leaf{}, problems
	}
	if path.ShippedOrder() != nil {
		return Leaf{}, diag.Errorf(diag.CodeShippedOrder, "%s is a shipped order, which cannot be changed", path.Key).
			WithRemedy(KeepOrderRemedy(path.Names[0], path.Lane(), words(path.Shape, yamlsrc.String(strings.Trim(value, "[] ")))))
	}
	return file.Leaves[Index(file.Leaves, path.Key)], nil
}

// migratedRemedy names what migration left of an assignment.
func migratedRemedy(left []Leaf) string {
	for _, leaf := range left {
		if !leaf.IsMap() && leaf.YAML() != contract.EmptyList {
			return fmt.Sprintf("set %s to %q instead", leaf.Key, leaf.Value)
		}
	}
	return "nothing of it would stay: choose another key or value"
}

func assignedNode(path Path, value string) (*yamlsrc.Node, error) {
	trimmed := strings.TrimSpace(value)
	switch {
	case trimmed == EmptyMap && keepsEmpty(path):
		return &yamlsrc.Node{Kind: yamlsrc.Map}, nil
	case path.Shape.Depth() > 0:
		leaf := path
		for leaf.Shape.Depth() > 0 {
			if leaf.Shape.Kind == contract.Record {
				leaf = leaf.Child(leaf.Shape.Fields[0].Name)
			} else {
				leaf = leaf.Child(exampleValue(leaf.Shape.Names))
			}
		}
		return nil, diag.Errorf(diag.CodeWrongShape, "%s is a map", path.Key).WithRemedy("set one entry at a time, such as " + leaf.Key)
	case path.Shape.IsList() && strings.HasPrefix(trimmed, "["):
		list, ok := ReadList(trimmed)
		if !ok {
			return nil, diag.Errorf(diag.CodeSyntax, "%.80q is not one list", value).
				WithRemedy("write it as " + exampleValue(path.Shape))
		}
		return list, nil
	default:
		return yamlsrc.String(value), nil
	}
}

// ReadList reads a list that was typed in brackets. It reports false for anything else, or anything more.
func ReadList(typed string) (*yamlsrc.Node, bool) {
	if !strings.HasPrefix(typed, "[") {
		return nil, false
	}
	doc := yamlsrc.Parse("", []byte("list: "+typed), MapDepth)
	commented := slices.ContainsFunc(doc.Lines, func(l yamlsrc.Line) bool { return l.Comment != "" })
	if len(doc.Diags) > 0 || len(doc.Root.Pairs) != 1 || commented {
		return nil, false
	}
	list := doc.Root.Pairs[0].Value
	return list, list.Kind == yamlsrc.List
}
