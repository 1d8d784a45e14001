package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/prompt"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
	"github.com/agentsmode/agents-mode/resolve/internal/roles"
	"github.com/agentsmode/agents-mode/resolve/role"
)

// With a part's diff and a second question, these keep a prompt below the 1 MiB that Codex accepts.
const (
	maxBrief    = 128 << 10
	maxList     = 128 << 10 // of the changed files
	maxMaterial = 32 << 10  // each of the messages, the earlier findings and the caller's material
)

const (
	request    = "Review the change below. Report each defect that it brings in, the gravest first."
	seenBefore = "You reviewed an earlier state of this change. Below are only the files that are new to you in this form, or that " +
		"have an open finding. You have seen the rest as it is now. Judge what is new, and look for what it breaks in the rest."
)

// writeBrief says what the lane's reviewers are to look for.
func (r *review) writeBrief(l *lane) error {
	paragraphs := []string{request, contract.LaneBrief(string(l.decision.Lane))}
	takesLane := func(d agentfile.Definition) bool { return d.Family == role.FamilyReviewer && d.Lane == l.decision.Lane }
	definitions := r.trusted
	if !slices.ContainsFunc(r.trusted, takesLane) {
		definitions = r.own
	}
	for _, d := range definitions {
		if !takesLane(d) {
			continue
		}
		inBase := slices.IndexFunc(r.trusted, func(other agentfile.Definition) bool { return other.Is(d.Name) })
		switch {
		case d.Err != nil:
			r.warn(diag.Warningf(diag.CodeInvalidValue, "this reviewer's definition is broken, and is not used").
				At(d.Path, 0).WithRemedy("`agentsmode role lint` says what is wrong"))
		case inBase >= 0 && !takesLane(r.trusted[inBase]): // the branch has moved it to this lane
		default:
			paragraphs = append(paragraphs, strings.TrimSpace(d.Body))
			if inBase < 0 {
				r.warn(roles.IfBroughtBy(r.subject, d)...)
			}
		}
	}
	l.brief = strings.TrimSpace(strings.Join(append(paragraphs, strings.TrimSpace(r.opts.Note)), "\n\n")) // its hash is in every stored opinion
	if len(l.brief) > maxBrief {
		return diag.Errorf(diag.CodeLimit, "the brief of %s is larger than %d KiB", l.decision.Lane, maxBrief>>10).
			WithRemedy("shorten the definitions of its reviewers, or give some of them another lane")
	}
	return nil
}

// commits names those of a change that has a base, as git takes them.
func (r *review) commits() string { return r.subject.Base + ".." + cmp.Or(r.subject.Commit, "HEAD") }

func (r *review) readMessages(ctx context.Context) (err error) {
	commits := []string{r.commits()}
	if r.opts.Commit != "" {
		commits = []string{"--no-walk", r.subject.Commit} // its base may be no commit
	}
	args := slices.Concat([]string{"rev-list", "--max-count=200", "--no-commit-header", "--encoding=UTF-8", "--format=%B"}, commits)
	r.messages, err = r.subject.Repo.Unreplaced().Run(ctx, append(args, "--")...)
	return err
}

// allowance deals out the room that a prompt has for material. Each kind gets a share, and passes on what it leaves.
type allowance struct{ room, kinds int }

func (a *allowance) share(most int) int { return min(most, a.room/a.kinds) }

func (a *allowance) material(heading, text string, most int) string {
	share := a.share(most)
	a.room, a.kinds = a.room-min(len(text), share), a.kinds-1
	return prompt.Material(heading, text, share)
}

// text returns the prompt for one part, and the ids of the earlier findings that it holds.
func (r *review) text(l *lane, s *split, i int) (text string, told []string) {
	part, isSmall := s.parts[i], s.since.ID != ""
	mostMessages := maxMaterial
	if isSmall {
		mostMessages = 1 << 10 // the latest come first
	}
	a := allowance{room: s.material, kinds: 7}
	left := a.material("These files are no longer part of the change.", diag.Printable(strings.Join(s.left, ", ")), maxMaterial)
	messages := a.material("These are the messages of its commits.", r.messages, mostMessages)
	added := a.material("The author's side adds this.", r.opts.Material, maxMaterial)
	answered := a.material("These earlier findings have been answered, so do not report them again unless the lines have become worse.",
		r.past.listAnswered(), maxMaterial)
	guidelines := a.material("The project has these guidelines. Hold the change to their conventions.",
		r.terms.guidelinesFor(part.files), maxGuidelines)
	files := a.material("These are all the files that it changes.", r.fileList(a.share(maxList)), maxList)
	open, told := r.listOpen(l, part.files, a.share(maxMaterial))
	findings := a.material("An earlier review of this branch reported these. Report each again, under the same title, if it still holds.",
		open, maxMaterial)

	diff := prompt.Diff(part.diff)
	switch {
	case part.diff == "":
		diff = ""
	case len(s.parts) > 1:
		diff = fmt.Sprintf("The change is too large for one prompt. You judge only part %d of %d, and others judge the rest. ", i+1, len(s.parts)) + diff
	}
	if isSmall {
		diff = prompt.Join(seenBefore, left, diff)
	}
	return prompt.Join(l.brief, guidelines, files, messages, findings, answered, added, diff), told
}

// bodiesOf gives what each note of a finding says, since a reviewer who lets the finding go closes them all.
func bodiesOf(f record.Finding) string {
	var bodies []string
	for _, n := range f.Notes {
		body := n.Body
		if n.Title != f.Notes[0].Title {
			body = n.Title + ": " + body
		}
		if !slices.Contains(bodies, body) {
			bodies = append(bodies, body)
		}
	}
	return strings.Join(bodies, "\n")
}

// listOpen returns as many of a lane's open findings as fit, with their disputes, and their ids. Those in some files come first.
func (r *review) listOpen(l *lane, files []string, room int) (list string, ids []string) {
	var here, elsewhere []record.Finding
	for _, f := range r.past.open {
		switch {
		case !slices.ContainsFunc(f.Notes, func(n record.Note) bool { return r.isFor(l, n) }):
		case slices.Contains(files, f.Notes[0].File):
			here = append(here, f)
		default:
			elsewhere = append(elsewhere, f)
		}
	}
	var b strings.Builder
	for _, f := range append(here, elsewhere...) {
		details := []string{bodiesOf(f)}
		for _, d := range r.past.disputes {
			if d.Finding.ID == f.ID && !d.Withdrawn {
				details = append(details, "It was disputed: "+d.Reason, "Its reviewer kept it: "+d.Reply)
			}
		}
		item := fmt.Sprintf("%s\n%s\n\n", f.Public(), textfile.Shorten(strings.Join(details, "\n"), room/4))
		if b.Len()+len(item) <= room {
			b.WriteString(item)
			ids = append(ids, f.ID)
		}
	}
	return b.String(), ids
}

// listAnswered returns what was dismissed or withdrawn, and why.
func (p past) listAnswered() string {
	var b strings.Builder
	for _, e := range p.dismissals {
		fmt.Fprintf(&b, "%s\nA person dismissed it: %s\n\n", e.Dismissal.Finding.Public(), e.Dismissal.Reason)
	}
	for _, d := range p.disputes {
		isOpen := slices.ContainsFunc(p.open, func(f record.Finding) bool { return f.ID == d.Finding.ID })
		if d.Withdrawn && !isOpen {
			fmt.Fprintf(&b, "%s\nIts reviewer withdrew it, after this argument: %s\n\n", d.Finding.Public(), d.Reason)
		}
	}
	return b.String()
}

// fileList names each changed file or, if there are too many for that, each folder.
func (r *review) fileList(room int) string {
	var list strings.Builder
	folders := map[string]int{}
	for _, f := range r.subject.Files {
		if f.Patch == "" {
			continue
		}
		folders[path.Dir(f.Path)]++
		list.WriteString(diag.Printable(f.Path))
		if f.OldPath != "" {
			list.WriteString(" (was " + diag.Printable(f.OldPath) + ")")
		}
		if f.Unseen != "" {
			list.WriteString(" (not shown: " + string(f.Unseen) + ")")
		}
		list.WriteString("\n")
	}
	if list.Len() > room {
		list.Reset()
		for _, folder := range slices.Sorted(maps.Keys(folders)) {
			fmt.Fprintf(&list, "%s/ (%d files)\n", diag.Printable(folder), folders[folder])
		}
	}
	return list.String()
}
