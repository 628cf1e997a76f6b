package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/team"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// linkedSheets is those that a link may open: each only shows what is here already.
var linkedSheets = []api.SheetName{
	api.ActivitySheet, api.UnreadsSheet, api.ThreadsSheet, api.DirectsSheet, api.LaterSheet, api.SearchSheet, api.SpacesSheet, api.PeopleSheet, api.MembersSheet,
	api.TeamSheet, api.YouSheet, api.SettingsSheet, api.AuditSheet, api.SessionsSheet, api.SnippetsSheet, api.AppsSheet, api.ScriptsSheet,
	api.SpaceSheet, api.GoalSheet, api.PersonSheet, api.AgentSheet, api.TraceSheet,
}

func (s *Server) linkCommands() {
	one(s, api.MakeLink, makeLink)
	one(s, api.OpenLink, func(c *call, in api.NameInput) (api.Target, error) { return c.target(in.Name) })
	one(s, api.PassLink, func(c *call, in api.NameInput) (bool, error) {
		if _, err := c.target(in.Name); err != nil {
			return false, err
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if n := len(s.screens); n > 0 && len(s.screens[n-1]) == 0 {
			s.screens[n-1] <- in.Name
		}
		return len(s.screens) > 0, nil
	})
	stream(s, api.WatchLinks, func(c *call, _ api.None, give func(string)) error {
		links := make(chan string, 1)
		s.mu.Lock()
		s.screens = append(s.screens, links)
		s.mu.Unlock()
		defer func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.screens = slices.DeleteFunc(s.screens, func(other chan string) bool { return other == links })
		}()
		return relay(c, links, give)
	})
}

// relay gives all that comes on a channel, until the caller goes.
func relay[T any](c *call, from <-chan T, give func(T)) error {
	for c.out.Flush() == nil {
		select {
		case next := <-from:
			give(next)
		case <-c.ctx.Done():
			return c.ctx.Err()
		}
	}
	return nil
}

func makeLink(c *call, in api.LinkInput) (row api.Text, err error) {
	l := room.Link{Text: in.Text}
	err = c.Store.View(func(tx *store.Tx) error {
		switch {
		case in.Whole:
			l.Kind, l.Name = room.TeamLink, c.ID().InLink()
		case in.Sheet != "":
			l.Kind, l.Team = room.SheetLink, c.ID().InLink()
			l.Name, l.Of, _ = strings.Cut(in.Sheet, "/")
		case in.ID != "":
			m, err := talk.Find(tx, in.ID)
			l.Kind, l.Name = room.MessageLink, m.ID.InLink()
			return err
		default:
			w, err := c.where(tx, in.Where)
			if l.Kind, l.Name = room.ThreadLink, w.Thread.InLink(); w.Thread.IsZero() {
				l.Kind, l.Name = room.SpaceLink, w.Space.InLink()
			}
			return err
		}
		return nil
	})
	if row.Text = l.String(); err == nil {
		_, err = c.target(row.Text)
	}
	return row, err
}

// target finds what a link names: in its team if it gives one, and else in the caller's and then the others.
func (c *call) target(link string) (to api.Target, err error) {
	l, err := room.ParseLink(link)
	if err != nil {
		return to, err
	}
	teams := slices.Insert(c.teams.All(), 0, c.Team)
	if name := cmp.Or(text.When(l.Kind == room.TeamLink, l.Name), l.Team); name != "" {
		t, err := c.teams.Named(name)
		if teams = []*team.Team{t}; err != nil {
			return to, err
		}
	}
	to.Text = text.Clean(l.Text)
	for _, t := range teams {
		to.Team = t.ID()
		if err = t.Store.View(func(tx *store.Tx) (err error) { to.Do, err = actionOf(tx, l); return err }); err == nil {
			break
		}
	}
	return to, err
}

func actionOf(tx *store.Tx, l room.Link) (room.Action, error) {
	spaceOf := func(name string) (room.SpaceID, error) {
		nameOf := func(s rules.Space) string { return s.Name }
		idOf := func(s rules.Space) string { return s.ID.String() }
		space, err := room.FindByNameOrID(tx.Rules().SpacesOf(tx.Me().ID), name, nameOf, idOf, errors.New("that link is to a space that you are not in, or that is not there"))
		return space.ID, err
	}
	switch sheet := api.SheetName(strings.ToLower(l.Name)); {
	case l.Kind == room.TeamLink:
		return room.Action{}, nil
	case l.Kind == room.SpaceLink:
		space, err := spaceOf(l.Name)
		return api.Go(api.Place{Space: space}, room.ID{}), err
	case l.Kind == room.SheetLink && (sheet == api.SpaceSheet || sheet == api.GoalSheet):
		space, err := spaceOf(l.Of)
		return api.Show(sheet, space.String()), err
	case l.Kind == room.SheetLink && slices.Contains(linkedSheets, sheet):
		return api.Show(sheet, text.Line(l.Of)), nil
	case l.Kind == room.SheetLink:
		return room.Action{}, fmt.Errorf("a link opens one of the sheets %s", strings.Trim(fmt.Sprint(linkedSheets), "[]"))
	}
	m, err := talk.Find(tx, l.Name)
	if err != nil {
		return room.Action{}, errors.New("that link is to a message that is deleted, has not arrived, or is where you are not")
	} else if l.Kind == room.ThreadLink {
		return api.Go(api.Place{Space: m.Stream.Space, Thread: m.Root()}, room.ID{}), nil
	}
	return api.Go(api.Place(talk.WhereOf(m.Header)), m.ID), nil
}
