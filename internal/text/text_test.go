package text_test

import (
	"testing"

	"teamroom/internal/text"
)

func TestCleanShowsWhatATerminalWouldActOn(t *testing.T) {
	for in, want := range map[string]string{
		"a\x1b[2Jb": "a␛[2Jb", "safe\rrm -rf": "safe␍rm -rf", "a\r\nb\tc": "a\nb\tc",
		"\u009b\u202e\u2066\x7f\xff": "�����", "👨‍👩‍👧 é 日本": "👨‍👩‍👧 é 日本",
	} {
		if got := text.Clean(in); got != want {
			t.Errorf("Clean(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestEmoji(t *testing.T) {
	for in, want := range map[string]string{
		"👍": "👍", ":+1:": "👍", "TADA": "🎉", "👍🏽": "👍🏽", "🇯🇵": "🇯🇵", "1️⃣": "1️⃣", "👨‍👩‍👧": "👨‍👩‍👧",
		"": "", "nope!": "", "👍👍": "", "é": "", "日": "", "\x1b": "", "\u202e": "",
	} {
		if got, err := text.Emoji(in); got != want || (err == nil) != (want != "") {
			t.Errorf("Emoji(%q) = %q, %v", in, got, err)
		}
	}
}
