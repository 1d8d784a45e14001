package history

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/jsonl"
	"github.com/agentsmode/agents-mode/internal/safefile"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

type file struct {
	path string
	data []byte
}

// readFiles takes the lock, so that it meets neither half a line nor a file that is being set aside.
func readFiles(ctx context.Context, state string) ([]file, error) {
	if state == "" {
		return nil, safefile.NoState()
	}
	dir := filepath.Join(state, folder)
	if _, err := os.Stat(dir); textfile.Missing(err) {
		return nil, nil
	}
	unlock, err := safefile.Lock(ctx, filepath.Join(dir, currentFile), state, patience)
	if err != nil {
		return nil, err
	}
	defer unlock()
	var files []file
	for _, name := range []string{olderFile, currentFile} {
		path := filepath.Join(dir, name)
		data, _, err := textfile.Read(path, 4*maxFile) // an editor may have saved it as UTF-16
		if err != nil && !textfile.Missing(err) {
			return nil, err
		}
		files = append(files, file{path, data})
	}
	return files, nil
}

// skipped counts the lines that have one fault.
type skipped struct{ count, first int }

func (s *skipped) add(number int) {
	if s.count == 0 {
		s.first = number
	}
	s.count++
}

// scan visits each sound line, and gives one warning for each kind of the others.
func (f file) scan(visit func(line)) diag.List {
	var torn, later skipped
	for stored := range jsonl.Split(f.data) {
		var l line
		err := json.Unmarshal(stored.Text, &l)
		switch {
		case err == nil && l.isSound():
			visit(l)
		case isOfLaterVersion(stored.Text):
			later.add(stored.Number)
		default:
			torn.add(stored.Number)
		}
	}
	var warnings diag.List
	if torn.count > 0 {
		warnings = append(warnings, f.warn(torn, "is torn or damaged").WithRemedy("delete such lines, or leave them to age out"))
	}
	if later.count > 0 {
		warnings = append(warnings, f.warn(later, "was written by a later release").WithRemedy("upgrade agentsmode"))
	}
	return warnings
}

func (f file) warn(s skipped, fault string) diag.Diagnostic {
	if s.count == 1 {
		return diag.Warningf(diag.CodeSyntax, "this line %s, and is skipped", fault).At(f.path, s.first)
	}
	return diag.Warningf(diag.CodeSyntax, "this line %s, and is skipped with %d more like it", fault, s.count-1).At(f.path, s.first)
}

// isOfLaterVersion reads nothing else, since the other fields may have other types by then.
func isOfLaterVersion(text []byte) bool {
	var header struct{ Version int }
	return json.Unmarshal(text, &header) == nil && header.Version > version
}

// isSound also refuses amounts that no run has, and that a sum could not hold.
func (l line) isSound() bool {
	const most = 1e12
	for _, amount := range []float64{float64(l.Tokens.Input), float64(l.Tokens.Output), l.CostUSD, l.Duration.Seconds()} {
		if amount < 0 || amount > most {
			return false
		}
	}
	return l.Version == version && !l.Time.IsZero() && l.Outcome != ""
}
