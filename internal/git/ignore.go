package git

import (
	"context"
	"strings"
)

// Ignored returns those of the paths that git ignores. Where git cannot say, as outside a repository, there are none.
func (r Repo) Ignored(ctx context.Context, paths []string) map[string]bool {
	ignored := map[string]bool{}
	if len(paths) == 0 {
		return ignored
	}
	// This command refuses literal paths, but takes each of these as it is.
	input := "./" + strings.Join(paths, "\x00./") + "\x00"
	out, _ := r.Pipe(ctx, input, "--no-literal-pathspecs", "check-ignore", "--stdin", "-z")
	for _, path := range Fields(out) {
		ignored[strings.TrimPrefix(path, "./")] = true
	}
	return ignored
}
