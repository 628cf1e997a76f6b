package tui

import (
	"cmp"
	"context"
	"slices"
	"time"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/tui/conversation"
	"teamroom/tui/sheet"
)

const (
	maxHistory = 100
	// unwatchedAfter is how long after a key a detached pane still counts as read.
	unwatchedAfter = 30 * time.Second
)

// places is what is open, and what was.
type places struct {
	stopOverview  func()
	space, thread *pane
	// opened says that the team's first conversation has been chosen, if it has any.
	opened bool
	// history is where you have been, and ahead where you came back from.
	history, ahead []api.Place
	// left is how each conversation was when you went from it.
	left map[api.Place]leftAs
}

type leftAs struct {
	// around is the message in the middle of the view, if that was scrolled back.
	around  room.ID
	editing api.Message
	edited  string
}

// pane is an open conversation and the watch that feeds it.
type pane struct {
	*conversation.Model
	stop func()
	// window is what is watched, and moving says that it has not yet come.
	window api.Window
	moving bool
	// marking says that it is being marked read, and kept that it is not to be.
	marking, kept bool
	// pointed says that it was opened at a message, which stays marked in it until you type.
	pointed bool
	// passed is when it was last found to be in a pane that nobody looks at.
	passed time.Time
}

// client is for a command in the team and the conversation on the screen.
func (m *model) client() api.Client {
	c := m.link.client
	c.Here = m.here()
	if !m.overview.Team.ID.IsZero() {
		c.Team = m.overview.Team.ID.String()
	}
	return c
}

// quietly is a client for upkeep, which is no reason to start a stopped daemon.
func (m *model) quietly() api.Client {
	c := m.client()
	c.NoStart = true
	return c
}

// active is the conversation that the field writes to. It is nil at first.
func (m *model) active() *pane { return cmp.Or(m.thread, m.space) }

func (m *model) here() api.Place {
	if p := m.active(); p != nil {
		return p.Place
	}
	return api.Place{}
}

func (m *model) panes() []*pane {
	return slices.DeleteFunc([]*pane{m.space, m.thread}, func(p *pane) bool { return p == nil })
}

// watchTeam shows a team, or with no name whichever is current.
func (m *model) watchTeam(name string) {
	if m.stopOverview != nil {
		m.stopOverview()
	}
	client := m.link.client
	client.Team = name
	m.stopOverview = watch(m.link, client, api.WatchOverview, api.None{}, m.show, func(err error) { m.offline = err })
}

// show takes a new overview.
func (m *model) show(o api.Overview) {
	was := m.spaceAt(m.here())
	defer m.followCall(m.overview)
	if o.Team.ID != m.overview.Team.ID {
		m.leaveTeam()
		m.overview = o
		m.loadDrafts()
	}
	// A new specialist's conversation opens, unless you are in the midst of something.
	if o.Newest != m.overview.Newest && !o.Newest.IsZero() && m.opened && m.field.Text() == "" {
		defer m.open(api.Place{Space: o.Newest}, room.ID{})
	}
	m.overview, m.offline = o, nil
	m.daemonAnswered()
	m.dress(o.Look)
	for _, p := range m.panes() {
		p.Surround(o)
	}
	// A space that you leave or lose is not left open.
	if now := m.spaceAt(m.here()); m.opened && !o.Home.IsZero() && (m.space == nil || was.Joined && !now.Joined) {
		m.open(api.Place{Space: o.Home}, room.ID{})
	}
	m.list.Set(m.kit.Theme, o, m.here())
	// A card that was answered elsewhere must not stay open to be answered here.
	m.overlays = slices.DeleteFunc(m.overlays, func(over overlay) bool {
		s, ok := over.(*sheet.Model)
		return ok && s.Card != "" && !slices.ContainsFunc(o.Cards, func(c room.Card) bool { return c.ID == s.Card })
	})
}

func (m *model) leaveTeam() {
	if m.space == nil {
		return
	}
	m.keepDraft()
	m.closeOverlays()
	for _, p := range m.panes() {
		p.stop()
	}
	m.places = places{stopOverview: m.stopOverview}
	m.editing, m.drafts, m.attached, m.focus = api.Message{}, map[api.Place]api.Draft{}, nil, onField
	m.field.SetText("")
}

func (m *model) spaceAt(place api.Place) api.Space {
	for _, spaces := range [][]api.Space{m.overview.Spaces, m.overview.Directs} {
		if i := slices.IndexFunc(spaces, func(s api.Space) bool { return s.ID == place.Space }); i >= 0 {
			return spaces[i]
		}
	}
	return api.Space{}
}

// open shows a conversation and goes to its field. A message that is given is brought into view and marked.
func (m *model) open(place api.Place, message room.ID) {
	if from := m.here(); from != place && !from.Space.IsZero() {
		m.history, m.ahead = append(m.history[max(0, len(m.history)-maxHistory):], from), nil
	}
	m.enter(place, message)
}

// travel goes to the last place of one history, and adds this one to the other.
func (m *model) travel(from, to *[]api.Place) {
	if len(*from) == 0 {
		m.tell("There is nowhere further that way.")
		return
	}
	place := (*from)[len(*from)-1]
	*from, *to = (*from)[:len(*from)-1], append(*to, m.here())
	m.enter(place, room.ID{})
}

// enter is open without the history. It puts the conversation's draft in the field.
func (m *model) enter(place api.Place, message room.ID) {
	m.toField()
	if place == m.here() && message.IsZero() {
		return
	}
	if place != m.here() {
		m.keepDraft()
		m.noteLeaving()
		m.editing, m.attached = m.left[place].editing, m.drafts[place].Files
		if m.field.SetText(m.drafts[place].Text); !m.editing.ID.IsZero() {
			m.field.SetText(m.left[place].edited)
		}
		m.keep(api.Draft{Place: place, Open: true})
	}
	if m.thread != nil {
		m.thread.stop()
		m.thread = nil
	}
	if root := cmp.Or(place.Thread, message); m.space == nil || m.space.Place.Space != place.Space || !message.IsZero() {
		if m.space != nil {
			m.space.stop()
		}
		m.space = m.newPane(api.Place{Space: place.Space}, root)
	}
	if !place.Thread.IsZero() {
		m.thread = m.newPane(place, message)
	}
	if !message.IsZero() {
		m.active().pointed = true
	}
	m.list.Set(m.kit.Theme, m.overview, place)
}

func (m *model) noteLeaving() {
	if m.left == nil {
		m.left = map[api.Place]leftAs{}
	}
	for _, p := range m.panes() {
		as := m.left[p.Place]
		if as.around = p.Middle(); p == m.active() {
			as.editing, as.edited = m.editing, m.field.Text()
		}
		m.left[p.Place] = as
	}
}

func (m *model) newPane(place api.Place, message room.ID) *pane {
	message = cmp.Or(message, m.left[place].around)
	p := &pane{Model: conversation.New(m.kit, place, message), stop: func() {}}
	p.Surround(m.overview)
	m.feed(p)
	return p
}

// feed has a pane watch the window that it now needs.
func (m *model) feed(p *pane) {
	p.stop()
	p.window, p.moving = p.Window(), true
	p.stop = watch(m.link, m.quietly(), api.WatchConversation, p.window, func(u api.Update) {
		if p.moving = false; !p.Apply(u, !m.blurred) {
			m.feed(p)
		}
		if p != m.active() || m.focus != onMessages && !p.pointed {
			p.PutDown()
		}
		if p == m.active() && m.focus == onMessages && p.Empty() {
			m.toField()
		}
	}, func(error) {})
}

func (m *model) toField() {
	m.focus = onField
	for _, p := range m.panes() {
		p.pointed = false
		p.PutDown()
	}
}

// attend marks read what is in sight, and fetches what is about to be.
func (m *model) attend() {
	at := m.layout()
	for _, p := range m.panes() {
		if p == m.space && at.space == 0 || p == m.thread && at.thread == 0 {
			continue
		}
		if p.Unread() && !m.blurred && p.Following() && !p.kept {
			m.markSeen(p)
		}
		if !p.moving && p.AtEdge() && p.Window() != p.window {
			m.feed(p)
		}
	}
	if m.opened {
		m.announce()
	}
}

// markSeen tells the daemon how far a conversation was read, one call at a time.
func (m *model) markSeen(p *pane) {
	if p.marking || p.passed.After(m.lastKey) {
		return
	}
	p.marking = true
	client, in, idle := m.quietly(), api.SeenInput{Place: p.Place, UpTo: p.TakeUnread()}, time.Since(m.lastKey)
	m.link.queue(func(ctx context.Context) later {
		watched := true
		if m.host.Pane != nil {
			active, attached := m.host.Pane(ctx)
			watched = active && (attached || idle < unwatchedAfter)
		}
		if watched {
			_, _ = api.Seen.Call(ctx, client, in) // after a reconnection they come as unread again
		}
		return func() {
			if p.marking = false; !watched {
				p.passed = time.Now()
				p.KeepUnread()
				m.after(2*time.Second, func() { p.passed = time.Time{} })
			}
		}
	})
}
