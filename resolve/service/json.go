package service

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/jsonsrc"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

const (
	maxFileSize = 1 << 20
	maxProblems = 100
)

// source is a file that was read, and where each of its fields stands.
type source struct {
	path    string
	text    textfile.Text
	offsets map[string]int // by a field's full name, such as run.runDir or evidence[2]
}

// checker gathers the problems of one file, or of a value that came from none.
type checker struct {
	source   *source
	problems diag.List
	failed   map[string]bool
}

// fail notes a problem, unless the field already has one.
func (c *checker) fail(field string, code diag.Code, complaint, remedy string) {
	if c.failed[field] || len(c.problems) == maxProblems {
		return
	}
	if c.failed == nil {
		c.failed = map[string]bool{}
	}
	c.failed[field] = true
	d := diag.Errorf(code, "%s %s", textfile.Shorten(field, 80), complaint).WithRemedy(remedy)
	if s := c.source; s != nil {
		d = d.At(s.path, 0)
		if offset, ok := s.offsets[field]; ok {
			d = s.text.Place(s.path, offset, d)
		}
	}
	c.problems = append(c.problems, d)
}

func (c *checker) err() error {
	slices.SortStableFunc(c.problems, func(a, b diag.Diagnostic) int { return cmp.Compare(a.Line, b.Line) })
	return c.problems.Err()
}

func item(field string, i int) string { return fmt.Sprintf("%s[%d]", field, i) }

// object is a JSON object. Unlike a struct, it matches names exactly, and goes on after a problem.
type object struct {
	*checker
	prefix string
	fields map[string]json.RawMessage // nil if the object itself is missing
}

func readFile[T any](path string, build func(object) T) (T, error) {
	data, _, err := textfile.Read(path, maxFileSize)
	if err != nil {
		var none T
		return none, textfile.NotFound(path, err)
	}
	return parse(path, data, build)
}

func parse[T any](path string, data []byte, build func(object) T) (value T, err error) {
	text, err := textfile.Decode(path, data)
	if err != nil {
		return value, err
	}
	if isBlank(text.Body) {
		return value, diag.Errorf(diag.CodeSyntax, "the file is empty").At(path, 0).WithRemedy("check that whatever wrote it succeeded: it must hold one JSON object")
	}
	var whole json.RawMessage
	if syntax := new(json.SyntaxError); errors.As(json.Unmarshal([]byte(text.Body), &whole), &syntax) {
		return value, text.Place(path, int(syntax.Offset)-1, diag.Errorf(diag.CodeSyntax, "this is not JSON: %v", syntax).
			WithRemedy("write one object, with straight double quotes, no comments and no comma before } or ]"))
	}
	if whole[0] != '{' {
		return value, diag.Errorf(diag.CodeWrongShape, "this is not a JSON object").At(path, 1).WithRemedy("write the fields between { and }")
	}
	c := &checker{source: &source{path, text, map[string]int{}}}
	value = build(c.object("", whole, strings.IndexByte(text.Body, '{')))
	return value, c.err()
}

func (c *checker) object(prefix string, raw json.RawMessage, start int) object {
	o := object{c, prefix, map[string]json.RawMessage{}}
	for m := range jsonsrc.Members(raw) {
		c.source.offsets[prefix+m.Name] = start + m.Start
		if old, twice := o.fields[m.Name]; twice && !bytes.Equal(old, m.Value) {
			c.fail(prefix+m.Name, diag.CodeDuplicateKey, "is set twice", "keep one of them")
		}
		o.fields[m.Name] = m.Value
	}
	return o
}

// has takes null for absent.
func (o object) has(name string) bool {
	return o.fields[name] != nil && string(o.fields[name]) != "null"
}

func (o object) require(names ...string) {
	for _, name := range names {
		if o.fields != nil && !o.has(name) {
			o.fail(o.prefix+name, diag.CodeWrongShape, "is missing", "add it, spelled just so")
		}
	}
}

func (o object) decode(name string, target any, shape string) bool {
	ok := o.has(name) && json.Unmarshal(o.fields[name], target) == nil
	if o.has(name) && !ok {
		o.fail(o.prefix+name, diag.CodeWrongShape, "has the wrong form", "write "+shape)
	}
	return ok
}

func (o object) child(name string) object {
	if !o.decode(name, new(map[string]json.RawMessage), "an object, between { and }") {
		return object{checker: o.checker}
	}
	return o.object(o.prefix+name+".", o.fields[name], o.source.offsets[o.prefix+name])
}

func (o object) text(name string) (text string) {
	o.decode(name, &text, "text in double quotes")
	return text
}

// words returns text that must not be blank.
func (o object) words(name string) string {
	text := o.text(name)
	if o.has(name) && isBlank(text) {
		o.fail(o.prefix+name, diag.CodeInvalidValue, "is empty", "fill it in")
	}
	return text
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func (o object) texts(name string) []string { return o.items(name, false) }

// notes reads a list that is only for the executor to read: it may be one text, and an object in it stays JSON.
func (o object) notes(name string) []string {
	if o.has(name) && o.fields[name][0] == '"' {
		return o.remarks(name)
	}
	return o.items(name, true)
}

func (o object) items(name string, objectsToo bool) []string {
	texts := []string{}
	if !o.decode(name, new([]json.RawMessage), `a list, such as ["a", "b"]`) {
		return texts
	}
	for m := range jsonsrc.Members(o.fields[name]) {
		field, text := item(o.prefix+name, len(texts)), ""
		o.source.offsets[field] = o.source.offsets[o.prefix+name] + m.Start
		if objectsToo && m.Value[0] == '{' {
			text = string(m.Value)
		} else if json.Unmarshal(m.Value, &text) != nil || isBlank(text) {
			o.fail(field, diag.CodeWrongShape, "is empty, or is not text", "write text in double quotes")
		}
		texts = append(texts, text)
	}
	return texts
}

func choice[T ~string](o object, name string, values ...T) T {
	text := o.text(name)
	if o.has(name) && !slices.Contains(values, T(text)) {
		names := phrase.Strings(values)
		o.fail(o.prefix+name, diag.CodeInvalidValue, fmt.Sprintf("cannot be %.40q", text), suggest.Remedy(text, names))
	}
	return T(text)
}

// marshal writes JSON for people and models to read.
func marshal[T any](value T) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(value) // plain data, whose raw parts have been checked
	return b.Bytes()
}
