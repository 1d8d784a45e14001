package provider

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/proc"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/statefile"
	"github.com/agentsmode/agents-mode/internal/truepath"
)

// trustRecord is what the user has trusted in one project.
type trustRecord struct {
	Version  int     `json:"version"`
	Project  string  `json:"project"`
	Commands []grant `json:"commands"`
}

type grant struct {
	Provider    agentsmode.Provider `json:"provider"`
	Command     []string            `json:"command"`
	Fingerprint string              `json:"fingerprint"`
}

func trustFile(state, project string) statefile.File[trustRecord] {
	return trustFileNamed(state, truepath.Of(project))
}

func trustFileNamed(state, key string) statefile.File[trustRecord] {
	return statefile.File[trustRecord]{State: state, Kind: "trust", Name: statefile.Hash(key)}
}

// readTrust returns a project's record. An earlier release named it by the path as it was typed.
// That one holds until there is one under the true path, so that revoking ends them all.
func readTrust(state, project string) (trustRecord, error) {
	for _, key := range truepath.Keys(project) {
		file := trustFileNamed(state, key)
		if layout.Exists(file.Path()) {
			return file.Read()
		}
	}
	return trustRecord{}, nil
}

// trustedProjects returns the projects whose trust applies at a location.
func trustedProjects(at agentsmode.Location) []string {
	if at.MainCheckout == "" {
		return []string{at.Project}
	}
	return []string{at.Project, at.MainCheckout}
}

// Trust lets each command of the config that comes from the project or from an
// untrusted layer run, and returns them. [Inspect] shows them beforehand.
//
// Trust is kept in the config's state folder. It holds for this project and its
// linked worktrees only, and until the command, its arguments or the content of
// its script changes. A command that cannot be found is an error, and then
// nothing is trusted.
func Trust(ctx context.Context, cfg *agentsmode.Config, opts Options) ([]Status, error) {
	var grants []grant
	trusted := []Status{}
	for _, s := range allSetups(cfg, opts) {
		if !s.fromProject() {
			continue
		}
		if s.executable == "" {
			return nil, diag.Errorf(diag.CodeNotFound, "cannot trust %s: %s", s.name, proc.NotFound(s.Command[0])).WithRemedy(s.Install)
		}
		fingerprint, err := s.fingerprint()
		if err != nil {
			return nil, err
		}
		status := s.status()
		status.Trusted = true
		grants, trusted = append(grants, grant{s.name, s.Command, fingerprint}), append(trusted, status)
	}
	if len(grants) == 0 {
		return trusted, nil
	}
	file := trustFile(cfg.Location().State, cfg.Location().Project)
	return trusted, file.Update(ctx, func() (trustRecord, error) {
		old, err := readTrust(file.State, cfg.Location().Project)
		// Another host may have trusted other commands here. Those stay.
		others := slices.DeleteFunc(old.Commands, func(old grant) bool {
			return slices.ContainsFunc(grants, func(g grant) bool { return g.Provider == old.Provider && slices.Equal(g.Command, old.Command) })
		})
		return trustRecord{statefile.Version, cfg.Location().Project, append(others, grants...)}, err
	})
}

// Revoke withdraws all trust in a project's commands, which in a linked worktree includes
// the main checkout's. It takes no config, so that it works while the project's files are broken.
func Revoke(ctx context.Context, at agentsmode.Location) error {
	if at.State == "" {
		return safefile.NoState()
	}
	for _, project := range trustedProjects(at) {
		file := trustFile(at.State, project)
		if !layout.Exists(filepath.Dir(file.Path())) {
			continue // nothing was ever trusted
		}
		err := file.Update(ctx, func() (trustRecord, error) { return trustRecord{statefile.Version, project, []grant{}}, nil })
		if err != nil {
			return err
		}
	}
	return nil
}

// checkTrust returns an error unless the command may run.
func (s setup) checkTrust() error {
	if !s.fromProject() {
		return nil
	}
	var grants []grant
	for _, project := range trustedProjects(s.at) {
		record, err := readTrust(s.at.State, project)
		if err != nil {
			return err
		}
		grants = append(grants, record.Commands...)
	}
	fingerprint, err := s.fingerprint()
	if err != nil || slices.ContainsFunc(grants, func(g grant) bool { return g.Fingerprint == fingerprint }) {
		return err
	}
	why := "is not trusted"
	if slices.ContainsFunc(grants, func(g grant) bool { return g.Provider == s.name }) {
		why = "has changed since it was trusted"
	}
	owner, remedy := "the project", "read it, and run `agentsmode trust`"
	if layer := s.untrusted.Owner(); layer != "" {
		owner, remedy = layer, "read it, and call provider.Trust"
	}
	command := strings.Join(s.Command, " ")
	return diag.Errorf(diag.CodeUntrusted, "the command %s comes from %s, and %s", command, owner, why).WithRemedy(remedy)
}

// fingerprint covers every argument, and the content of each file of the project's that is involved.
func (s setup) fingerprint() (string, error) {
	hash := sha256.New()
	// Only the user's own arguments count, so that a new release's flags do not undo trust.
	fmt.Fprintf(hash, "%q %q %q\n", s.name, s.Command[0], s.ownLists())
	files := s.projectFiles()
	// Outside the project a script counts too, but not a large program, which its makers update.
	const largestScript = 256 << 10
	outside := []string{s.executable}
	if s.untrusted.Owner() != "" { // the owner of a layer may keep scripts anywhere
		outside = append(outside, s.absoluteArguments()...)
	}
	for _, path := range outside {
		info, err := os.Stat(path)
		if err == nil && info.Mode().IsRegular() && info.Size() <= largestScript && !s.inProject(path) {
			files = append(files, path)
		}
	}
	for _, path := range files {
		n, err := copyFile(hash, path)
		if err != nil {
			return "", diag.Errorf(diag.CodeUnreadable, "cannot tell whether the command of %s has changed: %v", s.name, err).At(path, 0).
				WithRemedy("check that you can read this file")
		}
		fmt.Fprintf(hash, "\n%d\n", n)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

// absoluteArguments returns the absolute paths among the user's own arguments, as in "/a/b" or "--file=/a/b".
func (s setup) absoluteArguments() []string {
	var paths []string
	for _, arg := range slices.Concat(s.ownLists()...) {
		_, value, _ := strings.Cut(arg, "=")
		paths = append(paths, arg, value)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return !filepath.IsAbs(path) })
}

func copyFile(to io.Writer, path string) (int64, error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return io.Copy(to, f)
}
