package agentsmode

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/own"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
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
	value, _ := cfg.findOwn(key)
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
	for _, name := range slices.Sorted(maps.Keys(c.unknown)) {
		problem := diag.Errorf(diag.CodeUnknownKey, "%s is a top-level key, and no part of %s", name, key)
		if rest, ok := strings.CutPrefix(name, key+"."); ok {
			problem.Remedy = "write " + rest + " on a line below " + key + ", indented"
		} else if name != key && strings.EqualFold(name, key) {
			problem.Remedy = "spell it " + key
		} else {
			continue
		}
		top := c.unknown[name].Top()
		problems = append(problems, problem.At(cmp.Or(top.Path, top.Rank), top.Line))
	}
	return problems
}

// Unknown returns the top-level keys that are not ours, merged like the rest,
// as JSON. [Decode] stores one in a struct.
func (c *Config) Unknown() map[string]json.RawMessage {
	values := make(map[string]json.RawMessage, len(c.unknown))
	for name, f := range c.unknown {
		values[name] = f.JSON()
	}
	return values
}

// UnknownDigest is [Config.Digest] for one of the calling program's own keys, named as for
// [Decode]. It changes when the merged value or its spelling does, as from 90s to 1m30s,
// but not with comments, order or layers. It is "" if no layer sets the key.
func (c *Config) UnknownDigest(key string) string {
	value, _ := c.findOwn(key)
	if value.IsNull() {
		return ""
	}
	hash := sha256.New()
	value.Fingerprint(hash)
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// foreign is a top-level key that is not ours.
type foreign struct {
	own.Value
	posesAsOurs bool // its name is the dotted key of a leaf of ours
}

func (c *Config) stackUnknown(pairs []yamlsrc.Pair, source entry) {
	if len(pairs) > 0 && c.unknown == nil {
		c.unknown = map[string]foreign{}
	}
	for _, pair := range pairs {
		name := pair.Key.Name()
		value := own.Value{Key: name, Settings: c.unknown[name].Settings}
		value = value.Over(own.Setting{Node: pair.Value, Rank: source.Rank, Path: source.Path, Line: pair.Key.Line})
		c.unknown[name] = foreign{value, overlay.IsBelowOurs(name)}
	}
}

// ownTop returns the top-level key that is not ours and that a key is, or lies below. The longest name wins.
func (c *Config) ownTop(key string) (foreign, bool) {
	for end := len(key); end >= 0; end = strings.LastIndex(key[:end], ".") {
		if f, ok := c.unknown[key[:end]]; ok {
			return f, true
		}
	}
	return foreign{}, false
}

func (c *Config) findOwn(key string) (own.Value, bool) {
	top, ok := c.ownTop(key)
	if !ok || top.posesAsOurs {
		return own.Value{}, false
	}
	return top.Find(key)
}

// ownEntry returns a value as an entry on top of those that it shadows.
func ownEntry(v own.Value) *entry {
	if len(v.Settings) == 0 {
		return nil
	}
	top := v.Top()
	leaf := &overlay.Leaf{Path: overlay.Path{Key: v.Key}, Value: v.Merged().Name()}
	below := ownEntry(own.Value{Key: v.Key, Settings: v.Settings[1:]})
	return &entry{Leaf: leaf, Rank: top.Rank, Path: top.Path, Line: top.Line, Shadows: below}
}
