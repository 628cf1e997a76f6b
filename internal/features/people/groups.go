package people

import (
	"fmt"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/store"
)

func groupRow(state *rules.State, group rules.Group) api.Group {
	return api.Group{Name: group.Name, People: state.Handles(people.InGroup(state, group))}
}

func (d Deps) listGroups(*serve.Request, api.None) ([]api.Group, error) {
	state := d.Store.Rules()
	var groups []api.Group
	for _, group := range state.Groups() {
		groups = append(groups, groupRow(state, group))
	}
	return groups, nil
}

// group shows, sets or deletes a group.
func (d Deps) group(req *serve.Request, in api.GroupInput) ([]api.Group, error) {
	name, err := room.ParseHandle(strings.TrimRight(in.Name, ":,"))
	if err != nil {
		return nil, err
	}
	if in.Delete && in.People != "" {
		return nil, api.UsageError("give either people or --delete")
	}
	if in.People != "" {
		return d.setGroup(req, name, in.People)
	}

	state := d.Store.Rules()
	group, exists := state.GroupNamed(name)
	if !exists {
		return nil, fmt.Errorf("there is no group @%s; `teamroom group %[1]s PERSON, ...` makes it", name)
	}
	if !in.Delete {
		return []api.Group{groupRow(state, group)}, nil
	}
	return nil, req.Change(d.Store, func(tx *store.Tx) (string, error) {
		return "Deleted @" + name + ".", people.SetGroup(tx, req.Key, rules.Group{Name: name})
	})
}

func (d Deps) setGroup(req *serve.Request, name, typedPeople string) ([]api.Group, error) {
	state := d.Store.Rules()
	_, isPerson := state.PersonNamed(name)
	if isPerson || d.IsDriver(name) {
		return nil, fmt.Errorf("@%s means someone else already; choose another name", name)
	}
	ids, err := people.FindList(state, typedPeople)
	if err != nil {
		return nil, err
	}
	group := rules.Group{Name: name, People: ids}
	err = req.Change(d.Store, func(tx *store.Tx) (string, error) { return "", people.SetGroup(tx, req.Key, group) })
	return []api.Group{groupRow(state, group)}, err
}
