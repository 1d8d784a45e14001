package overlay

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// maxOwnAdapters is how many adapters that are not built in one file's orders and externalProvider may name.
const maxOwnAdapters = 100

// shippedNames may stand in a shipped profile, in any spelling. Migration removes or renames the last three.
var shippedNames = slices.Concat(contract.ShippedCandidates,
	[]string{contract.Gemini, contract.Qwen, contract.RetiredReserve})

func readCandidate(typed string) (string, *refusal) {
	typed = trim(typed)
	if name, ok := suggest.Match(typed, shippedNames); ok {
		return name, nil
	}
	name := adapter.Canonical(typed)
	return nameIf(name, mayNameAdapter(name), "name one adapter in each item, as in [claude, codex, reserve]")
}

// mayNameAdapter reports whether a word in an order or in externalProvider is taken for an
// adapter's name. What reads as a count, a boolean or a piece of a list is a slip.
func mayNameAdapter(name string) bool {
	isCount := strings.Trim(name, "0123456789") == ""
	isBoolean := name == "true" || name == "false"
	return contract.IsAdapterName(name) && !isCount && !isBoolean && !strings.ContainsAny(name, "[]>")
}

// refuseInShippedProfile refuses an item that only a profile of the user's own may hold.
func refuseInShippedProfile(order Path, typed, name string) *refusal {
	profile := order.Names[0]
	if !slices.Contains(contract.Profiles, profile) || slices.Contains(shippedNames, name) {
		return nil
	}
	return &refusal{oneOf(order.Shape, typed) +
		"; for any other adapter, make a profile of your own: `agentsmode profile fork " + profile + " mine`"}
}

// isOwnAdapter reports whether a name in an order or in externalProvider means something only if the user defines it.
func isOwnAdapter(name string) bool {
	return name != contract.Auto && !slices.Contains(shippedNames, name) && !adapter.IsBuiltIn(name)
}

// mention is a place where an order or externalProvider names an adapter that is not built in.
type mention struct {
	path Path
	name string
	at   *yamlsrc.Node
}

func (d *decoder) mention(path Path, name string, at *yamlsrc.Node) {
	if d.ownAdapters[name] == path.Key || len(d.ownAdapters) > maxOwnAdapters {
		return
	}
	if d.ownAdapters == nil {
		d.ownAdapters = map[string]string{}
	}
	d.ownAdapters[name] = path.Key
	d.mentions = append(d.mentions, mention{path, name, at})
	if len(d.ownAdapters) > maxOwnAdapters {
		d.report(at, diag.Errorf(diag.CodeLimit,
			"the file names more than %d adapters that are not built in", maxOwnAdapters).
			WithRemedy("remove some from its orders"))
	}
}

// WithNearMisses returns diags with an error for each name in the files that is no adapter's, but within a typo of
// one. Any layer may define a name that another uses, so elsewhere returns those of the other layers, if asked.
func WithNearMisses(diags diag.List, elsewhere func() []string, files ...*File) diag.List {
	if !slices.ContainsFunc(files, func(f *File) bool { return len(f.mentions) > 0 }) {
		return diags
	}
	defined := elsewhere()
	for _, f := range files {
		defined = append(defined, AdaptersIn(f.Leaves)...)
	}
	known := newKnownAdapters(defined)
	for _, f := range files {
		misses := slices.DeleteFunc(slices.Clone(f.mentions), func(m mention) bool { return !known.isNearMiss(m.name) })
		for _, m := range misses[:min(len(misses), yamlsrc.MaxKeys)] {
			diags = insertByLine(diags, f.Doc.Place(m.at, known.refuse(m.path, m.name)))
		}
	}
	return diags
}

func insertByLine(diags diag.List, problem diag.Diagnostic) diag.List {
	i := slices.IndexFunc(diags, func(d diag.Diagnostic) bool { return d.Path == problem.Path && d.Line > problem.Line })
	if i < 0 {
		return append(diags, problem)
	}
	return slices.Insert(diags, i, problem)
}

// CheckAdapterNames is [WithNearMisses] for leaves that are in no file yet.
func CheckAdapterNames(leaves []Leaf, elsewhere func() []string) error {
	file := &File{Doc: &yamlsrc.Doc{}, Leaves: leaves}
	for _, leaf := range leaves {
		for _, name := range leaf.OwnAdapters() {
			file.mentions = append(file.mentions, mention{leaf.Path, name, &yamlsrc.Node{}})
		}
	}
	return WithNearMisses(nil, elsewhere, file).Err()
}

// OwnAdapters returns the names in an order or in externalProvider that are not built in.
func (l *Leaf) OwnAdapters() []string {
	var names []string
	switch l.Shape.Kind {
	case contract.ProviderName:
		names = []string{l.Value}
	case contract.Candidates, contract.ProviderList:
		names = slices.Clone(l.List)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !isOwnAdapter(name) })
}

// AdaptersIn returns the names under adapters that leaves set anything for.
func AdaptersIn(leaves []Leaf) []string {
	var names []string
	for i := range leaves {
		if leaves[i].TopName() == contract.KeyAdapters {
			names = append(names, leaves[i].Names[0])
		}
	}
	return names
}

// knownAdapters holds the names that a typo may be aimed at.
type knownAdapters struct {
	defined []string // sorted
	all     suggest.Names
	nearest map[string]string // for each name that was looked up; "" if none is near
}

func newKnownAdapters(defined []string) knownAdapters {
	defined = slices.Compact(slices.Sorted(slices.Values(defined)))
	all := slices.Concat(adapter.Names(), defined, []string{contract.Auto, contract.Reserve})
	for _, d := range adapter.All {
		if d.Alias != "" {
			all = append(all, d.Alias)
		}
	}
	return knownAdapters{defined, suggest.Prepare(all), map[string]string{}}
}

func (k knownAdapters) isNearMiss(name string) bool {
	if _, isDefined := slices.BinarySearch(k.defined, name); isDefined {
		return false
	}
	if _, seen := k.nearest[name]; !seen {
		k.nearest[name], _ = k.all.Nearest(name)
	}
	return k.nearest[name] != ""
}

func (k knownAdapters) refuse(path Path, name string) diag.Diagnostic {
	subject := path.Key
	if path.Shape.IsList() {
		subject = "item of " + subject
	}
	remedy := fmt.Sprintf("did you mean %q? Otherwise define it first, in %s.%s.%s",
		k.nearest[name], contract.KeyAdapters, name, contract.FieldCommand)
	return (&refusal{remedy}).about(subject, name)
}
