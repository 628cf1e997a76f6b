package render_test

import (
	"strings"
	"testing"
)

func TestWhatIsCostlyToDrawShowsAsTyped(t *testing.T) {
	repeat := strings.Repeat
	for name, typed := range map[string]string{
		"a wide, sparse table":      repeat("|a", 100) + "|\n" + repeat("|-", 100) + "|\n" + repeat("|\n", 100),
		"a table in a quote":        "> " + repeat("|a", 100) + "|\n> " + repeat("|-", 100) + "|\n" + repeat("> |\n", 100),
		"quotes nested with tabs":   repeat(">\t", 20) + "a",
		"lists nested by indenting": "- - - - - a\n          - - - - - a",
		"a link of many pieces":     "[" + repeat("*a* ", 600) + "](https://example.com/" + repeat("b", 1000) + ")",
		"many blocks of code":       repeat("```unknown\na\n```\n", 65),
	} {
		if !strings.HasPrefix(plain("**so**\n\n"+typed), "**so**") {
			t.Errorf("%s was drawn", name)
		}
	}
}

func TestAFullTableIsDrawn(t *testing.T) {
	row := strings.Repeat("|a", 20) + "|\n"
	table := row + strings.Repeat("|-", 20) + "|\n" + strings.Repeat(row, 100)
	if got := plain("**so**\n\n" + table); !strings.HasPrefix(got, "so") {
		t.Errorf("got %.100q", got)
	}
}
