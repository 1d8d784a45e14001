package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/agentsmode/agents-mode/agentsmode"
	"github.com/agentsmode/agents-mode/internal/phrase"
)

func (a *app) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "completion bash|zsh|fish|powershell",
		Short:     "Print a completion script for your shell",
		Example:   "  source <(agentsmode completion bash)\n  agentsmode completion fish | source",
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); args[0] {
			case "bash":
				return root.GenBashCompletionV2(a.stdout, true)
			case "zsh":
				return root.GenZshCompletion(a.stdout)
			case "fish":
				return root.GenFishCompletion(a.stdout, true)
			default:
				return root.GenPowerShellCompletionWithDesc(a.stdout)
			}
		},
	}
}

func (a *app) completeRoles(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	var list []string
	for _, d := range allRoles(a.completionConfig()) {
		if d.Err == nil {
			list = append(list, d.Name)
		}
	}
	return list, cobra.ShellCompDirectiveNoFileComp
}

// completionConfig falls back to the defaults, since a broken file is when one wants to type a key.
func (a *app) completionConfig() *agentsmode.Config {
	cfg, err := a.peek()
	if err != nil {
		cfg, _ = agentsmode.New(agentsmode.HostCodex) // the defaults are valid
	}
	return cfg
}

func (a *app) completeLanes(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return phrase.Strings(a.completionConfig().Lanes()), cobra.ShellCompDirectiveNoFileComp
}

// completeKeys completes a key and, for a command that takes one, its value.
func (a *app) completeKeys(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	var list []string
	for _, key := range agentsmode.Keys() {
		if len(args) == 0 {
			list = append(list, key.Name)
		} else if len(args) == 1 && args[0] == key.Name && cmd.Args(cmd, []string{"key", "value"}) == nil {
			list = key.Values
			if slices.Contains(list, string(agentsmode.ProviderCodex)) { // a key that takes one provider takes any
				list = append([]string{string(agentsmode.ProviderAuto)}, phrase.Strings(a.completionConfig().Providers())...)
			}
		}
	}
	if len(args) == 0 {
		for _, leaf := range a.completionConfig().Leaves("") {
			if !slices.Contains(list, leaf.Key) {
				list = append(list, leaf.Key)
			}
		}
	}
	return list, cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeProviders(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return phrase.Strings(a.completionConfig().Providers()), cobra.ShellCompDirectiveNoFileComp
}

// fixed completes to values that no file changes.
func fixed[S ~string](values ...S) cobra.CompletionFunc {
	return cobra.FixedCompletions(phrase.Strings(values), cobra.ShellCompDirectiveNoFileComp)
}
