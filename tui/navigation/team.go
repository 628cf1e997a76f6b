package navigation

import (
	"context"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/tui/link"
	"teamroom/tui/loop"
)

// watchTeam shows a team, by its name or id, or the current one if that is empty.
func (n *Navigator) watchTeam(team string) {
	n.stopOverview()
	goOffline := func(err error) { n.State.Offline = err }
	input := api.OverviewInput{Amendable: true}
	n.stopOverview = link.Watch(n.Link, n.Link.TeamClient(team), api.WatchOverview, input, n.takeOverview, goOffline)
}

// takeOverview puts a new overview in the state, and moves if that calls for it.
func (n *Navigator) takeOverview(overview api.Overview) {
	if len(overview.Streamed) > 0 {
		n.State.Overview, _ = n.State.Overview.Amended(overview.Streamed)
		n.Panes.Surround()
		return
	}
	previous := n.State.Overview
	wasJoined := n.State.SpaceAt(n.State.Place).Joined
	sameTeam := overview.Team.ID == previous.Team.ID
	if !sameTeam {
		n.leaveTeam()
	}
	n.State.Overview = overview
	n.State.Offline = nil
	if !sameTeam {
		n.resumeTeam()
	}
	n.Notice.DaemonAnswered()
	n.Router.OverviewChanged(previous)
	if !n.opened {
		return
	}

	// A new specialist's conversation opens, unless you are in the midst of writing.
	showsNewest := sameTeam && overview.Newest != previous.Newest && !overview.Newest.IsZero() && n.Composer.Empty()
	// A space that you leave or lose is not left open.
	lost := wasJoined && !n.State.SpaceAt(n.State.Place).Joined
	if (lost || !n.State.InSpace()) && !overview.Home.IsZero() {
		n.openSpace(overview.Home)
	}
	if showsNewest {
		n.openSpace(overview.Newest)
	}
}

// leaveTeam closes all that is open of a team.
func (n *Navigator) leaveTeam() {
	if !n.State.InSpace() {
		return
	}
	n.Composer.Reset()
	n.Overlays.CloseAll()
	n.Panes.Reset()
	n.opened = false
	n.behind, n.ahead = nil, nil
}

// resumeTeam fetches the team's drafts, and opens the conversation that it was left in.
func (n *Navigator) resumeTeam() {
	client := n.Link.BackgroundClient()
	team := n.State.Overview.Team.ID
	n.Link.Queue(func(ctx context.Context) loop.Step {
		drafts, err := api.Drafts.List(ctx, client, api.None{})
		if err != nil {
			// The team opens all the same, and the overview's watch reports a daemon that is gone.
			drafts = nil
		}
		return func() {
			if team == n.State.Overview.Team.ID {
				n.resume(drafts)
			}
		}
	})
}

func (n *Navigator) resume(drafts []api.Draft) {
	n.opened = true
	last := api.Place{Space: n.State.Overview.Home}
	for _, draft := range drafts {
		if draft.Open {
			last = draft.Place
		} else {
			n.Composer.Restore(draft)
		}
	}
	if !last.Space.IsZero() {
		n.enter(last, room.ID{})
	}
	n.arrive()
}
