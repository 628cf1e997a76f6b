package story_test

import (
	"regexp"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/story"
)

// keyInBorder matches a line of a popup that names a key which a phone lacks.
var keyInBorder = regexp.MustCompile(`[│╰].*(\besc\b|pgup|↑↓|with ↓|\^[A-Z]).*[│╯]`)

func TestAPhoneCanLeaveEveryKindOfPopup(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("space", "create", "ship")
	screen := rin.Open(45, 20)
	for _, popup := range []struct{ keys, shows string }{
		{"/help\r", "Keyboard shortcuts"},
		{"/help\rcolour", "Type the start"},
		{"/commands\rno such thing\r", "╭ Commands"},
		{"/browse\rno such thing", "nothing matches"},
		{"/team menu\rcreate a space\rhalf a name", "half a name"},
		{"/theme\r", "terminal  ✓ current"},
		{"/space close ship\ryes please\r\r", "╭ Close #ship?"},
		{"/status\r", "Copy"},
	} {
		screen.Type(popup.keys)
		screen.See(popup.shows, "/close exits")
		if hint := keyInBorder.FindString(screen.Screen()); hint != "" {
			t.Errorf("after %q a hint names a key that a phone lacks: %s", popup.keys, hint)
		}
		screen.Type("/close\r")
		screen.Gone("/close exits")
	}
	if spaces := story.Rows[api.Space](rin, "space", "list"); len(spaces) != 2 || rin.Run("read") != "" {
		t.Fatalf("something was done or said: %+v", spaces)
	}

	screen.Type("/space close ship\r/yes\r\r")
	screen.See("#ship is closed.")
}

func TestASettingIsFoundByItsLabelAndShowsItsValue(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	screen := rin.Open(80, 24)
	screen.Type("/settings\r")
	screen.See("Appearance", "Show message text in phone alerts")
	screen.Type("push goal")
	screen.See("the project's remote (push)")
	screen.Type("\r")
	screen.See("› off  ✓ current")
	screen.Type("on\r")
	rin.AwaitOutput("on", "config", "push")
	screen.Type("/close\r/remind me tomorrow to stretch\r")
	screen.See("Reminder set for 09:00 tomorrow")
}
