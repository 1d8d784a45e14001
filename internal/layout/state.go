package layout

import (
	"path/filepath"
	"runtime"
)

// State returns the folder for our own state, or "" if there is no place for one.
func (e Env) State(home string) string {
	base := e.Get("XDG_STATE_HOME")
	switch {
	case filepath.IsAbs(base):
	case runtime.GOOS == "windows" && home == e.Home() && e.Get("LOCALAPPDATA") != "":
		base = e.Get("LOCALAPPDATA")
	case home == "":
		return ""
	case runtime.GOOS == "windows":
		base = filepath.Join(home, "AppData", "Local")
	case runtime.GOOS == "darwin":
		base = filepath.Join(home, "Library", "Application Support")
	default:
		base = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(base, "agentsmode")
}
