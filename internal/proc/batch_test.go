package proc

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/agentsmode/agents-mode/internal/proptest"
)

// splitLine reads a command line as a Windows program does. Within quotes, two quotes stand for one.
// For Go and CommandLineToArgvW they also end the quotes, and for C, Node and Rust they do not.
func splitLine(line string, pairEndsQuotes bool) []string {
	args := []string{""}
	isQuoted := false
	for line != "" {
		rest := strings.TrimLeft(line, `\`)
		backslashes := len(line) - len(rest)
		text, used := line[:1], 1
		switch {
		case backslashes > 0 && strings.HasPrefix(rest, `"`):
			text = strings.Repeat(`\`, backslashes/2) + strings.Repeat(`"`, backslashes%2)
			used = backslashes + backslashes%2
		case isQuoted && strings.HasPrefix(line, `""`):
			used, isQuoted = 2, !pairEndsQuotes
		case text == `"`:
			text, isQuoted = "", !isQuoted
		case !isQuoted && (text == " " || text == "\t"):
			text, args = "", append(args, "")
		}
		args[len(args)-1] += text
		line = line[used:]
	}
	return args
}

func TestEveryReaderOfABatchFilesLineGetsTheSameArguments(t *testing.T) {
	piece := rapid.SampledFrom([]string{`"`, `"`, `\`, " ", "\t", "a", "&", "|", "<", ">", "^", "(", ")", "=", ",", "%"})
	argument := rapid.Map(rapid.SliceOfN(piece, 0, 12), func(pieces []string) string {
		text := strings.Join(pieces, "")
		return text + strings.Repeat(`"`, strings.Count(text, `"`)%2)
	})
	proptest.Check(t, func(t *rapid.T) {
		argv := []string{"codex.cmd", argument.Draw(t, "first"), argument.Draw(t, "second"), "--sandbox", "read-only"}
		line, err := batchLine(argv)
		if err != nil {
			t.Fatal(err)
		}
		// This is what cmd.exe makes of it.
		line = line[strings.Index(line, `"`)+1 : len(line)-1]
		line = strings.ReplaceAll(line, "%%cd:~,%", "%")
		for i, part := range strings.Split(line, `"`) {
			if i%2 == 0 && strings.ContainsAny(part, "&|<>^()") {
				t.Errorf("cmd.exe finds syntax in %s", line)
			}
		}
		for _, pairEndsQuotes := range []bool{true, false} {
			if got := splitLine(line, pairEndsQuotes); !slices.Equal(got, argv) {
				t.Errorf("%s is read as %q", line, got)
			}
		}
	})
}
