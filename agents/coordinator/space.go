package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/workspace"
	"teamroom/internal/base/git"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	maxPurpose = 200
	folderMode = 0o755
)

// addSpace makes a space if it is new, and gives it its specialists and a project. It returns how the space then stands.
func (c *Coordinator) addSpace(ctx context.Context, turn *agents.RunningTurn, planned plannedSpace) (string, error) {
	var space rules.Space
	var answering string
	var hasFolder bool
	err := c.Store.Update(func(tx *store.Tx) error {
		found, isNew, err := findOrCreate(tx, planned)
		if err != nil {
			return err
		}
		space = found
		hasFolder = workspace.Folder(tx, space.ID) != ""
		members, err := c.findSpecialists(tx, planned.Specialists)
		if err != nil {
			return err
		}
		answering, err = c.Crews.Enlist(tx, space.ID, isNew, members, planned.Answering)
		return err
	})
	if err != nil {
		return "", err
	}

	outcome := "ready, and " + answering
	hasProjectElsewhere := len(space.Project.Roots) > 0
	if hasFolder || hasProjectElsewhere && planned.Folder == "" {
		return outcome, nil
	}
	if planned.Folder == "" {
		outcome += ". It has a fresh repository in your workspace folder"
	}
	folder, err := c.linkProject(ctx, turn, space, planned.Folder)
	if err != nil {
		return "", fmt.Errorf("it is there, but has no project: %w", err)
	}
	return outcome, c.Store.Update(func(tx *store.Tx) error {
		workspace.SetFolder(tx, space.ID, folder)
		return nil
	})
}

func findOrCreate(tx *store.Tx, planned plannedSpace) (space rules.Space, isNew bool, err error) {
	name, err := room.ParseName(planned.Name)
	if err != nil {
		return rules.Space{}, false, err
	}
	if space, exists := tx.Rules().SpaceNamed(name); exists {
		if planned.Private && !space.Private {
			return rules.Space{}, false, errors.New("it is open to the team, and that never changes")
		}
		return space, false, nil
	}

	const noKey = ""
	id, err := spaces.Create(tx, noKey, rules.NewSpace{Name: name, Private: planned.Private})
	if err == nil && planned.Purpose != "" {
		err = store.WriteRule(tx, noKey, room.RulesOf(id), rules.Purposed, rules.Purpose{Text: text.Clip(planned.Purpose, maxPurpose)})
	}
	return tx.Rules().Space(id), true, err
}

func (c *Coordinator) findSpecialists(tx *store.Tx, names []string) ([]room.Mention, error) {
	var members []room.Mention
	for _, name := range talk.Names("@" + strings.Join(names, " @")) {
		member, err := c.Roster.Resolve(tx, name)
		if err != nil || member.Agent == "" {
			return nil, fmt.Errorf("there is no specialist %.40s", cmp.Or(name.Second, name.First))
		}
		members = append(members, member)
	}
	return members, nil
}

// linkProject makes a folder a space's project, and returns it: the one that was typed if the owner allows that, or with
// none typed a fresh repository.
func (c *Coordinator) linkProject(ctx context.Context, turn *agents.RunningTurn, space rules.Space, typed string) (string, error) {
	if typed == "" {
		folder, err := c.freshRepository(ctx, space.Name)
		if err != nil {
			return "", err
		}
		return folder, c.Projects.Link(ctx, space.ID, folder)
	}
	folder := git.Real(proc.ExpandHome(typed, c.UserHome))
	permission := driver.Permission{Tool: "a folder", Title: "Let the team's agents work on a project in #" + space.Name, Detail: folder}
	if err := turn.Permit(ctx, permission); err != nil {
		return "", err
	}
	return folder, c.Projects.Link(ctx, space.ID, folder)
}

// freshRepository makes one in a folder that was not there, so that nothing of the owner's becomes a project unasked.
func (c *Coordinator) freshRepository(ctx context.Context, name string) (string, error) {
	parent := proc.ExpandHome(c.Workspace(), c.UserHome)
	if !filepath.IsAbs(parent) {
		return "", errors.New("the setting workspace must begin with / or ~")
	}
	folder, err := makeUnusedFolder(parent, name)
	if err != nil {
		return "", err
	}
	runner := c.Projects.Git()
	repo, err := runner.Init(ctx, folder)
	if err != nil {
		return "", err
	}
	// The message keeps the first commits of two such repositories apart.
	_, err = runner.Run(ctx, repo, "commit", "--quiet", "--allow-empty", "--message", "Begin "+name)
	return folder, err
}

// makeUnusedFolder makes a folder with a name, or with the first of NAME-2, NAME-3 and so on that is free.
func makeUnusedFolder(parent, name string) (string, error) {
	if err := os.MkdirAll(parent, folderMode); err != nil {
		return "", err
	}
	parent = git.Real(parent)
	folder := filepath.Join(parent, name)
	for number := 2; ; number++ {
		if err := os.Mkdir(folder, folderMode); !errors.Is(err, fs.ErrExist) {
			return folder, err
		}
		folder = filepath.Join(parent, fmt.Sprint(name, "-", number))
	}
}
