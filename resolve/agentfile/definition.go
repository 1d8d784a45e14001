package agentfile

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
	"github.com/agentsmode/agents-mode/resolve/effort"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// Definition is a role, as a Markdown file with front matter gives it.
// If the file is broken, the role's Err says how.
type Definition struct {
	role.Role
	Path string `json:"path,omitzero"`
	Kind string `json:"kind,omitzero"`
	// FamilyReason says why the role has its family, where that was taken from its name.
	FamilyReason string `json:"familyReason,omitzero"`
	// Other holds the keys of the front matter that have no field here.
	Other map[string]json.RawMessage `json:"other,omitzero"`
	// Body is the text after the front matter.
	Body string `json:"body,omitzero"`
	// Diagnostics holds the file's errors and warnings.
	Diagnostics diag.List `json:"diagnostics"`

	nameLine  int
	isProse   bool      // the file has no front matter, nor anything that was meant as one
	spellings diag.List // warnings that only lint gives
}

// named returns the definition of a file of which nothing is known but its name.
func named(path string) Definition {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return Definition{Role: role.Role{Name: name}, Path: path, Diagnostics: diag.List{}, nameLine: 1}
}

func (d *Definition) add(problems ...diag.Diagnostic) {
	d.Diagnostics = append(d.Diagnostics, problems...)
	if d.Diagnostics.Err() != nil {
		d.Err = d.Diagnostics.Filter(diag.SeverityError)
	}
}

// definitionReader holds a definition while it is read.
type definitionReader struct {
	Definition
	doc    *yamlsrc.Doc
	values map[string]*yamlsrc.Node // of definitionKeys
}

func parseDefinition(path string, data []byte, lanes []agentsmode.Lane) Definition {
	r := definitionReader{Definition: named(path), values: map[string]*yamlsrc.Node{}}
	// A legacy code page spoils some prose, but not what decides the routing.
	text, err := textfile.Decode(path, data)
	if err != nil && (text.Body == "" || strings.ContainsRune(text.Body, 0)) {
		r.add(diag.From(err)...)
		return r.Definition
	}
	r.add(fault.AsWarnings(err)...)
	head, body, err := splitFrontMatter(path, strings.ToValidUTF8(text.Body, "\uFFFD"))
	if err != nil {
		r.add(diag.From(err)...)
		r.isProse = isProse(text.Body)
		return r.Definition
	}
	r.Body, r.doc = body, parseFrontMatter(path, head)
	r.add(r.doc.Diags...)
	r.sortKeys()
	r.readIdentity()
	builtin, _ := role.Find(r.Name) // the zero role, if there is none
	r.readTools(builtin)
	r.readPlace(builtin, lanes)
	r.readTuning()
	r.warnOfMemory()
	return r.Definition
}

// report places a problem at a key's value, or else at the name.
func (r *definitionReader) report(key string, d diag.Diagnostic) {
	if node := r.values[key]; node != nil && node.Line > 0 {
		r.add(r.doc.Place(node, d))
	} else {
		r.add(d.At(r.Path, r.nameLine))
	}
}

// sortKeys tells our keys from the others.
func (r *definitionReader) sortKeys() {
	for _, pair := range r.doc.Root.Pairs {
		typed := pair.Key.Name()
		key, ours := suggest.Match(typed, definitionKeys)
		r.noteSpelling(key, pair.Key)
		switch first := r.values[key]; {
		case !ours:
			if r.Other == nil {
				r.Other = map[string]json.RawMessage{}
			}
			r.Other[typed] = pair.Value.JSON()
			if meant := meantKey(typed); meant != "" {
				r.add(r.doc.Place(pair.Key, diag.Warningf(diag.CodeUnknownKey, "the key %.80q has no effect", typed).WithRemedy("did you mean "+meant+"?")))
			}
		case first == nil:
			r.values[key] = pair.Value
		case !yamlsrc.Equal(first, pair.Value):
			r.add(r.doc.Place(pair.Key, diag.Errorf(diag.CodeDuplicateKey, "%s contradicts line %d", key, first.Line).WithRemedy("delete the one that you do not want")))
		}
	}
}

// meantKey returns the key of ours that another was probably meant as, or "".
func meantKey(typed string) string {
	if suggest.Same(typed, "allowed-tools") { // a skill's key
		return keyTools
	}
	if typed == "mode" || typed == "hooks" { // other tools' keys, and near ours
		return ""
	}
	key, _ := suggest.Nearest(typed, definitionKeys)
	return key
}

// text returns a key's value, or "" if it has none.
func (r *definitionReader) text(key string) string {
	switch node := r.values[key]; {
	case node == nil || node.Kind == yamlsrc.Null:
		return ""
	case node.Kind != yamlsrc.Scalar:
		r.report(key, diag.Errorf(diag.CodeWrongShape, "%s must be text, not %s", key, node.Kind).WithRemedy("write one value after the colon"))
		return ""
	default:
		return strings.TrimSpace(node.Text)
	}
}

func (r *definitionReader) readIdentity() {
	name := r.text(keyName)
	r.Description, r.Kind = r.text(keyDescription), r.text(keyKind)
	switch {
	case name == "":
	case strings.ContainsFunc(name, unicode.IsControl) || strings.Trim(name, "$-_. ") == "":
		r.report(keyName, diag.Errorf(diag.CodeInvalidValue, "%.80q is not a valid name", name).WithRemedy("use letters, digits and hyphens"))
	default:
		r.Name, r.nameLine = name, r.values[keyName].Line
	}
	for _, field := range [][2]string{{keyName, name}, {keyDescription, r.Description}} {
		if field[1] == "" && r.Err == nil {
			r.report(field[0], diag.Warningf(diag.CodeRiskyValue, "the definition has no %s", field[0]).WithRemedy("add one: Claude Code requires it"))
		}
	}
}

// readPlace settles the family and the lane.
func (r *definitionReader) readPlace(builtin role.Role, lanes []agentsmode.Lane) {
	families := []role.Family{role.FamilyOwner, role.FamilyConsultant, role.FamilyWorker, role.FamilyReviewer}
	family, ok := choose(r, keyFamily, diag.CodeInvalidValue, families)
	r.Family = cmp.Or(family, builtin.Family)
	r.Lane, _ = choose(r, keyLane, diag.CodeUnknownLane, lanes)
	words := wordsOf(r.Name)
	if why := whyAReviewer(words, r.Lane); r.Family == "" && why != "" {
		r.Family = role.FamilyReviewer
		r.FamilyReason = why + ", and it gives no family"
	}
	r.Family = cmp.Or(r.Family, role.FamilyWorker)
	switch {
	case r.Lane != "" && ok && !r.Takes(r.Lane):
		fitting := role.FamilyWorker
		if r.Lane.Family() == contract.Review {
			fitting = role.FamilyReviewer
		}
		d := diag.Errorf(diag.CodeInvalidValue, "a %s cannot have the lane %s", r.Family, r.Lane)
		if r.FamilyReason != "" {
			d.Message += " (" + r.FamilyReason + ")"
		}
		r.report(keyLane, d.WithRemedy("set family to "+string(fitting)+", or name another lane"))
	case r.Lane != "" || r.Family == role.FamilyOwner:
	case builtin.Lane != "" && r.Takes(builtin.Lane):
		r.Lane = builtin.Lane
	case r.Family == role.FamilyReviewer:
		r.Lane = reviewLane(words)
	case r.Family == role.FamilyConsultant:
		r.Lane = agentsmode.LaneDesignADR
	case r.ReadOnly:
		r.Lane = agentsmode.LaneRepoUnderstanding
	default:
		r.Lane = agentsmode.LaneDefaultImplementation
	}
}

// choose returns the value that a key spells, or "" if it has none. Any other value is reported, and not valid.
func choose[S ~string](r *definitionReader, key string, code diag.Code, values []S) (value S, valid bool) {
	typed := r.text(key)
	if typed == "" {
		return "", true
	}
	names := phrase.Strings(values)
	name, valid := suggest.Match(typed, names)
	if !valid {
		r.refuse(key, code, names)
	}
	return S(name), valid
}

func (r *definitionReader) refuse(key string, code diag.Code, valid []string) {
	typed := r.text(key)
	r.report(key, diag.Errorf(code, "%.80q is not a valid %s", typed, key).WithRemedy(suggest.Remedy(typed, valid)))
}

// readTuning passes over a bad model or effort, as is done in a charter.
func (r *definitionReader) readTuning() {
	passOver := func(key string, err error) {
		for _, d := range fault.AsWarnings(err) {
			r.report(key, d)
		}
	}
	model := r.text(keyModel)
	err := checkModel(model)
	passOver(keyModel, err)
	if err == nil && !strings.EqualFold(model, "inherit") {
		r.Model = model
	}
	typed := r.text(keyEffort)
	if typed == "" {
		return
	}
	level, err := effort.Parse(typed)
	passOver(keyEffort, err)
	if err == nil && level != agentsmode.EffortAuto {
		r.Effort, r.EffortOrigin = level, agentsmode.Source{Path: r.Path, Line: r.values[keyEffort].Line}
	}
}
