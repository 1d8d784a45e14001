// Package diag describes problems as data: what is wrong, where, and what to do.
//
// Every package of this module reports bad input as a [Diagnostic] or a [List].
// Both are errors. Use [From] to get them out of any error, and [errors.Is]
// with a [Code] to test for one kind.
package diag

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
)

// Severity says how much a diagnostic matters.
type Severity string

// The severities.
const (
	SeverityError   Severity = "error"   // the input cannot be used
	SeverityWarning Severity = "warning" // it can, but may not do what was meant
	SeverityNote    Severity = "note"    // nothing is wrong
)

// Diagnostic is one problem, or one remark.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Code     Code     `json:"code"`
	Message  string   `json:"message"`
	// Path, Line and Column give the place, as far as there is one.
	// Lines and columns count from 1, columns in characters.
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Remedy string `json:"remedy"`
	// Excerpt is the text of the line, shortened if it is long.
	Excerpt string `json:"excerpt,omitempty"`
}

// Errorf returns an error with no place and no remedy yet.
func Errorf(code Code, format string, args ...any) Diagnostic {
	return Diagnostic{Severity: SeverityError, Code: code, Message: fmt.Errorf(format, args...).Error()}
}

// Warningf returns a warning with no place and no remedy yet.
func Warningf(code Code, format string, args ...any) Diagnostic {
	return Diagnostic{Severity: SeverityWarning, Code: code, Message: fmt.Errorf(format, args...).Error()}
}

// Notef returns a note with no place and no remedy yet.
func Notef(code Code, format string, args ...any) Diagnostic {
	return Diagnostic{Severity: SeverityNote, Code: code, Message: fmt.Errorf(format, args...).Error()}
}

// At returns d placed at a line of a file. Line 0 means the file as a whole.
func (d Diagnostic) At(path string, line int) Diagnostic {
	d.Path, d.Line = path, line
	return d
}

// WithRemedy returns d with a remedy.
func (d Diagnostic) WithRemedy(remedy string) Diagnostic {
	d.Remedy = remedy
	return d
}

// Error returns the diagnostic on one line, with its remedy.
func (d Diagnostic) Error() string {
	text := d.Message
	if place := d.place(); place != "" {
		text = place + ": " + text
	}
	if d.Remedy != "" {
		text += "; " + d.Remedy
	}
	return Printable(text)
}

// Is reports whether target is d's [Code]. [CodeNotFound] is also
// [fs.ErrNotExist], and [CodeExists] is also [fs.ErrExist]. Being plain data, a
// diagnostic wraps no other error.
func (d Diagnostic) Is(target error) bool {
	return target == d.Code || d.Code == CodeNotFound && target == fs.ErrNotExist || d.Code == CodeExists && target == fs.ErrExist
}

// List is any number of diagnostics.
type List []Diagnostic

// Error returns the diagnostics, one a line.
func (l List) Error() string {
	lines := make([]string, len(l))
	for i, d := range l {
		lines[i] = d.Error()
	}
	return strings.Join(lines, "\n")
}

// MarshalJSON writes a nil list as [].
func (l List) MarshalJSON() ([]byte, error) { return json.Marshal(append([]Diagnostic{}, l...)) }

// Unwrap returns each diagnostic, for [errors.Is] and [errors.As].
func (l List) Unwrap() []error {
	errs := make([]error, len(l))
	for i, d := range l {
		errs[i] = d
	}
	return errs
}

// Filter returns the diagnostics that have one of the severities. It is never nil.
func (l List) Filter(severities ...Severity) List {
	kept := List{}
	for _, d := range l {
		if slices.Contains(severities, d.Severity) {
			kept = append(kept, d)
		}
	}
	return kept
}

// Err returns the errors and warnings in l if there is an error among them, and otherwise nil.
func (l List) Err() error {
	if !slices.ContainsFunc(l, func(d Diagnostic) bool { return d.Severity == SeverityError }) {
		return nil
	}
	return l.Filter(SeverityError, SeverityWarning)
}

// From returns the diagnostics in err. An error that holds none becomes one
// with the code [CodeFailed], and nil becomes an empty list.
func From(err error) List {
	var (
		list List
		one  Diagnostic
	)
	switch {
	case err == nil:
		return List{}
	case errors.As(err, &list):
		return list
	case errors.As(err, &one):
		return List{one}
	default:
		return List{Errorf(CodeFailed, "%v", err)}
	}
}
