// Package agentsmodedoc is the guide to the module agents-mode, and declares nothing.
//
// The module reads layered .agents-mode.yaml files, and says which coding agent does a piece of work,
// on which model, and whether the result counts. It can also have those agents review a change in git.
//
// # The names that most programs need
//
// To load a policy:
//
//   - [agentsmode.Load] reads the files that [agentsmode.Options] points to into an [agentsmode.Config].
//   - [agentsmode.Layer] adds a policy that comes from elsewhere, such as a database.
//   - [agentsmode.Decode] reads your program's own keys from the same files.
//
// To decide who does some work:
//
//   - [resolve.Decide] turns a [resolve.Request] into a [resolve.Decision]. It starts nothing.
//   - [resolve.Verdict] is a reviewer's answer, or what several of them come to.
//
// To get a change reviewed:
//
//   - [review.Run] asks for the reviews that a change needs, and [review.Check] only says whether it has passed.
//     Both take [review.Options], and return a [review.Result].
//   - [finding.Finding] is one defect in that result.
//   - [provider.Func] answers a [provider.Job] with a [provider.Record], so that your own code can call
//     a model in place of an agent CLI.
//   - [dispatchtest.New] scripts the reviewers in your tests.
//
// Errors are the diagnostics of package agentsmode/diag, each with its place and a remedy.
//
// # Packages for specialists
//
// Open these only for the job that they name:
//
//   - Editing policy files: normalize, preset and agentsmode/schema.
//   - Checking a set-up, and testing with one: resolve/doctor and agentsmode/agentsmodetest.
//   - Tuning decisions: resolve/role, resolve/agentfile, resolve/complexity and resolve/effort.
//   - Running work that is no review: resolve/dispatch, resolve/loop, resolve/plan and resolve/service.
//   - Recording runs and their cost: resolve/ledger and resolve/history.
//
// [agentsmode.Load]: https://pkg.go.dev/github.com/agentsmode/agents-mode/agentsmode#Load
// [agentsmode.Options]: https://pkg.go.dev/github.com/agentsmode/agents-mode/agentsmode#Options
// [agentsmode.Config]: https://pkg.go.dev/github.com/agentsmode/agents-mode/agentsmode#Config
// [agentsmode.Layer]: https://pkg.go.dev/github.com/agentsmode/agents-mode/agentsmode#Layer
// [agentsmode.Decode]: https://pkg.go.dev/github.com/agentsmode/agents-mode/agentsmode#Decode
// [resolve.Decide]: https://pkg.go.dev/github.com/agentsmode/agents-mode/resolve#Decide
// [resolve.Request]: https://pkg.go.dev/github.com/agentsmode/agents-mode/resolve#Request
// [resolve.Decision]: https://pkg.go.dev/github.com/agentsmode/agents-mode/resolve#Decision
// [resolve.Verdict]: https://pkg.go.dev/github.com/agentsmode/agents-mode/resolve#Verdict
// [review.Run]: https://pkg.go.dev/github.com/agentsmode/agents-mode/resolve/review#Run
// [review.Check]: https://pkg.go.dev/github.com/agentsmode/agents-mode/resolve/review#Check
// [review.Options]: https://pkg.go.dev/github.com/agentsmode/agents-mode/resolve/review#Options
// [review.Result]: https://pkg.go.dev/github.com/agentsmode/agents-mode/resolve/review#Result
// [finding.Finding]: https://pkg.go.dev/github.com/agentsmode/agents-mode/resolve/finding#Finding
// [provider.Func]: https://pkg.go.dev/github.com/agentsmode/agents-mode/resolve/provider#Func
// [provider.Job]: https://pkg.go.dev/github.com/agentsmode/agents-mode/resolve/provider#Job
// [provider.Record]: https://pkg.go.dev/github.com/agentsmode/agents-mode/resolve/provider#Record
// [dispatchtest.New]: https://pkg.go.dev/github.com/agentsmode/agents-mode/resolve/dispatch/dispatchtest#New
package agentsmodedoc
