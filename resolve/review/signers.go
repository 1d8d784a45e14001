package review

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/policy"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/resolve"
)

// signers names the allowed-signers file, from the project, at a ref. Without either, nobody is listed.
type signers struct{ ref, file string }

// signersAt returns the file that the team's terms name, at the ref that those come from.
func (r rules) signersAt(ref string) signers {
	return signers{ref, r.teamsValue(contract.FieldSigners).Value()}
}

// read returns "" if there is no such file.
func (s signers) read(ctx context.Context, repo git.Repo) (string, error) {
	if s.ref == "" || s.file == "" {
		return "", nil
	}
	name := path.Clean(s.file)
	files, err := repo.FilesAt(ctx, s.ref, []string{name}, maxShare)
	if err != nil {
		return "", err
	}
	text, err := textfile.Decode(git.ShortName(s.ref)+":"+name, files[name])
	return text.Body, err
}

// unlisted says why a key does not count.
func (s signers) unlisted() distrust {
	base := cmp.Or(git.ShortName(s.ref), "the default branch")
	if s.ref == "" || s.file == "" {
		return distrust{base + " names no signers", "commit an allowed-signers file there, and name it in externalReview.signers"}
	}
	return distrust{"the key is not listed in " + base + ":" + s.file, "commit the signer's public key to that file"}
}

// signers returns the lines of a side's file that list a key. A side that is no ref has the working tree's.
func (s *side) signers(ctx context.Context, cfg *agentsmode.Config) []string {
	project, file := cfg.Location().Project, policy.Of(cfg).Below(contract.KeyReview, contract.FieldSigners).Value()
	if file == "" {
		return nil
	}
	// A file that cannot be read lists nobody, also in a review.
	data, _, _ := textfile.Read(filepath.Join(project, file), maxShare)
	onDisk, _ := textfile.Decode(file, data)
	text := onDisk.Body
	if kind, _ := kindOf(ctx, s.typed, s.opts); kind == sideRef {
		text, _ = signers{strings.TrimPrefix(s.typed, string(kind)), file}.read(ctx, git.Repo{Dir: project, Env: s.opts.Env})
	}
	var lines []string
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		if len(words) > 0 && !strings.HasPrefix(words[0], "#") {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

// newSigners takes any edit of a line for a new signer, since it may lift a limit on the key.
func newSigners(host agentsmode.Host, before, after []string) (changes []resolve.Change) {
	for _, line := range after {
		if !slices.Contains(before, line) {
			what := "the file of signers has a new line, for " + strings.Fields(line)[0] + ": …" + line[max(len(line)-40, 0):]
			changes = append(changes, resolve.Change{Weaker: true, What: what, Hosts: []agentsmode.Host{host}})
		}
	}
	return changes
}
