package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/review"
)

const requirementsKey = "externalRequirements"

func beforeCommand(ctx context.Context, opts agentsmode.Options, data json.RawMessage) (output, error) {
	input, err := decode[struct{ Command string }](data)
	if err != nil {
		return output{}, err
	}
	if isTooLarge(input.Command) {
		return output{}, diag.Errorf(diag.CodeLimit,
			"the command has more than %d KiB or %d brackets", maxCommand>>10, maxBrackets).
			WithRemedy("push in a command of its own")
	}
	for _, s := range readCommand(input.Command, opts.Dir) {
		if reason := objection(ctx, opts, s); reason != "" {
			return denial(reason), nil
		}
	}
	return output{}, nil
}

// judge holds one send to the rules of one project.
type judge struct {
	send
	cfg *agentsmode.Config
	// rules is cfg with the base's requirements.
	rules *agentsmode.Config
	// isElsewhere says that the project is not the session's.
	isElsewhere bool
}

// objection returns why s must not run, or "".
func objection(ctx context.Context, opts agentsmode.Options, s send) string {
	if s.refusal != "" {
		return s.refusal
	}
	dirs := []string{opts.Dir}
	if info, err := os.Stat(s.dir); err == nil && info.IsDir() {
		dirs = foldersOf(ctx, s.dir, opts.Dir)
	} else {
		s.dir = unknown // perhaps the command makes it
	}
	if s.base != "" && isKnown(s.base+s.dir) {
		s.base = either(ctx, s.dir, "origin/"+s.base, s.base)
	}
	session, _ := agentsmode.Locate(opts) // loading reports the error
	var judged []string
	for _, opts.Dir = range dirs {
		cfg, err := agentsmode.Load(opts)
		if err != nil {
			return unreadable(err)
		}
		project := cfg.Location().Project
		if project == "" || slices.Contains(judged, project) {
			continue
		}
		judged = append(judged, project)
		j := judge{send: s, cfg: cfg, isElsewhere: project != session.Project}
		if reason := j.objection(ctx); reason != "" {
			return reason
		}
	}
	return ""
}

// foldersOf returns the folders whose projects bear on a push from dir. It sends the whole repository.
func foldersOf(ctx context.Context, dir, session string) []string {
	top, err := git(ctx, dir, "rev-parse", "--show-toplevel")
	if err != nil {
		return []string{dir}
	}
	sessionTop, _ := git(ctx, session, "rev-parse", "--show-toplevel")
	if sessionTop == top {
		return []string{session, dir, filepath.FromSlash(top)}
	}
	return []string{dir, filepath.FromSlash(top)}
}

func unreadable(err error) string {
	return "The policy does not load, so nobody can tell whether this change needs a review. " +
		"Mend the file, or tell the user.\n\n" + diag.From(err).Text()
}

func (j judge) objection(ctx context.Context) string {
	var err error
	j.rules, err = j.readRules(ctx)
	if err != nil {
		return unreadable(err)
	}
	leaves := j.rules.Leaves(requirementsKey)
	i := slices.IndexFunc(leaves, func(l agentsmode.Leaf) bool {
		return strings.HasSuffix(l.Key, ".paths") && l.Value != "[]"
	})
	if i < 0 {
		return ""
	}
	rule := fmt.Sprintf("Some paths need a review before they are sent (%s). ", leaves[i].Place())
	switch {
	case j.after == effectUnknown:
		return rule + pushApart
	case !isKnown(j.dir + j.base + strings.Join(sourcesOf(j.refspecs), "")), len(j.refspecs) == 0 && !isKnown(j.remote):
		return rule + "Its folder or its branch cannot be told from this command. " +
			"Write them out, in a command of its own."
	}
	heads, err := j.heads(ctx)
	if err != nil {
		return rule + err.Error()
	}
	if j.after == effectCommits {
		if reason := j.objectionToCommit(ctx); reason != "" {
			return reason
		}
	}
	for _, head := range heads {
		if reason := j.objectionTo(ctx, head); reason != "" {
			return reason
		}
	}
	return ""
}

const pushApart = "This command may change what it sends before it sends it, so that cannot be judged yet. " +
	"None of it was run. Run its earlier steps first, and then the push or the pull request as a command of its own."

// readRules adds the requirements of the usual base, and those of a pull request's own.
func (j judge) readRules(ctx context.Context) (*agentsmode.Config, error) {
	rules, err := review.Policy(ctx, j.cfg, "")
	if errors.Is(err, diag.CodeBadRequest) {
		return j.cfg, nil // the branch has made this folder a project; the one at the top is judged too
	}
	if err != nil || j.base == "" || fullName(ctx, j.dir, j.base) == "" {
		return rules, err
	}
	return review.Policy(ctx, rules, j.base)
}

// objectionToCommit looks at all that a commit could take: what is staged, edited or new.
func (j judge) objectionToCommit(ctx context.Context) string {
	staged, errStaged := j.lanesFor(ctx, "diff", "-z", "--cached", "--name-only", "--no-renames", "--relative")
	others, errOthers := j.lanesFor(ctx, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
	if lanes := slices.Concat(staged, others); len(lanes) > 0 {
		return commitFirst(lanes[0])
	}
	if cmp.Or(errStaged, errOthers) != nil {
		return pushApart
	}
	return ""
}

func commitFirst(l resolve.RequiredLane) string {
	return needs(l) + ". " + pushApart + " In between, run `agentsmode review --committed`."
}

// lanesFor returns the lanes that are required for the files that a git command lists.
func (j judge) lanesFor(ctx context.Context, args ...string) ([]resolve.RequiredLane, error) {
	files, err := git(ctx, j.cfg.Location().Project, args...)
	return resolve.RequiredLanes(j.rules, strings.FieldsFunc(files, func(r rune) bool { return r == 0 })), err
}

func (j judge) objectionTo(ctx context.Context, head string) string {
	opts := review.Options{Base: j.base, Head: head, OnlyRequired: true}
	result, err := review.Check(ctx, j.rules, opts)
	if err != nil && opts.Base == "" {
		// With no usual base to compare with, what is new is what the upstream lacks.
		opts.Base = fullName(ctx, j.dir, strings.TrimPrefix(head, "refs/heads/")+"@{upstream}")
		if opts.Base != "" {
			result, err = review.Check(ctx, j.rules, opts)
		}
	}
	switch {
	case err != nil:
		return j.unjudged(ctx, head, err)
	case j.after == effectCommits && len(result.Lanes) > 0:
		return commitFirst(*result.Lanes[0].Required) // the commit would end its receipt
	case result.Gate == resolve.VerdictPass:
		return ""
	}
	var b strings.Builder
	fmt.Fprintf(&b, "%s may not be sent yet. %s\n\n", head, j.remedy(opts))
	for _, l := range result.Lanes {
		if l.Gate != resolve.VerdictPass {
			fmt.Fprintf(&b, "- %s: %s.\n", needs(*l.Required), l.Detail)
		}
	}
	if blocking := result.Blocking(); len(blocking) > 0 {
		b.WriteString("\nFirst mend what the reviewers found, and commit. To dispute a finding, add `dispute ID --reason TEXT` " +
			"to that command.\n\n" + listFindings(blocking))
	}
	return b.String()
}

// unjudged answers for a change that cannot be read, such as a first push. It may go if none of its files has a rule.
func (j judge) unjudged(ctx context.Context, head string, cause error) string {
	lanes, err := j.lanesFor(ctx, "ls-tree", "-z", "-r", "--name-only", "--end-of-options", head)
	problem := fmt.Sprintf("The change of %s cannot be judged: %s.", head, diag.From(cause)[0].Message)
	switch {
	case err != nil:
		return problem + " Check the name, and run `git fetch` if it is a remote's."
	case len(lanes) == 0:
		return ""
	default:
		return problem + " " + needs(lanes[0]) + ". Give it a base with `git fetch origin` and " +
			"`git remote set-head origin --auto`. If it has none, as on a first push, ask the user to send it."
	}
}

func needs(l resolve.RequiredLane) string {
	text := fmt.Sprintf("%s is required, since %s matches %s (%s)", l.Lane, l.Path, l.Pattern, l.Origin.Place())
	return diag.Printable(text)
}

// remedy names the review whose receipt a check with opts looks for.
func (j judge) remedy(opts review.Options) string {
	words := []string{"agentsmode", "review", "--committed"}
	add := func(flag, value string) {
		word, _ := syntax.Quote(value, syntax.LangBash) // only a NUL cannot be quoted
		words = append(words, flag, word)
	}
	if opts.Head != "HEAD" {
		add("--head", opts.Head)
	}
	if opts.Base != "" {
		add("--base", opts.Base)
	}
	tool := ", or call the `review` tool likewise"
	if j.isElsewhere {
		add("--project", j.cfg.Location().Project)
		tool = "" // the server serves the session's project
	}
	return "Run `" + strings.Join(words, " ") + "`" + tool + ", and try again once it passes."
}
