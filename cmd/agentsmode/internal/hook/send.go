package hook

import (
	"cmp"
	"slices"
	"strings"
)

// send is one push or pull request, as its command has it. Any of its words may be unknown.
type send struct {
	kind  kind
	dir   string
	after effect
	// refspecs is empty where git's settings choose. A pull request has its branch here.
	refspecs []string

	remote     string
	settings   []string // from git -c
	skipsGuard bool

	// refusal is set, and nothing else, for a command that no agent may run.
	refusal string

	// These are a pull request's: its base, and whether the command has pushed before it.
	base        string
	followsPush bool
}

type kind uint8

const (
	kindPush kind = iota
	kindPullRequest
	kindTampering // it is judged only for skipping git's guard
)

func (s send) isWrittenOut() bool {
	return isKnown(s.dir + s.base + s.remote + strings.Join(s.refspecs, ""))
}

var (
	// lookers leave the branches, the tags and the working tree alone.
	lookers = []string{
		"add", "status", "diff", "log", "show", "rev-parse", "rev-list", "ls-files", "ls-remote", "remote", "config",
		"describe", "merge-base", "grep", "blame", "shortlog", "show-ref", "for-each-ref", "cat-file", "reflog", "lfs",
		"version", "--version", "help", "check-ignore", "ls-tree", "cherry", "range-diff",
	}
	// listers do so unless they make a name or move one.
	listers    = []string{"branch", "tag"}
	listerOnly = []string{
		"-l", "--list", "--contains", "--merged", "--no-merged", "--points-at", "-d", "-D", "--delete", "-u",
	}
	// editors change only files.
	editors = []string{"restore", "rm", "mv", "apply", "stash", "clean"}

	gitValued  = []string{"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"}
	pushValued = []string{"-o", "--push-option", "--repo", "--receive-pack", "--exec", "--recurse-submodules"}
	ghValued   = []string{
		"-B", "--base", "-H", "--head", "-R", "--repo", "-t", "--title", "-b", "--body", "-F", "--body-file",
		"-T", "--template", "-a", "--assignee", "-l", "--label", "-m", "--milestone", "-p", "--project",
		"-r", "--reviewer", "--recover",
	}
)

func (r *reader) git(args []string) {
	s := send{dir: r.dir, after: r.effect, skipsGuard: r.hasSwitchedHooks}
	if _, isRedirected := r.lookup("GIT_DIR"); isRedirected {
		s.dir = unknown
	}
	for len(args) > 1 && strings.HasPrefix(args[0], "-") {
		flag, value, hasValue := strings.Cut(args[0], "=")
		args = args[1:]
		if !hasValue && slices.Contains(gitValued, flag) {
			value = args[0]
			args = args[1:]
		}
		s.skipsGuard = s.skipsGuard || flag != "-C" && isHooksPath(value)
		switch flag {
		case "-C":
			s.dir = join(s.dir, value)
		case "-c":
			s.settings = append(s.settings, value)
		case "--git-dir":
			s.dir = unknown
		case "--help", "-h":
			return
		}
	}
	if len(args) == 0 {
		return
	}
	if args[0] == "push" {
		r.push(s, args[1:])
	} else {
		r.noteTampering(s, args[0], args[1:])
		r.otherGit(args[0], args[1:])
	}
}

// otherGit notes what a git command does to a later push.
func (r *reader) otherGit(verb string, args []string) {
	flags, operands := parseArgs(args)
	isRefspec := func(word string) bool { return strings.Contains(word, ":") }
	isPushSetting := func(word string) bool {
		return strings.HasPrefix(word, "push.") || strings.HasPrefix(word, "remote.")
	}
	switch {
	case (verb == "stash" || verb == "worktree") && slices.Equal(operands, []string{"list"}):
	case verb == "config" && len(operands) > 1 && slices.ContainsFunc(operands, isPushSetting):
		r.effect = effectUnknown
	case slices.Contains(editors, verb), verb == "add" && flags.has("-f", "--force"):
		r.hasWritten = true
	case slices.Contains(lookers, verb):
	case slices.Contains(listers, verb) && (len(operands) == 0 || flags.has(listerOnly...)):
	case verb == "fetch" && !slices.ContainsFunc(operands, isRefspec):
	case verb == "commit" && !r.hasWritten:
		r.effect = max(r.effect, effectCommits)
	default:
		r.effect = effectUnknown
	}
}

func (r *reader) push(s send, args []string) {
	flags, operands := parseArgs(args, pushValued...)
	flags.complete("--all", "--branches", "--mirror", "--tags", "--dry-run", "--no-dry-run", "--delete", "--no-verify")
	if flags.has("-n", "--dry-run") && !flags.has("--no-dry-run") || flags.has("-d", "--delete", "-h", "--help") {
		return
	}
	s.remote, s.skipsGuard = flags["--repo"], s.skipsGuard || flags.has("--no-verify")
	if len(operands) > 0 {
		s.remote = operands[0]
		operands = operands[1:]
	}
	if flags.has("--mirror") {
		s.refspecs = append(s.refspecs, allRefs)
	}
	if flags.has("--all", "--branches") {
		s.refspecs = append(s.refspecs, allBranches)
	}
	if flags.has("--tags") {
		s.refspecs = append(s.refspecs, allTags)
	}
	for i, operand := range operands {
		if operand != "tag" || i == len(operands)-1 { // "tag v1" names v1
			s.refspecs = append(s.refspecs, operand)
		}
	}
	if len(s.refspecs) == 0 || len(parseRefspecs(s.refspecs)) > 0 {
		r.sends = append(r.sends, s)
	}
}

const allRefs, allBranches, allTags = "refs/*", "refs/heads/*", "refs/tags/*"

// refspec has no destination if git is to choose it.
type refspec struct{ source, destination string }

// parseRefspecs leaves out those that delete or exclude.
func parseRefspecs(texts []string) (specs []refspec) {
	for _, text := range texts {
		source, destination, hasColon := strings.Cut(strings.TrimPrefix(text, "+"), ":")
		switch {
		case source == "" && destination == "" && hasColon:
			specs = append(specs, refspec{allBranches, ""})
		case source == "@":
			specs = append(specs, refspec{"HEAD", destination})
		case source != "" && source[0] != '^':
			specs = append(specs, refspec{source, destination})
		}
	}
	return specs
}

func (r *reader) gh(args []string) {
	flags, operands := parseArgs(args, ghValued...)
	if len(operands) < 2 || operands[0] != "pr" || flags.has("-h", "--help") {
		return
	}
	switch operands[1] {
	case "create", "new":
		head := cmp.Or(flags.value("-H", "--head"), "HEAD")
		branch := head[strings.IndexByte(head, ':')+1:] // without the owner of a fork
		r.sends = append(r.sends, send{
			kind: kindPullRequest, dir: r.dir, after: r.effect, refspecs: []string{branch}, base: flags.value("-B", "--base"),
			followsPush: slices.ContainsFunc(r.sends, func(s send) bool { return s.kind == kindPush }),
		})
	case "checkout", "merge":
		r.effect = effectUnknown
	}
}
