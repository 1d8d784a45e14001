package agentsmode

// Requirement is what a review lane demands. No layer and no request can weaken it: of
// all the layers' values, the highest number, the lowest severity and every path count.
type Requirement struct {
	// Opinions is the fewest opinions that may pass.
	Opinions int `json:"opinions,omitzero" yaml:"opinions,omitempty"`
	// Vendors is the fewest distinct vendors among those who pass.
	Vendors int `json:"vendors,omitzero" yaml:"vendors,omitempty"`
	// Paths holds patterns such as "auth/**". A change to a file that matches one needs the lane.
	Paths []string `json:"paths,omitzero" yaml:"paths,omitempty"`
	// FailOn is the severity from which a finding holds the gate. It counts only if it is below high.
	FailOn Severity `json:"failOn,omitzero" yaml:"failOn,omitempty"`
}

// ReviewTerms is what a team asks of every review. Its paths start from the project, and stay in it.
type ReviewTerms struct {
	// Guidelines names the files of conventions that reviewers are given. An empty list that is not nil means none.
	Guidelines []string `json:"guidelines,omitzero" yaml:"guidelines,omitempty"`
	// Exclude holds patterns such as "**/*.snap". A changed file that matches one is named, and not shown.
	Exclude []string `json:"exclude,omitzero" yaml:"exclude,omitempty"`
	// Incremental lets a second review be shown only what changed. It is on unless it is [ToggleOff].
	Incremental Toggle `json:"incremental,omitzero" yaml:"incremental,omitempty"`
	// Signers names the allowed-signers file of those whose shared reviews count.
	Signers string `json:"signers,omitzero" yaml:"signers,omitempty"`
}

// Severity says how grave a reviewer's finding is.
type Severity string

// The severities, the gravest first.
const (
	SeverityCritical Severity = "critical"
	SeverityHigh     Severity = "high"
	SeverityMedium   Severity = "medium"
	SeverityLow      Severity = "low"
)

// WithRequirements returns c with the requirements and the denied providers of another config added.
// It is for holding a branch to the rules of its base.
func (c *Config) WithRequirements(of *Config) *Config {
	joined := new(Config)
	*joined.table() = c.table().WithRequirements(of.table())
	return joined
}
