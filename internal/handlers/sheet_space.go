package handlers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/talk"
)

func (s *sheet) aboutSpace() error {
	space, err := spaceNamed(s.tx.Rules(), s.Of)
	if err != nil {
		return err
	}
	row, in := spaceRow(s.tx, space), "--space="+s.Of
	if space.Agent.Agent != "" {
		s.Of = roster.NameOf(s.tx.Rules(), space.Agent)
		s.Rows = append(s.Rows, s.lists(space)...)
		return s.aboutAgent()
	}
	if others := strings.TrimPrefix(row.Name, "@"); row.Direct() && !strings.Contains(others, ",") {
		s.Of = others
		s.Rows = append(s.Rows, s.lists(space)...)
		return s.aboutPerson()
	}
	s.Title, s.Note = row.Label(), text.Capital(row.Barred)
	describe := func(name string, cmd api.Spec, value string) {
		s.setter(name, value, asking(api.Do(cmd.Name, in), "The "+strings.ToLower(name)+" of "+row.Label(), value, ""))
	}
	describe("Purpose", api.Purpose.Spec, row.Purpose)
	describe("Topic", api.Topic.Spec, row.Topic)
	s.row("Goal", text.When(row.Met, "met: ")+row.Goal, api.Show(api.GoalSheet, s.Of))
	s.row("Brief", "open work and decisions", api.Do(api.Brief.Name, in))
	s.row("Copy its link", "", api.Do(api.MakeLink.Name, in))
	s.row("Call", "", api.Do(api.StartCall.Name, in))
	s.row("Members", strings.Join(row.People, ", "), api.Show(api.SeatsSheet, s.Of))
	s.Rows = append(s.Rows, s.lists(space)...)
	s.heading("Agents")
	for _, a := range s.agents {
		if slices.Contains(row.People, a.Owner) {
			s.agentRow(a)
		}
	}
	s.crewRows(space.ID)
	if !row.Direct() {
		s.setter("Your folder", cmp.Or(row.Folder, "none: chat only"), asking(api.Do(api.SpaceAdd.Name, row.Name), "Your checkout, for your agents", row.Folder, api.OfFolder))
	}
	s.heading("Notifications")
	level := levels[personal.Level.Get(s.tx, space.ID)%int64(len(levels))]
	s.setter("Notify you of", level, asking(api.Do(api.Notify.Name, in), "What notifies you in "+row.Label(), "", "all|mentions|nothing"))
	s.muteRow(space.ID, s.Of)
	if row.Direct() {
		s.row("Close the conversation", "", api.Do(api.CloseDirect.Name, row.Name))
	} else {
		s.spaceSettings(space, row)
	}
	return nil
}

// lists is the rows for what a conversation holds.
func (s *sheet) lists(space rules.Space) []api.SheetRow {
	found := func(name, filter string) api.SheetRow {
		return api.SheetRow{Label: name, Do: api.Show(api.FoundSheet, space.ID.String()+" "+name+"\t"+filter)}
	}
	pins := found("Pins", "has:pin")
	pins.Value = fmt.Sprint(len(talk.Pins(s.tx, space.ID)))
	return []api.SheetRow{pins, found("Files", "has:file"), found("Links", "has:link")}
}

func (s *sheet) spaceSettings(space rules.Space, row api.Space) {
	in := "--space=" + s.Of
	s.heading("Settings")
	if s.admin() || space.Creator == s.tx.Me().ID {
		s.setter("Name", row.Name, asking(api.Do(api.SpaceRename.Name, in), "Its new name", row.Name, ""))
	}
	s.setter("Slow mode", row.Slow, asking(api.Do(api.Slow.Name, in), "The least time between one person's messages", "", "off|10s|30s|5m"))
	s.setter("Who may post", row.Posting, asking(api.Do(api.Posting.Name, in), "Who may post", "", "everyone|admins"))
	if s.may(rules.Archive) && row.Archived {
		s.setter("Unarchive", "", api.Do(api.Unarchive.Name, in))
	} else if s.may(rules.Archive) {
		s.setter("Archive", "make it read-only", api.Do(api.Archive.Name, in))
	}
	if space.Meeting {
		if !space.Archived {
			s.setter("End the meeting", "", api.Do(api.EndMeetings.Name, row.Name))
		}
		s.row("Delete it", "from this machine", api.Do(api.DeleteMeetings.Name, row.Name))
	}
	if row.Joined {
		s.row("Leave", "", api.Do(api.SpaceLeave.Name, in))
	} else {
		s.row("Join", "", api.Do(api.SpaceJoin.Name, s.Of))
	}
	if s.admin() {
		s.row("Close", "for everyone, for good", api.Do(api.SpaceClose.Name, in))
	}
}

func (s *sheet) seats() error {
	space, err := spaceNamed(s.tx.Rules(), s.Of)
	s.Title = "In " + label(s.tx, space.ID)
	if space.Direct == nil {
		s.setter("Add people", "", asking(api.Do(api.SpaceInvite.Name, "--space="+s.Of), "Whom?", "", api.OfPerson))
		s.setter("Take someone out", "", asking(api.Do(api.SpaceRemove.Name, "--space="+s.Of), "Whom?", "", api.OfPerson))
	}
	for _, handle := range s.tx.Rules().Handles(s.tx.Rules().PeopleIn(space.ID)) {
		s.row(handle, describeMember(s.member(handle)), api.Show(api.PersonSheet, handle))
	}
	return err
}

func (s *sheet) conversationRow(space api.Space, value string) {
	row := api.SheetRow{Label: space.Label(), Value: value, Fresh: space.Unread > 0, Do: api.Go(api.Place{Space: space.ID}, room.ID{})}
	if space.Unread > 0 {
		row.Value = fmt.Sprint(space.Unread, " unread")
	}
	if newest, _ := talk.Page(s.tx, talk.Where{Space: space.ID}, nil, 1); len(newest) > 0 {
		row.Text = newest[0].Author(s.tx.Rules()) + ": " + snippet(newest[0].Text)
	}
	s.Rows = append(s.Rows, row)
}

func (s *sheet) spaces() error {
	s.Title = "Spaces"
	for _, space := range spaceRows(s.tx) {
		do := api.Go(api.Place{Space: space.ID}, room.ID{})
		if !space.Joined {
			do = api.Do(api.SpaceJoin.Name, space.Name)
		}
		marks := text.Count(len(space.People), "person", "people") + text.When(space.Private, " · private") + text.When(space.Archived, " · archived") + text.When(!space.Joined, " · join")
		s.Rows = append(s.Rows, api.SheetRow{Label: space.Label(), Value: marks, Text: cmp.Or(space.Purpose, space.Topic), Do: do})
	}
	if s.may(rules.Create) {
		s.row("Create a space", "", asking(api.Do(api.SpaceCreate.Name), "Its name", "", ""))
	}
	return nil
}

func (s *sheet) directs() error {
	s.Title = "Direct messages"
	for _, d := range directRows(s.tx) {
		s.conversationRow(d, "")
	}
	s.row("New message", "", asking(api.Do(api.Direct.Name), "To whom? Part several with commas", "", api.OfPerson))
	return nil
}

func (s *sheet) unreads() error {
	s.Title = "Unreads"
	for _, space := range append(directRows(s.tx), spaceRows(s.tx)...) {
		if space.Unread > 0 {
			s.conversationRow(space, "")
		}
	}
	for _, t := range threadRows(s.tx, maxListed) {
		if t.Unread > 0 {
			s.threadRow(t)
		}
	}
	if len(s.Rows) > 0 {
		s.setter("Mark everything read", "", api.Do(api.MarkRead.Name, "--all"))
	}
	return s.orElse("You have read everything.")
}

func (s *sheet) threadRow(t api.Thread) {
	row := api.SheetRow{Label: "↳ " + t.Title, Value: label(s.tx, t.Space) + text.When(t.Unread > 0, fmt.Sprint(" · ", t.Unread, " unread")), Fresh: t.Unread > 0, Do: api.Go(t.Place, room.ID{})}
	if newest, _ := talk.Page(s.tx, talk.Where(t.Place), nil, 1); len(newest) > 0 {
		row.Text = newest[0].Author(s.tx.Rules()) + ": " + snippet(newest[0].Text)
	}
	s.Rows = append(s.Rows, row)
}

func (s *sheet) threads() error {
	s.Title = "Threads"
	for _, t := range threadRows(s.tx, maxListed) {
		s.threadRow(t)
	}
	return s.orElse("Threads that you begin, speak in, are named in or follow are listed here.")
}

func (s *sheet) destinations() error {
	s.Title = "Forward to"
	to := func(name, target string) { s.row(name, "", api.Do(api.Forward.Name, s.Of, target)) }
	for _, space := range spaceRows(s.tx) {
		if space.Barred == "" {
			to(space.Label(), space.ID.String())
		}
	}
	for _, m := range s.members {
		to("@"+m.Name, "@"+m.Name)
	}
	return nil
}
