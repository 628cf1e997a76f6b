package composer

import (
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/tui/field"
	"teamroom/tui/popup"
	"teamroom/tui/route"
	"teamroom/tui/sheet"
)

// commandLike is a word after a slash that is no path.
var commandLike = lazyregexp.New(`^/[\pL-]+(\s|$)`)

// interrupt is submit for a message that first stops its agent's running turn.
func (c *Composer) interrupt() {
	if strings.TrimSpace(c.field.Text()) == "" && !c.HasFiles() {
		c.Notice.Show("Type what the agent should do instead, or use /stop.")
		return
	}
	c.submit(api.SayInput{Interrupt: c.State.InThread()})
}

// submit takes what is in the field: an edit, a command or a message. in says how a message is to be sent.
func (c *Composer) submit(in api.SayInput) {
	defer c.SaveDraft()
	if !in.Interrupt && c.field.Continue() {
		return
	}
	draft := c.current()
	command, rest, isCommand := c.Catalog.Find(draft.Text)
	switch {
	case c.isGivenUp(draft.Text):
		c.Clear()
	case c.Editing():
		c.saveEdit(draft.Text)
	case strings.TrimSpace(draft.Text) == "" && !c.HasFiles():
	case isPlanCommand(command):
		if in, ok := c.planRequest(rest, in); ok {
			c.say(draft, in)
		}
	case isCommand:
		c.field.SetText("")
		c.Router.Send(api.SlashEffect{Line: draft.Text})
	case mayBeAgentCommand(c.State, draft.Text):
		c.sayAgentCommand(draft, in)
	case commandLike.MatchString(draft.Text):
		// It stays in the field, to be corrected. A phone has no key to clear one word, and the next command would join it as a path.
		c.Notice.Fail(c.Catalog.Unknown(draft.Text))
		if c.State.Phone && len(strings.Fields(draft.Text)) == 1 {
			c.field.SetText("")
		}
	case !c.State.InSpace():
		c.Notice.Show(route.NoSpace)
	default:
		c.sendMessage(draft, in)
	}
}

// isGivenUp reports whether a command or an unchanged edit has had /close typed after it, by someone with no Esc or Ctrl.
func (c *Composer) isGivenUp(written string) bool {
	if !popup.Closes(written) {
		return false
	}
	written = strings.TrimSpace(written)
	before := strings.TrimSpace(written[:len(written)-len(popup.CloseCommand)])
	if c.Editing() {
		return before == strings.TrimSpace(c.editing.Text)
	}
	if !commandLike.MatchString(before) {
		return false
	}
	// At a desk, a command's last argument may well be a path or an address that ends so.
	return c.State.Phone || len(strings.Fields(before)) == 1
}

// sendMessage says a draft. A space at its start keeps it from being read as a path, a command or a reaction.
func (c *Composer) sendMessage(draft api.Draft, in api.SayInput) {
	in.Text = text.Emojize(draft.Text)
	reaction, err := reactionIn(draft.Text)
	switch {
	case err != nil && !c.HasFiles():
		c.Notice.Fail(err)
	case reaction != "" && !c.HasFiles():
		c.sendDraft(draft, reactToNewest(reaction))
	case !strings.HasPrefix(draft.Text, " ") && draft.Text != c.notFile && field.Paths(draft.Text) != nil:
		c.sendOrAttach(draft, in)
	case len(draft.Text) > room.MaxText:
		c.Overlays.Show(sheet.Sheet{Title: "Send it as a file?", Note: text.Capital(room.ErrTooLong.Error()) + ".", Choices: []sheet.Choice{
			{Label: "Send it as a file", Do: func() { c.say(draft, api.SayInput{Long: draft.Text, Interrupt: in.Interrupt}) }},
			{Label: "Keep editing"},
		}})
	case isEscaped(draft.Text):
		in.Text = in.Text[1:]
		c.say(draft, in)
	default:
		c.say(draft, in)
	}
}

// isEscaped reports whether a text begins with a space that only keeps it from being a command or a reaction.
func isEscaped(written string) bool {
	rest, hasSpace := strings.CutPrefix(written, " ")
	_, isInvocation := room.ReadInvocation(rest)
	return hasSpace && (isInvocation || strings.HasPrefix(rest, "/") || reactionLike.MatchString(rest))
}

// say empties the field and sends a message with the draft's files.
func (c *Composer) say(draft api.Draft, in api.SayInput) {
	c.sendDraft(draft, c.outbox.sayRequest(draft, in))
}

// sendDraft empties the field, and delivers the request that was made of its draft.
func (c *Composer) sendDraft(draft api.Draft, send request) {
	c.field.SetText("")
	c.attached = nil
	delete(c.broadcast.checked, draft.Place)
	c.Conversations.ToNewest()
	c.outbox.deliver(c.Link.Client(), draft, send)
	c.SaveDraft()
}

// Deliver runs a command in order with the messages that are being sent, and shows only its hint or its failure.
func Deliver[In, Out any](c *Composer, command api.Command[In, Out], in In) {
	c.outbox.deliver(c.Link.Client(), api.Draft{}, requestOf(command, in))
}
