package slack

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// maxIndent is the deepest level of a list in Slack.
const maxIndent = 8

// paragraphs joins the sections, lists, quotes and code of a rich text block.
func (c converter) paragraphs(elements []node) string {
	var parts []string
	for i, e := range elements {
		part := c.block(e)
		// Markdown would take the line after a list into its last item.
		if i > 0 && elements[i-1].text("type") == "rich_text_list" && e.text("type") == "rich_text_section" {
			part = "\n" + strings.TrimPrefix(part, "\n")
		}
		parts = append(parts, part)
	}
	return joinLines(parts...)
}

// inline joins the elements of a paragraph. Neighbours of one style share its marks.
func (c converter) inline(elements []node) string {
	var runs []run
	var words strings.Builder
	for i, e := range elements {
		style := styleOf(e)
		if style.code {
			words.WriteString(c.element(e, linkAsTyped))
		} else {
			words.WriteString(c.element(e, link))
		}
		endsRun := i+1 == len(elements) || styleOf(elements[i+1]) != style
		if endsRun && words.Len() > 0 {
			runs = append(runs, run{style, words.String()})
			words.Reset()
		}
	}
	return joinRuns(runs)
}

func (c converter) preformatted(elements []node) string {
	var out strings.Builder
	for _, e := range elements {
		out.WriteString(c.element(e, linkAsTyped))
	}
	return out.String()
}

// element returns a piece of rich text without its style. Its text is literal, and has no markup.
func (c converter) element(e node, formatLink func(target, label string) string) string {
	switch e.text("type") {
	case "user":
		return c.mention("@" + e.text("user_id"))
	case "channel":
		return c.mention("#" + e.text("channel_id"))
	case "usergroup":
		return c.mention("!subteam^" + e.text("usergroup_id"))
	case "broadcast":
		return "@" + e.text("range")
	case "emoji":
		return emojize(":" + e.text("name") + ":")
	case "color":
		return e.text("value")
	case "date":
		return cmp.Or(e.text("fallback"), formatDate(e.text("timestamp")))
	}
	target, words := e.text("url"), e.text("text")
	switch {
	case target != "":
		return cmp.Or(formatLink(target, words), target)
	case words != "":
		return words
	}
	return c.block(e)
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
func (c converter) list(b node) string {
	indent := strings.Repeat("    ", min(max(b.number("indent"), 0), maxIndent))
	ordered, offset := b.text("style") == "ordered", b.number("offset")
	var items []string
	for i, item := range b.list("elements") {
		marker := "- "
		if ordered {
			marker = fmt.Sprintf("%d. ", offset+i+1)
		}
		items = append(items, indent+marker+c.inline(item.list("elements")))
	}
	return strings.Join(items, "\n")
}
