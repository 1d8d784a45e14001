package adapter

// Safeguard is one measure that keeps a prompt, a project's files or the user's
// settings from making a CLI do more than its route allows.
type Safeguard struct {
	When Situation // all that must hold; zero means always
	Args []string
	// YieldsTo is a flag. If the user passes it too, the safeguard is left out.
	YieldsTo string
	// Env is always set, and DefaultEnv unless the user has set it.
	Env, DefaultEnv []string
	// Note goes ahead of the prompt.
	Note string
	// EscapeAt puts a backslash before each @ of the prompt.
	EscapeAt bool
}

// Situation is a set of facts about a run.
type Situation uint8

// The facts.
const (
	Reading Situation = 1 << iota
	Writing
	InProject // it starts in the project's folder
	KeptOut   // it would have, but for the project's settings
)

// followInstructions stands in for the instructions that a safeguard keeps a writer from loading.
func followInstructions(files string) string {
	return "Before you change a file, read and follow each " + files + " of the project that covers it."
}

// noAttachments is for a CLI that attaches the file after an @, and has no switch to stop that.
var noAttachments = Safeguard{EscapeAt: true}
