package review

import (
	"context"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// history is what is stored of a branch's last review.
type history struct {
	Version  int                                 `json:"version"`
	Branch   string                              `json:"branch"`
	Digest   string                              `json:"digest"`
	Verdicts map[agentsmode.Lane]resolve.Verdict `json:"verdicts"`
	Findings []finding.Finding                   `json:"findings"`
	// Sittings names those that it was made of. To show them again, they are compared with Before.
	Sittings string            `json:"sittings"`
	Before   []finding.Finding `json:"before"`
}

func historyFile(at agentsmode.Location, branch string) statefile.File[history] {
	return statefile.File[history]{State: at.State, Kind: historyFolder, Name: statefile.Hash(projectOf(at), branch)}
}

// OpenFindings returns what the reviews of the project's current branch have left open. They may have
// been mended since. On no branch there are none.
func OpenFindings(ctx context.Context, cfg *agentsmode.Config) ([]finding.Finding, error) {
	at := cfg.Location()
	if at.Project == "" {
		return nil, nil
	}
	branch, err := git.Repo{Dir: at.Project}.Run(ctx, "branch", "--show-current")
	if err != nil || branch == "" {
		return nil, err
	}
	last, err := historyFile(at, "refs/heads/"+branch).Read()
	return last.Findings, err
}

func (r *review) readHistory() {
	if r.branch == "" {
		return
	}
	var err error
	r.history, err = historyFile(r.cfg.Location(), r.branch).Read()
	if err != nil {
		r.warnings = append(r.warnings, fault.AsWarning(err))
	}
}

// on returns the findings that a lane had a part in.
func (h history) on(lane agentsmode.Lane) []finding.Finding {
	return slices.DeleteFunc(slices.Clone(h.Findings), func(f finding.Finding) bool {
		return !slices.ContainsFunc(f.Notes, func(n finding.Note) bool { return n.Lane == lane })
	})
}

func (r *review) sittingIDs() string {
	var ids []string
	for _, l := range r.lanes {
		ids = append(ids, l.current.ID)
	}
	return strings.Join(ids, " ")
}

func (r *review) earlierFindings() []finding.Finding {
	if r.history.Sittings == r.sittingIDs() {
		return r.history.Before
	}
	return r.history.Findings
}

// findings merges those of all lanes, and returns the earlier ones that they lack.
func (r *review) findings(ctx context.Context) (current, absent []finding.Finding) {
	var notes []finding.Note
	for _, l := range r.lanes {
		for _, o := range l.Opinions {
			notes = append(notes, o.Findings...)
		}
	}
	places := r.newPlaces(ctx, notes)
	for i := range notes {
		notes[i].File = places.name(notes[i].File)
	}
	current, absent = finding.Follow(r.earlierFindings(), finding.Merge(notes))
	for i, f := range current {
		current[i].Misplaced = !places.exists(f.File, f.Line)
	}
	return current, absent
}

// follow fills in the result's findings, and stores them for the branch's next review.
func (r *review) follow(ctx context.Context, result *Result) {
	next := history{
		Version: statefile.Version, Branch: r.branch, Digest: r.change.Digest, Verdicts: map[agentsmode.Lane]resolve.Verdict{},
		Sittings: r.sittingIDs(), Before: r.earlierFindings(),
	}
	isListed := map[agentsmode.Lane]bool{} // an objection in prose lists nothing, so it says of no finding that it is gone
	for _, l := range r.lanes {
		if l.current.Verdict != "" {
			next.Verdicts[l.Decision.Lane] = l.Gate
			isListed[l.Decision.Lane] = !slices.ContainsFunc(l.Objections(), func(o Opinion) bool { return len(o.Findings) == 0 })
		}
	}
	current, absent := r.findings(ctx)
	result.Findings, next.Findings = current, slices.Clone(current)
	paths := r.paths()
	for _, f := range absent {
		// Nobody has looked again at what another lane found, unless its file is out of the change.
		isJudged := slices.ContainsFunc(f.Notes, func(n finding.Note) bool { return isListed[n.Lane] })
		if isJudged || len(next.Verdicts) == len(r.lanes) && !slices.Contains(paths, f.File) {
			result.Gone = append(result.Gone, f)
		} else {
			f.Status = finding.StatusOpen
			next.Findings = append(next.Findings, f)
		}
	}
	if r.branch != "" && (len(next.Verdicts) > 0 || len(r.lanes) == 0) {
		// A state folder that cannot be written has been reported, for the receipts.
		_ = historyFile(r.cfg.Location(), r.branch).Update(ctx, func() (history, error) { return next, nil })
	}
}
