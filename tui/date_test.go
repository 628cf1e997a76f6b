package tui_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

// withOldDays returns a machine whose #general has 150 messages on each of 10, 12 and 14 March 2020, and the first has a thread.
func withOldDays(t *testing.T) *story.Machine {
	rin := story.Alone(t, "rin")
	at := func(day, minute int) int64 { return time.Date(2020, 3, day, 12, minute, 0, 0, time.UTC).Unix() }
	var messages []string
	add := func(said int64, text, more string) {
		messages = append(messages, fmt.Sprintf(`{"type":"message","user":"U1","ts":"%d.000000","text":%q%s}`, said, text, more))
	}
	for _, day := range []int{10, 12, 14} {
		for n := range 150 {
			add(at(day, n), fmt.Sprintf("day %d, number %d.", day, n), "")
		}
		for n := range 40 {
			add(at(day, 200+n), fmt.Sprintf("reply %d, number %d.", day, n), fmt.Sprintf(`,"thread_ts":"%d.000000"`, at(10, 0)))
		}
	}
	rin.Write("export/users.json", `[{"id":"U1","name":"ada"}]`)
	rin.Write("export/general/2020-03-10.json", "["+strings.Join(messages, ",")+"]")
	rin.Run("import", "slack", filepath.Dir(rin.Write("export/channels.json", `[{"id":"C1","name":"general"}]`)), "--yes")
	return rin
}

func TestJumpingToADate(t *testing.T) {
	t.Parallel()
	screen := withOldDays(t).Open(100, 30)
	screen.See("day 14, number 149.")
	jump := func(date string) {
		screen.Type("/Jump to a date", term.Enter)
		screen.See("such as yesterday")
		screen.Type(date, term.Enter)
	}

	jump("2020-03-11")
	screen.See("day 12, number 0.")
	screen.Gone("day 14")

	jump("soon")
	screen.See(`"soon" is not a date or a time`)
	screen.Type(term.Bytes("ctrl+u"), "yesterday", term.Enter)
	screen.See("has no message since")
	screen.Type(term.Bytes("ctrl+u"), "1 jan 2019", term.Enter)
	screen.See("day 10, number 0.")

	screen.Type(term.Tab, term.Enter)
	screen.See("Reply…")
	jump("2020-03-12")
	screen.See("reply 12, number 0.", "Reply…")
}
