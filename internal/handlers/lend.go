package handlers

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/store"
)

// lendToSpace shows or changes what a space's lent turns get on this machine besides the project.
func lendToSpace(c *call, in api.LendInput) ([]api.Text, error) {
	var paths []string
	for _, typed := range in.Paths {
		path := c.path(typed)
		if _, err := os.Stat(path); err != nil || typed == "" {
			return nil, fmt.Errorf("there is no file or folder %q; nothing was changed", typed)
		}
		paths = append(paths, path)
	}
	var setup workspace.Setup
	err := c.Store.Update(func(tx *store.Tx) error {
		space, err := c.spaceWithFolder(tx, in.Space)
		if err != nil {
			return err
		}
		setup = workspace.SetupOf(tx, space)
		if in.Clear {
			setup = workspace.Setup{Command: setup.Command}
		}
		if in.Value != "" {
			setup.Lent = strings.Fields(in.Value)
		}
		setup.Paths = slices.Compact(slices.Sorted(slices.Values(append(setup.Paths, paths...))))
		setup.Unsandboxed = setup.Unsandboxed || in.Unsandboxed
		workspace.SetSetup(tx, space, setup)
		return nil
	})
	rows := []api.Text{{Text: strings.Join(setup.Lent, " ")}}
	for _, path := range setup.Paths {
		rows = append(rows, api.Text{Text: "--path " + path})
	}
	if setup.Unsandboxed {
		rows = append(rows, api.Text{Text: "--unsandboxed"})
	}
	return rows, err
}

// setUpSpace shows or changes the command that makes a space's new worktrees ready.
func setUpSpace(c *call, in api.LocalInput) ([]api.Text, error) {
	var setup workspace.Setup
	err := c.Store.Update(func(tx *store.Tx) error {
		space, err := c.spaceWithFolder(tx, in.Space)
		if err != nil {
			return err
		}
		setup = workspace.SetupOf(tx, space)
		if in.Value != "" || in.Clear {
			setup.Command = in.Value
			workspace.SetSetup(tx, space, setup)
		}
		return nil
	})
	return []api.Text{{Text: setup.Command}}, err
}

func (c *call) spaceWithFolder(tx *store.Tx, name string) (room.SpaceID, error) {
	space, err := c.space(tx, name)
	if err == nil && workspace.Folder(tx, space.ID) == "" {
		err = fmt.Errorf("#%s has no folder on this machine; name one with `teamroom space add`", space.Name)
	}
	return space.ID, err
}
