package codex

import (
	"cmp"
	"context"
	"slices"

	"teamroom/agents/driver"
)

var _ driver.Lister = Driver{}

// Models implements driver.Lister.
func (d Driver) Models(ctx context.Context) ([]driver.Model, error) {
	var models []driver.Model
	err := d.query(ctx, func(server *client) error {
		settings, err := server.await(ctx, "config/read", params{})
		if err != nil {
			return err
		}
		offered, err := offeredModels(ctx, server)
		models = withDefault(offered, settings.Config.Model)
		return err
	})
	return models, err
}

func offeredModels(ctx context.Context, server *client) ([]driver.Model, error) {
	var models []driver.Model
	var cursor string
	for {
		page, err := server.await(ctx, "model/list", params{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		for _, listed := range page.Data {
			model := driver.Model{Name: listed.Model, Description: listed.Description, Default: listed.IsDefault}
			for _, effort := range listed.SupportedReasoningEfforts {
				model.Efforts = append(model.Efforts, effort.ReasoningEffort)
			}
			models = append(models, model)
		}
		if page.NextCursor == "" {
			return models, nil
		}
		cursor = page.NextCursor
	}
}

// withDefault marks the model that the owner has set, if they have set one. Codex lists only those that it knows.
func withDefault(models []driver.Model, chosen string) []driver.Model {
	if chosen == "" {
		return models
	}
	if !slices.ContainsFunc(models, func(model driver.Model) bool { return model.Name == chosen }) {
		models = slices.Insert(models, 0, driver.Model{Name: chosen})
	}
	for i := range models {
		models[i].Default = models[i].Name == chosen
	}
	return models
}

// Commands implements driver.Lister. They are Codex's skills, as its slash commands belong to its own screen.
func (d Driver) Commands(ctx context.Context, folder string) ([]driver.Command, error) {
	var commands []driver.Command
	err := d.query(ctx, func(server *client) error {
		skills, err := listSkills(ctx, server, cmp.Or(folder, noProject))
		for _, skill := range skills {
			if skill.Enabled {
				commands = append(commands, driver.Command{Name: skill.Name, Description: skill.Description})
			}
		}
		return err
	})
	return commands, err
}

// noProject is a folder in which Codex finds no project.
const noProject = "/"

// query runs the owner's Codex for some requests. It begins no thread, and so starts no hook or MCP server and trusts no project.
func (d Driver) query(ctx context.Context, ask func(*client) error) error {
	program, found := driver.Locate(d.env, "codex")
	if !found {
		return driver.ErrNotInstalled
	}
	own, err := d.settings()
	if err != nil {
		return err
	}
	child, err := driver.Spawn(program, []string{"app-server"}, noProject, d.ownEnvironment(own), driver.Unwatched{})
	if err != nil {
		return err
	}
	talk := func() error {
		reading, stopReading := context.WithCancel(ctx)
		defer stopReading()
		server := &client{child: child, lines: child.Receive(reading)}
		if err := server.initialize(ctx); err != nil {
			return err
		}
		return ask(server)
	}
	return child.Converse(ctx, "Codex", talk, func() {})
}
