package dispatch

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/ledger"
	"github.com/agentsmode/agents-mode/resolve/provider"
)

// passRef names the evidence of a gate that holds a [savedPass], as JSON.
const passRef = "agentsmode:pass"

// savedPass is what a later run must know to reuse an item's pass.
type savedPass struct {
	Version int `json:"version"`
	// Item is the item's fingerprint.
	Item     string         `json:"item"`
	Opinions []savedOpinion `json:"opinions"`
	// Base and Digest name the diff that went with it, if any did.
	Base   string `json:"base,omitzero"`
	Digest string `json:"digest,omitzero"`
	// OutOfScope holds as many of those paths as a ledger's line has room for.
	OutOfScope []string `json:"outOfScope,omitzero"`
}

type savedOpinion struct {
	Candidate agentsmode.Candidate `json:"candidate"`
	Provider  agentsmode.Provider  `json:"provider"`
	Vendor    agentsmode.Vendor    `json:"vendor,omitzero"`
	Model     string               `json:"model,omitzero"`
	Verdict   resolve.Verdict      `json:"verdict,omitzero"`
	Artifact  string               `json:"artifact"`
}

// stamp is what a journal needs to save an item's pass.
type stamp struct {
	item       string // its fingerprint
	outOfScope func(changed []string) []string
}

func (s *stamp) evidence(r Result) ledger.Evidence {
	pass := savedPass{Version: 1, Item: s.item}
	for _, a := range r.Runs {
		if a.Outcome == provider.OutcomeOK {
			route, _ := routeOf(r.Decision, a.Candidate)
			opinion := savedOpinion{a.Candidate, a.Provider, route.Vendor(), a.Model, a.Verdict, a.Artifact}
			pass.Opinions = append(pass.Opinions, opinion)
		}
	}
	if r.Change != nil {
		pass.Base, pass.Digest = r.Change.Base, r.Change.Digest
	}
	room := 8 << 10 // escapes can make it several times as long
	for _, name := range s.outOfScope(r.Changed) {
		room -= len(name)
		if room >= 0 {
			pass.OutOfScope = append(pass.OutOfScope, name)
		}
	}
	text, _ := json.Marshal(pass) // it is plain data
	return ledger.Evidence{Kind: ledger.EvidenceLog, Ref: passRef, Result: string(text)}
}

// passIn returns the pass that a gate's event holds, and false if it has none that we can read.
func passIn(e ledger.Event) (savedPass, bool) {
	var pass savedPass
	at := slices.IndexFunc(e.Evidence, func(evidence ledger.Evidence) bool { return evidence.Ref == passRef })
	if at < 0 || e.Gate != ledger.GatePass && e.Gate != ledger.GateAdvisory {
		return pass, false
	}
	err := json.Unmarshal([]byte(e.Evidence[at].Result), &pass)
	return pass, err == nil && pass.Version == 1
}

func routeOf(d resolve.Decision, candidate agentsmode.Candidate) (resolve.Route, bool) {
	for _, route := range slices.Concat(d.Routes, d.Standby) {
		if route.Candidate == candidate {
			return route, true
		}
	}
	return resolve.Route{}, false
}

// fingerprint is a hash of all that an item's pass rests on, but for its diff and the policy.
// It names the very runs of its dependencies, so it is another once one of them has run again.
func (b *brigade) fingerprint(m *member, d resolve.Decision, dependencies []*member) string {
	// As a relative path, the project can move along with its work item.
	project := realPath(m.item.project(b.cfg))
	if relative, err := filepath.Rel(realPath(b.opts.WorkItem), project); err == nil {
		project = relative
	}
	item, _ := json.Marshal(m.item) // it is plain data
	hash := sha256.New()
	fmt.Fprintf(hash, "%s %q %q %q %q", item, filepath.ToSlash(project), d.Lane, d.Role, d.ExecutionRole)
	if d.Requirement != nil && d.Requirement.FailOn != "" { // the opinions' verdicts cannot show that this is met
		fmt.Fprintf(hash, " failOn %q", d.Requirement.FailOn)
	}
	for _, dependency := range dependencies {
		fmt.Fprintf(hash, " %q", dependency.log.passName())
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// passName names the run in which an item passed, by the file of its prompt.
func (j *journal) passName() string {
	if j.reused != nil {
		return j.reused.PromptFile
	}
	return j.base.PromptFile
}
