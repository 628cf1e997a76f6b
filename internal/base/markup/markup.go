// Package markup reads Markdown as people type it in a chat, where much that Markdown would take for
// markup is code, a path or a sum. The TUI draws what it parses, and lists show a text without its marks.
package markup

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	source "github.com/yuin/goldmark/text"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
)

var (
	anyMark = lazyregexp.New("[*_`~\\[|]|(?m)^ *([-+>#]|\\d+[.)])")
	// tableRule is the line under a table's header.
	tableRule = lazyregexp.New(`(?m)^[-: ]*\|[-:| ]*-[-:| ]*(\n|$)`)
)

// MayHave reports whether a text has anything that could be markup. One that has not is not worth parsing.
func MayHave(message string) bool { return anyMark.MatchString(message) }

// Plain returns a text's words without their markup, and with the emoji that it names. It is for a preview of a short text.
func Plain(message string) string {
	if !MayHave(message) {
		return text.Emojize(message)
	}
	src := Mask(tableRule.ReplaceAllString(message, ""))
	marks := map[ast.Node]string{}
	var words strings.Builder
	// The walk fails only if its function does.
	_ = ast.Walk(NewParser(marks).Parse(source.NewReader(src)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			words.WriteString(wordsOf(node, src, marks))
		}
		return ast.WalkContinue, nil
	})
	plain := strings.TrimSpace(strings.Map(Unmask, words.String()))
	if plain == "" {
		return message
	}
	return plain
}

// wordsOf returns what a node adds to a plain text, before the nodes within it.
func wordsOf(node ast.Node, src []byte, marks map[ast.Node]string) string {
	newLine := text.When(node.Type() == ast.TypeBlock && node.PreviousSibling() != nil, "\n")
	switch node := node.(type) {
	case *ast.Text:
		return string(node.Segment.Value(src)) + text.When(node.SoftLineBreak() || node.HardLineBreak(), "\n")
	case *ast.FencedCodeBlock:
		return newLine + strings.TrimSuffix(string(node.Lines().Value(src)), "\n")
	case *ast.ListItem:
		return newLine + marks[node] + " "
	}
	return newLine
}

// Children returns the nodes directly within a node. The caller may move them elsewhere.
func Children(node ast.Node) []ast.Node {
	var all []ast.Node
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		all = append(all, child)
	}
	return all
}

// Descendants returns all the nodes of one type within a node.
func Descendants[T ast.Node](node ast.Node) []T {
	var found []T
	for _, child := range Children(node) {
		if wanted, ok := child.(T); ok {
			found = append(found, wanted)
		}
		found = append(found, Descendants[T](child)...)
	}
	return found
}
