package markup

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	source "github.com/yuin/goldmark/text"

	"teamroom/internal/base/lazyregexp"
)

var (
	// fenceLine is a line with one run of three or more backticks: what stands before, the run, and what follows.
	fenceLine = lazyregexp.New("^([^`]*)(`{3,})([^`]*)$")
	// container is the indent and the marks of the quotes and lists that a line is in.
	container = lazyregexp.New(`^(\s|>|[-*+] |\d+[.)] )*`)
	// language is what may follow an opening fence: a name, and a file's name or settings after that.
	language = lazyregexp.New(`^ *[\w+#.-]*(:\S+| +\w+=\S.*| *\{[^}]*\})?\s*$`)
)

// SeparateFences puts each fence on a line of its own, as Markdown needs. Slack has taught people
// to open a block at the end of a sentence or before its first line of code, and to close it after its last.
func SeparateFences(message string) string {
	if !strings.Contains(message, "```") {
		return message
	}
	lines := strings.Split(message, "\n")
	// open is the fence of the block that a line is in, and margin begins a new line at that block's indent.
	var open, margin string
	for i, line := range lines {
		parts := fenceLine.FindStringSubmatch(line)
		if parts == nil {
			continue
		}
		before, fence, after := parts[1], parts[2], parts[3]
		lead := container.FindString(before)
		beginsLine := lead == before
		newLine := "\n" + strings.Map(blankUnlessQuote, lead)
		switch {
		case open == "" && beginsLine:
			open, margin = fence, newLine
			if !language.MatchString(after) {
				lines[i] = before + fence + newLine + after
			}
		case open == "" && language.MatchString(after) && !strings.HasPrefix(after, " "):
			open, margin = fence, newLine
			lines[i] = before + newLine + fence + after
		case open != "" && len(fence) >= len(open) && strings.TrimSpace(after) == "":
			open = ""
			if !beginsLine {
				lines[i] = before + margin + fence
			}
		}
	}
	return strings.Join(lines, "\n")
}

func blankUnlessQuote(r rune) rune {
	if r == '>' {
		return r
	}
	return ' '
}

// MayHaveCode reports, without parsing, whether a text has anything that could open a block of code.
func MayHaveCode(message string) bool {
	return strings.Contains(message, "```") || strings.Contains(message, "~~~")
}

// FencedBlocks returns the blocks of code of a text whose fences are separate, wherever they stand in it.
func FencedBlocks(src []byte) []*ast.FencedCodeBlock {
	if !MayHaveCode(string(src)) {
		return nil
	}
	document := parser.NewParser(blockParsers(map[ast.Node]string{})).Parse(source.NewReader(src))
	return Descendants[*ast.FencedCodeBlock](document)
}

// InOpenFence reports whether a text ends within a block of code, or on the line that opens one.
func InOpenFence(written string) bool {
	const nextLine = "\nx"
	src := []byte(SeparateFences(written) + nextLine)
	blocks := FencedBlocks(src)
	if len(blocks) == 0 {
		return false
	}
	lines := blocks[len(blocks)-1].Lines()
	return lines.Len() > 0 && lines.At(lines.Len()-1).Stop == len(src)
}
