package layout

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// trackedFiles says which of a checkout's files git tracks. Loading starts no
// process, so this reads the names in git's index; see gitformat-index(5).
func trackedFiles(checkout string, files []File) (map[string]bool, error) {
	top, _ := repositoryTop(checkout)
	gitDir := filepath.Join(top, ".git")
	var names []string
	for _, f := range files {
		name, _ := filepath.Rel(top, f.Path) // top is above the file
		names = append(names, filepath.ToSlash(name))
	}
	tracked := map[string]bool{}
	for _, index := range indexFiles(gitDir) {
		listed, err := readIndex(index, hashSize(gitDir), names)
		if err != nil {
			return nil, diag.Errorf(diag.CodeUnreadable, "cannot tell which files of the main checkout git tracks: %v", err).
				At(index, 0).WithRemedy("run `git status` in " + top + ", and mend what it reports")
		}
		for _, name := range listed {
			tracked[filepath.Join(top, name)] = true
		}
	}
	return tracked, nil
}

// indexFiles returns the index and, if it is split, its shared parts.
func indexFiles(gitDir string) []string {
	files := []string{filepath.Join(gitDir, "index")}
	shared, _ := fs.Glob(os.DirFS(gitDir), "sharedindex.*") // the pattern is valid
	for _, name := range shared {
		files = append(files, filepath.Join(gitDir, name))
	}
	return files
}

func hashSize(gitDir string) int {
	config, _ := os.ReadFile(filepath.Join(gitDir, "config")) // with none, git takes SHA-1
	if usesSHA256, _ := regexp.Match(`(?im)^\s*objectformat\s*=\s*"?sha256`, config); usesSHA256 {
		return 32
	}
	return 20
}

// readIndex returns those of the names that an index file lists.
func readIndex(path string, hashSize int, names []string) ([]string, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var header struct {
		Signature      [4]byte
		Version, Count uint32
	}
	in := bufio.NewReader(file)
	err = binary.Read(in, binary.BigEndian, &header)
	if err != nil || string(header.Signature[:]) != "DIRC" || header.Version < 2 || header.Version > 4 {
		return nil, errors.New("it is no index of version 2, 3 or 4")
	}
	entries := indexReader{in: in, hashSize: hashSize, compressed: header.Version == 4}
	last := slices.Max(names)
	var listed []string
	for range header.Count {
		if err := entries.next(); err != nil {
			return nil, err
		}
		if entries.name > last { // they are sorted
			break
		}
		if slices.Contains(names, entries.name) {
			listed = append(listed, entries.name)
		}
	}
	return listed, nil
}

// indexReader reads the name of each entry.
type indexReader struct {
	in         *bufio.Reader
	hashSize   int
	compressed bool // each name says only how it differs from the one before
	name       string
}

func (r *indexReader) next() error {
	const statSize, flagsSize, hasMoreFlags = 40, 2, 0x40
	size := statSize + r.hashSize + flagsSize
	fixed, err := r.in.Peek(size)
	if err != nil {
		return io.ErrUnexpectedEOF
	}
	if fixed[size-flagsSize]&hasMoreFlags != 0 {
		size += flagsSize
	}
	if _, err := r.in.Discard(size); err != nil {
		return io.ErrUnexpectedEOF
	}
	start, err := r.sharedStart()
	if err != nil {
		return err
	}
	rest, err := r.in.ReadString(0)
	if err != nil {
		return io.ErrUnexpectedEOF
	}
	r.name = start + strings.TrimSuffix(rest, "\x00")
	if r.compressed {
		return nil
	}
	const alignment = 8
	_, err = r.in.Discard((alignment - (size+len(rest))%alignment) % alignment)
	return err
}

// sharedStart returns what the next name keeps of the last one.
func (r *indexReader) sharedStart() (string, error) {
	if !r.compressed {
		return "", nil
	}
	// The number of bytes to drop has seven bits a byte, and adds one at each further byte.
	const hasMore = 0x80
	drop := -1
	for {
		b, err := r.in.ReadByte()
		drop = (drop+1)<<7 | int(b&^hasMore)
		if err != nil || drop > len(r.name) {
			return "", errors.New("a name in it is broken")
		}
		if b&hasMore == 0 {
			return r.name[:len(r.name)-drop], nil
		}
	}
}
