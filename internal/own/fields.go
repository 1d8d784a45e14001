package own

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"unicode"
)

// field is a field of a struct, or of one that it embeds.
type field struct {
	name  string
	index []int
}

// fieldsOf returns the fields that a file may set, a struct's own ahead of the embedded ones.
// outer holds the structs that embed t.
func fieldsOf(t reflect.Type, outer ...reflect.Type) []field {
	if slices.Contains(outer, t) {
		return nil
	}
	var own, embedded []field
	for i := range t.NumField() {
		f := t.Field(i)
		name, options, _ := strings.Cut(cmp.Or(f.Tag.Get("yaml"), f.Tag.Get("json")), ",")
		inner := f.Type
		if inner.Kind() == reflect.Pointer && f.IsExported() {
			inner = inner.Elem()
		}
		isInline := f.Anonymous && name == "" || f.IsExported() && strings.Contains(options, "inline")
		switch {
		case name == "-":
		case isInline && inner.Kind() == reflect.Struct:
			for _, below := range fieldsOf(inner, append(outer, t)...) {
				embedded = append(embedded, field{below.name, append([]int{i}, below.index...)})
			}
		case f.IsExported():
			own = append(own, field{cmp.Or(name, lowerFirst(f.Name)), []int{i}})
		}
	}
	return append(own, embedded...)
}

// lowerFirst spells a Go name as a key: MaxRounds as maxRounds, and URL as url.
func lowerFirst(name string) string {
	if name == strings.ToUpper(name) {
		return strings.ToLower(name)
	}
	letters := []rune(name)
	letters[0] = unicode.ToLower(letters[0])
	return string(letters)
}

// in returns the field in a struct's value.
func (f field) in(value reflect.Value) reflect.Value {
	for _, i := range f.index {
		if value.Kind() == reflect.Pointer {
			value = renew(value)
		}
		value = value.Field(i)
	}
	return value
}
