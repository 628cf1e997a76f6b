package slack

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"
)

// MaxValues is the most JSON values that one message may have. Slack's largest table has about half as many.
const MaxValues = 50_000

// Content is the parts of a message that have words.
type Content struct {
	Text        Scalar
	Blocks      []block
	Attachments []attachment
}

// Scalar is a text, for which scripts also send a number.
type Scalar string

// UnmarshalJSON takes any value that is no string as it is written.
func (s *Scalar) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' || raw[0] == 'n' {
		return json.Unmarshal(raw, (*string)(s))
	}
	*s = Scalar(raw)
	return nil
}

// converter converts one message.
type converter struct {
	Names
	// labels holds how the message's text shows each mention, as rich text has only ids.
	labels map[string]string
}

// Markdown returns all that a message says.
func (n Names) Markdown(content Content) string {
	c := converter{Names: n, labels: map[string]string{}}
	if len(content.Blocks) > 0 && strings.Contains(string(content.Text), "|") {
		for _, match := range control.FindAllStringSubmatch(string(content.Text), MaxValues) {
			c.labels[match[1]] = match[2]
		}
	}
	parts := merge(n.Convert(string(content.Text)), c.blocks(content.Blocks))
	for _, a := range content.Attachments {
		parts = append(parts, c.attachment(a))
	}
	return strings.Trim(joinLines(parts...), "\n")
}

var (
	// filler is what Slack itself writes as the text of a message with blocks.
	filler     = regexp.MustCompile(`^This content can't be displayed\.$|,? with interactive elements$`)
	listMarker = regexp.MustCompile(`(?m)^[ >]*(?:\d+\.|[a-z]{1,4}\.|[•◦▪]\x{fe0e}?) `)
	word       = regexp.MustCompile(`[\pL\pN]+|\p{So}`)
)

// merge returns a message's text and blocks with nothing said twice. The text is most
// often a plainer copy of the blocks, but either can have words that the other lacks.
func merge(plain string, blocks []string) []string {
	all := joinLines(blocks...)
	if all == "" || all == plain {
		return []string{plain}
	}
	plain = filler.ReplaceAllString(plain, "")
	plainWords := wordsOf(plain)
	if isSubsequence(plainWords, wordsOf(all)) {
		return blocks
	}
	parts := []string{plain}
	said := " " + strings.Join(plainWords, " ") + " "
	for _, block := range blocks {
		if !strings.Contains(said, " "+strings.Join(wordsOf(block), " ")+" ") {
			parts = append(parts, block)
		}
	}
	return parts
}

// wordsOf returns the words and emoji of a text, without its markup.
func wordsOf(markdown string) []string {
	return word.FindAllString(strings.ToLower(listMarker.ReplaceAllString(markdown, "")), -1)
}

func isSubsequence(part, whole []string) bool {
	for _, w := range whole {
		if len(part) > 0 && part[0] == w {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// attachment is a bot's card, a forwarded message or the preview of a link.
type attachment struct {
	Pretext, Title, Text, Fallback, Footer Scalar
	TitleLink                              Scalar `json:"title_link"`
	Author                                 Scalar `json:"author_name"`
	Image                                  Scalar `json:"image_url"`
	Fields                                 []struct{ Title, Value Scalar }
	Blocks, Actions                        []block

	FromURL       string `json:"from_url"`
	IsShare       bool   `json:"is_share"`
	IsMessage     bool   `json:"is_msg_unfurl"`
	AuthorID      string `json:"author_id"`
	AuthorSubname string `json:"author_subname"`
	Files         []File
	MessageBlocks []struct {
		Message struct{ Blocks []block }
	} `json:"message_blocks"`
}

func (c converter) attachment(a attachment) string {
	if a.IsShare || a.IsMessage {
		return c.forwarded(a)
	}
	if a.FromURL != "" {
		return "" // only Slack's preview of a link that the text has
	}
	card := joinLines(c.Convert(string(a.Pretext)), c.Convert(string(a.Author)), c.attachmentBody(a), c.Convert(string(a.Footer)))
	return cmp.Or(card, c.Convert(string(a.Fallback)))
}

// forwarded quotes another message under its writer's name.
func (c converter) forwarded(a attachment) string {
	author := cmp.Or(c.People[a.AuthorID], string(a.Author), a.AuthorSubname)
	body := cmp.Or(c.attachmentBody(a), c.Convert(string(a.Fallback)), a.FromURL)
	return quote(joinLines(heading(author), body))
}

func (c converter) attachmentBody(a attachment) string {
	blocks := c.blocks(a.Blocks)
	for _, original := range a.MessageBlocks {
		blocks = append(blocks, c.blocks(original.Message.Blocks)...)
	}
	parts := []string{c.title(string(a.Title), string(a.TitleLink))}
	parts = append(parts, merge(c.Convert(string(a.Text)), blocks)...)
	for _, field := range a.Fields {
		parts = append(parts, labelled(c.Convert(string(field.Title)), c.Convert(string(field.Value))))
	}
	parts = append(parts, link(entities.Replace(string(a.Image)), ""))
	parts = append(parts, c.blocks(a.Actions)...)
	for _, f := range a.Files {
		parts = append(parts, f.Markdown())
	}
	return joinLines(parts...)
}

// title links a title to its target, unless it has links of its own.
func (c converter) title(markup, target string) string {
	title := c.Convert(markup)
	target = entities.Replace(target)
	if strings.Contains(title, "](") {
		return joinLines(title, link(target, ""))
	}
	return link(target, title)
}

func labelled(label, value string) string {
	label = heading(strings.TrimRight(label, ": "))
	switch {
	case label == "" || value == "":
		return label + value
	case strings.HasPrefix(value, fence) || strings.HasPrefix(value, ">"):
		return label + ":\n" + value
	}
	return label + ": " + value
}

// File is a file that stays at Slack.
type File struct {
	Name, Title     Scalar
	Permalink, Mode string
}

// Markdown returns a line with the file's name and link, or why it has neither.
func (f File) Markdown() string {
	name := entities.Replace(string(cmp.Or(f.Name, f.Title)))
	switch {
	case name != "" || f.Permalink != "":
		return "📎 " + cmp.Or(link(f.Permalink, name), f.Permalink)
	case f.Mode == "tombstone":
		return "📎 (a file that was deleted)"
	}
	return "📎 (a file that Slack has hidden)"
}
