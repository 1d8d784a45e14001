package review

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

// team reads the lists that have been fetched into a repository. It verifies only those that have something new to say.
type team struct {
	repo    git.Repo
	commits []string
	signers signers

	mu         sync.Mutex
	files      map[string][]record.Record // by key, one for each commit
	standing   map[string]standing        // by commit
	passedOver map[record.ID]distrust
}

// standing has a signer, or else says why a list does not count.
type standing struct {
	signer string
	why    distrust
}

type distrust struct{ cause, remedy string }

func findTeam(ctx context.Context, repo git.Repo) (*team, error) {
	t := &team{repo: repo, files: map[string][]record.Record{}, standing: map[string]standing{}, passedOver: map[record.ID]distrust{}}
	lists, err := commitsUnder(ctx, repo, sharedRefs)
	t.commits = slices.Compact(slices.Sorted(maps.Values(lists)))
	t.commits = slices.DeleteFunc(t.commits, func(commit string) bool { return commit == "" })
	return t, err
}

// commitsUnder returns the objects of some refs, by their names. That is "" for one that is no commit.
func commitsUnder(ctx context.Context, repo git.Repo, prefix string) (map[string]string, error) {
	lines, err := repo.Lines(ctx, "for-each-ref", "--format=%(refname) %(if:equals=commit)%(objecttype)%(then)%(objectname)%(end)", prefix)
	commits := map[string]string{}
	for _, line := range lines {
		ref, commit, _ := strings.Cut(line, " ")
		commits[ref] = commit
	}
	return commits, err
}

// addTo returns a record with the entries that listed keys have shared under its key. A nil team has none.
func (t *team) addTo(ctx context.Context, own record.Record, key string) (record.Record, error) {
	if t == nil || len(t.commits) == 0 {
		return own, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	files, err := t.read(ctx, key)
	if err != nil {
		return nil, err
	}
	news := map[string]record.Record{}
	for i, commit := range t.commits {
		if entries := files[i].NotIn(own); len(entries) > 0 {
			news[commit] = entries
		}
	}
	err = t.verify(ctx, slices.Collect(maps.Keys(news)))
	all := own
	for commit, entries := range news {
		for _, e := range entries {
			if e.Signer = t.standing[commit].signer; e.Signer != "" {
				all = append(all, e)
			} else {
				t.passedOver[e.ID] = t.standing[commit].why
			}
		}
	}
	for _, e := range all {
		delete(t.passedOver, e.ID)
	}
	return record.Merge(all), err
}

func (t *team) read(ctx context.Context, key string) ([]record.Record, error) {
	err := t.readAll(ctx, []string{key})
	return t.files[key], err
}

// readAll takes one process for all the keys that have not been read.
func (t *team) readAll(ctx context.Context, keys []string) error {
	keys = slices.DeleteFunc(keys, func(key string) bool { return t.files[key] != nil })
	if len(keys) == 0 {
		return nil
	}
	var names []string
	for _, key := range keys {
		for _, commit := range t.commits {
			names = append(names, commit+":"+fileOf(key))
		}
	}
	contents, err := t.repo.Read(ctx, names, maxShare)
	if err != nil {
		return err
	}
	for i, content := range contents {
		key := keys[i/len(t.commits)]
		t.files[key] = append(t.files[key], record.Decode(linesOf(content)))
	}
	return nil
}

// digestsHolding returns those of the shared states, under any name or none, that have a file as a subject has it.
// Nothing is verified yet. keyOf says where the record of each is, which is read ahead.
func (t *team) digestsHolding(ctx context.Context, subject change.Subject, keyOf func(digest string) string) ([]string, error) {
	var patterns strings.Builder
	for _, f := range subject.Files {
		if f.After != "" {
			fmt.Fprintln(&patterns, f.After)
		}
	}
	if len(t.commits) == 0 || patterns.Len() == 0 {
		return nil, nil
	}
	search := []string{"--no-literal-pathspecs", "grep", "-h", "--text", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "-F", "-f", "-"}
	found, err := t.repo.Pipe(ctx, patterns.String(), slices.Concat(search, t.commits, []string{"--", ":/"})...)
	if err != nil && git.ExitCode(err) != 1 {
		return nil, err
	}
	keys := map[string]string{}
	for _, e := range record.Decode(linesOf([]byte(found))) {
		keys[e.Digest] = keyOf(e.Digest)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Sorted(maps.Keys(keys)), t.readAll(ctx, slices.Collect(maps.Values(keys)))
}

func linesOf(content []byte) (lines []json.RawMessage) {
	for line := range bytes.Lines(content) {
		lines = append(lines, bytes.TrimSuffix(line, []byte("\n")))
	}
	return lines
}

// verify finds the standing of those of some commits that have none yet.
func (t *team) verify(ctx context.Context, commits []string) error {
	commits = slices.DeleteFunc(commits, func(commit string) bool { return t.standing[commit] != standing{} })
	if len(commits) == 0 {
		return nil
	}
	allowed, err := t.signers.read(ctx, t.repo)
	if err != nil {
		return err
	}
	for _, commit := range commits {
		t.standing[commit] = standing{why: t.signers.unlisted()}
	}
	if allowed == "" {
		return nil
	}
	identity, err := identityOf(ctx, t.repo, t.signers.ref)
	if err != nil {
		return err
	}
	all, err := t.repo.Verify(ctx, allowed, commits)
	for _, signed := range all {
		h, isList := parseHeader(signed.Message)
		switch {
		case signed.Key == "" || !isList:
			t.standing[signed.Commit] = standing{why: distrust{"the signature does not hold", "see that ssh-keygen is installed, and have them shared again"}}
		case h.Repository != identity:
			t.standing[signed.Commit] = standing{why: distrust{"they were signed for another repository", "in a shallow clone, run `git fetch --unshallow`"}}
		case signed.Signer != "":
			t.standing[signed.Commit] = standing{signer: signed.Signer}
		}
	}
	return err
}

// notes count the entries that were passed over.
func (t *team) notes() (notes diag.List) {
	if t == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	counts := map[distrust]int{}
	for _, why := range t.passedOver {
		counts[why]++
	}
	for why, n := range counts {
		note := diag.Notef(diag.CodeUntrusted, "shared entries are passed over, %d in all, since %s", n, why.cause)
		notes = append(notes, note.WithRemedy(why.remedy))
	}
	slices.SortFunc(notes, func(a, b diag.Diagnostic) int { return strings.Compare(a.Message, b.Message) })
	return notes
}
