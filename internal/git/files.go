package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// Files returns the content that a commit has for some paths from the repo's folder, following links.
// A path with no file is left out. A file above limit bytes is an error.
func (r Repo) Files(ctx context.Context, commit string, paths []string, limit int) (map[string][]byte, error) {
	at, err := r.Locate(ctx, "")
	if err != nil {
		return nil, err
	}
	files, _, err := r.files(ctx, commit, at.Prefix, paths, limit)
	return files, err
}

// FilesAt is [Repo.Files] for a ref as it was typed, with no replacements. In a checkout it starts one process.
func (r Repo) FilesAt(ctx context.Context, ref string, paths []string, limit int) (map[string][]byte, error) {
	r = r.Unreplaced()
	if r.Dir != "" && !strings.ContainsAny(ref, ":\n") {
		files, isCommit, err := r.files(ctx, ref+"^{commit}", "./", paths, limit)
		if err == nil && isCommit {
			return files, nil
		}
	}
	// A bare repository knows no "./", and this way says what is wrong with a ref.
	commit, err := r.Commit(ctx, ref)
	if err != nil {
		return nil, err
	}
	return r.Files(ctx, commit, paths, limit)
}

func (r Repo) files(ctx context.Context, commit, prefix string, paths []string, limit int) (files map[string][]byte, exists bool, err error) {
	var names []string
	for _, path := range paths {
		names = append(names, commit+":"+prefix+path)
	}
	files = map[string][]byte{}
	err = r.objects(ctx, append(names, commit), func(i int, isBlob bool, content *io.LimitedReader) error {
		if i == len(paths) {
			exists = content.N > 0
		}
		if i == len(paths) || !isBlob {
			return nil
		}
		if content.N > int64(limit) {
			return textfile.TooLarge(paths[i], limit)
		}
		files[paths[i]] = make([]byte, content.N)
		_, err := io.ReadFull(content, files[paths[i]])
		return err
	})
	return files, exists, err
}

// Blobs streams the content of each id to visit, which need not read it all.
func (r Repo) Blobs(ctx context.Context, ids []string, visit func(i int, content io.Reader) error) error {
	return r.objects(ctx, ids, func(i int, isBlob bool, content *io.LimitedReader) error {
		if !isBlob {
			return diag.Errorf(diag.CodeFailed, "git cannot read the object %s", ids[i]).At(r.Dir, 0).
				WithRemedy("fetch again, or run `git fsck`")
		}
		return visit(i, content)
	})
}

// objects streams what each name stands for. That is no blob if it is missing,
// a folder, or a link that leads nowhere or out of the repository.
func (r Repo) objects(ctx context.Context, names []string, visit func(i int, isBlob bool, content *io.LimitedReader) error) error {
	if len(names) == 0 {
		return nil
	}
	_, err := r.Stream(ctx, strings.Join(names, "\n")+"\n", func(output io.Reader) error {
		answers := bufio.NewReader(output)
		for i := range names {
			header, err := answers.ReadString('\n')
			if err != nil {
				return err
			}
			kind, content := "", &io.LimitedReader{R: answers}
			isMissing := strings.HasSuffix(header, " missing\n")
			if !isMissing {
				_, err = fmt.Sscan(header, &kind, &content.N)
			}
			if err == nil {
				err = visit(i, kind == "blob", content)
			}
			if err == nil && !isMissing {
				_, err = io.CopyN(io.Discard, answers, content.N+1) // a newline follows the content
			}
			if err != nil {
				return err
			}
		}
		return nil
	}, "cat-file", "--batch=%(objecttype) %(objectsize)", "--follow-symlinks", "--buffer")
	return err
}

// Sizes returns how many bytes each object has, or 0 where git cannot say.
func (r Repo) Sizes(ctx context.Context, ids []string) []int {
	out, _ := r.Pipe(ctx, strings.Join(ids, "\n")+"\n", "cat-file", "--batch-check=%(objectsize)")
	sizes := make([]int, len(ids))
	for i, line := range strings.SplitN(out, "\n", len(ids)) {
		if size, err := strconv.Atoi(strings.TrimSpace(line)); err == nil {
			sizes[i] = size
		}
	}
	return sizes
}
