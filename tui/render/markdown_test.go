package render_test

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/text"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

func plain(message string) string {
	return ansi.Strip(strings.Join(render.Markdown(theme.Named(""), message, 60), "\n"))
}

func TestWhatProgrammersTypeShowsAsWritten(t *testing.T) {
	for _, typed := range []string{
		"List<T> and <b>x</b>", "a*b*c", "__init__", "snake_case_name", `C:\dir\*.go`, `a\\b \. \_`, "src/**/*.go", "*.go and *.md",
		"2 * 3 * 4", "a && b &amp; c", "one\ntwo", "a[0]: b", "x | y", "~/a and ~/b", "f(*a, **b)",
		"a*b*c and x*y*z or 2*3*4", "arr[i](x)", "f[0](g(x))", "- old\n+ new", "# comment", "self._a_", "title\n---\nx", "if x:\n    y()",
	} {
		// Bold beside it, so that the text goes through Glamour.
		if got := plain(typed + " **so**"); got != typed+" so" {
			t.Errorf("%q shows as %q", typed, got)
		}
	}
}

func TestMarkdownIsDrawn(t *testing.T) {
	for typed, want := range map[string]string{
		"**bold** _it_ `co_de\\` ~~no~~":  "bold it co_de\\ no",
		"- a\n- b":                        "• a\n• b",
		"[docs](https://example.com/a_b)": "docs (https://example.com/a_b)",
		"```\na && \"\\n\"\n```":          "│ a && \"\\n\"",
		"## Title\ntext":                  "Title\ntext",
	} {
		if got := plain(typed); got != want {
			t.Errorf("%q shows as %q, want %q", typed, got, want)
		}
	}
	if code := render.Markdown(theme.Named(""), "```go\nfunc main() {}\n```", 60)[1]; !strings.Contains(code, "mfunc\x1b[") {
		t.Errorf("code is not highlighted: %q", code)
	}
}

func TestNoTextEscapesItsLines(t *testing.T) {
	pieces := []string{
		"\x1b]52;c;eA==\a", "&#27;[8m", "&#x1b;]0;t&#7;", "\x1b[8m", "\u202e", "&#8238;", "\u009b", "\r", "`", "```", "\n", "\n\n", "**", "~~", "_",
		"[a](", ")", "![", "]", "|", "|---|", "> ", "- ", "- [ ] ", "1. ", "# ", "    ", "word ", "日本語", "👨‍👩‍👧", "@rin", strings.Repeat("x", 30),
	}
	colours := regexp.MustCompile("\x1b\\[[0-9;]*m")
	random := rand.New(rand.NewPCG(5, 6))
	for range 600 {
		var b strings.Builder
		for range random.IntN(20) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		width := 8 + random.IntN(40)
		for _, line := range render.Markdown(theme.Named(""), b.String(), width) {
			bare := colours.ReplaceAllString(line, "")
			if text.Clean(bare) != bare || strings.Contains(line, "\x1b[8m") || ansi.StringWidth(strings.TrimRight(bare, " ")) > width {
				t.Fatalf("%q at %d columns gives %q", b.String(), width, line)
			}
		}
	}
}
