// Package typed moves values between the Settings struct and leaves. It goes by
// the struct's JSON tags, so a new key needs no code here.
package typed

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// Node returns the fields of settings that are set, as a file would hold them. It is nil if there are none.
func Node[S any](settings *S) *yamlsrc.Node {
	if IsZero(settings) {
		return nil
	}
	return node(reflect.ValueOf(settings).Elem())
}

// IsZero reports whether settings sets nothing.
func IsZero[S any](settings *S) bool { return reflect.ValueOf(settings).Elem().IsZero() }

func node(v reflect.Value) *yamlsrc.Node {
	n := &yamlsrc.Node{Kind: yamlsrc.Map}
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); !field.IsZero() {
				n.Pairs = append(n.Pairs, yamlsrc.Pair{Key: yamlsrc.String(fieldName(v.Type().Field(i))), Value: node(field)})
			}
		}
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
		for _, key := range keys {
			// A zero count is a mistake to report; any other zero entry is unset.
			if value := v.MapIndex(key); !value.IsZero() || value.CanInt() {
				n.Pairs = append(n.Pairs, yamlsrc.Pair{Key: yamlsrc.String(key.String()), Value: node(value)})
			}
		}
	case reflect.Slice:
		n.Kind = yamlsrc.List
		for i := range v.Len() {
			n.Items = append(n.Items, node(v.Index(i)))
		}
	case reflect.Int:
		return yamlsrc.String(strconv.FormatInt(v.Int(), 10))
	default:
		return yamlsrc.String(v.String())
	}
	return n
}

func fieldName(f reflect.StructField) string {
	name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
	return name
}

// Fields returns the fields of a record that are set, for a caller's YAML library.
func Fields[R any](record *R) map[string]any {
	v := reflect.ValueOf(record).Elem()
	fields := map[string]any{}
	for i := range v.NumField() {
		name, field := fieldName(v.Type().Field(i)), v.Field(i)
		_, writesItself := reflect.TypeAssert[interface{ MarshalYAML() (any, error) }](field)
		switch {
		case field.IsZero():
		case writesItself || field.CanInt():
			fields[name] = field.Interface()
		case field.Kind() == reflect.Slice:
			fields[name] = yamlsrc.Texts(field.Interface().([]string))
		default:
			fields[name] = yamlsrc.Text(field.String())
		}
	}
	return fields
}

// Store sets a leaf in settings.
func Store[S any](settings *S, leaf overlay.Leaf) {
	store(reflect.ValueOf(settings).Elem(), leaf.Parts(), leaf)
}

func store(v reflect.Value, path []string, leaf overlay.Leaf) {
	switch v.Kind() {
	case reflect.Struct:
		for i := range v.NumField() {
			if fieldName(v.Type().Field(i)) == path[0] {
				store(v.Field(i), path[1:], leaf)
				return
			}
		}
	case reflect.Map:
		if v.IsNil() {
			v.Set(reflect.MakeMap(v.Type()))
		}
		if len(path) > 0 {
			key, entry := reflect.ValueOf(path[0]).Convert(v.Type().Key()), reflect.New(v.Type().Elem()).Elem()
			if old := v.MapIndex(key); old.IsValid() {
				entry.Set(old)
			}
			store(entry, path[1:], leaf)
			v.SetMapIndex(key, entry)
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), len(leaf.List), len(leaf.List)))
		for i, item := range leaf.List {
			v.Index(i).SetString(item)
		}
	case reflect.Int:
		v.SetInt(int64(leaf.Count()))
	default:
		v.SetString(leaf.Value)
	}
}
