package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// Denial says why a ref may not go yet.
type Denial struct {
	// Source is the full name of the branch, or else as in [PushedRef].
	Source string `json:"source"`
	// Result is what [Check] says of the change that it adds, on the required lanes.
	Result Result `json:"result"`
	// Command is a shell's line that reviews that change, from any folder.
	Command string `json:"command"`
	// IsFirst says that the remote is not known to have any of its history, so that all its files are new.
	IsFirst bool `json:"isFirst,omitzero"`
}

// denial is about the change with an objection, if there is one. Otherwise it is about the smallest, but not
// from the destination's own tip: a review of the whole branch is small too, and serves its pull request.
func (s *search) denial(ctx context.Context) Denial {
	wholes := s.wholes(ctx, s.commit)
	if s.err != nil {
		return Denial{}
	}
	chosen := wholes[0]
	for _, whole := range wholes {
		isOwnTip := whole.subject.Base == s.old && !slices.Contains(s.tips, s.old)
		if !isOwnTip && len(whole.subject.Files) < len(chosen.subject.Files) {
			chosen = whole
		}
	}
	if i := slices.IndexFunc(wholes, step.hasObjection); i >= 0 && !chosen.hasObjection() {
		chosen = s.objectedTo(chosen, wholes[i])
	}
	chosen.explainMissing(ctx, &chosen.Result)
	chosen.Base = git.ShortName(s.check.baseRef)
	empty, err := s.repo.EmptyTree(ctx)
	s.fail(err)
	return Denial{Source: cmp.Or(s.branch, s.source), Result: chosen.Result, Command: s.command(ctx, chosen.subject.Base, empty), IsFirst: chosen.subject.Base == empty}
}

// objectedTo keeps to the smaller change if the objection is about other files, since its pass would do.
func (s *search) objectedTo(smaller, objected step) step {
	if smaller.isDoubtedBy(objected) {
		return objected
	}
	return smaller
}

func (s *search) command(ctx context.Context, start, empty string) string {
	words := []string{"agentsmode", "review", "--committed"}
	head, _ := s.repo.Resolve(ctx, "HEAD") // if it cannot be told, the source is named
	current, _ := s.repo.Run(ctx, "symbolic-ref", "--quiet", "HEAD")
	if head != s.commit || s.branch != current {
		words = append(words, "--head", s.shortest(ctx, s.source))
	}
	usualStart := ""
	if base := s.check.baseRef; base != "" {
		words = append(words, "--base", s.shortest(ctx, base))
		usualStart, _ = s.repo.MergeBase(ctx, base, s.commit) // likewise the start
	}
	switch start {
	case usualStart:
	case empty: // git knows it only by its whole hash
		words = append(words, "--from", empty)
	default:
		words = append(words, "--from", s.shortest(ctx, start))
	}
	at := s.check.cfg.Location()
	if !at.HostChoice.Standalone() && slices.ContainsFunc(policy.Of(s.check.cfg).Section(contract.KeyRequirements), isOneHosts) {
		words = append(words, "--host", string(at.Host))
	}
	return phrase.Command(append(words, "--project", s.check.subject.Repo.Dir)...)
}

// isOneHosts reports whether a value, or one that it is joined with, is from a file that only one host reads.
func isOneHosts(e *policy.Entry) bool {
	if e == nil {
		return false
	}
	ranks := []agentsmode.Rank{agentsmode.RankLocal, agentsmode.RankLocalLegacy, agentsmode.RankGlobal, agentsmode.RankGlobalLegacy}
	return slices.Contains(ranks, agentsmode.Rank(e.Rank)) || isOneHosts(e.Shadows)
}

// shortest returns a short name that git takes for the same as a long one.
func (s *search) shortest(ctx context.Context, name string) string {
	flag := "--short=12"
	if strings.HasPrefix(name, "refs/") {
		flag = "--abbrev-ref=strict"
	} else if !hashLike(name) {
		return name
	}
	short, err := s.repo.Run(ctx, "rev-parse", flag, name)
	if err != nil || short == "" {
		return name
	}
	return short
}

func hashLike(name string) bool {
	return len(name) >= 40 && strings.Trim(name, "0123456789abcdef") == ""
}

// String says what is missing, and what to run. Its wording may change.
func (d Denial) String() string {
	const mostFindings, longestLine = 10, 240
	lines := []string{"agentsmode holds back " + git.ShortName(d.Source) + ".", ""}
	for _, l := range d.Result.Lanes {
		if !l.Gate.Clears() {
			lines = append(lines, fmt.Sprintf("- It needs %s, since %s, but %s.", l.Lane, l.Why, l.Detail))
		}
	}
	for _, w := range d.Result.Warnings {
		if w.Code == diag.CodeUntrusted || w.Code == diag.CodeSyntax || w.Code == diag.CodeStillOpen {
			lines = append(lines, "- Also, "+w.Message+"; "+w.Remedy+".")
		}
	}
	lines = append(lines, "")
	blocking := d.Result.Blocking()
	if len(blocking) > 0 {
		lines = append(lines, "First mend what the reviewers found, and commit.", "")
		for _, f := range blocking[:min(len(blocking), mostFindings)] {
			lines = append(lines, "    "+textfile.Shorten(strings.Join(strings.Fields(f.String()), " "), longestLine), "      id "+f.ID)
		}
		dispute := strings.Replace(d.Command, " review ", " review dispute "+blocking[0].ID+" --reason TEXT ", 1)
		lines = append(lines, "", "To argue against a finding, run `"+dispute+"`. A person can accept it, with `dismiss` in place of `dispute`.", "")
	}
	if d.IsFirst {
		lines = append(lines, "The remote is not known to have any of this history, so all its files are new. If that is wrong, run `git fetch`. "+
			"A person may send a first push unreviewed, with `git push --no-verify`.")
	}
	lines = append(lines, "Run `"+d.Command+"`, and try again once it passes.")
	for i, line := range lines {
		lines[i] = diag.Printable(line)
	}
	return strings.Join(lines, "\n") + "\n"
}
