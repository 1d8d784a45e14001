package agentsmode

import (
	"os"
	"slices"

	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/stack"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

// Load reads the files of one host in one project, and merges them with the
// layers in opts. It never writes.
// With no file at all it returns the defaults; see [Config.NoFile].
func Load(opts Options) (*Config, error) {
	at, err := Locate(opts)
	if err != nil {
		return nil, err
	}
	return opts.load(at, opts.read(at))
}

// read reads the files that o asks for.
func (o Options) read(at Location) []stack.Reading {
	if o.NoFiles {
		return nil
	}
	return stack.ReadAll(at.plain())
}

func (o Options) load(at Location, readings []stack.Reading) (*Config, error) {
	s := stack.New(at.plain(), o.Env)
	s.AddEnv()
	return o.merge(s, readings)
}

// merge adds the caller's layers and the files to a stack.
func (o Options) merge(s stack.Stack, readings []stack.Reading) (*Config, error) {
	s.OverrideOwn = o.OverrideOwn
	addGiven(&s, Layer{Rank: RankOverride, Settings: o.Override})
	addGiven(&s, o.Layers...)
	addGiven(&s, Layer{Settings: o.Program})
	s.AddFiles(readings)
	return merge(s)
}

// LoadFile loads one named file over the layers below it, as a check of that
// file would. Its path decides its rank, and its host if it has one of its own.
// A file in no known place has only opts.Program and the defaults below it.
// Whatever opts.NoFiles says, the files are read.
func LoadFile(path string, opts Options) (*Config, error) {
	at, err := Locate(opts)
	if err != nil {
		return nil, err
	}
	if path, err = opts.abs(path); err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); textfile.Missing(err) {
		return nil, textfile.NotFound(path, err)
	}
	s := stack.New(at.plain(), opts.Env)
	spot, known := layout.Identify(path, at.Home)
	if !known {
		return opts.merge(s, stack.Read(layout.File{Rank: contract.RankSharedProject, Path: path}))
	}
	s.At.Project, s.At.MainCheckout = spot.Project, layout.MainCheckout(spot.Project, at.Home)
	if spot.Host != "" && spot.Host != s.At.Host {
		s.At.Host, s.At.HostChoice = spot.Host, string(HostFromFile)
	}
	files, err := s.At.Stack(s.At.Host)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(files, func(f layout.File) bool { return f.Rank == spot.Rank })
	s.Elsewhere = files[:max(i, 0)]
	files = append([]layout.File{{Rank: spot.Rank, Path: path}}, files[i+1:]...)
	return opts.merge(s, stack.Read(files...))
}
