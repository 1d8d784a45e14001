package review

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/glob"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/prompt"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// maxGuidelines bounds those of one prompt.
const maxGuidelines = 32 << 10

// terms is the team's own terms, from the key externalReview.
type terms struct {
	exclude   []glob.Pattern
	wholeOnly bool
	// names lists the files of guidelines. If it is nil, a folder's are in the first of usualGuidelines that it has.
	names      []string
	guidelines map[string][]byte // by their path
}

var usualGuidelines = []string{"REVIEW.md", "AGENTS.md", "CLAUDE.md"}

func (r *review) readTerms() terms {
	var t terms
	for _, text := range r.teamsValue(contract.FieldExclude).List() {
		pattern, _ := glob.Parse(text) // loading has checked it
		t.exclude = append(t.exclude, pattern)
	}
	if e := r.teamsValue(contract.FieldGuidelines); e != nil {
		t.names = append([]string{}, e.List()...)
	}
	// Anyone may ask for more than the team does.
	own := policy.Of(r.cfg).Below(contract.KeyReview, contract.FieldIncremental)
	t.wholeOnly = own.Value() == "false" || r.teamsValue(contract.FieldIncremental).Value() == "false"
	return t
}

// teamsValue returns a field of externalReview as the calling program or the base's
// tip has it, or nil. A branch or a personal file could otherwise hide a file from its reviewers.
func (r rules) teamsValue(field string) *policy.Entry {
	at := func(cfg *agentsmode.Config, takes func(agentsmode.Rank) bool) *policy.Entry {
		if cfg == nil {
			return nil
		}
		e := policy.Of(cfg).Below(contract.KeyReview, field)
		for e != nil && !takes(agentsmode.Rank(e.Rank)) {
			e = e.Shadows
		}
		return e
	}
	override := at(r.cfg, func(rank agentsmode.Rank) bool { return rank == agentsmode.RankOverride })
	inBase := at(r.base, agentsmode.Rank.InProject)
	byDefault := at(r.cfg, func(rank agentsmode.Rank) bool { return rank == agentsmode.RankProgram })
	return cmp.Or(override, inBase, byDefault)
}

// isAllExcluded reports whether the team's terms leave nothing of the change to review.
func (r *review) isAllExcluded() bool {
	return !slices.ContainsFunc(r.subject.Paths(), func(file string) bool { return !glob.Any(r.terms.exclude, file) || r.requires(file) })
}

// readGuidelines reads, at the base's tip, those in each folder above a changed file.
func (r *review) readGuidelines(ctx context.Context) error {
	ref := r.policyRef()
	if ref == "" {
		return nil
	}
	var files []string
	for _, folder := range foldersAbove(r.subject.Paths()) {
		for _, name := range slices.Concat(r.terms.names, usualGuidelines) {
			files = append(files, path.Join(folder, name))
		}
	}
	var err error
	r.terms.guidelines, err = r.subject.Repo.FilesAt(ctx, ref, files, 64<<20)
	for _, name := range r.terms.names {
		if r.terms.guidelines[path.Clean(name)] == nil && err == nil {
			warning := diag.Warningf(diag.CodeNotFound, "%s has no file %s, which externalReview.guidelines names", git.ShortName(ref), name)
			r.warn(warning.WithRemedy("commit it there, or correct the name"))
		}
	}
	if len(r.terms.guidelinesFor(r.subject.Paths())) > maxGuidelines {
		warning := diag.Warningf(diag.CodeLimit, "the guidelines are longer than %d KiB, so reviewers may get only their start", maxGuidelines>>10)
		r.warn(warning.WithRemedy("put those for reviewers into a shorter REVIEW.md"))
	}
	return err
}

// foldersAbove returns the root, and each folder of the project that holds one of the files, at any depth.
func foldersAbove(files []string) []string {
	folders := map[string]bool{".": true}
	for _, file := range files {
		for dir := path.Dir(file); filepath.IsLocal(file) && !strings.Contains(dir, "\n") && !folders[dir]; dir = path.Dir(dir) {
			folders[dir] = true
		}
	}
	return slices.Sorted(maps.Keys(folders))
}

// guidelinesFor returns the text of those at the root, and of those nearest to each of the files.
func (t terms) guidelinesFor(files []string) string {
	names := t.in(".")
	for _, file := range files {
		dir := path.Dir(file)
		for dir != "." && len(t.in(dir)) == 0 {
			dir = path.Dir(dir)
		}
		for _, name := range t.in(dir) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	var texts []string
	for _, name := range names {
		text, _ := textfile.Decode(name, t.guidelines[name]) // what is no text says nothing
		texts = append(texts, "From "+diag.Printable(name)+":", strings.TrimSpace(text.Body))
	}
	return prompt.Join(texts...)
}

// in returns the files of guidelines that a folder has.
func (t terms) in(folder string) []string {
	names, most := t.names, len(t.names)
	if names == nil {
		names, most = usualGuidelines, 1
	}
	var found []string
	for _, name := range names {
		if file := path.Join(folder, name); t.guidelines[file] != nil && len(found) < most {
			found = append(found, file)
		}
	}
	return found
}
