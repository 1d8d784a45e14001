package audit

import (
	"io/fs"
	"syscall"
)

func (s *stamp) addIdentity(_ string, info fs.FileInfo) error {
	if sys, ok := info.Sys().(*syscall.Stat_t); ok {
		s.id = fileID{uint64(sys.Dev), sys.Ino} //nolint:unconvert,nolintlint // its type varies by platform
		s.ctime, s.links = sys.Ctimespec.Nano(), uint32(sys.Nlink)
	}
	return nil
}
