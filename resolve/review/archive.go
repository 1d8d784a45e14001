package review

import (
	"cmp"
	"context"
	"fmt"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/change"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/resolve/internal/record"
)

// The kinds of record. All that bears on a verdict is in the record of the change's digest.
// That of a name only says which digests were reviewed under it.
const changeKind, nameKind = "change", "name"

// archive is the records of one project of one repository, as a change of some name sees them.
type archive struct {
	store      Store
	repository string
	folder     string
	name       string // "" if the change has none
	receipts   receipts
}

func newArchive(ctx context.Context, cfg *agentsmode.Config, subject change.Subject, opts Options) archive {
	a := archive{
		store: opts.Store, repository: cmp.Or(opts.Repository, subject.GitDir), folder: subject.Folder,
		name: cmp.Or(opts.ChangeName, subject.Branch),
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

func (a archive) load(ctx context.Context, kind, name string) (record.Record, error) {
	stored, err := a.store.Load(ctx, a.repository, a.key(kind, name))
	if err != nil {
		return nil, fmt.Errorf("cannot read the record of reviews: %w", err)
	}
	return record.Decode(stored), nil
}

// stateAt returns the record of the change while it had a digest.
func (a archive) stateAt(ctx context.Context, digest string) (record.Record, error) {
	stored, err := a.load(ctx, changeKind, digest)
	return a.receipts.addTo(ctx, stored, digest), err
}

// lastReview returns an entry with the digest that was last reviewed under the name, or the zero entry.
func (a archive) lastReview(ctx context.Context) (record.Entry, error) {
	if a.name == "" {
		return record.Entry{}, nil
	}
	reviews, err := a.load(ctx, nameKind, a.name)
	return record.Merge(reviews, a.receipts.lastReview()).LastRequest(), err
}

// lastState returns the record of that digest.
func (a archive) lastState(ctx context.Context) (record.Record, error) {
	last, err := a.lastReview(ctx)
	if err != nil || last.Digest == "" {
		return nil, err
	}
	return a.stateAt(ctx, last.Digest)
}

// add outlasts a cancel, since the entry has been paid for.
func (a archive) add(ctx context.Context, e record.Entry) error {
	return a.store.Append(context.WithoutCancel(ctx), a.repository, a.key(changeKind, e.Digest), e.Encode())
}

// addToName makes a request's digest the last that was reviewed under the name.
func (a archive) addToName(ctx context.Context, request record.Entry) error {
	request.Request = &record.Request{Name: a.name}
	return a.store.Append(context.WithoutCancel(ctx), a.repository, a.key(nameKind, a.name), request.Encode())
}
