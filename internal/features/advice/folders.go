package advice

import (
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"sync/atomic"

	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// folderAdviser offers one client the repositories that could be the folders of spaces.
type folderAdviser struct {
	store    *store.Store
	projects *workspace.Projects
	req      *serve.Request
	// repository is the one that the client was started in, if any.
	repository string
	// sought is the spaces for whose projects checkouts were last looked for, and found has the result once it is there.
	sought []rules.Space
	found  atomic.Pointer[map[room.SpaceID]string]
}

func (d Deps) offerFolders(req *serve.Request) serve.Adviser {
	adviser := &folderAdviser{store: d.Store, projects: d.Projects, req: req, repository: d.repositoryToOffer(req)}
	adviser.found.Store(&map[room.SpaceID]string{})
	return adviser.advise
}

// repositoryToOffer returns the repository that the caller is in, or "" if there is none or a space has it.
// The room's first frame waits for this, so git runs only where there may be one to offer.
func (d Deps) repositoryToOffer(req *serve.Request) string {
	if root, _ := git.Checkout(req.Dir); root == "" {
		return ""
	}
	space, err := store.Read(d.Store, func(tx *store.Tx) room.SpaceID { return d.Projects.SpaceAt(tx, req.Dir) })
	if err != nil || !space.IsZero() {
		return ""
	}
	// An error only means that the repository is of no use to an agent.
	repository, _ := d.Git.Discover(req.Context, req.Dir)
	return repository.Dir
}

func (a *folderAdviser) advise(api.Overview) ([]room.Card, error) {
	return store.Read(a.store, func(tx *store.Tx) []room.Card {
		withoutFolder := workspace.SpacesWithoutFolder(tx)
		a.search(withoutFolder)
		checkouts := *a.found.Load()

		var cards []room.Card
		for _, space := range withoutFolder {
			if folder, found := checkouts[space.ID]; found {
				cards = append(cards, folderCard(space.ID, space.Name, folder))
			}
		}
		name := room.Slug(filepath.Base(a.repository))
		alreadyOffered := slices.Contains(slices.Collect(maps.Values(checkouts)), a.repository)
		if !alreadyOffered && a.mayBeFolderOf(tx, name) {
			cards = append(cards, folderCard(room.SpaceID{}, name, a.repository))
		}
		return cards
	})
}

// search looks for checkouts in the background, but only if the spaces that lack a folder have changed.
func (a *folderAdviser) search(spaces []rules.Space) {
	sameProject := func(x, y rules.Space) bool { return x.ID == y.ID && reflect.DeepEqual(x.Project, y.Project) }
	if slices.EqualFunc(spaces, a.sought, sameProject) {
		return
	}
	a.sought = spaces
	go func() {
		checkouts := a.projects.Checkouts(a.req.Context, spaces, a.req.Dir, a.req.Path("~"))
		a.found.Store(&checkouts)
		a.store.Changed().Fire()
	}()
}

// mayBeFolderOf reports whether the client's repository, which no space has, could be given to the space of its name.
func (a *folderAdviser) mayBeFolderOf(tx *store.Tx, name string) bool {
	if a.repository == "" || name == "" || !a.projects.SpaceAt(tx, a.req.Dir).IsZero() {
		return false
	}
	space, exists := tx.Rules().SpaceNamed(name)
	if !exists {
		return people.May(tx, rules.Create)
	}
	// A name alone is no reason to offer it for another project's space.
	return workspace.Folder(tx, space.ID) == "" && len(space.Project.Roots) == 0
}

// folderCard offers a folder for the space with a name. It shows in the given space, or with zero in the client's home.
func folderCard(showIn room.SpaceID, name, folder string) room.Card {
	return room.Card{
		ID:      "folder " + name + " " + folder,
		Space:   showIn,
		Advice:  true,
		Title:   "Use this repository for #" + name + "?",
		Body:    folder,
		Note:    "Your team can then ask your agents to work on it, in separate worktrees. Your checkout stays as it is.",
		Actions: []room.Action{api.SpaceAdd.Action(api.NewSpace{Name: name, Folder: folder}).Labelled("Use it for #" + name)},
	}
}
