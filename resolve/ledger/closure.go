package ledger

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// The waivers that can close an objection.
const (
	waivedByUser     Gate = "WAIVED:user"
	waivedBySecurity Gate = "WAIVED:" + securityReviewer
)

const (
	securityReviewer = "security-reviewer"
	securityLane     = "review.security"
)

// The fields of version 2 that we read from [Event.Unknown].
const (
	fieldClass       = "findingClass"
	fieldAuthorizing = "authorizing"
	fieldVoidedRun   = "invalidatesRunId"
	fieldVoidedHash  = "invalidatesEventSha256"
)

var (
	rankedEfforts   = []string{"low", "medium", "high", "xhigh", "max"}
	ordinaryClasses = []string{"correctness", "performance", "other"} // those that a user may waive
)

// text returns a field of Unknown, or "" if it is not text.
func (e Event) text(field string) string {
	var value string
	_ = json.Unmarshal(e.Unknown[field], &value)
	return value
}

// closesByID reports whether e sets out to close the objections that it names.
func (e Event) closesByID() bool {
	return len(e.ClosesRunIDs) > 0 && (e.Gate == GatePass || e.Gate.waives())
}

// onlyInforms reports whether e is marked as a result that closes nothing.
func (e Event) onlyInforms() bool {
	return e.SchemaVersion == 2 && string(e.Unknown[fieldAuthorizing]) == "false"
}

func (e Event) isReview() bool {
	return e.ExecutionRole == ExecutionInternal || e.ExecutionRole == ExecutionExternalReviewer
}

// vouchesFor reports whether a manual check in e's evidence has a word, and not as part of a longer one.
func (e Event) vouchesFor(word string) bool {
	joins := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_.-", r) }
	for _, evidence := range e.Evidence {
		if evidence.Kind != EvidenceManualCheck {
			continue
		}
		around := strings.Split(" "+evidence.Ref+" ", word)
		for i := 1; i < len(around); i++ {
			before, after := around[i-1], around[i]
			if len(strings.TrimRightFunc(before, joins)) == len(before) && strings.IndexFunc(after, joins) != 0 {
				return true
			}
		}
	}
	return false
}

// terms is what an objection asks of an event that names it.
type terms struct {
	role, artifact, lane, provider digest // zero where the objection has none
	capacity                       ExecutionRole
	effort                         int // its place in rankedEfforts, or -1
	userMayWaive, securityMayWaive bool
}

func digestOf(text string) digest {
	if blank(text) {
		return digest{}
	}
	return sha256.Sum256([]byte(text))
}

func termsOf(e Event) *terms {
	ordinary := slices.Contains(ordinaryClasses, e.text(fieldClass))
	t := &terms{
		role: digestOf(e.Role), artifact: digestOf(e.Artifact), lane: digestOf(e.Lane), provider: digestOf(e.Provider),
		capacity: e.ExecutionRole, effort: slices.Index(rankedEfforts, e.Effort),
		userMayWaive: ordinary, securityMayWaive: !ordinary,
	}
	// Version 1 has no field for the class, so the role and the lane stand for it.
	if e.SchemaVersion == 1 && e.Unknown[fieldClass] == nil {
		roles := strings.ToLower(e.Role + " " + e.AssignedRole)
		t.userMayWaive = !strings.Contains(roles, "security") && !slices.Contains(e.Scope, securityLane)
	}
	return t
}

// refusesPass says why a PASS cannot close o, or returns "".
func (o Obligation) refusesPass(e Event) string {
	t := o.terms
	differs := func(wanted digest, given string) bool { return wanted != digest{} && wanted != digestOf(given) }
	effort := slices.Index(rankedEfforts, e.Effort)
	// What was only blocked or handed back may also be finished by whoever said so.
	resumed := o.Gate != GateRevise && o.Status != StateRevise && e.ExecutionRole == t.capacity
	switch {
	case !e.isReview() && !resumed:
		return fmt.Sprintf("its executionRole is %s, and only internal and external-reviewer may", e.ExecutionRole)
	case differs(t.role, e.Role) && differs(t.role, e.AssignedRole):
		return "neither its role nor its assignedRole is " + o.Role
	case differs(t.artifact, e.Artifact):
		return fmt.Sprintf("its artifact is not that of line %d", o.Line)
	case differs(t.lane, e.Lane):
		return fmt.Sprintf("its lane is not that of line %d", o.Line)
	case t.effort >= 0 && effort < 0:
		return "it states no effort, and the objection's was " + rankedEfforts[t.effort]
	case effort < t.effort && t.provider == digestOf(e.Provider):
		return "its effort is below " + rankedEfforts[t.effort] + ", on the same provider"
	default:
		return ""
	}
}

// refusesWaiver says why a waiver cannot close o, which it names as id, or returns "".
func (o Obligation) refusesWaiver(e Event, id, dir string) string {
	switch {
	case e.Gate != waivedByUser && e.Gate != waivedBySecurity:
		return fmt.Sprintf("the only waivers are %s and %s", waivedByUser, waivedBySecurity)
	case e.Gate == waivedByUser && !o.terms.userMayWaive:
		return "a user cannot waive a security, publication-safety or unclassified finding"
	case e.Gate == waivedBySecurity && !o.terms.securityMayWaive:
		return "a finding of its class is for the user to waive"
	case !e.vouchesFor(id):
		return "no manual-check evidence has that id as a word of its own"
	case e.Gate == waivedByUser:
		return ""
	case e.Role != securityReviewer && e.AssignedRole != securityReviewer:
		return "neither its role nor its assignedRole is " + securityReviewer
	case !e.isReview():
		return fmt.Sprintf("its executionRole is %s, and only internal and external-reviewer may", e.ExecutionRole)
	case blank(e.Artifact) || !exists(dir, e.Artifact):
		return "it has no artifact that exists"
	default:
		return ""
	}
}

// refuses says why e cannot close the run with an id, or returns "".
func (t *tally) refuses(e Event, id string) string {
	o, open := t.ended[runKey(id)]
	switch fate := t.seen[runKey(id)]; {
	case e.onlyInforms():
		return "it is marked as not authorizing"
	case fate == closedByID:
		return "an earlier event has closed it"
	case fate == objected && !open: // a PASS for its role and scope came first
		return ""
	case !open:
		return "that is no objection"
	case e.Gate == GatePass:
		return o.refusesPass(e)
	default:
		return o.refusesWaiver(e, id, t.dir)
	}
}

// unauthorized reports the first objection that e names and may not close.
func (t *tally) unauthorized(e Event) diag.List {
	if !e.closesByID() {
		return nil
	}
	for _, id := range e.ClosesRunIDs {
		if why := t.refuses(e, id); why != "" {
			return diag.List{invalid("delete the line", "this %s cannot close %s: %s", brief(e.Gate), brief(id), why)}
		}
	}
	return nil
}

// refusal is a line that set out to close an objection, and could not.
type refusal struct {
	line   int
	hash   string // of the line
	faults diag.List
}

// refuse keeps the faults of such a line, until a closure-invalidation withdraws it.
func (t *tally) refuse(e Event, number int, line []byte, found diag.List) {
	sum := sha256.Sum256(line)
	hash := hex.EncodeToString(sum[:])
	withdraw := fmt.Sprintf(", or withdraw it with a %s; its SHA-256 is %s", eventInvalidation, hash)
	for i, d := range found {
		found[i] = d.WithRemedy(d.Remedy + withdraw)
	}
	t.refused[digestOf(e.RunID)] = refusal{number, hash, found}
}

// invalidate withdraws the refused line that e names, or reports why it cannot.
func (t *tally) invalidate(e Event) diag.List {
	id, hash := e.text(fieldVoidedRun), e.text(fieldVoidedHash)
	target, refused := t.refused[digestOf(id)]
	byLead := e.Role == "lead" && (e.ExecutionRole == ExecutionMain || e.ExecutionRole == ExecutionLead)
	var why string
	switch {
	case !byLead || e.Status != StateCompleted || e.Gate != GateNone:
		why = "it needs the role lead, the executionRole main, the status completed and the gate none"
	case !refused:
		why = fmt.Sprintf("%s is %q, and no PASS or waiver with that id stands refused", fieldVoidedRun, brief(id))
	case hash != target.hash:
		why = fmt.Sprintf("%s is not %s, the SHA-256 of that line", fieldVoidedHash, target.hash)
	case !e.vouchesFor(id) || !e.vouchesFor(hash):
		why = "its manual-check evidence does not name both that id and that SHA-256"
	default:
		delete(t.refused, digestOf(id))
		return nil
	}
	return diag.List{invalid("correct the line, or delete it", "this %s withdraws nothing: %s", eventInvalidation, why)}
}
