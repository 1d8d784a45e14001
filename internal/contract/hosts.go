package contract

import (
	"runtime"
	"strings"
)

// Names of providers and candidates.
const (
	Auto    = "auto"
	Codex   = "codex"
	Claude  = "claude"
	Gemini  = "gemini"
	Qwen    = "qwen"
	Cursor  = "cursor"
	Reserve = "reserve"
	Wrapper = "wrapper"
)

// Values of reserveResolver.
const (
	ReserveSonnet  = "claude-sonnet"
	ReserveWrapper = "claude-wrapper"
	WrapperPrefix  = "wrapper:"
	Disabled       = "disabled"
)

// WrapperCommand returns the command behind claude-wrapper or wrapper:<command>.
func WrapperCommand(resolver string) string {
	const script = ".claude/agents/scripts/invoke-claude-api"
	switch {
	case resolver != ReserveWrapper:
		return strings.TrimPrefix(resolver, WrapperPrefix)
	case runtime.GOOS == "windows":
		return script + ".ps1"
	default:
		return script + ".sh"
	}
}

// IsAbsolute reports whether a command's path is absolute on any platform.
func IsAbsolute(command string) bool {
	return strings.HasPrefix(command, "/") || strings.HasPrefix(command, `\`) || len(command) > 2 && command[1] == ':'
}

// IsProjectPath reports whether a command is a path from the project, and not a name on PATH.
func IsProjectPath(command string) bool {
	return strings.ContainsAny(command, `/\`) && !IsAbsolute(command)
}

// File names.
const (
	FileName       = ".agents-mode.yaml"
	LegacyFileName = ".agents-mode"
	SquadFile      = ".squad/config.json"
)

// HostVariable names the host in the environment.
const HostVariable = "AGENTSMODE_HOST"

// AgentVariable is set for all that we start, which is an agent or works for one.
const AgentVariable = "AGENTSMODE_AGENT"

// Ways of choosing the host that bear on the layers.
const (
	HostGiven      = "given"
	HostFromMarker = "marker"
)

// NoWriteVariable turns tidying on read off, unless it is empty, 0 or false.
const NoWriteVariable = "AGENTSMODE_NO_WRITE"

// Host is an agent CLI that orchestrates.
type Host struct {
	Name       string
	ProjectDir string
	HomeDir    string
	Marker     string // the variable that the host sets for its children
}

// Hosts lists the hosts.
var Hosts = []Host{
	{Codex, ".agents", ".codex", "CODEX_THREAD_ID"},
	{Claude, ".claude", ".claude", "CLAUDECODE"},
	{Gemini, ".gemini", ".gemini", "GEMINI_CLI"},
	{Qwen, ".qwen", ".qwen", "QWEN_CODE"},
}

// HostNames returns the names of the hosts.
func HostNames() []string {
	names := make([]string, len(Hosts))
	for i, h := range Hosts {
		names[i] = h.Name
	}
	return names
}

// The ranks of layers.
const (
	RankOverride      = "override"
	RankEnv           = "env"
	RankLocal         = "local"
	RankLocalLegacy   = "local-legacy"
	RankSharedProject = "shared-project"
	RankSquad         = "squad"
	RankGlobal        = "global"
	RankGlobalLegacy  = "global-legacy"
	RankSharedGlobal  = "shared-global"
	RankProgram       = "program"
	RankDefaults      = "defaults"
)

// Ranks lists the ranks, the highest first.
var Ranks = []string{
	RankOverride, RankEnv, RankLocal, RankLocalLegacy, RankSharedProject, RankSquad,
	RankGlobal, RankGlobalLegacy, RankSharedGlobal, RankProgram, RankDefaults,
}

// InProject reports whether layers of a rank come with the project.
func InProject(rank string) bool {
	return rank == RankLocal || rank == RankLocalLegacy || rank == RankSharedProject || rank == RankSquad
}

// PerHost reports whether each host has a file of its own at a rank.
func PerHost(rank string) bool {
	return rank == RankLocal || rank == RankLocalLegacy || rank == RankGlobal || rank == RankGlobalLegacy
}
