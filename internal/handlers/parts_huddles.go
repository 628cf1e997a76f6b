package handlers

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room/people"
	"teamroom/room/rules"
	peers "teamroom/sync"
)

func (s *Server) huddleParts() {
	s.callParts()
}

func (s *Server) callParts() {
	t := s.team
	s.callCommands()
	s.notesCommands()
	s.meetingCommands()
	s.AddSheet(api.NotesSheet, serve.OnChange, s.stored((*sheet).actionItems))
	s.AddSheet(api.CallSheet, serve.OnChange, s.stored((*sheet).inCall))
	s.AddSheet(api.DevicesSheet, serve.Never, s.slow((*sheet).deviceRows))
	s.Menu(api.TeamSheet).AddAt(30, "meetings", s.stored((*sheet).meetingsOfTeam))
	s.Menu(api.SpaceSheet).AddAt(130, "meeting", s.stored((*sheet).meetingOfSpace))
	s.Menu(api.SpaceSheet).AddAt(50, "call", s.stored(func(s *sheet) error {
		s.row("Call", "", api.Do(api.StartCall.Name, "--space="+s.Of))
		return nil
	}))
	s.Menu(api.PersonSheet).AddAt(20, "call", s.stored(func(s *sheet) error {
		p, err := anyone(s.tx.Rules(), s.Of)
		if p.In() && p.ID != s.tx.Me().ID {
			s.row("Call", "", api.Do(api.StartCall.Name, "--to="+p.Handle))
		}
		return err
	}))
	s.Cards.AddAt(10, "calls", t.Calls.Cards)
	s.Busy.Add("a call", s.teams.Phone.Busy)
	s.section(0, "calls", func(c *call, o *api.Overview) error {
		o.Call, o.Farewell = c.current(), c.Calls.Farewell()
		for _, going := range c.Calls.Going() {
			o.Calling = append(o.Calling, going.Space)
		}
		return nil
	})
	s.Status.AddAt(30, "calls", func(req *serve.Request, r *api.Report) error {
		r.Call, r.Calls = s.call(req).current(), []string{}
		for _, going := range t.Calls.Going() {
			if state := t.Store.Rules(); r.Call == nil || r.Call.Space != going.Space {
				r.Calls = append(r.Calls, state.Label(going.Space, t.Store.Me().ID)+", with "+strings.Join(going.Names(state), ", "))
			}
		}
		return nil
	})
	s.Glance.Add("microphone", func(g *api.Glance) error {
		if now := (&call{Team: t, teams: s.teams}).current(); now != nil && !now.NoMicrophone {
			g.Microphone = cmp.Or(text.When(now.Muted, "muted"), "on")
		}
		return nil
	})
	s.complete(api.OfMeeting, func(c *call) (names []string) {
		for _, s := range c.Store.Rules().SpacesOf(c.Store.Me().ID) {
			if s.Direct == nil && s.Meeting {
				names = append(names, s.Name)
			}
		}
		return names
	})
	s.Topics.Add(string(peers.SpaceTopic), t.Calls.Hear)
	s.OnlineWorkers.Add("calls", t.Calls.Run)
	s.OnlineWorkers.Add("action items", t.Notes.Run)
}

func (s *sheet) meetingsOfTeam() error {
	if people.May(s.tx, rules.Create) {
		s.row("New meeting", "", asking(api.Do(api.Meet.Name, time.Now().Format("meeting-Jan-2-1504")), "With which people and agents?", "", api.OfPerson))
	}
	if slices.ContainsFunc(s.tx.Rules().SpacesOf(s.tx.Me().ID), func(s rules.Space) bool { return s.Meeting }) {
		s.row("End meetings", "", asking(api.Do(api.EndMeetings.Name), "Which? Part several with commas", "", api.OfMeeting))
		s.row("Delete meetings", "from this machine", asking(api.Do(api.DeleteMeetings.Name), "Which? Part several with commas", "", api.OfMeeting))
	}
	return nil
}

func (s *sheet) meetingOfSpace() error {
	space, err := spaceNamed(s.tx.Rules(), s.Of)
	if space.Meeting {
		if !space.Archived {
			s.setter("End the meeting", "", api.Do(api.EndMeetings.Name, space.Name))
		}
		s.row("Delete it", "from this machine", api.Do(api.DeleteMeetings.Name, space.Name))
	}
	return err
}
