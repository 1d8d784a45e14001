package git

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
)

// Signed is a commit, and what OpenSSH says of its signature.
type Signed struct {
	Commit, Message string
	// Key is the fingerprint of the SSH key that signed it. It is "" if there is no such signature, or a bad one.
	Key string
	// Signer is the name under which that key is listed, or "".
	Signer string
}

// Sign makes a commit of a tree, with no parent, and signs it with the user's SSH key for git.
func (r Repo) Sign(ctx context.Context, tree, message string) (string, error) {
	out, err := r.WithConfig("gpg.format=ssh", "i18n.commitEncoding=UTF-8").Pipe(ctx, message, "commit-tree", "--gpg-sign", tree)
	return strings.TrimSpace(out), err
}

// Verify checks some commits against the text of an allowed-signers file.
func (r Repo) Verify(ctx context.Context, allowed string, commits []string) ([]Signed, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	file, err := os.CreateTemp("", "agentsmode-signers-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = io.WriteString(file, allowed)
	_ = file.Close() // a short file would list fewer keys, and never more
	if err != nil {
		return nil, err
	}
	// Git picks the program by the kind of signature, and only OpenSSH's is to be started.
	r = r.Unreplaced().WithConfig("gpg.ssh.allowedSignersFile="+file.Name(), "gpg.openpgp.program=false", "gpg.x509.program=false")
	out, err := r.Pipe(ctx, strings.Join(commits, "\n")+"\n",
		"log", "--stdin", "--no-walk=unsorted", "--no-show-signature", "--encoding=UTF-8", "--format=%H%x00%G?%x00%GK%x00%GS%x00%B%x00")
	var all []Signed
	for fields := range slices.Chunk(strings.Split(out, "\x00"), 5) {
		if len(fields) < 5 {
			break
		}
		s := Signed{Commit: strings.TrimSpace(fields[0]), Message: fields[4]}
		state, key, signer := fields[1], fields[2], fields[3]
		if (state == "G" || state == "U") && strings.HasPrefix(key, "SHA256:") { // good, and of a listed or an unknown key
			s.Key = key
		}
		if state == "G" && s.Key != "" {
			s.Signer = signer
		}
		all = append(all, s)
	}
	return all, err
}

// Read returns the content of each name, such as "commit:path". It is nil for what is no file, or has more than limit bytes.
func (r Repo) Read(ctx context.Context, names []string, limit int) ([][]byte, error) {
	contents := make([][]byte, len(names))
	err := r.Unreplaced().objects(ctx, names, func(i int, isBlob bool, content *io.LimitedReader) (err error) {
		if isBlob && content.N <= int64(limit) {
			contents[i], err = io.ReadAll(content)
		}
		return err
	})
	return contents, err
}
