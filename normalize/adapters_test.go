package normalize_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/normalize"
)

func TestSourceKnowsTheAdaptersOfAllItsLayers(t *testing.T) {
	const uses, defines = "externalProvider: codex2\n", "adapters: {codex2: {command: [c]}}\n"
	for _, c := range [][2]string{{uses, defines}, {defines, uses}, {uses + defines, ""}} {
		out, _, err := normalize.Source([]byte(c[0]), normalize.Options{Below: []agentsmode.Layer{{Data: []byte(c[1])}}})
		if err != nil || !strings.Contains(string(out), "codex2") {
			t.Errorf("%q: got %v and:\n%s", c, err, out)
		}
	}
	_, _, err := normalize.Source([]byte(uses), normalize.Options{})
	if !errors.Is(err, diag.CodeInvalidValue) || diag.From(err)[0].Line != 1 {
		t.Errorf("got %v", err)
	}
}
