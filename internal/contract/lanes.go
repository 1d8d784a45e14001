package contract

import (
	"slices"
	"strings"
)

// The shipped profiles.
const (
	Balanced     = "balanced"
	QualityFirst = "quality-first"
)

// The lane families that carry rules.
const (
	Advisory = "advisory"
	Design   = "design"
	Worker   = "worker"
	Review   = "review"
)

// Profiles lists the shipped profiles, the default first.
var Profiles = []string{Balanced, QualityFirst}

// ProfileDocs says what each shipped profile is for.
var ProfileDocs = map[string]string{
	Balanced:     "the default profile",
	QualityFirst: "puts Codex first for advice, systems code and review",
}

// ShippedCandidates lists what may stand in an order of a shipped profile.
var ShippedCandidates = []string{Codex, Claude, Reserve}

// Lane is a shipped lane with its two shipped orders.
type Lane struct {
	Name         string
	Balanced     []string
	QualityFirst []string
	Doc          string
}

var (
	claudeFirst        = []string{Claude, Codex}
	codexFirst         = []string{Codex, Claude}
	claudeFirstReserve = []string{Claude, Codex, Reserve}
	codexFirstReserve  = []string{Codex, Claude, Reserve}
)

// Lanes lists the shipped lanes in canonical order.
var Lanes = []Lane{
	{"advisory.repo-understanding", claudeFirstReserve, codexFirstReserve, "explaining code that exists"},
	{"advisory.design-adr", claudeFirstReserve, codexFirstReserve, "weighing and recording design decisions"},
	{"design.ui-ux-structure", codexFirst, codexFirst, "shaping an interface ahead of its code"},
	{"worker.reasoning-constraints", claudeFirst, claudeFirst, "algorithmic, numeric and security reasoning"},
	{"worker.default-implementation", codexFirst, codexFirst, "everyday coding"},
	{"worker.systems-performance-implementation", claudeFirst, codexFirst, "low-level and speed-critical code"},
	{"worker.ui-implementation", claudeFirst, claudeFirst, "building user interfaces"},
	{"worker.visual-graphics-visualization", claudeFirst, claudeFirst, "graphics, geometry and charts outside the UI"},
	{"review.pre-pr", claudeFirstReserve, codexFirstReserve, "checking a change before it is proposed"},
	{"review.security", claudeFirstReserve, codexFirstReserve, "looking for vulnerabilities"},
	{"review.performance-architecture", codexFirstReserve, codexFirstReserve, "checking structure and speed"},
	{"review.ui-visual-correctness", codexFirstReserve, codexFirstReserve, "checking looks, accessibility and usability"},
}

// LaneNames returns the names of the shipped lanes in canonical order.
func LaneNames() []string {
	names := make([]string, len(Lanes))
	for i := range Lanes {
		names[i] = Lanes[i].Name
	}
	return names
}

// ReviewLanes returns the names of the shipped lanes that review.
func ReviewLanes() []string {
	return slices.DeleteFunc(LaneNames(), func(lane string) bool { return Family(lane) != Review })
}

// LaneIndex returns the place in Lanes of a shipped lane, or -1.
func LaneIndex(name string) int {
	for i := range Lanes {
		if Lanes[i].Name == name {
			return i
		}
	}
	return -1
}

// ShippedOrder returns the order that the product owns for a lane of a profile,
// or nil if the user owns it.
func ShippedOrder(profile, lane string) []string {
	switch i := LaneIndex(lane); {
	case i >= 0 && profile == Balanced:
		return Lanes[i].Balanced
	case i >= 0 && profile == QualityFirst:
		return Lanes[i].QualityFirst
	default:
		return nil
	}
}

// Family returns a lane's name up to the first dot.
func Family(lane string) string {
	family, _, _ := strings.Cut(lane, ".")
	return family
}

// GivesOpinions reports whether a lane advises or reviews. Only such lanes may use reserve.
func GivesOpinions(lane string) bool {
	family := Family(lane)
	return family == Advisory || family == Review
}

// Writes reports whether a route on the lane may change files.
func Writes(lane string) bool {
	family := Family(lane)
	return family == Worker || family == Design
}
