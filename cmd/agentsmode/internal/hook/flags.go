package hook

import (
	"slices"
	"strings"
)

// flags holds a command's flags, each with its last value.
type flags map[string]string

func (f flags) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, ok := f[name]
		return ok
	})
}

func (f flags) value(short, long string) string {
	if f.has(long) {
		return f[long]
	}
	return f[short]
}

// complete adds each of some long flags that is there in short, as git allows.
func (f flags) complete(names ...string) {
	for _, name := range names {
		for end := len("--xx"); end < len(name); end++ {
			if f.has(name[:end]) {
				f[name] = ""
			}
		}
	}
}

// parseArgs reads arguments as getopt does. valued names the flags that take a value.
func parseArgs(args []string, valued ...string) (f flags, operands []string) {
	f = flags{}
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			return f, append(operands, args[i+1:]...)
		}
		if len(args[i]) < 2 || args[i][0] != '-' {
			operands = append(operands, args[i])
			continue
		}
		if name := f.add(args[i], valued); name != "" && i+1 < len(args) {
			i++
			f[name] = args[i]
		}
	}
	return f, operands
}

// add takes in one word of flags. It returns the flag whose value is the next word, if any.
func (f flags) add(word string, valued []string) (waiting string) {
	if strings.HasPrefix(word, "--") {
		name, value, hasValue := strings.Cut(word, "=")
		f[name] = value
		if !hasValue && slices.Contains(valued, name) {
			return name
		}
		return ""
	}
	for i := 1; i < len(word); i++ {
		name, rest := "-"+word[i:i+1], word[i+1:]
		f[name] = strings.TrimPrefix(rest, "=")
		if !slices.Contains(valued, name) {
			continue
		}
		if rest == "" {
			return name
		}
		break
	}
	return ""
}
