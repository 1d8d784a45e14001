package ledger

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/jsonl"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// packFields are the fields that the packs allow in version 2, beside those of [Event].
var packFields = strings.Fields(`findingClass artifactRevision scratchEvidence reviewedRole reviewArtifactCustody
	invalidatesRunId invalidatesEventSha256 invalidationMode invalidatesRawLineOrdinal
	custodyAction sourcePrefixSha256 sourcePrefixBytes rawLineOrdinal physicalLineSha256 historyDisposition
	migrationAction normalizationKind migratesRunId migratesEventSha256 replacementEvent
	revokesMigrationRunId revokesMigrationEventSha256
	terminalClass authorizing actualExecutionPath artifactIdentity externalDispatchId externalEvidenceRunId
	effortMappingLoss launchFlags closerRunId targetTuple`)

const invalidationScope = "ledger-recovery:" + string(eventInvalidation)

// Lint returns warnings about an event that is about to be appended to the ledger in dir: what
// [Check] would then report as its fault, and what the Orchestrarium packs' validator would refuse.
// [Append] writes such an event all the same. Lint writes nothing, and leaves it to Append
// to report what Append refuses.
func Lint(dir string, e Event) diag.List {
	abs, _ := filepath.Abs(dir) // Append reports a folder that cannot be found
	e.fill(filepath.Base(abs))
	l := linter{Event: e, found: diag.List{}}
	l.checkValues()
	l.checkFields()
	l.checkLinks()
	if e.LaunchRunID != "" || e.closesByID() || e.EventKind == eventInvalidation {
		l.checkAgainst(abs)
	}
	return placed(l.found, filepath.Join(dir, FileName), 0)
}

type linter struct {
	Event
	found diag.List
}

// refuseIf warns of something that only the packs refuse.
func (l *linter) refuseIf(refused bool, what, remedy string) {
	if refused {
		d := diag.Warningf(diag.CodeRiskyValue, "the packs' validator refuses %s", what)
		l.found = append(l.found, d.WithRemedy(remedy))
	}
}

func (l *linter) checkValues() {
	l.refuseIf(len(l.Scope) == 0 || slices.ContainsFunc(l.Scope, blank), "an empty scope", "say what the run covers")
	l.refuseIf(l.ExecutionRole == ExecutionLead, "the executionRole lead in a new event", "use main")
	l.refuseIf(l.Gate == GateRevise && l.Status != StateRevise && l.Status != StateCompleted,
		"a REVISE with the status "+brief(l.Status), "use the status revise")
	l.refuseIf(strings.HasPrefix(string(l.Gate), "BLOCKED:") && l.Status != StateBlocked,
		"a BLOCKED gate with the status "+brief(l.Status), "use the status blocked")
	if l.Gate.returns() {
		name := string(l.Gate[len("RETURN(") : len(l.Gate)-1])
		l.refuseIf(name[0] == '-' || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz-") != "",
			"the gate "+brief(l.Gate), "write the role in small letters and hyphens")
	}
	l.refuseIf(l.Artifact != "" && !filepath.IsLocal(l.Artifact),
		"the artifact "+brief(l.Artifact), "give a path from the work item or its project, with no .. in it")
	efforts := append(slices.Clone(rankedEfforts), "unsupported")
	l.refuseIf(l.Effort != "" && !slices.Contains(efforts, l.Effort),
		"the effort "+brief(l.Effort), suggest.Remedy(brief(l.Effort), efforts))
	classes := append([]string{"security", "publication-safety", "legacy-unclassified"}, ordinaryClasses...)
	l.refuseIf(l.Unknown[fieldClass] != nil && !slices.Contains(classes, l.text(fieldClass)),
		"the findingClass "+brief(string(l.Unknown[fieldClass])), suggest.Remedy(brief(l.text(fieldClass)), classes))
}

func (l *linter) checkFields() {
	var unknown, later []string
	for _, name := range slices.Sorted(maps.Keys(l.Unknown)) {
		if slices.Contains(packFields, name) {
			later = append(later, name)
		} else {
			unknown = append(unknown, brief(name))
		}
	}
	for _, evidence := range l.Evidence {
		for _, name := range slices.Sorted(maps.Keys(evidence.Unknown)) {
			unknown = append(unknown, "evidence."+brief(name))
		}
	}
	if l.Lane != "" {
		later = append(later, "lane")
	}
	if l.Effort != "" {
		later = append(later, "effort")
	}
	l.refuseIf(len(unknown) > 0, "fields that it does not know: "+phrase.Few(unknown), "put such facts in notes")
	l.refuseIf(len(later) > 0 && l.SchemaVersion == 1, phrase.Few(later)+" in version 1", "set schemaVersion to 2")
}

// checkLinks looks at the fields in which an event names others.
func (l *linter) checkLinks() {
	l.refuseIf((l.EventKind == EventTerminal) != (l.LaunchRunID != ""),
		"launchRunId and the eventKind terminal, unless they come together", "give both, or neither")
	l.refuseIf(len(l.ClosesRunIDs) > 0 && !l.closesByID(),
		"closesRunIds with the gate "+brief(l.Gate)+", which closes nothing", "leave it out")
	l.refuseIf(l.Gate.waives() && len(l.ClosesRunIDs) == 0,
		"a waiver that names no objection", "put the objection's runId in closesRunIds")
	l.refuseIf(len(slices.Compact(slices.Sorted(slices.Values(l.ClosesRunIDs)))) < len(l.ClosesRunIDs),
		"an id that stands twice in closesRunIds", "name each objection once")
	invalidates := l.EventKind == eventInvalidation
	l.refuseIf(invalidates && (!slices.Equal(l.Scope, []string{invalidationScope}) || l.Artifact != ""),
		"a closure-invalidation with a scope of its own, or an artifact", "give it only the scope "+invalidationScope)
	l.refuseIf(!invalidates && (l.Unknown[fieldVoidedRun] != nil || l.Unknown[fieldVoidedHash] != nil),
		"the fields of a closure-invalidation in another event", "set eventKind to closure-invalidation")
}

// checkAgainst follows the ledger in dir, and looks at what the event would do there.
func (l *linter) checkAgainst(dir string) {
	t := newTally(dir)
	_ = scan(dir, func(line jsonl.Line) bool { // with no ledger, nothing came before
		if e, ok, _ := parse(line.Text); ok {
			_ = t.add(e, line) // check reports the faults of earlier lines
		}
		return true
	})
	faults := t.badLinks(l.Event)
	if l.EventKind == eventInvalidation {
		faults = append(faults, t.invalidate(l.Event)...)
	}
	for _, d := range faults {
		d = diag.Warningf(d.Code, "%s", d.Message)
		l.found = append(l.found, d.WithRemedy("this line keeps the item from closing: see `agentsmode ledger check`"))
	}
	if len(faults) > 0 {
		return
	}
	_, running := t.running[runKey(l.LaunchRunID)]
	l.refuseIf(l.LaunchRunID != "" && !running, "a launchRunId that names no unfinished run", "name the run's launch")
	const harmless = "this matters only if their tools read the ledger too"
	for _, id := range l.ClosesRunIDs {
		o, open := t.ended[runKey(id)]
		if !open || !l.closesByID() {
			continue
		}
		l.refuseIf(o.RunID != id, "the id "+brief(id)+" for the objection "+o.RunID, "name it in full")
		l.refuseIf(o.Gate != GateRevise, brief(id)+" in closesRunIds, since it is no REVISE", harmless)
		l.refuseIf(l.Gate == waivedByUser && o.terms.securityMayWaive,
			"a user's waiver of "+brief(id)+", since it has no findingClass", harmless)
	}
}
