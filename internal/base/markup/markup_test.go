package markup_test

import (
	"strings"
	"testing"

	"teamroom/internal/base/markup"
)

func TestAPreviewHasTheWordsAndNoMarks(t *testing.T) {
	for typed, want := range map[string]string{
		"**Done**, see `wind.go` and [the docs](https://example.com) :tada:": "Done, see wind.go and the docs 🎉",

		"## Plan\n- one\n- _two_":         "Plan\n• one\n• two",
		"> is it?\nyes":                   "is it?\nyes",
		"try\n```go\nx := a**b\n```":      "try\nx := a**b",
		"| a | b |\n|---|:-:|\n| 1 | 2 |": "| a | b |\n| 1 | 2 |",
		"7. seven":                        "7. seven",
		"__init__ in src/**/*.go, 2 * 3":  "__init__ in src/**/*.go, 2 * 3",
		"```":                             "```",
	} {
		if got := markup.Plain(typed); got != want {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
}

func TestAFenceIsOpenUntilItIsClosed(t *testing.T) {
	for written, want := range map[string]bool{
		"```": true, "see\n```go": true, "```go\nx := 1": true, "````\n```": true, "```\na\n```\n~~~": true,
		"try this: ```": true, "```ls -l": true, "```ls -l\npwd```": false, "try: ```\nls\n```": false,
		"": false, "```\na\n```": false, "```one line```": false, "type ``` first": false, "```\na\n```\ndone": false,
	} {
		if got := markup.InOpenFence(written); got != want {
			t.Errorf("%q: got %v", written, got)
		}
	}
}

func TestFencesAreReadAsSlackTaughtThem(t *testing.T) {
	for typed, want := range map[string]string{
		"```ls -l\npwd```":      "```\nls -l\npwd\n```",
		"try: ```sh\nls\n```":   "try: \n```sh\nls\n```",
		"1. ```x := 1\n   y```": "1. ```\n   x := 1\n   y\n   ```",
		"> ```\n> a```\nafter":  "> ```\n> a\n> ```\nafter",
	} {
		if got := markup.SeparateFences(typed); got != want {
			t.Errorf("%q gives %q, want %q", typed, got, want)
		}
	}
	for _, typed := range []string{
		"```go\nx\n```", "```go title=\"a.go\"\nx\n```", "````md\n```go\nx```\n````", "type ``` first", "```one line```", "> ```\n> a\n> ```",
	} {
		if got := markup.SeparateFences(typed); got != typed {
			t.Errorf("%q is changed to %q", typed, got)
		}
	}
}

func BenchmarkPlain(b *testing.B) {
	for b.Loop() {
		markup.Plain("@claude rename `wind_speed` in **card.go**, and keep the tests passing")
	}
}

func BenchmarkFencesOfTheLargestMessage(b *testing.B) {
	const half = 32 << 10
	src := []byte(strings.Repeat("- ", half/2) + "```" + strings.Repeat("\n", half))
	for b.Loop() {
		markup.FencedBlocks(src)
	}
}

func TestListsAndQuotesAreReadOnlySoDeep(t *testing.T) {
	for _, mark := range []string{"- ", "> "} {
		if got := markup.Plain(strings.Repeat(mark, 40) + "a"); !strings.HasSuffix(got, mark+"a") {
			t.Errorf("got %q", got)
		}
	}
}
