package cli

import (
	"cmp"
	"strings"

	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// help is cobra's, fitted to a terminal.
func (a *app) help(cmd *cobra.Command, _ []string) {
	about, usage := cmp.Or(cmd.Long, cmd.Short), withShortGroup(cmd.UsageString())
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
		line = strings.TrimRight(line, " \n")
		if strings.Contains(cmd.Example, line) {
			a.stdout.whole(line)
		} else {
			a.stdout.line("%s", line)
		}
	}
}

// withShortGroup leaves only the names of the specialists' commands in a usage text.
func withShortGroup(usage string) string {
	const title, width = specialists + ":\n", 76
	before, rest, found := strings.Cut(usage, title)
	if !found {
		return usage
	}
	group, after, _ := strings.Cut(rest, "\n\n")
	var names []string
	for line := range strings.Lines(group) {
		names = append(names, strings.Fields(line)[0])
	}
	lines := text.WrapSoft(strings.Join(names, ", "), width)
	return before + title + "  " + strings.ReplaceAll(lines, "\n", "\n  ") + "\n\n" + after
}
