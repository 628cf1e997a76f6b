package status

import (
	"fmt"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/tui/render"
	"teamroom/tui/state"
)

// maxTeamName is the most columns of another team's name in the summary.
const maxTeamName = 16

// Situation is what the footer must know of the other components to draw its last line.
type Situation struct {
	// Chord is the keys that have been pressed of a binding that is not yet whole.
	Chord string
	// OverlayOpen says that a picker, a sheet or the viewer takes the keys.
	OverlayOpen bool
	// OnPoll says that the selected message is a poll.
	OnPoll bool
	// OnLog says that it is an agent's answer that has a log.
	OnLog bool
	// HiddenUnread counts the unread messages while the sidebar, which would show them, is out of sight.
	HiddenUnread int
}

// hint is a key and what it does.
type hint struct {
	key, does string
}

// hintBar draws the summary, and as many hints as there is room for.
func (f *Footer) hintBar(situation Situation) string {
	summary := " " + f.summary(situation)
	shown := ""
	for _, next := range f.hints(situation) {
		longer := shown + "  " + next.key + " " + f.state.Theme.Dim.Paint(next.does) + " "
		if ansi.StringWidth(summary+longer) < f.state.Width {
			shown = longer
		}
	}
	return render.Spread(summary, shown, f.state.Width)
}

// summary is what most needs to be known: where the keys go, that something waits, or who is there.
func (f *Footer) summary(situation Situation) string {
	styles := f.state.Theme
	switch {
	case situation.Chord != "":
		return styles.Accent.Paint(keymap.Binding{Keys: []string{situation.Chord}}.Labels(true)[0])
	case f.state.Focus == state.OnMessages:
		return styles.Chosen.Paint(" MESSAGES ")
	case f.state.Focus == state.OnSidebar:
		return styles.Chosen.Paint(" LIST ")
	case f.state.Offline != nil:
		return styles.Bad.Paint("○ no daemon")
	}
	if news := f.news(situation.HiddenUnread); news != "" {
		return news
	}
	return f.whoIsConnected()
}

// news tells of cards that wait, of history that arrives, or of what is unread out of sight. It is empty if there is none.
func (f *Footer) news(hiddenUnread int) string {
	styles := f.state.Theme
	waiting := 0
	for _, card := range f.state.Overview.Cards {
		if card.Waiting {
			waiting++
		}
	}
	other, unreadElsewhere := f.state.UnreadElsewhere()
	switch {
	case waiting > 0:
		return styles.Waiting.Paint(fmt.Sprintf("◆ %d waiting: %s", waiting, f.state.Keys.Hint(keymap.Answer)))
	case f.state.Overview.History != nil:
		return styles.Accent.Paint("↓ " + api.Arriving(f.state.Overview.History))
	case hiddenUnread > 0:
		return styles.Accent.Paint(fmt.Sprintf("● %d unread: %s", hiddenUnread, f.state.Keys.Hint(keymap.NextUnread)))
	case unreadElsewhere:
		team := text.Clip(other.Name, maxTeamName)
		return styles.Accent.Paint(fmt.Sprintf("● %d in %s: %s", other.Unread, team, f.state.Keys.Hint(keymap.NextUnread)))
	}
	return ""
}

func (f *Footer) whoIsConnected() string {
	styles := f.state.Theme
	people := f.state.Overview.People
	connected := 0
	for _, person := range people {
		if person.Presence != api.Offline {
			connected++
		}
	}
	switch {
	case f.state.Overview.Problem != "" && connected <= 1:
		return styles.Dim.Paint("○ alone: /status")
	case len(people) <= 1:
		return styles.Good.Paint("●") + " just you"
	}
	return styles.Good.Paint("●") + fmt.Sprintf(" %d of %d connected", connected, len(people))
}

// hints lists the keys that apply now, the most needed first.
func (f *Footer) hints(situation Situation) []hint {
	bound := func(action keymap.Action, does string) hint { return hint{f.state.Keys.Hint(action), does} }
	toField := hint{"esc", "field"}
	move := hint{"j k", "move"}
	switch {
	case situation.Chord != "" || situation.OverlayOpen:
		return []hint{{"esc", "back"}}
	case situation.OnPoll:
		return []hint{
			toField, bound(keymap.OpenLink, "vote"), bound(keymap.Menu, "menu"), bound(keymap.Thread, "thread"),
			bound(keymap.React, "react"), move,
		}
	case situation.OnLog:
		return []hint{
			toField, bound(keymap.OpenLog, "log"), bound(keymap.Menu, "menu"), bound(keymap.OpenLink, "open"),
			bound(keymap.React, "react"), move,
		}
	case f.state.Focus == state.OnMessages:
		return []hint{
			toField, bound(keymap.Menu, "menu"), bound(keymap.Thread, "thread"), bound(keymap.React, "react"), move,
			bound(keymap.OpenLink, "open"), bound(keymap.Edit, "edit"),
		}
	case f.state.Focus == state.OnSidebar:
		return []hint{toField, bound(keymap.Enter, "open"), move, bound(keymap.Fold, "fold"), bound(keymap.About, "details")}
	}
	inField := []hint{{"/", "commands"}, bound(keymap.Jump, "jump"), bound(keymap.Browse, "browse"), {"?", "keys"}}
	interrupt := bound(keymap.Interrupt, "interrupt")
	if _, steerable := f.state.SteerableTurn(); steerable && interrupt.key != "" {
		return append([]hint{interrupt}, inField...)
	}
	return inField
}
