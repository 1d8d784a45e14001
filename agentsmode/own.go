package agentsmode

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/own"
)

// DecodeOptions says how strict [Decode] is.
type DecodeOptions struct {
	// RefuseUnknown makes an error of each key that no field of a struct takes.
	RefuseUnknown bool
}

// Decode stores one of the calling program's own keys in a variable, usually a
// struct. The key is a top-level one, or a dotted key below it. The layers are
// merged leaf by leaf, and whatever none of them sets keeps the value that it has.
//
// A field's key is its yaml tag, or else its json tag, or else its name, in any
// case. A field may be a string, a boolean, a number, a [time.Duration], an empty
// interface, an [encoding.TextUnmarshaler] or a [json.Unmarshaler], or a struct,
// map, slice or pointer of those.
//
// The error is a [diag.List] of every problem, each with its file, its line and
// a remedy. The variable is then unchanged.
func Decode[T any](cfg *Config, key string, into *T, opts DecodeOptions) error {
	if top, _, _ := strings.Cut(key, "."); into == nil || key == "" || contract.KeyIndex(top) >= 0 {
		return diag.Errorf(diag.CodeBadRequest, "cannot decode %q", key).
			WithRemedy("name a key of the program's own, and a variable for it; Config.Settings has the other keys")
	}
	value := cfg.table().Own.Find(key)
	decoded := *into
	problems := value.Decode(reflect.ValueOf(&decoded).Elem(), opts.RefuseUnknown)
	if opts.RefuseUnknown {
		problems = append(problems, cfg.meantAs(key)...)
	}
	if err := problems.Err(); err != nil {
		return err
	}
	*into = decoded
	return nil
}

// meantAs reports each top-level key that is spelled as if it were a key, or lay below it. No field takes those.
func (c *Config) meantAs(key string) diag.List {
	var problems diag.List
	for _, value := range c.ownKeys() {
		name, top := value.Name, value.Top()
		problem := diag.Errorf(diag.CodeUnknownKey, "%s is a top-level key, and no part of %s", name, key)
		if rest, ok := strings.CutPrefix(name, key+"."); ok {
			problem.Remedy = "write " + rest + " on a line below " + key + ", indented"
		} else if name != key && strings.EqualFold(name, key) {
			problem.Remedy = "spell it " + key
		} else {
			continue
		}
		problems = append(problems, problem.At(cmp.Or(top.Path, top.Rank), top.Line))
	}
	return problems
}

// Unknown returns the top-level keys that are not ours, merged like the rest,
// as JSON. [Decode] stores one in a struct.
func (c *Config) Unknown() map[string]json.RawMessage {
	values := map[string]json.RawMessage{}
	for _, value := range c.table().Own.Entries() {
		values[value.Name] = value.JSON()
	}
	return values
}

// UnknownDigest is [Config.Digest] for one of the calling program's own keys, named as for
// [Decode]. It changes when the merged value or its spelling does, as from 90s to 1m30s,
// but not with comments, order or layers. It is "" if no layer sets the key.
func (c *Config) UnknownDigest(key string) string {
	value := c.table().Own.Find(key)
	if value.IsNull() {
		return ""
	}
	hash := sha256.New()
	value.Fingerprint(hash)
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// ownKeys returns the top-level keys that are not ours, by name.
func (c *Config) ownKeys() []own.Value {
	keys := c.table().Own.Entries()
	slices.SortFunc(keys, func(a, b own.Value) int { return strings.Compare(a.Name, b.Name) })
	return keys
}
