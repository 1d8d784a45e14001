package contract

// Names that old files hold.
const (
	KeyClaudeAPIMode = "externalClaudeApiMode"
	RetiredProfile   = "gemini-crosscheck"
	RetiredReserve   = "claude-secret"
)

// RetiredKeys lists the top-level keys that are removed from old files.
var RetiredKeys = []string{
	"externalClaudeSecretMode", "externalGeminiWorkdirMode", "externalGeminiFallbackMode", KeyClaudeAPIMode,
}

// RetiredLane is a lane of old files. One with no successor is removed.
type RetiredLane struct{ Name, Successor string }

// RetiredLanes lists the retired lanes.
var RetiredLanes = []RetiredLane{
	{"worker.ui-structural-modernization", "worker.ui-implementation"},
	{"worker.ui-surgical-patch-cleanup", "worker.ui-implementation"},
	{"worker.visual-icon-decorative", "worker.visual-graphics-visualization"},
	{"review.visual", "review.ui-visual-correctness"},
	{"worker.long-autonomous", ""},
}

// Successor returns the lane that replaces a retired one, and whether lane is retired.
func Successor(lane string) (successor string, retired bool) {
	for _, r := range RetiredLanes {
		if r.Name == lane {
			return r.Successor, true
		}
	}
	return "", false
}
