package cli

import (
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/fault"
)

// usage returns the error for a command line that means nothing.
var usage = fault.BadRequest

// refusal puts cobra's complaint about a command line into our words. Its errors have no types to go by.
func refusal(cmd *cobra.Command, err error) diag.Diagnostic {
	message, remedy := strings.Join(strings.Fields(err.Error()), " "), "see `"+cmd.CommandPath()+" --help`"
	match := func(pattern string) []string { return regexp.MustCompile(pattern).FindStringSubmatch(message) }
	flags := func(names string) string { return "--" + strings.ReplaceAll(names, " ", " and --") }
	if m := match(`^(unknown command ".*") for ".*" Did you mean this\? (\S+)`); m != nil {
		return usage(m[1], `did you mean "`+m[2]+`"? Otherwise `+remedy)
	}
	if m := match(`^if any flags in the group .*; \[(.*)\] were all set`); m != nil {
		return usage(flags(m[1])+" do not go together", "give only one")
	}
	if m := match(`^required flag\(s\) (.*) not set`); m != nil {
		return usage("it needs "+flags(strings.NewReplacer(`"`, "", ",", "").Replace(m[1])), remedy)
	}
	if match(`arg\(s\)`) != nil || match(`^unknown command`) != nil && !cmd.HasSubCommands() {
		return usage("wrong number of arguments", "use `"+strings.TrimSuffix(cmd.UseLine(), " [flags]")+"`")
	}
	if match(`^unknown shorthand flag`) != nil {
		remedy = "put -- before a value that starts with a dash, or " + remedy
	}
	return usage(message, remedy)
}
