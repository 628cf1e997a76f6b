package specialist

import "testing"

func TestWhichRepliesSoundLikeCorrections(t *testing.T) {
	for reply, want := range map[string]bool{
		"No, it is in knots":      true,
		"@scribe that’s not it":   true,
		"not quite":               true,
		"Actually it was Tuesday": true,
		"no problem":              false,
		"nobody is wrong":         false,
		"that is right":           false,
	} {
		if got := soundsLikeCorrection.MatchString(reply); got != want {
			t.Errorf("%q: got %t", reply, got)
		}
	}
}
