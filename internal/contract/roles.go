package contract

// RoleGroup is a set of built-in roles that share a family and a usual lane.
type RoleGroup struct {
	Family string
	Lane   string
	Names  []string
}

// Roles lists the built-in roles.
var Roles = []RoleGroup{
	{"owner", "", []string{"product-manager", "lead"}},
	{"consultant", "advisory.design-adr", []string{"consultant"}},
	{"worker", "advisory.repo-understanding", []string{"analyst"}},
	{"worker", "advisory.design-adr", []string{"product-analyst", "architect", "planner"}},
	{"worker", "design.ui-ux-structure", []string{"ux-designer"}},
	{"worker", "worker.reasoning-constraints", []string{"algorithm-scientist", "computational-scientist", "security-engineer"}},
	{"worker", "worker.default-implementation", []string{"backend-engineer", "data-engineer", "platform-engineer", "knowledge-archivist"}},
	{"worker", "worker.systems-performance-implementation", []string{"performance-engineer", "reliability-engineer", "toolchain-engineer"}},
	{"worker", "worker.ui-implementation", []string{"frontend-engineer", "qt-ui-engineer", "model-view-engineer"}},
	{"worker", "worker.visual-graphics-visualization", []string{"geometry-engineer", "graphics-engineer", "visualization-engineer"}},
	{"reviewer", "review.pre-pr", []string{"qa-engineer"}},
	{"reviewer", "review.security", []string{"security-reviewer"}},
	{"reviewer", "review.performance-architecture", []string{"architecture-reviewer", "performance-reviewer"}},
	{"reviewer", "review.ui-visual-correctness", []string{"accessibility-reviewer", "ux-reviewer", "ui-test-engineer"}},
	{"worker", "advisory.repo-understanding", []string{"researcher"}},
	{"worker", "worker.reasoning-constraints", []string{"tech-lead"}},
	{"worker", "worker.default-implementation", []string{"worker"}},
	{"owner", "", []string{"project-manager"}},
}

// Coordinator adds to a built-in role that can be installed as a definition.
type Coordinator struct {
	Name        string
	Description string
	Tools       []string // nil for all
}

// Coordinators lists the roles that take work from a question to a merge.
var Coordinators = []Coordinator{
	{"researcher", "Read-only. Answers one question before work is planned, with sources and what is still unknown.", []string{"Read", "Glob", "Grep", "WebFetch"}},
	{"tech-lead", "Writes the plan for a brief, as small tasks that can each be checked, and queues or activates it.", nil},
	{"worker", "Carries out one plan in that plan's own worktree, a task and a commit at a time.", nil},
	{"project-manager", "Read-only. Reports how far each plan and worker has come, and suggests what to merge next.", []string{"Read", "Glob", "Grep", "Bash"}},
}

// ReviewerWords mark the name of a role that is a reviewer, unless its definition gives a family.
var ReviewerWords = []string{"reviewer", "review", "auditor", "audit"}

// ClaudeTools spells Claude Code's usual tools as it does. It has others, which also begin with a capital.
var ClaudeTools = []string{
	"Agent", "AskUserQuestion", "Bash", "Edit", "Glob", "Grep", "MultiEdit", "NotebookEdit", "Read", "Skill", "Task",
	"TodoWrite", "WebFetch", "WebSearch", "Write",
}
