package tui

import (
	"context"
	"slices"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/conversation"
	"teamroom/tui/list"
	"teamroom/tui/sheet"
)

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
func (m *model) active() *pane {
	if m.thread != nil {
		return m.thread
	}
	return m.space
}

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
	if o.Team.ID != m.overview.Team.ID {
		m.leaveTeam()
		m.overview = o
		m.loadDrafts()
	}
	m.overview, m.offline = o, nil
	m.list.Set(o)
	m.field.Names = nil
	for _, section := range []string{"People", "Agents"} {
		for _, e := range m.list.Entries() {
			if e.Section == section && e.Mention != o.Team.You {
				m.field.Names = append(m.field.Names, e.Mention)
			}
		}
	}
	for _, p := range m.panes() {
		p.Surround(o)
	}
	if m.space == nil && !o.Home.IsZero() {
		m.open(api.Place{Space: o.Home})
	}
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
	for _, p := range m.panes() {
		p.stop()
	}
	m.space, m.thread, m.editing, m.drafts = nil, nil, api.Message{}, map[api.Place]string{}
	m.field.SetText("")
}

func (m *model) spaceAt(place api.Place) api.Space {
	for _, s := range slices.Concat(m.overview.Spaces, m.overview.Directs) {
		if s.ID == place.Space {
			return s
		}
	}
	return api.Space{}
}

// open shows a conversation, and puts its draft in the field.
func (m *model) open(place api.Place) {
	m.toField()
	if place == m.here() {
		return
	}
	first := m.space == nil
	m.keepDraft()
	if m.thread != nil {
		m.thread.stop()
		m.thread = nil
	}
	if first || m.space.Place.Space != place.Space {
		if !first {
			m.space.stop()
		}
		m.space = m.newPane(api.Place{Space: place.Space})
	}
	if !place.Thread.IsZero() {
		m.thread = m.newPane(place)
	}
	// What was typed before the room had opened stays.
	if m.editing = (api.Message{}); !first || m.field.Text() == "" {
		m.field.SetText(m.drafts[place])
	}
}

func (m *model) newPane(place api.Place) *pane {
	p := &pane{Model: conversation.New(m.theme, m.keys.Hint(keymap.Answer), place)}
	p.Surround(m.overview)
	p.stop = watch(m.link, m.quietly(), api.WatchConversation, place, func(u api.Update) {
		if p.Apply(u); u.Reset {
			p.fetched, p.seen = room.ID{}, 0
		}
	}, func(error) {})
	return p
}

// enter opens a row of the list. A name with no conversation goes into the field.
func (m *model) enter(e list.Entry) {
	if !e.Place.Space.IsZero() {
		m.open(e.Place)
		return
	}
	m.toField()
	m.field.Insert("@" + e.Mention + " ")
}

func (m *model) toField() {
	m.focus = onField
	for _, p := range m.panes() {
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
		if !m.blurred && p.Following() {
			m.markSeen(p)
		}
		if before, wanted := p.Wanted(); wanted && before != p.fetched {
			p.fetched = before
			client := m.quietly()
			m.link.aside(func(ctx context.Context) later {
				page, err := api.Older.Call(ctx, client, api.OlderInput{Place: p.Place, Before: before})
				return func() {
					if err == nil && p.fetched == before {
						p.AddOlder(page)
					}
				}
			})
		}
	}
}

// markSeen tells the daemon how far a conversation was read, one call at a time.
func (m *model) markSeen(p *pane) {
	if p.Newest() <= p.seen || p.marking {
		return
	}
	p.seen, p.marking = p.Newest(), true
	client, in := m.quietly(), api.SeenInput{Place: p.Place, UpTo: p.seen}
	m.link.queue(func(ctx context.Context) later {
		_, _ = api.Seen.Call(ctx, client, in) // tried again after a reconnection
		return func() { p.marking = false }
	})
}
