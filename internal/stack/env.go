package stack

import (
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/contract"
	"github.com/agentsmode/agents-mode/internal/layout"
	"github.com/agentsmode/agents-mode/internal/overlay"
)

// New returns a stack with no layers. It holds a warning if the environment names several hosts.
func New(at layout.Location, env []string) Stack {
	s := Stack{At: at, Env: env}
	var markers []string
	for _, h := range s.Env.Hosts() {
		markers = append(markers, h.Marker)
	}
	if at.HostChoice == contract.HostFromMarker && len(markers) > 1 {
		s.report(diag.Warningf(diag.CodeAmbiguousHost, "%s are set together; taking %s for the host", strings.Join(markers, " and "), at.Host).
			WithRemedy("name the host with --host or " + contract.HostVariable))
	}
	return s
}

const routingPrefix = "ROUTING__"

// AddEnv adds a layer for each ROUTING__<TIER>__<FIELD>, named after the variable.
func (s *Stack) AddEnv() {
	setBy := map[string]Layer{}
	for _, name := range s.Env.Names(routingPrefix) {
		value := s.Env.Get(name)
		if strings.TrimSpace(value) == "" {
			continue
		}
		leaf, err := routingLeaf(name, value)
		other, isSet := setBy[leaf.Key]
		if isSet && other.Leaves[0].Value != leaf.Value {
			err = diag.Errorf(diag.CodeDuplicateKey, "%s sets %s too, to another value", other.Path, leaf.Key).WithRemedy("unset one of the two")
		}
		for _, problem := range diag.From(err) {
			s.report(problem.At(name, 0))
		}
		if err == nil {
			setBy[leaf.Key] = Layer{Rank: contract.RankEnv, Path: name, File: &overlay.File{Leaves: []overlay.Leaf{leaf}}}
			s.add(setBy[leaf.Key])
		}
	}
}

func routingLeaf(name, value string) (overlay.Leaf, error) {
	tier, field, ok := strings.Cut(name[len(routingPrefix):], "__")
	if !ok {
		return overlay.Leaf{}, diag.Errorf(diag.CodeUnknownKey, "the variable does not name a tier and a field").
			WithRemedy("name it ROUTING__<TIER>__<FIELD>, with two underscores each time, as in ROUTING__COMPLEX__MODEL")
	}
	return overlay.Assign(contract.KeyRouting+"."+tier+"."+field, value)
}
