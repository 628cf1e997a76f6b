package render

import (
	"errors"
	"io"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/formatters"
	"github.com/yuin/goldmark/ast"
	extension "github.com/yuin/goldmark/extension/ast"
)

// Past one of these limits a text is shown as it was typed, as drawing it could take seconds and gigabytes.
const (
	maxMarkdown = 16 << 10
	// maxCells is for all of a text's tables. A short row counts as a full one, since it is drawn so.
	maxCells = 2500
	// maxNesting is how deeply quotes, lists, links and emphasis may stand within each other.
	maxNesting = 8
	// maxQuoted is for the lines in quotes, each counted once for every quote that it is in.
	maxQuoted = 1000
	// maxLink is for a link's words and address together, as the address is repeated for each piece of the words.
	maxLink         = 2 << 10
	maxCodeBlocks   = 64
	maxHighlighting = time.Second
)

// tableCells returns at least the number of cells in a text's tables. It does not use
// the parser, which fills out every row.
func tableCells(message string) int {
	cells, columns := 0, 0
	for line := range strings.Lines(message) {
		if strings.TrimSpace(line) == "" {
			columns = 0
		}
		if strings.Contains(line, "-") && strings.Trim(line, "-:|> \n") == "" {
			ruled := strings.Count(strings.Trim(line, "|> \n"), "|") + 1
			columns = max(columns, ruled)
		}
		cells += columns
	}
	return cells
}

// weight is what drawing a parsed text would take.
type weight struct {
	deepest, longestLink, codeBlocks, quoted int
}

func tooHeavy(document ast.Node) bool {
	var w weight
	w.add(document, 0, 0)
	return w.deepest > maxNesting || w.longestLink > maxLink || w.codeBlocks > maxCodeBlocks || w.quoted > maxQuoted
}

// add counts a node and all within it, and returns the bytes of their text.
func (w *weight) add(node ast.Node, depth, quotes int) (size int) {
	switch node.Kind() {
	case ast.KindBlockquote, ast.KindList, ast.KindEmphasis, ast.KindLink, ast.KindImage, extension.KindStrikethrough:
		depth++
	}
	if node.Kind() == ast.KindBlockquote {
		quotes++
	}
	if node.Type() == ast.TypeBlock {
		w.quoted += quotes * max(1, node.Lines().Len())
	}
	w.deepest = max(w.deepest, depth)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		size += w.add(child, depth, quotes)
	}
	switch n := node.(type) {
	case *ast.Text:
		size += n.Segment.Len()
	case *ast.FencedCodeBlock:
		w.codeBlocks++
	case *ast.Link:
		w.longestLink = max(w.longestLink, size+len(n.Destination))
	case *ast.Image:
		w.longestLink = max(w.longestLink, size+len(n.Destination))
	}
	return size
}

// codeFormatter is the name under which highlight is known to Glamour.
const codeFormatter = "teamroom"

var _ = formatters.Register(codeFormatter, chroma.FormatterFunc(highlight))

// highlight colours code, and gives up on a block that makes its language's patterns backtrack.
func highlight(w io.Writer, style *chroma.Style, next chroma.Iterator) error {
	// A block this short is never given up, however busy the machine.
	const fewTokens = 200
	began := time.Now()
	var tokens []chroma.Token
	for token := next(); token != chroma.EOF; token = next() {
		tokens = append(tokens, token)
		if len(tokens) > fewTokens && time.Since(began) > maxHighlighting {
			return errors.New("the code takes too long to colour")
		}
	}
	return formatters.TTY16.Format(w, style, chroma.Literator(tokens...))
}
