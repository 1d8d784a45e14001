package own

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/overlay"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// decodeScalar goes by the variable's type, so quotes make no difference: 1.10 can be a string, and "5" a number.
func (d *decoder) decodeScalar(v Value, into reflect.Value) {
	store, wanted := scalarOf(into)
	if store == nil {
		d.report(v, diag.CodeBadRequest, "cannot be stored in a "+into.Type().String(), "give the program's field another type")
		return
	}
	if !d.has(v, yamlsrc.Scalar) {
		return
	}
	text := v.Top().Node.Text
	switch err := store(text); {
	case errors.Is(err, strconv.ErrRange):
		d.report(v, diag.CodeInvalidValue, fmt.Sprintf("is %.40s, which is out of range", text), "give a smaller number")
	case err != nil:
		d.report(v, diag.CodeInvalidValue, fmt.Sprintf("cannot be %.40q", text), "give "+wanted)
	}
}

// scalarOf returns a function that stores text in a variable, or nil, and what the text must be.
func scalarOf(into reflect.Value) (store func(text string) error, wanted string) {
	switch {
	case into.Type() == reflect.TypeFor[time.Duration]():
		return storing(into, time.ParseDuration), "a duration with its unit, such as 90s or 5m"
	case into.Kind() == reflect.String:
		return storing(into, func(text string) (string, error) { return text, nil }), "text"
	case into.Kind() == reflect.Bool:
		return storing(into, parseBool), "true or false"
	case into.CanInt():
		parse := func(text string) (int64, error) { return strconv.ParseInt(text, base(text), into.Type().Bits()) }
		return storing(into, parse), "a whole number"
	case into.CanUint():
		parse := func(text string) (uint64, error) { return strconv.ParseUint(text, base(text), into.Type().Bits()) }
		return storing(into, parse), "a whole number, 0 or more"
	case into.CanFloat():
		return storing(into, func(text string) (float64, error) { return parseFloat(text, into.Type().Bits()) }), "a number"
	default:
		return nil, ""
	}
}

func storing[T any](into reflect.Value, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		into.Set(reflect.ValueOf(value).Convert(into.Type()))
		return err
	}
}

// base lets strconv read a prefix, unless it would take a leading zero for octal.
func base(text string) int {
	if strings.HasPrefix(text, "0") && !strings.HasPrefix(text, "0x") && !strings.HasPrefix(text, "0o") ||
		strings.HasPrefix(text, "-0") || strings.HasPrefix(text, "+0") {
		return 10
	}
	return 0
}

func parseBool(text string) (bool, error) {
	literal, ok := overlay.ReadBool(text)
	if !ok {
		return false, strconv.ErrSyntax
	}
	return literal == "true", nil
}

// parseFloat refuses the words that strconv reads, since a NaN passes every comparison with a limit.
func parseFloat(text string, bits int) (float64, error) {
	f, err := strconv.ParseFloat(text, bits)
	if err == nil && (math.IsNaN(f) || math.IsInf(f, 0)) {
		return 0, strconv.ErrSyntax
	}
	return f, err
}
