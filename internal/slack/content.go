package slack

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"teamroom/internal/text"
)

// Content is the parts of a message that have words.
type Content struct {
	Text        string
	Blocks      []block
	Attachments []struct {
		Pretext, Title, Text, Fallback, Footer string
		TitleLink                              string `json:"title_link"`
		Author                                 string `json:"author_name"`
		FromURL                                string `json:"from_url"`
		Fields                                 []struct{ Title, Value scalar }
		Blocks, Actions                        []block
	}
}

// scalar is a text, for which scripts also send a number.
type scalar string

func (s *scalar) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' || raw[0] == 'n' {
		return json.Unmarshal(raw, (*string)(s))
	}
	*s = scalar(raw)
	return nil
}

// block is a part of a message's layout. Its text is a string or another block.
type block struct {
	Type, URL, Name  string
	Text             json.RawMessage
	Fields, Elements []block
	Accessory        *block
	Rows             [][]block
	User             string `json:"user_id"`
	Image            string `json:"image_url"`
	Alt              string `json:"alt_text"`
}

func (b block) words() (parts []string) {
	var plain string
	var inner block
	if json.Unmarshal(b.Text, &plain) != nil && json.Unmarshal(b.Text, &inner) == nil {
		plain = strings.Join(inner.words(), "\n")
	}
	switch {
	case b.URL != "":
		plain = "<" + b.URL + "|" + plain + ">"
	case b.Type == "header":
		plain = "*" + strings.TrimSpace(plain) + "*"
	case b.Image != "":
		plain = "<" + b.Image + "|" + b.Alt + ">"
	case b.User != "":
		plain = "<@" + b.User + ">"
	case b.Type == "emoji":
		plain = ":" + b.Name + ":"
	}
	parts = []string{plain}
	for _, part := range slices.Concat(b.Fields, b.Elements) {
		parts = append(parts, part.words()...)
	}
	if b.Accessory != nil {
		parts = append(parts, b.Accessory.words()...)
	}
	for _, row := range b.Rows {
		parts = append(parts, strings.Join(block{Elements: row}.words(), " · "))
	}
	if fence, inline := map[string]string{"rich_text_section": "", "rich_text_quote": "", "rich_text_preformatted": "```"}[b.Type]; inline {
		return []string{fence + strings.Join(parts, "") + fence}
	}
	return slices.DeleteFunc(parts, func(p string) bool { return p == "" })
}

func bare(s string) string {
	return strings.ToLower(strings.NewReplacer("*", "", "_", "", "~", "").Replace(s))
}

// Words is all that it says, in Slack's markup. A text that its blocks repeat is there once.
func (c Content) Words() string {
	parts := block{Elements: c.Blocks}.words()
	if !strings.Contains(bare(strings.Join(parts, "\n")), bare(c.Text)) {
		parts = slices.Insert(parts, 0, c.Text)
	}
	for _, a := range c.Attachments {
		if a.TitleLink != "" && a.Title != "" {
			a.Title = "<" + a.TitleLink + "|" + a.Title + ">"
		}
		said := []string{a.Pretext, a.Author, a.Title, a.Text}
		for _, f := range a.Fields {
			said = append(said, text.When(f.Title != "", "*"+string(f.Title)+"*: ")+string(f.Value))
		}
		said = slices.DeleteFunc(append(append(said, block{Fields: a.Blocks, Elements: a.Actions}.words()...), a.Footer), func(p string) bool { return p == "" })
		if words := cmp.Or(strings.Join(said, "\n"), a.Fallback); words != "" && a.FromURL == "" { // or else it is only Slack's preview of a link
			parts = append(parts, words)
		}
	}
	return strings.Join(parts, "\n")
}
