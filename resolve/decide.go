package resolve

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// Decide answers a request. A blocked decision is an answer and no error; the
// error is for a request that means nothing, such as one with an unknown lane.
func Decide(cfg *agentsmode.Config, req Request, facts Facts) (Decision, error) {
	req, err := req.check(cfg, facts)
	if err != nil {
		return Decision{}, err
	}
	for name := range facts.Unavailable {
		// It would match no candidate, and so be taken for available.
		if canonical := strings.ToLower(strings.TrimSpace(string(name))); canonical != string(name) {
			return Decision{}, badRequest(fmt.Sprintf("the facts name the candidate %q", name), "spell it "+canonical)
		}
	}
	at := cfg.Location()
	d := decider{cfg: cfg, req: req, facts: facts, adapters: cfg.Leaves(contract.KeyAdapters), Decision: Decision{
		Host: at.Host, HostChoice: at.HostChoice, Standalone: req.Standalone || at.HostChoice.Standalone(),
		Routes: []Route{}, Standby: []Route{}, Skipped: []Skip{}, Warnings: diag.List{},
		Modes: modesOf(cfg), Digest: cfg.Digest(), Steps: make([]Step, 0, usualSteps(req)),
	}}
	if err := d.identify(); err != nil {
		return Decision{}, err
	}
	d.resolveEffort()
	if d.Status, err = d.place(); err == nil && d.Status == StatusExternal {
		err = d.selectProviders()
	}
	if err != nil {
		return Decision{}, err
	}
	return d.Decision, nil
}

// Table decides every lane of [agentsmode.Config.Lanes]. req must name neither a lane nor a role.
func Table(cfg *agentsmode.Config, req Request, facts Facts) ([]Decision, error) {
	if req.Lane != "" || req.Role != "" {
		return nil, badRequest("the table of lanes takes no lane or role", "ask for one decision instead")
	}
	lanes := cfg.Lanes()
	decisions := make([]Decision, len(lanes))
	for i, lane := range lanes {
		var err error
		req.Lane = lane
		if decisions[i], err = Decide(cfg, req, facts); err != nil {
			return nil, err
		}
	}
	return decisions, nil
}

// usualSteps returns room for the steps of a lane with three candidates. They are most of a decision's memory.
func usualSteps(req Request) int {
	if req.Role == "" {
		return 11
	}
	return 13
}

// decider holds a decision while it is made.
type decider struct {
	Decision
	cfg   *agentsmode.Config
	req   Request
	facts Facts
	role  role.Role // zero if the request has none

	adapters  []agentsmode.Leaf
	preferred agentsmode.Candidate // the tier's adapter, which goes first
}

func value(cfg *agentsmode.Config, key string) string {
	leaf, _ := cfg.Lookup(key)
	return leaf.Value
}

func modesOf(cfg *agentsmode.Config) Modes {
	return Modes{
		Delegation: agentsmode.Mode(value(cfg, contract.KeyDelegation)),
		Parallel:   agentsmode.Mode(value(cfg, contract.KeyParallel)),
		MCP:        agentsmode.Mode(value(cfg, contract.KeyMCP)),
	}
}

// read returns a leaf, and records that it was read. Going through it is what
// keeps the explanation from disagreeing with the decision.
func (d *decider) read(code StepCode, candidate agentsmode.Candidate, key string) agentsmode.Leaf {
	leaf, ok := d.cfg.Lookup(key)
	if ok {
		d.Steps = append(d.Steps, Step{Code: code, Candidate: candidate, Key: leaf.Key, Value: leaf.Value, Origin: leaf.Source})
	}
	return leaf
}

// note records a value that did not come from the config.
func (d *decider) note(code StepCode, value string) {
	d.Steps = append(d.Steps, Step{Code: code, Value: value})
}

func (d *decider) warn(at agentsmode.Source, warning diag.Diagnostic) {
	d.Warnings = append(d.Warnings, warning.At(at.Path, at.Line))
}

// identify settles the role and the lane.
func (d *decider) identify() (err error) {
	if d.req.Role != "" {
		if d.role, err = role.Find(d.req.Role, d.facts.Roles...); err != nil {
			return err
		}
		d.Role = d.role.Name
		d.note(StepRole, string(d.role.Family))
	}
	lane := cmp.Or(d.req.Lane, d.role.Lane)
	switch {
	case lane != "":
		d.Lane, err = findLane(d.cfg, lane)
	case d.role.Family != role.FamilyOwner:
		err = badRequest("role "+d.Role+" has no usual lane", "name a lane")
	}
	return err
}

// place decides whether the work leaves the host at all.
func (d *decider) place() (Status, error) {
	asked := d.req.Placement
	if d.req.Provider != "" {
		asked = PlacementExternal
	}
	var mode agentsmode.ConsultantMode
	if d.role.Family == role.FamilyConsultant {
		d.ExecutionRole = ExecutionConsultant
		if mode = agentsmode.ConsultantMode(d.read(StepConsultant, "", contract.KeyConsultant).Value); mode == agentsmode.ConsultantDisabled {
			d.Reason, d.Remedy = ReasonConsultantDisabled, "go on without it, or set "+contract.KeyConsultant+" to internal or external"
			return StatusSkipped, nil
		}
	}
	if d.Role != "" && !d.role.Takes(d.Lane) {
		return "", badRequest(fmt.Sprintf("%s is a %s, and cannot take the lane %s", d.Role, d.role.Family, d.Lane),
			"name a role that can, or leave the lane out")
	}
	if d.Role != "" && asked != "" {
		d.note(StepPlacement, string(asked))
	}

	external := asked == PlacementExternal
	switch {
	case d.Role == "":
		external = true
	case d.role.Family == role.FamilyOwner && external:
		d.Reason, d.Remedy = ReasonOwnerRole, "keep this role with the host, and send out the work that it hands to others"
		return StatusUnsupported, nil
	case d.role.Family == role.FamilyOwner || asked != "":
	case d.role.Family == role.FamilyConsultant:
		external = mode == agentsmode.ConsultantExternal
	default:
		external = d.prefersExternal() || d.spills()
	}
	if !external {
		return StatusInternal, nil
	}
	d.ExecutionRole = executionRole(d.role.Family, d.Lane)
	return StatusExternal, nil
}

func (d *decider) prefersExternal() bool {
	key := contract.KeyPreferWorker
	if d.role.Family == role.FamilyReviewer {
		key = contract.KeyPreferReviewer
	}
	return d.read(StepPlacement, "", key).Value == string(agentsmode.ToggleOn)
}

func (d *decider) spills() bool {
	return d.req.SlotsFull && d.read(StepSpill, "", contract.KeyDelegation).Value != string(agentsmode.ModeManual)
}

func executionRole(family role.Family, lane agentsmode.Lane) ExecutionRole {
	switch {
	case family == role.FamilyConsultant || family == "" && lane.Family() == contract.Advisory:
		return ExecutionConsultant
	case family == role.FamilyReviewer || lane.Family() == contract.Review:
		return ExecutionExternalReviewer
	default:
		return ExecutionExternalWorker
	}
}
