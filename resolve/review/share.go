package review

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/resolve/finding"
	"github.com/agentsmode/agents-mode/resolve/ledger"
)

// Shared is what [Share] has sent.
type Shared struct {
	Remote string `json:"remote"`
	// Ref is where the remote has it. It is empty if there was nothing to send.
	Ref string `json:"ref"`
	// Key is the fingerprint of the key that signed it.
	Key string `json:"key"`
	// These count the reviewers' answers, those of them that are to a dispute, and what a person dismissed or took back.
	Opinions   int `json:"opinions"`
	Disputes   int `json:"disputes"`
	Dismissals int `json:"dismissals"`
	// Findings holds all that the entries tell of. The status says which are withdrawn or dismissed.
	Findings []finding.Finding `json:"findings"`
	Warnings diag.List         `json:"warnings"`
}

// Share sends the record of a change to a remote, under refs/agentsmode/, signed with the user's SSH key for git.
// That is each entry that was made here on any state of the branch, whatever its verdict, and never a fetched one.
// If remote is empty, it is origin, or the only one.
//
// It is an error with [diag.CodeDenied] if the environment in opts shows that an agent is calling.
func Share(ctx context.Context, cfg *agentsmode.Config, remote string, opts Options) (Shared, error) {
	err := refuseAgent(opts, "sign and share reviews", "ask the user to run `agentsmode review share`")
	if err != nil {
		return Shared{}, err
	}
	r, err := prepare(ctx, cfg, opts, modeAnswer)
	if err != nil {
		return Shared{}, err
	}
	shared, err := r.share(ctx, remote)
	return shared, fault.OrCancel(ctx, err)
}

// ownList is what the state folder keeps of a clone's list on one remote. The ref would not do: a fetch can move that.
type ownList struct {
	Version int `json:"version"`
	header
	Commit string `json:"commit"`
}

func (r *review) share(ctx context.Context, remote string) (Shared, error) {
	repo := r.subject.Repo
	remote, err := chooseRemote(ctx, repo, remote)
	if err != nil {
		return Shared{}, err
	}
	shared := Shared{Remote: remote, Findings: []finding.Finding{}, Warnings: diag.List{}}
	files, err := r.ownEntries(ctx, &shared)
	if err != nil || len(files) == 0 {
		return shared, err
	}

	url, _ := repo.Run(ctx, "remote", "get-url", "--push", "--", remote) // it fails for a URL
	state := statefile.File[ownList]{State: r.cfg.Location().State, Kind: "shares", Name: statefile.Hash(r.subject.GitDir, cmp.Or(url, remote))}
	if state.State == "" {
		return shared, safefile.NoState()
	}
	release, err := safefile.Hold(ctx, state.Path()+".lock")
	if err != nil {
		return shared, err
	}
	defer release()
	list, err := state.Read()
	if err != nil {
		return shared, err
	}
	list, err = r.nextList(ctx, list, files, &shared)
	if err != nil {
		return shared, err
	}
	// The ref keeps the commit from git's pruning, and the next share goes on from it.
	_, err = repo.Run(ctx, "update-ref", shared.Ref, list.Commit)
	if err != nil {
		return shared, err
	}
	err = state.Update(ctx, func() (ownList, error) { return list, nil })
	if err != nil {
		return shared, err
	}
	_, err = repo.WithConfig("remote."+remote+".mirror=false").Run(ctx,
		"push", "--quiet", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", "--", remote, "+"+list.Commit+":"+shared.Ref)
	return shared, err
}

// nextList returns what is to be sent. It goes under a new name if the remote has something else under the old
// one than was sent from here, as after a backup was restored. That may hold entries which this clone lacks.
func (r *review) nextList(ctx context.Context, last ownList, files map[string][]json.RawMessage, shared *Shared) (ownList, error) {
	list, err := r.extend(ctx, last, files)
	if err != nil {
		return list, err
	}
	err = r.checkSignature(ctx, list, shared)
	if err != nil {
		return list, err
	}
	there, err := r.subject.Repo.Run(ctx, "ls-remote", "--", shared.Remote, shared.Ref)
	if err != nil || there == "" || strings.HasPrefix(there, last.Commit) {
		return list, err
	}
	last.ID, shared.Warnings = ledger.NewRunID(), diag.List{}
	return r.nextList(ctx, last, files, shared)
}

// extend returns a list with more entries, and signed. It begins a new one where the old is gone or full.
func (r *review) extend(ctx context.Context, list ownList, files map[string][]json.RawMessage) (ownList, error) {
	repo := r.subject.Repo.Unreplaced()
	identity, err := r.identity(ctx)
	if err != nil {
		return list, err
	}
	tree, err := repo.List(ctx, list.Commit)
	if err != nil || list.Repository != identity {
		list, tree = ownList{Version: statefile.Version, header: header{Repository: identity, ID: ledger.NewRunID()}}, map[string]git.Entry{}
	}
	err = storeFiles(ctx, repo, tree, files)
	switch {
	case err != nil:
		return list, err
	case sizeOfList(ctx, repo, tree) <= maxShare:
	case list.Commit != "":
		return r.extend(ctx, ownList{}, files)
	default:
		return list, diag.Errorf(diag.CodeLimit, "the record of this branch is larger than %d MiB", maxShare>>20).
			WithRemedy("to share only its last state, run this on a detached HEAD")
	}
	id, err := repo.MakeTree(ctx, tree)
	if err != nil {
		return list, err
	}
	list.Sequence++
	list.Commit, err = repo.Sign(ctx, id, list.String())
	if git.ExitCode(err) > 0 {
		refusal := diag.From(err)[0]
		refusal.Message = "the reviews cannot be signed: " + refusal.Message
		return list, refusal.WithRemedy("name your SSH key, as in `git config user.signingKey ~/.ssh/id_ed25519.pub`, and set user.name and user.email")
	}
	return list, err
}

func (r *review) identity(ctx context.Context) (string, error) {
	isShallow, err := r.subject.Repo.IsShallow(ctx)
	if err == nil && isShallow {
		err = fault.BadRequest("a shallow clone lacks the first commit, by which a share names its repository", "run `git fetch --unshallow`")
	}
	if err != nil {
		return "", err
	}
	return identityOf(ctx, r.subject.Repo, cmp.Or(r.team.signers.ref, "HEAD"))
}

// storeFiles adds lines to the files of a tree. What was shared stays, even if the store has pruned it since.
func storeFiles(ctx context.Context, repo git.Repo, tree map[string]git.Entry, files map[string][]json.RawMessage) error {
	for _, key := range slices.Sorted(maps.Keys(files)) {
		name := fileOf(key)
		var text string
		var err error
		if tree[name].ID != "" {
			text, err = repo.Pipe(ctx, "", "cat-file", "blob", tree[name].ID)
		}
		if err != nil {
			return err
		}
		content := []byte(text)
		for _, line := range files[key] {
			if !bytes.Contains(content, line) {
				content = append(append(content, line...), '\n')
			}
		}
		tree[name], err = repo.Store(ctx, "", content)
		if err != nil {
			return err
		}
	}
	return nil
}

// checkSignature names the list by its key, and warns if the team does not list that.
func (r *review) checkSignature(ctx context.Context, list ownList, shared *Shared) error {
	allowed, err := r.team.signers.read(ctx, r.subject.Repo)
	if err != nil {
		return err
	}
	signed, err := r.subject.Repo.Verify(ctx, allowed, []string{list.Commit})
	if err != nil {
		return err
	}
	if signed[0].Key == "" {
		return diag.Errorf(diag.CodeFailed, "git cannot verify the signature that it has just made").
			WithRemedy("install OpenSSH 8.8 or later, and check the options of your line in the file of signers")
	}
	shared.Key, shared.Ref = signed[0].Key, list.ref(signed[0].Key)
	if signed[0].Signer == "" {
		why := r.team.signers.unlisted()
		shared.Warnings = append(shared.Warnings, diag.Warningf(diag.CodeUntrusted, "nobody will count this share yet, since %s", why.cause).WithRemedy(why.remedy))
	}
	return nil
}
