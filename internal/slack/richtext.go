package slack

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// maxIndent is the deepest level of a list in Slack.
const maxIndent = 8

// richText is the fields that only the elements of rich text have.
type richText struct {
	Style          style
	Indent, Offset int
	Name, Range    string
	Value          Scalar
	Fallback       Scalar
	Timestamp      Scalar
	User           string `json:"user_id"`
	Channel        string `json:"channel_id"`
	Group          string `json:"usergroup_id"`
}

// style is an object for a piece of text, and a word for a list or a button.
type style struct {
	Bold, Italic, Strike, Code bool
	ordered                    bool
}

func (s *style) UnmarshalJSON(raw []byte) error {
	if raw[0] != '{' {
		s.ordered = string(raw) == `"ordered"`
		return nil
	}
	type fields style
	return json.Unmarshal(raw, (*fields)(s))
}

func (s style) apply(words string) string {
	if s.Code {
		words = emphasise(words, "`")
	}
	if s.Strike {
		words = emphasise(words, "~~")
	}
	if s.Italic {
		words = emphasise(words, "_")
	}
	if s.Bold {
		words = emphasise(words, "**")
	}
	return words
}

// paragraphs joins the sections, lists, quotes and code of a rich text block.
func (c converter) paragraphs(elements []block) string {
	var parts []string
	for i, e := range elements {
		part := c.block(e)
		// Markdown would take the line after a list into its last item.
		if i > 0 && elements[i-1].Type == "rich_text_list" && e.Type == "rich_text_section" {
			part = "\n" + strings.TrimPrefix(part, "\n")
		}
		parts = append(parts, part)
	}
	return joinLines(parts...)
}

// inline joins the elements of a paragraph. Neighbours of one style share its marks.
func (c converter) inline(elements []block) string {
	var out, run strings.Builder
	for i, e := range elements {
		if e.Style.Code {
			run.WriteString(c.element(e, linkAsTyped))
		} else {
			run.WriteString(c.element(e, link))
		}
		if i+1 == len(elements) || elements[i+1].Style != e.Style {
			out.WriteString(e.Style.apply(run.String()))
			run.Reset()
		}
	}
	return out.String()
}

func (c converter) preformatted(elements []block) string {
	var out strings.Builder
	for _, e := range elements {
		out.WriteString(c.element(e, linkAsTyped))
	}
	return out.String()
}

// element returns a piece of rich text without its style. Its text is literal, and has no markup.
func (c converter) element(e block, formatLink func(target, label string) string) string {
	switch e.Type {
	case "user":
		return c.mention("@" + e.User)
	case "channel":
		return c.mention("#" + e.Channel)
	case "usergroup":
		return c.mention("!subteam^" + e.Group)
	case "broadcast":
		return "@" + e.Range
	case "emoji":
		return emojize(":" + e.Name + ":")
	case "color":
		return string(e.Value)
	case "date":
		return cmp.Or(string(e.Fallback), formatDate(string(e.Timestamp)))
	}
	if e.URL != "" {
		return cmp.Or(formatLink(e.URL, string(e.Text.Text)), e.URL)
	}
	return string(e.Text.Text)
}

// maxLabel is the most bytes of a mention's label that are repeated for each use of its id.
const maxLabel = 256

func (c converter) mention(target string) string {
	label := c.labels[target]
	if len(label) > maxLabel {
		label = ""
	}
	return entities.Replace(c.convertControl("<"+target+"|"+label+">", link))
}

func formatDate(timestamp string) string {
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil {
		return timestamp
	}
	return time.Unix(seconds, 0).UTC().Format("2006-01-02 15:04 UTC")
}

// list returns one level of a list. Slack sends a nested list as several in a row.
func (c converter) list(b block) string {
	indent := strings.Repeat("    ", min(max(b.Indent, 0), maxIndent))
	var items []string
	for i, item := range b.Elements {
		marker := "- "
		if b.Style.ordered {
			marker = fmt.Sprintf("%d. ", b.Offset+i+1)
		}
		items = append(items, indent+marker+c.inline(item.Elements))
	}
	return strings.Join(items, "\n")
}
