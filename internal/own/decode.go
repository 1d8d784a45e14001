package own

import (
	"cmp"
	"encoding"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// Decode stores v in a variable, and returns every problem at the line that causes it.
// It replaces the maps, slices and pointers that it finds there, and never writes through them.
func (v Value) Decode(into reflect.Value, refuseUnknown bool) diag.List {
	d := decoder{refuseUnknown: refuseUnknown}
	d.decode(v, into)
	return d.problems
}

type decoder struct {
	refuseUnknown bool
	problems      diag.List
}

func (d *decoder) report(v Value, code diag.Code, message, remedy string) {
	top := v.Top()
	problem := diag.Errorf(code, "%s %s", v.Key, message).WithRemedy(remedy)
	d.problems = append(d.problems, problem.At(cmp.Or(top.Path, top.Rank), top.Line))
}

// has reports whether v is of a kind, and notes a problem if it is not.
func (d *decoder) has(v Value, kind yamlsrc.Kind) bool {
	// Anything else among the layers of a map would silently hide those below it.
	odd := slices.IndexFunc(v.Settings, func(s Setting) bool { return s.Node.Kind != kind })
	if kind == yamlsrc.Map && odd > 0 {
		v.Settings = v.Settings[odd:]
	}
	actual := v.Top().Node.Kind
	if actual == kind {
		return true
	}
	remedies := map[yamlsrc.Kind]string{
		yamlsrc.Scalar: "give one value",
		yamlsrc.List:   "write it as a list, as in [a, b]",
		yamlsrc.Map:    "put its entries below it, indented, as name: value",
	}
	d.report(v, diag.CodeWrongShape, "must be "+kind.String()+", not "+actual.String(), remedies[kind])
	return false
}

func (d *decoder) decode(v Value, into reflect.Value) {
	if v.IsNull() {
		return
	}
	switch target := into.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		if d.has(v, yamlsrc.Scalar) {
			into.SetZero()
			d.check(v, target.UnmarshalText([]byte(v.Top().Node.Text)))
		}
		return
	case json.Unmarshaler, *any:
		into.SetZero()
		d.check(v, json.Unmarshal(v.JSON(), target))
		return
	}
	switch into.Kind() {
	case reflect.Pointer:
		d.decode(v, renew(into))
	case reflect.Struct:
		d.decodeStruct(v, into)
	case reflect.Map:
		d.decodeMap(v, into)
	case reflect.Slice:
		d.decodeList(v, into)
	default:
		d.decodeScalar(v, into)
	}
}

// check notes the error of a type that reads itself.
func (d *decoder) check(v Value, err error) {
	if err != nil {
		d.report(v, diag.CodeInvalidValue, "is not valid: "+err.Error(), "correct the value, or remove the key")
	}
}

// renew points a pointer at a copy of what it pointed at, and returns that.
func renew(pointer reflect.Value) reflect.Value {
	fresh := reflect.New(pointer.Type().Elem())
	if !pointer.IsNil() {
		fresh.Elem().Set(pointer.Elem())
	}
	pointer.Set(fresh)
	return fresh.Elem()
}

func (d *decoder) decodeList(v Value, into reflect.Value) {
	if !d.has(v, yamlsrc.List) {
		return
	}
	items := v.items()
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		d.decode(item, into.Index(i))
	}
}

func (d *decoder) decodeMap(v Value, into reflect.Value) {
	if !d.has(v, yamlsrc.Map) {
		return
	}
	fresh := reflect.MakeMap(into.Type())
	for key, value := range into.Seq2() {
		fresh.SetMapIndex(key, value)
	}
	for _, entry := range slices.DeleteFunc(v.Entries(), Value.IsNull) {
		name := entry.Top()
		name.Node = yamlsrc.String(entry.Name)
		key := reflect.New(into.Type().Key()).Elem()
		d.decode(Value{Key: "the name of " + entry.Key, Settings: []Setting{name}}, key)
		value := reflect.New(into.Type().Elem()).Elem()
		if old := fresh.MapIndex(key); old.IsValid() {
			value.Set(old)
		}
		d.decode(entry, value)
		fresh.SetMapIndex(key, value)
	}
	into.Set(fresh)
}

func (d *decoder) decodeStruct(v Value, into reflect.Value) {
	if !d.has(v, yamlsrc.Map) {
		return
	}
	fields := fieldsOf(into.Type())
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	setBy := map[int]Value{}
	for _, entry := range v.Entries() {
		name := entry.Name
		i := slices.Index(names, name)
		if i < 0 {
			i = slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
		}
		other, isSet := setBy[i]
		switch {
		case i < 0 && d.refuseUnknown:
			d.report(entry, diag.CodeUnknownKey, "is not a known field", suggest.Remedy(name, names))
		case i < 0 || entry.IsNull():
		case isSet:
			if name == names[i] { // the other spelling is the one to mend
				entry, other = other, entry
			}
			d.report(entry, diag.CodeDuplicateKey, "is also set as "+other.Key, "spell it "+names[i]+" in every layer")
		default:
			setBy[i] = entry
			d.decode(entry, fields[i].in(into))
		}
	}
}
