package slash_test

import (
	"testing"

	"teamroom/internal/api"
	"teamroom/tui/slash"
	"teamroom/tui/state"
)

func TestALineFindsTheCommandWithTheLongestName(t *testing.T) {
	shared := state.New()
	shared.Overview.Extras = []api.Extra{{Name: "greet"}, {Name: "collect", OnMessage: true}}
	catalog := slash.NewCatalog(shared)
	catalog.Add(slash.Command{Name: "theme"})
	for _, c := range []struct{ line, name, rest string }{
		{"/call", "call", ""},
		{"/CALL  mute off", "call mute", " off"},
		{"/msg sam hello", "msg", " sam hello"},
		{"/theme paper", "theme", " paper"},
		{"/greet sam", "greet", " sam"},
		{"/collect", "", ""},
		{"/themes", "", ""},
		{"/ theme", "", ""},
		{"theme", "", ""},
	} {
		found, rest, ok := catalog.Find(c.line)
		if found.Name != c.name || rest != c.rest || ok != (c.name != "") {
			t.Errorf("%q is %q with %q, found %v", c.line, found.Name, rest, ok)
		}
	}
}
