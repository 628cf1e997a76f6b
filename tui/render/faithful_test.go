package render_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"teamroom/tui/render"
	"teamroom/tui/theme"
)

func TestNoKindOfSpaceHidesATablesSize(t *testing.T) {
	head := strings.Repeat("|a", 100) + "|\n" + strings.Repeat("|-", 100) + "|\n"
	for _, space := range []string{"\u00a0", "\u3000", "\u2003"} {
		if !strings.HasPrefix(plain("**so**\n\n"+head+space+"\n"+strings.Repeat("a\n", 100)), "**so**") {
			t.Errorf("a table with a line of %q was drawn", space)
		}
	}
}

func TestOnlyTwoTildesStrike(t *testing.T) {
	const typed = "copy ~/a to ~/b, takes 5~10 or 20~30 min, ~x~"
	if got := plain(typed + " ~~no~~"); got != typed+" no" {
		t.Errorf("got %q", got)
	}
}

func TestBoldIsDrawnInWritingWithoutSpaces(t *testing.T) {
	if got := plain("これは**重要**です 幅*高さ*奥 a**b**c"); got != "これは重要です 幅*高さ*奥 a**b**c" {
		t.Errorf("got %q", got)
	}
}

func TestATableShowsEveryValueWholeAtAnyWidth(t *testing.T) {
	for _, columns := range []int{2, 5, 20} {
		var values, rows []string
		for _, format := range []string{"Column%d", "100%d", "値%d"} {
			var cells []string
			for column := range columns {
				cells = append(cells, fmt.Sprintf(format, column))
			}
			values = append(values, cells...)
			rows = append(rows, "|"+strings.Join(cells, "|")+"|")
		}
		rows = slices.Insert(rows, 1, strings.Repeat("|-", columns)+"|")
		for first, indent := range map[string]string{"": "", "> ": "> ", "- list\n  ": "  "} {
			for width := 16; width < 70; width++ {
				typed := first + strings.Join(rows, "\n"+indent)
				shown := ansi.Strip(strings.Join(render.Markdown(theme.Named(""), typed, width), "\n"))
				words := strings.FieldsFunc(shown, func(r rune) bool { return strings.ContainsRune(" \n:│▏", r) })
				for _, value := range values {
					if !slices.Contains(words, value) {
						t.Fatalf("at %d columns %s is missing from\n%s", width, value, shown)
					}
				}
			}
		}
	}
}

func TestATableThatDoesNotFitShowsRowByRow(t *testing.T) {
	long := strings.Repeat("x", 50)
	got := plain("|**Name**|Note|\n|-|-|\n|Alexandra|" + long + "|\n|`Bo`|ok|")
	if want := "Name: Alexandra\nNote: " + long + "\n\nName: Bo\nNote: ok"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestARowWithMoreCellsThanItsHeaderLosesNone(t *testing.T) {
	if got := plain("|a|b|\n|-|-|\n|1|2|extra|"); !strings.Contains(got, "extra") {
		t.Errorf("got %q", got)
	}
}

func TestCodeThatIsSlowToColourShowsWhole(t *testing.T) {
	if !strings.HasSuffix(plain("```c\nx"+strings.Repeat("\n", 15000)+"!\n```"), "│ !") {
		t.Error("its end is missing")
	}
}
