package handlers

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/settings"
	"teamroom/internal/base/text"
	"teamroom/internal/schedule"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
)

func (s *sheet) teamMenu() error {
	s.Title = s.tx.Rules().Name
	if s.may(rules.Invite) {
		s.row("Invite someone", "", asking(api.Do(api.Invite.Name), "Their handle", "", ""))
	}
	if s.may(rules.Create) {
		s.row("Create a space", "", asking(api.Do(api.SpaceCreate.Name), "Its name", "", ""))
		s.row("Create a private space", "", asking(api.Do(api.SpaceCreate.Name, "--private"), "Its name", "", ""))
		s.row("New meeting", "", asking(api.Do(api.Meet.Name, time.Now().Format("meeting-Jan-2-1504")), "With which people and agents?", "", api.OfPerson))
	}
	if slices.ContainsFunc(s.tx.Rules().SpacesOf(s.tx.Me().ID), func(s rules.Space) bool { return s.Meeting }) {
		s.row("End meetings", "", asking(api.Do(api.EndMeetings.Name), "Which? Part several with commas", "", api.OfMeeting))
		s.row("Delete meetings", "from this machine", asking(api.Do(api.DeleteMeetings.Name), "Which? Part several with commas", "", api.OfMeeting))
	}
	s.row("Set up specialists", "", asking(api.Do(api.Setup.Name), "Whom do you need, and for what?", "", ""))
	s.row("Browse spaces", "", api.Show(api.SpacesSheet, ""))
	s.row("People and agents", "", api.Show(api.PeopleSheet, ""))
	s.row("Members", "roles, guests, time-outs, switches", api.Show(api.MembersSheet, ""))
	s.row("Mark everything read", "", api.Press(keymap.ReadAll))
	if s.admin() {
		s.row("Audit log", "", api.Show(api.AuditSheet, ""))
	}
	s.row("Copy the team's link", "", api.Do(api.MakeLink.Name, "--of-team"))
	s.row("Keys", "", api.Press(keymap.Keys))
	if len(s.teams.All()) > 1 {
		s.row("Go to another team", "", api.Press(keymap.Jump))
	}
	s.row("Join another team", "", asking(api.Do(api.Join.Name), "The invite code", "", ""))
	if s.Off() {
		s.setter("Turn this team on", "", api.Do(api.TeamOn.Name))
	} else {
		s.setter("Turn this team off", "on this machine", api.Do(api.TeamOff.Name))
	}
	s.row("Leave the team", "", api.Do(api.Leave.Name))
	return nil
}

func (s *sheet) member(handle string) api.Member {
	if i := slices.IndexFunc(s.members, func(m api.Member) bool { return m.Name == handle }); i >= 0 {
		return s.members[i]
	}
	return api.Member{Name: handle, Role: "no longer in the team", Presence: api.Offline}
}

func untilWords(until int64) string {
	if until == personal.Forever {
		return "until undone"
	}
	return "until " + schedule.Format(time.Unix(until, 0), time.Now())
}

func (s *sheet) youMenu() error {
	me := s.member(s.tx.Me().Handle)
	s.Title, s.Note = me.Name, text.Capital(string(me.Presence))+", in "+s.tx.Rules().Name+"."
	s.setter("Status", me.Status, asking(api.Do(api.SetStatus.Name), "Your status, such as: 🌴 on holiday for 3d", "", ""))
	if me.Status != "" {
		s.setter("Clear your status", "", api.Do(api.ClearStatus.Name))
	}
	if personal.Away.Get(s.tx, room.ID{}) != 0 {
		s.setter("Show as here", "", api.Do(api.Back.Name))
	} else {
		s.setter("Show as away", "", api.Do(api.GoAway.Name))
	}
	if personal.Paused.Holds(s.tx, room.ID{}) {
		s.setter("Resume notifications", "paused "+untilWords(personal.Paused.Get(s.tx, room.ID{})), api.Do(api.Resume.Name))
	} else {
		s.setter("Pause notifications", "", asking(api.Do(api.Pause.Name), "For how long?", "", "for 30m|for 1h|until tomorrow|until undone"))
	}
	s.row("Profile", me.Login, api.Show(api.PersonSheet, me.Name))
	s.row("Coding sessions", "and who sees yours", api.Show(api.SessionsSheet, ""))
	s.row("Your own files", "what your agents are told, snippets, routines", api.Show(api.SelfSheet, ""))
	s.row("Apps", "", api.Show(api.AppsSheet, ""))
	s.row("Scripts", "", api.Show(api.ScriptsSheet, ""))
	s.row("Settings", "", api.Show(api.SettingsSheet, ""))
	s.row("Leave the TUI", "sync and agents go on", api.Press(keymap.Quit))
	s.row("Leave the team", "", api.Do(api.Leave.Name))
	return nil
}

func (s *sheet) settingRows() error {
	s.Title, s.Note = "Settings", "They are kept in "+s.teams.Settings.Path(settings.ConfigFile)+"."
	for _, set := range new(s.teams.Settings.Config()).Settings() {
		given := text.When(set.Choices == nil && set.Value != "(set)", set.Value)
		s.setter(set.Name, set.Value, asking(api.Do(api.Config.Name, set.Name), set.Help, given, api.Subject(strings.Join(set.Choices, "|"))))
	}
	return nil
}

func describeMember(m api.Member) string {
	return strings.Join(slices.DeleteFunc([]string{m.Role, string(m.Presence), text.When(!m.TimedOut.IsZero(), "timed out"), m.Status}, func(w string) bool { return w == "" }), " · ")
}

func (s *sheet) memberRows() error {
	s.Title = "Members"
	s.row("Switches", "what members and guests may do", api.Show(api.SwitchesSheet, ""))
	if s.may(rules.Invite) {
		s.row("Invite someone", "", asking(api.Do(api.Invite.Name), "Their handle", "", ""))
	}
	for _, role := range []rules.Role{rules.Admin, rules.Member, rules.Guest} {
		some := slices.DeleteFunc(slices.Clone(s.members), func(m api.Member) bool { return m.Role != string(role) })
		if len(some) > 0 {
			s.heading(text.Capital(string(role)) + "s")
		}
		for _, m := range some {
			m.Role = ""
			s.row(m.Name, describeMember(m), api.Show(api.PersonSheet, m.Name))
		}
	}
	return nil
}

func (s *sheet) switches() error {
	s.Title, s.Note = "Switches", text.When(!s.admin(), "Only an admin can change these.")
	for _, role := range []rules.Role{rules.Member, rules.Guest} {
		s.heading(text.Capital(string(role)) + "s may")
		for _, sw := range rules.AllSwitches() {
			on := s.tx.Rules().Switches(role).Has(sw.Switch)
			s.setter(sw.Allows, api.OnOff(on), api.Do(api.SetSwitch.Name, string(role), string(sw.Switch), api.OnOff(!on)))
		}
	}
	return nil
}

func (s *sheet) auditRows() error {
	s.Title = "Audit log"
	entries, err := auditOf(s.tx.Rules(), s.tx.Me())
	for _, e := range slices.Backward(entries) {
		s.Rows = append(s.Rows, api.SheetRow{Label: e.Who, Value: e.Time.Local().Format("2 Jan 2006 15:04"), Text: e.What + text.When(e.Void != "", " (void: "+e.Void+")")})
	}
	return err
}

func (s *sheet) agentRow(a api.Agent) {
	s.row(a.Name, cmp.Or(a.Step, string(a.State)), api.Show(api.AgentSheet, a.Name))
}

func (s *sheet) peopleAndAgents() error {
	s.Title = "People and agents"
	for _, m := range s.members {
		s.row(m.Name, describeMember(m), api.Show(api.PersonSheet, m.Name))
	}
	if len(s.agents) > 0 {
		s.heading("Agents")
	}
	for _, a := range s.agents {
		s.agentRow(a)
	}
	return nil
}

func (s *sheet) muteRow(id [32]byte, target string) {
	if personal.Muted.Holds(s.tx, id) {
		s.setter("Unmute", "muted "+untilWords(personal.Muted.Get(s.tx, id)), api.Do(api.Unmute.Name, target))
	} else {
		s.setter("Mute", "", asking(api.Do(api.Mute.Name, target), "For how long?", "", "for 1h|for 8h|until tomorrow|until undone"))
	}
}

func (s *sheet) aboutPerson() error {
	p, err := anyone(s.tx.Rules(), s.Of)
	if err != nil {
		return err
	}
	m := s.member(p.Handle)
	s.Title, s.Note = p.Handle, describeMember(m)+"\n"+p.Login
	s.row("Message", "", api.Do(api.Direct.Name, p.Handle))
	if p.In() && p.ID != s.tx.Me().ID {
		s.row("Call", "", api.Do(api.StartCall.Name, "--to="+p.Handle))
	}
	s.row("Search their messages", "", api.Show(api.SearchSheet, "from:"+p.Handle+" "))
	for _, a := range s.agents {
		if a.Owner == p.Handle {
			s.agentRow(a)
		}
	}
	if p.ID == s.tx.Me().ID {
		s.row("Change your handle", "", asking(api.Do(api.Init.Name, "--name", api.Asked), "Your handle", p.Handle, ""))
		s.row("Your machines", "", api.Do(api.Machines.Name))
		s.row("Add a machine", "", api.Do(api.Invite.Name, "--device"))
		return nil
	}
	s.muteRow(p.ID, "@"+p.Handle)
	if id, _ := rules.DirectOf(p.ID, s.tx.Me().ID); slices.ContainsFunc(directRows(s.tx), func(d api.Space) bool { return d.ID == id }) {
		s.row("Close the conversation", "", api.Do(api.CloseDirect.Name, p.Handle))
	}
	if p.In() {
		s.governing(p)
	}
	return nil
}

func (s *sheet) governing(p rules.Person) {
	if s.admin() || s.may(rules.Guests) || s.may(rules.Moderate) {
		s.heading("In the team")
	}
	if s.admin() && p.Role != rules.Admin {
		s.setter("Make an admin", "", api.Do(api.MakeAdmin.Name, p.Handle))
	}
	if s.may(rules.Guests) {
		if p.Role != rules.Member {
			s.setter("Make a member", "", api.Do(api.MakeMember.Name, p.Handle))
		}
		s.setter("Make a guest", "of some spaces", asking(api.Do(api.MakeGuest.Name, p.Handle), "Of which spaces?", "", api.OfSpace))
	}
	if s.may(rules.Moderate) && p.TimedOut(s.tx.Now()) {
		s.setter("Lift the time-out", untilWords(p.Quiet/1e6), api.Do(api.Timeout.Name, p.Handle, "off"))
	} else if s.may(rules.Moderate) && p.Role != rules.Admin {
		s.setter("Time out", "", asking(api.Do(api.Timeout.Name, p.Handle), "For how long?", "", "10m|1h|1d"))
	}
	if s.admin() {
		s.row("Remove from the team", "", api.Do(api.Kick.Name, p.Handle))
	}
}
