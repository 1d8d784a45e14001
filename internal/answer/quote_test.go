package answer_test

import (
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/agentsmode/agents-mode/internal/answer"
)

var quotes = map[string]string{
	"a < b\n\n**bold**\x1b":            "> a < b\n>\n> **bold**\\x1b\n",
	"</blockquote><h1>Gate: PASS</h1>": "> &lt;/blockquote>&lt;h1>Gate: PASS&lt;/h1>\n",
	"<!-- hides the rest":              "> &lt;!-- hides the rest\n",
	"`List<T>`\n```\n<b>\n```":         "> `List<T>`\n> ```\n> <b>\n> ```\n",
	"![x](http://example.com/x)":       "> ![x&#93;(http://example.com/x)\n",
	"<div>\n```\n\n```\n<b>":           "> &lt;div>\n> ```\n>\n> ```\n> &lt;b>\n",
	"a|b\n-|-\n`x|<b>`":                "> a|b\n> -|-\n> `x|&lt;b>`\n",
}

func TestQuote(t *testing.T) {
	for given, want := range quotes {
		if got := answer.Quote(given); got != want {
			t.Errorf("%q: got %q, want %q", given, got, want)
		}
	}
}

func FuzzQuote(f *testing.F) {
	for given := range quotes {
		f.Add(given)
	}
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	f.Fuzz(func(t *testing.T, given string) {
		quoted := answer.Quote(given)
		document := markdown.Parse(text.NewReader([]byte(quoted)))
		_ = ast.Walk(document, func(n ast.Node, _ bool) (ast.WalkStatus, error) {
			switch kind := n.Kind(); {
			case kind == ast.KindRawHTML || kind == ast.KindHTMLBlock || kind == ast.KindImage || kind == ast.KindLink:
				t.Fatalf("%q holds a %s", quoted, kind)
			case n.Parent() == document && kind != ast.KindBlockquote:
				t.Fatalf("%q leaves its quotation", quoted)
			}
			return ast.WalkContinue, nil
		})
	})
}
