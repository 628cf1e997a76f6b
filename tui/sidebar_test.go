package tui_test

import (
	"fmt"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

// importOldSpaces gives a team sixteen spaces from Slack in which nothing has been said for years.
func importOldSpaces(m *story.Machine) {
	var channels []string
	for n := 1; n <= 16; n++ {
		channels = append(channels, fmt.Sprintf(`{"name":"old-%02d"}`, n))
		m.Write(fmt.Sprintf("export/old-%02d/day.json", n), fmt.Sprintf(`[{"ts":"%d.0","user":"u","text":"long ago"}]`, 1_700_000_000-n))
	}
	m.Write("export/channels.json", "["+strings.Join(channels, ",")+"]")
	m.Run("import", "slack", "export")
}

func TestAfterAnImportWhatIsLiveIsOnASmallScreen(t *testing.T) {
	t.Parallel()
	machines := story.Networked(t, "rin", "sam")
	story.Team(machines...)
	rin, sam := machines[0], machines[1]
	importOldSpaces(rin)
	rin.Run("space", "create", "weather")
	rin.Run("say", "--space", "weather", "the live one")
	screen := rin.Open(80, 24)
	screen.See("Message #general", "2 # weather")

	sam.AwaitText("weather", "the live one")
	sam.Run("say", "--space", "weather", "@rin look")
	sam.Run("say", "--space", "weather", "and more")
	sam.Run("dm", "rin", "lunch?")
	screen.See("▾ Direct", "1 ● sam              1", "3 # weather         @1")
	screen.Type("half a thought", term.CtrlX, "1")
	screen.See("lunch?", "2 # general          ✎")

	last := story.Call(rin, api.Read, api.ReadInput{Where: api.Where{Space: "old-16"}})
	rin.Run("mark-unread", last.ID.String())
	screen.See("↓ 1 more unread")
}

func TestTheSidebarIsArrangedAndStaysSo(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	for _, name := range []string{"weather", "build", "tides"} {
		rin.Run("space", "create", name)
	}
	screen := rin.Open(100, 30)
	screen.See("Message #general", "4 # tides")
	screen.Type(term.CtrlX, "4", "/star", term.Enter)
	screen.See("▾ Starred", "1 # tides", "2 # general")
	screen.Type(term.ShiftTab, "o", "name", term.Enter)
	screen.See("2 # build", "3 # general", "4 # weather")
	screen.Type("jjjjj", " ")
	screen.See("▸ People")
	screen.Type(term.Bytes("ctrl+x w"))
	screen.Exit()

	rin.Stop()
	screen = rin.Open(100, 30)
	screen.See("1 # tides", "2 # build", "▸ People")
	screen.Type(term.ShiftTab, "u")
	screen.See("Unread only", "1 # tides")
	screen.Gone("# build")
}
