package tui

import (
	"context"
	"strings"

	"teamroom/internal/api"
	"teamroom/tui/field"
)

// watchLinks opens the first, and those that `teamroom LINK` passes on. The daemon's own SSH port is not where they are clicked.
func (m *model) watchLinks() {
	client := m.link.client
	if client.NoStart, client.Team = true, ""; !client.Served {
		watch(m.link, client, api.WatchLinks, api.None{}, m.follow, func(error) {})
	}
	if m.first != "" {
		m.follow(m.first)
	}
}

// follow goes where a link leads, and adds its text to the draft there.
func (m *model) follow(link string) {
	client := m.client()
	m.link.aside(func(ctx context.Context) later {
		to, err := api.OpenLink.Call(ctx, client, api.NameInput{Name: link})
		return func() {
			if m.complain(err); err != nil {
				return
			}
			m.arrived = func() {
				// The team that was open before may finish loading first.
				if m.overview.Team.ID != to.Team {
					return
				}
				m.arrived = nil
				if m.space == nil {
					return
				}
				m.closeOverlays()
				if m.do(to.Do); to.Text != "" {
					m.write(func() {
						// With a space before it, what Enter then sends is never a command or a file.
						m.field.Insert(to.Text)
						if all := m.field.Text(); strings.HasPrefix(strings.TrimSpace(all), "/") || field.Paths(all) != nil {
							m.field.SetText(" " + all)
						}
					})
					m.tell("The link has filled the field. Nothing is sent until you press Enter.")
				}
			}
			if to.Team != m.overview.Team.ID {
				m.watchTeam(to.Team.String())
			} else if m.opened {
				m.arrived()
			}
		}
	})
}
