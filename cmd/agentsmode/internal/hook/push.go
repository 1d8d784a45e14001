package hook

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/review"
)

const requirementsKey = "externalRequirements"

const (
	pushApart = "This command may change what it sends before it sends it, so that cannot be judged yet. " +
		"None of it was run. Run its earlier steps first, and then the push or the pull request as a command of its own."
	writeItOut = "Its folder or its branch cannot be told from this command. Write them out, in a command of its own."
	keepGuard  = "This command would skip or change the pre-push hook that guards this repository. Push plainly: " +
		"if a review is needed, the hook says what to run. If that does not serve, ask the user."
	likewise = "The `review` tool does the same, with `folder` for --project.\n"
)

func beforeCommand(ctx context.Context, opts agentsmode.Options, e event) (output, error) {
	input, err := decode[struct{ Command string }](e.Input)
	if err != nil {
		return output{}, err
	}
	if isTooLarge(input.Command) {
		return output{}, diag.Errorf(diag.CodeLimit,
			"the command has more than %d KiB or %d brackets", maxCommand>>10, maxBrackets).
			WithRemedy("push in a command of its own")
	}
	read := readCommand
	if e.Tool == "PowerShell" {
		read = readPowerShell
	}
	for _, s := range read(input.Command, opts.Dir) {
		reason := objection(ctx, opts, s)
		if reason != "" {
			return denial(reason), nil
		}
	}
	return output{}, nil
}

// objection returns why s must not run, or "".
func objection(ctx context.Context, opts agentsmode.Options, s send) string {
	if s.refusal != "" {
		return s.refusal
	}
	info, err := os.Stat(s.dir)
	if err == nil && info.IsDir() {
		opts.Dir = s.dir
	} else {
		s.dir = unknown // perhaps the command makes it
	}
	cfg, err := agentsmode.Load(opts)
	if err != nil && s.kind != kindTampering {
		return unreadable(err)
	}
	if err != nil || cfg.Location().Project == "" {
		return ""
	}
	guard, err := review.FindGuard(ctx, cfg, opts.Env)
	if err != nil && isKnown(s.dir) {
		return "" // it is no repository, and git says so
	}
	reason := objectionToSend(ctx, opts, s, guard)
	if reason != "" && !guard.Installed && (s.after != effectNone || !s.isWrittenOut()) {
		reason += " With `agentsmode hook install`, git judges a push as it happens."
	}
	return reason
}

func objectionToSend(ctx context.Context, opts agentsmode.Options, s send, guard review.Guard) string {
	isGuarded := guard.Installed && s.kind == kindPush // git sees no pull request
	switch {
	case guard.Installed && s.skipsGuard:
		return keepGuard
	case s.kind == kindTampering, isGuarded && (s.after != effectNone || !s.isWrittenOut()):
		return ""
	case s.after == effectUnknown:
		return underRules(ctx, opts, func(*agentsmode.Config) string { return pushApart })
	case !s.isWrittenOut():
		return underRules(ctx, opts, func(*agentsmode.Config) string { return writeItOut })
	}
	reason := objectionToRefs(ctx, opts, s, isGuarded)
	if reason == "" && s.after == effectCommits {
		return underRules(ctx, opts, func(rules *agentsmode.Config) string { return objectionToCommit(ctx, rules, opts.Env) })
	}
	return reason
}

func objectionToRefs(ctx context.Context, opts agentsmode.Options, s send, isGuarded bool) string {
	f, err := s.readFacts(ctx, opts.Env)
	if err != nil {
		return unjudged(err)
	}
	push, err := f.push(ctx, s)
	if err != nil {
		return unjudged(err)
	}
	denials, err := review.CheckPush(ctx, opts, push)
	if isGuarded && (err != nil || f.remotes[push.Remote].Default == "") {
		return "" // the guard asks the remote, and so knows more
	}
	if err != nil {
		return unjudged(err)
	}
	var texts []string
	for _, d := range denials {
		texts = append(texts, d.String()+likewise)
	}
	if len(texts) > 0 && s.after == effectCommits {
		return pushApart + " In between, have the commit reviewed.\n\n" + texts[0]
	}
	return strings.Join(texts, "\n")
}

func unjudged(err error) string {
	return "Nobody can tell whether this change needs a review, so it may not be sent. Mend this, or tell the user.\n\n" + diag.From(err).Text()
}

func unreadable(err error) string {
	return "The policy does not load, so nobody can tell whether this change needs a review. " +
		"Mend the file, or tell the user.\n\n" + diag.From(err).Text()
}

// underRules returns the first objection under the rules of the folder's project, or of
// the one at the top of its repository. A project with no required paths has none.
func underRules(ctx context.Context, opts agentsmode.Options, objection func(rules *agentsmode.Config) string) string {
	at, _ := git.Repo{Dir: opts.Dir, Env: opts.Env}.Locate(ctx, "") // outside a repository the folder is the top
	for _, dir := range slices.Compact([]string{opts.Dir, filepath.Join(opts.Dir, at.Up)}) {
		opts.Dir = dir
		rules, err := agentsmode.Load(opts)
		if err == nil {
			rules, err = review.Policy(ctx, rules, "")
		}
		if errors.Is(err, diag.CodeBadRequest) { // the branch has made this folder a project
			continue
		}
		if err != nil {
			return unreadable(err)
		}
		leaves := rules.Leaves(requirementsKey)
		i := slices.IndexFunc(leaves, func(l agentsmode.Leaf) bool { return strings.HasSuffix(l.Key, ".paths") && l.Value != "[]" })
		if i < 0 {
			continue
		}
		reason := objection(rules)
		if reason != "" {
			return fmt.Sprintf("Some paths need a review before they are sent (%s). %s", leaves[i].Place(), reason)
		}
	}
	return ""
}

// objectionToCommit looks at all that a commit could take: what is staged, edited or new.
func objectionToCommit(ctx context.Context, rules *agentsmode.Config, env []string) string {
	repo := git.Repo{Dir: rules.Location().Project, Env: env}
	staged, errStaged := repo.Run(ctx, "diff", "-z", "--cached", "--name-only", "--no-renames", "--relative")
	others, errOthers := repo.Run(ctx, "ls-files", "-z", "--modified", "--others", "--exclude-standard")
	lanes := resolve.RequiredLanes(rules, git.Fields(staged+others))
	switch {
	case len(lanes) > 0:
		return diag.Printable(fmt.Sprintf("%s is such a path. %s", lanes[0].Path, pushApart))
	case errStaged != nil || errOthers != nil:
		return pushApart
	default:
		return ""
	}
}
