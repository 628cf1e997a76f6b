package sidebar

import (
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/tui/link"
	"teamroom/tui/picker"
)

// showJump offers every conversation and team, and under those the threads that the daemon finds by their titles.
func (s *Sidebar) showJump() {
	listed := s.jumpRows()
	list := picker.New(&s.State.Theme, s.State.Keys, "Jump to", "", "")
	var threads []picker.Row
	asked := ""
	stop := func() {}
	// What is typed after an Enter is for wherever that leads.
	release := func() {}
	list.Entered = func() { release = s.Loop.HoldInput() }
	showThreads := func(found api.Sheet) {
		release()
		threads = s.threadRows(found)
		list.Waiting = false
		if list.Refresh() && s.Overlays.Top() == list {
			s.Overlays.Resolve(list.Choose())
		}
	}
	list.Source = func(query string) []picker.Row {
		rows := picker.Filter(listed, query, true)
		if query != asked {
			asked = query
			threads = nil
			stop()
			in := api.SheetInput{Name: api.TitlesSheet, Query: query}
			stop = link.Watch(s.Link, s.Link.Client(), api.WatchSheet, in, showThreads, func(error) { showThreads(api.Sheet{}) })
			// Enter waits for the daemon only if it would otherwise have no row to take.
			list.Waiting = len(rows) == 0
		}
		return slices.Concat(rows, threads)
	}
	list.Closed = func() { stop() }
	list.Refresh()
	s.Overlays.Push(list)
}

// threadRows returns those of the threads that were found which the list does not have already.
func (s *Sidebar) threadRows(found api.Sheet) []picker.Row {
	var rows []picker.Row
	for _, thread := range found.Rows {
		isListed := slices.ContainsFunc(s.list.rows, func(listed entry) bool { return slices.Equal(listed.do.Args, thread.Do.Args) })
		if !isListed {
			rows = append(rows, picker.Row{Label: thread.Label, Detail: thread.Value, Do: func() { s.Router.Do(thread.Do) }})
		}
	}
	return rows
}

// jumpRows returns a row for all that the overview has. As in Slack, what is unread comes first.
func (s *Sidebar) jumpRows() []picker.Row {
	var unread, others []picker.Row
	displayNames := s.State.Overview.DisplayNames()
	for _, listed := range s.list.rows {
		// An agent whose conversation has a row is offered again only while it works, as that leads to its thread.
		isItsConversation := func(other entry) bool { return other.name == listed.name && other.section != agents }
		if listed.section == agents && !listed.isLive && slices.ContainsFunc(s.list.rows, isItsConversation) {
			continue
		}
		open := func() { s.open(listed) }
		// A display name is matched as a detail, and so after every handle.
		who := ""
		if name, has := displayNames[listed.name]; has && listed.key == personKey(listed.name) {
			who = name + " · "
		}
		if listed.unread > 0 {
			unread = append(unread, picker.Row{Label: listed.name, Detail: fmt.Sprint(who, listed.unread, " unread"), Fresh: true, Do: open})
		} else {
			others = append(others, picker.Row{Label: listed.name, Detail: who + strings.ToLower(string(listed.section)), Do: open})
		}
	}
	for _, space := range s.State.Overview.Spaces {
		if !space.Joined && space.ID != s.State.Place.Space {
			open := func() { s.Router.Send(api.GoEffect{Place: api.Place{Space: space.ID}}) }
			others = append(others, picker.Row{Label: Mark(space) + space.Name, Detail: "not in your list", Do: open})
		}
	}
	for _, team := range s.State.Overview.Teams {
		if team.ID != s.State.Overview.Team.ID {
			open := func() { s.Router.Send(api.TeamEffect{Team: team.ID}) }
			others = append(others, picker.Row{Label: team.Name, Detail: "teams", Fresh: team.Unread > 0, Do: open})
		}
	}
	return slices.Concat(unread, others)
}
