package answer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/agentsmode/agents-mode/internal/lazy"
)

// line is one line of an answer that is not blank, without its emphasis.
type line struct {
	all string
	// raw is the line with its emphasis.
	raw string
	// own is what the model says itself: all, less code and quotations.
	own string
	// quoted marks a line that starts with ">".
	quoted bool
	// nested marks a list's item, a deep indent, or a line that Markdown counts to the quotation above it.
	nested bool
	// apart marks a line with nothing directly above it.
	apart bool
	// inCode marks a line of a code block, and inSummary one of a claim's summary.
	inCode, inSummary bool
	// claim is set on a line that has no text, and stands for the verdict of a [Claim].
	claim *mark
}

// place says what a byte of an answer is part of.
type place uint8

const (
	inProse place = iota
	inQuote
	inCodeSpan
	inCodeBlock
)

// deepest is the most list and quotation marks that are parsed on a line. The parser's time is quadratic in them.
const deepest = 64

var (
	lineEnds    = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2028", "\n", "\u2029", "\n", "\uFEFF", "")
	colourCode  = lazy.Regexp(`\x1b\[[0-9;?]*[A-Za-z]`)
	containers  = lazy.Regexp(`(?m)^[-+*>0-9.) \t]{64,}`)
	listMarker  = lazy.Regexp(`^\s*(?:[-+*•]|\d+[.)])\s`)
	styleTag    = lazy.Regexp(`(?i)</?(?:b|i|u|em|strong|mark|span|p|br|div|h[1-6]|li|summary|t[dhr])\b[^<>]*>`)
	quotation   = lazy.Regexp("\x02[^\x03]*\x03" + `|"[^"]*"|“[^”]*”|«[^»]*»|\B'[^']*'\B|‘[^’]*’|<code>.*?</code>`)
	endsInLabel = lazy.Regexp(`(?i)(?:` + label + `|"` + looseLabelWord + `" ?:)[^\pL\pN]*$`)
)

func normalize(text string) string {
	text = colourCode().ReplaceAllString(lineEnds.Replace(text), "")
	return containers().ReplaceAllStringFunc(text, func(marks string) string { return marks[:deepest] })
}

func split(answer string, claims ...Claim) []line {
	source, claimAt := withoutClaims(answer, claims)
	places := placesOf([]byte(source), parser.DefaultBlockParsers())
	var lines []line
	apart, offset := true, 0
	for raw := range strings.Lines(source) {
		l := newLine(raw, places[offset:][:len(raw)])
		l.apart = apart
		apart = l.all == ""
		if c, isClaim := claimAt[offset]; isClaim {
			lines = append(lines, linesOf(c, places[offset], lines)...)
		} else if !apart {
			lines = append(lines, l)
		}
		offset += len(raw)
	}
	return lines
}

// placesOf returns the place of each byte. Of all that is inline, only code matters here.
func placesOf(source []byte, blocks []util.PrioritizedValue) []place {
	markdown := parser.NewParser(
		parser.WithBlockParsers(blocks...),
		parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 100)),
	)
	places := make([]place, len(source))
	fill := func(p place, segments ...text.Segment) {
		for _, s := range segments {
			for i := s.Start; i < s.Stop; i++ {
				places[i] = p
			}
		}
	}
	quotes := 0
	_ = ast.Walk(markdown.Parse(text.NewReader(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		switch {
		case n.Kind() == ast.KindBlockquote && entering:
			quotes++
		case n.Kind() == ast.KindBlockquote:
			quotes--
		case !entering:
		case isCodeBlock(n):
			fill(inCodeBlock, n.Lines().Sliced(0, n.Lines().Len())...)
		case n.Type() == ast.TypeBlock && quotes > 0:
			fill(inQuote, n.Lines().Sliced(0, n.Lines().Len())...)
		case n.Kind() == ast.KindCodeSpan && n.ChildCount() == 1: // a stray backtick must not swallow lines
			fill(inCodeSpan, n.FirstChild().(*ast.Text).Segment)
		}
		return ast.WalkContinue, nil
	})
	return places
}

// isCodeBlock counts <pre> and HTML comments too.
func isCodeBlock(n ast.Node) bool {
	if html, ok := n.(*ast.HTMLBlock); ok {
		return html.HTMLBlockType == ast.HTMLBlockType1 || html.HTMLBlockType == ast.HTMLBlockType2
	}
	return n.Kind() == ast.KindFencedCodeBlock || n.Kind() == ast.KindCodeBlock
}

func newLine(raw string, places []place) line {
	raw = strings.TrimRight(raw, " \t\n")
	if raw == "" {
		return line{}
	}
	start := len(raw) - len(strings.TrimLeft(raw, " \t"))
	last := places[len(raw)-1]
	l := line{
		all:    clean(raw),
		raw:    respell(raw),
		inCode: last == inCodeBlock,
		quoted: raw[start] == '>' && places[start] != inCodeBlock,
		nested: slices.Contains(places, inQuote) || listMarker().MatchString(raw) || strings.HasPrefix(raw, "    ") || raw[0] == '\t',
	}
	if !l.inCode && !l.quoted {
		l.own = clean(withoutQuotations(bracketCode(raw, places)))
	}
	return l
}

// bracketCode puts each code span between the control characters STX and ETX.
func bracketCode(raw string, places []place) string {
	var b strings.Builder
	for i := range len(raw) {
		if places[i] == inCodeSpan && (i == 0 || places[i-1] != inCodeSpan) {
			b.WriteByte('\x02')
		}
		b.WriteByte(raw[i])
		if places[i] == inCodeSpan && (i+1 == len(raw) || places[i+1] != inCodeSpan) {
			b.WriteByte('\x03')
		}
	}
	return b.String()
}

// withoutQuotations replaces what is quoted or in code with a word that means nothing. It keeps
// those that only dress a verdict: a label's value, a JSON key, and a code span that is the whole line.
func withoutQuotations(raw string) string {
	const reach = 80 // of a label, and of the decoration around a line
	var b strings.Builder
	end := 0
	for _, at := range quotation().FindAllStringIndex(raw, -1) {
		before := raw[max(0, at[0]-reach):at[0]]
		after := raw[at[1]:min(len(raw), at[1]+reach)]
		isKey := raw[at[0]] == '"' && strings.HasPrefix(strings.TrimSpace(after), ":")
		isWholeLine := raw[at[0]] == '\x02' && !strings.ContainsFunc(before+after, unicode.IsLetter)
		if !isKey && !isWholeLine && !endsInLabel().MatchString(clean(before)) {
			b.WriteString(raw[end:at[0]] + "quoted")
			end = at[1]
		}
	}
	return b.String() + raw[end:]
}

var emphasis = strings.NewReplacer("_", " ", "*", "", "`", "", `\`, "")

// clean is [respell] that also drops emphasis.
func clean(raw string) string {
	plain := emphasis.Replace(respell(styleTag().ReplaceAllString(raw, " ")))
	return strings.Join(strings.Fields(plain), " ")
}

// respell drops invisible characters, and spells spaces and punctuation one way.
func respell(raw string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector):
			return -1
		case r == '：':
			return ':'
		case r == '’':
			return '\''
		default:
			return r
		}
	}, raw)
}
