package cli

import (
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
)

func usage(message, remedy string) diag.Diagnostic {
	return diag.Errorf(diag.CodeBadRequest, "%s", message).WithRemedy(remedy)
}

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

func checkTimeout(limit time.Duration) error {
	if limit <= 0 {
		return usage("--timeout is not above 0", "give a limit such as 90s or 10m")
	}
	return nil
}

// checkNotBlank refuses those of the named flags that were given with no value.
func checkNotBlank(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return usage("--"+name+" is empty", "give it a value, or leave it out")
		}
	}
	return nil
}
