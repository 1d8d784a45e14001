package review

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/fault"
	"github.com/agentsmode/agents-mode/internal/git"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/normalize"
	"github.com/agentsmode/agents-mode/preset"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/agentfile"
)

// ComparePolicies is [resolve.Compare] for two policies that are given by name, on opts.Host or else on every host.
// It never writes. The warnings are those of the new side, which alone takes opts.Override.
// A new line in the file of signers is weaker too.
//
// A side is "ref:NAME", "file:PATH", "preset:NAME", or empty for the policy in force. A ref has the home folder's files
// below it, and a file or a preset only the defaults. "ref:" or "file:" may be left out, unless the name is both.
func ComparePolicies(ctx context.Context, oldSide, newSide string, opts agentsmode.Options) (resolve.Comparison, diag.List, error) {
	hosts := agentsmode.Hosts()
	if opts.Host != "" {
		host, err := agentsmode.ParseHost(string(opts.Host))
		if err != nil {
			return resolve.Comparison{}, nil, err
		}
		hosts = []agentsmode.Host{host}
	}
	oldOpts := opts
	oldOpts.Override, oldOpts.OverrideOwn = agentsmode.Settings{}, nil
	from, to := &side{typed: oldSide, opts: oldOpts}, &side{typed: newSide, opts: opts}
	var all resolve.Comparison
	var warnings diag.List
	for _, host := range hosts {
		before, err := from.load(ctx, host)
		if err != nil {
			return resolve.Comparison{}, nil, from.blame("OLD", err)
		}
		after, err := to.load(ctx, host)
		if err != nil {
			return resolve.Comparison{}, nil, to.blame("NEW", err)
		}
		one, err := resolve.Compare(before, after, resolve.Facts{Roles: agentfile.ReadDefinitions(after).Roles()})
		if err != nil {
			return resolve.Comparison{}, nil, err
		}
		one.Changes = append(one.Changes, newSigners(host, from.signers(ctx, before), to.signers(ctx, after))...)
		one.Weaker = slices.ContainsFunc(one.Changes, func(c resolve.Change) bool { return c.Weaker })
		all = all.Join(one)
		isKnown := func(w diag.Diagnostic) bool { return slices.Contains(warnings, w) }
		warnings = append(warnings, slices.DeleteFunc(after.Warnings(), isKnown)...)
	}
	return all, warnings, nil
}

// side is one of the two policies.
type side struct {
	typed string
	opts  agentsmode.Options
	data  []byte // a file is read only once, since it may be a pipe
}

// sideKind is how a side starts when it is spelled out.
type sideKind string

const (
	sideInForce sideKind = ""
	sideRef     sideKind = "ref:"
	sideFile    sideKind = "file:"
	sidePreset  sideKind = "preset:"
)

func kindOf(ctx context.Context, side string, opts agentsmode.Options) (sideKind, error) {
	if side == "" {
		return sideInForce, nil
	}
	for _, kind := range []sideKind{sideRef, sideFile, sidePreset} {
		if strings.HasPrefix(side, string(kind)) {
			return kind, nil
		}
	}
	info, err := os.Stat(fromDir(opts.Dir, side))
	if err != nil || info.IsDir() {
		return sideRef, nil
	}
	at, _ := agentsmode.Locate(opts) // an error here is Load's too
	_, err = git.Repo{Dir: at.Project, Env: opts.Env}.Commit(ctx, side)
	if err != nil {
		return sideFile, nil
	}
	// The branch under review could have added the file, to stand in for its base.
	return "", fault.BadRequest("it is both a git ref and a file", fmt.Sprintf("write ref:%s or file:%s", side, side))
}

func (s *side) load(ctx context.Context, host agentsmode.Host) (*agentsmode.Config, error) {
	opts := s.opts
	opts.Host = host
	kind, err := kindOf(ctx, s.typed, opts)
	if err != nil {
		return nil, err
	}
	name := strings.TrimPrefix(s.typed, string(kind))
	switch kind {
	case sideRef:
		return normalize.LoadAt(ctx, name, opts)
	case sidePreset:
		p, err := preset.Parse(name)
		if err != nil {
			return nil, err
		}
		return loadAlone(agentsmode.Layer{Path: s.typed, Settings: p.Settings(host)}, opts)
	case sideFile:
		if s.data == nil {
			s.data, err = readSide(fromDir(opts.Dir, name))
		}
		if err != nil {
			return nil, err
		}
		return loadAlone(agentsmode.Layer{Path: name, Data: s.data}, opts)
	default:
		return agentsmode.Load(opts)
	}
}

func loadAlone(layer agentsmode.Layer, opts agentsmode.Options) (*agentsmode.Config, error) {
	layer.Rank = agentsmode.RankSharedProject
	opts.Layers = append(slices.Clone(opts.Layers), layer)
	opts.NoFiles = true
	return agentsmode.Load(opts)
}

// readSide reads enough of a file for the loader to refuse one that is too large.
func readSide(path string) ([]byte, error) {
	const enough = 16 << 20
	file, err := os.Open(path)
	if textfile.Missing(err) {
		return nil, textfile.NotFound(path, err)
	}
	if err != nil {
		return nil, diag.Errorf(diag.CodeUnreadable, "%v", err).WithRemedy("check its permissions")
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, enough))
}

func fromDir(dir, path string) string {
	if dir == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func (s *side) blame(which string, err error) error {
	problems := diag.From(err)
	for i, problem := range problems {
		problems[i].Message = fmt.Sprintf("%s (%s): %s", which, cmp.Or(s.typed, "the policy in force"), problem.Message)
		if problem.Code == diag.CodeNotFound {
			problems[i].Remedy = "name a git ref, a file, or preset:NAME; " + problem.Remedy
		}
	}
	return problems
}
