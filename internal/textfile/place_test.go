package textfile_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/agentsmode/agents-mode/agentsmode/diag"
	"github.com/agentsmode/agents-mode/internal/textfile"
)

func TestPlaceCountsCharacters(t *testing.T) {
	text := textfile.Text{Body: "a\né: b\nc"}
	for offset, want := range map[int]string{-1: "1:1 a", 1: "1:2 a", 6: "2:4 é: b", 99: "3:2 c"} {
		d := text.Place("f", offset, diag.Diagnostic{})
		if got := fmt.Sprintf("%d:%d %s", d.Line, d.Column, d.Excerpt); got != want {
			t.Errorf("offset %d: got %q, want %q", offset, got, want)
		}
	}
}

func TestAnExcerptIsShortAndValid(t *testing.T) {
	d := textfile.PlaceInLine(diag.Diagnostic{}, "\xFF"+strings.Repeat("é", 1000), 0)
	if want := "\uFFFD" + strings.Repeat("é", 78) + "…"; d.Excerpt != want {
		t.Errorf("got %q, want %q", d.Excerpt, want)
	}
}

func TestShortenCutsBetweenCharacters(t *testing.T) {
	for n, want := range []string{"…", "a…", "a…", "aé…", "aéb"} {
		if got := textfile.Shorten("aéb", n); got != want {
			t.Errorf("to %d bytes: got %q, want %q", n, got, want)
		}
	}
}
