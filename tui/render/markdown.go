package render

import (
	"bytes"
	"strings"
	"time"

	glamour "charm.land/glamour/v2/ansi"
	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/markup"
	"teamroom/internal/base/text"
	"teamroom/tui/theme"
)

// This file lays out a text's blocks: quotes, lists and code. Glamour draws what is within a paragraph or a table.

const (
	// minTextWidth is the least width at which a text is drawn, and minBlockWidth the least within its quotes and lists.
	minTextWidth, minBlockWidth = 8, 6
	quoteBar                    = "▏"
)

// hyperlink is the escape sequence that would let a link's words hide its address.
var hyperlink = lazyregexp.New("\x1b]8;[^\a\x1b]*(\a|\x1b\\\\)")

// Markdown returns a message's text as styled lines.
func Markdown(th theme.Theme, message string, width int) []string {
	if len(message) <= maxMarkdown && markup.MayHave(message) {
		if lines, ok := convert(&th, strings.Trim(spaced(message), "\n"), max(width, minTextWidth)); ok {
			return lines
		}
	}
	return plain(&th, message, width)
}

// plain returns a text as it was typed, but for its names, links and emoji.
func plain(th *theme.Theme, message string, width int) []string {
	return prose(th, text.Emojize(strings.Trim(spaced(message), "\n")), max(width, minTextWidth))
}

// InBlock reports whether a drawn line is one of code, a quote or a table, to which nothing should be added.
func InBlock(line string) bool { return strings.ContainsAny(line, codeGutter+quoteBar) }

// layout draws one parsed text.
type layout struct {
	theme *theme.Theme
	src   []byte
	// marks has the bullet or the number that each item of a list was typed with.
	marks map[ast.Node]string
	// colourBy is when the time for colouring code ends.
	colourBy time.Time
	// failed says that some part could not be drawn whole.
	failed bool
}

func convert(th *theme.Theme, message string, width int) (lines []string, ok bool) {
	l := layout{theme: th, src: markup.Mask(message), marks: map[ast.Node]string{}}
	var finder tableFinder
	withTables := markup.NewParser(l.marks)
	withTables.AddOptions(parser.WithParagraphTransformers(util.Prioritized(&finder, 200)))
	document := withTables.Parse(source.NewReader(l.src))
	if finder.overLimit || tooHeavy(document) {
		return nil, false
	}
	l.src, ok = arrangeTables(document, l.src, width, l.indentOf)
	if !ok {
		return nil, false
	}
	l.colourBy = time.Now().Add(maxHighlighting)
	lines = l.blocks(document, width)
	return lines, !l.failed && len(lines) > 0
}

// blocks draws what a node holds, with a blank line wherever one was typed.
func (l *layout) blocks(parent ast.Node, width int) (lines []string) {
	if width < minBlockWidth {
		l.failed = true
		return nil
	}
	for _, node := range markup.Children(parent) {
		if len(lines) > 0 && node.HasBlankPreviousLines() {
			lines = append(lines, "")
		}
		lines = append(lines, l.block(node, width)...)
	}
	return lines
}

func (l *layout) block(node ast.Node, width int) []string {
	switch node := node.(type) {
	case *ast.FencedCodeBlock:
		return codeOf(node, l.src).draw(l.theme, width, l.colourBy)
	case *ast.Blockquote:
		bar := l.theme.Dim.Paint(quoteBar) + " "
		return hang(bar, bar, l.blocks(node, width-l.indentOf(node)))
	case *ast.List:
		return l.blocks(node, width)
	case *ast.ListItem:
		indent := l.indentOf(node)
		return hang(l.theme.Dim.Paint(l.markOf(node))+" ", strings.Repeat(" ", indent), l.blocks(node, width-indent))
	case *tables.Table:
		return l.table(node)
	case *ast.Heading:
		bold := ast.NewEmphasis(2)
		moveChildren(node, bold)
		node.AppendChild(node, bold)
	}
	paragraph := ast.NewParagraph()
	moveChildren(node, paragraph)
	return prose(l.theme, l.glamour(paragraph, 0), width)
}

func moveChildren(from, to ast.Node) {
	for _, child := range markup.Children(from) {
		to.AppendChild(to, child)
	}
}

// indentOf returns the columns by which a node moves what it holds to the right.
func (l *layout) indentOf(node ast.Node) int {
	switch node := node.(type) {
	case *ast.Blockquote:
		return ansi.StringWidth(quoteBar) + 1
	case *ast.ListItem:
		return ansi.StringWidth(l.markOf(node)) + 1
	}
	return 0
}

// markOf returns what stands before an item: its number as it was typed or a bullet, and its checkbox.
func (l *layout) markOf(item *ast.ListItem) string {
	mark := l.marks[item]
	if !item.HasChildren() {
		return mark
	}
	box, isTask := item.FirstChild().FirstChild().(*tables.TaskCheckBox)
	if !isTask {
		return mark
	}
	mark = strings.TrimPrefix(mark+" ", "• ")
	if box.IsChecked {
		return mark + "[✓]"
	}
	return mark + "[ ]"
}

// hang puts one text before the first of some lines, and another before the rest. With no lines it gives the first alone.
func hang(first, rest string, lines []string) []string {
	if len(lines) == 0 {
		return []string{first}
	}
	hung := []string{first + lines[0]}
	for _, line := range lines[1:] {
		hung = append(hung, rest+line)
	}
	return hung
}

// table draws a table that fits, no wider than it needs to be.
func (l *layout) table(table *tables.Table) (lines []string) {
	for line := range strings.SplitSeq(l.glamour(table, tableWidth(table, l.src)), "\n") {
		used := ansi.StringWidth(strings.TrimRight(ansi.Strip(line), " "))
		if used > 0 {
			lines = append(lines, markWords(l.theme, ansi.Truncate(line, used, "")))
		}
	}
	return lines
}

// glamour draws a paragraph or a table, and at a width of 0 wraps nothing. Of its escape sequences only the styles pass.
func (l *layout) glamour(node ast.Node, width int) string {
	document := ast.NewDocument()
	document.AppendChild(document, node)
	options := glamour.Options{WordWrap: width, PreserveNewLines: true, InlineTableLinks: true, Styles: inlineStyles(l.theme)}
	var out bytes.Buffer
	err := renderer.NewRenderer(renderer.WithNodeRenderers(util.Prioritized(glamour.NewRenderer(options), 1))).Render(&out, l.src, document)
	if err != nil {
		l.failed = true
	}
	styled := hyperlink.ReplaceAllString(strings.Trim(out.String(), "\n"), "")
	return betweenStyles(styled, func(_, words string) string { return text.Clean(strings.Map(markup.Unmask, words)) })
}
