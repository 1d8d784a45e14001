package git_test

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/git"
)

func surely[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestWhatGitPrintsIsRead(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
	top := git.Repo{Dir: dir, Env: env}.WithConfig("user.name=a", "user.email=a@example.com")
	sub := git.Repo{Dir: filepath.Join(dir, "sub dir"), Env: env}
	bare := git.Repo{Dir: t.TempDir(), Env: env}
	for name, text := range map[string]string{"a": "one\n", "sub dir/é b": "three", "sub dir/deep/c": ""} {
		surely(0, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		surely(0, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	for _, command := range []string{
		"init -b main", "add .", "commit -m first", "update-index --assume-unchanged a",
	} {
		surely(top.Run(ctx, strings.Fields(command)...))
	}
	surely(sub.Run(ctx, "update-index", "--skip-worktree", "é b"))
	surely(bare.Run(ctx, "clone", "--bare", dir, "."))

	at := surely(sub.Locate(ctx, "HEAD"))
	equal(t, []string{"sub dir/", "../", "refs/heads/main"}, []string{at.Prefix, at.Up, at.Ref})
	surely(os.Stat(at.Index))
	at = surely(bare.Locate(ctx, surely(top.Commit(ctx, "HEAD"))))
	equal(t, []string{"", "", ""}, []string{at.Prefix, at.Up, at.Ref})
	surely(os.Stat(filepath.Join(at.Objects, "info")))

	all := surely(top.ListAll(ctx, "HEAD"))
	equal(t, []string{"a", "sub dir"}, slices.Sorted(maps.Keys(surely(top.List(ctx, "HEAD")))))
	equal(t, []string{"deep/c"}, slices.Sorted(maps.Keys(surely(sub.ListAll(ctx, "HEAD", "deep")))))
	equal(t, []git.Staged{
		{Entry: all["a"], Path: "a", Stage: "0", Assumed: true},
		{Entry: all["sub dir/deep/c"], Path: "sub dir/deep/c", Stage: "0"},
		{Entry: all["sub dir/é b"], Path: "sub dir/é b", Stage: "0", Skipped: true},
	}, surely(top.Index(ctx)))

	files := surely(sub.Files(ctx, "HEAD", []string{"gone", "deep", "deep/c", "é b"}, 5))
	equal(t, map[string][]byte{"deep/c": {}, "é b": []byte("three")}, files)
	_, err := bare.Files(ctx, "HEAD", []string{"a"}, 3)
	equal(t, true, errors.Is(err, diag.CodeLimit))

	ids := []string{all["a"].ID, all["sub dir/é b"].ID, strings.Repeat("1", len(all["a"].ID))}
	equal(t, []int{4, 5, 0}, top.Sizes(ctx, ids))
	var starts strings.Builder
	err = top.Blobs(ctx, ids, func(_ int, content io.Reader) error {
		_, err := io.CopyN(&starts, content, 2)
		return err
	})
	equal(t, "onth", starts.String())
	equal(t, true, errors.Is(err, diag.CodeFailed))
}
