package hook

import (
	"cmp"
	"slices"
	"strings"
)

// send is one push or pull request, as its command has it. Any of its words may be unknown.
type send struct {
	dir   string
	after effect
	// refspecs is empty where git's settings choose. A pull request has its branch here.
	refspecs []string

	remote   string
	settings []string // from git -c

	// refusal is set, and nothing else, for a command that no agent may run.
	refusal string

	isPullRequest bool
	base          string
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
	s := send{dir: r.dir, after: r.effect}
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
	flags.complete("--all", "--branches", "--mirror", "--tags", "--dry-run", "--no-dry-run", "--delete")
	if flags.has("-n", "--dry-run") && !flags.has("--no-dry-run") || flags.has("-d", "--delete", "-h", "--help") {
		return
	}
	s.remote = flags["--repo"]
	if len(operands) > 0 {
		s.remote = operands[0]
		operands = operands[1:]
	}
	if flags.has("--all", "--branches", "--mirror") {
		s.refspecs = append(s.refspecs, allBranches)
	}
	if flags.has("--tags", "--mirror") {
		s.refspecs = append(s.refspecs, allTags)
	}
	for i, operand := range operands {
		if operand != "tag" || i == len(operands)-1 { // "tag v1" names v1
			s.refspecs = append(s.refspecs, operand)
		}
	}
	if len(s.refspecs) == 0 || len(sourcesOf(s.refspecs)) > 0 {
		r.sends = append(r.sends, s)
	}
}

const allBranches, allTags = "refs/heads/*", "refs/tags/*"

// sourcesOf returns the refs and patterns that refspecs send. One that deletes or excludes has none.
func sourcesOf(refspecs []string) (sources []string) {
	for _, refspec := range refspecs {
		source, destination, hasColon := strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
		switch {
		case source == "" && destination == "" && hasColon:
			sources = append(sources, allBranches)
		case source == "@":
			sources = append(sources, "HEAD")
		case source != "" && source[0] != '^':
			sources = append(sources, source)
		}
	}
	return sources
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
			dir: r.dir, after: r.effect, refspecs: []string{branch},
			isPullRequest: true, base: flags.value("-B", "--base"),
		})
	case "checkout", "merge":
		r.effect = effectUnknown
	}
}
