package render

import (
	"time"

	"github.com/yuin/goldmark/ast"
	extension "github.com/yuin/goldmark/extension/ast"
)

// Past one of these limits a text is shown as it was typed, as drawing it could take seconds and gigabytes.
const (
	maxMarkdown = 16 << 10
	// maxCells is for all of a text's tables. A short row counts as a full one, since it is drawn so.
	maxCells = 2500
	// maxRepeatedHeaders is for the bytes of headers in the tables that are shown row by row.
	maxRepeatedHeaders = 32 << 10
	// maxNesting is how deeply quotes, lists, links and emphasis may stand within each other.
	maxNesting = 8
	// maxLink is for a link's words and address together, as the address is repeated for each piece of the words.
	maxLink       = 2 << 10
	maxCodeBlocks = 64
	// maxHighlighting is for all of a text's code.
	maxHighlighting = time.Second
)

// weight is what drawing a parsed text would take.
type weight struct {
	deepest, longestLink, codeBlocks int
}

func tooHeavy(document ast.Node) bool {
	var w weight
	w.add(document, 0)
	return w.deepest > maxNesting || w.longestLink > maxLink || w.codeBlocks > maxCodeBlocks
}

// add counts a node and all within it, and returns the bytes of their text.
func (w *weight) add(node ast.Node, depth int) (size int) {
	switch node.Kind() {
	case ast.KindBlockquote, ast.KindList, ast.KindEmphasis, ast.KindLink, ast.KindImage, extension.KindStrikethrough:
		depth++
	}
	w.deepest = max(w.deepest, depth)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		size += w.add(child, depth)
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
