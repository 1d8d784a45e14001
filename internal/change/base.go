package change

import (
	"cmp"
	"context"
	"strings"

	"github.com/agentsmode/agents-mode/internal/git"
)

// usualBases are tried in this order.
var usualBases = []string{
	"refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master", "refs/heads/main", "refs/heads/master",
}

// UsualBase returns the full name of the first usual base that is there, or "". A tag of the same name cannot pose as it.
func UsualBase(ctx context.Context, repo git.Repo) (string, error) {
	out, err := repo.Run(ctx, append([]string{"for-each-ref", "--format=%(refname) %(symref)"}, usualBases...)...)
	targets := map[string]string{}
	for line := range strings.Lines(out) {
		name, target, _ := strings.Cut(strings.TrimSpace(line), " ")
		targets[name] = cmp.Or(target, name)
	}
	for _, name := range usualBases {
		if targets[name] != "" {
			return targets[name], nil
		}
	}
	return "", err
}
