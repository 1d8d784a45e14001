package review

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
)

// Fetched is what [Fetch] has got.
type Fetched struct {
	Remote string `json:"remote"`
	// Refs names the remote's sound shares here, and Updated those of them that are new or have grown.
	Refs    []string `json:"refs"`
	Updated []string `json:"updated"`
	// Warnings has one for each share that was refused.
	Warnings diag.List `json:"warnings"`
}

// incomingRefs holds what a fetch has not looked at yet.
const incomingRefs = "refs/agentsmode-incoming/"

// Fetch gets what others have sent with [Share]. Whose entries count is judged later, by the base of each review.
// A share that is damaged, too large, or older than the one that is here is refused with a warning, and changes nothing.
//
// remote is as for Share. env is for git, and nil stands for this process's.
func Fetch(ctx context.Context, cfg *agentsmode.Config, remote string, env []string) (Fetched, error) {
	fetched, err := fetch(ctx, git.Repo{Dir: cfg.Location().Project, Env: env}.Unreplaced(), remote)
	return fetched, fault.OrCancel(ctx, err)
}

func fetch(ctx context.Context, repo git.Repo, remote string) (Fetched, error) {
	if repo.Dir == "" {
		return Fetched{}, fault.BadRequest("there is no project to fetch into", "run it in a git repository, or name the project")
	}
	remote, err := chooseRemote(ctx, repo, remote)
	if err != nil {
		return Fetched{}, err
	}
	err = repo.Fetch(ctx, remote, "+"+sharedRefs+"*:"+incomingRefs+"*")
	if err != nil {
		return Fetched{}, err
	}
	incoming, err := commitsUnder(ctx, repo, incomingRefs)
	if err != nil {
		return Fetched{}, err
	}
	held, err := commitsUnder(ctx, repo, sharedRefs)
	if err != nil {
		return Fetched{}, err
	}

	fetched := Fetched{Remote: remote, Refs: []string{}, Updated: []string{}, Warnings: diag.List{}}
	before := maps.Clone(held)
	var updates strings.Builder
	for _, name := range slices.Sorted(maps.Keys(incoming)) {
		fmt.Fprintln(&updates, "delete", name)
		commit, there := incoming[name], sharedRefs+strings.TrimPrefix(name, incomingRefs)
		ref, flaw := there, ""
		if commit == "" || held[there] != commit {
			ref, flaw, err = inspect(ctx, repo, commit, held)
		}
		switch {
		case err != nil:
			return Fetched{}, err
		case flaw != "":
			warning := diag.Warningf(diag.CodeInvalidValue, "the share %s is refused, since %s", there, flaw)
			fetched.Warnings = append(fetched.Warnings, warning.WithRemedy("have its owner share again, and delete that ref from "+remote))
		default:
			held[ref], fetched.Refs = commit, append(fetched.Refs, ref)
		}
	}
	slices.Sort(fetched.Refs)
	fetched.Refs = slices.Compact(fetched.Refs)
	for _, ref := range fetched.Refs {
		if held[ref] != before[ref] {
			fmt.Fprintln(&updates, "update", ref, held[ref])
			fetched.Updated = append(fetched.Updated, ref)
		}
	}
	_, err = repo.Pipe(ctx, updates.String(), "update-ref", "--stdin")
	return fetched, err
}

// inspect returns the ref that a list is to have here, or else what is wrong with it.
func inspect(ctx context.Context, repo git.Repo, commit string, held map[string]string) (ref, flaw string, err error) {
	const largestCommit = 64 << 10
	if commit == "" || repo.Sizes(ctx, []string{commit})[0] > largestCommit {
		return "", "it is no signed list of reviews", nil
	}
	signed, err := repo.Verify(ctx, "", []string{commit})
	if err != nil {
		return "", "", err
	}
	h, isList := parseHeader(signed[0].Message)
	if !isList {
		return "", "it is no signed list of reviews, or a later release wrote it", nil
	}
	files, err := repo.List(ctx, commit)
	if err != nil {
		return "", "", err
	}
	ref = h.ref(signed[0].Key)
	var before header
	if held[ref] != "" {
		object, _ := repo.Pipe(ctx, "", "cat-file", "commit", held[ref]) // a damaged one may be replaced
		_, message, _ := strings.Cut(object, "\n\n")
		before, _ = parseHeader(message)
	}
	switch {
	case sizeOfList(ctx, repo, files) > maxShare:
		flaw = fmt.Sprintf("it is larger than %d MiB", maxShare>>20)
	case signed[0].Key == "":
		flaw = "its signature does not hold, or ssh-keygen is not installed"
	case h.Sequence < before.Sequence:
		flaw = "it is older than the one that is here"
	}
	return ref, flaw, nil
}
