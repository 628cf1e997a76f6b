package agents

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"strings"

	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/paths"
	"teamroom/internal/serve"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// registerFolders adds the commands that say what this machine's agents get to work on.
func (d Deps) registerFolders(r *serve.Registry) {
	serve.Do(r, api.AgentFolder, d.setAgentFolder)
	serve.List(r, api.SpaceSetup, d.setUpSpace)
	serve.List(r, api.SpaceLend, d.lendToSpace)
}

// setAgentFolder names the checkout that an agent works on in its conversation with one person.
func (d Deps) setAgentFolder(req *serve.Request, in api.FolderInput) error {
	agent, err := d.find(req, in.Agent)
	if err != nil {
		return err
	}
	if agent.Device != d.Store.Device() {
		return errors.New("only its owner can name an agent's folder, on the machine that answers for it")
	}
	person, err := people.Find(d.Store.Rules(), cmp.Or(in.With, d.Store.Me().Handle))
	if err != nil {
		return err
	}
	folder := ""
	outcome := "only answers"
	if in.Folder != "none" {
		repo, err := d.Git.Discover(req.Context, req.Path(in.Folder))
		if err != nil {
			return err
		}
		folder = repo.Dir
		outcome = "works on " + folder
	}
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		conversation, _ := rules.DirectWith(person.ID, agent)
		workspace.SetFolder(tx, conversation, folder)
		return fmt.Sprintf("In its conversation with %s, %s %s.", person.Handle, roster.NameOf(tx.Rules(), agent), outcome), nil
	})
}

// setUpSpace shows or changes the command that makes a space's new worktrees ready.
func (d Deps) setUpSpace(req *serve.Request, in api.LocalInput) ([]api.Text, error) {
	setup, err := d.changeSetup(req, in.Space, func(setup workspace.Setup) workspace.Setup {
		if in.Value != "" || in.Clear {
			setup.Command = in.Value
		}
		return setup
	})
	return []api.Text{{Text: setup.Command}}, err
}

// lendToSpace shows or changes what a space's lent turns get on this machine besides the project.
func (d Deps) lendToSpace(req *serve.Request, in api.LendInput) ([]api.Text, error) {
	if in.Localhost && runtime.GOOS != "darwin" {
		return nil, errors.New("--localhost is for macOS; here commands have a localhost of their own, and nothing was changed")
	}
	loan := workspace.Loan{Clear: in.Clear, Unsandboxed: in.Unsandboxed, Localhost: in.Localhost}
	if in.Value != "" {
		loan.Patterns = append([]string{}, strings.Fields(in.Value)...)
	}
	for _, typed := range in.Paths {
		path := req.Path(typed)
		if err := paths.Refusal(path); err != nil {
			return nil, err
		}
		if _, err := os.Stat(path); err != nil || typed == "" {
			return nil, fmt.Errorf("there is no file or folder %q; nothing was changed", typed)
		}
		loan.Paths = append(loan.Paths, path)
	}
	setup, err := d.changeSetup(req, in.Space, loan.Apply)
	if err != nil {
		return nil, err
	}

	lines := []api.Text{{Text: strings.Join(setup.Lent, " ")}}
	for _, path := range setup.Paths {
		lines = append(lines, api.Text{Text: "--path " + path})
	}
	if setup.Unsandboxed {
		lines = append(lines, api.Text{Text: "--unsandboxed"})
	}
	if setup.Localhost {
		lines = append(lines, api.Text{Text: "--localhost"})
	}
	return lines, nil
}

// changeSetup changes the set-up of a space that has a folder on this machine, and returns the new one.
func (d Deps) changeSetup(req *serve.Request, spaceName string, change func(workspace.Setup) workspace.Setup) (workspace.Setup, error) {
	var setup workspace.Setup
	err := d.Store.Update(func(tx *store.Tx) error {
		space, err := d.Places.Space(req, tx, spaceName)
		if err != nil {
			return err
		}
		if workspace.Folder(tx, space.ID) == "" {
			return fmt.Errorf("#%s has no folder on this machine; name one with `teamroom space add`", space.Name)
		}
		before := workspace.SetupOf(tx, space.ID)
		setup = change(before)
		if !reflect.DeepEqual(setup, before) {
			workspace.SetSetup(tx, space.ID, setup)
		}
		return nil
	})
	return setup, err
}
