package composer

import "testing"

func TestOnlyAPlusAndOneEmojiIsAReaction(t *testing.T) {
	for written, want := range map[string]string{
		"+:tada:": "🎉", "+:TADA: ": "🎉", "+:tada": "🎉", "+🎉 ": "🎉", "+:+1:": "👍", "+:-1:": "👎", "+👍🏽": "👍🏽", "+:100:": "💯", "+1️⃣": "1️⃣",
		"+1": "", "+1 for that": "", "+:tada: well done": "", " +:tada:": "", "+:)": "", "+:D": "", "+🎉🎉": "", "+…": "", "+": "",
		":tada:": "", "+:tada:\nand more": "",
	} {
		if got, err := reactionIn(written); got != want || err != nil {
			t.Errorf("%q reacts with %q, %v; want %q", written, got, err, want)
		}
	}
	for written, want := range map[string]string{
		"+:tad:":      "no emoji is called :tad:; did you mean +:tada:?",
		"+:nonesuch:": "no emoji is called :nonesuch:; to send that as text, begin with a space",
	} {
		if _, err := reactionIn(written); err == nil || err.Error() != want {
			t.Errorf("%q gives %v", written, err)
		}
	}
}
