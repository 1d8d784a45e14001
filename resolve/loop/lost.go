package loop

import (
	"cmp"
	"context"
	"strings"
)

// isLost reports whether a person's change of a file is undone, in whole or in part.
// A formatter, or an agent that mends findings, may edit their lines, so then only the whole counts.
func (l *loop) isLost(ctx context.Context, name string, f keepsake, mayEdit bool) (bool, error) {
	const largest = 16 << 20
	modeBefore, idBefore, _ := strings.Cut(f.Before, " ")
	mode, id, _ := strings.Cut(f.After, " ")
	hasSetMode := mode != cmp.Or(modeBefore, "100644")
	if f.After != "" && hasSetMode {
		now, err := l.folder.Repo.List(ctx, l.now.Whole, name)
		if err != nil || now[name].Mode != mode {
			return true, err
		}
	}
	versions, err := l.folder.Repo.Read(ctx, []string{idBefore, id, l.now.Whole + ":./" + name}, largest)
	if err != nil {
		return false, err
	}
	committed, theirs, now := versions[0], versions[1], versions[2]
	if now == nil || theirs == nil || string(now) == string(committed) {
		return true, nil
	}
	parted, rejoined := partedLines(committed, theirs, now)
	if mayEdit {
		added, gone := addedLines(committed, theirs, now, strings.TrimSpace)
		return gone == added && (added > 1 || parted > 0 && rejoined == parted), nil
	}
	_, gone := addedLines(committed, theirs, now, trimEnd)
	return gone > 0 || rejoined > 0, nil
}

// addedLines counts the lines that the person has added, and those of them that are gone now.
func addedLines(committed, theirs, now []byte, trim func(string) string) (added, gone int) {
	before, after := countLines(committed, trim), countLines(now, trim)
	for line, n := range countLines(theirs, trim) {
		if n > before[line] {
			added++
		}
		if n > before[line] && n > after[line] {
			gone++
		}
	}
	return added, gone
}

func trimEnd(line string) string { return strings.TrimRight(line, " \t\r\n") }

func countLines(text []byte, trim func(string) string) map[string]int {
	counts := map[string]int{}
	for line := range strings.Lines(string(text)) {
		counts[trim(line)]++
	}
	delete(counts, "")
	return counts
}

// partedLines counts the neighbouring lines that the person has parted, by deleting,
// moving or indenting one, and those of them that are neighbours again now.
func partedLines(committed, theirs, now []byte) (parted, rejoined int) {
	kept, after := neighbours(theirs), neighbours(now)
	for pair := range neighbours(committed) {
		if !kept[pair] {
			parted++
		}
		if !kept[pair] && after[pair] {
			rejoined++
		}
	}
	return parted, rejoined
}

// neighbours leaves out blank lines, and takes "" for what comes before the first line.
func neighbours(text []byte) map[[2]string]bool {
	pairs := map[[2]string]bool{}
	previous := ""
	for line := range strings.Lines(string(text)) {
		line = trimEnd(line)
		if line != "" {
			pairs[[2]string{previous, line}] = true
			previous = line
		}
	}
	return pairs
}
