package change

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/internal/git"
)

// Settings and variables under which plain git may show something else, or nothing.
var (
	hidingSettings  = []string{"diff.external", "diff.orderfile", "core.bigfilethreshold", "log.showroot"}
	driverSettings  = []string{"binary", "command", "textconv"}
	hidingVariables = []string{"GIT_EXTERNAL_DIFF", "GIT_REPLACE_REF_BASE"}
)

// ordinary reports whether plain git, as the user has set it up, shows what we do. In doubt it says no.
func (w *workspace) ordinary(ctx context.Context, entries []*entry) (bool, error) {
	if w.Commit == "" || w.Omit != nil {
		return false, nil
	}
	if w.unusual || slices.ContainsFunc(entries, w.isSpecial) || slices.ContainsFunc(w.Repo.Environ(), isHiding) {
		return false, nil
	}
	user := w.Repo
	user.Dir = w.git.Dir
	plain, err := w.plainHistory(ctx, user)
	if !plain {
		return false, err
	}
	out, err := user.Pipe(ctx, "", "config", "--list", "--name-only", "-z")
	if err != nil {
		return false, err
	}
	keys := git.Fields(out)
	isSet := func(key string) bool { return slices.Contains(keys, key) }
	if slices.ContainsFunc(hidingSettings, isSet) {
		return false, nil
	}
	values, err := attributes(ctx, user, entries, "diff")
	if err != nil {
		return false, err
	}
	for _, e := range entries {
		driver := values[attribute{e.path, "diff"}]
		if driver == "unset" && e.unseen() == "" {
			return false, nil
		}
		for _, setting := range driverSettings {
			if isSet("diff."+driver+"."+setting) || isSet("diff.default."+setting) {
				return false, nil
			}
		}
	}
	return true, nil
}

// isSpecial reports whether we treat an entry otherwise than git does. Neither shows a file that is all binary.
func (w *workspace) isSpecial(e *entry) bool {
	if !strings.HasPrefix(e.path, w.prefix) {
		return true
	}
	if e.unseen() == Binary {
		return e.old.shown()
	}
	return cmp.Or(e.unseen(), e.old.hidden) != ""
}

func isHiding(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return slices.Contains(hidingVariables, name)
}

// plainHistory reports whether nothing is replaced, and git would compare the commit with our base alone.
func (w *workspace) plainHistory(ctx context.Context, user git.Repo) (bool, error) {
	replaced, err := user.Run(ctx, "for-each-ref", "--count=1", "refs/replace/")
	if err != nil || replaced != "" {
		return false, err
	}
	parents, err := user.Run(ctx, "rev-parse", w.Commit+"^@")
	if err != nil {
		return false, err
	}
	if parents != "" {
		return parents == w.Base, nil
	}
	emptyTree, err := user.Run(ctx, "hash-object", "-t", "tree", "--stdin")
	return emptyTree == w.Base, err
}
