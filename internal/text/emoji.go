package text

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark-emoji/definition"
)

// Emoji reads one emoji, given as itself or by its name: 👍, :+1: or +1.
func Emoji(typed string) (string, error) {
	typed = strings.TrimSpace(typed)
	if e, ok := definition.Github().Get(strings.ToLower(strings.Trim(typed, ":"))); ok && e.IsUnicode() {
		return string(e.Unicode), nil
	}
	first, _ := ansi.FirstGraphemeCluster(typed, ansi.GraphemeWidth)
	pictured := strings.ContainsFunc(typed, func(r rune) bool {
		return r > unicode.MaxLatin1 && !unicode.In(r, unicode.L, unicode.N, unicode.C, unicode.Z) || unicode.Is(unicode.So, r) || r >= 0x1f000 && r < 0x1fb00
	})
	if first != typed || !pictured || Clean(typed) != typed || len(typed) > 64 {
		return "", fmt.Errorf("%.40q is no emoji; give one, or a name such as :+1: or tada", typed)
	}
	return typed, nil
}
