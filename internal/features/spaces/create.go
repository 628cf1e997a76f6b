package spaces

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// Folders is what is needed to give a space a folder, from which the owner's agents work.
type Folders struct {
	Git      git.Runner
	Projects *workspace.Projects
	// Changed is told that the spaces or their folders may have changed.
	Changed func()
	// CheckSandbox says why this machine's agents cannot run others' commands, if it has agents and they cannot.
	CheckSandbox func(context.Context) error
}

// wantedSpace is the input of `space create` or `space add`, once it is checked.
type wantedSpace struct {
	rules.NewSpace
	folder    string
	mustBeNew bool
}

func (d Deps) create(req *serve.Request, in api.NewSpace) (api.Space, error) {
	wanted, err := d.checkInput(req, in)
	if err != nil {
		return api.Space{}, err
	}
	wanted.mustBeNew = true
	return d.provide(req, wanted)
}

// add is create, but takes a space that exists, to name a folder for it or add people.
func (d Deps) add(req *serve.Request, in api.NewSpace) (api.Space, error) {
	wanted, err := d.checkInput(req, in)
	if err != nil {
		return api.Space{}, err
	}
	return d.provide(req, wanted)
}

func (d Deps) checkInput(req *serve.Request, in api.NewSpace) (wanted wantedSpace, err error) {
	wanted.Private = in.Private || in.With != ""
	wanted.Name, err = room.ParseName(in.Name)
	if err != nil {
		return wanted, err
	}
	if in.Folder != "" {
		wanted.folder, err = d.checkFolder(req.Context, req.Path(in.Folder))
		if err != nil {
			return wanted, err
		}
	}
	if in.With != "" {
		wanted.People, err = people.FindList(d.Store.Rules(), in.With)
	}
	return wanted, err
}

// checkFolder returns the real path of a folder that agents can work from.
func (d Deps) checkFolder(ctx context.Context, folder string) (string, error) {
	if _, err := d.Folders.Git.Discover(ctx, folder); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(folder)
}

// provide makes a space be as it is wanted.
func (d Deps) provide(req *serve.Request, wanted wantedSpace) (api.Space, error) {
	err := req.Change(d.Store, func(tx *store.Tx) (hint string, err error) {
		space, exists := tx.Rules().SpaceNamed(wanted.Name)
		if exists {
			hint, err = reuse(req, tx, space, wanted)
		} else {
			space.ID, err = spaces.Create(tx, req.Key, wanted.NewSpace)
		}
		if err == nil && wanted.folder != "" {
			workspace.SetFolder(tx, space.ID, wanted.folder)
		}
		return hint, err
	})
	if err != nil {
		return api.Space{}, err
	}

	space, _ := d.Store.Rules().SpaceNamed(wanted.Name)
	d.Folders.Changed()
	if wanted.folder == "" {
		d.offerCheckout(req, space)
	} else {
		d.publishProject(req, space.ID, wanted.folder)
	}
	return rows.ReadSpace(d.Store, space.ID)
}

// reuse checks that a space which exists can be the wanted one, and adds the wanted people to it.
func reuse(req *serve.Request, tx *store.Tx, space rules.Space, wanted wantedSpace) (hint string, err error) {
	switch {
	case wanted.mustBeNew:
		return "", fmt.Errorf("#%s exists already; choose another name, or name your folder for it with `teamroom space add %[1]s FOLDER`",
			space.Name)
	case !spaces.MayRead(tx, tx.Me().ID, space.ID):
		return "", fmt.Errorf("you are no longer in #%s; someone there can add you", space.Name)
	case wanted.Private && !space.Private:
		return "", fmt.Errorf("#%s is open to the team, and that never changes; create a private space under another name", space.Name)
	case wanted.People != nil:
		return addPeople(req, tx, space, wanted.People)
	}
	return "", nil
}

// publishProject tells the space which project a folder holds, so that teammates are offered their own checkouts of it.
func (d Deps) publishProject(req *serve.Request, space room.SpaceID, folder string) {
	if err := d.Folders.Projects.Link(req.Context, space, folder); err != nil {
		req.Hintf("Teammates will not be offered their own checkouts of it: %v.", err)
	}
	if err := d.Folders.CheckSandbox(req.Context); err != nil {
		req.Hint(text.Sentence(err.Error()))
	}
}

// offerCheckout points to a checkout of a space's project, if the space has no folder here and one is found.
func (d Deps) offerCheckout(req *serve.Request, space rules.Space) {
	sought := store.ReadOr(d.Store, nil, workspace.SpacesWithoutFolder)
	sought = slices.DeleteFunc(sought, func(other rules.Space) bool { return other.ID != space.ID })
	for _, folder := range d.Folders.Projects.Checkouts(req.Context, sought, req.Dir, req.Path("~")) {
		req.Hintf("%s is a checkout of this space's project. To let your agents work on it: teamroom space add %s %[1]q", folder, space.Name)
	}
}
