package acp

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/agents/driver"
)

// maxProbedModels is how many models are each asked for their efforts. OpenCode can list several hundred.
const maxProbedModels = 200

var _ driver.Lister = Driver{}

// Models implements driver.Lister.
func (d Driver) Models(ctx context.Context) ([]driver.Model, error) {
	// That of a turn with no tools has the owner's account, and leaves nothing in their own history.
	kind := driver.AnswersOnly
	if d.program == nil {
		kind = driver.Yours
	}
	var models []driver.Model
	err := d.inspect(ctx, kind, func(c *conversation, opened session) (err error) {
		models, err = c.listModels(ctx, opened.state)
		return err
	})
	return models, err
}

func (c *conversation) listModels(ctx context.Context, state sessionState) ([]driver.Model, error) {
	offered := state.option(modelCategory)
	var models []driver.Model
	for _, entry := range offered.choices() {
		models = append(models, driver.Model{Name: entry.Value, Description: entry.Description, Default: entry.Value == string(offered.Current)})
	}
	if offered.ID == "" { // the older fields have no effort
		return models, nil
	}
	// A session tells only the efforts of the model that it has.
	for i := range models[:min(len(models), maxProbedModels)] {
		if err := state.set(ctx, c.conn, modelCategory, models[i].Name); err != nil {
			c.logf("The model %s is listed, and cannot be set: %v", models[i].Name, err)
			continue
		}
		for _, effort := range state.option(effortCategory).choices() {
			if effort.Value != defaultEffort {
				models[i].Efforts = append(models[i].Efforts, effort.Value)
			}
		}
	}
	return models, context.Cause(ctx)
}

// Commands implements driver.Lister. It leaves out a project's, as an agent lists those only where it also runs the project's plugins.
func (d Driver) Commands(ctx context.Context, _ string) ([]driver.Command, error) {
	var commands []driver.Command
	err := d.inspect(ctx, driver.Yours, func(c *conversation, _ session) error {
		// Gemini CLI also lists each subcommand, which is an argument here.
		commands = slices.DeleteFunc(c.commandList.await(ctx), func(command driver.Command) bool { return strings.Contains(command.Name, " ") })
		return nil
	})
	return commands, err
}

// inspect opens a session in an empty repository, and prompts nothing.
func (d Driver) inspect(ctx context.Context, kind driver.Kind, look func(*conversation, session) error) error {
	dir := filepath.Join(d.folder, "empty")
	if err := makeRepository(dir); err != nil {
		return err
	}
	return d.converse(ctx, driver.Turn{Kind: kind, Dir: dir}, nil, look)
}
