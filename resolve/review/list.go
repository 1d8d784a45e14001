package review

import (
	"context"
	"fmt"
	"strings"

	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/phrase"
	"github.com/agentsmode/agents-mode/internal/statefile"
)

// A list is all that one clone has shared with a remote. It is a signed commit with no parent, under a ref of its
// own, so that nobody's share replaces another's. Its tree has a file of JSON Lines for each record.
const (
	sharedRefs = "refs/agentsmode/"
	maxShare   = 16 << 20
)

// header is a list's commit message.
type header struct {
	// Repository is the hash of its first commit, which a fork has too.
	Repository string `json:"repository"`
	ID         string `json:"id"`
	// Sequence grows with each share.
	Sequence int `json:"sequence"`
}

const headerFormat = "Shared reviews\n\nFormat: 1\nRepository: %s\nList: %s\nSequence: %d\n"

func (h header) String() string { return fmt.Sprintf(headerFormat, h.Repository, h.ID, h.Sequence) }

// parseHeader takes only the exact message, so that no other commit of a signer's can pass for a list.
func parseHeader(message string) (h header, isList bool) {
	_, err := fmt.Sscanf(message, headerFormat, &h.Repository, &h.ID, &h.Sequence)
	return h, err == nil && h.String() == message
}

// ref names a list by what is signed, so that no other key can take its place.
func (h header) ref(key string) string { return sharedRefs + "reviews/" + statefile.Hash(key, h.ID) }

// fileOf returns the name that a record has in a list.
func fileOf(key string) string { return strings.ReplaceAll(key, "/", "-") + ".jsonl" }

// identityOf returns what [header.Repository] is for the history of a ref.
func identityOf(ctx context.Context, repo git.Repo, ref string) (string, error) {
	return repo.Unreplaced().Run(ctx, "rev-list", "--first-parent", "--max-parents=0", "--end-of-options", ref, "--")
}

// sizeOfList returns the bytes of a list's files.
func sizeOfList(ctx context.Context, repo git.Repo, files map[string]git.Entry) (bytes int) {
	var ids []string
	for _, f := range files {
		ids = append(ids, f.ID)
	}
	for _, size := range repo.Sizes(ctx, ids) {
		bytes += size
	}
	return bytes
}

// chooseRemote returns the one that was named, or else origin, or else the only one.
func chooseRemote(ctx context.Context, repo git.Repo, named string) (string, error) {
	if named != "" {
		return named, nil
	}
	names, err := repo.Lines(ctx, "remote")
	for _, name := range names {
		if name == "origin" || len(names) == 1 {
			return name, nil
		}
	}
	switch {
	case err != nil:
		return "", err
	case len(names) == 0:
		return "", fault.BadRequest("this repository has no remote", "add one with `git remote add`, or give a URL")
	default:
		return "", fault.BadRequest("this repository has several remotes, and no origin", "name one of: "+phrase.List(names))
	}
}
