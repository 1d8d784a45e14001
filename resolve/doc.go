// Package resolve decides who does a piece of agent work, on which model, and
// whether the result counts.
//
// [Decide] takes three steps, and a refusal at one ends it:
//
//  1. The role: an owner stays with the host, a consultant follows
//     consultantMode, and a worker or reviewer goes out if the request or the
//     config says so. A request with no role skips this step.
//  2. The providers: the one that is named, or else the lane's order in the active profile.
//  3. Each candidate in turn: it gets a route, or is skipped for its first obstacle,
//     such as one in the caller's [Facts].
//
// It fails closed. When external work is called for and cannot be had, the
// decision is [StatusBlocked], with a reason and a remedy; nothing stands in.
//
// This package is pure: it uses no disk, clock, environment or process. Most of the packages
// below it are not. They carry decisions out, and so start agents, run git and write files.
// Start there with package review.
package resolve
