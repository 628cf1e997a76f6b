package text_test

import (
	"strings"
	"testing"

	"teamroom/internal/base/text"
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

func TestLooksLikeKey(t *testing.T) {
	jumble := strings.Repeat("a1B2", 9)
	for _, key := range []string{"sk-" + jumble, "use sk-ant-api03-" + jumble + " here", "ghp_" + jumble, "API_KEY=" + jumble, `"token": "` + jumble, "Bearer " + jumble, "-----BEGIN OPENSSH PRIVATE KEY-----"} {
		if !text.LooksLikeKey(key) {
			t.Errorf("%q passed", key)
		}
	}
	for _, words := range []string{"sk-learn is what we use for it", "the task-runner-for-2031-builds", "commit " + strings.Repeat("3fa9", 10), "hf_hub_download_with_retries()", "token: read_from_the_keychain_when_it_starts"} {
		if text.LooksLikeKey(words) {
			t.Errorf("%q was taken for a key", words)
		}
	}
}
