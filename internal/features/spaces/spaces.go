// Package spaces has the commands and sheets for spaces and direct conversations: making them, who is in them,
// their settings, and their places in the sidebar. The rules are in room/spaces.
package spaces

import (
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/caller"
	"teamroom/internal/presence"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room/personal"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// Deps is what the feature uses.
type Deps struct {
	Store    *store.Store
	Places   caller.Places
	Presence *presence.Presence
	Folders  Folders
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.One(r, api.SpaceCreate, d.create)
	serve.One(r, api.SpaceAdd, d.add)
	serve.List(r, api.SpaceList, d.list)
	serve.List(r, api.SpaceBrowse, d.browse)
	serve.List(r, api.Directs, d.listDirects)
	serve.Do(r, api.CloseDirect, d.closeDirect)

	serve.One(r, api.SpaceJoin, d.join)
	serve.Do(r, api.SpaceLeave, d.leave)
	serve.Do(r, api.SpaceInvite, d.invite)
	serve.Do(r, api.SpaceRemove, d.remove)

	d.registerSettings(r)
	d.registerSheets(r)
	d.registerSidebar(r)
	r.Overview.Add("spaces", serve.Section(d.fillOverview))
	r.Completers.Add(string(api.OfSpace), d.completeName)
}

func (d Deps) list(*serve.Request, api.None) ([]api.Space, error) {
	return store.Read(d.Store, rows.Spaces)
}

func (d Deps) browse(*serve.Request, api.None) ([]api.Listing, error) {
	return store.Read(d.Store, func(tx *store.Tx) []api.Listing {
		var listings []api.Listing
		for _, space := range rows.Spaces(tx) {
			listings = append(listings, api.Listing{Space: space})
		}
		return listings
	})
}

func (d Deps) listDirects(*serve.Request, api.None) ([]api.Space, error) {
	return store.Read(d.Store, rows.Directs)
}

func (d Deps) closeDirect(_ *serve.Request, in api.PersonInput) error {
	return d.Store.Update(func(tx *store.Tx) error {
		direct, err := spaces.FindDirect(tx, in.Person, roster.List(tx))
		if err != nil {
			return err
		}
		if err := personal.Starred.Set(tx, direct.ID, 0); err != nil {
			return err
		}
		return spaces.Unlist(tx, direct.ID)
	})
}

func (d Deps) fillOverview(req *serve.Request, overview *api.Overview) error {
	return d.Store.View(func(tx *store.Tx) error {
		overview.Spaces = rows.Spaces(tx)
		overview.Directs = rows.Directs(tx)
		overview.Home = d.Places.Home(tx, req.Dir)
		return nil
	})
}

func (d Deps) completeName(*serve.Request, string) ([]string, error) {
	var names []string
	for _, space := range d.Store.Rules().SpacesOf(d.Store.Me().ID) {
		if space.Direct == nil {
			names = append(names, space.Name)
		}
	}
	return names, nil
}
