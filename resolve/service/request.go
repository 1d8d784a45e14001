package service

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// Request is what the lead asks of a service.
type Request struct {
	Objective string `json:"objective"`
	// AllowedWrites holds paths or globs from the project's root. A trailing slash means all below a folder.
	AllowedWrites []string `json:"allowedWrites,omitzero"`
	// Decision is what the lead has decided, as a JSON object or string. A bounded-write service needs one.
	Decision json.RawMessage `json:"oscarDecision,omitzero"`
	// ID names the packet and its folder. If empty, a new one is made.
	ID          string   `json:"id,omitzero"`
	RequestedBy string   `json:"requestedBy,omitzero"`
	Evidence    []string `json:"evidence,omitzero"`
	Constraints []string `json:"constraints,omitzero"`

	source *source
}

// ReadRequest reads a request, in which "decision" may stand for "oscarDecision".
func ReadRequest(path string) (Request, error) { return readFile(path, parseRequest) }

func parseRequest(o object) Request {
	known := []string{"objective", "allowedWrites", "oscarDecision", "decision", "id", "requestedBy", "evidence", "constraints"}
	for _, name := range slices.Sorted(maps.Keys(o.fields)) {
		// A mistyped constraint must not be dropped in silence.
		if near, ok := suggest.Nearest(name, known); ok && !slices.Contains(known, name) {
			o.fail(name, diag.CodeUnknownKey, "is not a field of a request", "write "+near)
		}
	}
	o.require("objective")
	r := Request{
		Objective: o.words("objective"), AllowedWrites: o.texts("allowedWrites"), ID: o.text("id"),
		RequestedBy: o.text("requestedBy"), Evidence: o.notes("evidence"), Constraints: o.notes("constraints"), source: o.source,
	}
	for _, name := range []string{"oscarDecision", "decision"} {
		if !o.has(name) {
			continue
		}
		if r.Decision != nil && !bytes.Equal(r.Decision, o.fields[name]) {
			o.fail(name, diag.CodeDuplicateKey, "differs from oscarDecision", "keep one of them")
		}
		r.Decision = o.checkDecision(name, o.fields[name])
	}
	return r
}

// checkDecision returns a decision as an object, or nil if there is none.
func (c *checker) checkDecision(field string, raw json.RawMessage) json.RawMessage {
	var text string
	switch raw = bytes.TrimSpace(raw); {
	case len(raw) == 0:
	case json.Unmarshal(raw, &text) == nil:
		if !isBlank(text) {
			return marshal(map[string]string{"summary": text})
		}
	case raw[0] == '{' && json.Valid(raw):
		return bytes.Clone(raw)
	default:
		c.fail(field, diag.CodeWrongShape, "has the wrong form", "write an object, or text in double quotes")
	}
	return nil
}

// Build makes a packet that permits the requested writes and no others. It
// saves it as <runDir>/services/<packet ID>/packet.json, so that [Catalog.Check]
// can tell if another copy was edited.
func (c *Catalog) Build(serviceID, runDir string, req Request) (Packet, error) {
	d, ok := c.services[serviceID]
	if !ok {
		return Packet{}, diag.Errorf(diag.CodeNotFound, "there is no service %.80q", serviceID).WithRemedy(suggest.Remedy(serviceID, c.ids()))
	}
	if runDir == "" {
		return Packet{}, diag.Errorf(diag.CodeBadRequest, "the run's folder is not named").WithRemedy("name one, such as .agents/runs/today")
	}
	runDir, err := filepath.Abs(runDir)
	if err != nil {
		return Packet{}, err
	}
	check, now := checker{source: req.source}, time.Now().UTC().Truncate(time.Second)
	p := Packet{
		Version: formatVersion, CreatedAt: now, ServiceID: d.ID, ServiceLabel: d.Label, Mode: d.Mode, Execution: d.Execution,
		ID:          cmp.Or(req.ID, d.ID[:min(len(d.ID), maxNameLength/2)]+now.Format("-20060102T150405Z-")+strings.ToLower(rand.Text()[:6])),
		RequestedBy: cmp.Or(req.RequestedBy, "oscar"), DecisionAuthority: decisionAuthority, ExecutionAuthority: executionAuthority,
		Run: RunInfo{ID: filepath.Base(runDir), Dir: runDir}, Objective: req.Objective, Decision: check.checkDecision("oscarDecision", req.Decision),
		AllowedWrites: list(req.AllowedWrites), ForbiddenDecisions: forbiddenDecisions(), RequiredChecks: list(d.RequiredChecks),
		Evidence: slices.DeleteFunc(list(req.Evidence), isBlank), Constraints: slices.DeleteFunc(list(req.Constraints), isBlank),
		ResultContract: ResultContract{statuses(), mustReport(), d.Mode == ModeBoundedWrite},
	}
	if p.Decision == nil {
		if p.Decision = json.RawMessage("{}"); d.Mode == ModeBoundedWrite {
			check.fail("oscarDecision", diag.CodeWrongShape, "is missing", `say what the lead has decided, such as "decision": "Finished items can go."`)
		}
	}
	if check.checkTask(d, p); len(check.problems) > 0 {
		return Packet{}, check.err()
	}
	p.Digest = p.digest()
	f := c.folderOf(p)
	if err := f.inspect(true); err != nil {
		return Packet{}, err
	}
	if err := f.write(packetFile, marshal(p)); err != nil {
		return Packet{}, err
	}
	return p, nil
}
