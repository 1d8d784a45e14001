// Package effort says how hard an agent should reason, and who said so.
//
// [Resolve] takes the first effort that it finds in the agent's override, the
// default for all agents, the value given at spawn time and the agent's own
// definition. It then fits that effort to what the model supports, by a [Table].
//
// The package touches neither the disk nor the environment. Define a [Team] in
// Go, or read one from Squad's files with package agentfile.
package effort
