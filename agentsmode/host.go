package agentsmode

import (
	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/adapter"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/suggest"
)

// Host is the agent CLI that orchestrates.
type Host string

// The hosts.
const (
	HostCodex  Host = "codex"
	HostClaude Host = "claude"
	HostGemini Host = "gemini"
	HostQwen   Host = "qwen"
)

// Hosts returns every host.
func Hosts() []Host {
	hosts := make([]Host, len(contract.Hosts))
	for i, h := range contract.Hosts {
		hosts[i] = Host(h.Name)
	}
	return hosts
}

// ParseHost reads a host's name in any letter case.
func ParseHost(name string) (Host, error) {
	host, ok := suggest.Match(adapter.Canonical(name), contract.HostNames())
	if !ok {
		return "", diag.Errorf(diag.CodeInvalidValue, "unknown host %q", name).WithRemedy(suggest.Remedy(name, contract.HostNames()))
	}
	return Host(host), nil
}

// HostChoice says how the host was chosen.
type HostChoice string

// The ways of choosing, in the order in which they are tried.
const (
	HostGiven      HostChoice = contract.HostGiven      // by the caller
	HostFromEnv    HostChoice = "env"                   // by AGENTSMODE_HOST
	HostFromMarker HostChoice = contract.HostFromMarker // by the variable that a host sets for its children
	HostFromFile   HostChoice = "project-file"          // the only host with a file in the project
	HostDefault    HostChoice = "default"               // claude, for want of any sign
)

// Standalone reports whether the host was only guessed. Unless [Location.Inside] is set,
// the caller is then taken to be no agent itself, so no provider is skipped as its own.
func (c HostChoice) Standalone() bool { return c == HostFromFile || c == HostDefault }

// namedHost returns the host that the caller or the environment names, if any.
func namedHost(given Host, env layout.Env) (Host, HostChoice, error) {
	if given != "" {
		host, err := ParseHost(string(given))
		return host, HostGiven, err
	}
	if name := env.Get(contract.HostVariable); name != "" {
		host, err := ParseHost(name)
		if err != nil {
			err = diag.From(err)[0].At("$"+contract.HostVariable, 0)
		}
		return host, HostFromEnv, err
	}
	if hosts := env.Hosts(); len(hosts) > 0 {
		return Host(hosts[0].Name), HostFromMarker, nil
	}
	return "", "", nil
}

// enclosingProvider returns the built-in provider, other than a host, whose marker variable is set.
func enclosingProvider(env layout.Env) Provider {
	for _, d := range adapter.All {
		if d.Marker != "" && env.Get(d.Marker) != "" {
			return Provider(d.Name)
		}
	}
	return ""
}

// Describe says in a few words how the host was chosen. Its wording may change.
func (c HostChoice) Describe() string {
	switch c {
	case HostGiven:
		return "as given"
	case HostFromEnv:
		return "from " + contract.HostVariable
	case HostFromMarker:
		return "running inside it"
	case HostFromFile:
		return "the only one with a file in the project"
	default:
		return "by default"
	}
}
