package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

// otherHosts reports where a host with a file of its own would follow another policy here.
func otherHosts(cfg *agentsmode.Config, opts agentsmode.Options) diag.List {
	var found diag.List
	opts.Project = cmp.Or(cfg.Location().Project, opts.Project)
	isTheirOwn := func(f agentsmode.File) bool { return f.Found && !slices.Contains(cfg.Files(), f) }
	for _, host := range agentsmode.Hosts() {
		opts.Host = host
		other, err := agentsmode.Load(opts)
		if err != nil {
			found = append(found, diag.From(err).Filter(diag.SeverityError)...)
			continue
		}
		if !slices.ContainsFunc(other.Files(), isTheirOwn) {
			continue
		}
		if different := differences(cfg, other); len(different) > 0 {
			note := diag.Notef(diag.CodeHostsDisagree, "host %s disagrees with %s: there, %s",
				host, cfg.Host(), strings.Join(different, "; "))
			note = note.WithRemedy("to have one policy for every host, keep it in the scope project or shared")
			found = append(found, note)
		}
	}
	return found
}

// differences describes each key that both configs have, with different values.
func differences(cfg, other *agentsmode.Config) []string {
	var different []string
	for _, theirs := range other.Leaves("") {
		if ours, ok := cfg.Lookup(theirs.Key); ok && ours.Value != theirs.Value {
			different = append(different, fmt.Sprintf("%s is %s, not %s", theirs.Key, theirs.Value, ours.Value))
		}
	}
	return different
}
