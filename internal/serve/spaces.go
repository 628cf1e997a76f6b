package serve

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"teamroom/agents"
	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (s *Server) spaceCommands() {
	one(s, api.SpaceCreate, func(c *call, in api.NewSpace) (api.Space, error) { return addSpace(c, in, true) })
	one(s, api.SpaceAdd, func(c *call, in api.NewSpace) (api.Space, error) { return addSpace(c, in, false) })
	list(s, api.SpaceList, func(c *call, _ api.None) ([]api.Space, error) { return store.Read(c.Store, spaceRows) })
}

func spaceRow(tx *store.Tx, s rules.Space) api.Space {
	return api.Space{ID: s.ID, Name: s.Name, Folder: agents.Folder(tx, s.ID), Unread: personal.Unread(tx, talk.Where{Space: s.ID})}
}

func spaceRows(tx *store.Tx) (rows []api.Space) {
	for _, s := range tx.Rules().Spaces() {
		rows = append(rows, spaceRow(tx, s))
	}
	return rows
}

func addSpace(c *call, in api.NewSpace, mustBeNew bool) (row api.Space, err error) {
	name, err := room.ParseName(in.Name)
	if err != nil {
		return row, err
	}
	folder, err := c.project(in.Folder)
	if err != nil {
		return row, err
	}
	err = c.Store.Update(func(tx *store.Tx) error {
		space, exists := tx.Rules().SpaceNamed(name)
		if _, again := tx.Written(c.Key); exists && mustBeNew && !again {
			return fmt.Errorf("#%s exists already; choose another name, or name your folder for it with `teamroom space add %[1]s FOLDER`", space.Name)
		}
		if !exists {
			e, err := tx.Write(tx.Rules().CreateSpace(tx.Me().ID, name).Keyed(c.Key))
			if err != nil {
				return err
			}
			space = tx.Rules().Space(e.Stream.Space)
		}
		if folder != "" {
			agents.SetFolder(tx, space.ID, folder)
		}
		row = spaceRow(tx, space)
		return nil
	})
	return row, err
}

// project checks that a folder, as it was typed, is one that agents can work from.
func (c *call) project(folder string) (string, error) {
	if folder == "" {
		return "", nil
	}
	if folder == "~" || strings.HasPrefix(folder, "~/") {
		folder = c.teams.Env.Get("HOME") + folder[1:]
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(c.Dir, folder)
	}
	if _, err := c.teams.Git.Discover(c.ctx, folder); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(folder)
}

// where finds the conversation that a command means.
func (c *call) where(tx *store.Tx, w api.Where) (talk.Where, error) {
	space, named := tx.Rules().SpaceNamed(w.Space)
	switch {
	case w.Space != "" && !named:
		return talk.Where{}, fmt.Errorf("there is no space %.40q; `teamroom space list` shows them, and `teamroom space create` makes one", w.Space)
	case w.Thread != "":
		m, err := talk.Find(tx, w.Thread)
		if err == nil && named && m.Stream.Space != space.ID {
			err = fmt.Errorf("that thread is not in #%s; leave --space out", space.Name)
		}
		return talk.Where{Space: m.Stream.Space, Thread: m.Root()}, err
	case named:
		return talk.Where{Space: space.ID}, nil
	case !c.Here.Space.IsZero():
		return talk.Where(c.Here), nil
	}
	home := c.home(tx)
	if home.IsZero() {
		return talk.Where{}, errors.New("the team's spaces have not arrived yet; `teamroom status` shows who can be reached")
	}
	return talk.Where{Space: home}, nil
}

// home is the space of the caller's folder, else the team's first: general.
func (c *call) home(tx *store.Tx) room.SpaceID {
	if id := c.Agents.SpaceAt(tx, c.Dir); !id.IsZero() {
		return id
	}
	for _, space := range tx.Rules().Spaces() {
		return space.ID
	}
	return room.SpaceID{}
}
