package overlay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/lazy"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

var bareModel = lazy.Regexp("^" + contract.BareModel + "$")

// readLabel reads a label that is none of the shape's Values: <model>-<effort>, or else a model alone.
func readLabel(shape *contract.Shape, typed string) (string, *refusal) {
	if label, ok := suggest.Match(typed, slices.Concat(shape.Also, []string{contract.DefaultLabel})); ok {
		return label, nil
	}
	if pin, ok := contract.SplitLabel(typed); ok && contract.IsWord(pin.Model) {
		return pin.Model + "-" + pin.Effort, nil
	}
	_, isSwitch := ReadBool(typed)
	if isSwitch || !bareModel().MatchString(typed) {
		return "", &refusal{oneOf(shape, typed) + ", or a model alone; the efforts are " +
			strings.Join(contract.LabelEfforts, ", ")}
	}
	if meant, ok := meantLabel(shape, typed); ok {
		return "", &refusal{fmt.Sprintf(
			"did you mean %q? If a model does have this name, put it in adapters.<provider>.model", meant)}
	}
	return typed, nil
}

// meantLabel returns the label that a word is a slip for, if it is more likely that than a model's name.
func meantLabel(shape *contract.Shape, typed string) (string, bool) {
	if near, ok := suggest.Nearest(typed, slices.Concat(shape.Values, []string{contract.DefaultLabel})); ok {
		return near, true
	}
	// These labels are models' names. With other digits, one is another version and no slip.
	if near, ok := suggest.Nearest(typed, shape.Also); ok && digits(near) == digits(typed) {
		return near, true
	}
	cut := strings.LastIndexAny(typed, "-_")
	model, last := typed[:max(cut, 0)], typed[cut+1:]
	if strings.EqualFold(last, contract.Auto) {
		return cmp.Or(model, contract.DefaultLabel), true
	}
	effort, ok := suggest.Nearest(last, contract.LabelEfforts)
	return cmp.Or(model, "<model>") + "-" + effort, ok
}

func digits(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), "")
}
