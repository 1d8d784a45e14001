package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

// The kinds of record. A verdict rests on that of the change's digest, and on the project's
// dismissals. The record of a name only says which digests were reviewed under it.
const changeKind, dismissalsKind, nameKind = "change", "dismissals", "name"

// archive is the records of one project of one repository, as a change of some name sees them.
type archive struct {
	store      Store
	repository string
	folder     string
	name       string // "" if the change has none
	receipts   receipts
	team       *team
}

func newArchive(ctx context.Context, cfg *agentsmode.Config, subject change.Subject, t *team, opts Options) archive {
	a := archive{
		store: opts.Store, repository: cmp.Or(opts.Repository, subject.GitDir), folder: subject.Folder,
		name: cmp.Or(opts.ChangeName, subject.Branch), team: t,
	}
	if a.store == nil {
		a.store = stateStore(cfg.Location().State)
	}
	if opts.Store == nil && opts.Repository == "" {
		a.receipts = findReceipts(ctx, cfg, subject, a.name)
	}
	return a
}

func (a archive) key(kind, name string) string { return kind + "/" + statefile.Hash(a.folder, name) }

// load returns what was made here, and what listed keys have shared.
func (a archive) load(ctx context.Context, kind, name string) (record.Record, error) {
	stored, err := a.store.Load(ctx, a.repository, a.key(kind, name))
	if err != nil {
		return nil, fmt.Errorf("cannot read the record of reviews: %w", err)
	}
	return a.team.addTo(ctx, record.Decode(stored), a.key(kind, name))
}

// stateAt returns the record of the change while it had a digest.
func (a archive) stateAt(ctx context.Context, digest string) (record.Record, error) {
	stored, err := a.load(ctx, changeKind, digest)
	return a.receipts.addTo(ctx, stored, digest), err
}

// reviews returns an entry for each review under the name that came to another digest, the latest first.
func (a archive) reviews(ctx context.Context) (record.Record, error) {
	if a.name == "" {
		return nil, nil
	}
	stored, err := a.load(ctx, nameKind, a.name)
	reviews := slices.DeleteFunc(record.Merge(stored, a.receipts.lastReview()), func(e record.Entry) bool { return e.Request == nil })
	slices.Reverse(reviews)
	return reviews, err
}

// lastState returns the record of the digest that was last reviewed under the name.
func (a archive) lastState(ctx context.Context) (record.Record, error) {
	reviews, err := a.reviews(ctx)
	if err != nil || len(reviews) == 0 {
		return nil, err
	}
	return a.stateAt(ctx, reviews[0].Digest)
}

// add outlasts a cancel, since the entry may have been paid for.
func (a archive) add(ctx context.Context, kind, name string, e record.Entry) error {
	return a.store.Append(context.WithoutCancel(ctx), a.repository, a.key(kind, name), e.Encode())
}
