package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagSet declares a command's flags, each with the values that it refuses and those that it completes to.
type flagSet struct {
	*pflag.FlagSet
	cmd *cobra.Command
	app *app
}

func (a *app) flags(cmd *cobra.Command) flagSet { return flagSet{cmd.Flags(), cmd, a} }

// flagCheck is made once the whole line is read, since a flag's last value is the one that counts.
type flagCheck struct {
	flag              *pflag.Flag
	fails             func() bool
	complaint, remedy string
}

// refuse keeps the command from running if the flag is given and fails.
func (f flagSet) refuse(name string, fails func() bool, complaint, remedy string) {
	f.app.flagChecks = append(f.app.flagChecks, flagCheck{f.Lookup(name), fails, complaint, remedy})
}

func (a *app) checkFlags() error {
	for _, check := range a.flagChecks {
		if check.flag.Changed && check.fails() {
			return usage("--"+check.flag.Name+" "+check.complaint, check.remedy)
		}
	}
	return nil
}

// text declares a string that is not blank. An unset variable in a script must not pass for a flag left out.
func (f flagSet) text(value *string, name, help string) {
	f.StringVar(value, name, "", help)
	f.refuse(name, func() bool { return strings.TrimSpace(*value) == "" }, "is empty", "give it a value, or leave it out")
}

// count declares a number of 1 or more.
func (f flagSet) count(value *int, name, help string) {
	f.IntVar(value, name, 0, help)
	f.refuse(name, func() bool { return *value < 1 }, "is below 1", "ask for 1 or more")
}

// timeout declares --timeout.
func (f flagSet) timeout(value *time.Duration, usual time.Duration, help string) {
	f.DurationVar(value, "timeout", usual, help)
	f.refuse("timeout", func() bool { return *value <= 0 }, "is not above 0", "give a limit such as 90s or 10m")
}

func (f flagSet) complete(name string, values cobra.CompletionFunc) {
	err := f.cmd.RegisterFlagCompletionFunc(name, values)
	if err != nil {
		panic(err) // the flag is missing from the source
	}
}

// given returns the words that repeat those of some flags that are on the command line.
func given(flags *pflag.FlagSet, names ...string) (words []string) {
	for _, name := range names {
		if !flags.Changed(name) {
			continue
		}
		flag := flags.Lookup(name)
		values := []string{flag.Value.String()}
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			values = list.GetSlice()
		}
		for _, value := range values {
			switch flag.NoOptDefVal {
			case "":
				words = append(words, "--"+name, value)
			case value:
				words = append(words, "--"+name)
			}
		}
	}
	return words
}
