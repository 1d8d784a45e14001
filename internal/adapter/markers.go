package adapter

import "github.com/agentsmode/agents-mode/internal/contract"

// Markers returns the variables that the hosts and the other CLIs set for their children.
func Markers() []string {
	var names []string
	for _, d := range All {
		if d.Marker != "" {
			names = append(names, d.Marker)
		}
	}
	for _, host := range contract.Hosts {
		names = append(names, host.Marker)
	}
	return names
}
