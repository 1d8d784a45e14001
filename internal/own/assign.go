package own

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// Assign reads text as the new value of a key. It is a number, a boolean or a list if the old one is.
// A new nested key takes a list in brackets too. Anything else is text.
func Assign(key, text string, old *yamlsrc.Node, isNested bool) (*yamlsrc.Node, error) {
	word := strings.TrimSpace(text)
	refuse := func(kind, remedy string) error {
		return diag.Errorf(diag.CodeInvalidValue, "%.200s holds %s, and %.80q is not one", key, kind, text).
			WithRemedy(remedy + "; to change its type, edit the file that sets it")
	}
	was := string(old.JSON())
	holdsList := old.Kind == yamlsrc.List
	list, isList := overlay.ReadList(word)
	literal, isBool := overlay.ReadBool(word)
	_, notDuration := time.ParseDuration(word)
	switch {
	case isList && (holdsList || old.Kind == yamlsrc.Null && isNested):
		return list, nil
	case holdsList && isNested:
		return nil, refuse("a list", "write it in brackets, such as [a, b]")
	case isNumber(was) && isNumber(word):
		return &yamlsrc.Node{Kind: yamlsrc.Scalar, Plain: true, Text: word}, nil
	case was == "0" && notDuration == nil: // 0 is also how a duration of nothing is written
	case isNumber(was):
		return nil, refuse("a number", "use a number such as 5 or 0.25")
	case was != "true" && was != "false":
	case isBool:
		return &yamlsrc.Node{Kind: yamlsrc.Scalar, Plain: true, Text: literal}, nil
	default:
		return nil, refuse("a boolean", "use true or false")
	}
	return yamlsrc.String(text), nil
}

// isNumber takes only JSON's spellings, since readers of YAML disagree on others, such as 010.
func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && json.Valid([]byte(text))
}

// Override returns the root with some dotted keys set from text, above every layer.
func (v Value) Override(texts map[string]string) (Value, error) {
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		if !IsKey(key) {
			return v, diag.Errorf(diag.CodeBadRequest, "%.80q is no key of a program's own", key).WithRemedy("set it in Options.Override")
		}
		found, missing := v.Follow(key)
		var names []string
		for _, entry := range found {
			names = append(names, entry.Name)
		}
		names = append(names, missing...)
		value, err := Assign(key, texts[key], v.Find(key).Merged(), len(names) > 1)
		if err != nil {
			return v, err
		}
		v = v.Over(Setting{Node: yamlsrc.Nest(names, value), Rank: contract.RankOverride})
	}
	return v, nil
}
