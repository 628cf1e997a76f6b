package navigation

import (
	"context"

	"teamroom/internal/api"
	"teamroom/tui/link"
	"teamroom/tui/loop"
)

// watchLinks follows the links that `teamroom LINK` passes on. The daemon's own SSH port is not where they are clicked.
func (n *Navigator) watchLinks() {
	client := n.Link.TeamClient("")
	client.NoStart = true
	if !client.Served {
		link.Watch(n.Link, client, api.WatchLinks, api.None{}, n.follow, nil)
	}
}

// follow goes where one of teamroom's links leads, first opening its team if need be.
func (n *Navigator) follow(address string) {
	client := n.Link.Client()
	n.Link.Aside(func(ctx context.Context) loop.Step {
		target, err := api.OpenLink.Call(ctx, client, api.NameInput{Name: address})
		if err != nil {
			return func() { n.Notice.Fail(err) }
		}
		return func() {
			n.pending = &target
			if target.Team != n.State.Overview.Team.ID {
				n.watchTeam(target.Team.String())
			} else if n.opened {
				n.arrive()
			}
		}
	})
}

// arrive does what the pending link asks for, if its team is the one that is open, and adds its text to the draft.
func (n *Navigator) arrive() {
	target := n.pending
	// The team that was open before may finish loading first.
	if target == nil || target.Team != n.State.Overview.Team.ID {
		return
	}
	n.pending = nil
	if !n.State.InSpace() {
		return
	}
	n.Overlays.CloseAll()
	n.Router.Do(target.Do)
	if target.Text != "" {
		n.Composer.InsertInert(target.Text)
		n.Notice.Show("The link has filled in the message box. Nothing is sent until you press Enter.")
	}
}
