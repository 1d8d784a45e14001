package agentsmode

import (
	"io/fs"
	"os"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// Load reads and merges the layers of one host in one project. It never writes.
// With no file at all it returns the defaults; see [Config.NoFile].
func Load(opts Options) (*Config, error) {
	at, warnings, err := locate(opts)
	if err != nil {
		return nil, err
	}
	b := builder{location: at, diags: warnings}
	return b.load(layout.Files(string(at.Host), at.Project, at.Home), opts)
}

// LoadFile loads one named file over the layers below it, as a check of that
// file would. Its path decides its rank, and its host if it has one of its own.
// A file in no known place has only opts.Program and the defaults below it.
func LoadFile(path string, opts Options) (*Config, error) {
	at, warnings, err := locate(opts)
	if err != nil {
		return nil, err
	}
	if path, err = opts.abs(path); err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); textfile.Missing(err) {
		return nil, textfile.NotFound(path, err)
	}
	files := []layout.File{{Rank: contract.RankSharedProject, Path: path}}
	if spot, known := layout.Identify(path, at.Home); known {
		if at.Project = spot.Project; spot.Host != "" && spot.Host != string(at.Host) {
			at.Host, at.HostChoice = Host(spot.Host), HostFromFile
		}
		below := layout.Files(string(at.Host), at.Project, at.Home)
		files[0].Rank = spot.Rank
		files = append(files, below[1+slices.IndexFunc(below, func(f layout.File) bool { return f.Rank == spot.Rank }):]...)
	}
	b := builder{location: at, diags: warnings}
	return b.load(files, opts)
}

func (b *builder) load(files []layout.File, opts Options) (*Config, error) {
	b.add(Layer{Rank: RankOverride, Settings: opts.Override}, nil)
	b.read(files)
	b.add(Layer{Rank: RankProgram, Settings: opts.Program}, nil)
	return b.build()
}

// read adds each file that exists. One that is linked in twice counts at its highest rank.
func (b *builder) read(files []layout.File) {
	var seen []fs.FileInfo
	for _, f := range files {
		data, info, err := textfile.Read(f.Path, yamlsrc.MaxBytes)
		again := info != nil && slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) })
		if info != nil {
			seen = append(seen, info)
		}
		switch {
		case textfile.Missing(err) || again:
			b.files = append(b.files, File{Rank: Rank(f.Rank), Path: f.Path})
		case err != nil:
			b.diags = append(b.diags, diag.From(err)...)
		default:
			b.add(Layer{Rank: Rank(f.Rank), Path: f.Path, Data: data}, func() bool {
				return b.location.Host != HostCodex && layout.NotForCodex(f.Path, b.location.Project, b.location.Home)
			})
		}
	}
}
