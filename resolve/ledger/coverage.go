package ledger

import (
	"slices"
	"strconv"
	"strings"
)

// Coverage says what a run looked at, and with how many opinions. An objection
// that has one stands until a PASS that covers as much; see [Check].
//
// It is stored as [Evidence], since other tools refuse fields that version 1 lacks.
type Coverage struct {
	Opinions int
	// Base and Digest name the diff, if there was one. Commit is empty for the working tree.
	Base, Commit, Digest string
	// Branch is the full name of the branch that was checked out, if any was.
	Branch string
	// Folder is the project's path from the top of its repository, or empty at the top.
	Folder string
	// Covers holds the digests of earlier diffs whose remaining changes this run was shown in full.
	Covers []string
}

// factPrefix starts the Ref of each piece of evidence that holds a fact of a [Coverage].
const factPrefix = "agentsmode:"

// Evidence returns c in the form in which it is added to an event.
func (c Coverage) Evidence() []Evidence {
	var all []Evidence
	for _, fact := range [][2]string{
		{"opinions", strconv.Itoa(c.Opinions)}, {"base", c.Base}, {"commit", c.Commit},
		{"digest", c.Digest}, {"branch", c.Branch}, {"folder", c.Folder}, {"covers", strings.Join(c.Covers, " ")},
	} {
		if fact[1] != "" {
			all = append(all, Evidence{Kind: EvidenceLog, Ref: factPrefix + fact[0], Result: fact[1]})
		}
	}
	return all
}

// Coverage returns the coverage in e's evidence, and false if there is none.
func (e Event) Coverage() (Coverage, bool) {
	facts := map[string]string{}
	for _, evidence := range e.Evidence {
		if name, ok := strings.CutPrefix(evidence.Ref, factPrefix); ok {
			facts[name] = evidence.Result
		}
	}
	opinions, err := strconv.Atoi(facts["opinions"])
	return Coverage{
		Opinions: opinions, Base: facts["base"], Commit: facts["commit"],
		Digest: facts["digest"], Branch: facts["branch"], Folder: facts["folder"], Covers: strings.Fields(facts["covers"]),
	}, err == nil
}

// includes reports whether a run with coverage c looked at what an earlier one did, and as closely.
func (c Coverage) includes(earlier Coverage) bool {
	sameDiff := c.Digest == earlier.Digest || slices.Contains(c.Covers, earlier.Digest)
	return sameDiff && max(c.Opinions, 1) >= earlier.Opinions
}
