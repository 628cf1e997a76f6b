package sidebar

import (
	"context"
	"strings"

	"teamroom/internal/api"
	"teamroom/tui/loop"
	"teamroom/tui/picker"
	"teamroom/tui/slash"
)

// This file has the ways to arrange the list.

var orders = []struct {
	order         api.Order
	label, detail string
}{
	{api.ActiveFirst, "Active first", "quiet ones go last"},
	{api.ByRecency, "Most recent first", "by the newest message"},
	{api.ByName, "By name", "A to Z"},
}

// starCommands returns /star and /unstar, which act on the open conversation unless they are given a #space or a @person.
func (s *Sidebar) starCommands() []slash.Command {
	set := func(name string, off bool) {
		in := api.StarInput{Space: name, Off: off}
		if strings.HasPrefix(name, "@") {
			in = api.StarInput{To: name, Off: off}
		}
		s.Router.Do(api.Star.Action(in))
	}
	return []slash.Command{
		{Name: "star", Help: "Keep this conversation at the top of the sidebar", Of: api.OfSpace, Run: func(name string) { set(name, false) }},
		{Name: "unstar", Help: "Take away this conversation's star", Of: api.OfSpace, Run: func(name string) { set(name, true) }},
	}
}

// starChosen stars or unstars the selected row.
func (s *Sidebar) starChosen() {
	row := s.current().Chosen()
	if row.star.Command == "" {
		s.Notice.Show("Only a space or a direct conversation can be starred.")
		return
	}
	s.Router.Do(row.star)
}

func (s *Sidebar) chooseOrder() {
	var rows []picker.Row
	for _, choice := range orders {
		isCurrent := choice.order == s.list.arrangement.Order
		rows = append(rows, picker.Row{Label: choice.label, Detail: choice.detail, Current: isCurrent, Do: func() { s.sortBy(choice.order) }})
	}
	s.Overlays.PickFrom("Sort the sidebar", rows)
}

func (s *Sidebar) sortBy(order api.Order) {
	arrangement := s.list.arrangement
	arrangement.Order = order
	s.current().Arrange(arrangement)
	s.saveArrangement()
}

func (s *Sidebar) toggleUnreadOnly() {
	arrangement := s.list.arrangement
	arrangement.UnreadOnly = !arrangement.UnreadOnly
	s.current().Arrange(arrangement)
	s.saveArrangement()
}

func (s *Sidebar) fold(row entry) {
	s.current().Fold(row)
	s.saveArrangement()
}

// saveArrangement has the daemon keep the arrangement for the next time that this team is opened.
func (s *Sidebar) saveArrangement() {
	client := s.Link.BackgroundClient()
	arrangement := s.list.arrangement
	s.Link.Queue(func(ctx context.Context) loop.Step {
		_, err := api.Arrange.Call(ctx, client, arrangement)
		if err != nil {
			return func() { s.Notice.Fail(err) }
		}
		return nil
	})
}
