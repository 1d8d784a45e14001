package adapter

import (
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
)

// Undefined returns the warning for a key that names an adapter which is neither built in nor defined.
func Undefined(key, name string) diag.Diagnostic {
	return diag.Warningf(diag.CodeUnknownAdapter, "%s names %s, which no layer gives a command", key, name).
		WithRemedy("to use it, set " + contract.KeyAdapters + "." + name + "." + contract.FieldCommand)
}
