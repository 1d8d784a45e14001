// Package provider runs one route on one provider, and says what came of it.
//
// [Run] starts the CLI directly, with no shell, and gives it the prompt on
// standard input. Whatever happens, it returns a [Record] whose [Outcome] says
// what that was, and it leaves no process or temporary file behind.
// [Prepare] returns the command without running it. A program can also serve a
// provider in its own process, with a [Func].
//
// [Probe] gathers the [resolve.Facts] for a decision: what is installed, what
// is cooling down after a usage limit, and what the user has trusted with [Trust].
package provider

import (
	"context"
	"io"
	"time"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/resolve"
	"github.com/agentsmode/agents-mode/resolve/finding"
)

// DefaultTimeout is how long a run may take, unless [Options.Timeout] says otherwise.
const DefaultTimeout = 20 * time.Minute

// Options says how providers are run. The project, the home folder and the
// state folder are those of the config.
type Options struct {
	// Env is the environment that executables are found in and run with, in the
	// form of [os.Environ]. Nil means this process's.
	Env []string
	// Timeout limits each run. Zero means [DefaultTimeout].
	Timeout time.Duration
	// IdleTimeout ends a run that has been silent for so long. Zero means never.
	IdleTimeout time.Duration
	// Funcs serves providers by name, in place of any CLI of that name. A name is in
	// lower case, and may stand in a policy as any adapter's may. Its vendor and
	// model, if it has them, are set under the policy's adapters key. See also [Others].
	Funcs map[agentsmode.Provider]Func
	// History, if set, is given each attempt as it ends, perhaps from several goroutines at once. Package history
	// has one, Append. An answer that is reused is no attempt. An error fails no run, and becomes a deviation.
	History func(context.Context, *agentsmode.Config, Work, Record) error
}

// Work says what a job or an event is part of. Any field may be empty.
type Work struct {
	// RunID is the same for all the attempts of one decision. In a ledger it is the id of their gate.
	RunID string          `json:"runId"`
	Lane  agentsmode.Lane `json:"lane"`
	Role  string          `json:"role"`
	// Item is the ID of a brigade's item.
	Item string `json:"item"`
	// Part counts from 1, in a review that is split.
	Part int `json:"part,omitzero"`
}

// Activity is a sign of what an agent is doing: a message, or the use of a tool.
type Activity struct {
	// Tool is empty for a message.
	Tool string `json:"tool,omitzero"`
	// Text is the message, or what the tool works on. It is cut at 4 KiB.
	Text string `json:"text"`
}

// Job is one thing to ask of one route.
type Job struct {
	Work
	Route  resolve.Route
	Prompt string
	// NeedsVerdict makes an answer with no verdict line a failure. Asking for
	// that line is up to the prompt.
	NeedsVerdict bool
	// Strict refuses two more kinds of answer. With NeedsVerdict, it refuses a PASS that has any remark
	// after it. Without NeedsVerdict, it refuses a verdict that is unknown or has a condition.
	Strict bool
	// FailOn, if set, says that the prompt asks for a [finding.Report]. A CLI that takes a schema is given
	// [finding.Schema]. An answer that lists a finding this grave counts as REVISE. Prose is read as usual.
	FailOn agentsmode.Severity
	// Earlier holds the Findings of an unclear answer that this job asks about again. Each joins the record's findings,
	// unless the new report repeats its title, in a finding or in the summary. A grave one then keeps the answer from passing.
	Earlier []finding.Note
	// Commit, a full hash, has Codex's own review command review that commit,
	// in place of the prompt. Other routes, and a Codex whose command is
	// replaced, ignore it and take the prompt.
	Commit string
	// Project is the folder to work on, such as a worktree. It is the config's project if empty.
	Project string
	// Env adds "NAME=value" entries to the child's environment.
	Env []string
	// Shared lists what others may change while the job runs: absolute folders,
	// or globs from the project. Where read-only is checked by comparing the
	// project before and after, a change there is not held against the job.
	Shared []string
	// Transcript, if set, is given the output that was kept, once the run has ended.
	Transcript io.Writer
	// Notify, if set, is told of each activity as it happens. Calls never overlap, and none follows the run's end.
	// The provider does not wait for it, so a slow one uses up no time limit. The run returns once it has
	// been told of all, or on a cancel once its present call is over.
	Notify func(Activity) `json:"-"`
}

// Outcome says how a run ended.
type Outcome string

// The outcomes. Only the first is an opinion.
const (
	OutcomeOK               Outcome = "ok"
	OutcomeNotInstalled     Outcome = "not-installed"
	OutcomeNotAuthenticated Outcome = "not-authenticated"
	OutcomeRateLimited      Outcome = "rate-limited" // a usage limit or a quota
	OutcomeTimeout          Outcome = "timeout"
	OutcomeEmpty            Outcome = "empty"      // it succeeded, and gave no answer
	OutcomeNoVerdict        Outcome = "no-verdict" // it answered, and its verdict is missing or unclear
	OutcomeFailed           Outcome = "failed"
	OutcomeCancelled        Outcome = "cancelled"
	OutcomeRefused          Outcome = "refused" // the calling program would not have it started
)

// Record is what came of one run. It holds no secret from the environment.
type Record struct {
	Candidate agentsmode.Candidate `json:"candidate"`
	Provider  agentsmode.Provider  `json:"provider"`
	Outcome   Outcome              `json:"outcome"`
	// Verdict is that of the answer, or empty; see [ParseVerdict].
	Verdict resolve.Verdict `json:"verdict"`
	// Answer holds each of the run's messages, with a blank line between them.
	// A run that failed has one only if it had said something about the work.
	// One above 512 KiB is refused, and only its two ends are kept.
	Answer string `json:"answer"`
	// Summary and Findings are read from the answer, if the job has a FailOn, and join those that a [Func] gives.
	// The findings of an unclear answer include the grave ones that its prose lists.
	Summary  string         `json:"summary,omitzero"`
	Findings []finding.Note `json:"findings,omitzero"`
	// CutOff says that the answer is not known to be whole: it hit a limit, or the run broke off before its turn
	// was completed. It may then object, but not pass.
	CutOff bool `json:"cutOff,omitzero"`
	// DeniedWrite says that the agent was refused a tool that can write.
	DeniedWrite bool `json:"deniedWrite,omitzero"`
	// Detail and Remedy explain any outcome but ok.
	Detail string `json:"detail,omitzero"`
	Remedy string `json:"remedy,omitzero"`
	// Transient marks a failure that mends itself: a limit that will reset, a time-out or a server's error.
	Transient bool `json:"transient,omitzero"`
	// RetryAfter is for a [Func] to set beside [OutcomeRateLimited]. It is the length of the
	// provider's cooldown, up to 32 days. If it is zero, that is read from Detail.
	RetryAfter time.Duration `json:"retryAfterNs,omitzero"`

	// Executable is the path of what ran. It is empty if nothing was started.
	Executable string `json:"executable"`
	// Model, Effort and ServiceTier are what was asked for.
	Model       string            `json:"model,omitzero"`
	Effort      agentsmode.Effort `json:"effort,omitzero"`
	ServiceTier string            `json:"serviceTier,omitzero"`
	// ActualModel is the model that answered, where the provider says.
	ActualModel string        `json:"actualModel,omitzero"`
	Duration    time.Duration `json:"durationNs"`
	Tokens      Tokens        `json:"tokens,omitzero"`
	// CostUSD is zero unless the provider reports a cost.
	CostUSD float64 `json:"costUsd,omitzero"`
	// Deviations lists each way in which the run differed from its route.
	Deviations []string `json:"deviations"`
}

// Tokens is the usage that a provider reported. It means the same for each.
type Tokens struct {
	// Input counts all input tokens, the cached ones too.
	Input  int `json:"input"`
	Output int `json:"output"`
	// Cached counts those of Input that were read from a cache.
	Cached int `json:"cached"`
}

// Command is how a job would be started. That of a [Func] has no Argv.
type Command struct {
	Argv []string `json:"argv"`
	// Dir is the working folder, or empty for a fresh empty one.
	Dir string `json:"dir"`
	// SetEnv holds "NAME=value" entries to add, and UnsetEnv names to remove.
	SetEnv   []string `json:"setEnv"`
	UnsetEnv []string `json:"unsetEnv"`
	// Stdin is the prompt as it is sent. Where Argv holds {promptFile}, that stands for
	// a temporary file with the content PromptFile, and Stdin is empty. {schemaFile} stands for one with [finding.Schema].
	Stdin      string   `json:"stdin"`
	PromptFile string   `json:"promptFile,omitzero"`
	Deviations []string `json:"deviations"`
}
