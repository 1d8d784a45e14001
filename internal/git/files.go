package git

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/agentsmode/agents-mode/internal/textfile"
)

// Files returns the content that a commit has for some paths from the repo's folder, following links.
// A path with no file is left out. A file above limit bytes is an error.
func (r Repo) Files(ctx context.Context, commit string, paths []string, limit int) (map[string][]byte, error) {
	prefix, err := r.Run(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return nil, err
	}
	var input strings.Builder
	for _, path := range paths {
		fmt.Fprintf(&input, "%s:%s%s\n", commit, prefix, path)
	}
	files := map[string][]byte{}
	_, err = r.Stream(ctx, input.String(), func(output io.Reader) error {
		answers := bufio.NewReader(output)
		for _, path := range paths {
			kind, data, err := readAnswer(answers, path, limit)
			if err != nil {
				return err
			}
			if kind == "blob" {
				files[path] = data
			}
		}
		return nil
	}, "cat-file", "--batch=%(objecttype) %(objectsize)", "--follow-symlinks")
	return files, err
}

// readAnswer reads one object. A link that leads nowhere, or out of the repository, has a kind of its own.
func readAnswer(answers *bufio.Reader, path string, limit int) (kind string, data []byte, err error) {
	header, err := answers.ReadString('\n')
	if err != nil || strings.HasSuffix(header, " missing\n") {
		return "", nil, err
	}
	var size int
	if _, err := fmt.Sscan(header, &kind, &size); err != nil {
		return "", nil, err
	}
	if size > limit {
		return "", nil, textfile.TooLarge(path, limit)
	}
	data = make([]byte, size+1) // a newline follows
	_, err = io.ReadFull(answers, data)
	return kind, data[:size], err
}
