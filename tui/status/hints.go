package status

import (
	"fmt"
	"strings"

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
	// NothingTyped says that the message box is empty.
	NothingTyped bool
	// InCode says that its cursor is in a block of code.
	InCode bool
	// OnSelected is what can be done to the selected message or card, the most needed first.
	OnSelected []Offer
	Listing    Listing
	// HiddenUnread counts the unread messages while the sidebar, which would show them, is out of sight.
	HiddenUnread int
}

// Listing is how the pane beside the conversation stands. It is empty if none is open.
type Listing struct {
	Title string
	// Offers is what can be done there, and Typing says that keys go to its query.
	Offers []Offer
	Typing bool
	// TakesBack says that leaving the message box leads there, and ReturnsOnEnter that Enter does so.
	TakesBack, ReturnsOnEnter bool
}

// Offer is an action, and a word for it.
type Offer struct {
	Action keymap.Action
	Does   string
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
		longer := shown + "  " + strings.TrimSpace(next.key+" "+f.state.Theme.Dim.Paint(next.does)) + " "
		if next.key != "" && ansi.StringWidth(summary+longer) < f.state.Width {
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
		return styles.Chosen.Paint(" SIDEBAR ")
	case f.state.Focus == state.OnListing && f.state.Phone:
		return "" // the hints need the room
	case f.state.Focus == state.OnListing:
		return styles.Chosen.Paint(" " + strings.ToUpper(text.Line(situation.Listing.Title)) + " ")
	case f.state.Offline != nil:
		return styles.Bad.Paint("○ teamroom is not running")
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
		return styles.Waiting.Paint(fmt.Sprintf("◆ %d waiting: %s", waiting, f.state.Hint(keymap.Answer)))
	case f.state.Overview.History != nil:
		return styles.Accent.Paint("↓ " + api.Arriving(f.state.Overview.History))
	case hiddenUnread > 0:
		return styles.Accent.Paint(fmt.Sprintf("● %d unread: %s", hiddenUnread, f.state.Hint(keymap.NextUnread)))
	case unreadElsewhere:
		team := text.Clip(other.Name, maxTeamName)
		return styles.Accent.Paint(fmt.Sprintf("● %d in %s: %s", other.Unread, team, f.state.Hint(keymap.NextUnread)))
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
		return styles.Dim.Paint("○ offline: /status")
	case len(people) <= 1:
		return styles.Good.Paint("●") + " just you"
	}
	return styles.Good.Paint("●") + fmt.Sprintf(" %d of %d connected", connected, len(people))
}

// hints lists the keys that apply now, the most needed first.
func (f *Footer) hints(situation Situation) []hint {
	switch {
	case situation.Chord != "":
		return []hint{{"esc", "cancel"}}
	case situation.OverlayOpen:
		return nil // it has its own
	case f.state.Focus == state.OnMessages:
		hints := []hint{f.backToTyping()}
		for _, action := range situation.OnSelected {
			hints = append(hints, f.hintFor(action.Action, action.Does))
		}
		return append(hints, f.moveHint())
	case f.state.Focus == state.OnSidebar:
		return []hint{
			f.backToTyping(), f.hintFor(keymap.Enter, "open"), f.moveHint(), f.hintFor(keymap.Fold, "fold"), f.hintFor(keymap.About, "details"),
			f.hintFor(keymap.Star, "star"), f.hintFor(keymap.SortList, "sort"), f.hintFor(keymap.UnreadOnly, "unread only"),
		}
	case f.state.Focus == state.OnListing:
		return f.listingHints(situation.Listing)
	case situation.Listing.TakesBack && situation.Listing.ReturnsOnEnter:
		return []hint{f.hintFor(keymap.Send, situation.Listing.Title), {"/", "commands"}}
	case f.state.Phone && f.state.InThread():
		return []hint{{"/", "commands"}, f.hintFor(keymap.Close, "")}
	case f.state.Phone:
		return []hint{{"/", "commands"}, f.hintFor(keymap.Jump, "")}
	}
	return f.fieldHints(situation)
}

func (f *Footer) listingHints(listing Listing) (hints []hint) {
	switch {
	case listing.Typing && f.state.Phone:
		return []hint{f.hintFor(keymap.Choose, "results"), f.hintFor(keymap.Close, "")}
	case listing.Typing:
		return []hint{f.hintFor(keymap.Dismiss, "close"), f.hintFor(keymap.Choose, "results"), {"↑ ↓", "move"}}
	}
	for _, offer := range listing.Offers {
		hints = append(hints, f.hintFor(offer.Action, offer.Does))
	}
	return hints
}

func (f *Footer) fieldHints(situation Situation) (hints []hint) {
	if _, steerable := f.state.SteerableTurn(); steerable {
		hints = append(hints, f.hintFor(keymap.Interrupt, "interrupt"))
	}
	if situation.Listing.TakesBack {
		hints = append(hints, f.hintFor(keymap.Back, "back to "+situation.Listing.Title))
	} else if f.state.InThread() {
		hints = append(hints, f.hintFor(keymap.Back, "close thread"))
	}
	if situation.InCode {
		return append(hints, f.hintFor(keymap.Send, "new line"), f.hintFor(keymap.Palette, "commands"))
	}
	if !situation.NothingTyped {
		// With a draft, / and ? are typed.
		return append(hints, f.hintFor(keymap.Send, "send"), f.hintFor(keymap.NewLine, "new line"), f.hintFor(keymap.Palette, "commands"))
	}
	return append(hints, hint{"/", "commands"}, f.hintFor(keymap.Jump, "jump"), f.hintFor(keymap.Browse, "select"), hint{"?", "keys"})
}

func (f *Footer) hintFor(action keymap.Action, does string) hint {
	return hint{f.state.Hint(action), does}
}

func (f *Footer) moveHint() hint {
	return hint{strings.TrimSpace(f.state.Hint(keymap.Down) + " " + f.state.Hint(keymap.Up)), "move"}
}

func (f *Footer) backToTyping() hint {
	if f.state.Phone {
		return f.hintFor(keymap.Write, "back")
	}
	return f.hintFor(keymap.ToField, "back")
}
