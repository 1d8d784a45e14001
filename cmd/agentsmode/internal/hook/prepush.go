package hook

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/resolve/review"
)

// PrePush judges a push, from the two arguments and the lines that git gives its pre-push hook.
func PrePush(ctx context.Context, opts agentsmode.Options, remote, url string, in io.Reader) ([]review.Denial, error) {
	push := review.Push{Remote: remote, URL: url}
	lines := bufio.NewScanner(in)
	for lines.Scan() {
		// Only the source may hold a space, as in "main@{1 day ago}".
		words := strings.Fields(lines.Text())
		n := len(words)
		switch {
		case n == 0:
		case n < 4:
			return nil, diag.Errorf(diag.CodeInvalidValue, "%.80q is no line of a pre-push hook's input", lines.Text()).
				WithRemedy("give it the standard input that git gives the hook")
		default:
			push.Refs = append(push.Refs, review.PushedRef{
				Source: strings.Join(words[:n-3], " "), New: words[n-3], Destination: words[n-2], Old: words[n-1],
			})
		}
	}
	if lines.Err() != nil {
		return nil, lines.Err()
	}
	// Under `git --git-dir`, the hook may run in a folder that has nothing to do with the repository.
	if gitDir := os.Getenv("GIT_DIR"); filepath.Base(gitDir) == ".git" {
		opts.Dir = filepath.Dir(gitDir)
	}
	return review.CheckPush(ctx, opts, push)
}
