package main

import (
	"encoding/json"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/invopop/jsonschema"

	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
)

// The patterns keep to what Go, JavaScript and Python all read alike.
const controls = `\x00-\x1f\x7f`

// word matches one word that cannot read as a flag, and has none of the banned characters.
func word(banned string) string {
	return "[^- " + banned + controls + "][^ " + banned + controls + "]*"
}

// scalar returns the schema of a single value in its canonical spelling.
func scalar(shape *contract.Shape) *jsonschema.Schema {
	switch shape.Kind {
	case contract.Enum:
		return enum(shape.Values...)
	case contract.Bool:
		return &jsonschema.Schema{Type: "boolean"}
	case contract.Count:
		return &jsonschema.Schema{Type: "integer", Minimum: "1", Maximum: json.Number(strconv.Itoa(math.MaxInt32))}
	case contract.Resolver:
		return enumOr(shape, contract.WrapperPrefix+word(""))
	case contract.ModelLabel:
		return enumOr(shape, "("+word("")+"-("+strings.Join(contract.LabelEfforts, "|")+")|"+contract.BareModel+")")
	case contract.ProfileName:
		old := retired(unlisted(contract.RetiredProfile), "This profile is retired, and selects "+contract.Balanced+".")
		return anyOf(offer(nameRule(shape.Kind), shape.Values), old)
	case contract.ProviderName:
		return anyOf(enum(append([]string{contract.Auto}, adapter.Names()...)...), namedAdapter())
	case contract.FilePath:
		return filePath()
	case contract.AdapterName:
		return offer(nameRule(shape.Kind), adapter.Names())
	default:
		return nameRule(shape.Kind)
	}
}

// item returns the schema of a list's items.
func item(list *contract.Shape) *jsonschema.Schema {
	switch list.Kind {
	case contract.Candidates:
		automatic := slices.DeleteFunc(adapter.Names(), func(name string) bool { return adapter.Find(name).Example })
		s := candidate(append(automatic, contract.Reserve))
		s.AnyOf = append(s.AnyOf, namedAdapter())
		return s
	case contract.ProviderList:
		return anyOf(enum(append(adapter.Names(), contract.Reserve)...), namedAdapter())
	case contract.Globs:
		return text("^[^!"+controls+"][^"+controls+"]*$", "Write a path or a pattern, such as auth/**.")
	case contract.FilePaths:
		return filePath()
	case contract.LaneList:
		workers := slices.DeleteFunc(contract.LaneNames(), func(lane string) bool { return contract.Family(lane) != contract.Worker })
		s := anyOf(offer(nameRule(contract.LaneName), workers))
		for _, lane := range contract.RetiredLanes {
			s.AnyOf = append(s.AnyOf, retired(unlisted(lane.Name), retiredLane(lane)))
		}
		return s
	default:
		return text(`^[^\x00]*$`, "An argument cannot hold a NUL character.")
	}
}

// filePath matches a plain path that stays in the project.
func filePath() *jsonschema.Schema {
	s := text("^[^*?"+controls+"]+$", "Write the path of one file, with no wildcard.")
	s.Not = &jsonschema.Schema{Type: "string", Pattern: `^~?[/\\]|^~$|^.:.|^[./\\]+$|(^|[/\\])\.\.([/\\]|$)`}
	return s
}

// namedAdapter matches an adapter's name in an order or in externalProvider.
func namedAdapter() *jsonschema.Schema {
	refused := []string{"[0-9]+", "true", "false", contract.Auto, contract.Reserve, contract.Wrapper}
	s := &jsonschema.Schema{
		Type:      "string",
		Pattern:   "^" + word(`.,>\[\]`) + "$",
		MaxLength: pointer(contract.MaxName),
		Not:       &jsonschema.Schema{Pattern: "^(" + strings.Join(refused, "|") + ")$"},
	}
	setExtra(s, "patternErrorMessage", "Name the adapter with one word that has no dot.")
	return s
}

// candidate matches the names that an order offers, and those that migration removes or renames.
func candidate(offered []string) *jsonschema.Schema {
	return anyOf(enum(offered...),
		retired(unlisted(contract.Gemini, contract.Qwen), "This provider is never picked automatically."),
		retired(unlisted(contract.RetiredReserve), "This candidate is now "+contract.Reserve+"."))
}

// shippedCandidate returns the schema of the items of a shipped profile's orders.
func shippedCandidate() *jsonschema.Schema {
	s := candidate(contract.ShippedCandidates)
	for _, name := range contract.ShippedCandidates {
		if alias := adapter.Find(name).Alias; alias != "" {
			s.AnyOf = append(s.AnyOf, unlisted(alias))
		}
	}
	return s
}

// nameRule returns the schema of a name that the user may choose.
func nameRule(kind contract.Kind) *jsonschema.Schema {
	var s *jsonschema.Schema
	switch kind {
	case contract.ProfileName:
		s = text("^[^."+controls+"]+$", "Name the profile without a dot; lanes go one level below it.")
	case contract.AgentName:
		s = text("^[^"+controls+"]+$", "Name the agent on one line.")
	case contract.LaneName:
		s = text("^"+word(",>")+"$", "Name the lane with one word, such as review.licenses.")
		s.Minimum = "0" // a negative number reads as a flag
	case contract.ReviewLane:
		s = text(`^review\.[^ ,>`+controls+"]+$", "Requirements are for lanes that review, such as review.security.")
	case contract.AdapterName:
		s = text("^"+word(".,")+"$", "Name the adapter with one word that has no dot.")
		s.Minimum, s.Not = "0", enum(contract.Auto, contract.Reserve, contract.Wrapper)
	case contract.VendorName:
		s = text("^"+word("")+"$", "Name the vendor with one word, such as openai.")
		s.Minimum = "0"
	default:
		s = text("^"+word("")+"$", "Name the model with one word that does not start with -.")
		s.Minimum = "0"
		return s
	}
	s.MaxLength = pointer(contract.MaxName)
	return s
}

// text matches a pattern. The loader takes an unquoted 5 or true as text too.
func text(pattern, remedy string) *jsonschema.Schema {
	// Were boolean among the types, editors would offer true and false as names.
	s := &jsonschema.Schema{Pattern: pattern, If: &jsonschema.Schema{Type: "boolean"}, Else: &jsonschema.Schema{}}
	setTypes(s.Else, "string", "number")
	setExtra(s, "patternErrorMessage", remedy)
	return s
}

// enumOr matches a shape's fixed values, or a pattern.
func enumOr(shape *contract.Shape, pattern string) *jsonschema.Schema {
	other := &jsonschema.Schema{Type: "string", Pattern: "^" + pattern + "$"}
	setExtra(other, "patternErrorMessage", "Use one of: "+strings.Join(shape.Allowed(), ", ")+".")
	s := anyOf(enum(shape.Values...), other)
	if shape.Also != nil {
		s.AnyOf = append(s.AnyOf, unlisted(shape.Also...))
	}
	return s
}

func enum(values ...string) *jsonschema.Schema {
	s := &jsonschema.Schema{}
	for _, v := range values {
		s.Enum = append(s.Enum, v)
	}
	return s
}

// unlisted matches values without offering them: editors offer all of any enum.
func unlisted(values ...string) *jsonschema.Schema {
	quoted := make([]string, len(values))
	for i, v := range values {
		quoted[i] = regexp.QuoteMeta(v)
	}
	return &jsonschema.Schema{Type: "string", Pattern: "^(" + strings.Join(quoted, "|") + ")$"}
}

func anyOf(choices ...*jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: choices}
}

// offer has editors complete names, without ruling out others.
func offer(s *jsonschema.Schema, names []string) *jsonschema.Schema {
	s.Examples = enum(names...).Enum
	return s
}
