package render

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	glamour "charm.land/glamour/v2/ansi"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"teamroom/internal/base/text"
	"teamroom/tui/theme"
)

// Glamour decodes entities, even into escape sequences, and eats backslashes,
// underscores and stars. So outside code blocks it is given private-use
// characters of the same width in their place.
const (
	shielded  = "&\\_*]+-# "
	firstMask = '\uf8f0'
)

var (
	// markup is what a text must hold to be worth Glamour's time.
	markup = regexp.MustCompile("[*_`~\\[|]|(?m)^ *([-+>#]|\\d+[.)])")
	// literal is what Markdown would misread.
	literal = regexp.MustCompile(`(?m)` + strings.Join([]string{
		`[&\\]`, `__+`, `\._`, // __init__, self._a_
		`[\p{Latin}\p{Greek}\p{Cyrillic}\pN/\\)](\*+[\p{Latin}\p{Greek}\p{Cyrillic}\pN/(]+)+`, // a**b, but not bold within Japanese
		`[\pL\pN/\\)](\*[\pL\pN/(]+)+`, `[/\\]\*+`, `\*+(/|\.[\pL])`, // a*b*c, src/**/*.go
		`\]\([^():\n]*[()]`,                         // a[i](x), as a link has a scheme
		`^ *\+`, `^ *#([^#\n]|$)`, `^[ :]*-[-: ]*$`, // a diff, a comment, an underline
		`^ +[^-*>\d\s|~#` + "`]", // indentation
	}, "|"))
	// A text with such a line is a diff, and has no bullets.
	added, removed = regexp.MustCompile(`(?m)^\+ `), regexp.MustCompile(`(?m)^-`)
	tableRule      = regexp.MustCompile(`-:? *\|`)
	link           = regexp.MustCompile("\x1b]8;[^\a\x1b]*(\a|\x1b\\\\)")
	sgr            = regexp.MustCompile("\x1b\\[[0-9;]*m")
	atName         = regexp.MustCompile(`(^|[\s(])(@[\pL\pN_-]+([·.][\pL\pN_-]+)?)`)
)

// Markdown returns a message's text as styled lines.
func Markdown(th theme.Theme, message string, width int) []string {
	if len(message) <= maxMarkdown && markup.MatchString(message) {
		if out, ok := convert(strings.Trim(spaced(message), "\n"), max(width, 8)); ok {
			return named(th, out)
		}
	}
	return plain(th, message, width)
}

func plain(th theme.Theme, message string, width int) []string {
	return named(th, flow(strings.Trim(spaced(message), "\n"), max(width, 8)))
}

// named marks the @names in some lines.
func named(th theme.Theme, out string) []string {
	if strings.Contains(out, "@") {
		out = betweenStyles(out, func(plain string) string { return atName.ReplaceAllString(plain, "$1"+th.Accent.Paint("$2")) })
	}
	return strings.Split(out, "\n")
}

// snug keeps a small table, which Glamour stretches to any width, from filling a wide column.
func snug(message string, width int) int {
	if !tableRule.MatchString(message) {
		return width
	}
	return min(width, max(40, 2*lipgloss.Width(message)))
}

func convert(message string, width int) (string, bool) {
	src := mask(chatParser(), message)
	var finder tableFinder
	withTables := chatParser()
	withTables.AddOptions(parser.WithParagraphTransformers(util.Prioritized(&finder, 200)))
	document := withTables.Parse(source.NewReader(src))
	if finder.overLimit || tooHeavy(document) || !coloursInTime(document, src) {
		return "", false
	}
	src, widestTable, ok := arrangeTables(document, src, width)
	if !ok {
		return "", false
	}
	width = max(snug(message, width), widestTable)
	drawer := renderer.NewRenderer(renderer.WithNodeRenderers(util.Prioritized(glamour.NewRenderer(glamour.Options{
		WordWrap: width, PreserveNewLines: true, InlineTableLinks: true, Styles: styles(), ChromaFormatter: "terminal16",
	}), 1)))
	var out bytes.Buffer
	if drawer.Render(&out, src, document) != nil {
		return "", false
	}
	// Only colours pass. A link's target is shown as text instead.
	styled := betweenStyles(link.ReplaceAllString(out.String(), ""), func(plain string) string { return text.Clean(strings.Map(unmask, plain)) })
	var lines []string
	for line := range strings.SplitSeq(styled, "\n") {
		used := ansi.StringWidth(strings.TrimRight(ansi.Strip(line), " "))
		if used > 0 || len(lines) > 0 {
			lines = append(lines, ansi.Truncate(line, used, ""))
		}
	}
	for len(lines) > 0 && ansi.StringWidth(lines[len(lines)-1]) == 0 {
		lines = lines[:len(lines)-1]
	}
	// Lip Gloss makes each line stand alone, with its styles opened and closed.
	return lipgloss.Wrap(flow(strings.Join(lines, "\n"), width), width, "") + ansi.ResetStyle, len(lines) > 0
}

// chatParser leaves out HTML, link definitions, indented code and underlined
// headings, all of which swallow or restyle what people type in a chat.
func chatParser() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewListParser(), 300), util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewATXHeadingParser(), 600), util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800), util.Prioritized(anyIndent{parser.NewParagraphParser()}, 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewEmphasisParser(), 500), util.Prioritized(twoTildes{extension.NewStrikethroughParser()}, 500),
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
		),
	)
}

// anyIndent lets a paragraph take the lines that would be indented code.
type anyIndent struct {
	parser.BlockParser
}

func (anyIndent) CanAcceptIndentedLine() bool { return true }

// twoTildes leaves a single tilde alone, as in ~/src or 5~10.
type twoTildes struct {
	parser.InlineParser
}

func (p twoTildes) Parse(parent ast.Node, block source.Reader, pc parser.Context) ast.Node {
	line, _ := block.PeekLine()
	if !bytes.HasPrefix(line, []byte("~~")) {
		return nil
	}
	return p.InlineParser.Parse(parent, block, pc)
}

// mask shields the text outside fenced code, which Glamour passes as it is.
func mask(p parser.Parser, message string) []byte {
	src := []byte(strings.Map(func(r rune) rune {
		if unmask(r) != r {
			return unicode.ReplacementChar
		}
		return r
	}, message))
	var out []byte
	done := 0
	prose := func(end int) {
		shield := func(b []byte) []byte { return bytes.Map(masked, b) }
		part := literal.ReplaceAllFunc(src[done:end], shield)
		if added.Match(src[done:end]) {
			part = removed.ReplaceAllFunc(part, shield)
		}
		out = append(out, part...)
	}
	_ = ast.Walk(p.Parse(source.NewReader(src)), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if code, ok := n.(*ast.FencedCodeBlock); ok && entering && code.Lines().Len() > 0 {
			start, end := code.Lines().At(0).Start, code.Lines().At(code.Lines().Len()-1).Stop
			prose(start)
			// With no language, the highlighter would try every one that it knows.
			if at := bytes.LastIndexByte(out, '\n'); code.Info == nil && at >= 0 {
				out = slices.Insert(out, at, []byte("text")...)
			}
			out, done = append(out, src[start:end]...), end
		}
		return ast.WalkContinue, nil
	})
	prose(len(src))
	return out
}

func masked(r rune) rune {
	if i := strings.IndexRune(shielded, r); i >= 0 {
		return firstMask + rune(i)
	}
	return r
}

func unmask(r rune) rune {
	if r >= firstMask && int(r-firstMask) < len(shielded) {
		return rune(shielded[r-firstMask])
	}
	return r
}

// betweenStyles applies f to the text between a string's colour codes.
func betweenStyles(s string, f func(string) string) string {
	var b strings.Builder
	done := 0
	for _, at := range sgr.FindAllStringIndex(s, -1) {
		b.WriteString(f(s[done:at[0]]) + s[at[0]:at[1]])
		done = at[1]
	}
	return b.String() + f(s[done:])
}

// Inert cleans a line that a library has styled, and keeps the styles.
func Inert(line string) string { return betweenStyles(line, text.Clean) }
