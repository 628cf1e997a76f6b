package slack

import (
	"cmp"
	"encoding/json"
	"strings"

	"teamroom/internal/base/lazyregexp"
)

// MaxValues is the most JSON values that one message may have. Slack's largest table has about half as many.
const MaxValues = 50_000

// Content is the parts of a message that have words.
type Content struct {
	Text Scalar
	// Mrkdwn is false for a text that has no markup.
	Mrkdwn              Scalar
	Blocks, Attachments node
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
	blocks := content.Blocks.unquoted().items()
	if len(blocks) > 0 && strings.Contains(string(content.Text), "|") {
		for _, match := range control.FindAllStringSubmatch(string(content.Text), MaxValues) {
			c.labels[match[1]] = match[2]
		}
	}
	convert := n.Convert
	if content.Mrkdwn == "false" {
		convert = n.convertUnformatted
	}
	parts := merge(convert(string(content.Text)), c.blocks(blocks))
	for _, a := range content.Attachments.unquoted().items() {
		parts = append(parts, c.attachment(a))
	}
	return strings.Trim(joinLines(parts...), "\n")
}

var (
	// filler is what Slack itself writes as the text of a message with blocks.
	filler     = lazyregexp.New(`^This content can't be displayed\.$|,? with interactive elements$`)
	listMarker = lazyregexp.New(`(?m)^[ >]*(?:\d+\.|[a-z]{1,4}\.|[•◦▪]\x{fe0e}?) `)
	word       = lazyregexp.New(`[\pL\pN]+|\p{So}`)
	// styleMarks may stand within a word.
	styleMarks = strings.NewReplacer("*", "", "_", "", "~", "", "`", "")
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
	return word.FindAllString(strings.ToLower(styleMarks.Replace(listMarker.ReplaceAllString(markdown, ""))), -1)
}

func isSubsequence(part, whole []string) bool {
	for _, w := range whole {
		if len(part) > 0 && part[0] == w {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// attachment converts a bot's card, a forwarded message or the preview of a link.
func (c converter) attachment(a node) string {
	switch {
	case a.kind != objectNode:
		return c.block(a)
	case a.flag("is_share") || a.flag("is_msg_unfurl"):
		return c.forwarded(a)
	case a.text("from_url") != "":
		return "" // only Slack's preview of a link that the text has
	}
	card := joinLines(c.block(a.field("pretext")), c.block(a.field("author_name")), c.attachmentBody(a), c.block(a.field("footer")))
	return cmp.Or(card, c.block(a.field("fallback")))
}

// forwarded quotes another message under its writer's name.
func (c converter) forwarded(a node) string {
	author := cmp.Or(c.People[a.text("author_id")], a.text("author_name"), a.text("author_subname"))
	body := cmp.Or(c.attachmentBody(a), c.block(a.field("fallback")), a.text("from_url"))
	return quote(joinLines(heading(author), body))
}

func (c converter) attachmentBody(a node) string {
	blocks := c.blocks(a.list("blocks"))
	for _, original := range a.list("message_blocks") {
		blocks = append(blocks, c.blocks(original.field("message").list("blocks"))...)
	}
	parts := []string{c.title(c.block(a.field("title")), a.text("title_link"))}
	parts = append(parts, merge(c.block(a.field("text")), blocks)...)
	for _, field := range a.list("fields") {
		parts = append(parts, cmp.Or(labelled(c.block(field.field("title")), c.block(field.field("value"))), c.Convert(field.scalar)))
	}
	parts = append(parts, link(entities.Replace(a.text("image_url")), ""))
	parts = append(parts, c.blocks(a.list("actions"))...)
	for _, f := range a.list("files") {
		file := File{Name: Scalar(f.text("name")), Title: Scalar(f.text("title")), Permalink: f.text("permalink"), Mode: f.text("mode")}
		parts = append(parts, file.Markdown())
	}
	return joinLines(parts...)
}

// title links a title to its target, unless it has links of its own.
func (c converter) title(title, target string) string {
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
