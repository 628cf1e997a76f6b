// Package slack reads what a message of Slack's says, from an export or a webhook.
package slack

import (
	"cmp"
	"regexp"
	"strings"

	"teamroom/internal/text"
)

var (
	code     = regexp.MustCompile("```(?s:.*?)```|`[^`\n]+`")
	control  = regexp.MustCompile(`<([^<>|]*)(?:\|([^<>]*))?>`)
	bold     = regexp.MustCompile(`(^|[\s(_~])\*([^*\s](?:[^*\n]*[^*\s])?)\*($|[\s).,;:!?_~])`)
	struck   = regexp.MustCompile(`(^|[\s(_*])~([^~\s](?:[^~\n]*[^~\s])?)~($|[\s).,;:!?_*])`)
	address  = regexp.MustCompile(`(?i)^([a-z][a-z0-9+.-]*://|(mailto|tel|sms):[^:\s])`)
	entities = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

// Names is what Slack's ids stand for.
type Names struct {
	People, Channels map[string]string
}

// Convert turns Slack's markup into a message's.
func (n Names) Convert(slack string) string {
	var out strings.Builder
	prose := func(s string) {
		for range 2 { // neighbours share the space between them
			s = struck.ReplaceAllString(bold.ReplaceAllString(s, "$1**$2**$3"), "$1~~$2~~$3")
		}
		out.WriteString(entities.Replace(text.Emojize(n.controls(s, false))))
	}
	done := 0
	for _, at := range code.FindAllStringIndex(slack, -1) {
		prose(slack[done:at[0]])
		span := entities.Replace(n.controls(slack[at[0]:at[1]], true))
		// Slack's fences may stand within a line, and never name a language.
		if inner, fenced := strings.CutPrefix(span, "```"); fenced {
			span = text.When(at[0] > 0 && slack[at[0]-1] != '\n', "\n") + "```\n" + strings.Trim(strings.TrimSuffix(inner, "```"), "\n") + "\n```" +
				text.When(at[1] < len(slack) && slack[at[1]] != '\n', "\n")
		}
		out.WriteString(span)
		done = at[1]
	}
	prose(slack[done:])
	return out.String()
}

// controls replaces mentions and links. In code, a link is as it was typed.
func (n Names) controls(s string, inCode bool) string {
	return control.ReplaceAllStringFunc(s, func(match string) string {
		m := control.FindStringSubmatch(match)
		target, label := m[1], m[2]
		switch {
		case strings.HasPrefix(target, "@"):
			return "@" + cmp.Or(n.People[target[1:]], label, target[1:])
		case strings.HasPrefix(target, "#"):
			return "#" + cmp.Or(n.Channels[target[1:]], label, target[1:])
		case strings.HasPrefix(target, "!") && strings.Contains(target, "^"):
			return cmp.Or(label, "@"+strings.ReplaceAll(target[1:], "^", "-")) // a group's name, or a date in words
		case strings.HasPrefix(target, "!"):
			return "@" + target[1:]
		case !address.MatchString(target):
			return match // no link, but text that a bot did not escape
		case label == "" || label == target:
			return target
		case inCode || target == "mailto:"+label || target == "tel:"+label:
			return label
		}
		return "[" + strings.NewReplacer("[", "(", "]", ")").Replace(label) + "](" + strings.NewReplacer("(", "%28", ")", "%29", " ", "%20").Replace(target) + ")"
	})
}
