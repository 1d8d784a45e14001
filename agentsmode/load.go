package agentsmode

import (
	"io/fs"
	"os"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/squad"
	"github.com/agentsmode/agents-mode/internal/textfile"
	"github.com/agentsmode/agents-mode/internal/yamlsrc"
)

// Load reads the files of one host in one project, and merges them with the
// layers in opts. It never writes.
// With no file at all it returns the defaults; see [Config.NoFile].
func Load(opts Options) (*Config, error) {
	at, warnings, err := locate(opts)
	if err != nil {
		return nil, err
	}
	b := builder{location: at, diags: warnings}
	b.addEnv(opts.Env)
	return b.load(at.read(opts), opts)
}

// LoadFile loads one named file over the layers below it, as a check of that
// file would. Its path decides its rank, and its host if it has one of its own.
// A file in no known place has only opts.Program and the defaults below it.
// Whatever opts.NoFiles says, the files are read.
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
	var above []layout.File
	if spot, known := layout.Identify(path, at.Home); known {
		at.Project = spot.Project
		at.MainCheckout = layout.MainCheckout(at.Project, at.Home)
		if spot.Host != "" && spot.Host != string(at.Host) {
			at.Host, at.HostChoice = Host(spot.Host), HostFromFile
		}
		all, err := at.layerFiles()
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(all, func(f layout.File) bool { return f.Rank == spot.Rank })
		above = all[:max(i, 0)]
		files[0].Rank = spot.Rank
		files = append(files, all[i+1:]...)
	}
	b := builder{location: at, diags: warnings, passedOver: above}
	return b.load(read(files), opts)
}

func (at Location) layerFiles() ([]layout.File, error) {
	return layout.Stack(string(at.Host), at.Project, at.MainCheckout, at.Home)
}

// read reads the files that opts asks for.
func (at Location) read(opts Options) []reading {
	if opts.NoFiles {
		return nil
	}
	files, err := at.layerFiles()
	if err != nil {
		return []reading{{failure: diag.From(err)[0]}}
	}
	return read(files)
}

// reading is one layer's file at one moment.
type reading struct {
	File
	data    []byte
	failure diag.Diagnostic // zero if the file was read, or is absent
}

// read reads each file. One that is linked in twice counts at its highest rank.
func read(files []layout.File) []reading {
	readings := make([]reading, len(files))
	var seen []fs.FileInfo
	for i, f := range files {
		r := &readings[i]
		r.File = File{Rank: Rank(f.Rank), Path: f.Path}
		data, info, err := textfile.Read(f.Path, yamlsrc.MaxBytes)
		again := info != nil && slices.ContainsFunc(seen, func(other fs.FileInfo) bool { return os.SameFile(info, other) })
		if info != nil {
			seen = append(seen, info)
		}
		switch {
		case textfile.Missing(err) || again:
		case err != nil:
			r.failure = diag.From(err)[0]
		default:
			r.Found, r.data = true, data
		}
	}
	return readings
}

func (b *builder) load(readings []reading, opts Options) (*Config, error) {
	b.add(Layer{Rank: RankOverride, Settings: opts.Override}, nil)
	b.addGiven(opts.Layers)
	for _, r := range readings {
		switch at := b.location; {
		case r.Found:
			b.add(Layer{Rank: r.Rank, Path: r.Path, Data: r.data}, func() bool {
				return at.Host != HostCodex && layout.NotForCodex(r.Path, at.Project, at.Home)
			})
		case r.failure.Code != "" && r.Rank == RankSquad:
			b.files, b.diags = append(b.files, r.File), append(b.diags, squad.PassOver(r.failure)...)
		case r.failure.Code != "":
			b.diags = append(b.diags, r.failure)
		default:
			b.files = append(b.files, r.File)
		}
	}
	b.add(Layer{Rank: RankProgram, Settings: opts.Program}, nil)
	b.quietSuperseded()
	return b.build()
}

// quietSuperseded turns a legacy file's warnings about shipped orders into notes once it has a
// successor. It is never rewritten, so they would otherwise come back on every read.
func (b *builder) quietSuperseded() {
	for i, d := range b.diags {
		if d.Code == diag.CodeShippedOrder && slices.ContainsFunc(b.files, func(f File) bool { return f.Found && f.Path == d.Path+".yaml" }) {
			b.diags[i].Severity = diag.SeverityNote
		}
	}
}
