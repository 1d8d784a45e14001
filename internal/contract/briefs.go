package contract

// LaneBriefs says, for each shipped review lane, what a reviewer is to look for.
var LaneBriefs = map[string]string{
	"review.pre-pr": "This is the last check before the change is proposed. Look for wrong behaviour: broken logic, " +
		"unhandled errors and edge cases, races, callers or stored data that it breaks, and new behaviour with no test. " +
		"Leave taste and formatting aside.",
	"review.security": "This is a security review. Follow untrusted input to where it is used. Look for injection, " +
		"missing or weakened authentication and authorization, exposed secrets, unsafe handling of files, paths and " +
		"serialized data, misused cryptography, and risky dependencies. Say how each could be exploited.",
	"review.performance-architecture": "This is a review of performance and architecture. Look for work or memory that grows " +
		"badly with the input, repeated queries and I/O, contention, dependencies that point the wrong way, a second " +
		"mechanism beside one that exists, and interfaces that will be hard to change.",
	"review.ui-visual-correctness": "This is a review of the user interface. Look for layouts that break at other sizes, " +
		"missing states for loading, errors and no data, poor contrast, controls that a keyboard or a screen reader " +
		"cannot use, and wording or behaviour that differs from the rest of the product.",
}

// ReviewerBriefs says what each built-in reviewer adds to the brief of its lane.
var ReviewerBriefs = map[string]string{
	"qa-engineer": "You are the QA engineer. Work out which inputs and sequences would break it, and whether the tests would notice.",
	"security-reviewer": "You are the security reviewer. Think as an attacker would: find the trust boundaries, " +
		"and what crosses them unchecked.",
	"architecture-reviewer": "You are the architecture reviewer. Judge whether each responsibility lies in the right place, " +
		"and what the change makes harder later.",
	"performance-reviewer": "You are the performance reviewer. Find the hot paths, and say at which size or load each cost begins to matter.",
	"accessibility-reviewer": "You are the accessibility reviewer. Check names, roles, focus order, contrast and motion " +
		"against WCAG, and say whom each fault shuts out.",
	"ux-reviewer": "You are the UX reviewer. Walk through the task as a new user, and find where they would be lost, " +
		"surprised, or unable to undo.",
	"ui-test-engineer": "You are the UI test engineer. Find the interactions and states that no test covers, " +
		"and the tests that would fail only sometimes.",
}

// LaneBrief returns the brief of any lane that reviews. One of the user's own has only its name to go by.
func LaneBrief(lane string) string {
	if brief, shipped := LaneBriefs[lane]; shipped {
		return brief
	}
	return "This review is for the lane " + lane + ". Look above all for defects of the kind that its name says."
}
