package review

import (
	"context"

	"github.com/agentsmode/agents-mode/internal/git"
)

// remote is where a push goes.
type remote struct {
	git.Remote
	repo git.Repo
	// fetched is the remote as the last fetch left it. Unless url is empty, Remote is what that has now.
	fetched git.Remote
	url     string
	// upstream is the tip of the default branch that this one is a fork of, or "".
	upstream string
}

func findRemote(ctx context.Context, repo git.Repo, push Push) (remote, error) {
	remotes, err := repo.Remotes(ctx, false)
	if err != nil {
		return remote{}, err
	}
	to := remote{repo: repo, fetched: remotes[push.Remote]}
	to.fetched.Name = push.Remote
	to.Remote = to.fetched
	if push.URL != "" {
		now, err := repo.Ask(ctx, push.Remote, push.URL)
		if err == nil {
			to.Remote, to.url = now, push.URL
		}
	}
	if upstream := remotes[git.Upstream]; push.Remote != git.Upstream {
		to.upstream = upstream.Tips[upstream.Default]
	}
	return to, ctx.Err()
}

// bases returns the refs whose rules count: a pull request's own, and that of the default branch, or "" if there is none.
func (to remote) bases(push Push) []string {
	var bases []string
	for _, ref := range push.Refs {
		if push.IsPullRequest && to.Tips[ref.Destination] != "" && ref.Destination != to.Default {
			bases = append(bases, to.refOf(ref.Destination))
		}
	}
	return append(bases, to.refOf(to.Default))
}

// refOf names the tip of a branch there: by the ref that follows it, unless that is behind.
func (to remote) refOf(branch string) string {
	tip := to.Tips[branch]
	if tip != "" && tip == to.fetched.Tips[branch] {
		return to.Tracking(branch)
	}
	return tip
}

// stillHas reports whether a commit is in the history of a branch there. It fetches that, if we lack its tip.
func (to remote) stillHas(ctx context.Context, branch, commit string) bool {
	has, err := to.repo.Contains(ctx, to.Tips[branch], commit)
	if err != nil && to.url != "" && to.repo.Fetch(ctx, to.url, branch) == nil {
		has, _ = to.repo.Contains(ctx, to.Tips[branch], commit) // what cannot be told is no start
	}
	return has
}
