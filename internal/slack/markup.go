// Package slack turns a message of Slack's, from an export or a webhook, into Markdown.
package slack

import (
	"cmp"
	"strings"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
)

const (
	fence = "```"
	// placeholder stands for code, a link or a mention while the markup around it is converted.
	placeholder = "\x00"

	controlPattern = `<([^<>|]*)(?:\|([^<>]*))?>`
	// Emphasis begins after one of these characters, and ends before one of those.
	beforeEmphasis = `\s\p{Zs}(\["'“‘«>—_\x00`
	afterEmphasis  = `\s\p{Zs})\]"'”’»—.,;:!?…。、_\x00\p{So}=-`
)

var (
	// control is a link or a mention.
	control       = lazyregexp.New(controlPattern)
	codeOrControl = lazyregexp.New("```(?s:.*?)```|`[^`\n]+`|" + controlPattern)

	bold   = lazyregexp.New(`(^|[~` + beforeEmphasis + `])\*([^*\s](?:[^*\n]*[^*\s])?)\*($|[~` + afterEmphasis + `])`)
	struck = lazyregexp.New(`(^|[*` + beforeEmphasis + `])~([^~\s](?:[^~\n]*[^~\s])?)~($|[*` + afterEmphasis + `])`)
	// After a sign, only a word begins emphasis: key=*value*, but not --include=*.go,*.md.
	boldAfterSign = lazyregexp.New(`([=:\p{So}\x{fe0f}-])\*([\pL\pN\x00](?:[^*\n]*[^*\s])?)\*($|[~` + afterEmphasis + `])`)
	// longQuote quotes all that follows it.
	longQuote = lazyregexp.New(`(?m)^(?:>>>|&gt;&gt;&gt;) ?`)
	// markdownMark is what Markdown could take for a style.
	markdownMark = lazyregexp.New("[*`]|~~|\\b_|(?m)^(>|##)")

	quoteEnd = lazyregexp.New(`(?m)^(>.*\n)([^>\n])`)
	skinTone = lazyregexp.New(`:skin-tone-\d:`)
	address  = lazyregexp.New(`(?i)^([a-z][a-z0-9+.-]*://|(mailto|tel|sms):[^:\s])`)
	relative = lazyregexp.New(`^/\S*$`)

	entities      = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
	labelEscapes  = strings.NewReplacer("[", "(", "]", ")", "\n", " ")
	targetEscapes = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20")
)

// Names is what Slack's ids stand for.
type Names struct {
	People, Channels map[string]string
}

// Convert turns Slack's markup into Markdown.
func (n Names) Convert(markup string) string {
	before, quoted, found := cutLongQuote(markup)
	if !found {
		return n.convertLines(markup)
	}
	return n.convertLines(before) + quote(n.convertLines(quoted))
}

// cutLongQuote cuts markup around the first >>> that begins a line outside a block of code.
func cutLongQuote(markup string) (before, quoted string, found bool) {
	if !strings.Contains(markup, ">>>") && !strings.Contains(markup, "&gt;&gt;&gt;") {
		return "", "", false
	}
	fences, counted := 0, 0
	for _, at := range longQuote.FindAllStringIndex(markup, MaxValues) {
		fences += strings.Count(markup[counted:at[0]], fence)
		counted = at[0]
		if fences%2 == 0 {
			return markup[:at[0]], markup[at[1]:], true
		}
	}
	return "", "", false
}

// convertUnformatted converts a text whose marks are meant as they are. Only in code would those be shown so.
func (n Names) convertUnformatted(words string) string {
	words = control.ReplaceAllStringFunc(words, func(span string) string { return n.convertControl(span, link) })
	words = entities.Replace(words)
	if markdownMark.MatchString(words) {
		return codeBlock(words)
	}
	return words
}

func (n Names) convertLines(markup string) string {
	markup = strings.ReplaceAll(markup, placeholder, "")
	if !strings.ContainsAny(markup, "`<") {
		return convertProse(markup)
	}
	var prose strings.Builder
	var spans []string
	done := 0
	for _, at := range codeOrControl.FindAllStringIndex(markup, -1) {
		prose.WriteString(markup[done:at[0]] + placeholder)
		spans = append(spans, entities.Replace(n.convertSpan(markup, at[0], at[1])))
		done = at[1]
	}
	prose.WriteString(markup[done:])

	var out strings.Builder
	for i, between := range strings.Split(convertProse(prose.String()), placeholder) {
		if i > 0 {
			out.WriteString(spans[i-1])
		}
		out.WriteString(between)
	}
	return out.String()
}

// convertProse converts markup that has no code, link or mention in it.
func convertProse(prose string) string {
	prose = entities.Replace(convertEmphasis(emojize(prose)))
	if !strings.Contains(prose, ">") {
		return prose
	}
	// Markdown would take the line after a quote into it.
	return quoteEnd.ReplaceAllString(prose, "$1\n$2")
}

func convertEmphasis(prose string) string {
	if !strings.ContainsAny(prose, "*~") {
		return prose
	}
	for range 2 { // neighbours share the space between them
		prose = bold.ReplaceAllString(prose, "$1**$2**$3")
		prose = boldAfterSign.ReplaceAllString(prose, "$1**$2**$3")
		prose = struck.ReplaceAllString(prose, "$1~~$2~~$3")
	}
	return prose
}

func emojize(prose string) string {
	if !strings.Contains(prose, ":") {
		return prose
	}
	return text.Emojize(skinTone.ReplaceAllString(prose, ""))
}

// convertSpan converts the code, link or mention at markup[start:end].
func (n Names) convertSpan(markup string, start, end int) string {
	span := markup[start:end]
	if span[0] == '<' {
		return n.convertControl(span, link)
	}
	span = control.ReplaceAllStringFunc(span, func(inCode string) string { return n.convertControl(inCode, linkAsTyped) })
	if !strings.HasPrefix(span, fence) {
		return span
	}
	// Slack's fences may stand within a line, and never name a language.
	span = codeBlock(strings.TrimSuffix(span[len(fence):], fence))
	if start > 0 && markup[start-1] != '\n' {
		span = "\n" + span
	}
	if end < len(markup) && markup[end] != '\n' {
		span += "\n"
	}
	return span
}

// convertControl converts one <target|label>. It calls formatLink if that is a link.
func (n Names) convertControl(span string, formatLink func(target, label string) string) string {
	target, label, _ := strings.Cut(span[1:len(span)-1], "|")
	switch {
	case strings.HasPrefix(target, "@"):
		return "@" + cmp.Or(n.People[target[1:]], strings.TrimPrefix(label, "@"), target[1:])
	case strings.HasPrefix(target, "#"):
		return "#" + cmp.Or(n.Channels[target[1:]], label, target[1:])
	case strings.HasPrefix(target, "!") && strings.Contains(target, "^"):
		return cmp.Or(label, "@"+strings.ReplaceAll(target[1:], "^", "-")) // a group's name, or a date in words
	case strings.HasPrefix(target, "!"):
		return "@" + target[1:]
	case address.MatchString(target):
		return formatLink(target, label)
	case label != "" && (target == "" || relative.MatchString(target)):
		return label // a link that leads nowhere from here
	}
	return span // text that a bot did not escape
}

// link returns a Markdown link, or the label alone if the target is no whole address.
func link(target, label string) string {
	target = strings.TrimSpace(target)
	switch {
	case !address.MatchString(target):
		return label
	case label == "" || label == target:
		return target
	case target == "mailto:"+label || target == "tel:"+label:
		return label
	}
	return "[" + labelEscapes.Replace(convertEmphasis(emojize(label))) + "](" + targetEscapes.Replace(target) + ")"
}

// linkAsTyped is a link within code, where Slack has made one of what looked like an address.
func linkAsTyped(target, label string) string { return cmp.Or(label, target) }

func codeBlock(code string) string {
	marks := fence
	if strings.Contains(code, fence) {
		marks = "~~~~"
	}
	return marks + "\n" + strings.Trim(code, "\n") + "\n" + marks
}

// emphasise puts a mark such as ** around each line of a text, within its outer spaces.
func emphasise(words, mark string) string {
	lines := strings.Split(words, "\n")
	for i, line := range lines {
		core := strings.TrimSpace(line)
		if core != "" {
			lines[i] = strings.Replace(line, core, mark+core+mark, 1)
		}
	}
	return strings.Join(lines, "\n")
}

// heading makes a title bold as a whole, even if parts of it were.
func heading(title string) string {
	return emphasise(strings.ReplaceAll(strings.TrimSpace(title), "**", ""), "**")
}

func quote(words string) string {
	if strings.TrimSpace(words) == "" {
		return ""
	}
	return "> " + strings.ReplaceAll(strings.Trim(words, "\n"), "\n", "\n> ") + "\n"
}

// joinLines puts the parts that are not empty on lines of their own.
func joinLines(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if strings.TrimSpace(part) != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n")
}
