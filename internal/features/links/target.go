package links

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// linkedSheets is those that a link may open. Anyone can send a link, so each only shows what is here already.
var linkedSheets = []api.SheetName{
	api.ActivitySheet, api.UnreadsSheet, api.ThreadsSheet, api.DirectsSheet, api.LaterSheet, api.SearchSheet,
	api.SpacesSheet, api.PeopleSheet, api.MembersSheet, api.TeamSheet, api.YouSheet, api.SettingsSheet, api.AuditSheet,
	api.SessionsSheet, api.SnippetsSheet, api.AppsSheet, api.ScriptsSheet,
	api.SpaceSheet, api.GoalSheet, api.PersonSheet, api.AgentSheet, api.TraceSheet,
}

// findTarget finds what a link names, in the first team that has it.
func (d Deps) findTarget(typed string) (target api.Target, err error) {
	link, err := room.ParseLink(typed)
	if err != nil {
		return target, err
	}
	teams, err := d.teamsFor(link)
	if err != nil {
		return target, err
	}
	target.Text = text.Clean(link.Text)
	for _, team := range teams {
		target.Team = team.ID()
		err = team.Store.View(func(tx *store.Tx) (err error) {
			target.Do, err = actionOf(tx, link)
			return err
		})
		if err == nil {
			break
		}
	}
	return target, err
}

// teamsFor returns the team that a link names, or else the caller's and then all the others.
func (d Deps) teamsFor(link room.Link) ([]*serve.Team, error) {
	name := link.Team
	if link.Kind == room.TeamLink && link.Name != "" {
		name = link.Name
	}
	if name == "" {
		return slices.Insert(d.Teams.All(), 0, d.Team), nil
	}
	team, err := d.Teams.Named(name)
	return []*serve.Team{team}, err
}

// actionOf returns what a TUI does to open a link, once it is in the link's team.
func actionOf(tx *store.Tx, link room.Link) (room.Action, error) {
	switch link.Kind {
	case room.TeamLink:
		return room.Action{}, nil
	case room.SheetLink:
		return sheetAction(tx, link)
	case room.SpaceLink:
		space, err := findSpace(tx, link.Name)
		return api.Go(api.Place{Space: space}, room.ID{}), err
	}
	message, err := talk.Find(tx, link.Name)
	if err != nil {
		return room.Action{}, errors.New("that link is to a message that is deleted, has not arrived, or is where you are not")
	}
	if link.Kind == room.ThreadLink {
		return api.Go(api.Place{Space: message.Stream.Space, Thread: message.Root()}, room.ID{}), nil
	}
	return api.Go(api.Place(talk.WhereOf(message.Header)), message.ID), nil
}

func sheetAction(tx *store.Tx, link room.Link) (room.Action, error) {
	sheet := api.SheetName(strings.ToLower(link.Name))
	if !slices.Contains(linkedSheets, sheet) {
		return room.Action{}, fmt.Errorf("a link opens one of the sheets %s", strings.Trim(fmt.Sprint(linkedSheets), "[]"))
	}
	if sheet == api.SpaceSheet || sheet == api.GoalSheet {
		space, err := findSpace(tx, link.Of)
		return api.Show(sheet, space.String()), err
	}
	return api.Show(sheet, text.Line(link.Of)), nil
}

func findSpace(tx *store.Tx, name string) (room.SpaceID, error) {
	nameOf := func(space rules.Space) string { return space.Name }
	idOf := func(space rules.Space) string { return space.ID.String() }
	missing := errors.New("that link is to a space that you are not in, or that is not there")
	space, err := room.FindByNameOrID(spaces.Mine(tx), name, nameOf, idOf, missing)
	return space.ID, err
}
