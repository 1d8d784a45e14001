package normalize

import (
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/overlay"
)

// sharedStock lists the keys after which the Orchestrarium packs write the same comment as we do.
var sharedStock = []string{
	contract.KeyDelegation, contract.KeyParallel, contract.KeyMCP, contract.KeyPreferWorker,
	contract.KeyPreferReviewer, contract.KeyCodexWorkdir, contract.KeyClaudeWorkdir, contract.KeyModelMode,
}

// belongsToAPack reports whether a pack wrote a file that needs no migration. The packs have
// a normalizer and defaults of their own, so tidying it would start a contest that never ends.
func (d *draft) belongsToAPack() bool {
	isMigration := func(note diag.Diagnostic) bool { return note.Code == diag.CodeMigrated }
	return !d.isCarried() && !slices.ContainsFunc(d.original.Diags, isMigration) && bearsPackComments(d.original)
}

// bearsPackComments reports whether a file has a stock comment that only the packs
// write, or else one that we share with them and nothing that only we write.
func bearsPackComments(file *overlay.File) bool {
	var shared, ours bool
	for _, a := range anchorsOf(file, nil) {
		text := strings.TrimLeft(strings.TrimPrefix(file.Doc.Lines[a.line-1].Comment, "#"), " \t")
		stock := text[:stockLength(text, a.key)]
		switch {
		case a.unknown || stock == "":
		case !isOurStock(stock, a.key):
			return true
		case slices.Contains(sharedStock, a.key):
			shared = true
		default:
			ours = true
		}
	}
	return shared && !ours && !hasSparseMarker(file)
}

// packNote tells someone who asks about a pack's file what rewriting it would do.
func packNote(path string) diag.Diagnostic {
	return diag.Notef(diag.CodeNotCanonical, "an Orchestrarium pack wrote this file, so a read leaves it as it is").
		At(path, 0).
		WithRemedy("leave it so while you use the pack: " +
			"`agentsmode normalize --write` would replace its stock comments, and fill in other defaults")
}
