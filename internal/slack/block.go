package slack

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// block is a part of a message's layout, or an element within one. A type that
// is not known here still gives its text, its link and its elements.
type block struct {
	Type             string
	Text             blockText
	Title            blockText
	URL              string
	Fields, Elements []block
	Accessory        *block
	Rows             [][]block
	Image            string `json:"image_url"`
	Alt              Scalar `json:"alt_text"`
	TitleURL         string `json:"title_url"`
	Description      blockText
	richText
}

// blockText is a text object, or a bare string in its place.
type blockText struct {
	Type string
	Text Scalar
}

func (t *blockText) UnmarshalJSON(raw []byte) error {
	if raw[0] != '{' {
		return t.Text.UnmarshalJSON(raw)
	}
	type fields blockText
	return json.Unmarshal(raw, (*fields)(t))
}

func (c converter) text(t blockText) string {
	if t.Type == "plain_text" {
		return entities.Replace(emojize(string(t.Text)))
	}
	return c.Convert(string(t.Text))
}

// blocks returns the Markdown of each block that says anything.
func (c converter) blocks(blocks []block) []string {
	var parts []string
	for _, b := range blocks {
		part := c.block(b)
		if strings.TrimSpace(part) != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

func (c converter) block(b block) string {
	switch b.Type {
	case "markdown":
		return string(b.Text.Text)
	case "header":
		return heading(c.text(b.Text))
	case "plain_text", "raw_text":
		return c.text(blockText{Type: "plain_text", Text: b.Text.Text})
	case "table":
		return c.table(b.Rows)
	case "rich_text":
		return c.paragraphs(b.Elements)
	case "rich_text_section":
		return strings.TrimSuffix(c.inline(b.Elements), "\n")
	case "rich_text_quote":
		return quote(c.inline(b.Elements))
	case "rich_text_preformatted":
		return codeBlock(c.preformatted(b.Elements))
	case "rich_text_list":
		return c.list(b)
	}
	parts := []string{c.linked(b), c.text(b.Description)}
	parts = append(parts, c.blocks(slices.Concat(b.Fields, b.Elements))...)
	if b.Accessory != nil {
		parts = append(parts, c.block(*b.Accessory))
	}
	return joinLines(parts...)
}

// linked returns a block's own words, as a link if it is a button, a picture or a video.
func (c converter) linked(b block) string {
	words := joinLines(c.text(b.Title), c.text(b.Text))
	target := cmp.Or(b.URL, b.TitleURL)
	if target == "" && words != "" && b.Type != "image" {
		return joinLines(words, link(entities.Replace(b.Image), ""))
	}
	return link(entities.Replace(cmp.Or(target, b.Image)), cmp.Or(words, string(b.Alt)))
}

var cellEscapes = strings.NewReplacer("|", "¦", "\n", " ")

// table returns a Markdown table between empty lines. Its first row is the header, as in Slack.
func (c converter) table(rows [][]block) string {
	columns := 0
	for _, row := range rows {
		columns = max(columns, len(row))
	}
	if columns == 0 {
		return ""
	}
	var out strings.Builder
	for i, row := range rows {
		out.WriteString("\n|")
		for _, cell := range row {
			out.WriteString(" " + cellEscapes.Replace(strings.TrimSpace(c.block(cell))) + " |")
		}
		if i == 0 {
			out.WriteString(strings.Repeat(" |", columns-len(row)) + "\n|" + strings.Repeat("---|", columns))
		}
	}
	return out.String() + "\n"
}
