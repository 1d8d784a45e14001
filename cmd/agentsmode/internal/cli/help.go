package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// help is cobra's, fitted to a terminal.
func (a *app) help(cmd *cobra.Command, _ []string) {
	about, usage := cmp.Or(cmd.Long, cmd.Short), cmd.UsageString()
	width := a.stdout.width()
	for paragraph := range strings.SplitSeq(about, "\n\n") {
		if width > 0 && !strings.Contains(paragraph, "\n ") {
			paragraph = strings.ReplaceAll(paragraph, "\n", " ")
		}
		a.stdout.wrapped("", paragraph+"\n\n")
	}
	for _, flags := range []*pflag.FlagSet{cmd.LocalFlags(), cmd.InheritedFlags()} {
		usage = strings.Replace(usage, flags.FlagUsages(), flags.FlagUsagesWrapped(width), 1)
	}
	for line := range strings.Lines(usage) {
		line = strings.TrimRight(line, "\n")
		if strings.Contains(cmd.Example, line) {
			a.stdout.whole(line)
		} else {
			a.stdout.line("%s", line)
		}
	}
}
