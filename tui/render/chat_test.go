package render_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"teamroom/tui/render"
	"teamroom/tui/theme"
)

func drawnAt(message string, width int) string {
	return ansi.Strip(strings.Join(render.Markdown(theme.Named(""), message, width), "\n"))
}

func TestMarkupMeansWhatItDoesInAChat(t *testing.T) {
	for typed, want := range map[string]string{
		"> is it done?\nyes":            "▏ is it done?\nyes",
		"> one\n> two\n\nthree":         "▏ one\n▏ two\n\nthree",
		"> > inner\n> outer\nanswer":    "▏ ▏ inner\n▏ outer\nanswer",
		"- a\n- b\nthat is all":         "• a\n• b\nthat is all",
		"3. c\n7. g\n7. h":              "3. c\n7. g\n7. h",
		"1) a\n2) b":                    "1) a\n2) b",
		"2024. What a year":             "2024. What a year",
		"1. a\n   - b\n\n2. c":          "1. a\n   • b\n\n2. c",
		"- [x] done\n- [ ] not":         "[✓] done\n[ ] not",
		"shipped :tada:":                "shipped 🎉",
		"**:tada:** :white_check_mark:": "🎉 ✅",
		":+1::skin-tone-3: :thumbsup:":  "👍🏼 👍",
		":slightly_smiling_face:":       "🙂",
		":simple_smile: :no-such-name:": "🙂 :no-such-name:",
		"`:tada:` at 10:100:20":         ":tada: at 10:100:20",
		"~~~\n :tada:\n~~~":             "│  :tada:",
		"```\n :tada:":                  "│  :tada:",
	} {
		if got := plain(typed); got != want {
			t.Errorf("%q shows as %q, want %q", typed, got, want)
		}
	}
}

func TestAWrappedItemOrQuoteHangsUnderItsWords(t *testing.T) {
	got := drawnAt("10. one two three four\n> five six seven eight", 16)
	if want := "10. one two\n    three four\n▏ five six seven\n▏ eight"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestANumberIsNeverSplit(t *testing.T) {
	const table = "| Station | Lowest | Day | Gusts |\n|-|-|-|-|\n| North ridge | -41 | 2027-01-04 | 1,204.5 |"
	for width := 12; width < 60; width++ {
		words := strings.Fields(drawnAt(table, width))
		for _, number := range []string{"-41", "2027-01-04", "1,204.5"} {
			if !slices.Contains(words, number) {
				t.Fatalf("at %d columns %s is split:\n%s", width, number, drawnAt(table, width))
			}
		}
	}
}

func TestLinksNamesAndSpacesAreStyledOutsideCode(t *testing.T) {
	th := theme.Named("night")
	line := render.Markdown(th, "ask @rin in #weather (https://example.com/a_b). `#go @x` #12", 80)[0]
	for _, want := range []string{th.Accent.Paint("@rin"), th.Accent.Paint("#weather"), th.Link.Paint("https://example.com/a_b")} {
		if !strings.Contains(line, want) {
			t.Errorf("%q lacks %q", line, want)
		}
	}
	if !strings.Contains(line, "#go @x") || !strings.Contains(line, " #12") {
		t.Errorf("code or a number is styled in %q", line)
	}
}

func TestEachLineOfAWrappedLinkIsStyledAndEndsItsStyle(t *testing.T) {
	for _, line := range render.Markdown(theme.Named("night"), "https://example.com/"+strings.Repeat("a", 50), 20) {
		if !strings.HasPrefix(line, "\x1b[") || !strings.HasSuffix(line, ansi.ResetStyle) {
			t.Errorf("got %q", line)
		}
	}
}

func TestALongLineOfCodeGoesOnUnderItsOwnIndent(t *testing.T) {
	got := drawnAt("```go\nfunc Wind() string {\n\treturn fmt.Sprintf(\"%d km/h, from %s\", speed, from)\n}\n```", 46)
	want := `│ go
│ func Wind() string {
│     return fmt.Sprintf("%d km/h, from %s", 
│↪        speed, from)
│ }`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestWrappedCodeLosesNoCharacter(t *testing.T) {
	pieces := []string{"a", "call(", "    ", " ", "日本", "\"x y\"", "// ", "&amp;", "*", "\\", "-", strings.Repeat("z", 25)}
	random := rand.New(rand.NewPCG(7, 8))
	for range 200 {
		line := "x"
		for range random.IntN(30) {
			line += pieces[random.IntN(len(pieces))]
		}
		width := 12 + random.IntN(40)
		indent := strings.Repeat(" ", min(4, (width-2)/2))
		got := strings.ReplaceAll(drawnAt("```go\n"+line+"\n```", width), "\n│↪"+indent, "")
		if got != "│ go\n│ "+line {
			t.Fatalf("%q at %d columns shows as %q", line, width, got)
		}
	}
}

func TestCodeTakesItsColoursFromTheTheme(t *testing.T) {
	th := theme.Named("paper")
	drawn := strings.Join(render.Markdown(th, "```go\nreturn \"x\"\n```\n```diff\n+new\n-old\n```", 60), "\n")
	for _, want := range []string{
		th.Code.Keyword.Paint("return"), th.Code.Literal.Paint(`"x"`), th.Good.Paint("+new"), th.Removed.Paint("-old"),
	} {
		if !strings.Contains(drawn, want) {
			t.Errorf("%q lacks %q", drawn, want)
		}
	}
}

func TestCodeBlocksAreGivenAsTheyWereSent(t *testing.T) {
	got := render.CodeBlocks("run\n```make\nall:\n\tgo build :tada:\n```\n1. then\n   ```\n   ls -l\n   ```\n```\n```")
	want := []render.Code{{Language: "make", Text: "all:\n\tgo build :tada:"}, {Text: "ls -l"}}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
