package composer

import (
	"path"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/tui/state"
)

// Resize sets the field's outer width. It may grow to a third of the screen's height.
func (c *Composer) Resize(width int) { c.field.Resize(width, max(1, c.State.Height/3)) }

// Height is the lines that the field takes, with its border.
func (c *Composer) Height() int { return c.field.Height() }

// View draws the field, and says where in it the cursor is if it has the focus.
func (c *Composer) View() ([]string, *tea.Cursor) {
	lines, cursor := c.field.View(c.State.Theme, placeholder(c.State), strings.TrimSpace(c.title()), c.State.Focus == state.OnField)
	if c.State.InThread() && !c.Editing() {
		last := len(lines) - 1
		lines[last] = c.broadcast.border(ansi.StringWidth(lines[last]))
	}
	return lines, cursor
}

// answeringNotes says who answers, in a space where specialists do so unasked.
var answeringNotes = map[string]string{"route": "; a specialist answers", "open-floor": "; specialists may join"}

// placeholder is what the empty field shows. While a pane has the keys, it says how to get here.
func placeholder(shared *state.State) string {
	if shared.Focus == state.OnListing {
		return invitation(shared) + " (press " + shared.Hint(keymap.PaneReply) + ")"
	}
	return invitation(shared)
}

func invitation(shared *state.State) string {
	space := shared.SpaceAt(shared.Place)
	turn, steerable := shared.SteerableTurn()
	interruptKey := text.When(!shared.Narrow(), shared.Keys.Hint(keymap.Interrupt))
	switch {
	case shared.Overview.Team.Out:
		return "You are no longer in this team"
	case steerable && turn.Asks:
		return "Answer by number or in words…"
	case steerable && interruptKey != "":
		return "Reply to steer · " + interruptKey + " interrupts"
	case steerable:
		return "Reply to steer…"
	case shared.InThread():
		return "Reply…"
	case space.Barred != "":
		return text.Capital(space.Barred)
	case space.Name == "":
		return "/ for commands"
	}
	return "Message " + space.Label() + answeringNotes[space.Answering]
}

// title is what the field's border says: that this is an edit, which files are attached, or who else is typing.
func (c *Composer) title() string {
	styles := c.State.Theme
	if c.field.InCode() {
		return styles.Accent.Paint("Code") + styles.Dim.Paint(" · enter adds a line, ``` ends it")
	}
	if c.Editing() {
		return styles.Accent.Paint("Editing") + styles.Dim.Paint(" · enter saves"+text.When(!c.State.Narrow(), ", esc cancels"))
	}
	if !c.HasFiles() {
		return styles.Dim.Paint(whoIsTyping(c.State.Overview.Typing, c.State.Place))
	}
	var files []string
	for _, file := range c.attached {
		files = append(files, "📎 "+text.Line(path.Base(file.Path))+" "+styles.Dim.Paint(text.Size(file.Size)))
	}
	return strings.Join(files, " ")
}

func whoIsTyping(typists []api.Typist, place api.Place) string {
	var names []string
	for _, typist := range typists {
		if typist.Place == place {
			names = append(names, typist.Name)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	switch len(names) {
	case 0:
		return ""
	case 1:
		return names[0] + " is typing…"
	}
	return strings.Join(names, ", ") + " are typing…"
}
