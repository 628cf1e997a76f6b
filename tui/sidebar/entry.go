package sidebar

import (
	"cmp"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/tui/theme"
)

// entry is a row of the list.
type entry struct {
	// key names what the row stands for, in whichever section that is.
	key     string
	section section
	// isHeading marks a section's own row.
	isHeading bool

	// place is set for a conversation or a thread.
	place api.Place
	// do is what opening the row does, about what shows its details, and star what stars or unstars it, if anything can.
	do, about, star room.Action

	name, mark, note string
	markStyle        theme.Style
	// number is the digit that opens the row, if it has one.
	number string
	// aside is shown in the place of a count.
	aside string

	// broadcasts is how many of a thread's unread messages its space's row counts too.
	unread, broadcasts int
	api.ListState
	muted bool
	// isLive marks a call, or an agent or a session that works or waits.
	isLive bool
}

// hasNews reports whether the row has something unread that is not muted, or that names you.
func (e entry) hasNews() bool { return e.unread > 0 && !e.muted || e.Mentions > 0 }

// needsYou reports whether the row stays in sight when its section is folded.
func (e entry) needsYou() bool { return e.hasNews() || e.HasDraft || e.isLive }

// presenceDot is the sign of a presence, which has a shape as well as a colour.
func presenceDot(th theme.Theme, p api.Presence) (string, theme.Style) {
	switch p {
	case api.Here:
		return "●", th.Good
	case api.Away:
		return "◑", th.Dim
	case api.Busy:
		return "⊖", th.Bad
	}
	return "○", th.Dim
}

// Mark is the sign before a space's name.
func Mark(s api.Space) string {
	switch {
	case s.Direct():
		return ""
	case s.Private:
		return "⊘ "
	}
	return "# "
}

func conversationEntry(s api.Space) entry {
	place := api.Place{Space: s.ID}
	e := entry{
		key: s.ID.String(), place: place, name: Mark(s) + s.Name,
		do: api.Go(place, room.ID{}), about: api.Show(api.SpaceSheet, s.ID.String()), star: api.StarAction(s.ID, s.Starred),
		unread: s.Unread, ListState: s.ListState, muted: s.Muted || s.Archived,
	}
	if s.Direct() {
		// All that is said there is for you, so the count of all says more.
		e.Mentions = 0
	}
	return e
}

// groupEntry is a direct conversation with several others, or with someone who is no longer in the team.
func groupEntry(th theme.Theme, direct api.Space) entry {
	e := conversationEntry(direct)
	e.name = strings.ReplaceAll(direct.Name[1:], ",", ", ")
	e.mark, e.markStyle = "+", th.Dim
	if len(direct.People) < 2 {
		e.mark = "✕"
	}
	return e
}

func personKey(handle string) string { return "person " + handle }

// personEntry opens your conversation of two, which is zero if it is not listed.
func personEntry(th theme.Theme, person api.Member, direct api.Space, you string) entry {
	e := entry{do: api.Direct.Action(api.DirectInput{People: person.Name}), star: api.Star.Action(api.StarInput{To: person.Name})}
	if !direct.ID.IsZero() {
		e = conversationEntry(direct)
	}
	e.key = personKey(person.Name)
	e.name = person.Name + text.When(person.Name == you, " (you)")
	e.mark, e.markStyle = presenceDot(th, person.Presence)
	e.about = api.Show(api.PersonSheet, person.Name)
	e.note = text.Line(person.Status)
	return e
}

func threadEntry(th theme.Theme, thread api.Thread) entry {
	return entry{
		key: thread.Thread.String(), place: thread.Place, do: api.Go(thread.Place, room.ID{}),
		name: text.Line(thread.Title), mark: "↳", markStyle: th.Dim,
		unread: thread.Unread, broadcasts: thread.Broadcasts, ListState: thread.ListState,
	}
}

// agentMark is the sign of what an agent or a session does.
func agentMark(th theme.Theme, state api.AgentState) (string, theme.Style) {
	switch state {
	case api.AgentIdle:
		return "●", th.Good
	case api.AgentOffline:
		return "○", th.Dim
	case api.AgentPaused:
		return "⊖", th.Dim
	case api.AgentWaiting:
		return "◆", th.Waiting
	}
	return "◐", th.Accent
}

func isBusy(state api.AgentState) bool { return state == api.AgentWorking || state == api.AgentWaiting }

// agentNote says what an agent does. Its time comes first, as a narrow list cuts off the end.
func agentNote(a api.Agent, now time.Time) string {
	turn, works := a.Current()
	progress := turn.Progress(now)
	switch {
	case a.State == api.AgentPaused:
		return "Paused"
	case works && progress != "":
		return progress + " · " + text.Line(a.Step)
	case !works && a.AtLimit(now):
		return "At limit to " + api.Upcoming(*a.LimitedUntil, now)
	}
	return text.Line(a.Step)
}

// agentEntry opens the thread that an agent works in, or else your conversation with it, which is zero if it has no row here.
func agentEntry(th theme.Theme, a api.Agent, direct api.Space) entry {
	e := entry{do: api.Direct.Action(api.DirectInput{People: a.Name}), star: api.Star.Action(api.StarInput{To: a.Name})}
	if !direct.ID.IsZero() {
		e = conversationEntry(direct)
	}
	if len(a.Turns) > 0 {
		e.do = api.Go(a.Turns[0].Place, room.ID{})
	}
	e.key = "agent " + a.Name
	e.name = a.Name
	e.mark, e.markStyle = agentMark(th, a.State)
	e.about = api.Show(api.AgentSheet, a.Name)
	e.note = agentNote(a, time.Now())
	e.isLive = isBusy(a.State)
	return e
}

// agentDirectEntry is your conversation with an agent.
func agentDirectEntry(th theme.Theme, a api.Agent, direct api.Space) entry {
	e := conversationEntry(direct)
	e.name = a.Name
	e.mark, e.markStyle = agentMark(th, a.State)
	return e
}

var sessionStates = map[string]api.AgentState{
	"idle": api.AgentIdle, "asking": api.AgentWaiting, "ended": api.AgentOffline, "away": api.AgentOffline,
}

func sessionEntry(th theme.Theme, s api.Session) entry {
	state := cmp.Or(sessionStates[s.State], api.AgentWorking)
	show := api.Show(api.SessionSheet, s.ID)
	e := entry{
		key: "session " + s.ID, do: show, about: show,
		name: s.Owner + ": " + s.Title, note: cmp.Or(s.Step, s.State+" · "+s.Agent), isLive: isBusy(state),
	}
	e.mark, e.markStyle = agentMark(th, state)
	return e
}
