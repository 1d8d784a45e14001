package diag_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

var (
	failure = diag.Errorf(diag.CodeSyntax, "broken").At("a.yaml", 2).WithRemedy("mend it")
	warning = diag.Warningf(diag.CodeUnknownKey, "odd")
	note    = diag.Notef(diag.CodeMigrated, "old")
)

func TestFrom(t *testing.T) {
	for _, c := range []struct {
		err  error
		want diag.List
	}{
		{nil, diag.List{}},
		{fmt.Errorf("loading: %w", failure), diag.List{failure}},
		{fmt.Errorf("loading: %w", diag.List{failure, warning}), diag.List{failure, warning}},
		{errors.New("plain"), diag.List{{Severity: "error", Code: "failed", Message: "plain"}}},
		{diag.List{warning, note}.Err(), diag.List{}},
		{diag.List{note, warning, failure}.Err(), diag.List{warning, failure}},
	} {
		if diff := cmp.Diff(c.want, diag.From(c.err)); diff != "" {
			t.Errorf("%v:\n%s", c.err, diff)
		}
	}
}

func TestListIsEachOfItsCodes(t *testing.T) {
	err := diag.List{warning, failure}.Err()
	if !errors.Is(err, diag.CodeSyntax) || errors.Is(err, diag.CodeLimit) || err.Error() != "odd\na.yaml:2: broken; mend it" {
		t.Errorf("got %q", err)
	}
}

func TestCaretFollowsEscapes(t *testing.T) {
	d := failure
	d.Excerpt, d.Column = "é\x1b\tx", 4
	want := "a.yaml:2:4: error: broken [syntax]\n  é\\x1b x\n        ^\n  remedy: mend it\n"
	if diff := cmp.Diff(want, d.Text()); diff != "" {
		t.Error(diff)
	}
}
