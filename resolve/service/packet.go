package service

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/suggest"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

const (
	decisionAuthority  = "oscar-only"
	executionAuthority = "orchestration-service"
	rebuild            = "build the packet again from a request"
)

// Packet is one chore, with all that its executor may do. The format calls the lead agent Oscar.
type Packet struct {
	Version            int             `json:"version"`
	ID                 string          `json:"id"`
	CreatedAt          time.Time       `json:"createdAt"`
	ServiceID          string          `json:"serviceId"`
	ServiceLabel       string          `json:"serviceLabel"`
	Mode               Mode            `json:"mode"`
	Execution          Execution       `json:"execution"`
	RequestedBy        string          `json:"requestedBy"`
	DecisionAuthority  string          `json:"decisionAuthority"`
	ExecutionAuthority string          `json:"executionAuthority"`
	Run                RunInfo         `json:"run"`
	Objective          string          `json:"objective"`
	Decision           json.RawMessage `json:"oscarDecision"`
	AllowedWrites      []string        `json:"allowedWrites"`
	ForbiddenDecisions []string        `json:"forbiddenDecisions"`
	RequiredChecks     []string        `json:"requiredChecks"`
	Evidence           []string        `json:"evidence"`
	Constraints        []string        `json:"constraints"`
	ResultContract     ResultContract  `json:"resultContract"`
	// Digest covers the IDs, the mode, the run's folder, the writes and the checks.
	// It shows an edit, and is no signature. Packets from other tools have none.
	Digest string `json:"digest,omitzero"`

	source *source
}

// RunInfo names the run that a packet belongs to.
type RunInfo struct {
	ID string `json:"runId"`
	// Dir is absolute, or starts from the project's root.
	Dir string `json:"runDir"`

	others map[string]json.RawMessage
}

// MarshalJSON also writes what other tools said of the run, for the executor to read.
func (r RunInfo) MarshalJSON() ([]byte, error) {
	fields := map[string]json.RawMessage{}
	maps.Copy(fields, r.others)
	fields["runId"], fields["runDir"] = marshal(r.ID), marshal(r.Dir)
	return marshal(fields), nil
}

// ResultContract tells the executor what its result must hold.
type ResultContract struct {
	StatusValues             []Status `json:"statusValues"`
	MustReport               []string `json:"mustReport"`
	MayEditOnlyAllowedWrites bool     `json:"mayEditOnlyAllowedWrites"`
}

func forbiddenDecisions() []string {
	return []string{
		"what has priority", "what the architecture is", "any scope that needs the owner's approval",
		"that the work is complete", "to write beyond allowedWrites", "to launch other agents",
	}
}

// ReadPacket reads a packet and checks its form. [Catalog.Check] judges what it permits.
func ReadPacket(path string) (Packet, error) { return readFile(path, parsePacket) }

func parsePacket(o object) Packet {
	o.require("version", "id", "createdAt", "serviceId", "serviceLabel", "mode", "execution", "requestedBy",
		"decisionAuthority", "executionAuthority", "run", "objective", "oscarDecision", "allowedWrites",
		"forbiddenDecisions", "requiredChecks", "evidence", "constraints", "resultContract")
	run, contract := o.child("run"), o.child("resultContract")
	run.require("runId", "runDir")
	contract.require("statusValues", "mustReport", "mayEditOnlyAllowedWrites")
	p := Packet{
		Version: o.version(), ID: o.words("id"), ServiceID: o.words("serviceId"), ServiceLabel: o.words("serviceLabel"),
		Mode: o.mode(), Execution: o.execution(), RequestedBy: o.text("requestedBy"),
		DecisionAuthority: choice(o, "decisionAuthority", decisionAuthority), ExecutionAuthority: choice(o, "executionAuthority", executionAuthority),
		Run: RunInfo{run.text("runId"), run.words("runDir"), run.fields}, Objective: o.words("objective"), Decision: o.fields["oscarDecision"],
		AllowedWrites: o.texts("allowedWrites"), ForbiddenDecisions: o.texts("forbiddenDecisions"), RequiredChecks: o.texts("requiredChecks"),
		Evidence: o.texts("evidence"), Constraints: o.texts("constraints"), Digest: o.text("digest"), source: o.source,
		ResultContract: ResultContract{StatusValues: []Status{}, MustReport: contract.texts("mustReport")},
	}
	o.decode("oscarDecision", new(map[string]json.RawMessage), `an object, such as {"summary": "Finished items can go."}`)
	p.CreatedAt = o.time("createdAt")
	contract.decode("mayEditOnlyAllowedWrites", &p.ResultContract.MayEditOnlyAllowedWrites, "true or false")
	for _, status := range contract.texts("statusValues") {
		p.ResultContract.StatusValues = append(p.ResultContract.StatusValues, Status(status))
	}
	return p
}

// time also takes the unambiguous spellings that other tools give a time.
func (o object) time(name string) time.Time {
	text := strings.Replace(o.text(name), " ", "T", 1)
	for _, zone := range []string{"Z07:00", "Z0700"} {
		t, err := time.Parse("2006-01-02T15:04:05"+zone, text)
		if _, unwritable := t.MarshalJSON(); err == nil && unwritable == nil {
			return t
		}
	}
	if o.has(name) {
		o.fail(name, diag.CodeInvalidValue, "is not a time", `write one such as "2026-01-31T09:30:00Z"`)
	}
	return time.Time{}
}

func (p Packet) digest() string {
	bounds := [][]string{{p.ID, p.ServiceID, string(p.Mode), p.Run.Dir}, list(p.AllowedWrites), list(p.RequiredChecks)}
	return fmt.Sprintf("sha256:%x", sha256.Sum256(marshal(bounds)))
}

// checkTask checks the parts of a packet that come from a request.
func (c *checker) checkTask(d Declaration, p Packet) {
	if !isPlainName(p.ID) {
		c.fail("id", diag.CodeInvalidValue, fmt.Sprintf("%.80q is not a plain name", p.ID), plainNameRemedy)
	}
	if isBlank(p.Objective) {
		c.fail("objective", diag.CodeInvalidValue, "is empty", "say what is to be done")
	}
	c.checkWrites(d, p.AllowedWrites)
}

// Check returns all that keeps a packet from running: it must fit its
// declaration, its digest, and the copy in its folder. It writes nothing.
func (c *Catalog) Check(p Packet) error {
	check := checker{source: p.source}
	d, ok := c.services[p.ServiceID]
	if !ok {
		check.fail("serviceId", diag.CodeInvalidValue, fmt.Sprintf("%.80q names no service", p.ServiceID), suggest.Remedy(p.ServiceID, c.ids()))
		return check.err()
	}
	for _, fixed := range [][3]string{
		{"version", fmt.Sprint(p.Version), fmt.Sprint(formatVersion)}, {"mode", string(p.Mode), string(d.Mode)},
		{"decisionAuthority", p.DecisionAuthority, decisionAuthority}, {"executionAuthority", p.ExecutionAuthority, executionAuthority},
	} {
		if fixed[1] != fixed[2] {
			check.fail(fixed[0], diag.CodeInvalidValue, "must be "+fixed[2]+" for "+d.ID, rebuild)
		}
	}
	check.checkTask(d, p)
	check.checkDecision("oscarDecision", p.Decision)
	if p.Run.Dir == "" || slices.Contains(strings.Split(filepath.ToSlash(p.Run.Dir), "/"), "..") {
		check.fail("run.runDir", diag.CodeInvalidValue, "is empty, or holds ..", rebuild)
	}
	if p.Digest != "" && p.Digest != p.digest() {
		check.fail("digest", diag.CodeUnsafe, "does not match: id, serviceId, mode, run.runDir, allowedWrites or requiredChecks was edited", rebuild)
	}
	if !check.failed["id"] && !check.failed["run.runDir"] {
		check.checkFolder(c.folderOf(p), p)
	}
	return check.err()
}

func (c *checker) checkFolder(f folder, p Packet) {
	if err := f.inspect(p.Digest != ""); err != nil {
		c.problems = append(c.problems, diag.From(err)...)
		return
	}
	data, err := f.read(packetFile)
	if textfile.Missing(err) {
		return
	}
	var built Packet
	if err == nil {
		built, err = parse(f.path(packetFile), data, parsePacket)
	}
	if err != nil {
		c.problems = append(c.problems, diag.From(err)...)
		return
	}
	if built.ServiceID != p.ServiceID {
		c.fail("serviceId", diag.CodeUnsafe, "differs from that in "+f.path(packetFile), rebuild)
	}
	for i, write := range p.AllowedWrites {
		if !slices.Contains(built.AllowedWrites, write) {
			c.fail(item("allowedWrites", i), diag.CodeUnsafe, fmt.Sprintf("%.80q is not in the packet as it was built, %s", write, f.path(packetFile)), rebuild)
		}
	}
	if built.Digest != "" && p.Digest == "" {
		c.fail("digest", diag.CodeUnsafe, "was removed", rebuild)
	}
}
