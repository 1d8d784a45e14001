package overlay

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// refusal says why a word was refused.
type refusal struct{ remedy string }

func (r *refusal) about(subject, typed string) diag.Diagnostic {
	return diag.Errorf(diag.CodeInvalidValue, "%.80q is not a valid %s", typed, subject).WithRemedy(r.remedy)
}

// trim drops the space and the typographic quotes that editors put around a word.
func trim(typed string) string {
	if typed != "" && typed[0] > ' ' && typed[0] <= unicode.MaxASCII && typed[len(typed)-1] > ' ' && typed[len(typed)-1] <= unicode.MaxASCII {
		return typed
	}
	return strings.TrimFunc(typed, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("“”‘’\u200B\uFEFF", r) })
}

// readScalar returns a value in its canonical spelling.
func readScalar(shape *contract.Shape, typed string) (string, *refusal) {
	typed = trim(typed)
	if value, ok := suggest.Match(typed, shape.Values); ok {
		return value, nil
	}
	switch shape.Kind {
	case contract.Bool:
		switch strings.ToLower(typed) {
		case "yes", "on":
			return "true", nil
		case "no", "off":
			return "false", nil
		}
	case contract.Count:
		return readCount(typed)
	case contract.Resolver:
		if n := len(contract.WrapperPrefix); len(typed) >= n && strings.EqualFold(typed[:n], contract.WrapperPrefix) {
			return readWrapper(trim(typed[n:]))
		}
	case contract.ModelLabel:
		return readLabel(shape, typed)
	case contract.ModelName:
		return nameIf(typed, contract.IsWord(typed), contract.ModelRule)
	case contract.ProfileName:
		if suggest.Same(typed, contract.RetiredProfile) {
			return contract.RetiredProfile, nil
		}
		return nameIf(typed, contract.IsName(typed) && !strings.Contains(typed, "."),
			"give the profile a short name with no dot in it; lanes go one level below a profile")
	case contract.LaneName:
		if lane, ok := knownLanes.Match(typed); ok {
			return lane, nil
		}
		valid := contract.IsName(typed) && contract.IsWord(typed) && !strings.ContainsAny(typed, ",>")
		return nameIf(strings.ToLower(typed), valid, "name the lane with one word, such as review.licenses")
	case contract.ReviewLane:
		return readReviewLane(typed)
	case contract.FilePath:
		return readFilePath(typed)
	case contract.AgentName:
		return nameIf(strings.ToLower(typed), contract.IsName(typed), "give the agent a short name on one line")
	case contract.VendorName:
		return nameIf(strings.ToLower(typed), contract.IsName(typed) && contract.IsWord(typed),
			"name the vendor with one word, such as openai")
	case contract.AdapterName:
		name := adapter.Canonical(typed)
		return nameIf(name, contract.IsAdapterName(name), contract.AdapterRule)
	case contract.ProviderName:
		if name := adapter.Canonical(typed); mayNameAdapter(name) {
			return name, nil
		}
	}
	return "", &refusal{oneOf(shape, typed)}
}

// ReadBool returns "true" or "false" for any spelling that our own switches take.
func ReadBool(typed string) (string, bool) {
	value, problem := readScalar(&contract.Shape{Kind: contract.Bool, Values: []string{"false", "true"}}, typed)
	return value, problem == nil
}

func oneOf(shape *contract.Shape, typed string) string {
	return suggest.DidYouMean(typed, shape.Values) + "use one of: " + strings.Join(shape.Allowed(), ", ")
}

var laneNames = func() []string {
	names := contract.LaneNames()
	for _, r := range contract.RetiredLanes {
		names = append(names, r.Name)
	}
	return names
}()

var knownLanes, shippedLanes = suggest.Prepare(laneNames), suggest.Prepare(contract.LaneNames())

func nameIf(name string, ok bool, remedy string) (string, *refusal) {
	if !ok {
		return "", &refusal{remedy}
	}
	return name, nil
}

func readCount(typed string) (string, *refusal) {
	whole, fraction, _ := strings.Cut(typed, ".")
	n, err := strconv.Atoi(whole)
	// "1.000" may be a thousand, so only the short forms are taken.
	if err != nil || n < 1 || n > math.MaxInt32 || len(fraction) > 2 || strings.Trim(fraction, "0") != "" {
		return "", &refusal{"use a whole number, 1 or more"}
	}
	return strconv.Itoa(n), nil
}

func readWrapper(command string) (string, *refusal) {
	return nameIf(contract.WrapperPrefix+command, contract.IsWord(command),
		"give the wrapper as one word, a name on PATH or a path from the project; put any arguments inside the script")
}

// readName returns the canonical name of an entry of a map or record.
func readName(parent *contract.Shape, typed string) (string, *refusal) {
	if parent.Kind == contract.Map {
		return readScalar(parent.Names, typed)
	}
	return readScalar(&contract.Shape{Kind: contract.Enum, Values: contract.Names(parent.Fields)}, typed)
}

// readItem returns an item of a list in its canonical spelling.
func readItem(list *contract.Shape, typed string) (string, *refusal) {
	switch list.Kind {
	case contract.Candidates:
		return readCandidate(typed)
	case contract.ProviderList:
		return readDenied(typed)
	case contract.Globs:
		return readGlob(typed)
	case contract.FilePaths:
		return readFilePath(trim(typed))
	case contract.LaneList:
		return readScalar(&contract.Shape{Kind: contract.LaneName}, typed)
	default:
		return nameIf(typed, !strings.Contains(typed, "\x00"), "an argument cannot hold a NUL character; remove it")
	}
}

func checkCommand(argv []string, scalar bool) *refusal {
	switch {
	case len(argv) == 0 || argv[0] == "" || argv[0][0] == '-':
		return &refusal{"start the list with the executable, as in [my-agent, --print]"}
	case scalar && strings.ContainsFunc(argv[0], unicode.IsSpace):
		return &refusal{"no shell splits it, so write a list, as in [my-agent, --print]"}
	default:
		return nil
	}
}

// warnOfRisk reports a valid value that is seldom what was meant.
func (d *decoder) warnOfRisk(path Path, value string, at *yamlsrc.Node) {
	command, isWrapper := strings.CutPrefix(value, contract.WrapperPrefix)
	switch {
	case path.Key == contract.KeyCodexProfile && value == contract.OverflowModel:
		d.report(at, diag.Warningf(diag.CodeRiskyValue, "%s is a small model, suited only to mechanical overflow work", value).
			WithRemedy("choose another model, and list the lanes that may fall back to this one in "+contract.KeyOverflowLanes))
	case path.Key == contract.KeyReserve && isWrapper && d.place.InProject && contract.IsAbsolute(command):
		d.report(at, diag.Warningf(diag.CodeRiskyValue, "the wrapper has an absolute path, which other machines will not have").
			WithRemedy("use a path from the project, or a name on PATH"))
	case path.Names[1] == contract.FieldFailOn && value == contract.Severities[0]:
		d.report(at, diag.Warningf(diag.CodeRiskyValue, "%s: %s has no effect, since a high finding always holds the gate", path.Key, value).
			WithRemedy("delete it, or choose medium or low"))
	case path.Shape.Kind == contract.VendorName && adapter.Find(path.Names[0]).Vendor != "":
		d.report(at, diag.Warningf(diag.CodeRiskyValue, "%s is ignored: the vendor of %s is always %s",
			path.Key, path.Names[0], adapter.Find(path.Names[0]).Vendor).
			WithRemedy("delete it, or define an adapter of another name for this CLI"))
	}
}

// warnOfTypo reports a lane of the user's own that is nearly a shipped one.
func (d *decoder) warnOfTypo(lane string, at *yamlsrc.Node) {
	if lane == "" || slices.Contains(laneNames, lane) {
		return
	}
	if near, ok := shippedLanes.Nearest(lane); ok {
		d.report(at, diag.Warningf(diag.CodeUnknownLane, "%q is taken for a lane of your own", lane).
			WithRemedy("did you mean "+strconv.Quote(near)+"?"))
		return
	}
	if d.cleanLanes == nil {
		d.cleanLanes = map[string]bool{}
	}
	d.cleanLanes[lane] = true
}
