package review

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
)

// Push is what is about to go to a remote.
type Push struct {
	// Remote is its name, or else its URL.
	Remote string
	// URL is where it is asked what it has. If that is empty or does not answer, the last fetch tells.
	URL  string
	Refs []PushedRef
	// IsPullRequest says that each ref is proposed for its Destination, and does not replace it.
	IsPullRequest bool
}

// PushedRef is one line of what git tells a pre-push hook.
type PushedRef struct {
	// Source is the ref or the revision that is sent.
	Source string
	// Destination is a full name, such as "refs/heads/main". If it is empty, it is the remote's default branch.
	Destination string
	// New and Old are the hashes that the destination is to have, and has. Each is looked up if it is empty.
	New, Old string
}

// CheckPush returns a denial for each ref that adds something which needs a review and lacks one.
// It calls no provider. Only the lanes with required paths count, in each project of the repository that opts lead to.
//
// An error means that it cannot tell, so the push should not go. Where no path is required, there is
// none, unless a policy does not load or git fails. Work that the loop has saved never goes: that is [diag.CodeUnsafe].
func CheckPush(ctx context.Context, opts agentsmode.Options, push Push) ([]Denial, error) {
	denials, err := checkPush(ctx, opts, push)
	return denials, fault.OrCancel(ctx, err)
}

func checkPush(ctx context.Context, opts agentsmode.Options, push Push) ([]Denial, error) {
	own, err := agentsmode.Load(opts)
	if err != nil || len(push.Refs) == 0 {
		return nil, err
	}
	if own.Location().Project == "" {
		return nil, fault.BadRequest("there is no project to push from", "run it in a git repository, or name the project")
	}
	repo := git.Repo{Dir: own.Location().Project, Env: opts.Env}.Unreplaced()
	err = keepSavedWork(ctx, repo, push)
	if err != nil {
		return nil, err
	}
	to, err := findRemote(ctx, repo, push)
	if err != nil {
		return nil, err
	}
	for _, base := range to.bases(push) {
		guards, err := guardsOf(ctx, opts, own, to, base)
		if err != nil {
			return nil, err
		}
		denials, err := denialsOf(ctx, guards, to, push)
		if err != nil || len(denials) > 0 {
			return denials, err
		}
	}
	return nil, nil
}

func denialsOf(ctx context.Context, guards []guard, to remote, push Push) ([]Denial, error) {
	if len(guards) == 0 {
		return nil, nil
	}
	var denials []Denial
	for _, ref := range push.Refs {
		d, err := to.deliveryOf(ctx, ref, push.IsPullRequest)
		if errors.Is(err, errNoCode) {
			continue
		}
		if err != nil {
			return nil, err
		}
		for _, g := range guards {
			denial, err := g.judge(ctx, d)
			if err != nil {
				return nil, err
			}
			if denial != nil {
				denials = append(denials, *denial)
			}
		}
	}
	return denials, nil
}

// keepSavedWork refuses what the loop has saved of a person's uncommitted work, which may hold secrets.
func keepSavedWork(ctx context.Context, repo git.Repo, push Push) error {
	saved, err := repo.Run(ctx, "for-each-ref", "--count=1", change.SavedRefs)
	if err != nil || saved == "" {
		return err
	}
	for _, ref := range push.Refs {
		holder := ref.Source
		if !strings.HasPrefix(holder, change.SavedRefs) {
			holder, _ = change.SavedIn(ctx, repo, cmp.Or(ref.New, ref.Source)) // what is no commit holds none
		}
		if holder != "" {
			return diag.Errorf(diag.CodeUnsafe, "this push would send %s, which holds work that was saved before an agent's turn", holder).
				WithRemedy("push only branches and tags, and take files out of it with `git restore`; or drop it with `git update-ref -d " + holder + "`")
		}
	}
	return nil
}
