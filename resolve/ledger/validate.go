package ledger

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

const (
	minRunID = 8
	maxLine  = 128 << 10
)

func isKnown(version int) bool { return version == 1 || version == 2 }

func blank(s string) bool { return strings.TrimSpace(s) == "" }

// brief shortens text for a message, so that a report does not hold on to long lines.
func brief[S ~string](s S) string { return strings.Clone(textfile.Shorten(string(s), 200)) }

func invalid(remedy, format string, args ...any) diag.Diagnostic {
	return diag.Errorf(diag.CodeInvalidValue, format, args...).WithRemedy(remedy)
}

func oneOf[S ~string](field string, value S, allowed ...S) diag.List {
	if slices.Contains(allowed, value) {
		return nil
	}
	names := phrase.Strings(allowed)
	if value == "" {
		return diag.List{invalid(suggest.Remedy("", names), "the event has no %s", field)}
	}
	return diag.List{invalid(suggest.Remedy(brief(value), names), "%s cannot be %q", field, brief(value))}
}

// faults returns what is wrong with the form of e.
func (e Event) faults() diag.List {
	if !isKnown(e.SchemaVersion) {
		return diag.List{invalid("set it to 1 or 2; if a newer tool wrote the line, use that tool",
			"schemaVersion is missing or not supported (%d)", e.SchemaVersion)}
	}
	var found diag.List
	need := func(field string, missing bool) {
		if missing {
			found = append(found, invalid("give it one", "the event has no %s", field))
		}
	}
	if utf8.RuneCountInString(e.RunID) < minRunID {
		found = append(found, invalid("use 8 characters or more", "runId %q is too short", e.RunID))
	}
	need("workItem", blank(e.WorkItem))
	need("role", blank(e.Role))
	need("scope", e.Scope == nil)
	need("startedAt", e.StartedAt.IsZero())
	need("updatedAt", e.UpdatedAt.IsZero())
	if e.ExecutionRole != ExecutionNone {
		found = append(found, oneOf("executionRole", e.ExecutionRole, ExecutionMain, ExecutionLead, ExecutionInternal,
			ExecutionConsultant, ExecutionExternalWorker, ExecutionExternalReviewer, ExecutionExternalBrigade)...)
	}
	found = append(found, oneOf("status", e.Status, StatePlanned, StateRunning, StateCompleted, StateRevise, StateBlocked, StateCancelled)...)
	if !e.Gate.waives() && !e.Gate.returns() {
		found = append(found, oneOf("gate", e.Gate, GatePass, GateRevise, GateBlockedDependency, GateBlockedPrerequisite,
			"RETURN(<role>)", GateAdvisory, GateNone)...)
	}
	if e.EventKind != "" {
		found = append(found, oneOf("eventKind", e.EventKind, EventLaunch, EventTerminal, EventStandalone,
			eventInvalidation, eventMigration)...)
	}
	for _, evidence := range e.Evidence {
		found = append(found, oneOf("evidence kind", evidence.Kind, EvidenceCommand, EvidenceArtifact, EvidenceVisual,
			EvidenceReview, EvidenceManualCheck, EvidenceLog)...)
		need("evidence ref", blank(evidence.Ref))
	}
	if feature := e.version2Feature(); feature != "" && e.SchemaVersion == 1 {
		found = append(found, invalid("set schemaVersion to 2, or leave it out of the event", "%s belongs to version 2", feature))
	}
	return found
}

// version2Feature names something in e whose meaning version 1 would lose, or returns "".
func (e Event) version2Feature() string {
	switch {
	case e.EventKind != "":
		return "eventKind"
	case e.LaunchRunID != "":
		return "launchRunId"
	case len(e.ClosesRunIDs) > 0:
		return "closesRunIds"
	case e.ExecutionRole == ExecutionNone:
		return "executionRole none"
	case e.Gate.waives():
		return "a WAIVED gate"
	default:
		return ""
	}
}

// unproven returns what e lacks to back its gate. dir is absolute.
func (e Event) unproven(dir string) diag.List {
	approves := e.Gate == GatePass || e.Gate == GateAdvisory
	var found diag.List
	if (approves || e.Gate.waives()) && e.Status != StateCompleted {
		found = append(found, invalid("set the status to completed, or change the gate", "gate %s has the status %s", brief(e.Gate), e.Status))
	}
	if !approves {
		return found
	}
	if blank(e.Artifact) {
		found = append(found, invalid("name the file that was accepted", "gate %s has no artifact", e.Gate))
	} else if !exists(dir, e.Artifact) {
		found = append(found, diag.Errorf(diag.CodeNotFound, "the artifact %q does not exist", brief(e.Artifact)).
			WithRemedy("put it there; its path starts from the work item's folder"))
	}
	if len(e.Evidence) == 0 {
		found = append(found, invalid("add the command, review or log that backs it", "gate %s has no evidence", e.Gate))
	}
	return found
}

// exists looks for an artifact in the item's folder, and then in the project
// that keeps the item under work-items.
func exists(dir, artifact string) bool {
	under := func(base string) bool {
		for _, name := range []string{artifact, strings.ReplaceAll(artifact, `\`, "/")} {
			if !filepath.IsAbs(name) {
				name = filepath.Join(base, name)
			}
			if _, err := os.Stat(name); err == nil {
				return true
			}
		}
		return false
	}
	if under(dir) {
		return true
	}
	for ; filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		if filepath.Base(dir) == "work-items" {
			return under(filepath.Dir(dir))
		}
	}
	return false
}

func placed(list diag.List, path string, line int) diag.List {
	for i, d := range list {
		list[i] = d.At(path, line)
	}
	return list
}
