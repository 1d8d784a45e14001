package service

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

const (
	packetFile     = "packet.json"
	transcriptFile = "transcript.txt"
	resultFile     = "result.json"
)

// folder is a packet's own folder. The audit exempts it and the executor can
// write to it, so no link in it or on the way to it is followed.
type folder struct {
	dir     string
	project string // with no link in it
}

func (c *Catalog) folderOf(p Packet) folder {
	f, runDir := folder{}, p.Run.Dir
	if c.project != "" {
		f.project = layout.RealPath(c.project)
	}
	if !filepath.IsAbs(runDir) {
		runDir, _ = filepath.Abs(filepath.Join(f.project, runDir)) // if it fails, so does all that follows
	}
	f.dir = filepath.Join(f.resolve(filepath.Clean(runDir)), "services", p.ID)
	return f
}

// resolve follows the links of a path as far as the project. Those inside it stay, to be refused.
func (f folder) resolve(path string) string {
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	parent = f.resolve(parent)
	if path = filepath.Join(parent, filepath.Base(path)); f.project != "" && layout.Within(f.project, parent) {
		return path
	}
	return layout.RealPath(path)
}

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

func isOwnFile(name string) bool {
	return name == packetFile || name == transcriptFile || name == resultFile
}

func refuse(path, complaint string) error {
	return diag.Errorf(diag.CodeUnsafe, "%s", complaint).At(path, 0).WithRemedy("build the packet with another id or run folder")
}

func (f folder) checkWay() error {
	for dir := f.dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err == nil && info.Mode().Type() != fs.ModeDir {
			return refuse(dir, "the way to the packet's folder leads through a link or a file")
		}
	}
	return nil
}

// inspect refuses a folder whose exemption would cover what is not the packet's.
// With scratch, one that holds a packet may also hold what an earlier run left.
func (f folder) inspect(scratch bool) error {
	if inGitFolder(filepath.ToSlash(f.dir)) || f.project != "" && layout.Within(f.dir, f.project) {
		return refuse(f.dir, "the packet's folder lies in .git, or holds the project")
	}
	if err := f.checkWay(); err != nil {
		return err
	}
	entries, err := os.ReadDir(f.dir)
	if err != nil && !textfile.Missing(err) {
		return safefile.Failure(f.dir, err)
	}
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !isOwnFile(e.Name()) }) {
		return nil
	}
	if earlier, _ := ReadPacket(f.path(packetFile)); !scratch || earlier.Digest == "" {
		return refuse(f.dir, "the packet's folder holds other files, which the audit would not watch")
	}
	return nil
}

func (f folder) read(name string) ([]byte, error) {
	if err := f.checkWay(); err != nil {
		return nil, err
	}
	if info, err := os.Lstat(f.path(name)); err == nil && !info.Mode().IsRegular() {
		return nil, diag.Errorf(diag.CodeUnreadable, "this is a link, a folder or a device").At(f.path(name), 0).WithRemedy("make it an ordinary file")
	}
	data, _, err := textfile.Read(f.path(name), maxFileSize)
	return data, err
}

// write puts a new file in the place of whatever has its name.
func (f folder) write(name string, data []byte) error {
	if err := f.checkWay(); err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(f.dir, 0o777), os.RemoveAll(f.path(name))); err != nil {
		return safefile.Failure(f.path(name), err)
	}
	return safefile.Replace(f.path(name), data, 0o666)
}

// strays finds what the exemption does not cover: links, and without scratch, any file but our three.
func (f folder) strays(scratch bool) (found []Violation, err error) {
	err = filepath.WalkDir(f.dir, func(path string, entry fs.DirEntry, err error) error {
		if textfile.Missing(err) {
			return nil
		} else if err != nil {
			return err
		}
		name := path
		if rel, err := filepath.Rel(f.project, path); err == nil {
			name = filepath.ToSlash(rel)
		}
		if entry.Type()&fs.ModeSymlink != 0 {
			found = append(found, Violation{name, ChangeLinked})
		} else if !scratch && path != f.dir && (filepath.Dir(path) != f.dir || !isOwnFile(entry.Name())) {
			found = append(found, Violation{name, ChangeCreated})
		}
		return nil
	})
	return found, err
}
