package record

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
)

// Anchor names what a note is about, so that it can be known again after edits elsewhere.
// It is some lines, or else a file's whole content, or else the whole change.
type Anchor struct {
	// Lines holds a hash of each of the note's lines, and of as many around them as make them unique in
	// their file. Above and Below count those around.
	Lines   Text   `json:"lines,omitzero"`
	Above   int    `json:"above,omitzero"`
	Below   int    `json:"below,omitzero"`
	Content string `json:"content,omitzero"`
	Digest  string `json:"digest,omitzero"`
}

// Text is a file as a hash of each line, each of the same width.
type Text string

const lineWidth = 9

// TextOf leaves line ends out, which git may convert.
func TextOf(data []byte) Text {
	var text []byte
	for line := range bytes.Lines(data) {
		sum := sha256.Sum256(bytes.TrimRight(line, "\r\n"))
		text = append(base64.RawURLEncoding.AppendEncode(text, sum[:6]), '.')
	}
	return Text(text)
}

// Lines counts them.
func (t Text) Lines() int { return len(t) / lineWidth }

// Anchor returns that of the lines from first to last, which count from 1. With no lines, or too many, it is the file's.
func (t Text) Anchor(first, last int) Anchor {
	const mostLines = 200
	last = min(last, t.Lines())
	for around := 0; first > 0 && first <= last && last-first+2*around < mostLines; around = 2*around + 1 {
		above, below := min(around, first-1), min(around, t.Lines()-last)
		lines := t[(first-1-above)*lineWidth : (last+below)*lineWidth]
		if t.index(lines) >= 0 {
			return Anchor{Lines: lines, Above: above, Below: below}
		}
	}
	return Anchor{Content: hashOf(string(t))}
}

// Follow returns a note with the lines that it has in this text, and false if they were edited.
func (t Text) Follow(n Note) (Note, bool) {
	if n.Anchor.Lines == "" {
		return n, n.Anchor.Content == hashOf(string(t))
	}
	at := t.index(n.Anchor.Lines)
	if at < 0 {
		return n, false
	}
	moved := at + n.Anchor.Above + 1 - n.Line
	n.Line, n.EndLine = n.Line+moved, n.EndLine+moved
	return n, true
}

// index counts the lines above some lines, or returns -1 unless they are there exactly once.
func (t Text) index(lines Text) int {
	at := strings.Index(string(t), string(lines))
	if at < 0 || at != strings.LastIndex(string(t), string(lines)) {
		return -1
	}
	return at / lineWidth
}

func hashOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:32] }
