package render

import (
	glamour "charm.land/glamour/v2/ansi"

	"teamroom/tui/theme"
)

// inlineStyles is how Glamour draws the markup within a paragraph or a table.
func inlineStyles(th *theme.Theme) glamour.StyleConfig {
	type inline = glamour.StylePrimitive
	code := inline{Prefix: "`", Suffix: "`"}
	if th.Code.Inline != "" {
		code = inline{Color: &th.Code.Inline}
	}
	return glamour.StyleConfig{
		Strong:        inline{Bold: new(true)},
		Emph:          inline{Italic: new(true)},
		Strikethrough: inline{CrossedOut: new(true)},
		Link:          inline{BlockPrefix: "(", BlockSuffix: ")"},
		Code:          glamour.StyleBlock{StylePrimitive: code},
	}
}
