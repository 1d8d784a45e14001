//go:build !linux && !darwin && !windows

package audit

import "io/fs"

// addIdentity leaves ctime unset, so that every file is hashed.
func (*stamp) addIdentity(string, fs.FileInfo) error { return nil }
