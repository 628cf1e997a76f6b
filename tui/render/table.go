package render

import (
	"bytes"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"

	"teamroom/internal/base/markup"
)

// tableFinder makes tables of paragraphs, as long as they stay within maxCells. It is given the
// very lines that the parser would make rows of, so the two cannot differ on where a table ends.
type tableFinder struct {
	cells int
	// overLimit says that a paragraph was left alone because of its size.
	overLimit bool
}

func (f *tableFinder) Transform(paragraph *ast.Paragraph, reader source.Reader, pc parser.Context) {
	lines := paragraph.Lines()
	columns := 0
	for i := range lines.Len() {
		line := lines.At(i)
		typed := line.Value(reader.Source())
		if bytes.ContainsRune(typed, '-') { // it may be the rule under a header
			columns = max(columns, bytes.Count(bytes.Trim(typed, "| \n"), []byte("|"))+1)
		}
	}
	if f.cells+columns*lines.Len() > maxCells {
		f.overLimit = true
		return
	}
	parent, next := paragraph.Parent(), paragraph.NextSibling()
	extension.NewTableParagraphTransformer().Transform(paragraph, reader, pc)
	last := parent.LastChild()
	if next != nil {
		last = next.PreviousSibling()
	}
	if table, ok := last.(*tables.Table); ok {
		f.cells += len(table.Alignments) * table.ChildCount()
		table.SetBlankPreviousLines(true)
	}
}

// arrangeTables turns each table that is wider than width into a paragraph, as Glamour would cut its
// values. It returns the source with what those paragraphs need. It fails if a table can be shown in neither way.
func arrangeTables(document ast.Node, src []byte, width int, indentOf func(ast.Node) int) (extended []byte, ok bool) {
	const colon, lineBreak = ": ", "\n"
	end := len(src)
	rows := rowWriter{
		colon:     source.NewSegment(end, end+len(colon)),
		lineBreak: source.NewSegment(end+len(colon), end+len(colon+lineBreak)),
	}
	for _, table := range markup.Descendants[*tables.Table](document) {
		if dropsCells(table, src) {
			return nil, false
		}
		needed := tableWidth(table, src)
		for outer := table.Parent(); outer != nil; outer = outer.Parent() {
			needed += indentOf(outer)
		}
		if needed > width && !rows.replace(table) {
			return nil, false
		}
	}
	return append(src, colon+lineBreak...), true
}

// dropsCells reports whether a row has more cells than the header, as the parser leaves those out.
func dropsCells(table *tables.Table, src []byte) bool {
	for _, row := range markup.Children(table) {
		last := row.LastChild().Lines()
		if last.Len() == 0 {
			continue
		}
		rest, _, _ := bytes.Cut(src[last.At(0).Stop:], []byte("\n"))
		if len(bytes.Trim(rest, "| ")) > 0 {
			return true
		}
	}
	return false
}

// tableWidth returns at least the width at which no cell wraps. A cell is never wider than it was typed.
func tableWidth(table *tables.Table, src []byte) int {
	// A column has a space on each side and a line.
	const columnMargin = 3
	columns := make([]int, len(table.Alignments))
	for _, row := range markup.Children(table) {
		for i, cell := range markup.Children(row) {
			columns[i] = max(columns[i], 1, ansi.StringWidth(string(cell.Lines().Value(src))))
		}
	}
	width := 0
	for _, column := range columns {
		width += column + columnMargin
	}
	return width
}

// rowWriter writes tables row by row, with a line of "header: value" for each cell.
type rowWriter struct {
	colon, lineBreak source.Segment
	// repeated counts the bytes of the headers that it has written.
	repeated int
}

// replace puts a paragraph in a table's place. It fails if there are no rows, or the headers are too long to repeat.
func (w *rowWriter) replace(table *tables.Table) bool {
	headers, rows := markup.Children(table.FirstChild()), markup.Children(table)[1:]
	paragraph := ast.NewParagraph()
	write := func(segment source.Segment) { paragraph.AppendChild(paragraph, ast.NewTextSegment(segment)) }
	paragraph.SetBlankPreviousLines(table.HasBlankPreviousLines())
	for number, row := range rows {
		if number > 0 {
			write(w.lineBreak)
			write(w.lineBreak)
		}
		for i, cell := range markup.Children(row) {
			if i > 0 {
				write(w.lineBreak)
			}
			label := headerWords(headers[i])
			bold := ast.NewEmphasis(2)
			paragraph.AppendChild(paragraph, bold)
			for _, segment := range label {
				w.repeated += segment.Len()
				bold.AppendChild(bold, ast.NewTextSegment(segment))
			}
			if w.repeated > maxRepeatedHeaders {
				return false
			}
			if len(label) > 0 {
				write(w.colon)
			}
			for _, inline := range markup.Children(cell) {
				paragraph.AppendChild(paragraph, inline)
			}
		}
	}
	table.Parent().ReplaceChild(table.Parent(), table, paragraph)
	return len(rows) > 0
}

// headerWords returns a header's text without its styles, or as typed if an address would be lost.
func headerWords(cell ast.Node) []source.Segment {
	if len(markup.Descendants[*ast.Link](cell))+len(markup.Descendants[*ast.Image](cell)) > 0 {
		return []source.Segment{cell.Lines().At(0)}
	}
	var words []source.Segment
	for _, piece := range markup.Descendants[*ast.Text](cell) {
		words = append(words, piece.Segment)
	}
	return words
}
