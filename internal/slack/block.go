package slack

import (
	"cmp"
	"slices"
	"strings"

	"teamroom/internal/base/lazyregexp"
)

// blocks returns the Markdown of each block that says anything.
func (c converter) blocks(blocks []node) []string {
	var parts []string
	for _, b := range blocks {
		part := c.block(b)
		if strings.TrimSpace(part) != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// block converts a part of a message's layout, an element or a text within one, or a list of those.
func (c converter) block(b node) string {
	if b.kind == listNode {
		return joinLines(c.blocks(b.children)...)
	}
	if b.kind != objectNode {
		return c.Convert(b.scalar)
	}
	switch b.text("type") {
	case "markdown":
		return cmp.Or(b.text("text"), c.block(b.field("text")))
	case "header":
		return heading(c.block(b.field("text")))
	case "plain_text", "raw_text":
		return entities.Replace(emojize(b.text("text")))
	case "call":
		call := b.field("call").field("v1")
		return cmp.Or(link(call.text("join_url"), call.text("name")), c.anyBlock(b))
	case "rich_text":
		return c.paragraphs(b.list("elements"))
	case "rich_text_section":
		return strings.TrimSuffix(c.inline(b.list("elements")), "\n")
	case "rich_text_quote":
		return quote(c.inline(b.list("elements")))
	case "rich_text_preformatted":
		return codeBlock(c.preformatted(b.list("elements")))
	case "rich_text_list":
		return c.list(b)
	}
	return c.anyBlock(b)
}

var (
	// linkedFields are those that linked shows.
	linkedFields = []string{"title", "text", "url", "title_url", "image_url", "slack_file", "alt_text"}
	// leadingFields come next, in this order, and then the others as they were sent.
	leadingFields = []string{"subtitle", "caption", "body", "description", "fields", "elements"}
	// settingField matches the fields that say how a block looks or acts, and hold nothing to read.
	settingField = lazyregexp.New(`^(type|style|source|confirm|filter|workflow|column_settings|` +
		`data_source|dispatch_action_config|initial_options?)$` +
		`|(^|_)(ids?|ts|icon|thumbnail|color|size|width|align|format|mime_?type)($|_)`)
)

// anyBlock returns all the words and links that a block holds, whether or not its type is known.
func (c converter) anyBlock(b node) string {
	own := c.linked(b)
	parts := []string{own}
	for _, key := range leadingFields {
		parts = append(parts, c.block(b.field(key)))
	}
	for _, field := range b.children {
		switch {
		case slices.Contains(linkedFields, field.key) || slices.Contains(leadingFields, field.key) || settingField.MatchString(field.key):
		case field.key == "value" || field.key == "name":
			// Beside a label, these are what a button or a choice sends to its app.
			if own == "" {
				parts = append(parts, c.block(field))
			}
		case field.key == "rows":
			parts = append(parts, c.table(field.items()))
		case field.kind == stringNode && address.MatchString(field.scalar):
			parts = append(parts, entities.Replace(field.scalar))
		case field.kind != boolNode && field.kind != numberNode:
			parts = append(parts, c.block(field))
		}
	}
	return joinLines(parts...)
}

// linked returns a block's own words, as a link if it is a button, a picture or a video.
func (c converter) linked(b node) string {
	words := joinLines(c.block(b.field("title")), c.block(b.field("text")))
	target := cmp.Or(b.text("url"), b.text("title_url"))
	image := cmp.Or(b.text("image_url"), b.field("slack_file").text("url"))
	if target == "" && words != "" && b.text("type") != "image" {
		return joinLines(words, link(entities.Replace(image), ""))
	}
	return link(entities.Replace(cmp.Or(target, image)), cmp.Or(words, b.text("alt_text")))
}

var cellEscapes = strings.NewReplacer("|", "¦", "\n", " ")

// table returns a Markdown table between empty lines. Its first row is the header, as in Slack.
func (c converter) table(rows []node) string {
	columns := 0
	for _, row := range rows {
		columns = max(columns, len(row.children))
	}
	if columns == 0 {
		return ""
	}
	var out strings.Builder
	for i, row := range rows {
		out.WriteString("\n|")
		for _, cell := range row.children {
			out.WriteString(" " + cellEscapes.Replace(strings.TrimSpace(c.block(cell))) + " |")
		}
		if i == 0 {
			out.WriteString(strings.Repeat(" |", columns-len(row.children)) + "\n|" + strings.Repeat("---|", columns))
		}
	}
	return out.String() + "\n"
}
