package render

import glamour "charm.land/glamour/v2/ansi"

// styles is a compact look for Markdown, in the terminal's own colours.
func styles() glamour.StyleConfig {
	type (
		inline = glamour.StylePrimitive
		block  = glamour.StyleBlock
	)
	// The highlighter wants RGB, and maps these onto the terminal's sixteen.
	token := func(rgb string) inline { return inline{Color: &rgb} }
	return glamour.StyleConfig{
		Heading:       block{StylePrimitive: inline{Bold: new(true), BlockSuffix: "\n"}},
		BlockQuote:    block{Indent: new(uint(1)), IndentToken: new("▏"), StylePrimitive: inline{Italic: new(true)}},
		List:          glamour.StyleList{LevelIndent: 2},
		Item:          inline{BlockPrefix: "• "},
		Enumeration:   inline{BlockPrefix: ". "},
		Task:          glamour.StyleTask{Ticked: "[✓] ", Unticked: "[ ] "},
		Strong:        inline{Bold: new(true)},
		Emph:          inline{Italic: new(true)},
		Strikethrough: inline{CrossedOut: new(true)},
		Link:          inline{Underline: new(true), BlockPrefix: "(", BlockSuffix: ")"},
		Image:         inline{Underline: new(true)},
		Code:          block{StylePrimitive: inline{Color: new("5")}},
		CodeBlock: glamour.StyleCodeBlock{
			StyleBlock: block{Margin: new(uint(2))},
			Chroma: &glamour.Chroma{
				Keyword: token("#7f007f"), KeywordType: token("#007f7f"), NameFunction: token("#007f7f"),
				LiteralString: token("#007f00"), LiteralNumber: token("#7f0000"), Comment: inline{Italic: new(true)},
				GenericInserted: token("#007f00"), GenericDeleted: token("#7f0000"),
			},
		},
	}
}
