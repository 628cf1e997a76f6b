package handlers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/agents/sessions"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/people"
)

const (
	// sentTurns is how many of a session's last go into a conversation.
	sentTurns = 10
	// replyTime is how long another machine is given to answer.
	replyTime = 10 * time.Second
)

func (s *Server) sessionCommands() {
	list(s, api.Sessions, func(c *call, _ api.None) ([]api.Session, error) { return c.sessionRows(c.allSessions()), nil })
	list(s, api.ShowSession, func(c *call, in api.SessionInput) (rows []api.SessionTurn, err error) {
		found, err := c.sessionNamed(in.ID)
		if err != nil {
			return nil, err
		}
		defer c.Sharing.Open(found.ID)()
		err = c.awaitSession(found.ID, replyTime, func(now sessions.Shared) bool { found = now; return now.Turns != nil })
		for _, t := range found.Turns {
			rows = append(rows, turnRow(t))
		}
		return rows, err
	})
	stream(s, api.SteerSession, steer)
	one(s, api.SendSession, sendSession)
	one(s, api.Share, share)
}

// allSessions is this machine's, and then those that are shared with you.
func (c *call) allSessions() (all []sessions.Shared) {
	for _, s := range c.teams.Sessions.All() {
		all = append(all, sessions.Shared{Card: s.Card, Owner: c.Store.Me().ID, Turns: s.Turns, Local: true})
	}
	return append(all, c.Sharing.Others()...)
}

func (c *call) sessionNamed(typed string) (sessions.Shared, error) {
	found := slices.DeleteFunc(c.allSessions(), func(s sessions.Shared) bool { return !sessions.Names(typed, s.ID) })
	return room.OnlyMatch(found, typed, sessions.ErrNoSession)
}

// awaitSession waits until a session is as wanted.
func (c *call) awaitSession(id string, patience time.Duration, wanted func(sessions.Shared) bool) error {
	waiting, cancel := context.WithTimeoutCause(c.ctx, patience, errors.New("its machine does not answer"))
	defer cancel()
	return c.teams.Changed.Until(waiting, func() (bool, error) {
		now, err := c.sessionNamed(id)
		if err == nil && now.State == sessions.Away {
			err = errors.New("its machine is out of reach")
		}
		return err == nil && wanted(now), cmp.Or(err, c.Flush())
	})
}

func (c *call) sessionRows(all []sessions.Shared) (rows []api.Session) {
	for _, s := range all {
		rows = append(rows, api.Session{
			ID: s.ID, Short: sessions.Short(s.ID), Owner: c.Store.Rules().Handle(s.Owner), Agent: s.Agent, Title: s.Title,
			State: string(s.State), Step: s.Step, Branch: s.Branch, Folder: s.Folder,
		})
	}
	return rows
}

func turnRow(t sessions.Turn) api.SessionTurn {
	return api.SessionTurn{Time: t.Time, Ask: t.Ask, Steps: append([]string{}, t.Steps...), Answer: t.Answer}
}

func steer(c *call, in api.SteerInput, give func(api.Steered)) error {
	to, err := c.sessionNamed(in.ID)
	if err != nil || to.Local {
		return cmp.Or(err, errors.New("that session is on this machine; type into it"))
	}
	id, err := c.Sharing.Steer(to, in.Text)
	if err != nil {
		return err
	}
	var last api.Steered
	patience := replyTime
	if in.Wait {
		patience = 2 * time.Hour
	}
	err = c.awaitSession(to.ID, patience, func(now sessions.Shared) bool {
		for _, st := range now.Steers {
			if row := (api.Steered{State: string(st.Fate), Why: st.Why}); st.ID == id && row != last {
				last = row
				give(row)
			}
		}
		return last.State != "" && !in.Wait || last.State == string(sessions.Sent) || last.State == string(sessions.Declined)
	})
	if last.State == string(sessions.Declined) {
		return errors.New("the line did not go in")
	}
	return err
}

func share(c *call, in api.ShareInput) (api.Text, error) {
	terms, state := c.Sharing.Terms(), c.Store.Rules()
	given := slices.DeleteFunc(words(strings.ToLower(in.Words)), func(w string) bool { return w == "with" || w == "and" })
	what := "sessions"
	if len(given) > 0 && (given[0] == "sessions" || given[0] == "steer") {
		what, given = given[0], given[1:]
	} else if len(given) > 0 && given[0] != "off" && given[0] != "everyone" {
		return api.Text{}, api.UsageError("begin with sessions or steer, as in: share sessions with sam and theo")
	}
	if len(given) > 0 {
		var who sessions.Audience
		var err error
		if names := strings.Join(given, " "); names != "off" && names != "everyone" {
			who.People, err = people.FindList(state, names)
		} else {
			who.Everyone = names == "everyone"
		}
		if what == "steer" { // nobody steers what they cannot see
			terms.Steer, terms.See.Everyone = who, terms.See.Everyone || who.Everyone
			terms.See.People = slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(terms.See.People, who.People)), room.PersonID.Compare))
		} else {
			terms.See, terms.Steer.Everyone = who, terms.Steer.Everyone && who.Everyone
			terms.Steer.People = slices.DeleteFunc(terms.Steer.People, func(p room.PersonID) bool { return !who.Has(state.Person(p)) })
		}
		if err != nil {
			return api.Text{}, err
		} else if err := c.Sharing.Set(terms); err != nil {
			return api.Text{}, err
		}
	}
	name := func(a sessions.Audience) string {
		names := state.Handles(slices.DeleteFunc(slices.Clone(a.People), func(p room.PersonID) bool {
			return !state.Person(p).In() || a.Everyone && sessions.Audience{Everyone: true}.Has(state.Person(p))
		}))
		if a.Everyone {
			names = slices.Insert(names, 0, "everyone but guests")
		}
		return cmp.Or(strings.Join(names, " and "), "nobody")
	}
	return api.Text{Text: fmt.Sprintf("This machine's coding sessions are seen by %s, and may be steered by %s. Each sees only those in the folders of their spaces.", name(terms.See), name(terms.Steer))}, nil
}

func (s *sheet) sessionList() error {
	terms, _ := share(s.call, api.ShareInput{})
	s.Title, s.Note = "Coding sessions", terms.Text
	for _, row := range s.sessionRows(s.allSessions()) {
		s.Rows = append(s.Rows, api.SheetRow{Label: row.Title, Value: row.State, Text: row.About(), Do: api.Show(api.SessionSheet, row.ID)})
	}
	s.heading("Yours")
	s.setter("Share them", "", asking(api.Do(api.Share.Name, "sessions"), "With whom? Or everyone, or off", "", api.OfPerson))
	s.setter("Let someone steer", "", asking(api.Do(api.Share.Name, "steer"), "Whom? Or off", "", api.OfPerson))
	return nil
}

func (s *sheet) sessionTurns() error {
	session, err := s.sessionNamed(s.Of)
	if s.Title = "Coding session"; err != nil {
		return errors.New("it is not shared with you, or is over a day old")
	}
	row := s.sessionRows([]sessions.Shared{session})[0]
	s.Title, s.Note = row.Title, row.About()
	for _, t := range session.Turns {
		s.Body += turnRow(t).String() + "\n"
	}
	for _, st := range session.Steers {
		s.Note += fmt.Sprintf("\n“%s”: %s", text.Clip(st.Text, 30), api.Steered{State: string(st.Fate), Why: st.Why})
	}
	if session.Local {
		s.row("Send it to this conversation", "", api.Do(api.SendSession.Name, session.ID))
	} else if session.MaySteer {
		s.setter("Steer", "", asking(api.Do(api.SteerSession.Name, session.ID), "Your line, for "+row.Owner+" to allow", "", ""))
	}
	return nil
}
