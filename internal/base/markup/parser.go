package markup

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// NewParser leaves out HTML, link definitions, indented code and underlined headings, all of which
// swallow or restyle what people type in a chat. It notes in marks the number or the bullet of each item of a list.
func NewParser(marks map[ast.Node]string) parser.Parser {
	return parser.NewParser(
		blockParsers(marks),
		parser.WithInlineParsers(
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewEmphasisParser(), 500),
			util.Prioritized(twoTildes{extension.NewStrikethroughParser()}, 500),
		),
	)
}

func blockParsers(marks map[ast.Node]string) parser.Option {
	return parser.WithBlockParsers(
		util.Prioritized(shallow{parser.NewListParser()}, 300),
		util.Prioritized(typedItems{parser.NewListItemParser(), marks}, 400),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(shallow{parser.NewBlockquoteParser()}, 800),
		util.Prioritized(chatParagraphs{parser.NewParagraphParser()}, 1000),
	)
}

// maxOpenBlocks bounds how deeply lists and quotes are read, as each line takes time for every one that is open.
const maxOpenBlocks = 24

// shallow opens no block past maxOpenBlocks. What would be deeper stays text.
type shallow struct {
	parser.BlockParser
}

func (p shallow) Open(parent ast.Node, reader source.Reader, pc parser.Context) (ast.Node, parser.State) {
	if len(pc.OpenedBlocks()) >= maxOpenBlocks {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// chatParagraphs takes the lines that would be indented code. It also ends a quote or a list
// at the first line that is not marked as part of it, where Markdown would go on to a blank line.
type chatParagraphs struct {
	parser.BlockParser
}

func (chatParagraphs) CanAcceptIndentedLine() bool { return true }

func (chatParagraphs) CanInterruptParagraph() bool { return true }

func (p chatParagraphs) Open(parent ast.Node, reader source.Reader, pc parser.Context) (ast.Node, parser.State) {
	open := pc.LastOpenedBlock().Node
	if ast.IsParagraph(open) && open.Parent() == parent {
		return nil, parser.NoChildren // the line belongs to that paragraph
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// typedItems keeps the number that each item was typed with, which Markdown drops.
type typedItems struct {
	parser.BlockParser
	marks map[ast.Node]string
}

func (p typedItems) Open(parent ast.Node, reader source.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, _ := reader.PeekLine()
	item, state := p.BlockParser.Open(parent, reader, pc)
	if item != nil {
		p.marks[item] = "•"
		if typed := bytes.Fields(line)[0]; bytes.ContainsAny(typed, ".)") {
			p.marks[item] = string(typed)
		}
	}
	return item, state
}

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
