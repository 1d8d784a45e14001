package audit

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// addIdentity leaves ctime unset, so that every file is hashed: on Windows
// a program can set a file's change time.
func (s *stamp) addIdentity(path string, info fs.FileInfo) error {
	if !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var sys windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &sys); err != nil {
		return &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	s.id = fileID{uint64(sys.VolumeSerialNumber), uint64(sys.FileIndexHigh)<<32 | uint64(sys.FileIndexLow)}
	s.links = sys.NumberOfLinks
	return nil
}
