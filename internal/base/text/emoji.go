package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/kyokomi/emoji/v2"

	"teamroom/internal/base/lazyregexp"
)

// Emoji reads one emoji, given as itself or by its name: 👍, :+1: or +1.
func Emoji(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if e, ok := emoji.CodeMap()[":"+strings.ToLower(strings.Trim(typed, ":"))+":"]; ok {
		return e, nil
	}
	first, _ := ansi.FirstGraphemeCluster(typed, ansi.GraphemeWidth)
	pictured := strings.ContainsFunc(typed, func(r rune) bool {
		return r > unicode.MaxLatin1 && !unicode.In(r, unicode.L, unicode.N, unicode.C, unicode.Z) || unicode.Is(unicode.So, r) || r >= 0x1f000 && r < 0x1fb00
	})
	if first != typed || !pictured || Clean(typed) != typed || len(typed) > 64 {
		return "", fmt.Errorf("%.40q is not an emoji; give an emoji, or a name such as :+1: or tada", typed)
	}
	return typed, nil
}

var shortcode = lazyregexp.New("```(?s:.*?)```|`[^`\n]*`|(?:^|[\\s(*_~>|])(?::[a-z0-9_+-]+:)+")

// Emojize turns names such as :tada: into emoji, where they begin a word and
// are not in code.
func Emojize(s string) string {
	if strings.Count(s, ":") < 2 {
		return s
	}
	return shortcode.ReplaceAllStringFunc(s, func(match string) string {
		if match[0] == '`' {
			return match
		}
		return emojiName.ReplaceAllStringFunc(match, func(name string) string { return cmp.Or(emoji.CodeMap()[name], slackOnly[name], name) })
	})
}

// slackOnly has the names that every Slack workspace knows and the library does not.
var slackOnly = map[string]string{":simple_smile:": "🙂", ":thumbsup_all:": "👍"}

var emojiName = lazyregexp.New(`:[^:]+:`)

// Usual names the emoji that are offered first.
var Usual = strings.Fields("+1 white_check_mark eyes tada heart joy pray rocket thinking fire -1 smile wave")

// EmojiNames returns up to limit names that hold a text, one for each emoji:
// the usual ones, then those that begin with it, the shorter first.
func EmojiNames(typed string, limit int) (names []string) {
	typed = strings.ToLower(strings.Trim(typed, ":"))
	for code := range emoji.CodeMap() {
		if name := strings.Trim(code, ":"); strings.Contains(name, typed) && name == strings.ToLower(name) && (strings.Contains(typed, "_t") || !strings.Contains(name, "_tone")) {
			names = append(names, name)
		}
	}
	rank := func(name string) int {
		switch usual := slices.Index(Usual, name); {
		case name == typed:
			return -1
		case !strings.HasPrefix(name, typed):
			return 1000 + len(name)
		case usual >= 0:
			return usual
		}
		return 100 + len(name)
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a, b)) })
	seen := map[string]bool{}
	names = slices.DeleteFunc(names, func(name string) bool {
		e := emoji.CodeMap()[":"+name+":"]
		defer func() { seen[e] = true }()
		return seen[e]
	})
	return names[:min(len(names), limit)]
}
